/* Whether the client's avatar can interact with one thing. The server asks the same question again, with some slack. */
#ifndef PLAZA_REACH_H
#define PLAZA_REACH_H

#include "client-sdk/core/events.h"
#include "sim/park/clearance.h"

/* A zeroed struct is out of reach. */
typedef struct plaza_reach {
    bool within;
    plaza_vec3 from, to; /* These, `limit` and `revision` are the inputs of the last test. */
    float limit;
    uint32_t revision;
} plaza_reach;

typedef struct plaza_reach_origin {
    const plaza_park *park;
    plaza_events *events;
    plaza_vec3 position;
    int64_t now_us;
} plaza_reach_origin;

/* Tests for a clear way only when the avatar or the target has moved, or the park has changed. */
void plaza_reach_update(plaza_reach *reach, const plaza_reach_origin *origin, plaza_id id, plaza_vec3 position,
                        float limit);

void plaza_reach_end(plaza_reach *reach, plaza_events *events, plaza_id id, int64_t now_us);

#endif
