#include "client-sdk/core/profiles.h"

#include "protocol/park/physics.h"
#include "sim/base/text.h"

enum { MAX_STRING_LOOKUPS = 24 }; /* With the profiles and the longest path, an upload still fits one datagram. */

void plaza_profile_cache_add(plaza_profile_cache *cache, const Plaza__Profile *profile, ProtobufCBinaryData bytes) {
    struct plaza_cached_profile *cached = &cache->profiles[profile->avatar_id % PLAZA_CACHED_PROFILES];
    if (bytes.len == 0 || bytes.len > sizeof cached->bytes) return;
    cached->avatar = profile->avatar_id;
    cached->revision = (uint16_t)profile->revision;
    cached->size = (uint16_t)bytes.len;
    memcpy(cached->bytes, bytes.data, bytes.len);
}

void plaza_profile_cache_add_string(plaza_profile_cache *cache, const Plaza__InternedString *string) {
    struct plaza_cached_string *cached = &cache->strings[string->id % PLAZA_CACHED_STRINGS];
    cached->id = string->id;
    plaza_text_copy(cached->text, sizeof cached->text, string->text);
    plaza_text_clean(cached->text);
}

/* An outfit slot keeps its old string until the new one has arrived. */
void plaza_appearance_take(plaza_appearance *appearance, const Plaza__Profile *profile) {
    char *name = appearance->profile.name;
    appearance->new_looks |= !appearance->named || strcmp(name, profile->name) != 0;
    plaza_text_copy(name, sizeof appearance->profile.name, profile->name);
    plaza_text_clean(name);
    for (size_t i = 0; i < PLAZA_OUTFIT_SLOTS; i++) {
        uint64_t id = i < profile->n_outfit ? profile->outfit[i] : 0;
        if (id == appearance->outfit[i]) continue;
        appearance->new_looks = true;
        appearance->outfit[i] = appearance->awaited[i] = id;
        if (id == 0) *appearance->profile.outfit[i] = '\0';
    }
    appearance->new_attributes |= plaza_attributes_take(&appearance->attributes, profile->attributes, profile->version);
    plaza_timeline_from_wire(profile->actions, profile->n_actions, &appearance->timeline);
    appearance->is_npc = profile->npc;
    appearance->scale = profile->scale > 0 ? fminf(profile->scale, PLAZA_MAX_SCALE) : 0;
    appearance->posture = plaza_posture_from_wire(profile->posture);
    appearance->revision = appearance->wanted = profile->revision;
    appearance->named = true;
    appearance->asked_in = 0;
}

static void recall(plaza_appearance *appearance, const struct plaza_cached_profile *cached) {
    plaza_decoder decoder;
    const Plaza__Profile *profile =
        plaza_decode(&decoder, NULL, &plaza__profile__descriptor, cached->bytes, cached->size);
    if (profile) plaza_appearance_take(appearance, profile);
    plaza_decoder_release(&decoder);
}

void plaza_appearance_fill(plaza_appearance *appearance, plaza_avatar_id avatar, const plaza_profile_cache *cache) {
    plaza_profile *profile = &appearance->profile;
    const struct plaza_cached_profile *known = &cache->profiles[avatar % PLAZA_CACHED_PROFILES];
    if (!plaza_appearance_is_current(appearance) && known->avatar == avatar && known->revision == appearance->wanted) {
        recall(appearance, known);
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

static bool look_up_string(plaza_client_lookups *lookups, uint64_t id) {
    for (uint32_t i = 0; i < lookups->string_count; i++) {
        if (lookups->strings[i] == id) return true;
    }
    if (lookups->string_count == MAX_STRING_LOOKUPS) return false;
    lookups->strings[lookups->string_count++] = id;
    return true;
}

bool plaza_appearance_look_up(plaza_appearance *appearance, uint32_t slot, plaza_client_session *session) {
    if (!plaza_client_session_may_look_up(session, appearance->asked_in)) return false;
    /* The server forgets strings that nobody wears, so an outdated profile must not wait for its strings. */
    bool asked = !plaza_appearance_is_current(appearance) &&
                 plaza_client_session_look_up_profile(session, slot, &appearance->asked_in);
    if (!appearance->named || plaza_appearance_is_complete(appearance)) return asked;
    for (size_t i = 0; i < PLAZA_OUTFIT_SLOTS; i++) {
        if (appearance->awaited[i] && !look_up_string(&session->lookups, appearance->awaited[i])) return asked;
    }
    appearance->asked_in = session->upload + 1;
    return true;
}
