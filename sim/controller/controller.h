/* Moves an avatar's capsule through a park: it slides along solids and the boundary, falls and jumps. */
#ifndef PLAZA_CONTROLLER_H
#define PLAZA_CONTROLLER_H

#include "sim/park/park.h"

typedef struct plaza_controller {
    plaza_vec3 position;
    float vertical_speed;
    bool grounded;
} plaza_controller;

/* `velocity` is the wish along the ground, and is cut to the park's speed limit. A jump needs ground underfoot. */
void plaza_controller_step(plaza_controller *controller, const plaza_park *park, plaza_vec3 velocity, bool jump,
                           float seconds);

/* Where an avatar ends up when it is pushed by `delta` and slides along whatever it meets. */
plaza_vec3 plaza_controller_slide(const plaza_park *park, plaza_vec3 feet, plaza_vec3 delta);

#endif
