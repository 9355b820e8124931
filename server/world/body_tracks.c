#include "server/world/body_tracks.h"

enum {
    LONGEST_CURVE = 12, /* Steps. */
    CORNER_STEPS = 22, /* For so long a corner is repeated, which spans a far viewer's interval or two lost messages. */
    FRESH_STEPS = 30,  /* For so long a Post is news, */
    SETTLED_STEPS =
        1200, /* and for so long a body's place of rest or its end, to those whom its Post has yet to reach. */
    AWAKE_POST_STEPS = 60,
    PERCH_STEPS = 180,
};
#define CURVE_TOLERANCE 0.012F
#define PERCH_SPEED 6.0F
#define PERCH_MARGIN 0.3F

static void activate(plaza_room_bodies *bodies, plaza_room_body *body) {
    if (!body->is_active) bodies->active[bodies->active_count++] = body->slot;
    body->is_active = true;
}

void plaza_tracks_repost(plaza_room_bodies *bodies, plaza_room_body *body) {
    body->needs_post = true;
    activate(bodies, body);
}

/* ---- Corners: the steps that a curve through the regular news would miss */

static void add_corner(plaza_room_body *body, const plaza_body_key *key) {
    if (body->corner_count && body->corners->step >= key->step) return;
    body->corner_count = PLAZA_MIN(body->corner_count + 1, PLAZA_COUNT(body->corners));
    memmove(body->corners + 1, body->corners, (body->corner_count - 1) * sizeof *key);
    body->corners[0] = *key;
}

static const plaza_body_key *recent(const plaza_room_body *body, int64_t step) {
    return &body->recent[step % PLAZA_RECENT_STEPS];
}

static bool is_smooth(const plaza_room_body *body, const plaza_body_key *key) {
    const plaza_body_key *from = recent(body, body->smooth_from);
    for (int64_t step = from->step + 1; step < key->step; step++) {
        plaza_vec3 fitted = plaza_key_between(from, key, plaza_step_us(step)).center;
        if (vec3_distance(fitted, recent(body, step)->center) > CURVE_TOLERANCE) return false;
    }
    return true;
}

static void extend(plaza_room_body *body, plaza_body_key key) {
    plaza_body_key *before = &body->recent[(key.step - 1) % PLAZA_RECENT_STEPS];
    if (body->key.is_asleep != key.is_asleep) body->changed_at = key.step;
    if (before->step != key.step - 1 || (body->key.is_asleep && !key.is_asleep)) {
        *before = body->key; /* It sets off from here. */
        before->step = body->smooth_from = key.step - 1;
        before->is_asleep = false;
        add_corner(body, before);
    }
    body->key = body->recent[key.step % PLAZA_RECENT_STEPS] = key;
    /* A kick is too short for a curve that spans it, wherever that begins. */
    bool is_jolted = vec3_distance(key.velocity, before->velocity) > 1.5F;
    if (key.is_asleep) {
        body->smooth_from = key.step;
    } else if (is_jolted || !is_smooth(body, &key)) {
        add_corner(body, before);
        if (is_jolted) add_corner(body, &key);
        body->smooth_from = body->corners->step;
    } else if (key.step - body->smooth_from >= LONGEST_CURVE) {
        body->smooth_from += LONGEST_CURVE / 2;
    }
}

/* ---- Zones, which a body is in while its centre is */

static void cross(plaza_room_bodies *bodies, plaza_room_body *body, const plaza_crossing *crossing) {
    if (!plaza_overlaps_apply(&body->zones, crossing)) return;
    plaza_bodies_add_event(bodies,
                           (plaza_play_event){crossing->entered ? PLAZA_BODY_ENTERED_ZONE : PLAZA_BODY_EXITED_ZONE,
                                              plaza_room_body_id(body), .mover = body->mover_id,
                                              .fixture = (uint32_t)crossing->overlap.user + 1});
}

static void sweep_zones(plaza_room_bodies *bodies, plaza_room_body *body, plaza_vec3 delta) {
    if (!*body->terms.name) return;
    plaza_scope scope = {.world = bodies->field.scene.world, .filter.time_us = plaza_step_us(bodies->step)};
    plaza_convex center = plaza_convex_standing(body->key.center, 0.001F, 0.002F);
    plaza_crossings crossings;
    plaza_find_crossings(&scope, &body->zones, &center, NULL, delta, vec3_length(delta) > 0 ? plaza_step_us(1) : 0,
                         PLAZA_TRIGGER_MOVED, &crossings);
    for (uint32_t i = 0; i < crossings.count; i++) cross(bodies, body, &crossings.list[i]);
}

