/* Adds a park's bodies and joints to a dynamics. */
#ifndef PLAZA_PLAY_BODY_BUILDER_H
#define PLAZA_PLAY_BODY_BUILDER_H

#include <plaza/dynamics.h>

#include "sim/park/park.h"

/* Zero all but the first two members. plaza_body_builder_release must follow. */
typedef struct plaza_body_builder {
    const plaza_park *park;
    const plaza_allocator *allocator;
    plaza_shape **hulls; /* The hull of each mesh, at the index of its first piece. NULL until one is needed. */
} plaza_body_builder;

void plaza_body_builder_release(plaza_body_builder *builder);

/* Gives a collider the park's material with this number, which counts from 1. With 0 it does nothing. */
plaza_status plaza_apply_material(plaza_dynamics *dynamics, plaza_collider_id id, const plaza_park *park,
                                  uint32_t number, plaza_error *error);

plaza_status plaza_build_body(plaza_body_builder *builder, plaza_dynamics *dynamics, const plaza_park_body *body,
                              uint64_t user, plaza_body_id *id, plaza_error *error);

/* `bodies` has the id of each of the park's bodies. */
plaza_status plaza_build_joint(plaza_dynamics *dynamics, const plaza_park_joint *joint, const plaza_body_id *bodies,
                               uint64_t user, plaza_joint_id *id, plaza_error *error);

#endif
