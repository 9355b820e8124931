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
    bool snap; /* The viewer has been away: jump to the present, and do not glide. */
} plaza_playback_frame;

/* A zeroed playback has no samples and is not shown. */
typedef struct plaza_playback {
    plaza_path curve;
    bool shown, changed;
    uint32_t mode;
    int64_t age_us; /* The recent peak age of this avatar's newest sample. */
    int64_t delay_us, horizon_us, shown_us;
    int64_t drawn_us;        /* The server's time at the last update. */
    plaza_curve_point point; /* On the curve at shown_us, with its platform where it was at drawn_us. */
    plaza_vec3 error;        /* The drawn position minus `point`. */
    float yaw_error;
    int64_t blocked_us; /* How long a solid has kept `error` from shrinking. */
} plaza_playback;

void plaza_playback_add(plaza_playback *playback, const plaza_path *record, int64_t snapshot_us);

/* Fills all of `avatar` but its id. The avatar is not shown while its curve lies wholly after the time to show. */
void plaza_playback_advance(plaza_playback *playback, const plaza_playback_frame *frame, uint32_t mode,
                            plaza_avatar *avatar);

/* Whether the moment shown has passed the last sample. */
bool plaza_playback_has_ended(const plaza_playback *playback);

#endif
