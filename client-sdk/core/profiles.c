#include "client-sdk/core/profiles.h"

#include "sim/base/text.h"

enum { MAX_STRING_WISHES = 24 }; /* With the profiles and the longest path, an upload still fits one datagram. */

void plaza_profile_cache_add(plaza_profile_cache *cache, const Plaza__Profile *profile) {
    struct plaza_cached_profile *cached = &cache->profiles[profile->avatar_id % PLAZA_CACHED_PROFILES];
    cached->avatar = profile->avatar_id;
    plaza_text_copy(cached->name, sizeof cached->name, profile->name);
    plaza_text_clean(cached->name);
    for (size_t i = 0; i < PLAZA_OUTFIT_SLOTS; i++) cached->outfit[i] = i < profile->n_outfit ? profile->outfit[i] : 0;
}

void plaza_profile_cache_add_string(plaza_profile_cache *cache, const Plaza__InternedString *string) {
    struct plaza_cached_string *cached = &cache->strings[string->id % PLAZA_CACHED_STRINGS];
    cached->id = string->id;
    plaza_text_copy(cached->text, sizeof cached->text, string->text);
    plaza_text_clean(cached->text);
}

void plaza_appearance_fill(plaza_appearance *appearance, plaza_avatar_id avatar, const plaza_profile_cache *cache) {
    plaza_profile *profile = &appearance->profile;
    if (!appearance->named) {
        const struct plaza_cached_profile *cached = &cache->profiles[avatar % PLAZA_CACHED_PROFILES];
        if (cached->avatar != avatar) return;
        plaza_text_copy(profile->name, sizeof profile->name, cached->name);
        for (size_t i = 0; i < PLAZA_OUTFIT_SLOTS; i++) appearance->awaited[i] = cached->outfit[i];
        appearance->named = true;
        appearance->asked_in = 0;
    }
    for (size_t i = 0; i < PLAZA_OUTFIT_SLOTS; i++) {
        uint64_t id = appearance->awaited[i];
        const struct plaza_cached_string *cached = &cache->strings[id % PLAZA_CACHED_STRINGS];
        if (id == 0 || cached->id != id) continue;
        plaza_text_copy(profile->outfit[i], sizeof profile->outfit[i], cached->text);
        appearance->awaited[i] = 0;
    }
}

bool plaza_appearance_is_complete(const plaza_appearance *appearance) {
    uint64_t awaited = 0;
    for (size_t i = 0; i < PLAZA_OUTFIT_SLOTS; i++) awaited |= appearance->awaited[i];
    return appearance->named && awaited == 0;
}

static bool wish_for_string(plaza_wishes *wishes, uint64_t id) {
    for (uint32_t i = 0; i < wishes->string_count; i++) {
        if (wishes->strings[i] == id) return true;
    }
    if (wishes->string_count == MAX_STRING_WISHES) return false;
    wishes->strings[wishes->string_count++] = id;
    return true;
}

void plaza_appearance_wish(plaza_appearance *appearance, uint32_t slot, plaza_visit *visit) {
    if (!appearance->named) {
        plaza_visit_wish_for_profile(visit, slot, &appearance->asked_in);
        return;
    }
    if (!plaza_visit_may_ask(visit, appearance->asked_in)) return;
    for (size_t i = 0; i < PLAZA_OUTFIT_SLOTS; i++) {
        if (appearance->awaited[i] && !wish_for_string(&visit->wishes, appearance->awaited[i])) return;
    }
    appearance->asked_in = visit->upload + 1;
}
