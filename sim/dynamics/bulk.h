/* A body's mass, inertia and extent, from its shape. */
#ifndef PLAZA_DYNAMICS_BULK_H
#define PLAZA_DYNAMICS_BULK_H

#include "sim/dynamics/state.h"

/* Of a collider that is at the origin. `def` gives the density, or what is to stand in for the shape's own figures. */
plaza_status plaza_weigh(const plaza_world *world, const plaza_slot *slot, const plaza_body_def *def, plaza_bulk *bulk,
                         plaza_error *error);

/* The same matrix, for the world's axes. */
plaza_symmetric plaza_symmetric_turn(const plaza_symmetric *local, const plaza_transform *axes);

#endif
