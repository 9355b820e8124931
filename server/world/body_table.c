#include "server/world/body_table.h"

#include "server/world/body_tracks.h"
#include "sim/base/alloc.h"
#include "sim/base/text.h"

enum { PIECE_STEPS = 20 * PLAZA_STEP_HZ, COOLING_STEPS = 2 * PLAZA_STEP_HZ };
#define BURST_SPEED 1.5F

/* A slot that has only just been vacated is passed over, since viewers still draw the last moments of its body. */
static plaza_room_body *take_slot(plaza_room_bodies *bodies) {
    plaza_room_body *vacant = NULL;
    for (uint32_t slot = 0; slot < bodies->used; slot++) {
        plaza_room_body *body = bodies->slots[slot];
        if (!body->id && (!vacant || body->changed_at < vacant->changed_at)) vacant = body;
    }
    if (bodies->used == PLAZA_BODY_SLOTS || (vacant && bodies->step - vacant->changed_at > COOLING_STEPS)) {
        return vacant;
    }
    plaza_room_body *body = plaza_alloc(&bodies->world->sessions->allocator, 1, sizeof *body);
    if (!body) return vacant;
    body->slot = bodies->used++;
    body->fate = PLAZA__BODY__FATE__REMOVED;
    return bodies->slots[body->slot] = body;
}

static void settle_in(plaza_room_bodies *bodies, plaza_room_body *body, plaza_body_id id, const plaza_body_spec *spec,
                      const plaza_body_terms *terms) {
    *body = (plaza_room_body){id,
                              body->slot,
                              body->generation + 1,
                              .spec = *spec,
                              .extent = plaza_playfield_extent(&bodies->field, id),
                              .terms = *terms,
                              .is_active = body->is_active,
                              .entry.slot = body->entry.slot,
                              .place_entry = body->place_entry};
    plaza_tracks_repost(bodies, body);
}

plaza_status plaza_bodies_adopt(plaza_room_bodies *bodies, plaza_error *error) {
    const plaza_park_physics *physics = &bodies->world->park->physics;
    for (uint32_t i = 0; i < physics->body_count; i++) {
        const plaza_park_body *own = &physics->bodies[i];
        plaza_room_body *body = take_slot(bodies);
        if (!body) return PLAZA_OUT_OF_MEMORY(error);
        plaza_body_terms terms = {.home = own->position, own->rotation, INFINITY, PLAZA_USUAL_HIT_SPEED};
        plaza_text_copy(terms.name, sizeof terms.name, own->source.name);
        settle_in(bodies, body, bodies->field.scene.bodies[i], &(plaza_body_spec){.form = PLAZA_PARK_FORM}, &terms);
        if (!own->is_kinematic) {
            body->spec.traits = PLAZA_MAY_KICK | (body->extent.mass <= PLAZA_HEAVIEST_LOAD ? PLAZA_MAY_CARRY : 0);
        }
        plaza_tracks_restart(bodies, body);
    }
    for (uint32_t i = 0; i < 2 * physics->joint_count; i++) {
        uint32_t number = physics->joints[i / 2].bodies[i % 2];
        if (number) bodies->slots[number - 1]->spec.traits &= ~(uint32_t)PLAZA_MAY_CARRY;
    }
    return PLAZA_OK;
}

static plaza_status make(plaza_room_bodies *bodies, const plaza_body_spec *spec, const plaza_body_terms *terms,
                         plaza_room_body **out, plaza_error *error) {
    plaza_room_body *body = *out = take_slot(bodies);
    if (!body) return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "a room may have %d bodies", PLAZA_BODY_SLOTS);
    plaza_body_id id;
    plaza_status status = plaza_playfield_add(&bodies->field, spec, body->slot, &id, error);
    if (status == PLAZA_OK) settle_in(bodies, body, id, spec, terms);
    return status;
}

plaza_status plaza_bodies_add(plaza_room_bodies *bodies, const plaza_body_spec *spec, const plaza_body_terms *terms,
                              plaza_room_body **out, plaza_error *error) {
    plaza_status status = make(bodies, spec, terms, out, error);
    if (status == PLAZA_OK) plaza_bodies_reset(bodies, *out);
    return status;
}

void plaza_bodies_place(plaza_room_bodies *bodies, plaza_room_body *body, plaza_vec3 position, plaza_quat rotation,
                        plaza_vec3 velocity, plaza_vec3 spin) {
    plaza_vec3 center = vec3_add(position, quat_rotate(rotation, body->extent.center));
    if (body->fate != PLAZA__BODY__FATE__HERE) plaza_tracks_repost(bodies, body);
    body->fate = PLAZA__BODY__FATE__HERE;
    plaza_playfield_write(&bodies->field, body->id, &(plaza_body_key){0, center, rotation, velocity, .spin = spin});
    if (body->spec.form == PLAZA_KART_FORM) {
        plaza_playfield_write_kart(&bodies->field, body->id, &(plaza_kart_state){0});
    }
    plaza_tracks_restart(bodies, body);
}

