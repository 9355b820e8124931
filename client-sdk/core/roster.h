/* The other avatars that a client knows of: who has arrived and departed, and what each looks like just now. */
#ifndef PLAZA_ROSTER_H
#define PLAZA_ROSTER_H

#include "client-sdk/core/performance.h"
#include "client-sdk/core/playback.h"
#include "client-sdk/core/profiles.h"
#include "client-sdk/core/reach.h"

typedef struct plaza_member {
    plaza_avatar avatar; /* Valid while playback.shown. */
    uint32_t slot;
    bool departed;
    bool introduced; /* The host has been told of its profile. */
    bool has_own_mode;
    uint32_t mode;
    float distance; /* From the viewer, when wishes were last made. */
    plaza_reach reach;
    plaza_performance performance;
    plaza_playback playback;
    plaza_appearance appearance;
} plaza_member;

typedef struct plaza_roster {
    const plaza_allocator *allocator;
    plaza_events *events;
    uint32_t slot_mask;
    uint32_t count, capacity;
    plaza_member *memory;
    plaza_member **members;  /* Those in use first, and then the free ones. */
    uint16_t *index_of_slot; /* One more than a member's place in `memory`, or 0. */
    plaza_profile_cache *cache;
    int64_t snap_until_us;
} plaza_roster;

/* Returns false when out of memory. Either way, plaza_roster_release must follow. */
bool plaza_roster_init(plaza_roster *roster, const plaza_allocator *allocator, const plaza_terms *terms,
                       plaza_events *events);

/* Everyone leaves, and the roster is zeroed. A zeroed one is empty, and may be released again. */
void plaza_roster_release(plaza_roster *roster, int64_t now_us);

/* Returns false if the part is malformed. */
bool plaza_roster_apply(plaza_roster *roster, const plaza_visit *visit, const Plaza__Snapshot *part);

/* Asks for the profiles that are missing and then those that have changed, nearest first. */
void plaza_roster_wish(plaza_roster *roster, plaza_visit *visit, plaza_vec3 viewer);

void plaza_roster_advance(plaza_roster *roster, const plaza_visit *visit, uint32_t mode);

/* NULL unless the avatar is being shown. */
plaza_member *plaza_roster_find(const plaza_roster *roster, plaza_avatar_id id);

#endif
