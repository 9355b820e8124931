#include "client-sdk/core/known_bodies.h"

#include "sim/base/alloc.h"
#include "sim/base/text.h"

enum { LONGEST_CURVE = 60 }; /* Steps. Nobody knows which way a body has gone in a longer time. */
#define LONGEST_GUESS 0.25F
#define STILL_SPEED 0.05F

void plaza_known_bodies_clear(plaza_known_bodies *known) {
    for (uint32_t slot = 0; slot < known->used; slot++) plaza_free(known->allocator, known->slots[slot]);
    plaza_free(known->allocator, known->slots);
    known->slots = NULL;
    known->used = 0;
}

static plaza_status malformed(plaza_error *error) {
    return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server sent a malformed body");
}

static bool is_step(int64_t step) {
    return step >= 0 && step <= PLAZA_MAX_TIME_US / 1000000;
}

/* A later word on the same step replaces the earlier: the rules may have moved the body since. */
static void add_key(plaza_known_body *body, const plaza_body_key *key) {
    uint32_t at = body->key_count;
    while (at > 0 && body->keys[at - 1].step > key->step) at--;
    if (at > 0 && body->keys[at - 1].step == key->step) {
        body->keys[at - 1] = *key;
    } else if (body->key_count < PLAZA_KNOWN_KEYS) {
        memmove(&body->keys[at + 1], &body->keys[at], (body->key_count++ - at) * sizeof *key);
        body->keys[at] = *key;
    } else if (at > 0) {
        memmove(body->keys, body->keys + 1, (at - 1) * sizeof *key);
        body->keys[at - 1] = *key;
    }
}

static void take_record(plaza_known_body *body, const plaza_body_record *record) {
    if (!body->key_count || record->keys->step >= plaza_known_head(body)->step) {
        body->mover = record->mover;
        body->kart = record->kart;
    }
    for (uint32_t i = record->key_count; i-- > 0;) add_key(body, &record->keys[i]);
    body->has_news = true;
}

static plaza_known_body *open_slot(plaza_known_bodies *known, uint32_t slot) {
    if (!known->slots) known->slots = plaza_alloc(known->allocator, PLAZA_BODY_SLOTS, sizeof(void *));
    if (!known->slots) return NULL;
    if (!known->slots[slot]) known->slots[slot] = plaza_alloc(known->allocator, 1, sizeof **known->slots);
    known->used = PLAZA_MAX(known->used, slot + 1);
    return known->slots[slot];
}

static plaza_status describe(plaza_known_bodies *known, plaza_known_body *body, const Plaza__Body *wire,
                             const plaza_body_record *record, plaza_error *error) {
    if (wire->revision <= body->revision) return PLAZA_OK;
    plaza_id id = plaza_body_id_of(wire->slot, wire->generation);
    bool is_here = wire->fate == PLAZA__BODY__FATE__HERE, is_new = body->id != id;
    if (is_new) {
        if (body->id && known->on_replaced) known->on_replaced(known->context, body);
        *body = (plaza_known_body){.id = is_here ? id : 0, .early = body->early};
    }
    body->revision = wire->revision;
    body->fate = wire->fate;
    body->gone_step = wire->step;
    if (!is_here) return PLAZA_OK;

    plaza_body_spec spec;
    if (!plaza_body_spec_from_wire(wire, &spec, &body->extent) || (!is_new && spec.form != body->spec.form)) {
        return malformed(error);
    }
    body->spec = spec;
    plaza_text_copy(body->name, sizeof body->name, wire->name);
    plaza_text_clean(body->name);
    plaza_text_copy(body->model, sizeof body->model, wire->model);
    plaza_text_clean(body->model);
    body->holder = wire->holder;
    body->seats_taken = wire->seats_taken;
    body->broken_joints = wire->broken_joints;
    if (record->key_count) take_record(body, record);
    if (body->early.id == id && body->early.key.step > wire->step) add_key(body, &body->early.key);
    return PLAZA_OK;
}

