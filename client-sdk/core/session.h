/* One session with a server, as far as the protocol goes: the handshake, the clock, uploads and acknowledgements.
 * What the messages mean for the world is the caller's business. An update goes:
 *
 *     plaza_client_session_begin
 *     plaza_client_session_move, for each new pose
 *     plaza_client_session_receive, until NULL
 *     plaza_client_session_finish
 */
#ifndef PLAZA_CLIENT_SESSION_H
#define PLAZA_CLIENT_SESSION_H

#include <plaza/client.h>

#include "client-sdk/core/clock.h"
#include "client-sdk/core/download.h"
#include "client-sdk/core/reconnect.h"
#include "client-sdk/core/sampler.h"
#include "client-sdk/core/snapshot_receiver.h"
#include "protocol/tracking.h"
#include "sim/play/terms.h"

enum { PLAZA_REMEMBERED_UPLOADS = 64, PLAZA_LEAVE_TIMEOUT_US = 3000000, PLAZA_ASK_PATIENCE_US = 10000000 };

/* What the server said in its Welcome, with the rates that are in force. */
typedef struct plaza_client_session_params {
    plaza_avatar_id avatar;
    uint32_t slot_bits, path_step_ms, most_visible;
    uint32_t upload_interval_ms, snapshot_interval_ms, max_visible;
    float view_radius;
    uint64_t park_hash;
    uint32_t park_size, content_size, chunk_size, park_revision;
    plaza_pose spawn;
    uint64_t room;
    int32_t arrival; /* PLAZA_RESTART_*. */
    int64_t epoch_us;
} plaza_client_session_params;

/* Profiles and strings to ask for in the next upload. A lookup is repeated if it is still unanswered once the server
 * has acknowledged that upload. */
typedef struct plaza_client_lookups {
    uint32_t profile_count, string_count;
    bool lacks_names; /* Some lookups are for an avatar that has no name yet. */
    uint32_t profiles[PLAZA_MAX_LOOKUPS];
    uint64_t strings[PLAZA_MAX_LOOKUPS];
} plaza_client_lookups;

typedef struct plaza_client_session {
    uint32_t state;     /* PLAZA_CLIENT_*. A zeroed session is offline. */
    plaza_error ending; /* Why the session ended, or until then, why the last try to connect failed. */
    const plaza_allocator *allocator;
    plaza_client_config config;
    plaza_reconnect reconnect;

    int64_t now_us, elapsed_us; /* The time of this update, and the time since the previous one. */
    int64_t heard_us, pinged_us, leaving_us;
    int64_t first_pong_us;
    bool started, opened, welcomed;
    bool network_queues, server_is_crowded;
    /* A Ping sent after first_pong_us has been answered. All earlier Pings may have sat out one stall together. */
    bool clock_confirmed;
    plaza_client_session_params params;
    plaza_download download;
    const plaza_park *park;
    uint32_t revision; /* Of the park, as far as the server has told this session. */
    bool has_ground;   /* The caller sets it once there is enough geometry to enter. */
    plaza_codec codec;
    plaza_clock clock;
    bool discontinuous; /* In this update: the host was suspended, or the clock has been stepped. */

    uint32_t epoch;
    plaza_patch granted; /* As in the last Grant. */
    uint32_t keys;
    plaza_posture posture; /* As in the last Placement. */
    plaza_sampler sampler;
    const plaza_tracking *tracking; /* What to upload, or NULL. */
    bool has_samples, said_overdue;
    bool wants_crowd;           /* The caller sets this and `tracking`. */
    uint32_t close_interval_ms; /* As in the last snapshot. */
    uint32_t tracking_repeats;  /* How many more uploads say that tracking has ended. */
    uint32_t stalled_ms;        /* For the next upload. */
    uint32_t upload, acknowledged_upload, acknowledged_snapshot, acknowledged_heard;
    struct plaza_sent_upload {
        int64_t local_us, through_ms;
        uint32_t heard;
    } uploads[PLAZA_REMEMBERED_UPLOADS];

    plaza_snapshot_receiver receiver;
    int64_t snapshot_us; /* When the latest snapshot was sent, on the server's clock. */
    bool lookups_due;    /* A whole snapshot has arrived since lookups were last made. */
    plaza_client_lookups lookups;
} plaza_client_session;

