#include "server/world/riders.h"

#include "server/world/body_table.h"
#include "server/world/body_tracks.h"
#include "server/world/movement.h"
#include "sim/play/deeds.h"

#define STEP_ASIDE 0.2F
#define LONGEST_DROP 3.0F
#define TOPPLE 3.0F /* Radians a second. */

plaza_room_player *plaza_riders_list(plaza_room_bodies *bodies, uint32_t seat) {
    plaza_room_player *player = &bodies->players[seat];
    if (!player->is_listed) bodies->listed[bodies->listed_count++] = seat;
    player->is_listed = true;
    return player;
}

void plaza_riders_claim(plaza_room_bodies *bodies, uint32_t seat, plaza_room_body *body, uint32_t lead_ms) {
    body->mover = (plaza_mover){bodies->world->avatars[seat].slot + 1, lead_ms, bodies->step};
    body->mover_id = plaza_bodies_avatar_id(bodies, seat);
}

/* ---- Holding */

static void set_holder(plaza_room_bodies *bodies, uint32_t seat, plaza_room_body *body, bool holds) {
    plaza_riders_list(bodies, seat)->held = holds ? body : NULL;
    bodies->news.statuses[seat].held = holds ? plaza_room_body_id(body) : 0;
    if (!holds && body->holder != seat + 1) return; /* Another body has taken its slot. */
    body->holder = holds ? seat + 1 : 0;
    if (body->id) plaza_play_set_held(&bodies->field, body->id, holds);
    plaza_tracks_repost(bodies, body);
    plaza_bodies_add_event(bodies, (plaza_play_event){PLAZA_BODY_HOLD_CHANGED, plaza_room_body_id(body),
                                                      plaza_bodies_avatar_id(bodies, seat), .begins = holds});
}

void plaza_riders_hold(plaza_room_bodies *bodies, uint32_t seat, plaza_room_body *body) {
    plaza_room_body *held = bodies->players[seat].held;
    if (held == body) return;
    if (held) set_holder(bodies, seat, held, false);
    if (body && body->holder) set_holder(bodies, body->holder - 1, body, false);
    if (body) set_holder(bodies, seat, body, true);
}

/* ---- Postures */

static void report(plaza_room_bodies *bodies, uint32_t seat, bool begins) {
    const plaza_posture *posture = &bodies->players[seat].posture;
    plaza_bodies_add_event(bodies, (plaza_play_event){PLAZA_POSTURE_CHANGED, posture->target,
                                                      plaza_bodies_avatar_id(bodies, seat), .begins = begins,
                                                      .posture = *posture});
}

/* Gives up the seat or the body to lie in, and leaves the avatar as it is. */
static void vacate(plaza_room_bodies *bodies, uint32_t seat) {
    plaza_room_player *player = &bodies->players[seat];
    if (!player->posture.kind) return;
    plaza_room_body *body = plaza_bodies_recall(bodies, player->posture.target);
    if (body) body->riders[player->posture.seat] = 0;
    if (plaza_room_body_is_here(body)) {
        plaza_tracks_repost(bodies, body);
        if (body->spec.form == PLAZA_KART_FORM && player->posture.seat == 0) {
            plaza_play_drive(&bodies->field, body->id, NULL);
        }
        if (body->spec.form == PLAZA_PERSON_FORM) plaza_bodies_remove(bodies, body, PLAZA__BODY__FATE__REMOVED);
    }
    bodies->news.statuses[seat].lead_ms = 0; /* A walker needs less than a driver. */
    report(bodies, seat, false);
    player->posture = (plaza_posture){0};
}

static plaza_pose present_pose(const plaza_room_bodies *bodies, uint32_t seat) {
    const plaza_room_world *world = bodies->world;
    plaza_pose last =
        plaza_codec_pose(&world->entities.codec, plaza_entities_latest(&world->entities, world->avatars[seat].slot));
    return plaza_park_pose_in_motion(world->park, last, world->now_us);
}

static void assume(plaza_room_bodies *bodies, uint32_t seat, plaza_posture posture, plaza_pose pose, bool is_locked) {
    plaza_world_avatar *avatar = &bodies->world->avatars[seat];
    plaza_room_player *player = plaza_riders_list(bodies, seat);
    if (!avatar->posture.kind) player->stood = present_pose(bodies, seat).position;
    vacate(bodies, seat);
    plaza_riders_hold(bodies, seat, NULL);
    plaza_movement_set_posture(bodies->world, avatar, posture, pose);
    player->posture = avatar->posture;
    player->is_locked = is_locked;
    report(bodies, seat, true);
}

uint32_t plaza_riders_free_seat(const plaza_room_body *body) {
    uint32_t place = 0;
    while (place < body->spec.seat_count && body->riders[place]) place++;
    return place;
}

void plaza_riders_board(plaza_room_bodies *bodies, uint32_t seat, plaza_room_body *body, uint32_t place,
                        bool is_locked) {
    assume(bodies, seat, (plaza_posture){PLAZA_SEATED, place, .target = plaza_room_body_id(body)},
           plaza_key_rider(&body->key, &body->spec, &body->extent, place), is_locked);
    body->riders[place] = seat + 1;
    plaza_tracks_repost(bodies, body);
}

