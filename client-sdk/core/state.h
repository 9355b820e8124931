/* A client's state, shared by the files of the public API. */
#ifndef PLAZA_CLIENT_STATE_H
#define PLAZA_CLIENT_STATE_H

#include <plaza/triggers.h>

#include "client-sdk/core/body.h"
#include "client-sdk/core/dealings.h"
#include "client-sdk/core/posts.h"
#include "client-sdk/core/roster.h"
#include "client-sdk/core/stream.h"

struct plaza_client {
    plaza_allocator allocator;
    plaza_client_config config;
    plaza_profile profile;
    char ticket[PLAZA_TICKET_MAX + 1];
    plaza_login login;
    plaza_stream stream; /* Kept between visits, so that the same geometry is not fetched again. */
    bool entering, told_complete, told_interrupted, told_ticket_needed;
    bool was_inside; /* Or on its way back in, after its room has moved. */
    uint32_t told_position;
    bool placed; /* By the server, in the last update. */
    uint32_t zone_count, zones[PLAZA_MAX_OVERLAPS];
    plaza_avatar_id avatar; /* Its own, as the host knows it. The visit has the next one first. */
    plaza_body body;
    plaza_performance performance;
    float drawn_yaw; /* Of its own avatar, while an action turns that. */
    plaza_visit visit;
    plaza_roster roster;
    plaza_posts posts;
    plaza_dealings dealings;
    plaza_events events;
};

/* Plays everyone's actions and finds what is in reach, once the avatars have been advanced. */
void plaza_scene_advance(plaza_client *client);

#endif
