/* Writes and sends Motions: the new samples of close entities, and the tracked poses of close and near ones. */
#ifndef PLAZA_REPLICATION_MOTION_H
#define PLAZA_REPLICATION_MOTION_H

#include "server/replication/viewer.h"

/* The time between two uploads of someone who is close to another. */
static inline uint32_t plaza_close_interval_ms(const plaza_room_config *config) {
    return plaza_interval_ms(PLAZA_MAX(config->near_hz, config->rates.upload_hz));
}

/* Call it from the viewer's motion_us on. */
void plaza_motion_send_close(const plaza_viewer_turn *turn);

/* Call it with each snapshot, while the scratch has the interest list. It also sets the viewer's motion_us. */
void plaza_motion_follow_snapshot(const plaza_viewer_turn *turn, uint32_t near_count);

#endif