void plaza_riders_sit(plaza_room_bodies *bodies, uint32_t seat, plaza_id prop, plaza_pose pose, bool is_locked) {
    assume(bodies, seat, (plaza_posture){PLAZA_SEATED, .target = prop}, pose, is_locked);
}

plaza_status plaza_riders_knock_down(plaza_room_bodies *bodies, uint32_t seat, plaza_vec3 velocity, int64_t steps,
                                     plaza_error *error) {
    const plaza_park_info *info = &bodies->world->park->info;
    const plaza_room_player *player = &bodies->players[seat];
    plaza_pose pose = present_pose(bodies, seat);
    if (player->walker) pose.position = player->walk.feet;
    float scale = bodies->world->avatars[seat].validator.here.gauge.least_scale;
    float width = fminf(1.2F * info->avatar_radius * scale, PLAZA_MOST_BODY_SIZE),
          height = fminf(0.9F * info->avatar_height * scale, PLAZA_MOST_BODY_SIZE);
    const plaza_body_spec spec = {PLAZA_PERSON_FORM,
                                  vec3(width, height, width),
                                  70,
                                  {.friction = 0.7F, .rolling_resistance = 0.5F},
                                  .gravity_scale = 1};
    const plaza_body_terms terms = {.home = vec3_add(pose.position, vec3(0, height / 2 + 0.05F, 0)),
                                    quat_about(vec3(0, 1, 0), pose.yaw),
                                    INFINITY,
                                    INFINITY};
    plaza_room_body *body;
    plaza_status status = plaza_bodies_add(bodies, &spec, &terms, &body, error);
    if (status != PLAZA_OK) return status;
    plaza_vec3 level = vec3_flat(velocity);
    if (vec3_length(level) < 0.1F) level = quat_rotate(terms.home_rotation, vec3(0, 0, -1));
    plaza_body_set_velocity(bodies->field.scene.dynamics, body->id, velocity,
                            vec3_scale(vec3_cross(vec3(0, 1, 0), vec3_unit(level)), TOPPLE), NULL);
    body->ends_at = bodies->step + steps;
    assume(bodies, seat, (plaza_posture){PLAZA_KNOCKED_DOWN, .target = plaza_room_body_id(body)}, pose, true);
    body->riders[0] = seat + 1;
    return PLAZA_OK;
}

/* Beside a vehicle, or where someone lies, on ground with no wall between. */
static bool find_footing(const plaza_room_bodies *bodies, const plaza_room_body *body, plaza_vec3 *feet) {
    static const plaza_vec3 sides[] = {{0, 0, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, -1}, {0, 0, 1}};
    const plaza_park *park = bodies->world->park;
    bool lies = body->spec.form == PLAZA_PERSON_FORM;
    plaza_vec3 half = lies ? vec3(0, 0, 0) : vec3_scale(aabb_size(body->extent.bounds), 0.5F);
    for (size_t i = lies ? 0 : 1; i < PLAZA_COUNT(sides); i++) {
        float distance = fabsf(vec3_dot(sides[i], half)) + park->walker.radius + STEP_ASIDE;
        *feet = vec3_add_scaled(body->key.center, vec3_flat(quat_rotate(body->key.rotation, sides[i])), distance);
        if (plaza_world_cast_any(park->world, (plaza_probe[]){plaza_probe_point(body->key.center)},
                                 vec3_sub(*feet, body->key.center), NULL)) {
            continue;
        }
        feet->y += park->info.step_height;
        if (plaza_park_find_ground(park, feet, LONGEST_DROP) || plaza_movement_has_room(bodies->world, *feet)) {
            return true;
        }
    }
    return false;
}

void plaza_riders_stand(plaza_room_bodies *bodies, uint32_t seat) {
    plaza_world_avatar *avatar = &bodies->world->avatars[seat];
    const plaza_room_player *player = &bodies->players[seat];
    if (avatar->posture.kind) {
        const plaza_room_body *body = plaza_bodies_recall(bodies, player->posture.target);
        plaza_pose pose = present_pose(bodies, seat);
        if (!body || !find_footing(bodies, body, &pose.position)) pose.position = player->stood;
        plaza_movement_set_posture(bodies->world, avatar, (plaza_posture){0}, pose);
    }
    vacate(bodies, seat);
}

void plaza_riders_follow(plaza_room_bodies *bodies, uint32_t seat) {
    plaza_world_avatar *avatar = &bodies->world->avatars[seat];
    const plaza_room_player *player = &bodies->players[seat];
    const plaza_posture *posture = &player->posture;
    if (!posture->kind || (avatar->posture.kind && PLAZA_ID_KIND(posture->target) != PLAZA_ID_BODY)) return;
    const plaza_room_body *body = plaza_bodies_find(bodies, posture->target);
    if (!avatar->posture.kind || !body || (posture->kind == PLAZA_KNOCKED_DOWN && bodies->step >= body->ends_at)) {
        plaza_riders_stand(bodies, seat);
        return;
    }
    plaza_movement_carry(bodies->world, avatar, plaza_key_rider(&body->key, &body->spec, &body->extent, posture->seat),
                         plaza_step_us(bodies->step) / 1000, body->key.is_asleep);
}

void plaza_riders_forget(plaza_room_bodies *bodies, uint32_t seat) {
    plaza_riders_hold(bodies, seat, NULL);
    vacate(bodies, seat);
}
