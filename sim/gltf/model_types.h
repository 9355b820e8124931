/* The parts, bodies and joints that a model is made of. */
#ifndef PLAZA_GLTF_MODEL_TYPES_H
#define PLAZA_GLTF_MODEL_TYPES_H

#include "sim/json/reader.h"
#include "sim/park/park.h"

typedef struct plaza_model_part {
    plaza_fixture_spec spec; /* In the model's coordinates. A spawn point has no kind, and faces its +Z. */
    uint32_t node;
    uint32_t zone_node; /* The node of the compound zone that this part is a piece of. */
    uint32_t body;      /* Counted from 1, or 0 for one that never moves. */
    json_t *material;   /* As the file has it, or NULL. */
    bool is_hint;       /* As for plaza_spawn. */
    bool is_endless[2]; /* Of a plane, along its X and its Z. */
} plaza_model_part;

/* Bodies and joints keep the file's own description, so that nothing of it is lost before they are simulated. */
typedef struct plaza_model_body {
    uint32_t node;
    plaza_transform transform;
    json_t *motion; /* NULL for Godot's -rigid. */
} plaza_model_body;

typedef struct plaza_model_joint {
    uint32_t node, body;
    plaza_transform transform;
    json_t *attachment; /* The node's own joint object, which names the other node. */
    json_t *settings;   /* The limits and drives that it refers to, or NULL. */
} plaza_model_joint;

typedef struct plaza_model {
    plaza_model_part *parts;
    plaza_model_body *bodies;
    plaza_model_joint *joints;
    uint32_t count, capacity, body_count, body_capacity, joint_count, joint_capacity;
    json_t *kept; /* A list that owns the JSON values of the parts, bodies and joints. */
} plaza_model;

#endif
