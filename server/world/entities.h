/* What moves in a room and is seen by those nearby: where each entity has been, and how it looks.
 * Changes reach viewers when the frame is next published. */
#ifndef PLAZA_WORLD_ENTITIES_H
#define PLAZA_WORLD_ENTITIES_H

#include "protocol/codec.h"
#include "protocol/fields.h"
#include "protocol/tracking.h"
#include "server/world/interned.h"
#include "sim/base/prefetch.h"
#include "sim/park/clearance.h"

/* Each kind has a share of the slots in entities.c, and a codec in frame.c. Replication treats them all alike. */
typedef enum plaza_entity_kind { PLAZA_ENTITY_AVATAR, PLAZA_ENTITY_NPC, PLAZA_ENTITY_KINDS } plaza_entity_kind;

enum { PLAZA_HISTORY_CAPACITY = 64, PLAZA_MAX_NPCS = 64 };

typedef enum plaza_presence {
    PLAZA_VACANT,
    PLAZA_OUTSIDE, /* Has an id, but no position yet. */
    PLAZA_INSIDE,
    PLAZA_GONE, /* Has left. The slot is kept until viewers have had the end of the path. */
} plaza_presence;

/* What has happened to an entity since the last frame. */
enum {
    PLAZA_ENTITY_DIRTY = 1,
    PLAZA_ENTITY_MOVED = 2,
    PLAZA_ENTITY_NOTABLE = 4, /* No viewer may miss it: a stop, a start, a teleport, a departure or a new profile. */
};

typedef struct plaza_entity {
    uint32_t generation, history_count;
    uint16_t revision; /* Of the profile. */
    uint8_t kind, presence;
    bool is_tracked; /* It has given a tracked pose. */
    int64_t left_ms, revised_ms;
    plaza_sample history[PLAZA_HISTORY_CAPACITY];
    uint16_t profile_size;
    uint8_t profile[PLAZA_MAX_SNAPSHOT_ITEM]; /* An encoded Profile. */
    char name[PLAZA_MAX_NAME + 1];
    uint64_t outfit[PLAZA_MAX_OUTFIT_SLOTS];
} plaza_entity;

enum { PLAZA_TRACK_LENGTH = 16 };

/* An entity's latest tracked poses, encoded. */
typedef struct plaza_tracked_history {
    uint32_t count; /* Of all so far. The newest PLAZA_TRACK_LENGTH are kept, in a ring. */
    struct plaza_tracked_record {
        int64_t time_ms, arrived_ms;
        uint8_t size, bytes[PLAZA_TRACKED_MAX_SIZE];
    } ring[PLAZA_TRACK_LENGTH];
} plaza_tracked_history;

typedef struct plaza_entities {
    plaza_allocator allocator;
    const plaza_park *park;
    plaza_codec codec;
    uint32_t capacity, used; /* Slots from `used` on have never been taken. */
    plaza_entity *list;
    uint32_t *vacant, vacant_count;
    uint8_t *changes; /* By slot. Each entity has a byte of its own, so that workers may change different entities. */
    plaza_strings *strings;
    plaza_tracked_history *tracked; /* By slot. Only those of tracked entities are ever touched. */
    uint32_t *party_next;           /* By slot: the next member of its party, in a ring, or its own slot. */
    uint32_t performer_count, performers[PLAZA_MAX_PERFORMERS]; /* Slots that everyone sees. The game sets them. */
} plaza_entities;

/* Returns false when out of memory. Either way, plaza_entities_release must follow. */
bool plaza_entities_init(plaza_entities *entities, const plaza_allocator *allocator, const plaza_park *park,
                         uint32_t max_avatars, uint32_t upload_interval_ms);
void plaza_entities_release(plaza_entities *entities);

/* Returns the slot of a new entity, still outside. The caller keeps to the kind's share, and checks the profile. */
uint32_t plaza_entities_add(plaza_entities *entities, plaza_entity_kind kind, const char *name, char *const *outfit,
                            size_t outfit_slots);
void plaza_entities_remove(plaza_entities *entities, uint32_t slot, int64_t now_ms);

/* Frees the slot of an entity that is gone. */
void plaza_entities_vacate(plaza_entities *entities, uint32_t slot);

/* `look` indexes plaza_look_keys. The caller checks a new text, and viewers get it with the next profile. */
const char *plaza_entities_look(const plaza_entities *entities, uint32_t slot, uint32_t look);
void plaza_entities_set_look(plaza_entities *entities, uint32_t slot, uint32_t look, const char *text);

/* Encodes the profile from the looks and the rest of `profile`. The oldest actions are dropped until it fits. */
void plaza_entities_write_profile(plaza_entities *entities, uint32_t slot, Plaza__Profile profile);

/* Raises the profile's revision, so that every viewer gets the profile again. */
void plaza_entities_revise(plaza_entities *entities, uint32_t slot, int64_t now_ms);

/* Extends an entity's path by a sample later than its last. The first sample brings the entity inside. */
void plaza_entities_append(plaza_entities *entities, uint32_t slot, const plaza_sample *sample);

/* Adds a tracked pose, unless a later one has been added. */
void plaza_entities_track(plaza_entities *entities, uint32_t slot, const plaza_tracked_sample *sample, int64_t now_ms);

/* Takes the entity out of its party, and puts it into that of `member`, which may be the entity itself. */
void plaza_entities_set_party(plaza_entities *entities, uint32_t slot, uint32_t member);

/* Prefetches the end of the history. The entity's first cache line should have been prefetched earlier. */
static inline void plaza_entity_prefetch_history(const plaza_entity *entity) {
    enum { RECENT_SAMPLES = 7 };
    uint32_t count = PLAZA_MIN(entity->history_count, RECENT_SAMPLES);
    plaza_prefetch(&entity->history[entity->history_count - count], (count + 1) * sizeof(plaza_sample));
}

/* Where a sample puts an entity at a given time. The time matters only on a platform. */
static inline plaza_moment plaza_entities_moment(const plaza_entities *entities, const plaza_sample *sample,
                                                 int64_t time_ms) {
    return plaza_park_moment(entities->park, plaza_codec_position(&entities->codec, sample), sample->platform, time_ms);
}

static inline uint64_t plaza_entities_id(const plaza_entities *entities, uint32_t slot) {
    return (uint64_t)entities->list[slot].generation << entities->codec.slot_bits | slot;
}

/* Whether the id names an entity that is inside. Either way, `slot` gets the slot that it names. */
static inline bool plaza_entities_find(const plaza_entities *entities, uint64_t id, uint32_t *slot) {
    *slot = (uint32_t)id & ((1U << entities->codec.slot_bits) - 1);
    return *slot < entities->used && plaza_entities_id(entities, *slot) == id &&
           entities->list[*slot].presence == PLAZA_INSIDE;
}

static inline const plaza_sample *plaza_entities_latest(const plaza_entities *entities, uint32_t slot) {
    const plaza_entity *entity = &entities->list[slot];
    return &entity->history[entity->history_count - 1];
}

#endif
