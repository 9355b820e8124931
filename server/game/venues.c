#include "server/game/venues.h"

#include <stdlib.h>

#include "server/game/actions.h"
#include "server/game/attributes.h"
#include "server/game/causes.h"
#include "server/game/event_queue.h"
#include "server/game/players.h"
#include "server/game/requests.h"
#include "server/game/rules.h"
#include "server/game/updates.h"
#include "server/world/control.h"
#include "server/world/movement.h"

enum { OCCUPANCY_INTERVAL_MS = 2000, DEPARTURE_MS = 600, DEPARTURE_PRIORITY = 200, ARRIVAL_TRIES = 200 };
#define ARRIVAL_RADIUS 1.0F
#define GOLDEN_ANGLE 2.39996323F

uint32_t plaza_read_venue(const plaza_game *game, const plaza_json *node) {
    if (!node->value) return 0;
    const char *name = plaza_json_string(node, "");
    uint32_t index = plaza_park_find_venue(game->room->park, name);
    if (index != PLAZA_NO_VENUE) return index;
    plaza_json_fail(node, "the park has no venue \"%s\"", name);
    return 0;
}

/* The free place that is nearest to the middle of the venue's first zone, facing the venue. */
static plaza_spawn find_arrival(const plaza_room *room, uint32_t index) {
    const plaza_venue *venue = &room->park->venues[index];
    const plaza_park_fixture *zone = plaza_park_first_zone(room->park, index);
    plaza_vec3 middle = venue->position, place;
    if (zone) middle = vec3(aabb_center(zone->reach).x, middle.y, aabb_center(zone->reach).z);
    for (int try = 0; try < ARRIVAL_TRIES; try++) {
        float angle = venue->yaw + GOLDEN_ANGLE * (float)try;
        place = vec3_add_scaled(middle, vec3(sinf(angle), 0, cosf(angle)), sqrtf((float)try));
        if (plaza_movement_has_room(room, place)) break;
    }
    return (plaza_spawn){place, plaza_wrap_angle(venue->yaw + PLAZA_PI), .radius = ARRIVAL_RADIUS};
}

plaza_venue_setup *plaza_venue_set_up(plaza_game *game, uint32_t index) {
    if (game->venues[index].setup) return game->venues[index].setup;
    plaza_venue_setup *setup = game->venues[index].setup = calloc(1, sizeof *setup);
    if (!setup) return NULL;
    setup->subject.id = PLAZA_VENUE_ID(index);
    setup->arrival = find_arrival(game->room, index);
    plaza_subject_changed(game, &setup->subject);
    return setup;
}

void plaza_venues_release(plaza_game *game) {
    for (uint32_t i = 0; game->venues && i < game->room->park->info.venue_count; i++) {
        if (game->venues[i].setup) plaza_subject_release(&game->venues[i].setup->subject);
        free(game->venues[i].setup);
    }
    plaza_free(NULL, game->venues);
}

void plaza_venues_advance(plaza_game *game) {
    if (plaza_game_now_ms(game) < game->occupancy_ms) return;
    game->occupancy_ms = plaza_game_now_ms(game) + OCCUPANCY_INTERVAL_MS;
    for (uint32_t i = 0; i < game->room->park->info.venue_count; i++) {
        plaza_venue_setup *setup = game->venues[i].setup;
        if (!setup || setup->shown_occupancy == game->venues[i].occupancy) continue;
        Plaza__Post entry = PLAZA__POST__INIT;
        entry.kind = PLAZA__POST__KIND__OCCUPANCY;
        entry.index = i;
        entry.count = setup->shown_occupancy = game->venues[i].occupancy;
        plaza_global_state_set(&game->room->global_state, &setup->occupancy_entry, &entry,
                               &game->room->park->venues[i].position);
    }
}

/* ---- Coming and going */

/* Whether any of its first so many zones belongs to the venue. */
static bool is_within(const plaza_player *player, uint32_t count, uint32_t venue) {
    for (uint32_t i = 0; i < count; i++) {
        if (player->zones[i].venue == venue) return true;
    }
    return false;
}

static bool is_full_for(const plaza_game *game, const plaza_player *player, uint32_t index) {
    const plaza_game_venue *venue = &game->venues[index];
    return venue->setup && venue->setup->capacity && venue->occupancy >= venue->setup->capacity &&
           !is_within(player, player->zone_count, index);
}

/* `others` counts its first zones, which do not include this one. Returns whether it crosses the edge of a venue. */
static bool report(plaza_game *game, const plaza_player *player, plaza_event_kind kind,
                   struct plaza_zone_presence presence, uint32_t others) {
    const plaza_park *park = game->room->park;
    bool of_venue = presence.venue != PLAZA_NO_VENUE && !is_within(player, others, presence.venue);
    game->changed |= plaza_rules_handle(game, PLAZA_ON_EXIT); /* A checkpoint has everyone's exits. */
    if (player->joined && plaza_events_wanted(game, kind)) {
        plaza_events_add_caused(game, kind, kind == PLAZA_ON_EXIT ? presence.exit : 0,
                                json_pack("{ss ss ss*}", "account", plaza_player_account(player), "zone",
                                          park->fixtures[presence.zone].spec.name, "venue",
                                          of_venue ? park->venues[presence.venue].name : NULL));
    }
    return of_venue;
}

static void enter_zone(plaza_game *game, plaza_player *player, uint32_t zone, const plaza_vec3 *from) {
    struct plaza_zone_presence presence = {zone, game->room->park->fixtures[zone].spec.venue, plaza_cause_create(game)};
    if (from && presence.venue != PLAZA_NO_VENUE && is_full_for(game, player, presence.venue)) {
        if (!player->turned_away) player->last_outside = *from;
        player->turned_away = true;
        plaza_player_wake(game, player, plaza_game_now_ms(game));
        return;
    }
    if (report(game, player, PLAZA_ON_ENTER, presence, player->zone_count)) game->venues[presence.venue].occupancy++;
    player->zones[player->zone_count++] = presence;
}

