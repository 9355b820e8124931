/* What avatars look like and play, as it arrives: a profile first, and then any of its strings that this client has
 * never seen. Both are cached, because the same people keep coming back into view and most of them wear the same
 * things. */
#ifndef PLAZA_PROFILES_H
#define PLAZA_PROFILES_H

#include "client-sdk/core/attributes.h"
#include "client-sdk/core/session.h"
#include "protocol/timeline.h"

enum { PLAZA_CACHED_PROFILES = 2048, PLAZA_CACHED_STRINGS = 1024 };

/* Direct-mapped: a new entry replaces whatever is at its index. A zeroed cache is empty. */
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

/* One avatar's own copy, so that nothing the cache forgets is lost to an avatar in view. A zeroed appearance is
 * unknown. */
typedef struct plaza_appearance {
    bool named, is_npc;
    bool new_looks, new_attributes; /* Since the host was last told. */
    uint32_t revision, wanted;      /* The revision that is held, and the server's. */
    uint32_t asked_in;
    float scale; /* 0 for 1. */
    plaza_posture posture;
    uint64_t outfit[PLAZA_OUTFIT_SLOTS];  /* Ids of interned strings. */
    uint64_t awaited[PLAZA_OUTFIT_SLOTS]; /* The ids in `outfit` whose strings have yet to arrive. */
    plaza_timeline timeline;
    plaza_attributes attributes;
    plaza_profile profile;
} plaza_appearance;

/* `bytes` is `profile`, encoded. */
void plaza_profile_cache_add(plaza_profile_cache *cache, const Plaza__Profile *profile, ProtobufCBinaryData bytes);
void plaza_profile_cache_add_string(plaza_profile_cache *cache, const Plaza__InternedString *string);

/* Updates the appearance from a profile that has just arrived. */
void plaza_appearance_take(plaza_appearance *appearance, const Plaza__Profile *profile);

/* Takes from the cache whatever the appearance still lacks. */
void plaza_appearance_fill(plaza_appearance *appearance, plaza_avatar_id avatar, const plaza_profile_cache *cache);

/* Whether the name and the whole outfit are known, though perhaps outdated. */
bool plaza_appearance_is_complete(const plaza_appearance *appearance);

static inline bool plaza_appearance_is_current(const plaza_appearance *appearance) {
    return appearance->named && appearance->revision == appearance->wanted;
}

/* Adds what the appearance lacks to the session's lookups, unless an answer may still be on its way. Returns whether
 * anything was added. */
bool plaza_appearance_look_up(plaza_appearance *appearance, uint32_t slot, plaza_client_session *session);

#endif