void plaza_tracks_check_zones(plaza_room_bodies *bodies, plaza_room_body *body) {
    sweep_zones(bodies, body, vec3(0, 0, 0));
}

/* ---- Perches. Each slot has two boxes: where its body has been of late, and before that. */

static void note_perch(plaza_room_bodies *bodies, plaza_room_body *body, bool is_elsewhere) {
    plaza_perches *perches = &bodies->world->perches;
    plaza_aabb *boxes = &perches->boxes[(size_t)2 * body->slot], here = aabb_empty();
    bool bears = plaza_room_body_is_here(body) && plaza_body_blocks(&body->spec, &body->extent);
    if (!bears && perches->count <= 2 * body->slot) return;
    while (perches->count < 2 * body->slot + 2) perches->boxes[perches->count++] = aabb_empty();
    if (bears && !body->holder && vec3_length(body->key.velocity) < PERCH_SPEED) {
        plaza_transform place = plaza_transform_make(plaza_key_point(&body->key, &body->extent, vec3(0, 0, 0)),
                                                     body->key.rotation, vec3_splat(1));
        here = aabb_widen(transform_bounds(&place, body->extent.bounds), vec3_splat(PERCH_MARGIN));
    }
    if (is_elsewhere || bodies->step - body->perched_at >= PERCH_STEPS) {
        boxes[1] = boxes[0];
        boxes[0] = here;
        body->perched_at = bodies->step;
    }
    boxes[0] = aabb_union(boxes[0], here);
}

/* ---- Following */

void plaza_tracks_restart(plaza_room_bodies *bodies, plaza_room_body *body) {
    uint8_t jumps = (uint8_t)((body->key.jumps + 1) % PLAZA_JUMP_COUNTS);
    body->key = plaza_playfield_read(&bodies->field, body->id);
    body->key.step = body->smooth_from = body->changed_at = bodies->step;
    body->key.jumps = jumps;
    for (size_t i = 0; i < PLAZA_RECENT_STEPS; i++) body->recent[i] = body->key;
    body->corner_count = 0;
    add_corner(body, &body->key);
    plaza_tracks_check_zones(bodies, body);
    note_perch(bodies, body, true);
    activate(bodies, body);
}

void plaza_tracks_end(plaza_room_bodies *bodies, plaza_room_body *body) {
    while (body->zones.count) {
        cross(bodies, body, &(plaza_crossing){body->zones.list[0], .reason = PLAZA_TRIGGER_VISITOR_REMOVED});
    }
    body->changed_at = bodies->step;
    plaza_tracks_repost(bodies, body);
}

void plaza_tracks_follow(plaza_room_bodies *bodies) {
    for (uint32_t cursor = 0, slot; plaza_playfield_next_awake(&bodies->field, &cursor, &slot);) {
        activate(bodies, bodies->slots[slot]);
    }
    for (uint32_t i = 0; i < bodies->active_count; i++) {
        plaza_room_body *body = bodies->slots[bodies->active[i]];
        if (!plaza_room_body_is_here(body)) continue;
        plaza_body_key key = plaza_playfield_read(&bodies->field, body->id);
        if (key.is_asleep && body->key.is_asleep) continue;
        plaza_vec3 delta = vec3_sub(key.center, body->key.center);
        key.step = bodies->step;
        key.jumps = body->key.jumps;
        extend(body, key);
        sweep_zones(bodies, body, delta);
        note_perch(bodies, body, false);
    }
    /* A body that sleeps, or has gone, soon bears nobody where it used to be. */
    for (uint32_t slot = (uint32_t)(bodies->step % PERCH_STEPS); slot < bodies->used; slot += PERCH_STEPS) {
        note_perch(bodies, bodies->slots[slot], false);
    }
}

/* ---- Publishing */

static size_t write_record(const plaza_room_bodies *bodies, const plaza_room_body *body, bool has_corners,
                           uint8_t *out) {
    plaza_body_record record;
    record.slot = body->slot;
    record.generation = body->generation;
    record.mover = body->mover;
    record.is_kart = body->spec.form == PLAZA_KART_FORM;
    if (record.is_kart) record.kart = plaza_playfield_read_kart(&bodies->field, body->id);
    record.keys[0] = body->key;
    record.keys->step = bodies->step;
    record.key_count = 1;
    for (uint32_t i = 0; has_corners && i < body->corner_count; i++) {
        int64_t age = bodies->step - body->corners[i].step;
        if (age > 0 && age <= CORNER_STEPS) record.keys[record.key_count++] = body->corners[i];
    }
    return plaza_write_body_record(&record, out);
}

