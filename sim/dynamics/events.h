#ifndef PLAZA_DYNAMICS_EVENTS_H
#define PLAZA_DYNAMICS_EVENTS_H

#include "sim/dynamics/state.h"

/* Queues an event about a body, at its centre of mass, for the caller to fill in further. */
plaza_body_event *plaza_report(plaza_dynamics *dynamics, uint32_t kind, const plaza_body *body, uint64_t other,
                               uint64_t other_user);

/* Discards the last step's events, but keeps those that calls have made since. */
void plaza_events_begin_step(plaza_dynamics *dynamics);
void plaza_events_end_step(plaza_dynamics *dynamics);

/* Enough for every contact to end, and for as many to begin with a hit, with room for the rest. */
static inline uint32_t plaza_most_events(const plaza_dynamics_config *config) {
    return 3 * config->max_contacts + 4 * config->max_bodies + config->max_joints + 1024;
}

#endif