plaza_status plaza_known_bodies_take_post(plaza_known_bodies *known, const Plaza__Post *post, plaza_error *error) {
    const Plaza__Body *wire = post->body;
    if (!wire || wire->slot >= PLAZA_BODY_SLOTS || !is_step(wire->step)) return malformed(error);
    plaza_known_body *body = open_slot(known, wire->slot);
    if (!body) return PLAZA_OUT_OF_MEMORY(error);
    plaza_id id = plaza_body_id_of(wire->slot, wire->generation);
    plaza_body_record record = {0};
    plaza_bit_reader reader = bits_reader(wire->record.data, wire->record.len);
    if (wire->record.len && !plaza_read_body_record(&reader, wire->step, &record)) return malformed(error);
    if (post->kind != PLAZA__POST__KIND__BODY_PLACE) return describe(known, body, wire, &record, error);
    if (record.key_count && body->id == id) take_record(body, &record);
    if (record.key_count && record.keys->step > body->early.key.step) {
        body->early = (struct plaza_early_place){id, record.keys[0]};
    }
    return PLAZA_OK;
}

plaza_status plaza_known_bodies_take_news(plaza_known_bodies *known, const Plaza__Bodies *news, plaza_error *error) {
    plaza_status status = is_step(news->step) ? PLAZA_OK : malformed(error);
    for (size_t i = 0; status == PLAZA_OK && i < news->n_posts; i++) {
        plaza_decoder decoder;
        const Plaza__Post *post =
            plaza_decode(&decoder, known->allocator, &plaza__post__descriptor, news->posts[i].data, news->posts[i].len);
        status = post ? plaza_known_bodies_take_post(known, post, error) : malformed(error);
        plaza_decoder_release(&decoder);
    }
    plaza_bit_reader reader = bits_reader(news->records.data, news->records.len);
    while (status == PLAZA_OK && !bits_at_end(&reader)) {
        plaza_body_record record;
        if (!plaza_read_body_record(&reader, news->step, &record)) return malformed(error);
        plaza_known_body *body = record.slot < known->used ? known->slots[record.slot] : NULL;
        if (body && body->id && (body->id >> PLAZA_BODY_SLOT_BITS) % PLAZA_RECORD_GENERATIONS == record.generation) {
            take_record(body, &record);
        }
    }
    return status;
}

/* ---- Reading the keys */

/* The last key at or before this time, or else the first. */
static const plaza_body_key *key_at(const plaza_known_body *body, int64_t time_us) {
    const plaza_body_key *key = plaza_known_head(body);
    while (key > body->keys && plaza_step_us(key->step) > time_us) key--;
    return key;
}

plaza_body_key plaza_known_body_sample(const plaza_known_body *body, float gravity, int64_t time_us) {
    const plaza_body_key *key = key_at(body, time_us);
    float seconds = plaza_seconds(time_us - plaza_step_us(key->step));
    if (seconds <= 0) return *key;
    if (key != plaza_known_head(body) && !key->is_asleep && key[1].step - key->step > LONGEST_CURVE) return key[1];
    if (key != plaza_known_head(body)) return plaza_key_between(key, key + 1, time_us);
    gravity *= body->spec.gravity_scale + (body->spec.form == PLAZA_PARK_FORM ? 1.0F : 0);
    bool falls = key > body->keys && (key[-1].velocity.y - key->velocity.y) * PLAZA_STEP_HZ >
                                         0.7F * gravity * (float)(key->step - key[-1].step);
    bool has_left_ground = key->velocity.y > 1 && !body->holder;
    return plaza_key_beyond(key, falls || has_left_ground ? gravity : 0, fminf(seconds, LONGEST_GUESS));
}

static bool is_same_rest(const plaza_body_key *a, const plaza_body_key *b) {
    return vec3_length(b->velocity) < STILL_SPEED && a->jumps == b->jumps &&
           vec3_distance(a->center, b->center) < 0.005F;
}

bool plaza_known_body_is_still(const plaza_known_body *body, int64_t time_us, int64_t *from_us, int64_t *until_us) {
    const plaza_body_key *key = key_at(body, time_us), *first = key, *last = key, *head = plaza_known_head(body);
    if (!is_same_rest(key, key)) return false;
    while (first > body->keys && is_same_rest(key, first - 1)) first--;
    while (last < head && is_same_rest(key, last + 1)) last++;
    *from_us = first == body->keys ? INT64_MIN : plaza_step_us(first->step);
    *until_us =
        last == head ? INT64_MAX : plaza_step_us(plaza_keys_connect(last, last + 1) ? last->step : last[1].step);
    return time_us < *until_us;
}
