#include "server/game/riding.h"

#include "server/game/bodies.h"
#include "server/game/subjects.h"
#include "server/world/bodies.h"
#include "server/world/body_table.h"
#include "server/world/movement.h"
#include "server/world/riders.h"
#include "sim/play/deeds.h"

/* Finds someone who has entered, and makes sure that the room has bodies. */
static plaza_status find_seat(plaza_call *call, uint32_t *seat) {
    const char *account = plaza_read_required_text(&call->body, "account", PLAZA_MAX_ACCOUNT);
    plaza_player *player;
    plaza_status status = plaza_find_player(call, account, &player);
    if (status != PLAZA_OK) return status;
    if (!player->has_entered) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_STATE, "the account \"%s\" has yet to enter", account);
    }
    *seat = player->session->seat;
    return plaza_bodies_open(call->game->world, call->error);
}

static plaza_pose pose_on(const plaza_game_prop *prop) {
    return (plaza_pose){prop->position, .yaw = prop->yaw};
}

static plaza_status seat_on_prop(plaza_call *call, const char *name, bool is_locked) {
    plaza_game *game = call->game;
    const plaza_game_prop *prop = plaza_prop_named(game, name);
    if (!prop) return PLAZA_FAIL(call->error, PLAZA_ERR_STALE_ID, "the prop \"%s\" is not here", name);
    uint32_t seat;
    plaza_status status = find_seat(call, &seat);
    if (status != PLAZA_OK) return status;
    plaza_room_bodies *bodies = game->world->bodies;
    for (uint32_t i = 0; i < bodies->listed_count; i++) {
        if (bodies->listed[i] != seat && game->world->avatars[bodies->listed[i]].posture.target == prop->subject.id) {
            return PLAZA_FAIL(call->error, PLAZA_ERR_CONFLICT, "someone sits on \"%s\" already", name);
        }
    }
    plaza_riders_sit(bodies, seat, prop->subject.id, pose_on(prop), is_locked);
    return PLAZA_OK;
}

static plaza_status seat_on_body(plaza_call *call, const plaza_json *name, bool is_locked) {
    plaza_json number = plaza_json_optional(&call->body, "seat");
    uint32_t place = plaza_json_count(&number, 1, PLAZA_MOST_SEATS, 0), seat;
    plaza_room_body *body;
    plaza_status status = plaza_read_body(call, name, false, &body);
    if (status == PLAZA_OK) status = find_seat(call, &seat);
    if (status != PLAZA_OK) return status;
    if (place > body->spec.seat_count || body->spec.seat_count == 0) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_ARGUMENT, "\"%s\" has %u seats", body->terms.name,
                          body->spec.seat_count);
    }
    place = place ? place - 1 : plaza_riders_free_seat(body);
    if (place == body->spec.seat_count || (body->riders[place] && body->riders[place] != seat + 1)) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_CONFLICT, "that seat of \"%s\" is taken", body->terms.name);
    }
    plaza_riders_board(call->game->world->bodies, seat, body, place, is_locked);
    return PLAZA_OK;
}

plaza_status plaza_command_seat(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "account", "body", "seat", "prop", "locked");
    plaza_json body = plaza_json_optional(&call->body, "body");
    const char *prop = plaza_read_optional_text(&call->body, "prop", PLAZA_PARK_NAME_MAX);
    bool is_locked = plaza_read_flag(&call->body, "locked");
    if (body.value && *prop) plaza_json_fail(&call->body, "needs \"body\" or \"prop\", and not both");
    if (body.value) return seat_on_body(call, &body, is_locked);
    if (*prop) return seat_on_prop(call, prop, is_locked);
    uint32_t seat;
    plaza_status status = find_seat(call, &seat);
    if (status == PLAZA_OK) plaza_riders_stand(call->game->world->bodies, seat);
    return status;
}