static void exit_zone(plaza_game *game, plaza_player *player, uint32_t zone) {
    uint32_t at = 0;
    while (at < player->zone_count && player->zones[at].zone != zone) at++;
    if (at == player->zone_count) return;
    struct plaza_zone_presence presence = player->zones[at];
    memmove(&player->zones[at], &player->zones[at + 1], (--player->zone_count - at) * sizeof presence);
    if (report(game, player, PLAZA_ON_EXIT, presence, player->zone_count)) game->venues[presence.venue].occupancy--;
}

void plaza_venues_cross(plaza_game *game, plaza_player *player, uint32_t zone, bool entered, const plaza_vec3 *from) {
    if (entered) {
        enter_zone(game, player, zone, from);
    } else {
        exit_zone(game, player, zone);
    }
    uint32_t *venue = &game->venue_of[player - game->players];
    *venue = PLAZA_NO_VENUE;
    for (uint32_t i = player->zone_count; i > 0 && *venue == PLAZA_NO_VENUE; i--) {
        *venue = player->zones[i - 1].venue;
    }
}

void plaza_venues_report_enters(plaza_game *game, const plaza_player *player) {
    for (uint32_t i = 0; i < player->zone_count; i++) report(game, player, PLAZA_ON_ENTER, player->zones[i], i);
}

void plaza_venues_report_exits(plaza_game *game, const plaza_player *player) {
    for (uint32_t i = player->zone_count; i > 0; i--) {
        report(game, player, PLAZA_ON_EXIT, player->zones[i - 1], i - 1);
    }
}

/* ---- Travel */

static plaza_status check_destination(const plaza_game *game, const plaza_player *player, uint32_t index,
                                      plaza_error *error) {
    const plaza_park *park = game->room->park;
    if (index >= park->info.venue_count) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the park has no venue %u", index);
    }
    const char *name = park->venues[index].name;
    if (!game->venues[index].setup || !game->venues[index].setup->teleport) {
        return PLAZA_FAIL(error, PLAZA_ERR_REFUSED, "there is no travel to \"%s\"", name);
    }
    return is_full_for(game, player, index) ? PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "\"%s\" is full", name) : PLAZA_OK;
}

plaza_status plaza_ask_travel(plaza_request_context *request, uint32_t index) {
    plaza_game *game = request->game;
    plaza_player *player = request->player;
    if (player->travel) return PLAZA_FAIL(request->error, PLAZA_ERR_STATE, "the avatar is about to travel already");
    /* The action has no target, which would tell onlookers where to follow. */
    const plaza_action departure = {"teleport", 0, DEPARTURE_MS, DEPARTURE_PRIORITY, 0, 0, 0};
    plaza_status status = check_destination(game, player, index, request->error);
    if (status == PLAZA_OK) status = plaza_request_limit_visible(request);
    if (status == PLAZA_OK) {
        status = plaza_actions_play(game, &player->avatar, &departure, plaza_game_now_ms(game), request->error);
    }
    if (status != PLAZA_OK) return status;
    plaza_pending_request *pending = plaza_pending_open(request, PLAZA_USUAL_ASK_MS, NULL, 0);
    if (!pending) return request->error->status;
    const plaza_timeline *timeline = player->avatar.timeline;
    pending->target = PLAZA_VENUE_ID(index);
    player->travel = pending->id;
    player->departure_ms = PLAZA_MIN(timeline->list[timeline->count - 1].end_ms, pending->deadline_ms);
    return PLAZA_OK;
}

static void arrive(plaza_game *game, plaza_player *player, plaza_pending_request *pending) {
    uint32_t index = (uint32_t)pending->target;
    plaza_error error;
    plaza_status status = check_destination(game, player, index, &error);
    if (status == PLAZA_OK) {
        plaza_pose pose = plaza_movement_scatter(game->room, &game->venues[index].setup->arrival);
        status = plaza_room_teleport(game->room, plaza_player_account(player), pose.position, pose.yaw, &error);
    }
    if (status == PLAZA_OK) {
        plaza_pending_succeed(game, pending, NULL);
    } else {
        plaza_pending_fail(game, pending, status, error.message);
    }
}

int64_t plaza_travel_advance(plaza_game *game, plaza_player *player) {
    if (player->turned_away) {
        const plaza_entities *entities = &game->room->entities;
        float yaw = plaza_codec_pose(&entities->codec, plaza_entities_latest(entities, player->avatar.slot)).yaw;
        player->turned_away = false;
        plaza_movement_teleport(game->room, player->session, player->last_outside, yaw,
                                PLAZA__PLACEMENT__REASON__VENUE_FULL);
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
    if (arrival.value && !plaza_movement_has_room(call->game->room, position)) {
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
    plaza_json yaw = plaza_json_optional(body, "yaw");
    if (!position.value == !venue.value) plaza_json_fail(body, "needs either \"position\" or \"venue\"");
    plaza_spawn to = {.position = plaza_json_vec3(&position, -1e6, 1e6, vec3(0, 0, 0))};
    uint32_t index = plaza_read_venue(call->game, &venue);
    if (venue.value && plaza_call_status(call) == PLAZA_OK) {
        const plaza_venue_setup *setup = call->game->venues[index].setup;
        to = setup ? setup->arrival : find_arrival(call->game->room, index);
    }
    to.yaw = (float)plaza_json_number(&yaw, -7, 7, to.yaw);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    return plaza_room_teleport(call->game->room, account, to.position, to.yaw, call->error);
}
