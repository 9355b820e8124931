/* The state as bytes: a header, and for each character a label and its saved block. */
#include <string.h>

#include "sim/base/bit_ops.h"
#include "sim/secondary/secondary.h"

typedef struct header {
    uint64_t checksum; /* Of all that follows it. */
    uint64_t build;
    double time;
    float recent_seconds[RECENT_FRAMES];
    uint32_t count;
} header;

typedef struct label {
    uint64_t id, fingerprint, size;
} label;

static uint64_t build(void) {
    const uint64_t marks[] = {plaza_hash(plaza_version(), strlen(plaza_version())), sizeof(character_state),
                              sizeof(motion_row)};
    return plaza_hash(marks, sizeof marks);
}

static uint64_t checksum(const void *buffer, uint64_t size) {
    return plaza_hash((const char *)buffer + sizeof(uint64_t), (size_t)size - sizeof(uint64_t));
}

uint64_t plaza_secondary_save(const plaza_secondary *secondary, void *buffer, uint64_t capacity) {
    uint64_t size = sizeof(header);
    for (uint32_t i = 0; i < secondary->count; i++) size += sizeof(label) + secondary->by_id[i]->saved_size;
    if (size > capacity) return size;
    char *at = (char *)buffer + sizeof(header);
    for (uint32_t i = 0; i < secondary->count; i++) {
        const plaza_character *character = secondary->by_id[i];
        memcpy(at, &(label){character->id, character->rig->fingerprint, character->saved_size}, sizeof(label));
        memcpy(at + sizeof(label), character->state, character->saved_size);
        at += sizeof(label) + character->saved_size;
    }
    header first = {.build = build(), .time = secondary->time, .count = secondary->count};
    memcpy(first.recent_seconds, secondary->recent_seconds, sizeof first.recent_seconds);
    memcpy(buffer, &first, sizeof first);
    first.checksum = checksum(buffer, size);
    memcpy(buffer, &first, sizeof first);
    return size;
}

static plaza_status read_characters(plaza_secondary *secondary, const char *at, const char *end, uint64_t count,
                                    bool applies, plaza_error *error) {
    for (label next; count--; at += sizeof next + next.size) {
        if ((size_t)(end - at) < sizeof next) {
            return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the saved state is cut short");
        }
        memcpy(&next, at, sizeof next);
        plaza_character *character;
        plaza_status status = plaza_secondary_expect(secondary, next.id, &character, error);
        if (status != PLAZA_OK) return status;
        if (next.fingerprint != character->rig->fingerprint || next.size != character->saved_size ||
            next.size > (size_t)(end - at) - sizeof next) {
            return PLAZA_FAIL(error, PLAZA_ERR_STATE, "character %llu was saved in another rig",
                              (unsigned long long)next.id);
        }
        if (applies) memcpy(character->state, at + sizeof next, character->saved_size);
    }
    return PLAZA_OK;
}

plaza_status plaza_secondary_restore(plaza_secondary *secondary, const void *buffer, uint64_t size,
                                     plaza_error *error) {
    header first = {0};
    if (size >= sizeof first) memcpy(&first, buffer, sizeof first);
    if (size < sizeof first || first.checksum != checksum(buffer, size)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "these bytes are not a whole saved state");
    }
    if (first.build != build()) {
        return PLAZA_FAIL(error, PLAZA_ERR_VERSION, "the state was saved by another build of Plaza");
    }
    const char *start = (const char *)buffer + sizeof first, *end = (const char *)buffer + size;
    plaza_status status = read_characters(secondary, start, end, first.count, false, error);
    if (status != PLAZA_OK) return status;
    secondary->time = first.time;
    memcpy(secondary->recent_seconds, first.recent_seconds, sizeof first.recent_seconds);
    secondary->job_count = 0;
    return read_characters(secondary, start, end, first.count, true, error);
}
