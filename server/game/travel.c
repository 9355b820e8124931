#include "server/game/travel.h"

#include "server/game/actions.h"
#include "server/game/attributes.h"
#include "server/game/featured.h"
#include "server/game/granting.h"
#include "server/game/requests.h"
#include "server/game/riding.h"
#include "server/game/subjects.h"
#include "server/game/updates.h"
#include "server/game/venues.h"
#include "server/world/movement.h"

enum { MAX_ROOM_CODE = 63, DEPARTURE_MS = 600, DEPARTURE_PRIORITY = 200 };

/* A teleport's zone events are taken at once, so that the next traveller finds the occupancy up to date. */
static void follow_teleport(plaza_game *game) {
    for (plaza_world_event event; plaza_room_world_poll(game->world, &event);) plaza_venues_cross(game, &event);
}

static plaza_status teleport_player(plaza_game *game, const plaza_player *player, plaza_vec3 position, float yaw,
                                    plaza_error *error) {
    plaza_status status = plaza_room_world_teleport(game->world, player->session, position, yaw, error);
    follow_teleport(game);
    return status;
}

static plaza_status check_destination(const plaza_game *game, const plaza_player *player, uint32_t index,
                                      plaza_error *error) {
    const plaza_park *park = game->world->park;
    if (index >= park->info.venue_count) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the park has no venue %u", index);
    }
    const char *name = park->venues[index].name;
    if (!game->venues[index].setup || !game->venues[index].setup->teleport) {
        return PLAZA_FAIL(error, PLAZA_ERR_REFUSED, "there is no travel to \"%s\"", name);
    }
    return plaza_venue_is_full_for(game, player, index) ? PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "\"%s\" is full", name)
                                                        : PLAZA_OK;
}

plaza_status plaza_request_travel(plaza_request_context *request, uint32_t index) {
    plaza_game *game = request->game;
    plaza_player *player = request->player;
    if (player->travel) return PLAZA_FAIL(request->error, PLAZA_ERR_STATE, "the avatar is about to travel already");
    /* The action has no target, which would tell onlookers where to follow. */
    const plaza_action departure = {"teleport", 0, DEPARTURE_MS, DEPARTURE_PRIORITY, 0, 0, 0};
    plaza_status status = check_destination(game, player, index, request->error);
    if (status == PLAZA_OK) status = plaza_limit_visible_changes(request);
    if (status == PLAZA_OK) {
        status = plaza_actions_play(game, &player->avatar, &departure, plaza_game_now_ms(game), request->error);
    }
    if (status != PLAZA_OK) return status;
    plaza_pending_request *pending = plaza_pending_open(request, PLAZA_DEFAULT_REQUEST_MS, NULL, 0);
    if (!pending) return request->error->status;
    const plaza_timeline *timeline = player->avatar.timeline;
    pending->target = PLAZA_VENUE_ID(index);
    player->travel = pending->id;
    player->departure_ms = PLAZA_MIN(timeline->list[timeline->count - 1].end_ms, pending->deadline_ms);
    return PLAZA_OK;
}

static void arrive(plaza_game *game, plaza_player *player, plaza_pending_request *pending) {
    uint32_t index = (uint32_t)pending->target;
    plaza_error outcome = {0};
    if (check_destination(game, player, index, &outcome) == PLAZA_OK) {
        plaza_pose pose = plaza_movement_scatter(game->world, &game->venues[index].setup->arrival);
        teleport_player(game, player, pose.position, pose.yaw, &outcome);
    }
    plaza_pending_settle(game, pending, &outcome);
}

int64_t plaza_travel_advance(plaza_game *game, plaza_player *player) {
    if (player->turned_away) {
        float yaw =
            plaza_codec_pose(&game->entities->codec, plaza_entities_latest(game->entities, player->avatar.slot)).yaw;
        player->turned_away = false;
        plaza_movement_teleport(game->world, &game->world->avatars[player->session->seat], player->last_outside, yaw,
                                PLAZA__PLACEMENT__REASON__VENUE_FULL);
        follow_teleport(game);
    }
    if (!player->travel) return INT64_MAX;
    if (plaza_game_now_ms(game) < player->departure_ms) return player->departure_ms;
    plaza_pending_request *pending = plaza_pending_find(game, player->travel);
    player->travel = 0;
    if (pending) arrive(game, player, pending);
    return INT64_MAX;
}

/* ---- Commands */

plaza_status plaza_command_venue(plaza_call *call) {
    const plaza_json *body = &call->body;
    PLAZA_JSON_KEYS(body, "name", "capacity", "teleport", "arrival", "attributes", "unset");
    plaza_json name = plaza_json_required(body, "name"), capacity = plaza_json_optional(body, "capacity");
    plaza_json teleport = plaza_json_optional(body, "teleport"), arrival = plaza_json_optional(body, "arrival");
    uint32_t index = plaza_read_venue(call->game, &name), most = plaza_json_count(&capacity, 0, UINT32_MAX, 0);
    bool open = plaza_json_bool(&teleport, false);
    plaza_vec3 position = plaza_json_vec3(&arrival, -PLAZA_PARK_REACH, PLAZA_PARK_REACH, vec3(0, 0, 0));
    if (arrival.value && !plaza_movement_has_room(call->game->world, position)) {
        plaza_json_fail(&arrival, "is outside the park or inside a solid");
    }
    plaza_fields changes;
    plaza_read_attributes(call->game, body, &changes);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);

    plaza_venue_setup *setup = plaza_venue_set_up(call->game, index);
    plaza_status status = setup ? plaza_attributes_set(call->game, &setup->subject, &changes, call->error)
                                : PLAZA_OUT_OF_MEMORY(call->error);
    if (status != PLAZA_OK) return status;
    if (capacity.value) setup->capacity = most;
    if (teleport.value) setup->teleport = open;
    if (arrival.value) setup->arrival.position = position;
    plaza_subject_changed(call->game, &setup->subject);
    call->result = json_pack("{so}", "arrival", plaza_vec3_to_json(setup->arrival.position));
    return PLAZA_OK;
}

