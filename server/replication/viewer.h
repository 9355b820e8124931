/* What replication keeps of one client, and what a worker needs to serve it. */
#ifndef PLAZA_REPLICATION_VIEWER_H
#define PLAZA_REPLICATION_VIEWER_H

#include "server/net/workers.h"
#include "server/replication/close.h"
#include "server/replication/global_sync.h"
#include "server/replication/interest.h"
#include "server/replication/scheduler.h"
#include "server/session/session.h"

typedef struct plaza_viewer {
    plaza_session *session;        /* NULL until the client has entered. */
    uint32_t slot;                 /* Of its own avatar. */
    bool lacks_names, wants_crowd; /* As in Upload. */
    uint32_t wanted_profile_count, wanted_string_count;
    plaza_send_scheduler scheduler;
    int64_t motion_us; /* When a Motion may next be sent, or INT64_MAX while nobody is close. */
    int64_t bodies_us; /* When news of bodies is next due, or 0 if the room has none. */
    int64_t far_bodies_us;
    uint32_t first_body;
    plaza_interest_set interest;
    uint32_t visible_limit; /* max_visible, or fewer while the byte budget cannot carry so many. */
    uint32_t pinned_count;
    uint32_t crowd_number; /* Of the last map that it was sent. */
    int64_t snapshot_ms;   /* When the frame of its last snapshot was published. */
    int64_t starved_until_ms;
    plaza_global_cursor cursor;
    plaza_close_set close;
    uint32_t wanted_profiles[PLAZA_MAX_LOOKUPS];
    uint64_t wanted_strings[PLAZA_MAX_LOOKUPS];
    uint32_t pinned[PLAZA_MAX_PINNED]; /* Its friends' slots, which it sees at any distance. The game sets them. */
} plaza_viewer;

/* From 0 to 1. Multiples of the golden ratio are evenly spread however many there are. */
static inline double plaza_viewer_phase(const plaza_viewer *viewer) {
    return (uint32_t)(viewer->session->seat * UINT64_C(0x9E3779B9)) * 0x1p-32;
}

enum { PLAZA_CACHED_PATHS = 256 };

/* Paths that have been encoded on demand, by the low bits of their slots. */
typedef struct plaza_cached_path {
    uint32_t slot, encoded_in; /* The entity's encoded_in when this path was encoded. */
    uint8_t size, bytes[PLAZA_LONG_PATH_SIZE];
} plaza_cached_path;

/* One worker's memory. Nothing that is sent depends on what has been left here. */
typedef struct plaza_replication_scratch {
    plaza_interest_list list;
    plaza_packer packer;
    plaza_cached_path long_paths[PLAZA_CACHED_PATHS];
    uint64_t snapshots, repairs, motions, crowd_maps;
} plaza_replication_scratch;

/* One viewer's turn on a worker. It writes to nothing but the viewer, its session, its connection and the scratch. */
typedef struct plaza_viewer_turn {
    const plaza_world_frame *frame;
    const plaza_room_config *config;
    plaza_viewer *viewer;
    plaza_replication_scratch *scratch;
    plaza_batch batch;
    int64_t now_us;
} plaza_viewer_turn;

/* Sends what is no part of a snapshot, and returns whether it did. That comes on top of a budget that was derived from
 * the rates, but an operator's max_bytes_per_s holds for all. */
static inline bool plaza_viewer_send_extra(const plaza_viewer_turn *turn, const uint8_t *data, size_t size) {
    plaza_viewer *viewer = turn->viewer;
    if (!viewer->session->connection || size > viewer->session->max_datagram ||
        !plaza_scheduler_is_clear(&viewer->scheduler, turn->now_us)) {
        return false;
    }
    if (turn->config->max_bytes_per_s &&
        !plaza_scheduler_take_spare(&viewer->scheduler, (uint32_t)size + PLAZA_DATAGRAM_OVERHEAD)) {
        return false;
    }
    plaza_connection_send_in_batch(viewer->session->connection, turn->batch, data, size);
    return true;
}

#endif
