/* Plays one remote avatar's curve: chooses the time to show, and blends away the changes that new samples make. */
#ifndef PLAZA_PLAYBACK_H
#define PLAZA_PLAYBACK_H

#include <plaza/client.h>

#include "client-sdk/core/curve.h"

/* What all avatars share in one update. */
typedef struct plaza_playback_frame {
    const plaza_codec *codec;
    const plaza_park *park;
    int64_t server_us, local_us, elapsed_us;
    int64_t network_delay_us; /* The delay that this viewer's connection needs. */
    /* The age of an avatar's newest sample when a snapshot leaves, if its connection is like this one. */
    int64_t usual_age_us;
    int64_t close_delay_us; /* The least for a close avatar. */
    int64_t stage_delay_us; /* The least for a performer. */
    bool snap;              /* The viewer has been away: jump to the present, and do not glide. */
} plaza_playback_frame;

/* A zeroed playback has no samples and is not shown. */
typedef struct plaza_playback {
    plaza_path curve;
    bool shown, changed;
    uint32_t mode;
    uint32_t tier;      /* PLAZA_AVATAR_CLOSE, PLAZA_AVATAR_PERFORMER or 0. */
    bool changes_tier;  /* The delay has yet to reach that of the tier. */
    int64_t sent_us;    /* When the newest record was sent. */
    int64_t starved_us; /* While it is close: the recent peak age of its newest sample, just before the next came. */
    int64_t age_us;     /* The recent peak age of this avatar's newest sample. */
    int64_t delay_us, horizon_us, shown_us;
    int64_t drawn_us;        /* The server's time at the last update. */
    plaza_curve_point point; /* On the curve at shown_us, with its platform where it was at drawn_us. */
    plaza_vec3 error;        /* The drawn position minus `point`. */
    float yaw_error;
    int64_t blocked_us; /* How long a solid has kept `error` from shrinking. */
} plaza_playback;

/* `awaited_us` is the time of the last update that went without the record. Times are on the server's clock. */
void plaza_playback_add(plaza_playback *playback, const plaza_path *record, int64_t sent_us, int64_t awaited_us);

/* Tracked poses up to `newest_ms` have followed the one of `former_ms`. The delay covers those too, even at rest. */
void plaza_playback_note_tracked(plaza_playback *playback, int64_t former_ms, int64_t newest_ms, int64_t sent_us,
                                 int64_t awaited_us);

void plaza_playback_set_tier(plaza_playback *playback, uint32_t tier);

/* Fills all of `avatar` but its id. The avatar is not shown while its curve lies wholly after the time to show. */
void plaza_playback_advance(plaza_playback *playback, const plaza_playback_frame *frame, uint32_t mode,
                            plaza_avatar *avatar);

/* Whether the moment shown has passed the last sample. */
bool plaza_playback_has_ended(const plaza_playback *playback);

#endif