void plaza_bodies_reset(plaza_room_bodies *bodies, plaza_room_body *body) {
    const plaza_park_body *own =
        body->spec.form == PLAZA_PARK_FORM ? &bodies->world->park->physics.bodies[body->slot] : NULL;
    body->mover = (plaza_mover){0};
    body->mover_id = 0;
    if (body->broken_joints) plaza_bodies_set_joints(bodies, body, 0);
    plaza_bodies_place(bodies, body, body->terms.home, body->terms.home_rotation, own ? own->velocity : vec3(0, 0, 0),
                       own ? own->spin : vec3(0, 0, 0));
}

void plaza_bodies_remove(plaza_room_bodies *bodies, plaza_room_body *body, Plaza__Body__Fate fate) {
    plaza_dynamics *dynamics = bodies->field.scene.dynamics;
    bool was_here = plaza_room_body_is_here(body);
    if (fate == PLAZA__BODY__FATE__BROKEN || body->spec.form == PLAZA_PARK_FORM) {
        plaza_body_set_enabled(dynamics, body->id, false, NULL);
    } else {
        plaza_body_remove(dynamics, body->id, NULL);
        body->id = 0;
        bodies->debris_count -= body->spec.piece != 0;
    }
    if (!was_here) return;
    body->fate = fate;
    plaza_tracks_end(bodies, body);
}

static void drop_oldest_piece(plaza_room_bodies *bodies) {
    plaza_room_body *oldest = NULL;
    for (uint32_t slot = 0; slot < bodies->used; slot++) {
        plaza_room_body *body = bodies->slots[slot];
        if (body->id && body->spec.piece && (!oldest || body->ends_at < oldest->ends_at)) oldest = body;
    }
    if (oldest) plaza_bodies_remove(bodies, oldest, PLAZA__BODY__FATE__REMOVED);
}

void plaza_bodies_break(plaza_room_bodies *bodies, plaza_room_body *body) {
    plaza_body_key whole = plaza_playfield_read(&bodies->field, body->id);
    plaza_vec3 origin = plaza_key_point(&whole, &body->extent, vec3(0, 0, 0));
    plaza_bodies_add_event(bodies, (plaza_play_event){PLAZA_BODY_WAS_BROKEN, plaza_room_body_id(body),
                                                      .mover = body->mover_id, .point = whole.center});
    plaza_bodies_remove(bodies, body, PLAZA__BODY__FATE__BROKEN);
    plaza_body_spec spec = body->spec;
    spec.mass = body->extent.mass / (float)spec.pieces;
    spec.traits &= ~(uint32_t)PLAZA_MAY_BOARD;
    spec.seat_count = 0;
    plaza_body_terms terms = {.break_speed = INFINITY, INFINITY};
    memcpy(terms.model, body->terms.model, sizeof terms.model);
    for (spec.piece = 1; spec.piece <= spec.pieces; spec.piece++) {
        if (bodies->debris_count == PLAZA_MOST_DEBRIS) drop_oldest_piece(bodies);
        plaza_room_body *piece;
        if (make(bodies, &spec, &terms, &piece, NULL) != PLAZA_OK) return;
        bodies->debris_count++;
        piece->ends_at = bodies->step + PIECE_STEPS;
        piece->mover = body->mover;
        piece->mover_id = body->mover_id;
        plaza_vec3 arm = quat_rotate(whole.rotation, vec3_sub(piece->extent.center, body->extent.center));
        plaza_vec3 burst = vec3_scale(arm, BURST_SPEED / fmaxf(vec3_length(arm), 0.01F));
        plaza_bodies_place(bodies, piece, origin, whole.rotation,
                           vec3_add(vec3_add(whole.velocity, vec3_cross(whole.spin, arm)), burst), whole.spin);
    }
}

/* ---- Joints */

static void visit_joints(plaza_room_bodies *bodies, plaza_room_body *body, const uint32_t *broken) {
    const plaza_park_physics *physics = &bodies->world->park->physics;
    body->broken_joints = 0;
    for (uint32_t joint = 0, bit = 1; joint < physics->joint_count && bit; joint++) {
        if (plaza_joint_owner(&physics->joints[joint]) != body->slot) continue;
        if (broken) plaza_playfield_set_broken(&bodies->field, joint, *broken & bit);
        if (plaza_playfield_is_broken(&bodies->field, joint)) body->broken_joints |= bit;
        bit <<= 1;
    }
    plaza_tracks_repost(bodies, body);
}

void plaza_bodies_note_joints(plaza_room_bodies *bodies, plaza_room_body *body) {
    visit_joints(bodies, body, NULL);
}

void plaza_bodies_set_joints(plaza_room_bodies *bodies, plaza_room_body *body, uint32_t broken) {
    visit_joints(bodies, body, &broken);
}

plaza_room_body *plaza_bodies_named(const plaza_room_bodies *bodies, const char *name) {
    for (uint32_t slot = 0; bodies && *name && slot < bodies->used; slot++) {
        plaza_room_body *body = bodies->slots[slot];
        if (body->id && strcmp(body->terms.name, name) == 0) return body;
    }
    return NULL;
}
