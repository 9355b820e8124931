/* The state that the server sends everyone in Post messages: that of the park, its venues and its props. */
#ifndef PLAZA_CLIENT_GLOBAL_STATE_H
#define PLAZA_CLIENT_GLOBAL_STATE_H

#include <plaza/life.h>

#include "client-sdk/core/attributes.h"
#include "client-sdk/core/events.h"
#include "client-sdk/core/known_bodies.h"
#include "client-sdk/core/reach.h"

typedef struct plaza_known_venue {
    bool known;
    plaza_venue_state state;
    plaza_attributes attributes;
} plaza_known_venue;

typedef struct plaza_known_prop {
    plaza_prop prop; /* The id is 0 while this entry is free. */
    plaza_attributes attributes;
    plaza_reach reach;
} plaza_known_prop;

/* It is empty when all but the first two fields are zero. Each table is allocated when its first Post arrives. */
typedef struct plaza_client_global_state {
    const plaza_allocator *allocator;
    plaza_events *events;
    plaza_known_bodies *bodies;
    float reach; /* How near an avatar must be to interact. 0 until the server says. */
    plaza_attributes park;
    plaza_known_venue *venues;
    plaza_known_prop *props;
    uint32_t venue_count, props_used;
} plaza_client_global_state;

/* Applies one encoded Post. A repeat does no harm. */
plaza_status plaza_client_global_state_apply(plaza_client_global_state *global, const plaza_park *park,
                                             ProtobufCBinaryData bytes, int64_t now_us, plaza_error *error);

/* Reports every prop as removed, and empties the state. */
void plaza_client_global_state_clear(plaza_client_global_state *global, int64_t now_us);

/* These give NULL if the server has sent nothing about the id. */
const plaza_known_prop *plaza_client_global_state_prop(const plaza_client_global_state *global, plaza_id id);
const plaza_known_venue *plaza_client_global_state_venue(const plaza_client_global_state *global, plaza_id id);

static inline float plaza_client_global_state_reach(const plaza_client_global_state *global) {
    return global->reach > 0 ? global->reach : PLAZA_DEFAULT_REACH;
}

#endif
