/* Twelve bodies that take over from a humanoid's animation. docs/bodies.md is the guide.
 *
 * Each frame: animate, step the dynamics, and draw the pose that comes back. Poses are those of all the rig's bones,
 * each within its parent, as plaza_secondary_animate takes them. Only creating allocates. */
#ifndef PLAZA_RAGDOLL_H
#define PLAZA_RAGDOLL_H

#include <plaza/dynamics.h>
#include <plaza/rig.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plaza_ragdoll plaza_ragdoll;

/* A limb has the number of the bone that it moves, from PLAZA_HUMAN_HIPS to PLAZA_HUMAN_RIGHT_LOWER_LEG. */
enum { PLAZA_LIMBS = 12 };

typedef struct plaza_ragdoll_def {
    uint32_t size;
    uint32_t layer, collides_with; /* As for a body. */
    float mass;                    /* Default 0, which is 70 kg at 1.75 m and goes with the cube of the height. */
    uint64_t user;                 /* Of every body. */
    float scale;                   /* The scale of every place that it will be given. Default 1. */
    plaza_material material;
} plaza_ragdoll_def;

PLAZA_API void plaza_ragdoll_def_defaults(plaza_ragdoll_def *def, uint32_t size);

/* The rig stands upright at rest, and has the bones that plaza_rig_find_human_bone finds. It is not kept. The ragdoll
 * starts out animated, with its bodies disabled. The dynamics must outlive it. `def` and `allocator` may be NULL. */
PLAZA_API plaza_status plaza_ragdoll_create(plaza_dynamics *dynamics, const plaza_rig *rig,
                                            const plaza_ragdoll_def *def, const plaza_allocator *allocator,
                                            plaza_ragdoll **out, plaza_error *error);

/* Removes its bodies. Accepts NULL. */
PLAZA_API void plaza_ragdoll_destroy(plaza_ragdoll *ragdoll);

/* The animation, `seconds` after the last one: where the rig's origin is, and the first `count` bones. The other bones
 * stay as they were. 0 seconds is a cut, which has no velocity. */
PLAZA_API plaza_status plaza_ragdoll_animate(plaza_ragdoll *ragdoll, const plaza_bone_pose *place,
                                             const plaza_bone_pose *poses, uint32_t count, float seconds,
                                             plaza_error *error);

/* The bodies take over, with the pose that is shown and its velocities. */
PLAZA_API plaza_status plaza_ragdoll_fall(plaza_ragdoll *ragdoll, plaza_error *error);

/* How hard the limbs whose bits are set pull toward the animation: from 0 for limp, as they start, to 1. */
PLAZA_API plaza_status plaza_ragdoll_set_strength(plaza_ragdoll *ragdoll, uint32_t limbs, float strength,
                                                  plaza_error *error);

/* Draws a ragdoll that has fallen toward a root that is decided elsewhere, such as that of plaza_client_get_stance.
 * Call it before each step. It does nothing while the hips are within 25 cm, so the limbs can come to rest. */
PLAZA_API plaza_status plaza_ragdoll_follow(plaza_ragdoll *ragdoll, plaza_vec3 root, plaza_error *error);

/* Disables the bodies, and blends from where they lie to the animation over this time. */
PLAZA_API plaza_status plaza_ragdoll_get_up(plaza_ragdoll *ragdoll, float seconds, plaza_error *error);

/* The pose to show, at the last place that was given. Returns the number of bones, and writes nothing unless all fit.
 */
PLAZA_API uint32_t plaza_ragdoll_get_pose(plaza_ragdoll *ragdoll, plaza_bone_pose *poses, uint32_t capacity);

typedef struct plaza_ragdoll_state {
    plaza_body_id bodies[PLAZA_LIMBS];
    plaza_joint_id joints[PLAZA_LIMBS]; /* From each limb toward the hips, which have 0. */
    float weight;                       /* From 0 when it is animated to 1 when it has fallen. */
    plaza_vec3 position;                /* Beneath the hips, level with the lowest limb: where to get up. */
    float yaw;                          /* Of a place that faces the way in which it would get up. */
    uint32_t face_up;                   /* 1 if it lies on its back. */
} plaza_ragdoll_state;

PLAZA_API void plaza_ragdoll_get(const plaza_ragdoll *ragdoll, plaza_ragdoll_state *state, uint32_t size);

#ifdef __cplusplus
}
#endif

#endif
