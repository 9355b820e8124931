/* A viewer's interest set, and what an update of it takes and gives. interest.h has the rules. */
#ifndef PLAZA_REPLICATION_INTEREST_SET_H
#define PLAZA_REPLICATION_INTEREST_SET_H

#include "server/world/frame.h"

enum {
    PLAZA_NEAR = 32, /* The nearest entities, which get whole paths. */
    PLAZA_MOST_PINNED =
        PLAZA_MAX_PERFORMERS + PLAZA_MAX_PARTY_MEMBERS + PLAZA_MAX_PINNED, /* Performers, a party and friends. */
};

enum {
    PLAZA_PENDING = 1,   /* A change must be repeated until it is acknowledged. */
    PLAZA_ARRIVING = 2,  /* The pending change includes the arrival. */
    PLAZA_DEPARTING = 4, /* The departure must be repeated until it is acknowledged. */
    PLAZA_RECENT = 8,    /* The entity has been in the set for under five seconds. */
    PLAZA_ON_PATH = 16,  /* The last record was a path. */
};

typedef struct plaza_interest_entry {
    uint32_t slot;
    uint32_t sent_in; /* Every snapshot from this one on has carried what must be repeated; 0 if the last did not. */
    uint16_t generation, entered_ms, sent_ms; /* Low bits. sent_ms is of the newest sample that was sent in a path. */
    uint8_t change_count;                     /* The entity's, when last looked at. */
    uint8_t flags;
} plaza_interest_entry;

typedef struct plaza_interest_set {
    plaza_interest_entry *entries;
    uint32_t count, capacity;
    float search_hint;
} plaza_interest_set;

/* A departure holds its entry until it is acknowledged, so a set needs more entries than its limit. */
#define PLAZA_INTEREST_CAPACITY(limit) ((limit) + (limit) / 2 + PLAZA_NEAR + PLAZA_MOST_PINNED)

/* How far down the ranking an update looks, the viewer included. */
#define PLAZA_INTEREST_NEIGHBOURS(limit) ((limit) + (limit) / 4 + 2)

enum { PLAZA_MAX_INTEREST_ENTRIES = PLAZA_INTEREST_CAPACITY(PLAZA_MAX_VISIBLE) };

/* The result of the latest update, as indices of entries. It is part of a worker's scratch. */
typedef struct plaza_interest_list {
    uint16_t *entry_of_slot; /* One more than the index of the slot's entry, or 0. All zero between snapshots. */
    uint32_t visible_count, departing_count;
    uint16_t visible[PLAZA_MAX_INTEREST_ENTRIES + 1]; /* Nearest first. */
    uint16_t departing[PLAZA_MAX_INTEREST_ENTRIES];
    plaza_neighbour search[PLAZA_NEAREST_SCRATCH(PLAZA_INTEREST_NEIGHBOURS(PLAZA_MAX_VISIBLE))];
    plaza_neighbour reranked[PLAZA_INTEREST_NEIGHBOURS(PLAZA_MAX_VISIBLE)];
    plaza_neighbour with_pinned[PLAZA_INTEREST_NEIGHBOURS(PLAZA_MAX_VISIBLE) + PLAZA_MOST_PINNED];
} plaza_interest_list;

typedef struct plaza_interest_request {
    uint32_t own_slot;
    uint32_t limit;
    float radius;
    uint32_t pinned_count; /* Slots that rank first wherever they are, and that no limit keeps out. */
    const uint32_t *pinned;
    uint32_t acknowledged; /* The newest snapshot that the viewer has whole. */
    int64_t now_ms;
} plaza_interest_request;

static inline bool plaza_interest_is_pinned(const plaza_interest_request *request, uint32_t slot) {
    return plaza_slots_contain(request->pinned, request->pinned_count, slot);
}

/* Whether the viewer must not learn where the entity is, unless it is pinned. An entity may keep its entry for some
 * metres beyond the radius. */
static inline bool plaza_is_beyond_view(const plaza_world_frame *frame, uint32_t own_slot, uint32_t slot,
                                        float radius) {
    const float margin = 10;
    plaza_vec3 offset = vec3_sub(frame->locations[slot].center, frame->locations[own_slot].center);
    return vec3_dot(offset, offset) > (radius + margin) * (radius + margin);
}

/* Whether the slot still holds the entry's entity, be it inside or gone. */
static inline bool plaza_interest_is_current(const plaza_interest_entry *entry, const plaza_entity_record *record) {
    return entry->generation == (uint16_t)record->generation && record->presence != PLAZA_VACANT;
}

#endif
