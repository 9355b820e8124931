#include "server/world/bodies.h"

#include "server/world/body_table.h"
#include "server/world/body_tracks.h"
#include "server/world/play_input.h"
#include "server/world/riders.h"
#include "sim/base/alloc.h"

enum {
    MOST_STEPS = 6, /* In one tick. A server that has fallen further behind lets the bodies lose that time. */
    CONTACTS = 8 * PLAZA_BODY_SLOTS,
    HIT_STEPS = 6, /* The rules hear of one body's hits no more often. */
    FLIGHT_STEPS =
        45, /* For so long after a kick or a throw, a body stays on its mover's timeline, whatever it meets. */
    ROUND_STEPS = 15,   /* In this time each body is checked for its age, and for zones that have come to it. */
    PASSING_STEPS = 180 /* For so long, a body passes its mover on to what it hits. */
};

plaza_status plaza_bodies_open(plaza_room_world *world, plaza_error *error) {
    if (world->bodies) return PLAZA_OK;
    const plaza_allocator *allocator = &world->sessions->allocator;
    uint32_t seats = world->sessions->capacity;
    plaza_room_bodies *bodies = world->bodies = plaza_alloc(allocator, 1, sizeof *bodies);
    if (!bodies) return PLAZA_OUT_OF_MEMORY(error);
    bodies->world = world;
    bodies->revision = world->park->info.revision;
    bodies->step = PLAZA_MAX(plaza_step_at(world->now_us), 1);
    bodies->players = plaza_alloc(allocator, seats, sizeof *bodies->players);
    bodies->listed = plaza_alloc(allocator, seats, sizeof *bodies->listed);
    bodies->news.statuses = plaza_alloc(allocator, seats, sizeof *bodies->news.statuses);
    bodies->news.items = plaza_alloc(allocator, PLAZA_BODY_SLOTS, sizeof *bodies->news.items);
    world->perches.boxes = plaza_alloc(allocator, (size_t)2 * PLAZA_BODY_SLOTS, sizeof *world->perches.boxes);
    bool is_whole = bodies->players && bodies->listed && bodies->news.statuses && bodies->news.items &&
                    world->perches.boxes &&
                    plaza_event_list_init(&bodies->events, allocator, 64, sizeof(plaza_play_event));
    plaza_status status = is_whole
                              ? plaza_playfield_init(&bodies->field, world->park, PLAZA_MIN(seats, PLAZA_MOST_WALKERS),
                                                     CONTACTS, allocator, error)
                              : PLAZA_OUT_OF_MEMORY(error);
    if (status == PLAZA_OK) status = plaza_bodies_adopt(bodies, error);
    bodies->events.count = 0; /* The park's bodies were in their zones all along. */
    world->frame.bodies = &bodies->news;
    if (status != PLAZA_OK) plaza_bodies_close(world);
    return status;
}

void plaza_bodies_close(plaza_room_world *world) {
    const plaza_allocator *allocator = &world->sessions->allocator;
    plaza_room_bodies *bodies = world->bodies;
    if (!bodies) return;
    plaza_playfield_release(&bodies->field);
    for (uint32_t slot = 0; slot < bodies->used; slot++) plaza_free(allocator, bodies->slots[slot]);
    void *blocks[] = {
        bodies->players,      bodies->listed, bodies->news.statuses, bodies->news.items, bodies->events.events,
        world->perches.boxes, bodies};
    for (size_t i = 0; i < PLAZA_COUNT(blocks); i++) plaza_free(allocator, blocks[i]);
    world->bodies = NULL;
    world->frame.bodies = NULL;
    world->perches = (plaza_perches){0};
}

void plaza_bodies_follow_level(plaza_room_bodies *bodies) {
    plaza_level *level = bodies->world->level;
    if (bodies->revision == level->park->info.revision) return;
    for (uint32_t at = plaza_level_first_change(level, bodies->revision); at < level->changed_count; at++) {
        uint32_t change = level->changed[at];
        if (change < PLAZA_PLATFORM_CHANGES) {
            plaza_park_scene_update_fixture(&bodies->field.scene, level->park, change, NULL);
        } else {
            plaza_park_scene_update_platform(&bodies->field.scene, level->park, change - PLAZA_PLATFORM_CHANGES);
        }
    }
    bodies->revision = level->park->info.revision;
}

/* ---- What a step has brought */

static plaza_room_body *body_of(const plaza_room_bodies *bodies, uint64_t user, plaza_body_id id) {
    plaza_room_body *body = plaza_user_is_body(user) ? bodies->slots[(uint32_t)user] : NULL;
    return plaza_room_body_is_here(body) && body->id == id ? body : NULL;
}

/* What one body does to another is shown when its mover is, so that skittles fall as the ball arrives. */
static void pass_mover_on(const plaza_room_bodies *bodies, plaza_room_body *body, const plaza_room_body *other) {
    bool is_driven = other->spec.form == PLAZA_KART_FORM && other->riders[0];
    if (body->holder || body->spec.form == PLAZA_KART_FORM) return;
    if (!is_driven && (other->mover.step <= body->mover.step || bodies->step - other->mover.step > PASSING_STEPS)) {
        return;
    }
    body->mover = is_driven ? (plaza_mover){.step = bodies->step} : other->mover;
    body->mover_id = other->mover_id;
}

