#include "server/world/entities.h"

#include <assert.h>
#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/text.h"

enum {
    INDEX_INTERVAL_MS = 100,
    HISTORY_KEPT = 48,    /* Of a full history. */
    DENSEST_PAIR_MS = 50, /* Viewers get at most three samples within this time, whatever the upload rate. */
    LONG_PATH_MIN_MS = 1000,
    /* An avatar whose last sample is this old is shown at rest, under a recent date that a record can still hold. */
    STALE_MS = 2500,
    RESTAMPED_AGE_MS = 1500,
    GONE_MS = 3000,
    JUST_REVISED_MS = 1200,
};
static_assert(STALE_MS + 2 * INDEX_INTERVAL_MS < PLAZA_RECORD_MAX_AGE_MS, "records must be refreshed in time");
static_assert(PLAZA_PARK_MAX_PLATFORMS < 1 << PLAZA_PLATFORM_BITS, "a sample can name any platform");
static_assert(sizeof(plaza_entity_record) == 128, "two cache lines");

bool plaza_entities_init(plaza_entities *entities, const plaza_allocator *allocator,
                         const plaza_entities_config *config) {
    /* With spare slots for those who are gone. */
    uint32_t capacity = config->max_avatars + PLAZA_MAX_NPCS + config->max_avatars / 4;
    *entities = (plaza_entities){
        .allocator = plaza_allocator_copy(allocator),
        .park = config->park,
        .codec = plaza_codec_make(plaza_park_boundary(config->park), plaza_bit_width(capacity - 1),
                                  config->upload_interval_ms),
        .upload_interval_ms = config->upload_interval_ms,
        .snapshot_interval_ms = config->snapshot_interval_ms,
        .indexed_ms = INT64_MIN,
        .capacity = capacity,
    };
    entities->vacant = plaza_alloc(allocator, capacity, sizeof *entities->vacant);
    entities->records_block = plaza_alloc(allocator, capacity + 1, sizeof *entities->records);
    if (!entities->records_block) return false;
    size_t misalignment = (uintptr_t)entities->records_block % sizeof *entities->records;
    entities->records = (void *)((char *)entities->records_block + sizeof *entities->records - misalignment);
    entities->avatars = plaza_alloc(allocator, capacity, sizeof *entities->avatars);
    entities->centers = plaza_alloc(allocator, capacity, sizeof *entities->centers);
    entities->nearest = plaza_nearest_create(allocator, capacity, config->max_neighbours);
    entities->strings = plaza_strings_create(allocator, capacity * PLAZA_MAX_OUTFIT_SLOTS);
    return entities->vacant && entities->avatars && entities->centers && entities->nearest && entities->strings;
}

void plaza_entities_release(plaza_entities *entities) {
    plaza_free(&entities->allocator, entities->vacant);
    plaza_free(&entities->allocator, entities->records_block);
    plaza_free(&entities->allocator, entities->avatars);
    plaza_free(&entities->allocator, entities->centers);
    plaza_nearest_destroy(entities->nearest);
    plaza_strings_destroy(entities->strings);
}

static void vacate(plaza_entities *entities, uint32_t slot) {
    const plaza_entity *avatar = &entities->avatars[slot];
    for (size_t i = 0; i < PLAZA_MAX_OUTFIT_SLOTS; i++) plaza_strings_release(entities->strings, avatar->outfit[i]);
    entities->records[slot].presence = PLAZA_VACANT;
    entities->vacant[entities->vacant_count++] = slot;
}

/* After a mass departure, someone who is waiting matters more than the last steps of someone who has left. */
static void vacate_all_gone(plaza_entities *entities) {
    for (uint32_t slot = 0; slot < entities->used; slot++) {
        if (entities->records[slot].presence == PLAZA_GONE) vacate(entities, slot);
    }
}

uint32_t plaza_entities_add(plaza_entities *entities, const char *name, char *const *outfit, size_t outfit_slots) {
    if (entities->vacant_count == 0 && entities->used == entities->capacity) vacate_all_gone(entities);
    uint32_t slot = entities->vacant_count ? entities->vacant[--entities->vacant_count] : entities->used++;
    plaza_entity_record *records = &entities->records[slot];
    *records = (plaza_entity_record){.generation = records->generation + 1, .presence = PLAZA_OUTSIDE};

    plaza_entity *avatar = &entities->avatars[slot];
    avatar->history_count = 0;
    for (size_t i = 0; i < PLAZA_MAX_OUTFIT_SLOTS; i++) {
        avatar->outfit[i] = i < outfit_slots ? plaza_strings_intern(entities->strings, outfit[i]) : 0;
    }
    plaza_text_copy(avatar->name, sizeof avatar->name, name);
    plaza_entities_write_profile(entities, slot, (Plaza__Profile)PLAZA__PROFILE__INIT);
    return slot;
}

