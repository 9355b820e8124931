#include "server/world/play_input.h"

#include "server/world/body_table.h"
#include "server/world/riders.h"
#include "sim/play/deeds.h"
#include "sim/play/inputs.h"

enum {
    SILENCE_STEPS = 90,  /* After so long without an input, a player has walked away. */
    COASTING_STEPS = 30, /* After so long, a kart brakes. */
    FURTHEST_AHEAD = 45, /* Steps. */
    DEED_STEPS = 10,     /* Six deeds a second, */
    DEED_BURST = 6,      /* and six at once. */
    LEAD_RISE_MS = 60,   /* One late message raises the lead by no more. Each that is not lowers it by a millisecond. */
    UNSEEN_MS = 200,
    LONGEST_UNSEEN_MS = 600,
    RIGHTING_STEPS = 90,
    HIT_STEPS = 30,
};
#define REACH_SLACK 0.75F
#define STRAY 0.75F         /* An input may be this far from the avatar's path, */
#define STRAY_SECONDS 0.35F /* and as far again as it goes in this time, since uploads lag and are lost. */
#define STRAY_HEIGHT 4.0F

static const plaza_world_avatar *avatar_of(const plaza_room_bodies *bodies, uint32_t seat) {
    return &bodies->world->avatars[seat];
}

static plaza_vec3 validated_feet(const plaza_room_bodies *bodies, uint32_t seat) {
    const plaza_entities *entities = &bodies->world->entities;
    return plaza_entities_moment(entities, plaza_entities_latest(entities, avatar_of(bodies, seat)->slot),
                                 plaza_world_now_ms(bodies->world))
        .position;
}

/* ---- Taking a message */

static bool take_deed(plaza_room_player *player, const Plaza__Play__Deed *wire, int64_t step) {
    plaza_deed deed = {wire->number,
                       (plaza_deed_kind)wire->kind,
                       plaza_clamp(wire->step, step - PLAZA_RECENT_STEPS, step + FURTHEST_AHEAD),
                       plaza_clamp(wire->made_ms, 0, PLAZA_MAX_TIME_US / 1000),
                       wire->body,
                       plaza_vec3_from_wire(wire->velocity)};
    if (!(vec3_length(deed.velocity) <= 10 * PLAZA_PARK_MAX_SPEED)) return false;
    if (deed.number <= player->last_deed || player->deed_count == PLAZA_MOST_DEEDS) return true;
    player->last_deed = deed.number;
    player->deeds[player->deed_count++] = deed;
    return true;
}

/* A walker can be guessed from a late input. A driver's must each come in time, even when a message is lost. */
static void note_lateness(plaza_room_bodies *bodies, uint32_t seat, int64_t step) {
    uint32_t *lead_ms = &bodies->news.statuses[seat].lead_ms;
    int64_t needed_ms = bodies->players[seat].lead_ms + (bodies->step + 1 - step) * 1000 / PLAZA_STEP_HZ;
    needed_ms = plaza_clamp(needed_ms, (int64_t)*lead_ms - 1, *lead_ms ? *lead_ms + LEAD_RISE_MS : PLAZA_MOST_LEAD_MS);
    *lead_ms = (uint32_t)plaza_clamp(needed_ms, 1, PLAZA_MOST_LEAD_MS);
}

static bool is_behind_wall(const plaza_room_bodies *bodies, uint32_t seat, const plaza_play_input *input) {
    const plaza_gauge *gauge = &avatar_of(bodies, seat)->validator.here.gauge;
    const plaza_park *park = bodies->world->park;
    plaza_vec3 from = validated_feet(bodies, seat), way = vec3_sub(plaza_input_walk(input, input->step).feet, from);
    plaza_probe middle =
        plaza_probe_point(vec3(from.x, from.y + park->info.avatar_height * gauge->least_scale / 2, from.z));
    return vec3_length(way) > park->info.avatar_radius &&
           plaza_world_cast_any(park->world, &middle, way,
                                &(plaza_filter){.layers = ~gauge->possible_keys, .flags = PLAZA_SKIP_KINEMATIC});
}