/* What `identity` points to is borrowed until the session is offline again. */
void plaza_client_session_open(plaza_client_session *session, plaza_client_identity identity,
                               const plaza_client_config *config, const plaza_transport *transport);

void plaza_client_session_begin(plaza_client_session *session, int64_t now_us);

/* After plaza_client_session_begin, for a caller that means to update steadily. The server is told of a long gap, so
 * that it does not take the late acknowledgements for a lack of bandwidth. */
void plaza_client_session_note_stall(plaza_client_session *session);

/* The next message that concerns the caller: any but those of the connection, the clock and the download. A second
 * Welcome means that the server lost the session, and that a new one has started. The message lives in the decoder,
 * which must be released before the next call. NULL needs no release. */
const Plaza__ServerMessage *plaza_client_session_receive(plaza_client_session *session, plaza_decoder *decoder);

void plaza_client_session_finish(plaza_client_session *session);

/* After the Welcome: starts to download the park's content. */
plaza_status plaza_client_session_start_download(plaza_client_session *session, plaza_error *error);

static inline bool plaza_client_session_is_downloading(const plaza_client_session *session) {
    return session->download.bytes != NULL;
}

/* After the Welcome, with a park that has the right hash, from the download or from an earlier session. */
void plaza_client_session_use_park(plaza_client_session *session, const plaza_park *park);

void plaza_client_session_enter(plaza_client_session *session, const plaza_pose *pose);
/* Gives the avatar's pose at a time. Clears pose->platform if the pose is not near that platform. */
void plaza_client_session_move(plaza_client_session *session, plaza_pose *pose, int64_t local_us);
void plaza_client_session_leave(plaza_client_session *session);

/* Sends a request with a deadline, and returns the number that its Reply will have. The caller keeps to
 * PLAZA_MAX_ASKS. */
uint32_t plaza_client_session_ask(plaza_client_session *session, Plaza__Ask *ask);

/* Hangs up at once. `reason` is NULL for an orderly end. */
void plaza_client_session_end(plaza_client_session *session, const plaza_error *reason);

plaza_client_info plaza_client_session_info(const plaza_client_session *session);

/* How old an avatar's newest sample can be when a snapshot leaves, if its connection is like this one. */
static inline int64_t plaza_client_session_usual_age_us(const plaza_client_session *session) {
    return (int64_t)session->params.upload_interval_ms * 1000 + session->clock.round_trip_us / 2;
}

static inline int64_t plaza_client_session_server_us(const plaza_client_session *session) {
    return session->now_us + session->clock.offset_us;
}

/* The avatar's movement outside any zone. */
static inline plaza_movement plaza_client_session_movement(const plaza_client_session *session) {
    plaza_movement movement = plaza_patch_apply(&session->granted, plaza_park_movement(session->park));
    movement.keys = session->keys;
    return movement;
}

/* The same for every client. */
static inline int64_t plaza_client_session_stage_delay_us(const plaza_client_session *session) {
    return ((int64_t)session->params.snapshot_interval_ms + session->params.upload_interval_ms +
            PLAZA_STAGE_MARGIN_MS) *
           1000;
}

/* Restores a time of which a message has the low 32 bits. */
static inline int64_t plaza_client_session_sent_us(const plaza_client_session *session, uint32_t time_us) {
    return plaza_restore_time(time_us, 32, plaza_client_session_server_us(session) + INT32_MAX);
}

/* Where the server has just put the avatar. */
static inline plaza_pose plaza_client_session_placed_pose(const plaza_client_session *session) {
    return plaza_park_pose_in_motion(session->park, session->sampler.previous, plaza_client_session_server_us(session));
}