static void post(plaza_room_bodies *bodies, plaza_room_body *body) {
    Plaza__Body wire = PLAZA__BODY__INIT;
    plaza_wire_item spec;
    uint8_t record[PLAZA_RECORD_MAX_SIZE];
    wire.slot = body->slot;
    wire.generation = body->generation;
    wire.revision = ++bodies->post_revision;
    wire.fate = body->fate;
    wire.step = body->changed_at;
    if (plaza_room_body_is_here(body)) {
        wire.step = bodies->step;
        wire.record = (ProtobufCBinaryData){write_record(bodies, body, false, record), record};
        wire.name = body->terms.name;
        wire.model = body->terms.model;
        wire.spec = plaza_body_spec_to_wire(&body->spec, &body->extent, &spec);
        wire.seats = plaza_floats_of(body->spec.seats);
        wire.n_seats = (size_t)3 * body->spec.seat_count;
        wire.holder = body->holder ? plaza_bodies_avatar_id(bodies, body->holder - 1) : 0;
        for (uint32_t i = 0; i < PLAZA_MOST_SEATS; i++) wire.seats_taken |= (uint32_t)(body->riders[i] != 0) << i;
        wire.broken_joints = body->broken_joints;
    }
    Plaza__Post message = PLAZA__POST__INIT;
    message.kind = PLAZA__POST__KIND__BODY;
    message.body = &wire;
    /* Only with the longest names, four seats and a wild motion. The news brings the record instead. */
    if (plaza__post__get_packed_size(&message) > sizeof body->entry.bytes) wire.record.len = 0;
    plaza_global_state_set(&bodies->world->global_state, &body->entry, &message, &body->key.center);
    body->told_at = bodies->step;
    body->told_revision = bodies->world->global_state.revision;
}

static void post_place(plaza_room_bodies *bodies, plaza_room_body *body) {
    uint8_t record[PLAZA_RECORD_MAX_SIZE];
    Plaza__Body wire = PLAZA__BODY__INIT;
    wire.slot = body->slot;
    wire.generation = body->generation;
    wire.step = bodies->step;
    wire.record = (ProtobufCBinaryData){write_record(bodies, body, false, record), record};
    Plaza__Post message = PLAZA__POST__INIT;
    message.kind = PLAZA__POST__KIND__BODY_PLACE;
    message.body = &wire;
    plaza_global_state_set(&bodies->world->global_state, &body->place_entry, &message, &body->key.center);
    body->told_at = bodies->step;
    body->told_revision = bodies->world->global_state.revision;
}

void plaza_tracks_publish(plaza_room_bodies *bodies) {
    plaza_body_news *news = &bodies->news;
    int64_t before = news->step;
    news->step = bodies->step;
    news->count = news->hurler_count = 0;
    for (uint32_t i = 0, count = bodies->active_count; i < count; i++) {
        plaza_room_body *body = bodies->slots[bodies->active[i]];
        bool is_here = plaza_room_body_is_here(body), moves = is_here && !body->key.is_asleep;
        int64_t age = bodies->step - body->changed_at;
        /* Those who are too far away for news learn that it no longer lies where it did, or where it lies now. */
        bool is_outdated = is_here && body->told_at < body->changed_at && (!moves || age >= AWAKE_POST_STEPS);
        if (body->needs_post) body->posted_at = bodies->step;
        if (body->needs_post) {
            post(bodies, body);
        } else if (is_outdated) {
            post_place(bodies, body);
        }
        body->needs_post = false;
        bool is_fresh = bodies->step - body->posted_at <= FRESH_STEPS;
        body->is_active = moves || is_fresh || age <= SETTLED_STEPS;
        if (!body->is_active) continue;
        bodies->active[news->count] = body->slot;
        news->items[news->count++] =
            (plaza_body_item){body->key.center, is_here ? (uint32_t)write_record(bodies, body, true, body->record) : 0,
                              body->record, is_fresh || !is_here ? &body->entry : NULL,
                              .rest_revision = !moves && !is_fresh && age > FRESH_STEPS ? body->told_revision : 0};
        if (is_here && body->hurled_at >= before && news->hurler_count < PLAZA_MOST_HURLERS && body->mover.slot) {
            news->hurlers[news->hurler_count++] = body->mover.slot - 1;
        }
    }
    bodies->active_count = news->count;
}