plaza_status plaza_input_take(plaza_room_bodies *bodies, uint32_t seat, const Plaza__Play *play, plaza_error *error) {
    plaza_play_input inputs[PLAZA_PLAY_INPUTS];
    bool is_sound = play->step >= 0 && play->step <= PLAZA_MAX_TIME_US / 1000 && play->n_deeds <= PLAZA_MOST_DEEDS;
    uint32_t count = is_sound ? plaza_read_inputs(play->inputs.data, play->inputs.len, play->step, inputs) : 0;
    plaza_room_player *player = plaza_riders_list(bodies, seat);
    for (size_t i = 0; count && i < play->n_deeds; i++) is_sound &= take_deed(player, play->deeds[i], bodies->step);
    if (!count || !is_sound) return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a malformed Play");

    int64_t known = player->input_count ? player->inputs[player->input_count - 1].step : INT64_MIN;
    bool is_seated = avatar_of(bodies, seat)->posture.kind;
    player->heard_at = bodies->step;
    if (play->step <= known || play->step > bodies->step + FURTHEST_AHEAD) return PLAZA_OK;
    uint32_t first = 0;
    while (inputs[first].step <= known) first++;
    player->lead_ms = PLAZA_MIN(play->lead_ms, PLAZA_MOST_LEAD_MS);
    note_lateness(bodies, seat, is_seated && player->input_count ? inputs[first].step : play->step);
    for (uint32_t i = first; i < count && player->input_count < PLAZA_KEPT_INPUTS; i++) {
        if (is_seated || !is_behind_wall(bodies, seat, &inputs[i])) player->inputs[player->input_count++] = inputs[i];
    }
    return PLAZA_OK;
}

/* ---- A step */

/* The input that is in force in the coming step, or NULL. */
static const plaza_play_input *current_input(plaza_room_player *player, int64_t step) {
    uint32_t spent = 0;
    while (spent + 1 < player->input_count && player->inputs[spent + 1].step <= step) spent++;
    player->input_count -= spent;
    if (spent) memmove(player->inputs, player->inputs + spent, player->input_count * sizeof *player->inputs);
    return player->input_count && player->inputs->step <= step && step - player->inputs->step <= SILENCE_STEPS
               ? player->inputs
               : NULL;
}

/* Where the avatar's own path has it, unless the input is believable. Returns whether it is. */
static bool find_walk(const plaza_room_bodies *bodies, uint32_t seat, const plaza_play_input *input, plaza_walk *walk) {
    const plaza_entities *entities = &bodies->world->entities;
    const plaza_validator *validator = &avatar_of(bodies, seat)->validator;
    float own = validator->here.is_held ? 0 : fmaxf(validator->here.max_speed, validator->limits.max_speed);
    float speed = own + validator->flight.boost.level + validator->flight.thrown.level;
    plaza_vec3 feet = validated_feet(bodies, seat);
    if (input) {
        *walk = plaza_input_walk(input, bodies->step + 1);
        walk->wanted = vec3_limit(walk->wanted, speed * PLAZA_SPEED_TOLERANCE);
        walk->velocity = vec3_limit(walk->velocity, speed + STRAY_HEIGHT / STRAY_SECONDS);
        plaza_vec3 way = vec3_sub(walk->feet, feet);
        if (vec3_length(vec3_flat(way)) <= STRAY + speed * STRAY_SECONDS && fabsf(way.y) <= STRAY_HEIGHT) return true;
    }
    *walk = (plaza_walk){
        feet,
        .yaw = plaza_codec_pose(&entities->codec, plaza_entities_latest(entities, avatar_of(bodies, seat)->slot)).yaw};
    return false;
}

/* A client may have seen the body where it was a moment ago. */
static bool is_in_reach(const plaza_room_bodies *bodies, const plaza_room_body *body, plaza_vec3 feet, float scale) {
    const plaza_park *park = bodies->world->park;
    float reach = PLAZA_BODY_REACH * fmaxf(scale, 1) + REACH_SLACK,
          gap = plaza_key_gap(&body->key, &body->extent, park, feet);
    for (size_t i = 0; i < PLAZA_RECENT_STEPS && gap > reach; i++) {
        if (bodies->step - body->recent[i].step < PLAZA_RECENT_STEPS) {
            gap = plaza_key_gap(&body->recent[i], &body->extent, park, feet);
        }
    }
    plaza_vec3 chest = vec3(feet.x, feet.y + 0.75F * park->info.avatar_height * scale, feet.z);
    return gap <= reach &&
           !plaza_world_cast_any(park->world, (plaza_probe[]){plaza_probe_point(chest)},
                                 vec3_sub(body->key.center, chest), &(plaza_filter){.flags = PLAZA_SKIP_KINEMATIC});
}

static void kick(plaza_room_bodies *bodies, uint32_t seat, plaza_room_body *body, const plaza_deed *deed) {
    float speed = fminf(vec3_length(deed->velocity), PLAZA_KICK_SPEED);
    plaza_play_kick(&bodies->field, body->id, deed->velocity);
    body->hurled_at = body->kick.step = bodies->step;
    body->kick.made_ms = deed->made_ms;
    body->kick.avatar = body->mover_id;
    plaza_bodies_add_event(bodies, (plaza_play_event){PLAZA_BODY_WAS_HIT, plaza_room_body_id(body),
                                                      plaza_bodies_avatar_id(bodies, seat), body->mover_id,
                                                      .begins = true, .speed = speed, .point = body->key.center});
    if (speed >= body->terms.break_speed) plaza_bodies_break(bodies, body);
}

