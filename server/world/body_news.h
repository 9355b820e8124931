/* What replication reads of a room's bodies. */
#ifndef PLAZA_WORLD_BODY_NEWS_H
#define PLAZA_WORLD_BODY_NEWS_H

#include "server/world/global_state.h"

/* A body that is awake, or has only just changed. */
typedef struct plaza_body_item {
    plaza_vec3 center;
    uint32_t size; /* Of the record, or 0 if the body has gone. */
    const uint8_t *record;
    const plaza_global_entry *post; /* NULL unless it is too new to have reached everyone. */
    uint64_t rest_revision; /* If it has slept for a while: that of the global state which says where. Else 0. */
} plaza_body_item;

/* What a client needs in order to predict. */
typedef struct plaza_play_status {
    bool is_playing;
    uint32_t done, lead_ms;
    uint64_t held;
} plaza_play_status;

enum { PLAZA_MOST_HURLERS = 16 };

typedef struct plaza_body_news {
    int64_t step;
    uint32_t count;
    plaza_body_item *items;
    uint32_t hurler_count, hurlers[PLAZA_MOST_HURLERS]; /* The slots of avatars that have just kicked or thrown. */
    plaza_play_status *statuses;                        /* By seat. */
} plaza_body_news;

#endif
