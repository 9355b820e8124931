#include "server/game/venues.h"

#include <stdlib.h>

#include "server/game/attributes.h"
#include "server/game/causes.h"
#include "server/game/event_queue.h"
#include "server/game/updates.h"
#include "server/world/movement.h"

enum { OCCUPANCY_INTERVAL_MS = 2000, ARRIVAL_TRIES = 200 };
#define ARRIVAL_RADIUS 1.0F
#define GOLDEN_ANGLE 2.39996323F

uint32_t plaza_read_venue(const plaza_game *game, const plaza_json *node) {
    if (!node->value) return 0;
    const char *name = plaza_json_string(node, "");
    uint32_t index = plaza_park_find_venue(game->world->park, name);
    if (index != PLAZA_NO_VENUE) return index;
    plaza_json_fail(node, "the park has no venue \"%s\"", name);
    return 0;
}

plaza_spawn plaza_venue_find_arrival(const plaza_room_world *world, uint32_t index) {
    const plaza_venue *venue = &world->park->venues[index];
    const plaza_park_fixture *zone = plaza_park_first_zone(world->level->park, index);
    plaza_vec3 middle = venue->position, place;
    if (zone) middle = vec3(aabb_center(zone->reach).x, middle.y, aabb_center(zone->reach).z);
    for (int try = 0; try < ARRIVAL_TRIES; try++) {
        float angle = venue->yaw + GOLDEN_ANGLE * (float)try;
        place = vec3_add_scaled(middle, vec3(sinf(angle), 0, cosf(angle)), sqrtf((float)try));
        if (plaza_movement_has_room(world, place)) break;
    }
    return (plaza_spawn){place, plaza_wrap_angle(venue->yaw + PLAZA_PI), .radius = ARRIVAL_RADIUS};
}

plaza_venue_setup *plaza_venue_set_up(plaza_game *game, uint32_t index) {
    if (game->venues[index].setup) return game->venues[index].setup;
    plaza_venue_setup *setup = game->venues[index].setup = calloc(1, sizeof *setup);
    if (!setup) return NULL;
    setup->subject.id = PLAZA_VENUE_ID(index);
    setup->arrival = plaza_venue_find_arrival(game->world, index);
    plaza_subject_changed(game, &setup->subject);
    return setup;
}

void plaza_venues_release(plaza_game *game) {
    for (uint32_t i = 0; game->venues && i < game->world->park->info.venue_count; i++) {
        if (game->venues[i].setup) plaza_subject_release(&game->venues[i].setup->subject);
        free(game->venues[i].setup);
    }
    plaza_free(NULL, game->venues);
}

void plaza_venues_advance(plaza_game *game) {
    if (plaza_game_now_ms(game) < game->occupancy_ms) return;
    game->occupancy_ms = plaza_game_now_ms(game) + OCCUPANCY_INTERVAL_MS;
    for (uint32_t i = 0; i < game->world->park->info.venue_count; i++) {
        plaza_venue_setup *setup = game->venues[i].setup;
        if (!setup || setup->shown_occupancy == game->venues[i].occupancy) continue;
        Plaza__Post entry = PLAZA__POST__INIT;
        entry.kind = PLAZA__POST__KIND__OCCUPANCY;
        entry.index = i;
        entry.count = setup->shown_occupancy = game->venues[i].occupancy;
        plaza_global_state_set(&game->world->global_state, &setup->occupancy_entry, &entry,
                               &game->world->park->venues[i].position);
    }
}

/* ---- Entering and exiting */

/* Whether any of the player's first `count` zones belongs to the venue. */
static bool is_within(const plaza_player *player, uint32_t count, uint32_t venue) {
    for (uint32_t i = 0; i < count; i++) {
        if (player->zones[i].venue == venue) return true;
    }
    return false;
}

bool plaza_venue_is_full_for(const plaza_game *game, const plaza_player *player, uint32_t index) {
    const plaza_game_venue *venue = &game->venues[index];
    return venue->setup && venue->setup->capacity && venue->occupancy >= venue->setup->capacity &&
           !is_within(player, player->zone_count, index);
}

const char *plaza_venue_crossed(const plaza_game *game, const plaza_player *player, uint32_t venue, uint32_t others) {
    return venue == PLAZA_NO_VENUE || is_within(player, others, venue) ? NULL : game->world->park->venues[venue].name;
}

/* Queues a zone's event. Returns whether the player crosses a venue's edge, as plaza_venue_crossed decides. */
static bool report(plaza_game *game, const plaza_player *player, plaza_event_kind kind,
                   struct plaza_zone_presence presence, uint32_t others) {
    const char *zone = game->world->park->fixtures[presence.zone].spec.name;
    const char *venue = plaza_venue_crossed(game, player, presence.venue, others);
    game->changed |= plaza_rules_handle(game, PLAZA_ON_EXIT); /* A checkpoint has everyone's exits. */
    if (player->joined && plaza_events_wanted(game, kind)) {
        json_t *event = json_pack("{ss ss ss*}", "account", plaza_player_account(player), "zone", zone, "venue", venue);
        plaza_cause cause = kind == PLAZA_ON_EXIT ? presence.exit : 0;
        plaza_events_add(game, (plaza_queued_event){event, .kind = kind, .cause = cause});
    }
    return venue != NULL;
}

static void enter_zone(plaza_game *game, plaza_player *player, uint32_t zone, const plaza_vec3 *from) {
    struct plaza_zone_presence presence = {zone, game->world->park->fixtures[zone].spec.venue,
                                           plaza_cause_create(game)};
    if (from && presence.venue != PLAZA_NO_VENUE && plaza_venue_is_full_for(game, player, presence.venue)) {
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

void plaza_venues_cross(plaza_game *game, const plaza_world_event *event) {
    plaza_player *player = &game->players[event->seat];
    if (event->kind == PLAZA_AVATAR_ENTERED_ZONE) {
        enter_zone(game, player, event->zone, event->walked ? &event->from : NULL);
    } else {
        exit_zone(game, player, event->zone);
    }
    if (game->world->park->has_patches) plaza_show_scale(game, player);
    uint32_t *venue = &game->venue_of[player - game->players];
    *venue = PLAZA_NO_VENUE;
    for (uint32_t i = player->zone_count; i > 0 && *venue == PLAZA_NO_VENUE; i--) *venue = player->zones[i - 1].venue;
}

void plaza_venues_report_enters(plaza_game *game, const plaza_player *player) {
    for (uint32_t i = 0; i < player->zone_count; i++) report(game, player, PLAZA_ON_ENTER, player->zones[i], i);
}

void plaza_venues_report_exits(plaza_game *game, const plaza_player *player) {
    for (uint32_t i = player->zone_count; i > 0; i--) report(game, player, PLAZA_ON_EXIT, player->zones[i - 1], i - 1);
}
