#include "loadtest/load/fairgoer.h"

#include "loadtest/load/wandering_bot.h"
#include "sim/base/alloc.h"
#include <stdio.h>

#define ARRIVED 0.5F
#define USING_GAP (0.6F * PLAZA_BODY_REACH)

static int64_t after(plaza_fairgoer *self, const plaza_fair_sight *sight, float least_s, float most_s) {
    return sight->now_us + (int64_t)(1e6F * plaza_random_range(&self->random, least_s, most_s));
}

/* ---- The map */

static bool find_bounds(const plaza_park *park, const char *name, plaza_aabb *bounds) {
    *bounds = aabb_empty();
    for (uint32_t i = 0; i < park->info.fixture_count; i++) {
        if (strcmp(park->fixtures[i].spec.name, name) == 0) *bounds = aabb_union(*bounds, park->fixtures[i].reach);
    }
    return bounds->min.x <= bounds->max.x;
}

plaza_status plaza_fair_map_read(plaza_fair_map *map, const plaza_park *park, plaza_error *error) {
    plaza_aabb last_bay, bounds;
    const struct {
        const char *name;
        plaza_aabb *bounds;
    } places[] = {{"Midway", &map->midway},      {"Pitch", &map->pitch},
                  {"Lawn", &map->lawn},          {"Stall", &map->stall},
                  {"Shelf", &map->shelf},        {"Bay 1", &map->pits},
                  {"Bay 12", &last_bay},         {"Trampoline", &map->trampoline},
                  {"Ladder", &map->ladder},      {"Pool", &map->pool},
                  {"Ramp", &map->ramp},          {"Wheel queue", &map->queue},
                  {"Ticket booth", &map->booth}, {"Ticket door", &map->door},
                  {"Moon room", &map->moon}};
    for (size_t i = 0; i < PLAZA_COUNT(places) + PLAZA_FAIR_CHECKPOINTS; i++) {
        char name[PLAZA_PARK_NAME_MAX + 1];
        bool is_checkpoint = i < PLAZA_FAIR_CHECKPOINTS;
        snprintf(name, sizeof name, "Lap %zu", i + 1);
        const char *wanted = is_checkpoint ? name : places[i - PLAZA_FAIR_CHECKPOINTS].name;
        if (!find_bounds(park, wanted, &bounds)) {
            return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                              "the scenario needs a fairground, and the park \"%s\" has nothing named \"%s\"",
                              park->info.name, wanted);
        }
        if (is_checkpoint) {
            map->checkpoints[i] = aabb_center(bounds);
        } else {
            *places[i - PLAZA_FAIR_CHECKPOINTS].bounds = bounds;
        }
    }
    map->pits = aabb_union(map->pits, last_bay);
    return PLAZA_OK;
}

plaza_aabb plaza_fair_start(const plaza_fair_map *map, plaza_fair_role role) {
    if (role == PLAZA_FAIR_DRIVER) {
        return (plaza_aabb){vec3(map->pits.min.x, 0, map->pits.max.z), vec3(map->pits.max.x, 0, map->pits.max.z + 4)};
    }
    if (role == PLAZA_FAIR_THROWER) {
        return (plaza_aabb){map->stall.min, vec3(map->stall.max.x, 0, map->stall.min.z + 2)};
    }
    return role == PLAZA_FAIR_FOOTBALLER ? map->lawn : map->midway;
}

/* ---- Bodies */

static plaza_body_key locate(const plaza_fair_sight *sight, const plaza_known_body *body) {
    if (sight->draws && body->view.has_begun) return body->view.drawn;
    const plaza_body_key *head = plaza_known_head(body);
    plaza_body_key key = plaza_key_beyond(
        head, 0, plaza_clampf(plaza_seconds(sight->now_us + sight->lead_us - plaza_step_us(head->step)), 0, 0.6F));
    key.center.y = head->center.y;
    return key;
}

bool plaza_fair_locate_rider(const plaza_fair_sight *sight, plaza_vec3 *position) {
    const plaza_known_body *body = plaza_known_body_find(sight->bodies, sight->posture.target);
    if (body) {
        *position =
            plaza_key_rider((plaza_body_key[]){locate(sight, body)}, &body->spec, &body->extent, sight->posture.seat)
                .position;
    }
    return body != NULL;
}

