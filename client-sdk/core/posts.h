/* What the server has posted for everyone: the state of the park, of its venues and of its props. */
#ifndef PLAZA_POSTS_H
#define PLAZA_POSTS_H

#include <plaza/life.h>

#include "client-sdk/core/attributes.h"
#include "client-sdk/core/events.h"
#include "client-sdk/core/reach.h"

typedef struct plaza_posted_venue {
    bool known;
    plaza_venue_state state;
    plaza_attributes attributes;
} plaza_posted_venue;

typedef struct plaza_posted_prop {
    plaza_prop prop; /* Its id is 0 while its place is free. */
    plaza_attributes attributes;
    plaza_reach reach;
} plaza_posted_prop;

/* Zeroed but for the first two, it has nothing. Its tables are made when their first post arrives. */
typedef struct plaza_posts {
    const plaza_allocator *allocator;
    plaza_events *events;
    float reach; /* 0 until it is posted. */
    plaza_attributes park;
    plaza_posted_venue *venues;
    plaza_posted_prop *props;
    uint32_t venue_count, props_used;
} plaza_posts;

/* A post may come any number of times. */
plaza_status plaza_posts_apply(plaza_posts *posts, const plaza_park *park, ProtobufCBinaryData bytes, int64_t now_us,
                               plaza_error *error);

/* Every prop is removed, and it has nothing again. */
void plaza_posts_clear(plaza_posts *posts, int64_t now_us);

/* NULL if nothing has been posted of it. */
const plaza_posted_prop *plaza_posts_prop(const plaza_posts *posts, plaza_id id);
const plaza_posted_venue *plaza_posts_venue(const plaza_posts *posts, plaza_id id);

static inline float plaza_posts_reach(const plaza_posts *posts) {
    return posts->reach > 0 ? posts->reach : PLAZA_DEFAULT_REACH;
}

#endif