static void perform(plaza_room_bodies *bodies, uint32_t seat, const plaza_deed *deed, float scale) {
    static const uint32_t traits[PLAZA_DEED_KINDS] = {
        [PLAZA_KICK] = PLAZA_MAY_KICK, [PLAZA_GRAB] = PLAZA_MAY_CARRY, [PLAZA_BOARD] = PLAZA_MAY_BOARD};
    plaza_room_player *player = &bodies->players[seat];
    uint32_t lead_ms =
        (uint32_t)plaza_clamp(plaza_step_us(bodies->step) / 1000 - deed->made_ms, 0, (int64_t)2 * PLAZA_MOST_LEAD_MS);
    plaza_room_body *body = deed->kind == PLAZA_THROW ? player->held : plaza_bodies_find(bodies, deed->body);
    if (deed->kind == PLAZA_ALIGHT && !player->is_locked) plaza_riders_stand(bodies, seat);
    if (deed->kind == PLAZA_THROW && body) {
        plaza_riders_hold(bodies, seat, NULL);
        plaza_riders_claim(bodies, seat, body, lead_ms);
        body->hurled_at = bodies->step;
        plaza_play_throw(&bodies->field, body->id, deed->velocity);
        return;
    }
    const plaza_world_avatar *avatar = avatar_of(bodies, seat);
    if (deed->kind >= PLAZA_DEED_KINDS || !body || !(body->spec.traits & traits[deed->kind]) || body->holder ||
        avatar->posture.kind || !is_in_reach(bodies, body, player->walk.feet, scale)) {
        return;
    }
    if (deed->kind == PLAZA_BOARD) {
        uint32_t place = plaza_riders_free_seat(body);
        if (place < body->spec.seat_count && !avatar->validator.here.is_held) {
            plaza_riders_board(bodies, seat, body, place, false);
        }
        return;
    }
    /* Of two who go for a body at once, the first wins: the second cannot yet have seen it leave. */
    int64_t unseen_steps = PLAZA_MIN(2 * lead_ms + UNSEEN_MS, LONGEST_UNSEEN_MS) * PLAZA_STEP_HZ / 1000;
    if (bodies->step - body->hurled_at < unseen_steps && body->mover_id != plaza_bodies_avatar_id(bodies, seat)) return;
    plaza_riders_claim(bodies, seat, body, lead_ms);
    if (deed->kind == PLAZA_KICK) {
        kick(bodies, seat, body, deed);
    } else {
        plaza_riders_hold(bodies, seat, body);
    }
}

static void perform_due(plaza_room_bodies *bodies, uint32_t seat, float scale) {
    plaza_room_player *player = &bodies->players[seat];
    while (player->deed_count && player->deeds->step <= bodies->step + 1) {
        plaza_deed deed = player->deeds[0];
        memmove(player->deeds, player->deeds + 1, --player->deed_count * sizeof deed);
        bodies->news.statuses[seat].done = deed.number;
        int64_t limit_at =
            PLAZA_MAX(player->deed_limit_at, bodies->step - (int64_t)DEED_BURST * DEED_STEPS) + DEED_STEPS;
        if (limit_at > bodies->step) continue;
        player->deed_limit_at = limit_at;
        perform(bodies, seat, &deed, scale);
    }
}

static void dismiss_walker(plaza_room_bodies *bodies, plaza_room_player *player) {
    if (!player->walker) return;
    plaza_body_remove(bodies->field.scene.dynamics, player->walker, NULL);
    player->walker = 0;
    bodies->walker_count--;
}

/* A kart that has lain on its side for a while is set on its wheels. */
static void drive(plaza_room_bodies *bodies, uint32_t seat, plaza_room_body *kart, const plaza_play_input *input) {
    plaza_vehicle_input controls = input ? plaza_input_controls(input) : (plaza_vehicle_input){0};
    bool is_heard =
        input && bodies->step - input->step <= COASTING_STEPS && !avatar_of(bodies, seat)->validator.limits.is_held;
    plaza_play_drive(&bodies->field, kart->id, is_heard ? &controls : NULL);
    kart->mover_id = plaza_bodies_avatar_id(bodies, seat);
    if (quat_rotate(kart->key.rotation, vec3(0, 1, 0)).y > 0.4F || vec3_length(kart->key.velocity) > 1) {
        kart->upright_at = bodies->step;
    }
    if (bodies->step - kart->upright_at < RIGHTING_STEPS) return;
    float yaw = plaza_key_rider(&kart->key, &kart->spec, &kart->extent, 0).yaw;
    plaza_bodies_place(bodies, kart, kart->key.center, quat_about(vec3(0, 1, 0), yaw), vec3(0, 0, 0), vec3(0, 0, 0));
}

