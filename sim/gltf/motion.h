/* The mass and the velocities of a node that is a body. */
#ifndef PLAZA_GLTF_MOTION_H
#define PLAZA_GLTF_MOTION_H

#include "sim/gltf/physics.h"

/* Changes what the file says of `body`, in the node's space. A node without a motion is Godot's -rigid. */
void plaza_read_motion(const plaza_physics *physics, plaza_park_body *body);

#endif