const char *plaza_entities_look(const plaza_entities *entities, uint32_t slot, uint32_t look) {
    const plaza_entity *avatar = &entities->avatars[slot];
    if (look == PLAZA_LOOK_NAME) return avatar->name;
    return avatar->outfit[look] ? plaza_strings_text(entities->strings, avatar->outfit[look]) : "";
}

void plaza_entities_set_look(plaza_entities *entities, uint32_t slot, uint32_t look, const char *text) {
    plaza_entity *avatar = &entities->avatars[slot];
    if (look == PLAZA_LOOK_NAME) {
        plaza_text_copy(avatar->name, sizeof avatar->name, text);
        return;
    }
    plaza_strings_release(entities->strings, avatar->outfit[look]);
    avatar->outfit[look] = plaza_strings_intern(entities->strings, text);
}

void plaza_entities_write_profile(plaza_entities *entities, uint32_t slot, Plaza__Profile profile) {
    static_assert(PLAZA_MAX_SNAPSHOT_ITEM >= 30 + PLAZA_MAX_NAME + 10 * PLAZA_MAX_OUTFIT_SLOTS + PLAZA_MAX_PUBLIC_BYTES,
                  "the longest fits, but for its actions");
    plaza_entity *avatar = &entities->avatars[slot];
    profile.avatar_id = plaza_entities_id(entities, slot);
    profile.revision = entities->records[slot].revision;
    profile.name = avatar->name;
    profile.outfit = avatar->outfit;
    profile.n_outfit = PLAZA_MAX_OUTFIT_SLOTS;
    while (profile.n_outfit && !avatar->outfit[profile.n_outfit - 1]) profile.n_outfit--;
    for (; plaza__profile__get_packed_size(&profile) > sizeof avatar->profile; profile.n_actions--) profile.actions++;
    avatar->profile_size = (uint16_t)plaza__profile__pack(&profile, avatar->profile);
}

void plaza_entities_revise(plaza_entities *entities, uint32_t slot, int64_t now_ms) {
    plaza_entity_record *records = &entities->records[slot];
    if (records->presence != PLAZA_INSIDE) return;
    records->revision = (uint16_t)(records->revision % UINT16_MAX + 1);
    records->change_count++;
    records->just_revised = true;
    entities->avatars[slot].revised_ms = now_ms;
}

void plaza_entities_remove(plaza_entities *entities, uint32_t slot, int64_t now_ms) {
    plaza_entity_record *records = &entities->records[slot];
    if (records->presence == PLAZA_OUTSIDE) {
        vacate(entities, slot);
        return;
    }
    records->presence = PLAZA_GONE;
    records->change_count++;
    entities->avatars[slot].left_ms = now_ms;
}

void plaza_entities_append(plaza_entities *entities, uint32_t slot, const plaza_sample *sample) {
    plaza_entity *avatar = &entities->avatars[slot];
    plaza_entity_record *records = &entities->records[slot];
    if (avatar->history_count == PLAZA_HISTORY_CAPACITY) {
        avatar->history_count = HISTORY_KEPT;
        memmove(avatar->history, avatar->history + (PLAZA_HISTORY_CAPACITY - HISTORY_KEPT),
                HISTORY_KEPT * sizeof *sample);
    }
    if (avatar->history_count == 0) {
        records->presence = PLAZA_INSIDE;
    } else {
        const plaza_sample *last = plaza_entities_latest(entities, slot);
        if (sample->resting != last->resting || sample->teleport_count != last->teleport_count ||
            sample->platform != last->platform ||
            ((sample->resting || records->resting) && !plaza_samples_look_alike(sample, last))) {
            records->change_count++;
        } else if (avatar->history_count >= 2 && sample->time_ms - last[-1].time_ms <= DENSEST_PAIR_MS &&
                   last[-1].teleport_count == last->teleport_count && last[-1].platform == last->platform &&
                   last[-1].resting == last->resting) {
            avatar->history_count--;
        }
    }
    avatar->history[avatar->history_count++] = *sample;
}

/* The newest sample that is at least `span_ms` older than the latest, or else the oldest there is. */
static const plaza_sample *reach_back(const plaza_entity *avatar, int64_t span_ms) {
    const plaza_sample *at = &avatar->history[avatar->history_count - 1];
    int64_t wanted_ms = at->time_ms - span_ms;
    while (at > avatar->history && at->time_ms > wanted_ms) at--;
    return at;
}

