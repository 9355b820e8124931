/* Writes and sends one snapshot: which record for each entity of interest, and which of the viewer's requests fit. */
#ifndef PLAZA_REPLICATION_SNAPSHOT_H
#define PLAZA_REPLICATION_SNAPSHOT_H

#include "server/replication/viewer.h"

/* One worker's memory. No snapshot depends on what an earlier one has left here. */
typedef struct plaza_snapshot_scratch {
    plaza_interest_list list;
    plaza_packer packer;
    struct plaza_long_path {
        uint32_t encoded_in; /* As the frame has it for the entity. */
        uint8_t size, bytes[PLAZA_LONG_PATH_SIZE];
    } * long_paths; /* A cache, by slot. */
    uint64_t snapshots, repairs;
} plaza_snapshot_scratch;

/* The snapshot budget of each client. */
uint32_t plaza_snapshot_bytes_per_s(const plaza_room_config *config);

/* For a viewer whose snapshot is due. It writes to nothing but the viewer, its session and the scratch. */
void plaza_snapshot_send(const plaza_world_frame *frame, plaza_viewer *viewer, plaza_snapshot_scratch *scratch,
                         int64_t now_us);

#endif
