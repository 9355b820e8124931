/* Writes and sends one snapshot: which record for each entity of interest, and which of the viewer's requests fit. */
#ifndef PLAZA_REPLICATION_SNAPSHOT_H
#define PLAZA_REPLICATION_SNAPSHOT_H

#include "server/replication/viewer.h"

/* The snapshot budget of each client. */
uint32_t plaza_snapshot_bytes_per_s(const plaza_room_config *config);

/* Call it when the viewer's scheduler is due. Returns whether it has sent a snapshot. */
bool plaza_snapshot_send(const plaza_viewer_turn *turn);

#endif
