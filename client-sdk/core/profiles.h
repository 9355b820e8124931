/* What avatars look like and play, as it arrives: a profile first, and then any of its strings that this client has
 * never seen. Both are cached, because the same people keep coming back into view and most of them wear the same
 * things. */
#ifndef PLAZA_PROFILES_H
#define PLAZA_PROFILES_H

#include "client-sdk/core/attributes.h"
#include "client-sdk/core/session.h"
#include "protocol/timeline.h"

enum { PLAZA_CACHED_PROFILES = 2048, PLAZA_CACHED_STRINGS = 1024 };

/* Each entry has one possible place, and a newcomer takes it. Zeroed, the cache is empty. */
typedef struct plaza_profile_cache {
    struct plaza_cached_profile {
        plaza_avatar_id avatar;
        uint16_t revision, size;
        uint8_t bytes[PLAZA_MAX_SNAPSHOT_ITEM];
    } profiles[PLAZA_CACHED_PROFILES];
    struct plaza_cached_string {
        uint64_t id;
        char text[PLAZA_OUTFIT_ITEM_MAX + 1];
    } strings[PLAZA_CACHED_STRINGS];
} plaza_profile_cache;

/* One avatar's own copy, so that nothing the cache forgets is lost to an avatar in view. Zeroed, it knows nothing. */
typedef struct plaza_appearance {
    bool named, is_npc;
    bool new_looks, new_attributes; /* Since the host was last told. */
    uint32_t revision, wanted;      /* Of the profile that it has, and of the server's. */
    uint32_t asked_in;
    uint64_t outfit[PLAZA_OUTFIT_SLOTS];  /* Ids of strings, */
    uint64_t awaited[PLAZA_OUTFIT_SLOTS]; /* and those of them that have yet to arrive. */
    plaza_timeline timeline;
    plaza_attributes attributes;
    plaza_profile profile;
} plaza_appearance;

/* `bytes` are the same, encoded. */
void plaza_profile_cache_add(plaza_profile_cache *cache, const Plaza__Profile *profile, ProtobufCBinaryData bytes);
void plaza_profile_cache_add_string(plaza_profile_cache *cache, const Plaza__InternedString *string);

/* For a profile that has just arrived. */
void plaza_appearance_take(plaza_appearance *appearance, const Plaza__Profile *profile);

/* Takes from the cache whatever the appearance still lacks. */
void plaza_appearance_fill(plaza_appearance *appearance, plaza_avatar_id avatar, const plaza_profile_cache *cache);

/* Whether it can be drawn, though perhaps as it was. */
bool plaza_appearance_is_complete(const plaza_appearance *appearance);

static inline bool plaza_appearance_is_current(const plaza_appearance *appearance) {
    return appearance->named && appearance->revision == appearance->wanted;
}

/* Adds what it lacks to the visit's wishes, unless an answer may still be on its way. Returns whether it did. */
bool plaza_appearance_look_up(plaza_appearance *appearance, uint32_t slot, plaza_client_session *session);

#endif
