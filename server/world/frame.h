/* A room as its viewers may see it in this tick. Publishing encodes each changed entity once. From then until the next
 * world step nothing writes to the frame or to what it points to, so any number of threads may read it. */
#ifndef PLAZA_WORLD_FRAME_H
#define PLAZA_WORLD_FRAME_H

#include <stdalign.h>

#include "server/base/pool.h"
#include "server/session/room_config.h"
#include "server/world/body_news.h"
#include "server/world/entities.h"
#include "server/world/global_state.h"
#include "server/world/nearest.h"

enum {
    PLAZA_SHORT_PATH_SIZE = 89, /* A short path covers one snapshot interval. */
    PLAZA_LONG_PATH_SIZE = 255, /* A long path bridges a lost snapshot. */
};

/* All that a snapshot usually reads of an entity. With the usual sizes, it lies in the first cache line. */
typedef struct plaza_entity_record {
    alignas(PLAZA_CACHE_LINE) uint32_t generation;
    uint16_t newest_ms, oldest_ms; /* Low bits of the times at the short path's ends. */
    uint16_t revision;             /* Of the profile. */
    uint8_t kind, presence;
    uint8_t change_count; /* Of the changes that no viewer may miss. */
    bool resting;
    bool is_tracked;
    bool is_stale;     /* Its newest sample is too old to be sent. */
    bool just_revised; /* Viewers get the profile without asking, so that an action arrives in time. */
    uint8_t coarse_size, path_size;
    uint8_t bytes[PLAZA_COARSE_MAX_SIZE + PLAZA_SHORT_PATH_SIZE]; /* The coarse pose, then the short path. */
} plaza_entity_record;

typedef struct plaza_world_frame {
    const plaza_entities *entities; /* For profiles, strings and long paths. */
    const plaza_global_state *global_state;
    const plaza_body_news *bodies; /* NULL in a room without any. */
    int64_t upload_interval_ms, snapshot_interval_ms;
    plaza_entity_record *records;
    struct plaza_entity_location {
        plaza_vec3 center;   /* The middle of the path that viewers are about to be shown. */
        uint32_t encoded_in; /* The number of the frame that last changed the entity's record. */
    } * locations;
    struct plaza_entity_motion {
        plaza_vec3 velocity; /* Along that path, without any platform's. */
        float yaw;
    } * motions;
    plaza_nearest *nearest; /* Indexes the centers as they were at indexed_ms. */
    uint32_t number;
    int64_t published_ms, indexed_ms;
    bool has_tracked;    /* Whether any entity was tracked at indexed_ms. */
    void *records_block; /* The allocation in which `records` is aligned. */
} plaza_world_frame;

/* Returns false when out of memory. Either way, plaza_frame_release must follow. */
bool plaza_frame_init(plaza_world_frame *frame, const plaza_entities *entities, const plaza_global_state *global_state);
void plaza_frame_release(plaza_world_frame *frame);

/* Also frees the slots of entities that have long been gone. */
void plaza_frame_publish(plaza_world_frame *frame, plaza_entities *entities, plaza_rates rates, plaza_pool *pool,
                         int64_t now_ms);

/* Few snapshots need a long path, so it is encoded on demand. Returns its size. */
size_t plaza_frame_write_long_path(const plaza_world_frame *frame, uint32_t slot, uint8_t out[PLAZA_LONG_PATH_SIZE]);

/* The path from the newest sample that is `span_ms` older than the latest. The entity must not be stale. */
size_t plaza_frame_write_recent_path(const plaza_world_frame *frame, uint32_t slot, int64_t span_ms,
                                     uint8_t out[PLAZA_LONG_PATH_SIZE]);

#endif
