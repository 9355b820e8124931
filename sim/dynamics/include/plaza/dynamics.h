/* Rigid bodies and joints in a world of colliders. docs/bodies.md is the guide.
 *
 *     plaza_dynamics_step(dynamics, now_us);
 *     while (plaza_dynamics_poll(dynamics, &event, sizeof event)) handle(&event);
 *
 * The same calls give the same bits on every platform. Only creating and adding allocate, and a call that fails changes
 * nothing. Use the dynamics and its world from one thread at a time. Structs that come with a size only grow at their
 * ends. A spin is an angular velocity: its direction is the axis, and its length is in radians a second. */
#ifndef PLAZA_DYNAMICS_H
#define PLAZA_DYNAMICS_H

#include <plaza/controller.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plaza_dynamics plaza_dynamics;

/* A body is a collider of the world, so this is also the id that queries give and that triggers watch. */
typedef plaza_collider_id plaza_body_id;
typedef uint64_t plaza_joint_id;

typedef struct plaza_dynamics_config {
    uint32_t size;         /* Bytes of this struct as the caller knows it. */
    uint32_t max_bodies;   /* Default 1024. Each also takes one of the world's colliders. */
    uint32_t max_joints;   /* Default 1024. */
    uint32_t max_contacts; /* Default 0, which is 16 for each body. */
    uint32_t step_hz;      /* Steps in a second, from 30 to 240. Default 60. */
    uint32_t substeps;     /* In a step, from 1 to 16. More make stacks and joints stiffer. Default 8. */
    uint32_t can_sleep;    /* Default 1. */
    plaza_vec3 gravity;    /* Default 9.81 m/s each second, downward. */
    plaza_vec3 min, max;   /* A body that leaves this box is lost. Default: 16 km each way, but 1 km down. */
} plaza_dynamics_config;

/* Each *_defaults function sets the struct's size and its defaults, and writes at most `size` bytes. */
PLAZA_API void plaza_dynamics_config_defaults(plaza_dynamics_config *config, uint32_t size);

/* Every solid of the world is an obstacle to the bodies. A world has one dynamics at most, and must outlive it.
 * `config` and `allocator` may be NULL. */
PLAZA_API plaza_status plaza_dynamics_create(plaza_world *world, const plaza_dynamics_config *config,
                                             const plaza_allocator *allocator, plaza_dynamics **out,
                                             plaza_error *error);

/* Changes anything but the three capacities, and wakes every body. */
PLAZA_API plaza_status plaza_dynamics_configure(plaza_dynamics *dynamics, const plaza_dynamics_config *config,
                                                plaza_error *error);

/* Removes the bodies from the world. Accepts NULL. */
PLAZA_API void plaza_dynamics_destroy(plaza_dynamics *dynamics);

/* ---- Bodies */

/* Of two that touch, the frictions give their geometric mean, and the other fields their larger value, unless
 * plaza_dynamics_set_combine says otherwise. This struct's size never changes. */
typedef struct plaza_material {
    float friction;           /* Default 0.6. */
    float restitution;        /* From 0 for no bounce, the default, to 1. */
    float rolling_resistance; /* The torque against rolling, over the load and the radius. Default 0. Grass has 0.1. */
} plaza_material;

enum {
    PLAZA_BODY_DYNAMIC = 0,
    PLAZA_BODY_KINEMATIC = 1, /* It moves as it is told, and nothing pushes it. */
    PLAZA_BODY_STATIC = 2
};

enum {
    PLAZA_BODY_DISABLED = 1, /* It stays where it is, and nothing meets it or finds it. */
    PLAZA_BODY_ASLEEP = 2,
    PLAZA_BODY_NEVER_SLEEPS = 4
};

