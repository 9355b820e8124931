#include "server/world/frame.h"

#include <string.h>

#include "sim/base/alloc.h"

enum {
    INDEX_INTERVAL_MS = 100,
    LONG_PATH_MIN_MS = 1000,
    /* An entity whose last sample is this old is shown at rest, with a newer timestamp that a record can still hold. */
    STALE_MS = 2500,
    RESTAMPED_AGE_MS = 1500,
    GONE_MS = 3000,
    JUST_REVISED_MS = 1200,
    SLOTS_PER_BATCH = 1024,
    LOOK_AHEAD = 4,
};
static_assert(STALE_MS + 2 * INDEX_INTERVAL_MS < PLAZA_RECORD_MAX_AGE_MS, "records must be refreshed in time");
static_assert(sizeof(plaza_entity_record) == 128, "two cache lines");

/* How each kind of entity is encoded for far viewers, and for near viewers. */
static const struct entity_codec {
    uint32_t (*write_coarse)(const plaza_codec *codec, uint32_t slot, const plaza_sample *sample, uint8_t *out);
    plaza_written (*write_path)(const plaza_codec *codec, uint32_t slot, const plaza_sample *samples, uint32_t count,
                                uint8_t *out, size_t capacity);
} codecs[PLAZA_ENTITY_KINDS] = {
    [PLAZA_ENTITY_AVATAR] = {plaza_write_coarse_record, plaza_write_path_record},
    [PLAZA_ENTITY_NPC] = {plaza_write_coarse_record, plaza_write_path_record},
};

bool plaza_frame_init(plaza_world_frame *frame, const plaza_entities *entities,
                      const plaza_global_state *global_state) {
    const plaza_allocator *allocator = &entities->allocator;
    *frame = (plaza_world_frame){entities, global_state, .indexed_ms = INT64_MIN};
    frame->records_block = plaza_alloc(allocator, entities->capacity + 1, sizeof *frame->records);
    if (!frame->records_block) return false;
    size_t misalignment = (uintptr_t)frame->records_block % sizeof *frame->records;
    frame->records = (void *)((char *)frame->records_block + sizeof *frame->records - misalignment);
    frame->locations = plaza_alloc(allocator, entities->capacity, sizeof *frame->locations);
    frame->motions = plaza_alloc(allocator, entities->capacity, sizeof *frame->motions);
    frame->nearest = plaza_nearest_create(allocator, entities->capacity);
    return frame->locations && frame->motions && frame->nearest;
}

void plaza_frame_release(plaza_world_frame *frame) {
    if (!frame->entities) return;
    plaza_free(&frame->entities->allocator, frame->records_block);
    plaza_free(&frame->entities->allocator, frame->locations);
    plaza_free(&frame->entities->allocator, frame->motions);
    plaza_nearest_destroy(frame->nearest);
}

/* The newest sample that is at least `span_ms` older than the latest, or else the oldest there is. */
static const plaza_sample *reach_back(const plaza_entity *entity, int64_t span_ms) {
    const plaza_sample *at = &entity->history[entity->history_count - 1];
    int64_t wanted_ms = at->time_ms - span_ms;
    while (at > entity->history && at->time_ms > wanted_ms) at--;
    return at;
}

static plaza_written write_path(const plaza_world_frame *frame, uint32_t slot, int64_t span_ms, uint8_t *out,
                                size_t capacity) {
    const plaza_entity *entity = &frame->entities->list[slot];
    const plaza_sample *first = reach_back(entity, span_ms), *end = entity->history + entity->history_count;
    return codecs[entity->kind].write_path(&frame->entities->codec, slot, first, (uint32_t)(end - first), out,
                                           capacity);
}

size_t plaza_frame_write_recent_path(const plaza_world_frame *frame, uint32_t slot, int64_t span_ms,
                                     uint8_t out[PLAZA_LONG_PATH_SIZE]) {
    return write_path(frame, slot, span_ms, out, PLAZA_LONG_PATH_SIZE).size;
}

size_t plaza_frame_write_long_path(const plaza_world_frame *frame, uint32_t slot, uint8_t out[PLAZA_LONG_PATH_SIZE]) {
    const plaza_entity_record *record = &frame->records[slot];
    if (record->is_stale) { /* The short path of a stale entity is all there is. */
        memcpy(out, record->bytes + record->coarse_size, record->path_size);
        return record->path_size;
    }
    int64_t span_ms = PLAZA_MAX(2 * frame->snapshot_interval_ms + frame->upload_interval_ms, LONG_PATH_MIN_MS);
    return write_path(frame, slot, span_ms, out, PLAZA_LONG_PATH_SIZE).size;
}

/* Samples come an upload at a time, so this span covers all that can be new since the last snapshot. */
static int64_t short_span_ms(const plaza_world_frame *frame) {
    int64_t upload_ms = frame->upload_interval_ms, rounding_ms = upload_ms / 8;
    return PLAZA_MAX((frame->snapshot_interval_ms - rounding_ms + upload_ms - 1) / upload_ms, 1) * upload_ms;
}

static plaza_vec3 velocity_between(const plaza_sample *from, const plaza_sample *to) {
    if (from == to || from->teleport_count != to->teleport_count || from->platform != to->platform) {
        return vec3(0, 0, 0);
    }
    plaza_vec3 cm = vec3((float)(to->cell[0] - from->cell[0]), (float)(to->cell[1] - from->cell[1]),
                         (float)(to->cell[2] - from->cell[2]));
    return vec3_scale(cm, 10 / (float)(to->time_ms - from->time_ms));
}