plaza_status plaza_command_teleport(plaza_call *call) {
    const plaza_json *body = &call->body;
    PLAZA_JSON_KEYS(body, "account", "position", "venue", "yaw");
    const char *account = plaza_read_required_text(body, "account", PLAZA_MAX_ACCOUNT);
    plaza_json position = plaza_json_optional(body, "position"), venue = plaza_json_optional(body, "venue");
    if (!position.value == !venue.value) plaza_json_fail(body, "needs either \"position\" or \"venue\"");
    plaza_spawn to = {.position = plaza_json_vec3(&position, -1e6, 1e6, vec3(0, 0, 0))};
    uint32_t index = plaza_read_venue(call->game, &venue);
    if (venue.value && plaza_call_status(call) == PLAZA_OK) {
        const plaza_venue_setup *setup = call->game->venues[index].setup;
        to = setup ? setup->arrival : plaza_venue_find_arrival(call->game->world, index);
    }
    to.yaw = (float)plaza_read_number(body, "yaw", -7, 7, to.yaw);
    plaza_player *player;
    plaza_status status = plaza_find_player(call, account, &player);
    return status == PLAZA_OK ? teleport_player(call->game, player, to.position, to.yaw, call->error) : status;
}

/* ---- Portals, and the state that a player carries to another room */

/* What holds in any park. */
static json_t *pack_for_portal(plaza_game *game, const plaza_player *player) {
    json_t *carried = json_pack("{so}", "attributes", plaza_avatar_describe(game, &player->avatar));
    uint64_t party = game->party_of[player - game->players];
    if (party) json_object_set_new(carried, "party", json_integer((json_int_t)party));
    if (player->has_entered) {
        json_object_set_new(carried, "position", plaza_vec3_to_json(plaza_avatar_position(game, &player->avatar)));
    }
    return carried;
}

json_t *plaza_pack_carried_state(plaza_game *game, const plaza_player *player) {
    json_t *carried = pack_for_portal(game, player);
    json_object_update_new(carried, json_pack("{so* so* so*}", "movement", plaza_granting_describe(game, player),
                                              "seat", plaza_riding_describe_seat(game, player), "hand",
                                              plaza_riding_describe_hand(game, player)));
    return carried;
}

void plaza_game_set_carried_state(plaza_game *game, const char *account, json_t *carried) {
    json_object_set(game->carried_states, account, carried);
}

/* One attribute at a time, so that only the attributes that this park does not define are lost. */
void plaza_unpack_carried_state(plaza_game *game, plaza_player *player) {
    json_t *carried = json_object_get(game->carried_states, plaza_player_account(player));
    json_t *attributes = json_object_get(carried, "attributes");
    for (void *at = json_object_iter(attributes); at; at = json_object_iter_next(attributes, at)) {
        plaza_json_document document = {
            .root = json_pack("{s{sO}}", "attributes", json_object_iter_key(at), json_object_iter_value(at))};
        plaza_fields change;
        plaza_read_attributes(game, PLAZA_JSON_ROOT(document), &change);
        if (plaza_json_close(&document) == PLAZA_OK) plaza_attributes_set(game, &player->avatar.subject, &change, NULL);
    }
    plaza_party_join(game, player, (uint64_t)json_integer_value(json_object_get(carried, "party")));
    plaza_replay(game, plaza_command_movement, json_object_get(carried, "movement"));
    player->carried = json_incref(carried);
    player->has_moved = carried != NULL;
    json_object_del(game->carried_states, plaza_player_account(player));
}

void plaza_unpack_on_entry(plaza_game *game, plaza_player *player) {
    plaza_replay(game, plaza_command_seat, json_object_get(player->carried, "seat"));
    plaza_replay(game, plaza_command_hand, json_object_get(player->carried, "hand"));
    json_decref(player->carried);
    player->carried = NULL;
}

plaza_status plaza_portal_check(const plaza_game *game, const char *park, plaza_error *error) {
    const plaza_portal_targets *targets = game->config.portals;
    if (targets->is_directory_down) return PLAZA_FAIL(error, PLAZA_ERR_STORE, "the fleet's Redis cannot be reached");
    if (!targets->parks || json_object_get(targets->parks, park)) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_STATE, "this server has no park \"%s\"; see --parks and --fleet", park);
}

plaza_status plaza_command_portal(plaza_call *call) {
    plaza_game *game = call->game;
    PLAZA_JSON_KEYS(&call->body, "account", "park", "room_code", "friend");
    const char *account = plaza_read_required_text(&call->body, "account", PLAZA_MAX_ACCOUNT);
    const char *park = plaza_read_required_text(&call->body, "park", PLAZA_PARK_NAME_MAX);
    const char *code = plaza_read_optional_text(&call->body, "room_code", MAX_ROOM_CODE);
    const char *friend = plaza_read_optional_text(&call->body, "friend", PLAZA_MAX_ACCOUNT);
    plaza_player *player;
    plaza_status status = plaza_find_player(call, account, &player);
    if (status == PLAZA_OK) status = plaza_portal_check(game, park, call->error);
    if (status != PLAZA_OK) return status;
    json_t *portal =
        json_pack("{ss s{ss ss* ss*} so}", "account", account, "portal", "park", park, "code", *code ? code : NULL,
                  "friend", *friend ? friend : NULL, "carried", pack_for_portal(game, player));
    return json_array_append_new(game->outbound, portal) == 0 ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(call->error);
}
