#include "server/world/entities.h"

#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"
#include "sim/base/text.h"

enum {
    HISTORY_KEPT = 48,     /* Of a full history. */
    THINNED_PAIR_MS = 100, /* Within this time, a sample that says nothing new is dropped once the next has come. */
    DENSEST_PAIR_MS = 50,  /* Viewers get at most three samples within this time, whatever the upload rate. */
};
#define THINNING_DISTANCE 0.012F /* Little more than whole centimetres can explain. */
#define THINNING_ANGLE 0.05F
static_assert(PLAZA_PARK_MAX_PLATFORMS < 1 << PLAZA_PLATFORM_BITS, "a sample can name any platform");

bool plaza_entities_init(plaza_entities *entities, const plaza_allocator *allocator, const plaza_park *park,
                         uint32_t max_avatars, uint32_t upload_interval_ms) {
    const uint32_t shares[PLAZA_ENTITY_KINDS] = {
        [PLAZA_ENTITY_AVATAR] = max_avatars + max_avatars / 4 + 1, /* Gone avatars need slots too. */
        [PLAZA_ENTITY_NPC] = PLAZA_MAX_NPCS,
    };
    uint32_t capacity = 0;
    for (size_t kind = 0; kind < PLAZA_ENTITY_KINDS; kind++) capacity += shares[kind];
    plaza_codec codec = plaza_codec_make(plaza_park_boundary(park), plaza_bit_width(capacity - 1), upload_interval_ms);
    *entities = (plaza_entities){plaza_allocator_copy(allocator), park, codec, .capacity = capacity};
    entities->list = plaza_alloc(allocator, capacity, sizeof *entities->list);
    entities->vacant = plaza_alloc(allocator, capacity, sizeof *entities->vacant);
    entities->changes = plaza_alloc(allocator, capacity, sizeof *entities->changes);
    entities->strings = plaza_strings_create(allocator, capacity * PLAZA_MAX_OUTFIT_SLOTS);
    entities->tracked = plaza_alloc(allocator, capacity, sizeof *entities->tracked);
    entities->party_next = plaza_alloc(allocator, capacity, sizeof *entities->party_next);
    return entities->tracked && entities->party_next && entities->list && entities->vacant && entities->changes &&
           entities->strings;
}

void plaza_entities_release(plaza_entities *entities) {
    plaza_free(&entities->allocator, entities->list);
    plaza_free(&entities->allocator, entities->vacant);
    plaza_free(&entities->allocator, entities->changes);
    plaza_free(&entities->allocator, entities->tracked);
    plaza_free(&entities->allocator, entities->party_next);
    plaza_strings_destroy(entities->strings);
}

static void mark(plaza_entities *entities, uint32_t slot, unsigned changes) {
    entities->changes[slot] |= (uint8_t)(PLAZA_ENTITY_DIRTY | changes);
}

void plaza_entities_vacate(plaza_entities *entities, uint32_t slot) {
    plaza_entity *entity = &entities->list[slot];
    for (size_t i = 0; i < PLAZA_MAX_OUTFIT_SLOTS; i++) plaza_strings_release(entities->strings, entity->outfit[i]);
    entity->presence = PLAZA_VACANT;
    entities->vacant[entities->vacant_count++] = slot;
    mark(entities, slot, 0);
}

uint32_t plaza_entities_add(plaza_entities *entities, plaza_entity_kind kind, const char *name, char *const *outfit,
                            size_t outfit_slots) {
    /* After a mass departure, a new entity matters more than the last steps of those that are gone. */
    bool is_full = entities->vacant_count == 0 && entities->used == entities->capacity;
    for (uint32_t slot = 0; is_full && slot < entities->used; slot++) {
        if (entities->list[slot].presence == PLAZA_GONE) plaza_entities_vacate(entities, slot);
    }
    uint32_t slot = entities->vacant_count ? entities->vacant[--entities->vacant_count] : entities->used++;
    plaza_entity *entity = &entities->list[slot];
    entity->generation++;
    entity->kind = (uint8_t)kind;
    entity->presence = PLAZA_OUTSIDE;
    entity->history_count = entity->revision = 0;
    entity->is_tracked = false;
    entities->party_next[slot] = slot;
    entity->revised_ms = INT64_MIN / 2;
    for (size_t i = 0; i < PLAZA_MAX_OUTFIT_SLOTS; i++) {
        entity->outfit[i] = i < outfit_slots ? plaza_strings_intern(entities->strings, outfit[i]) : 0;
    }
    plaza_text_copy(entity->name, sizeof entity->name, name);
    plaza_entities_write_profile(entities, slot, (Plaza__Profile)PLAZA__PROFILE__INIT);
    mark(entities, slot, 0);
    return slot;
}

void plaza_entities_remove(plaza_entities *entities, uint32_t slot, int64_t now_ms) {
    plaza_entity *entity = &entities->list[slot];
    plaza_entities_set_party(entities, slot, slot);
    if (entity->presence == PLAZA_OUTSIDE) {
        plaza_entities_vacate(entities, slot);
        return;
    }
    entity->presence = PLAZA_GONE;
    entity->left_ms = now_ms;
    mark(entities, slot, PLAZA_ENTITY_NOTABLE);
}

const char *plaza_entities_look(const plaza_entities *entities, uint32_t slot, uint32_t look) {
    const plaza_entity *entity = &entities->list[slot];
    if (look == PLAZA_LOOK_NAME) return entity->name;
    return entity->outfit[look] ? plaza_strings_text(entities->strings, entity->outfit[look]) : "";
}