static plaza_written write_path(const plaza_entities *entities, uint32_t slot, int64_t span_ms, int64_t now_ms,
                                uint8_t *out, size_t capacity) {
    const plaza_sample *latest = plaza_entities_latest(entities, slot);
    if (now_ms - latest->time_ms >= STALE_MS) {
        plaza_sample held = *latest;
        held.time_ms = now_ms - RESTAMPED_AGE_MS;
        held.resting = true;
        return plaza_write_path_record(&entities->codec, slot, &held, 1, out, capacity);
    }
    const plaza_sample *first = reach_back(&entities->avatars[slot], span_ms);
    return plaza_write_path_record(&entities->codec, slot, first, (uint32_t)(latest - first + 1), out, capacity);
}

/* Samples come an upload at a time, so this is all that can be new since the last snapshot. */
static int64_t short_span_ms(const plaza_entities *entities) {
    int64_t upload_ms = entities->upload_interval_ms, rounding_ms = upload_ms / 8;
    return PLAZA_MAX((entities->snapshot_interval_ms - rounding_ms + upload_ms - 1) / upload_ms, 1) * upload_ms;
}

void plaza_entities_publish(plaza_entities *entities, uint32_t slot, int64_t now_ms) {
    plaza_entity *avatar = &entities->avatars[slot];
    plaza_entity_record *records = &entities->records[slot];
    const plaza_sample *latest = plaza_entities_latest(entities, slot);
    bool stale = now_ms - latest->time_ms >= STALE_MS, resting = latest->resting || stale;
    if (resting != records->resting) records->change_count++;
    records->resting = resting;

    records->coarse_size = (uint8_t)plaza_write_coarse_record(&entities->codec, slot, latest, records->bytes);
    plaza_written path = write_path(entities, slot, short_span_ms(entities), now_ms,
                                    records->bytes + records->coarse_size, PLAZA_SHORT_PATH_SIZE);
    records->path_size = (uint8_t)path.size;
    records->oldest_ms = (uint16_t)path.oldest_ms;
    records->newest_ms = (uint16_t)(stale ? path.oldest_ms : latest->time_ms);
    avatar->long_path_size = 0;

    int64_t half_ms =
        (entities->snapshot_interval_ms - INDEX_INTERVAL_MS) / 2; /* The index adds the rest of the lag. */
    const plaza_sample *middle = resting ? latest : reach_back(avatar, half_ms);
    entities->centers[slot] =
        plaza_entities_moment(entities, middle->teleport_count == latest->teleport_count ? middle : latest, now_ms)
            .position;
}

ProtobufCBinaryData plaza_entities_long_path(plaza_entities *entities, uint32_t slot, int64_t now_ms) {
    plaza_entity *avatar = &entities->avatars[slot];
    if (avatar->long_path_size == 0) {
        int64_t span_ms =
            PLAZA_MAX(2 * entities->snapshot_interval_ms + entities->upload_interval_ms, LONG_PATH_MIN_MS);
        avatar->long_path_size =
            (uint8_t)write_path(entities, slot, span_ms, now_ms, avatar->long_path, sizeof avatar->long_path).size;
    }
    return (ProtobufCBinaryData){avatar->long_path_size, avatar->long_path};
}

void plaza_entities_advance(plaza_entities *entities, int64_t now_ms) {
    if (entities->indexed_ms > now_ms - INDEX_INTERVAL_MS) return;
    entities->indexed_ms = now_ms;
    plaza_nearest_clear(entities->nearest);
    for (uint32_t slot = 0; slot < entities->used; slot++) {
        plaza_entity_record *records = &entities->records[slot];
        if (records->presence == PLAZA_GONE && now_ms - entities->avatars[slot].left_ms >= GONE_MS) {
            vacate(entities, slot);
        }
        if (records->presence != PLAZA_INSIDE && records->presence != PLAZA_GONE) continue;
        if (records->just_revised) {
            records->just_revised = now_ms - entities->avatars[slot].revised_ms < JUST_REVISED_MS;
        }
        if ((int16_t)(now_ms - records->newest_ms) >= STALE_MS) plaza_entities_publish(entities, slot, now_ms);
        if (records->presence == PLAZA_INSIDE) plaza_nearest_add(entities->nearest, slot, entities->centers[slot]);
    }
    plaza_nearest_build(entities->nearest);
}
