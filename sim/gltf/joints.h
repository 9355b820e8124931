/* Finds the nearest of the five types of joint to the limits and drives that a file gives for each axis. */
#ifndef PLAZA_GLTF_JOINTS_H
#define PLAZA_GLTF_JOINTS_H

#include "sim/gltf/model_types.h"
#include "sim/gltf/physics.h"

/* A node, as a joint sees it. */
typedef struct plaza_attachment {
    plaza_transform transform;
    uint32_t body; /* That it moves with, counted from 1, or 0. */
    bool is_read;  /* The node is in the scene, and is imported. */
} plaza_attachment;

/* Completes `joint`, whose source names its node. `nodes` has an entry for each of the file's nodes. */
void plaza_read_joint(const plaza_physics *physics, const plaza_attachment *nodes, uint32_t node_count,
                      plaza_model_joint *joint);

#endif