void plaza_entities_set_look(plaza_entities *entities, uint32_t slot, uint32_t look, const char *text) {
    plaza_entity *entity = &entities->list[slot];
    if (look == PLAZA_LOOK_NAME) {
        plaza_text_copy(entity->name, sizeof entity->name, text);
        return;
    }
    plaza_strings_release(entities->strings, entity->outfit[look]);
    entity->outfit[look] = plaza_strings_intern(entities->strings, text);
}

void plaza_entities_write_profile(plaza_entities *entities, uint32_t slot, Plaza__Profile profile) {
    static_assert(PLAZA_MAX_SNAPSHOT_ITEM >= 30 + PLAZA_MAX_NAME + 10 * PLAZA_MAX_OUTFIT_SLOTS + PLAZA_MAX_PUBLIC_BYTES,
                  "the longest profile fits without its actions");
    plaza_entity *entity = &entities->list[slot];
    profile.avatar_id = plaza_entities_id(entities, slot);
    profile.revision = entity->revision;
    profile.name = entity->name;
    profile.outfit = entity->outfit;
    profile.n_outfit = PLAZA_MAX_OUTFIT_SLOTS;
    while (profile.n_outfit && !entity->outfit[profile.n_outfit - 1]) profile.n_outfit--;
    for (; plaza__profile__get_packed_size(&profile) > sizeof entity->profile; profile.n_actions--) profile.actions++;
    entity->profile_size = (uint16_t)plaza__profile__pack(&profile, entity->profile);
}

void plaza_entities_revise(plaza_entities *entities, uint32_t slot, int64_t now_ms) {
    plaza_entity *entity = &entities->list[slot];
    if (entity->presence != PLAZA_INSIDE) return;
    entity->revision = (uint16_t)(entity->revision % UINT16_MAX + 1);
    entity->revised_ms = now_ms;
    mark(entities, slot, PLAZA_ENTITY_NOTABLE);
}

static bool continues(const plaza_sample *earlier, const plaza_sample *later) {
    return earlier->resting == later->resting && earlier->teleport_count == later->teleport_count &&
           earlier->platform == later->platform;
}

/* Whether the sample after `before` can give way to `after`. So the extra samples of the close tier cost bytes only in
 * Motions, and in snapshots only where the path bends. */
static bool is_dispensable(const plaza_entities *entities, const plaza_sample *before, const plaza_sample *after) {
    const plaza_sample *middle = before + 1;
    int64_t span_ms = after->time_ms - before->time_ms;
    if (span_ms > THINNED_PAIR_MS || !continues(before, middle)) return false;
    if (span_ms <= DENSEST_PAIR_MS) return true;
    if (span_ms > entities->codec.step_ms || middle->state != before->state || middle->user != before->user) {
        return false;
    }
    float fraction = (float)(middle->time_ms - before->time_ms) / (float)span_ms;
    plaza_pose from = plaza_codec_pose(&entities->codec, before), to = plaza_codec_pose(&entities->codec, after);
    plaza_pose pose = plaza_codec_pose(&entities->codec, middle);
    return vec3_distance(pose.position, vec3_lerp(from.position, to.position, fraction)) <= THINNING_DISTANCE &&
           fabsf(plaza_wrap_angle(pose.yaw - plaza_lerp_angle(from.yaw, to.yaw, fraction))) <= THINNING_ANGLE;
}

void plaza_entities_append(plaza_entities *entities, uint32_t slot, const plaza_sample *sample) {
    plaza_entity *entity = &entities->list[slot];
    if (entity->history_count == PLAZA_HISTORY_CAPACITY) {
        entity->history_count = HISTORY_KEPT;
        memmove(entity->history, entity->history + (PLAZA_HISTORY_CAPACITY - HISTORY_KEPT),
                HISTORY_KEPT * sizeof *sample);
    }
    unsigned changes = 0;
    if (entity->history_count == 0) {
        entity->presence = PLAZA_INSIDE;
    } else {
        const plaza_sample *last = plaza_entities_latest(entities, slot);
        bool has_moved = !plaza_samples_look_alike(sample, last);
        changes = has_moved ? PLAZA_ENTITY_MOVED : 0;
        if (!continues(last, sample) || (sample->resting && has_moved)) {
            changes |= PLAZA_ENTITY_NOTABLE;
        } else if (entity->history_count >= 2 && is_dispensable(entities, last - 1, sample)) {
            entity->history_count--;
        }
    }
    entity->history[entity->history_count++] = *sample;
    mark(entities, slot, changes);
}

void plaza_entities_track(plaza_entities *entities, uint32_t slot, const plaza_tracked_sample *sample, int64_t now_ms) {
    plaza_tracked_history *history = &entities->tracked[slot];
    if (!entities->list[slot].is_tracked) history->count = 0;
    if (history->count && sample->time_ms <= history->ring[(history->count - 1) % PLAZA_TRACK_LENGTH].time_ms) return;
    struct plaza_tracked_record *record = &history->ring[history->count++ % PLAZA_TRACK_LENGTH];
    record->time_ms = sample->time_ms;
    record->arrived_ms = now_ms;
    record->size = (uint8_t)plaza_write_tracked(sample, record->bytes);
    if (!entities->list[slot].is_tracked) mark(entities, slot, 0);
    entities->list[slot].is_tracked = true;
}

void plaza_entities_set_party(plaza_entities *entities, uint32_t slot, uint32_t member) {
    uint32_t *next = entities->party_next, before = slot;
    while (next[before] != slot) before = next[before];
    next[before] = next[slot];
    next[slot] = slot;
    next[slot] = next[member];
    next[member] = slot;
}
