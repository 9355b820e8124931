/* Names and outfits as they arrive: a profile first, and then any of its strings that this client has never seen.
 * Both are cached, because the same people keep coming back into view and most of them wear the same things. */
#ifndef PLAZA_PROFILES_H
#define PLAZA_PROFILES_H

#include "client-sdk/core/visit.h"

enum { PLAZA_CACHED_PROFILES = 2048, PLAZA_CACHED_STRINGS = 1024 };

/* Each entry has one possible place, and a newcomer takes it. Zeroed, the cache is empty. */
typedef struct plaza_profile_cache {
    struct plaza_cached_profile {
        plaza_avatar_id avatar;
        char name[PLAZA_NAME_MAX + 1];
        uint64_t outfit[PLAZA_OUTFIT_SLOTS];
    } profiles[PLAZA_CACHED_PROFILES];
    struct plaza_cached_string {
        uint64_t id;
        char text[PLAZA_OUTFIT_ITEM_MAX + 1];
    } strings[PLAZA_CACHED_STRINGS];
} plaza_profile_cache;

/* One avatar's own copy, so that nothing the cache forgets is lost to an avatar in view. Zeroed, it knows nothing. */
typedef struct plaza_appearance {
    bool named;
    uint32_t asked_in;
    uint64_t awaited[PLAZA_OUTFIT_SLOTS]; /* Ids of the strings that have yet to arrive. */
    plaza_profile profile;
} plaza_appearance;

void plaza_profile_cache_add(plaza_profile_cache *cache, const Plaza__Profile *profile);
void plaza_profile_cache_add_string(plaza_profile_cache *cache, const Plaza__InternedString *string);

/* Takes from the cache whatever the appearance still lacks. */
void plaza_appearance_fill(plaza_appearance *appearance, plaza_avatar_id avatar, const plaza_profile_cache *cache);

bool plaza_appearance_is_complete(const plaza_appearance *appearance);

/* Adds what it lacks to the visit's wishes, unless an answer may still be on its way. */
void plaza_appearance_wish(plaza_appearance *appearance, uint32_t slot, plaza_visit *visit);

#endif