static bool is_free(const plaza_known_body *body) {
    return body && body->fate == PLAZA__BODY__FATE__HERE && !body->holder && !(body->seats_taken & 1);
}

/* One of the nearest free bodies in an area that allow this use. */
static plaza_id pick(plaza_fairgoer *self, const plaza_fair_sight *sight, plaza_aabb area, uint32_t use) {
    plaza_id best = 0;
    float least = INFINITY;
    FOR_EACH_KNOWN_BODY(body, sight->bodies) {
        plaza_vec3 center = plaza_known_head(body)->center;
        if (!is_free(body) || body->spec.piece || !(body->spec.traits & use) || !aabb_contains(area, center)) continue;
        float distance = (vec3_distance(center, sight->feet) + 3) * plaza_random_range(&self->random, 1, 3);
        if (distance < least) best = body->id;
        least = fminf(least, distance);
    }
    return best;
}

static plaza_vec3 toward(const plaza_fair_sight *sight, plaza_vec3 place, float speed) {
    plaza_vec3 way = vec3_flat(vec3_sub(place, sight->feet));
    return vec3_limit(vec3_scale(way, 6), speed);
}

/* Walks up to a body. Returns it once it is within reach. */
static const plaza_known_body *approach(plaza_fairgoer *self, const plaza_fair_sight *sight, plaza_aabb area,
                                        uint32_t use, plaza_fair_intent *intent) {
    const plaza_known_body *body = plaza_known_body_find(sight->bodies, self->target);
    if (!is_free(body) || sight->now_us > self->gives_up_us) {
        self->target = pick(self, sight, area, use);
        self->gives_up_us = after(self, sight, 6, 12);
        self->pace = plaza_random_range(&self->random, 3, 5.5F);
        if (!self->target) self->rests_until_us = after(self, sight, 0.3F, 0.6F);
        return NULL;
    }
    plaza_body_key key = locate(sight, body);
    float gap = plaza_key_gap(&key, &body->extent, sight->park, sight->feet);
    intent->velocity = toward(sight, key.center, self->pace);
    return gap < USING_GAP ? body : NULL;
}

static void act(plaza_fair_intent *intent, plaza_deed_kind kind, plaza_id body, plaza_vec3 velocity) {
    intent->has_deed = true;
    intent->deed = (plaza_deed){.kind = kind, .body = body, .velocity = velocity};
}

static void play_football(plaza_fairgoer *self, const plaza_fair_sight *sight, plaza_fair_intent *intent) {
    if (self->stop_count == 0) self->stop_count = 1 + (plaza_random_below(&self->random, 4) == 0);
    bool is_in_match = self->stop_count == 2;
    plaza_aabb area = is_in_match ? sight->map->pitch : sight->map->lawn;
    const plaza_known_body *ball = approach(self, sight, area, PLAZA_MAY_KICK, intent);
    if (!ball) return;
    plaza_vec3 aim = plaza_random_spot(&self->random, area, 0);
    if (is_in_match) {
        aim = vec3(self->lane < 0 ? area.min.x : area.max.x, 0,
                   aabb_center(area).z + plaza_random_range(&self->random, -4, 4));
    }
    plaza_vec3 velocity = vec3_scale(vec3_unit(vec3_flat(vec3_sub(aim, locate(sight, ball).center))),
                                     plaza_random_range(&self->random, 6, 14));
    velocity.y = plaza_random_range(&self->random, 0, 4);
    act(intent, PLAZA_KICK, ball->id, velocity);
    self->rests_until_us = after(self, sight, 0.5F, 2.5F);
    self->target = 0;
}

/* Most things are carried to the line and thrown at the shelf. Some are only shoved about. */
static void play_stall(plaza_fairgoer *self, const plaza_fair_sight *sight, plaza_fair_intent *intent) {
    const plaza_aabb *shelf = &sight->map->shelf;
    if (!sight->held) {
        plaza_aabb floor = sight->map->stall;
        floor.max.z = shelf->min.z;
        const plaza_known_body *body = approach(self, sight, floor, PLAZA_MAY_CARRY, intent);
        if (!body || (plaza_body_blocks(&body->spec, &body->extent) && self->pace < 4)) return;
        act(intent, PLAZA_GRAB, body->id, vec3(0, 0, 0));
        self->stops->place =
            vec3(plaza_random_range(&self->random, shelf->min.x + 1, shelf->max.x - 1), 0, shelf->min.z - 5);
        self->gives_up_us = after(self, sight, 4, 5);
        return;
    }
    intent->velocity = toward(sight, self->stops->place, 3);
    if (vec3_length(intent->velocity) > 1 && sight->now_us < self->gives_up_us) return;
    act(intent, PLAZA_THROW, sight->held,
        vec3(plaza_random_range(&self->random, -1, 1), plaza_random_range(&self->random, 1.5F, 3), 11));
    self->rests_until_us = after(self, sight, 2, 8);
    self->target = 0;
}