typedef struct plaza_body_def {
    uint32_t size;
    uint32_t type;       /* PLAZA_BODY_DYNAMIC, _KINEMATIC or _STATIC. */
    uint64_t user;       /* Comes back in every hit and event. */
    plaza_vec3 position; /* Of the shape's origin. */
    plaza_quat rotation;
    plaza_vec3 velocity, spin;
    plaza_material material;
    float density;            /* In kg per cubic metre. Default 500, as of wood. */
    float mass;               /* In kg. Default 0, which is the density times the shape's volume. */
    plaza_vec3 center_offset; /* From the shape's centroid to the centre of mass, in the body's coordinates. */
    /* In kg m^2, about the axes of `inertia_rotation`. Default zero, which takes it from the shape. An infinite one
     * stops turning about its axis. */
    plaza_vec3 inertia;
    plaza_quat inertia_rotation;
    float linear_damping, angular_damping; /* The rates, per second, at which it slows. Default 0 and 0.05. */
    float gravity_scale;                   /* Default 1. */
    uint32_t layer;                        /* 0 to 31. */
    uint32_t collides_with; /* Bit n meets layer n. Default 0, which is all. Two bodies must both agree. */
    uint32_t flags;         /* PLAZA_BODY_DISABLED, _ASLEEP and _NEVER_SLEEPS. */
} plaza_body_def;

PLAZA_API void plaza_body_def_defaults(plaza_body_def *def, uint32_t size);

/* The shape of a dynamic body has a volume: it is a sphere, a capsule, a box, a hull, or a compound of those. */
PLAZA_API plaza_status plaza_body_add(plaza_dynamics *dynamics, plaza_shape *shape, const plaza_body_def *def,
                                      plaza_body_id *id, plaza_error *error);

/* Removes its joints too. */
PLAZA_API plaza_status plaza_body_remove(plaza_dynamics *dynamics, plaza_body_id id, plaza_error *error);

typedef struct plaza_body_state {
    uint64_t user;
    plaza_vec3 position;
    plaza_quat rotation;
    plaza_vec3 velocity, spin; /* The velocity is that of the centre of mass. */
    plaza_vec3 center;         /* Of mass, in the world. */
    float mass;                /* 0 unless it is dynamic. */
    uint32_t type, flags;
    uint32_t reserved;
} plaza_body_state;

/* Returns 1, or 0 without writing if the id is stale. */
PLAZA_API int32_t plaza_body_get(const plaza_dynamics *dynamics, plaza_body_id id, plaza_body_state *state,
                                 uint32_t size);

/* Each of the functions from here to plaza_body_apply_impulse wakes the body. */
PLAZA_API plaza_status plaza_body_set_enabled(plaza_dynamics *dynamics, plaza_body_id id, int32_t enabled,
                                              plaza_error *error);

/* Keeps the body's velocity. */
PLAZA_API plaza_status plaza_body_teleport(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 position,
                                           plaza_quat rotation, plaza_error *error);

PLAZA_API plaza_status plaza_body_set_velocity(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 velocity,
                                               plaza_vec3 spin, plaza_error *error);

/* Makes a kinematic body go there in the next step, and stop. */
PLAZA_API plaza_status plaza_body_move_to(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 position,
                                          plaza_quat rotation, plaza_error *error);

/* A force or a torque lasts for the next step. `point` is in the world, or NULL for the centre of mass. */
PLAZA_API plaza_status plaza_body_apply_force(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 force,
                                              const plaza_vec3 *point, plaza_error *error);
PLAZA_API plaza_status plaza_body_apply_torque(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 torque,
                                               plaza_error *error);
PLAZA_API plaza_status plaza_body_apply_impulse(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 impulse,
                                                const plaza_vec3 *point, plaza_error *error);

/* Of a body, or of any other collider of the world. */
PLAZA_API plaza_status plaza_dynamics_set_material(plaza_dynamics *dynamics, plaza_collider_id id,
                                                   const plaza_material *material, plaza_error *error);

/* How the values of two materials make that of their contact. If the two ask for different modes, the lower one that
 * is not the default decides, as in KHR_physics_rigid_bodies. */
