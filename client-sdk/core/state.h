/* A client's state, shared by the files of the public API. */
#ifndef PLAZA_CLIENT_STATE_H
#define PLAZA_CLIENT_STATE_H

#include <plaza/triggers.h>

#include "client-sdk/core/bodies.h"
#include "client-sdk/core/far_crowd.h"
#include "client-sdk/core/global_state.h"
#include "client-sdk/core/local_avatar.h"
#include "client-sdk/core/park_loader.h"
#include "client-sdk/core/remote_avatars.h"
#include "client-sdk/core/requests.h"

struct plaza_client {
    plaza_allocator allocator;
    plaza_client_config config;
    plaza_profile profile;
    char ticket[PLAZA_TICKET_MAX + 1];
    plaza_login login;
    plaza_park_loader loader; /* Kept between sessions, so that the same geometry is not fetched again. */
    bool entering, reported_complete, reported_interrupted, reported_ticket_needed;
    bool was_inside; /* Also true while the avatar re-enters after its room has moved. */
    uint32_t reported_position;
    bool placed; /* The server corrected or teleported the avatar in the last update. */
    uint32_t zone_count, zones[PLAZA_MAX_OVERLAPS];
    /* The own avatar as the host knows it. After a restart, the session learns the new id before this does. */
    plaza_avatar_id avatar;
    plaza_local_avatar local;
    plaza_action_player action_player;
    float drawn_yaw; /* The own avatar's yaw while an action turns it. */
    plaza_client_session session;
    plaza_tracking tracking;
    plaza_remote_avatars remotes;
    plaza_client_far_crowd far_crowd;
    plaza_client_global_state global;
    plaza_client_requests requests;
    plaza_client_play play;
    plaza_events events;
};

/* Whether the host may put its avatar there. */
plaza_status plaza_client_check_pose(const plaza_client *client, const plaza_pose *pose, plaza_error *error);

/* Plays everyone's actions and finds what is in reach, once the avatars have been advanced. */
void plaza_scene_advance(plaza_client *client);

#endif
