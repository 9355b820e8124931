/* The avatars of a room as viewers see them: where each has been, and the records that say so.
 * A record is encoded once, when its avatar moves, and copied into every snapshot that wants it. */
#ifndef PLAZA_WORLD_ENTITIES_H
#define PLAZA_WORLD_ENTITIES_H

#include "protocol/codec.h"
#include "protocol/fields.h"
#include "server/world/interned.h"
#include "server/world/nearest.h"
#include "sim/base/prefetch.h"
#include "sim/park/clearance.h"

enum {
    PLAZA_HISTORY_CAPACITY = 64,
    PLAZA_SHORT_PATH_SIZE = 92, /* A short path covers one snapshot interval. */
    PLAZA_LONG_PATH_SIZE = 255,
    PLAZA_MAX_NPCS = 64,
};

typedef enum plaza_presence {
    PLAZA_VACANT,
    PLAZA_OUTSIDE, /* It has an id, but has not entered. */
    PLAZA_INSIDE,
    PLAZA_GONE, /* It has left. Its slot is kept until viewers have had the end of its path. */
} plaza_presence;

/* All that a snapshot usually reads of an avatar. With records of the usual sizes, it lies in the first cache line. */
typedef struct plaza_entity_record {
    alignas(PLAZA_CACHE_LINE) uint32_t generation;
    uint16_t newest_ms, oldest_ms; /* Low bits of the times at the short path's ends. */
    uint16_t revision;             /* Of the profile. */
    uint8_t presence;
    uint8_t change_count; /* Counts what no viewer may miss: a stop, a start, a teleport, a departure, a revision. */
    bool resting;
    bool just_revised; /* Viewers are sent the profile without asking, so that an action is there in time. */
    uint8_t coarse_size, path_size;
    uint8_t bytes[PLAZA_COARSE_MAX_SIZE + PLAZA_SHORT_PATH_SIZE]; /* The coarse record, then the short path. */
} plaza_entity_record;

/* The rest of an avatar. */
typedef struct plaza_entity {
    uint32_t history_count;
    uint8_t long_path_size; /* 0 until a snapshot needs it. */
    int64_t left_ms, revised_ms;
    plaza_sample history[PLAZA_HISTORY_CAPACITY];
    uint8_t long_path[PLAZA_LONG_PATH_SIZE];
    uint16_t profile_size;
    uint8_t profile[PLAZA_MAX_SNAPSHOT_ITEM]; /* An encoded Profile. */
    char name[PLAZA_MAX_NAME + 1];
    uint64_t outfit[PLAZA_MAX_OUTFIT_SLOTS];
} plaza_entity;

typedef struct plaza_entities {
    plaza_allocator allocator;
    const plaza_park *park;
    plaza_codec codec;
    int64_t upload_interval_ms, snapshot_interval_ms, indexed_ms;
    uint32_t capacity, used; /* Slots from `used` on have never been taken. */
    uint32_t *vacant, vacant_count;
    void *records_block; /* Unaligned. */
    plaza_entity_record *records;
    plaza_entity *avatars;
    /* Where each avatar was in the middle of the path that viewers are about to be shown. */
    plaza_vec3 *centers;
    plaza_nearest *nearest;
    plaza_strings *strings;
} plaza_entities;

typedef struct plaza_entities_config {
    const plaza_park *park;
    uint32_t max_avatars, max_neighbours;
    uint32_t upload_interval_ms, snapshot_interval_ms;
} plaza_entities_config;

/* Returns false when out of memory. Either way, plaza_entities_release must follow. */
bool plaza_entities_init(plaza_entities *entities, const plaza_allocator *allocator,
                         const plaza_entities_config *config);
void plaza_entities_release(plaza_entities *entities);

/* Returns the slot of a new avatar, still outside. The caller keeps to max_avatars and
 * PLAZA_MAX_NPCS, and has checked the profile. */
uint32_t plaza_entities_add(plaza_entities *entities, const char *name, char *const *outfit, size_t outfit_slots);
void plaza_entities_remove(plaza_entities *entities, uint32_t slot, int64_t now_ms);

/* One of plaza_look_keys. A change must have been checked, and is seen with the next profile. */
const char *plaza_entities_look(const plaza_entities *entities, uint32_t slot, uint32_t look);
void plaza_entities_set_look(plaza_entities *entities, uint32_t slot, uint32_t look, const char *text);

/* Makes the profile from the looks and the rest of `profile`. The oldest actions give way if it would not fit. */
void plaza_entities_write_profile(plaza_entities *entities, uint32_t slot, Plaza__Profile profile);

/* Viewers must have the next profile, whatever they have of the last. */
void plaza_entities_revise(plaza_entities *entities, uint32_t slot, int64_t now_ms);

/* Extends an avatar's path by a sample later than its last; the first one brings it inside. Viewers see new samples
 * once they are published. */
void plaza_entities_append(plaza_entities *entities, uint32_t slot, const plaza_sample *sample);
void plaza_entities_publish(plaza_entities *entities, uint32_t slot, int64_t now_ms);

/* Does the upkeep that is due: indexes the avatars, refreshes old records and frees the slots of those long gone. */
void plaza_entities_advance(plaza_entities *entities, int64_t now_ms);

/* The record that bridges a lost snapshot. */
ProtobufCBinaryData plaza_entities_long_path(plaza_entities *entities, uint32_t slot, int64_t now_ms);

/* For an avatar whose history is about to be read or extended. Its figure's first line should be on its way already. */
static inline void plaza_entities_prefetch_history(const plaza_entities *entities, uint32_t slot, uint32_t samples) {
    const plaza_entity *avatar = &entities->avatars[slot];
    uint32_t count = PLAZA_MIN(avatar->history_count, samples);
    plaza_prefetch(&avatar->history[avatar->history_count - count], (count + 1) * sizeof(plaza_sample));
}

/* Where a sample puts an avatar at some time, which matters if it is on a platform. */
static inline plaza_moment plaza_entities_moment(const plaza_entities *entities, const plaza_sample *sample,
                                                 int64_t time_ms) {
    return plaza_park_moment(entities->park, plaza_codec_position(&entities->codec, sample), sample->platform, time_ms);
}

static inline uint64_t plaza_entities_id(const plaza_entities *entities, uint32_t slot) {
    return (uint64_t)entities->records[slot].generation << entities->codec.slot_bits | slot;
}

/* Whether the id names an avatar that is inside, and if so in which slot. */
static inline bool plaza_entities_find(const plaza_entities *entities, uint64_t id, uint32_t *slot) {
    *slot = (uint32_t)id & ((1U << entities->codec.slot_bits) - 1);
    return *slot < entities->used && plaza_entities_id(entities, *slot) == id &&
           entities->records[*slot].presence == PLAZA_INSIDE;
}

static inline const plaza_sample *plaza_entities_latest(const plaza_entities *entities, uint32_t slot) {
    const plaza_entity *avatar = &entities->avatars[slot];
    return &avatar->history[avatar->history_count - 1];
}

#endif