enum {
    PLAZA_COMBINE_DEFAULT = 0, /* The geometric mean of the frictions, and the larger restitution. */
    PLAZA_COMBINE_AVERAGE = 1,
    PLAZA_COMBINE_MINIMUM = 2,
    PLAZA_COMBINE_MAXIMUM = 3,
    PLAZA_COMBINE_MULTIPLY = 4
};

/* Gives a body, or any other collider, a PLAZA_COMBINE_* for each of the two. They outlast a change of its material. */
PLAZA_API plaza_status plaza_dynamics_set_combine(plaza_dynamics *dynamics, plaza_collider_id id, uint32_t friction,
                                                  uint32_t restitution, plaza_error *error);

/* ---- Controllers. A controller stands on bodies and gives way to them. To push them, it needs a body of its own. */

/* Adds a capsule that no query finds, and that meets only dynamic bodies of the controller's layers. It runs into them
 * with its `mass`, and then pushes with at most `strength` newtons. A person has about 70 and 500. */
PLAZA_API plaza_status plaza_body_add_walker(plaza_dynamics *dynamics, const plaza_controller *controller, float mass,
                                             float strength, uint32_t layer, uint64_t user, plaza_body_id *id,
                                             plaza_error *error);

/* Call it before each step, with the velocity that the controller is about to be given. */
PLAZA_API plaza_status plaza_body_follow(plaza_dynamics *dynamics, plaza_body_id walker,
                                         const plaza_controller *controller, plaza_vec3 velocity, plaza_error *error);

/* ---- Joints. A joint holds a frame in each of two bodies. Its axis is the X of the first frame, and its coordinate
 * is the second frame's place in the first. */

enum {
    PLAZA_JOINT_FIXED = 0,
    PLAZA_JOINT_BALL = 1,    /* The coordinate is the twist about the axis. */
    PLAZA_JOINT_HINGE = 2,   /* The coordinate is the angle about the axis, from -pi to pi. */
    PLAZA_JOINT_SLIDER = 3,  /* The coordinate is the shift along the axis. */
    PLAZA_JOINT_DISTANCE = 4 /* The coordinate is the distance. Without limits or a drive, it keeps the one it has. */
};

/* With a stiffness or a damping it is a spring, whose force is stiffness * (target - coordinate) + damping * (speed -
 * rate). With only `max_force` it is a motor, which keeps to `speed`; at speed 0 that is friction. Where the joint
 * turns, a force is a torque. Zeroed, it is off. This struct's size never changes. */
typedef struct plaza_drive {
    float stiffness, damping;
    float max_force; /* For a spring, 0 is no limit. */
    float target, speed;
    plaza_quat rotation; /* A ball's target and speed, within the first frame. */
    plaza_vec3 spin;
} plaza_drive;

typedef struct plaza_joint_def {
    uint32_t size;
    uint32_t type;
    plaza_body_id bodies[2]; /* One is dynamic. The other may be 0, for the world. */
    uint64_t user;
    plaza_vec3 anchors[2]; /* The two frames, in the world, with the bodies where they are now. */
    plaza_quat frames[2];
    float low, high;                 /* The limits of the coordinate. Default: infinite. */
    float swing;                     /* Of a ball: the largest angle between the two frames' axes. Default: infinite. */
    float break_force, break_torque; /* Default: infinite. */
    plaza_drive drive;
    uint32_t collides; /* 1 if the two bodies still collide. Default 0. */
} plaza_joint_def;

/* Also puts both frames at `anchor`, with their axis along `axis`, or along X if that is zero. */
PLAZA_API void plaza_joint_def_defaults(plaza_joint_def *def, uint32_t size, plaza_vec3 anchor, plaza_vec3 axis);

PLAZA_API plaza_status plaza_joint_add(plaza_dynamics *dynamics, const plaza_joint_def *def, plaza_joint_id *id,
                                       plaza_error *error);