void plaza_riding_follow_prop(plaza_game *game, plaza_id prop) {
    plaza_room_bodies *bodies = game->world->bodies;
    const plaza_game_prop *found = plaza_find_prop(game, prop);
    for (uint32_t i = 0; bodies && i < bodies->listed_count; i++) {
        uint32_t seat = bodies->listed[i];
        plaza_world_avatar *avatar = &game->world->avatars[seat];
        if (avatar->posture.target != prop) continue;
        if (found) {
            plaza_movement_set_posture(game->world, avatar, avatar->posture, pose_on(found));
        } else {
            plaza_riders_stand(bodies, seat);
        }
    }
}

plaza_status plaza_command_hand(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "account", "body");
    plaza_room_world *world = call->game->world;
    plaza_json name = plaza_json_optional(&call->body, "body");
    plaza_room_body *body = NULL;
    uint32_t seat;
    plaza_status status = name.value ? plaza_read_body(call, &name, false, &body) : PLAZA_OK;
    if (status == PLAZA_OK) status = find_seat(call, &seat);
    if (status != PLAZA_OK) return status;
    if (body && isinf(body->extent.mass)) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_STATE, "nobody can hold a kinematic body");
    }
    if (body && world->avatars[seat].posture.kind) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_STATE, "only someone on foot can hold a body");
    }
    if (body && body->holder != seat + 1) {
        plaza_pose pose = plaza_room_world_pose(world, world->avatars[seat].session);
        plaza_quat rotation = quat_about(vec3(0, 1, 0), pose.yaw);
        plaza_vec3 hand = plaza_play_hand(world->park, &body->extent, &(plaza_walk){pose.position, .yaw = pose.yaw},
                                          world->avatars[seat].validator.here.gauge.least_scale);
        /* From the chest, the hand then draws it forward as far as a wall lets it. */
        plaza_vec3 chest = vec3(pose.position.x, hand.y, pose.position.z);
        plaza_vec3 depth = quat_rotate(rotation, vec3(0, 0, aabb_size(body->extent.bounds).z / 2));
        if (plaza_world_cast_any(world->park->world, (plaza_probe[]){plaza_probe_point(chest)},
                                 vec3_add(vec3_sub(hand, chest), depth), &(plaza_filter){.time_us = world->now_us})) {
            hand = chest;
        }
        plaza_bodies_place(world->bodies, body, vec3_sub(hand, quat_rotate(rotation, body->extent.center)), rotation,
                           vec3(0, 0, 0), vec3(0, 0, 0));
    }
    plaza_riders_hold(world->bodies, seat, body);
    return PLAZA_OK;
}

plaza_status plaza_command_knock(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "account", "velocity", "seconds");
    plaza_json node = plaza_json_optional(&call->body, "velocity");
    plaza_vec3 velocity = plaza_json_vec3(&node, -PLAZA_PARK_MAX_SPEED, PLAZA_PARK_MAX_SPEED, vec3(0, 0, 0));
    int64_t steps = plaza_read_ms(&call->body, "seconds", 0.5, 3600, 2500) * PLAZA_STEP_HZ / 1000;
    uint32_t seat;
    plaza_status status = find_seat(call, &seat);
    return status == PLAZA_OK ? plaza_riders_knock_down(call->game->world->bodies, seat, velocity, steps, call->error)
                              : status;
}

/* ---- For a room that moves */

json_t *plaza_riding_describe_seat(const plaza_game *game, const plaza_player *player) {
    const plaza_posture *posture = &plaza_player_in_world(game, player)->posture;
    if (posture->kind != PLAZA_SEATED) return NULL;
    const plaza_room_body *body = plaza_bodies_find(game->world->bodies, posture->target);
    const plaza_game_prop *prop = plaza_find_prop(game, posture->target);
    return json_pack("{ss ss* ss* sI sb}", "account", plaza_player_account(player), "body",
                     body ? body->terms.name : NULL, "prop", prop ? prop->name : NULL, "seat",
                     (json_int_t)posture->seat + 1, "locked",
                     game->world->bodies->players[player->session->seat].is_locked);
}

json_t *plaza_riding_describe_hand(const plaza_game *game, const plaza_player *player) {
    const plaza_room_body *held = game->world->bodies ? game->world->bodies->players[player->session->seat].held : NULL;
    return held && *held->terms.name
               ? json_pack("{ss ss}", "account", plaza_player_account(player), "body", held->terms.name)
               : NULL;
}
