/* The other avatars that a client knows of: who has arrived and departed, and what each looks like just now. */
#ifndef PLAZA_CLIENT_REMOTE_AVATARS_H
#define PLAZA_CLIENT_REMOTE_AVATARS_H

#include "client-sdk/core/action_player.h"
#include "client-sdk/core/playback.h"
#include "client-sdk/core/profiles.h"
#include "client-sdk/core/reach.h"
#include "client-sdk/core/tracked_curve.h"

typedef struct plaza_remote_avatar {
    plaza_avatar avatar; /* Valid while playback.shown. */
    uint32_t slot;
    bool departed, is_performer;
    bool profile_reported; /* The host has been told of its profile. */
    bool has_own_mode;
    uint32_t mode;
    float distance; /* From the viewer, when lookups were last made. */
    plaza_reach reach;
    plaza_posture posture; /* At the moment that is shown. */
    plaza_stance_kind reported_stance;
    plaza_action_player action_player;
    plaza_playback playback;
    plaza_appearance appearance;
    plaza_tracked_curve tracked;
} plaza_remote_avatar;

typedef struct plaza_remote_avatars {
    const plaza_allocator *allocator;
    plaza_events *events;
    uint32_t slot_mask;
    uint32_t count, capacity;
    plaza_remote_avatar *memory;
    plaza_remote_avatar **list; /* Pointers into `memory`: `count` in use, and then the free ones. */
    uint16_t *index_of_slot;    /* For each slot, one more than its avatar's index in `memory`, or 0. */
    plaza_profile_cache *cache;
    int64_t snap_until_us;
    uint32_t performer_count, performers[PLAZA_MAX_PERFORMERS]; /* Slots. */
} plaza_remote_avatars;

/* Returns false when out of memory. Either way, plaza_remote_avatars_release must follow. */
bool plaza_remote_avatars_init(plaza_remote_avatars *remotes, const plaza_allocator *allocator,
                               const plaza_client_session_params *params, plaza_events *events);

/* Reports every avatar as having left, and zeroes the struct. A zeroed one is empty, and may be released again. */
void plaza_remote_avatars_release(plaza_remote_avatars *remotes, int64_t now_us);

/* These two return false if the message is malformed. */
bool plaza_remote_avatars_apply_motion(plaza_remote_avatars *remotes, const plaza_client_session *session,
                                       const Plaza__Motion *motion);
bool plaza_remote_avatars_apply(plaza_remote_avatars *remotes, const plaza_client_session *session,
                                const Plaza__Snapshot *part);

/* Asks for the profiles that are missing and then those that have changed, nearest first. */
void plaza_remote_avatars_look_up(plaza_remote_avatars *remotes, plaza_client_session *session, plaza_vec3 viewer);

void plaza_remote_avatars_advance(plaza_remote_avatars *remotes, const plaza_client_session *session, uint32_t mode);

/* NULL unless the avatar is being shown. */
plaza_remote_avatar *plaza_remote_avatars_find(const plaza_remote_avatars *remotes, plaza_avatar_id id);

#endif