PLAZA_API plaza_status plaza_joint_remove(plaza_dynamics *dynamics, plaza_joint_id id, plaza_error *error);
PLAZA_API plaza_status plaza_joint_set_drive(plaza_dynamics *dynamics, plaza_joint_id id, const plaza_drive *drive,
                                             plaza_error *error);

typedef struct plaza_joint_state {
    plaza_vec3 anchors[2]; /* In the world. */
    float coordinate, swing;
    float force, torque; /* What it bore in its last step. */
    uint32_t broken;     /* A broken joint holds nothing, and stays until it is removed. */
} plaza_joint_state;

/* Returns 1, or 0 without writing if the id is stale. */
PLAZA_API int32_t plaza_joint_get(const plaza_dynamics *dynamics, plaza_joint_id id, plaza_joint_state *state,
                                  uint32_t size);

/* ---- Steps and their events */

/* Takes the one step that ends at `time_us`, which is the time for the world's motions. */
PLAZA_API void plaza_dynamics_step(plaza_dynamics *dynamics, int64_t time_us);

/* An island is the dynamic bodies that touch or are joined. This steps only the islands of these bodies, and those that
 * they run into, to the same bits as a whole step would. A kinematic body moves only if it is listed. */
PLAZA_API plaza_status plaza_dynamics_step_islands(plaza_dynamics *dynamics, const plaza_body_id *bodies,
                                                   uint32_t count, int64_t time_us, plaza_error *error);

enum {
    PLAZA_CONTACT_BEGAN = 1,
    PLAZA_CONTACT_ENDED = 2,
    PLAZA_CONTACT_HIT = 3,     /* The two met at 1 m/s or more, whether or not they were touching. */
    PLAZA_BODY_LOST = 4,       /* It left the config's box, and is now disabled. */
    PLAZA_BODY_CRUSHED = 5,    /* It was squeezed against something that does not give, and is now disabled. */
    PLAZA_JOINT_BROKE = 6,     /* `other` is the joint. */
    PLAZA_PIECE_BROKE_OFF = 7, /* `body` is a new piece of the destructible `other`. */
    PLAZA_DEBRIS_DROPPED =
        8, /* The piece `body` of `other` is gone for the budget's sake. It is 0 if it never had a body. */
    PLAZA_CONTACTS_OVERFLOWED = 9 /* `max_contacts` was too few, so some bodies passed through each other. */
};

typedef struct plaza_body_event {
    plaza_body_id body;
    uint64_t other; /* For a contact, the other collider. Either id may be stale by now. */
    uint64_t body_user, other_user;
    plaza_vec3 point, normal; /* The normal points from `other` to `body`. */
    float speed, impulse;     /* Along the normal. */
    uint32_t kind;
    uint32_t reserved;
} plaza_body_event;

/* Takes the next event. Returns 1, or 0 if there is none. A step discards what is left of the last step's events. */
PLAZA_API int32_t plaza_dynamics_poll(plaza_dynamics *dynamics, plaza_body_event *event, uint32_t size);

/* ---- Rewinding */

/* Returns the size of the state of these bodies' islands, or of all bodies if `bodies` is NULL, with their contacts,
 * joints, wheels and bonds. Writes it if it fits. Stale ids are skipped. The state is for the same version of the
 * library to restore, and not for storage. */
PLAZA_API uint64_t plaza_dynamics_save(plaza_dynamics *dynamics, const plaza_body_id *bodies, uint32_t count,
                                       void *buffer, uint64_t capacity);

/* Needs every saved body and joint to be there, and leaves the others as they are. It discards the events. */
PLAZA_API plaza_status plaza_dynamics_restore(plaza_dynamics *dynamics, const void *buffer, uint64_t size,
                                              plaza_error *error);

/* Of every body's place, velocity and flags, to tell whether two simulations agree. */
PLAZA_API uint64_t plaza_dynamics_hash(const plaza_dynamics *dynamics);

#ifdef __cplusplus
}
#endif

#endif