/* ---- Karts */

static void drive(plaza_fairgoer *self, const plaza_fair_sight *sight, const plaza_known_body *kart,
                  plaza_fair_intent *intent) {
    const plaza_vec3 *checkpoints = sight->map->checkpoints;
    plaza_body_key key = locate(sight, kart);
    plaza_vec3 next = checkpoints[self->stop],
               along = vec3_unit(vec3_flat(
                   vec3_sub(next, checkpoints[(self->stop + PLAZA_FAIR_CHECKPOINTS - 1) % PLAZA_FAIR_CHECKPOINTS])));
    plaza_vec3 way =
        vec3_flat(vec3_sub(vec3_add_scaled(next, vec3_cross(along, vec3(0, 1, 0)), 4 * self->lane), key.center));
    if (vec3_dot(way, along) < 7) self->stop = (self->stop + 1) % PLAZA_FAIR_CHECKPOINTS;
    plaza_vec3 forward = quat_rotate(key.rotation, vec3(0, 0, 1));
    float angle = atan2f(vec3_cross(forward, way).y, vec3_dot(forward, way)), speed = vec3_dot(key.velocity, forward);
    if (fabsf(speed) > 1 || !self->moved_us) self->moved_us = sight->now_us;
    if (sight->now_us - self->moved_us > 2000000) self->moved_us = self->gives_up_us = after(self, sight, 1, 1.5F);
    bool backs_out = sight->now_us < self->gives_up_us;
    float steer = plaza_clampf(-0.8F * angle, -1, 1), pace = fabsf(angle) > 0.8F ? 5 : 9 + 2 * self->pace / 3;
    intent->drives = true;
    intent->controls = (plaza_vehicle_input){backs_out ? -1 : plaza_clampf((pace - speed) / 2, -0.3F, 1),
                                             .steer = backs_out ? -steer : steer};
}

static void race(plaza_fairgoer *self, const plaza_fair_sight *sight, plaza_fair_intent *intent) {
    const plaza_known_body *kart =
        sight->posture.kind == PLAZA_SEATED ? plaza_known_body_find(sight->bodies, sight->posture.target) : NULL;
    if (kart && sight->posture.seat == 0) {
        if (self->target) self->gives_up_us = self->moved_us = 0;
        self->target = 0;
        drive(self, sight, kart, intent);
    } else if (kart) { /* Someone else was quicker. A passenger who does not get off at once stays for the ride. */
        if (vec3_length(plaza_known_head(kart)->velocity) < 2) act(intent, PLAZA_ALIGHT, 0, vec3(0, 0, 0));
        self->rests_until_us = after(self, sight, 0.5F, 1);
    } else if (!sight->posture.kind && (kart = approach(self, sight, sight->map->pits, PLAZA_MAY_BOARD, intent))) {
        act(intent, PLAZA_BOARD, kart->id, vec3(0, 0, 0));
        self->stop = sight->feet.x < sight->map->checkpoints->x - 15 ? 0 : 1;
        self->rests_until_us = after(self, sight, 0.7F, 1);
    }
}

/* ---- Outings */

static void add_stop(plaza_fairgoer *self, plaza_vec3 place, float dx, float dz, float wait_s) {
    self->stops[self->stop_count++] = (struct plaza_fair_stop){vec3(place.x + dx, 0, place.z + dz), wait_s};
}

