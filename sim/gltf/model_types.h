/* The parts, bodies and joints that a model is made of. */
#ifndef PLAZA_GLTF_MODEL_TYPES_H
#define PLAZA_GLTF_MODEL_TYPES_H

#include "sim/park/park.h"

typedef struct plaza_model_part {
    plaza_fixture_spec spec; /* In the model's coordinates. A spawn point has no kind, and faces its +Z. */
    uint32_t node;
    uint32_t zone_node; /* The node of the compound zone that this part is a piece of. */
    uint32_t body;      /* Counted from 1, or 0 for one that never moves. */
    plaza_park_surface surface;
    bool is_hint;        /* As for plaza_spawn. */
    bool is_endless[2];  /* Of a plane, along its X and its Z. */
    bool continues_mesh; /* As for plaza_body_part. */
} plaza_model_part;

typedef struct plaza_model_body {
    plaza_park_body body;      /* In its node's space, with no position or rotation. */
    plaza_transform transform; /* Of its node. */
} plaza_model_body;

typedef struct plaza_model_joint {
    plaza_park_joint joint;    /* With the model's numbers of bodies, and no anchors or frames. */
    plaza_transform frames[2]; /* Their X is the joint's axis. They may scale and mirror. */
} plaza_model_joint;

typedef struct plaza_model {
    plaza_model_part *parts;
    plaza_model_body *bodies;
    plaza_model_joint *joints;
    uint32_t count, capacity, body_count, body_capacity, joint_count, joint_capacity;
    uint32_t excess_bodies, excess_joints; /* Those beyond what a park holds, which are left out. */
} plaza_model;

#endif
