/* A park's materials, bodies and joints, as plain descriptions. The fields mean what those of <plaza/dynamics.h> do.
 * Only the server knows them, and sim/play/scene.h simulates them. */
#ifndef PLAZA_PARK_PHYSICS_H
#define PLAZA_PARK_PHYSICS_H

#include <plaza/park.h>

#include "sim/base/rigid.h"
#include "sim/base/transform.h"

enum {
    PLAZA_PARK_MAX_MATERIALS = 20000,
    PLAZA_PARK_MAX_BODIES = 20000,
    PLAZA_PARK_MAX_JOINTS = 20000,
    PLAZA_PARK_LAYERS = 32,
};

typedef enum plaza_park_combine {
    PLAZA_PARK_USUAL_COMBINE,
    PLAZA_PARK_AVERAGE,
    PLAZA_PARK_MINIMUM,
    PLAZA_PARK_MAXIMUM,
    PLAZA_PARK_MULTIPLY,
} plaza_park_combine;

typedef struct plaza_park_material {
    float friction, restitution, rolling_resistance;
    plaza_park_combine friction_combine, restitution_combine;
} plaza_park_material;

#define PLAZA_USUAL_MATERIAL ((plaza_park_material){.friction = 0.6F})

/* How a solid or a body meets bodies. Zeroed, it has the usual material and meets all. */
typedef struct plaza_park_surface {
    uint32_t material; /* Counted from 1. */
    uint32_t layer;
} plaza_park_surface;

/* Where a body or a joint was written, and what its reader has to say about it. */
typedef struct plaza_source {
    char name[PLAZA_PARK_NAME_MAX + 1];
    uint32_t node;         /* The node of the model that it came from, counted from 1, or 0. */
    uint32_t venue, index; /* Its venue or PLAZA_NO_VENUE, and its place in a JSON park's list. */
    bool is_unusable;
    char remark[123]; /* Why it is unusable, or how it differs from what the file asks for. May be empty. */
} plaza_source;

/* One of the park's shapes, as a part of a body. */
typedef struct plaza_body_part {
    plaza_transform transform; /* Within the body. */
    uint32_t shape;
    uint32_t next;       /* The body's next part, counted from 1, or 0. */
    bool continues_mesh; /* It is a further piece of the same mesh as the part before. */
} plaza_body_part;

typedef struct plaza_park_body {
    plaza_source source;
    plaza_park_surface surface;
    uint32_t first_part, last_part; /* Counted from 1. */
    plaza_vec3 position;
    plaza_quat rotation;
    plaza_vec3 velocity, spin;
    float mass, density;
    plaza_vec3 center;        /* Of mass, within the body, if `has_center`. */
    plaza_vec3 center_offset; /* From the centroid to `center`. plaza_level_check_physics sets it. */
    plaza_vec3 inertia;
    plaza_quat inertia_rotation;
    float linear_damping, angular_damping, gravity_scale;
    bool is_kinematic, is_asleep, has_center;
} plaza_park_body;

typedef enum plaza_park_joint_type {
    PLAZA_PARK_FIXED,
    PLAZA_PARK_BALL,
    PLAZA_PARK_HINGE,
    PLAZA_PARK_SLIDER,
    PLAZA_PARK_DISTANCE,
    PLAZA_PARK_JOINT_TYPES,
} plaza_park_joint_type;

typedef struct plaza_park_drive {
    float stiffness, damping, max_force, target, speed;
    plaza_quat rotation;
    plaza_vec3 spin;
    /* The stiffness and the damping are for each unit of mass or inertia, until plaza_level_check_physics multiplies
     * them. */
    bool is_acceleration;
} plaza_park_drive;

typedef struct plaza_park_joint {
    plaza_source source;
    plaza_park_joint_type type;
    uint32_t bodies[2]; /* Counted from 1, or 0 for the world. */
    plaza_vec3 anchors[2];
    plaza_quat frames[2];
    float low, high, swing, break_force, break_torque;
    plaza_park_drive drive;
    bool collides;
} plaza_park_joint;

typedef struct plaza_park_physics {
    plaza_park_material *materials;
    plaza_park_body *bodies;
    plaza_body_part *parts;
    plaza_park_joint *joints;
    uint32_t material_count, body_count, part_count, joint_count;
    struct {
        uint32_t materials, bodies, parts, joints;
    } capacity;
    uint32_t ground_material;                   /* Of the boundary's bottom. Counted from 1. */
    uint32_t last_layer;                        /* The highest that is taken. */
    uint32_t ignored_layers[PLAZA_PARK_LAYERS]; /* For each layer, bit n is set if it passes through layer n. */
    uint64_t excess_bodies, excess_joints;      /* Those of models for which the limits left no room. */
} plaza_park_physics;

/* Both are at the origin, with the defaults of <plaza/dynamics.h>. */
plaza_park_body plaza_park_usual_body(void);
plaza_park_joint plaza_park_usual_joint(void);

static inline bool plaza_park_joint_turns(const plaza_park_joint *joint) {
    return joint->type == PLAZA_PARK_BALL || joint->type == PLAZA_PARK_HINGE;
}

/* A failure changes nothing. */
plaza_status plaza_park_physics_copy(plaza_park_physics *to, const plaza_park_physics *from,
                                     const plaza_allocator *allocator, plaza_error *error);

void plaza_park_physics_release(plaza_park_physics *physics, const plaza_allocator *allocator);

#endif
