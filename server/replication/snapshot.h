/* Writes and sends one snapshot: which record for each entity of interest, and which of the viewer's requests fit. */
#ifndef PLAZA_REPLICATION_SNAPSHOT_H
#define PLAZA_REPLICATION_SNAPSHOT_H

#include "server/replication/global_sync.h"
#include "server/replication/interest.h"
#include "server/replication/scheduler.h"
#include "server/session/session.h"

/* What replication keeps of one client. */
typedef struct plaza_viewer {
    plaza_session *session; /* NULL until the client has entered. */
    uint32_t slot;          /* Of its own avatar. */
    bool lacks_names;       /* As in Upload. */
    uint32_t wanted_profile_count, wanted_string_count;
    plaza_send_scheduler scheduler;
    plaza_interest_set interest;
    uint32_t visible_limit; /* max_visible, or fewer while the byte budget cannot carry so many. */
    uint32_t pinned_count;
    plaza_global_cursor cursor;
    uint32_t wanted_profiles[PLAZA_MAX_LOOKUPS];
    uint64_t wanted_strings[PLAZA_MAX_LOOKUPS];
    uint32_t pinned[PLAZA_MAX_PINNED]; /* Slots that the viewer sees at any distance. The game sets them. */
} plaza_viewer;

/* One worker's memory. No snapshot depends on what an earlier one has left here. */
typedef struct plaza_snapshot_scratch {
    plaza_interest_list list;
    plaza_packer packer;
    struct plaza_long_path {
        uint32_t encoded_in; /* The entity's encoded_in when this path was encoded. */
        uint8_t size, bytes[PLAZA_LONG_PATH_SIZE];
    } * long_paths; /* A cache, by slot. */
    uint64_t snapshots, repairs;
} plaza_snapshot_scratch;

/* The snapshot budget of each client. */
uint32_t plaza_snapshot_bytes_per_s(const plaza_room_config *config);

/* Call it when the viewer is due. It writes to nothing but the viewer, its session and the scratch. */
void plaza_snapshot_send(const plaza_world_frame *frame, plaza_viewer *viewer, plaza_snapshot_scratch *scratch,
                         int64_t now_us);

#endif
