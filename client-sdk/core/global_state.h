/* What the server has posted for everyone: the state of the park, of its venues and of its props. */
#ifndef PLAZA_CLIENT_GLOBAL_STATE_H
#define PLAZA_CLIENT_GLOBAL_STATE_H

#include <plaza/life.h>

#include "client-sdk/core/attributes.h"
#include "client-sdk/core/events.h"
#include "client-sdk/core/reach.h"

typedef struct plaza_known_venue {
    bool known;
    plaza_venue_state state;
    plaza_attributes attributes;
} plaza_known_venue;

typedef struct plaza_known_prop {
    plaza_prop prop; /* Its id is 0 while its place is free. */
    plaza_attributes attributes;
    plaza_reach reach;
} plaza_known_prop;

/* Zeroed but for the first two, it has nothing. Its tables are made when their first post arrives. */
typedef struct plaza_client_global_state {
    const plaza_allocator *allocator;
    plaza_events *events;
    float reach; /* 0 until it is posted. */
    plaza_attributes park;
    plaza_known_venue *venues;
    plaza_known_prop *props;
    uint32_t venue_count, props_used;
} plaza_client_global_state;

/* A post may come any number of times. */
plaza_status plaza_client_global_state_apply(plaza_client_global_state *global, const plaza_park *park,
                                             ProtobufCBinaryData bytes, int64_t now_us, plaza_error *error);

/* Every prop is removed, and it has nothing again. */
void plaza_client_global_state_clear(plaza_client_global_state *global, int64_t now_us);

/* NULL if nothing has been posted of it. */
const plaza_known_prop *plaza_client_global_state_prop(const plaza_client_global_state *global, plaza_id id);
const plaza_known_venue *plaza_client_global_state_venue(const plaza_client_global_state *global, plaza_id id);

static inline float plaza_client_global_state_reach(const plaza_client_global_state *global) {
    return global->reach > 0 ? global->reach : PLAZA_DEFAULT_REACH;
}

#endif