/* One side of a contact. */
static void feel(plaza_room_bodies *bodies, const plaza_body_event *contact, plaza_room_body *body, uint64_t other_user,
                 plaza_body_id other_id) {
    if (!body) return;
    const plaza_room_body *other = body_of(bodies, other_user, other_id);
    plaza_play_event hit = {PLAZA_BODY_WAS_HIT, plaza_room_body_id(body), .speed = contact->speed,
                            .point = contact->point};
    bool keeps_mover = bodies->step - body->hurled_at < FLIGHT_STEPS;
    if (other) {
        if (!keeps_mover) pass_mover_on(bodies, body, other);
        hit.other = plaza_room_body_id(other);
    } else if (plaza_user_is_walker(other_user)) {
        uint32_t seat = (uint32_t)other_user;
        if (bodies->players[seat].walker != other_id) return;
        if (!keeps_mover && vec3_length(bodies->players[seat].walk.wanted) > 0) {
            plaza_riders_claim(bodies, seat, body, bodies->players[seat].lead_ms);
        }
        hit.avatar = plaza_bodies_avatar_id(bodies, seat);
    } else if (other_user < PLAZA_SCENE_FIRST_BODY) {
        hit.fixture = (uint32_t)other_user + 1;
    }
    if (contact->kind != PLAZA_CONTACT_HIT) return;
    hit.mover = body->mover_id;
    if (contact->speed >= body->terms.hit_speed && bodies->step - body->hit_at >= HIT_STEPS) {
        body->hit_at = bodies->step;
        plaza_bodies_add_event(bodies, hit);
    }
    /* Walking into something does not break it. Breaking adds bodies, which must wait until all events are taken. */
    if (contact->speed >= body->terms.break_speed && !hit.avatar) body->is_doomed = true;
}

static void lose(plaza_room_bodies *bodies, plaza_room_body *body) {
    if (body->spec.piece || body->spec.form == PLAZA_PERSON_FORM) {
        plaza_bodies_remove(bodies, body, PLAZA__BODY__FATE__REMOVED);
        return;
    }
    plaza_bodies_add_event(bodies, (plaza_play_event){PLAZA_BODY_WAS_LOST, plaza_room_body_id(body),
                                                      .mover = body->mover_id, .point = body->key.center});
    /* One that cannot even stay at its home would be lost again at once. */
    if (bodies->step - body->changed_at < PLAZA_STEP_HZ &&
        vec3_distance(body->key.center, body->terms.home) < vec3_length(aabb_size(body->extent.bounds))) {
        plaza_bodies_remove(bodies, body, PLAZA__BODY__FATE__BROKEN);
    } else {
        plaza_bodies_reset(bodies, body);
    }
}

static void take_events(plaza_room_bodies *bodies) {
    bool has_doomed = false;
    for (plaza_body_event event; plaza_dynamics_poll(bodies->field.scene.dynamics, &event, sizeof event);) {
        plaza_room_body *body = body_of(bodies, event.body_user, event.body), *other = NULL;
        if (event.kind == PLAZA_CONTACT_BEGAN || event.kind == PLAZA_CONTACT_HIT) {
            other = body_of(bodies, event.other_user, event.other);
            feel(bodies, &event, body, event.other_user, event.other);
            feel(bodies, &event, other, event.body_user, event.body);
        } else if (event.kind == PLAZA_JOINT_BROKE) {
            plaza_bodies_note_joints(
                bodies, bodies->slots[plaza_joint_owner(&bodies->world->park->physics.joints[event.other_user])]);
        } else if (body && (event.kind == PLAZA_BODY_LOST || event.kind == PLAZA_BODY_CRUSHED)) {
            body->is_lost = has_doomed = true;
        } else if (plaza_user_is_walker(event.body_user) && event.kind >= PLAZA_BODY_LOST) {
            plaza_body_set_enabled(bodies->field.scene.dynamics, event.body, true, NULL);
        }
        has_doomed |= (body && body->is_doomed) || (other && other->is_doomed);
    }
    for (uint32_t slot = 0; has_doomed && slot < bodies->used; slot++) {
        plaza_room_body *body = bodies->slots[slot];
        bool is_doomed = body->is_doomed, is_lost = body->is_lost;
        body->is_doomed = body->is_lost = false;
        if (is_lost && plaza_room_body_is_here(body)) lose(bodies, body);
        if (is_doomed && !is_lost) plaza_bodies_break(bodies, body);
    }
}

static void make_round(plaza_room_bodies *bodies) {
    bool zones_change = bodies->world->level->has_moving_zones || bodies->revision || bodies->field.scene.rider_count;
    for (uint32_t slot = (uint32_t)(bodies->step % ROUND_STEPS); slot < bodies->used; slot += ROUND_STEPS) {
        plaza_room_body *body = bodies->slots[slot];
        if (!plaza_room_body_is_here(body)) continue;
        if (body->spec.piece && bodies->step >= body->ends_at) {
            plaza_bodies_remove(bodies, body, PLAZA__BODY__FATE__REMOVED);
        } else if (zones_change && body->key.is_asleep) {
            plaza_tracks_check_zones(bodies, body);
        }
    }
}

void plaza_bodies_advance(plaza_room_bodies *bodies) {
    int64_t due = plaza_step_at(bodies->world->now_us);
    plaza_bodies_follow_level(bodies);
    bodies->step = PLAZA_MAX(bodies->step, due - MOST_STEPS);
    while (bodies->step < due) {
        plaza_input_act(bodies);
        plaza_park_scene_step(&bodies->field.scene, plaza_step_us(++bodies->step));
        plaza_tracks_follow(bodies);
        take_events(bodies);
        make_round(bodies);
    }
    plaza_input_follow(bodies);
}

bool plaza_bodies_poll(plaza_room_bodies *bodies, plaza_play_event *event) {
    if (bodies->events_polled == bodies->events.count) {
        bodies->events_polled = bodies->events.count = 0;
        return false;
    }
    *event = ((const plaza_play_event *)bodies->events.events)[bodies->events_polled++];
    return true;
}