static void encode(plaza_world_frame *frame, plaza_entities *entities, uint32_t slot, int64_t now_ms) {
    plaza_entity *entity = &entities->list[slot];
    plaza_entity_record *record = &frame->records[slot];
    unsigned changes = entities->changes[slot];
    entities->changes[slot] = 0;
    record->generation = entity->generation;
    record->kind = entity->kind;
    record->presence = entity->presence;
    if (entity->presence != PLAZA_INSIDE && entity->presence != PLAZA_GONE) return;
    const plaza_sample *latest = plaza_entities_latest(entities, slot);
    record->is_stale = now_ms - latest->time_ms >= STALE_MS;
    bool resting = latest->resting || record->is_stale;
    if (changes & PLAZA_ENTITY_NOTABLE || resting != record->resting || (resting && changes & PLAZA_ENTITY_MOVED)) {
        record->change_count++;
    }
    record->resting = resting;
    record->is_tracked = entity->is_tracked;
    record->revision = entity->revision;
    record->just_revised = now_ms - entity->revised_ms < JUST_REVISED_MS;

    const struct entity_codec *codec = &codecs[entity->kind];
    record->coarse_size = (uint8_t)codec->write_coarse(&entities->codec, slot, latest, record->bytes);
    plaza_sample held = *latest;
    held.time_ms = now_ms - RESTAMPED_AGE_MS;
    held.resting = true;
    uint8_t *out = record->bytes + record->coarse_size;
    plaza_written path = record->is_stale
                             ? codec->write_path(&entities->codec, slot, &held, 1, out, PLAZA_SHORT_PATH_SIZE)
                             : write_path(frame, slot, short_span_ms(frame), out, PLAZA_SHORT_PATH_SIZE);
    record->path_size = (uint8_t)path.size;
    record->oldest_ms = (uint16_t)path.oldest_ms;
    record->newest_ms = (uint16_t)(record->is_stale ? path.oldest_ms : latest->time_ms);

    int64_t half_ms = (frame->snapshot_interval_ms - INDEX_INTERVAL_MS) / 2; /* The index adds the rest of the lag. */
    const plaza_sample *middle = resting ? latest : reach_back(entity, half_ms);
    if (middle->teleport_count != latest->teleport_count) middle = latest;
    frame->locations[slot].center = plaza_entities_moment(entities, middle, now_ms).position;
    frame->locations[slot].encoded_in = frame->number;
    const plaza_sample *earlier = resting ? latest : reach_back(entity, PLAZA_MAX(half_ms, 1));
    frame->motions[slot] = (struct plaza_entity_motion){velocity_between(earlier, latest), plaza_sample_yaw(latest)};
}

static void rebuild_index(plaza_world_frame *frame, plaza_entities *entities, int64_t now_ms) {
    frame->indexed_ms = now_ms;
    frame->has_tracked = false;
    plaza_nearest_clear(frame->nearest);
    for (uint32_t slot = 0; slot < entities->used; slot++) {
        plaza_entity_record *record = &frame->records[slot];
        const plaza_entity *entity = &entities->list[slot];
        if (record->presence == PLAZA_GONE && now_ms - entity->left_ms >= GONE_MS) {
            plaza_entities_vacate(entities, slot);
            record->presence = PLAZA_VACANT;
        }
        if (record->presence != PLAZA_INSIDE && record->presence != PLAZA_GONE) continue;
        frame->has_tracked |= record->is_tracked;
        if (record->just_revised) record->just_revised = now_ms - entity->revised_ms < JUST_REVISED_MS;
        if ((int16_t)(now_ms - record->newest_ms) >= STALE_MS) encode(frame, entities, slot, now_ms);
        if (record->presence == PLAZA_INSIDE) plaza_nearest_add(frame->nearest, slot, frame->locations[slot].center);
    }
    plaza_nearest_build(frame->nearest);
}

typedef struct publication {
    plaza_world_frame *frame;
    plaza_entities *entities;
    int64_t now_ms;
} publication;

static void encode_changed(void *context, plaza_batch batch) {
    const publication *p = context;
    plaza_entities *entities = p->entities;
    uint32_t changed[SLOTS_PER_BATCH] = {0}, count = 0;
    for (uint32_t slot = batch.first; slot < batch.end; slot++) {
        changed[count] = slot;
        count += entities->changes[slot] != 0;
    }
    for (const uint32_t *slot = changed, *end = slot + count; slot < end; slot++) {
        if (end - slot > 2 * LOOK_AHEAD) {
            plaza_prefetch_line(&entities->list[slot[2 * LOOK_AHEAD]]);
            plaza_prefetch_line(&p->frame->records[slot[2 * LOOK_AHEAD]]);
            plaza_prefetch_line(&p->frame->locations[slot[2 * LOOK_AHEAD]]);
            plaza_prefetch_line(&p->frame->motions[slot[2 * LOOK_AHEAD]]);
        }
        if (end - slot > LOOK_AHEAD) plaza_entity_prefetch_history(&entities->list[slot[LOOK_AHEAD]]);
        encode(p->frame, entities, *slot, p->now_ms);
    }
}

void plaza_frame_publish(plaza_world_frame *frame, plaza_entities *entities, plaza_rates rates, plaza_pool *pool,
                         int64_t now_ms) {
    frame->number++;
    frame->published_ms = now_ms;
    frame->upload_interval_ms = plaza_interval_ms(rates.upload_hz);
    frame->snapshot_interval_ms = plaza_interval_ms(rates.snapshot_hz);
    plaza_pool_run(pool, entities->used, SLOTS_PER_BATCH, encode_changed, &(publication){frame, entities, now_ms});
    if (frame->indexed_ms <= now_ms - INDEX_INTERVAL_MS) rebuild_index(frame, entities, now_ms);
}