static void act(plaza_room_bodies *bodies, uint32_t seat) {
    plaza_room_player *player = &bodies->players[seat];
    const plaza_world_avatar *avatar = avatar_of(bodies, seat);
    const plaza_park *park = bodies->world->park;
    const plaza_play_input *input = current_input(player, bodies->step + 1);
    float scale = avatar->validator.here.gauge.least_scale;
    if (player->held && (!plaza_room_body_is_here(player->held) || player->held->holder != seat + 1)) {
        plaza_riders_hold(bodies, seat, NULL);
    }
    bool walks = !avatar->posture.kind && find_walk(bodies, seat, input, &player->walk);
    perform_due(bodies, seat, scale);
    if (walks && !avatar->posture.kind && (player->walker || bodies->walker_count < PLAZA_MOST_WALKERS)) {
        bodies->walker_count -= player->walker != 0;
        plaza_play_walk(&bodies->field, park, &player->walker, seat, &player->walk, scale);
        bodies->walker_count += player->walker != 0;
    } else {
        dismiss_walker(bodies, player);
    }
    if (player->held) {
        plaza_riders_claim(bodies, seat, player->held, walks ? player->lead_ms : 0);
        if (!plaza_play_carry(&bodies->field, park, player->held->id, &player->walk, scale)) {
            plaza_riders_hold(bodies, seat, NULL);
        }
    }
    plaza_room_body *vehicle = avatar->posture.kind == PLAZA_SEATED && avatar->posture.seat == 0
                                   ? plaza_bodies_find(bodies, avatar->posture.target)
                                   : NULL;
    if (vehicle && vehicle->spec.form == PLAZA_KART_FORM) drive(bodies, seat, vehicle, input);
}

void plaza_input_act(plaza_room_bodies *bodies) {
    for (uint32_t i = 0; i < bodies->listed_count; i++) act(bodies, bodies->listed[i]);
}

/* ---- A tick */

/* Karts pass through people, so the rules hear of it from here. */
static void find_run_over(plaza_room_bodies *bodies, plaza_room_body *kart) {
    float speed = vec3_length(kart->key.velocity), near = vec3_length(aabb_size(kart->extent.bounds)) + 1;
    if (speed < kart->terms.hit_speed || bodies->step - kart->hit_at < HIT_STEPS) return;
    for (uint32_t i = 0; i < bodies->listed_count; i++) {
        const plaza_room_player *player = &bodies->players[bodies->listed[i]];
        if (!player->walker || fabsf(player->walk.feet.x - kart->key.center.x) > near ||
            fabsf(player->walk.feet.z - kart->key.center.z) > near ||
            plaza_key_gap(&kart->key, &kart->extent, bodies->world->park, player->walk.feet) > 0) {
            continue;
        }
        kart->hit_at = bodies->step;
        plaza_bodies_add_event(bodies, (plaza_play_event){PLAZA_BODY_WAS_HIT, plaza_room_body_id(kart),
                                                          plaza_bodies_avatar_id(bodies, bodies->listed[i]),
                                                          kart->mover_id, .speed = speed, .point = player->walk.feet});
    }
}

void plaza_input_follow(plaza_room_bodies *bodies) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < bodies->listed_count; i++) {
        uint32_t seat = bodies->listed[i];
        plaza_room_player *player = &bodies->players[seat];
        plaza_riders_follow(bodies, seat);
        player->is_listed = bodies->step - player->heard_at <= SILENCE_STEPS || player->walker || player->held ||
                            player->posture.kind || player->deed_count;
        bodies->news.statuses[seat].is_playing = player->is_listed;
        if (player->is_listed) bodies->listed[kept++] = seat;
    }
    bodies->listed_count = kept;
    for (uint32_t i = 0; i < bodies->active_count; i++) {
        plaza_room_body *body = bodies->slots[bodies->active[i]];
        if (plaza_room_body_is_here(body) && body->spec.form == PLAZA_KART_FORM) find_run_over(bodies, body);
    }
}

void plaza_input_forget(plaza_room_bodies *bodies, uint32_t seat) {
    plaza_room_player *player = &bodies->players[seat];
    plaza_riders_forget(bodies, seat);
    dismiss_walker(bodies, player);
    for (uint32_t i = 0; player->is_listed && i < bodies->listed_count; i++) {
        if (bodies->listed[i] == seat) bodies->listed[i] = bodies->listed[--bodies->listed_count];
    }
    *player = (plaza_room_player){0};
    bodies->news.statuses[seat] = (plaza_play_status){0};
}