/* A walk along the midway, and every other time a visit to one attraction. */
static void plan_outing(plaza_fairgoer *self, const plaza_fair_map *map, const plaza_park *park) {
    plaza_vec3 ladder = aabb_center(map->ladder), ramp = aabb_center(map->ramp), queue = aabb_center(map->queue),
               door = aabb_center(map->door);
    float spread = plaza_random_range(&self->random, -0.6F, 0.6F);
    self->stop = self->stop_count = 0;
    self->pace = plaza_random_pace(&self->random, park);
    switch (plaza_random_below(&self->random, 8)) {
    case 0: add_stop(self, aabb_center(map->trampoline), spread, spread, 6); break;
    case 1:
        add_stop(self, ladder, -3, -12, 0);
        add_stop(self, ladder, -1.5F, 0, 0);
        add_stop(self, aabb_center(map->pool), 0, 0, 4);
        add_stop(self, ramp, spread, -4, 0);
        break;
    case 2:
        add_stop(self, queue, spread, 0, 2);
        add_stop(self, queue, spread, 3, 54); /* A whole turn of the wheel. */
        add_stop(self, queue, spread, -2, 0);
        break;
    case 3:
        add_stop(self, aabb_center(map->booth), spread, -0.3F, 1.5F);
        add_stop(self, door, spread / 2, -7, 0);
        add_stop(self, door, spread / 2, -1, 0);
        add_stop(self, aabb_center(map->moon), 5 * spread, 0, 5);
        add_stop(self, door, 0, 1, 0);
        add_stop(self, door, 0, -3, 0);
        break;
    default: break;
    }
    add_stop(self, plaza_random_spot(&self->random, map->midway, 0), 0, 0, plaza_random_range(&self->random, 0, 2));
}

static void stroll(plaza_fairgoer *self, const plaza_fair_sight *sight, plaza_fair_intent *intent) {
    if (self->stop == self->stop_count) {
        plan_outing(self, sight->map, sight->park);
        self->gives_up_us = after(self, sight, 150, 180);
    }
    const struct plaza_fair_stop *stop = &self->stops[self->stop];
    intent->velocity = toward(sight, stop->place, self->pace);
    if (sight->now_us > self->gives_up_us) self->stop = self->stop_count;
    if (vec3_length(vec3_flat(vec3_sub(stop->place, sight->feet))) > ARRIVED || self->stop == self->stop_count) return;
    self->rests_until_us = after(self, sight, stop->wait_s, stop->wait_s);
    self->stop++;
}

/* Whoever gets nowhere for a second jumps, which clears the boards of the pitch, and then tries sideways. */
static void get_unstuck(plaza_fairgoer *self, const plaza_fair_sight *sight, plaza_fair_intent *intent) {
    if (vec3_length(intent->velocity) < 1 || vec3_length(vec3_flat(vec3_sub(sight->feet, self->moved_from))) > 1.5F ||
        sight->feet.y > 2) {
        self->moved_from = sight->feet;
        self->moved_us = sight->now_us;
    }
    int64_t stuck_us = sight->now_us - self->moved_us;
    intent->jumps = stuck_us > 1200000 && self->role != PLAZA_FAIR_THROWER;
    if (stuck_us > 3000000) intent->velocity = vec3_cross(intent->velocity, vec3(0, self->lane < 0 ? -1 : 1, 0));
}

plaza_fair_intent plaza_fairgoer_think(plaza_fairgoer *self, const plaza_fair_sight *sight) {
    static void (*const pastimes[])(plaza_fairgoer *, const plaza_fair_sight *,
                                    plaza_fair_intent *) = {[PLAZA_FAIR_DRIVER] = race,
                                                            [PLAZA_FAIR_FOOTBALLER] = play_football,
                                                            [PLAZA_FAIR_THROWER] = play_stall,
                                                            [PLAZA_FAIR_STROLLER] = stroll};
    plaza_fair_intent intent = {0};
    if (self->lane == 0) self->lane = plaza_random_range(&self->random, -1, 1);
    bool is_able = !sight->posture.kind || self->role == PLAZA_FAIR_DRIVER;
    if (is_able && sight->now_us >= self->rests_until_us) pastimes[self->role](self, sight, &intent);
    if (!sight->posture.kind) get_unstuck(self, sight, &intent);
    intent.is_playing = intent.drives || intent.has_deed || sight->held;
    if (self->role == PLAZA_FAIR_STROLLER || sight->posture.kind) return intent;
    FOR_EACH_KNOWN_BODY(body, sight->bodies) {
        const plaza_body_key *head = plaza_known_head(body);
        if (intent.is_playing) return intent;
        intent.is_playing = body->fate == PLAZA__BODY__FATE__HERE &&
                            vec3_distance(head->center, sight->feet) < 3 + 0.6F * vec3_length(head->velocity);
    }
    return intent;
}