/* The server's time at which others are shown, as far as the snapshots' arrival decides it. */
static inline int64_t plaza_client_session_seen_us(const plaza_client_session *session) {
    return plaza_client_session_server_us(session) - session->receiver.delay_us;
}

static inline bool plaza_client_session_is_interrupted(const plaza_client_session *session) {
    return session->reconnect.interrupted;
}

/* How many regular snapshots have arrived whole. */
static inline uint64_t plaza_client_session_snapshot_count(const plaza_client_session *session) {
    return session->receiver.regular_count;
}

/* The slot by which snapshots name this avatar. */
static inline uint32_t plaza_client_session_slot_of(const plaza_client_session *session, plaza_avatar_id avatar) {
    return (uint32_t)avatar & ((1U << session->params.slot_bits) - 1);
}

/* Returns true once after each whole snapshot. The caller then looks up the profiles and strings that it lacks. */
static inline bool plaza_client_session_take_lookups_due(plaza_client_session *session) {
    bool due = session->lookups_due;
    session->lookups_due = false;
    return due;
}

/* Whether a lookup may be sent now. `asked_in` is the upload that last carried it, or 0. */
static inline bool plaza_client_session_may_look_up(const plaza_client_session *session, uint32_t asked_in) {
    return asked_in <= session->acknowledged_upload;
}

/* Returns whether the lookup was added to the next upload. */
static inline bool plaza_client_session_look_up_profile(plaza_client_session *session, uint32_t slot,
                                                        uint32_t *asked_in) {
    if (!plaza_client_session_may_look_up(session, *asked_in) || session->lookups.profile_count == PLAZA_MAX_LOOKUPS) {
        return false;
    }
    session->lookups.profiles[session->lookups.profile_count++] = slot;
    *asked_in = session->upload + 1;
    return true;
}

/* ---- For a caller that runs thousands of sessions, and updates each only when it must */

/* On the caller's clock. */
typedef struct plaza_client_deadlines {
    int64_t update_us;  /* The next sample or snapshot is due, so the session needs an update. */
    int64_t receive_us; /* The next snapshot is due, so the transport is worth reading. */
} plaza_client_deadlines;

/* Call it after an update. Both deadlines are now while the session is joining, leaving or reconnecting, and while it
 * awaits Pongs, because the clock is only as good as those are promptly read. */
static inline plaza_client_deadlines plaza_client_session_deadlines(const plaza_client_session *session) {
    bool pinging = session->now_us - session->pinged_us < session->clock.round_trip_us + 100000;
    if (session->state != PLAZA_CLIENT_INSIDE || session->reconnect.interrupted || pinging) {
        return (plaza_client_deadlines){session->now_us, session->now_us};
    }
    int64_t sample_us = plaza_sampler_next_sample_us(&session->sampler) - session->clock.offset_us;
    /* A snapshot leaves in the first tick after it is due. Looking for it sooner is mostly in vain. */
    int64_t snapshot_us = session->receiver.next_us + PLAZA_TICK_US * 3 / 4 - session->clock.offset_us;
    return (plaza_client_deadlines){PLAZA_MIN(sample_us, snapshot_us), snapshot_us};
}

/* Prefetches what plaza_client_session_begin and plaza_client_session_move read. So many sessions fit no cache, and
 * their updates would otherwise be mostly misses. */
static inline void plaza_client_session_prefetch_begin(const plaza_client_session *session) {
    plaza_prefetch_line(&session->state);
    plaza_reconnect_prefetch(&session->reconnect);
    plaza_prefetch(&session->now_us, offsetof(plaza_client_session, clock) - offsetof(plaza_client_session, now_us));
    plaza_clock_prefetch(&session->clock);
    plaza_sampler_prefetch(&session->sampler);
}

/* Prefetches what plaza_client_session_finish reads to make an upload. */
static inline void plaza_client_session_prefetch_finish(const plaza_client_session *session) {
    plaza_sampler_prefetch_samples(&session->sampler);
    plaza_prefetch_line(&session->upload);
    plaza_prefetch_line(&session->receiver);
    plaza_prefetch_line(&session->lookups);
}

#endif
