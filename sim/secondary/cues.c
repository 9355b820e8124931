#include "sim/secondary/cues.h"

#include <string.h>

#define REFUSE(error, ...) PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, __VA_ARGS__)
#define LARGEST 1e4F
#define USUAL_GUST_SIZE 2.0F

/* ---- Storing cues */

static plaza_status check_cue(plaza_cue *is, plaza_error *error) {
    if (is->kind > PLAZA_CUE_COLLIDER_SIZE && is->kind != PLAZA_CUE_WIND && is->kind != PLAZA_CUE_COLLIDER) {
        return REFUSE(error, "%u is not a kind of cue", is->kind);
    }
    if (is->gust_size == 0) is->gust_size = USUAL_GUST_SIZE;
    if (is->gust_size >= 1e-2F && is->gust_size <= LARGEST) return PLAZA_OK;
    return REFUSE(error, "gust_size must be from 0.01 to %g, not %g", LARGEST, is->gust_size);
}

static plaza_status prepare_key(const plaza_cue *is, plaza_cue_key *keys, uint32_t index, plaza_error *error) {
    plaza_cue_key *key = &keys[index];
    float largest = is->kind == PLAZA_CUE_WEIGHT ? 1 : LARGEST;
    if (!(key->time >= (index ? key[-1].time : 0) && key->time < INFINITY)) {
        return REFUSE(error, "key %u: its time of %g is negative, infinite or before the last key's", index, key->time);
    }
    if (!(key->value >= 0 && key->value <= largest)) {
        return REFUSE(error, "key %u: its value must be from 0 to %g, not %g", index, largest, key->value);
    }
    if (!(vec3_length(key->velocity) <= LARGEST)) {
        return REFUSE(error, "key %u: its velocity is not below %g m/s", index, LARGEST);
    }
    if (key->volume.shape != keys->volume.shape) {
        return REFUSE(error, "key %u: its shape differs from the first key's", index);
    }
    if (is->kind == PLAZA_CUE_COLLIDER && key->volume.shape == PLAZA_VOLUME_NONE) {
        return REFUSE(error, "a collider needs a shape");
    }
    return plaza_volume_prepare(&key->volume, error);
}

static void remove_at(plaza_secondary *secondary, uint32_t place) {
    plaza_free(&secondary->allocator, secondary->cues[place].keys);
    memmove(secondary->cues + place, secondary->cues + place + 1,
            (--secondary->cue_count - place) * sizeof(running_cue));
}

static plaza_status make_room(plaza_secondary *secondary, uint32_t place, plaza_error *error) {
    if (secondary->cue_count == PLAZA_MAX_CUES) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "there are %d cues already", PLAZA_MAX_CUES);
    }
    running_cue *cues = plaza_reserve(&secondary->allocator, secondary->cues, &secondary->cue_capacity,
                                      secondary->cue_count + 1, sizeof *cues);
    if (!cues) return PLAZA_OUT_OF_MEMORY(error);
    memmove(cues + place + 1, cues + place, (secondary->cue_count++ - place) * sizeof *cues);
    cues[place].keys = NULL;
    secondary->cues = cues;
    return PLAZA_OK;
}

plaza_status plaza_secondary_set_cue(plaza_secondary *secondary, uint64_t number, const plaza_cue *cue, uint32_t size,
                                     const plaza_cue_key *keys, uint32_t key_count, plaza_error *error) {
    uint32_t place = 0;
    while (place < secondary->cue_count && secondary->cues[place].number < number) place++;
    bool replaces = place < secondary->cue_count && secondary->cues[place].number == number;
    if (key_count == 0) {
        if (replaces) remove_at(secondary, place);
        return PLAZA_OK;
    }
    running_cue fresh = {number, .start = secondary->time, .key_count = key_count};
    plaza_copy_struct(&fresh.is, sizeof fresh.is, cue, size);
    fresh.keys = plaza_alloc(&secondary->allocator, key_count, sizeof *keys);
    if (!fresh.keys) return PLAZA_OUT_OF_MEMORY(error);
    memcpy(fresh.keys, keys, key_count * sizeof *keys);
    plaza_status status = check_cue(&fresh.is, error);
    for (uint32_t i = 0; status == PLAZA_OK && i < key_count; i++) {
        status = prepare_key(&fresh.is, fresh.keys, i, error);
    }
    if (status == PLAZA_OK && !replaces) status = make_room(secondary, place, error);
    plaza_free(&secondary->allocator, status == PLAZA_OK ? secondary->cues[place].keys : fresh.keys);
    if (status == PLAZA_OK) secondary->cues[place] = fresh;
    return status;
}

void plaza_cues_forget(plaza_secondary *secondary, plaza_character_id id) {
    for (uint32_t i = secondary->cue_count; i--;) {
        if (secondary->cues[i].is.character == id) remove_at(secondary, i);
    }
}

/* ---- Playing cues */

static plaza_cue_key key_at(const running_cue *cue, double time) {
    const plaza_cue_key *key = cue->keys, *last = key + cue->key_count - 1;
    time -= cue->start;
    if (cue->is.loops && last->time > 0 && time > last->time) time = fmod(time, last->time);
    while (key < last && key[1].time <= time) key++;
    if (key == last || time <= key->time) return *key;
    float t = (float)((time - key->time) / (key[1].time - key->time));
    return (plaza_cue_key){(float)time, key->value + (key[1].value - key->value) * t,
                           vec3_lerp(key->velocity, key[1].velocity, t),
                           plaza_volume_lerp(&key->volume, &key[1].volume, t)};
}

void plaza_cues_advance(plaza_secondary *secondary, float seconds) {
    for (uint32_t i = 0; i < secondary->cue_count; i++) {
        running_cue *next = &secondary->cues[i];
        next->then = key_at(next, secondary->time);
        next->now = key_at(next, secondary->time + seconds);
    }
    secondary->time += seconds;
}
