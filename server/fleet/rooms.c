#include "server/fleet/rooms.h"

#include <stdlib.h>
#include <string.h>

#include "server/game/rules.h"

enum { KEEP_S = 30 * 86400, EXPECTED_US = 30000000 };

/* ---- Opening and closing */

static void destroy(plaza_room *room) {
    plaza_checkpoints_release(&room->checkpoints);
    plaza_game_destroy(room->game);
    plaza_replication_release(&room->replication);
    plaza_room_world_release(&room->world);
    plaza_sessions_release(&room->sessions);
    json_decref(room->parties);
    json_decref(room->expected);
    free(room);
}

static plaza_room *create(plaza_fleet *fleet, const plaza_room_spec *spec) {
    plaza_room *room = calloc(1, sizeof *room);
    if (!room) return NULL;
    room->fleet = fleet;
    room->hosted = spec->hosted;
    room->is_permanent = spec->is_permanent;
    room->used_us = fleet->now_us;
    room->parties = json_object();
    plaza_text_copy(room->id, sizeof room->id, spec->id);
    plaza_text_copy(room->code, sizeof room->code, spec->code ? spec->code : "");
    plaza_room_config config = fleet->config.room;
    config.max_clients = spec->size;
    plaza_game_config game = fleet->config.game;
    game.room_id = plaza_room_id(room);
    randombytes_buf(&game.seed, sizeof game.seed);
    if (plaza_sessions_init(&room->sessions, fleet->context, &config) &&
        plaza_room_world_init(&room->world, &room->sessions, &spec->hosted->level) &&
        plaza_replication_init(&room->replication, &room->sessions, &room->world.frame)) {
        room->game = plaza_game_create(&room->world, &room->replication, &game);
    }
    room->sessions.room_id = strtoull(room->id, NULL, 16);
    if (room->game && room->parties) return room;
    destroy(room);
    return NULL;
}

plaza_status plaza_rooms_open(plaza_fleet *fleet, const plaza_room_spec *spec, plaza_room **out, plaza_error *error) {
    plaza_room *room = *out = create(fleet, spec), **end = &fleet->rooms;
    if (!room) return PLAZA_OUT_OF_MEMORY(error);
    while (*end) end = &(*end)->next;
    *end = room;
    plaza_rooms_apply_rates(fleet);
    if (spec->is_stand_in) {
        room->state = PLAZA_ROOM_STAND_IN;
        plaza_game_quiesce(room->game, false);
        return PLAZA_OK;
    }
    plaza_checkpoints_config config = {.game = room->game,
                                       .channel = &fleet->saves,
                                       .name = spec->is_permanent ? plaza_room_park_name(room) : room->id,
                                       .keep_s = spec->is_permanent ? 0 : KEEP_S,
                                       .handoff = spec->handoff,
                                       .is_fresh = fleet->config.fresh_room};
    plaza_status status =
        *room->hosted->rules ? plaza_read_script(room->hosted->rules, &config.script, error) : PLAZA_OK;
    plaza_checkpoints_open(&room->checkpoints, &config);
    if (!spec->is_permanent) { /* People can meet without rules, but not without a room. */
        if (status != PLAZA_OK) {
            PLAZA_FLEET_LOG(fleet, PLAZA_LOG_ERROR, "room %s has no rules: %s", room->id, error->message);
        }
        return PLAZA_OK;
    }
    room->state = PLAZA_ROOM_OPEN;
    return status == PLAZA_OK ? plaza_checkpoints_await_opening(&room->checkpoints, fleet->now_us, error) : status;
}

static void finish_opening(plaza_room *room) {
    plaza_checkpoints *checkpoints = &room->checkpoints;
    room->state = PLAZA_ROOM_OPEN;
    room->expected = checkpoints->people;
    room->expected_until_us = room->fleet->now_us + EXPECTED_US;
    checkpoints->people = NULL;
    if (checkpoints->failure.status != PLAZA_OK) {
        PLAZA_FLEET_LOG(room->fleet, PLAZA_LOG_ERROR, "room %s opens empty, since its save cannot be read: %s",
                        room->id, checkpoints->failure.message);
    }
    PLAZA_FLEET_LOG(room->fleet, PLAZA_LOG_INFO, "%s room %s of \"%s\"",
                    checkpoints->was_saved && room->fleet->directory ? "took over" : "opened", room->id,
                    plaza_room_park_name(room));
}

void plaza_room_abandon(plaza_room *room, bool erase) {
    plaza_checkpoints_abandon(&room->checkpoints, erase);
    plaza_game_quiesce(room->game, true);
    room->state = PLAZA_ROOM_EMPTYING;
}

static void report_rules(const plaza_room *room, const plaza_error *outcome) {
    const char *of = *room->id ? " of room " : "";
    if (outcome->status != PLAZA_OK) {
        PLAZA_FLEET_LOG(room->fleet, PLAZA_LOG_ERROR, "the rules%s%s %s: %s", of, room->id,
                        room->is_reloading ? "stay as they were" : "have not started", outcome->message);
    } else if (room->is_reloading) {
        PLAZA_FLEET_LOG(room->fleet, PLAZA_LOG_INFO, "reloaded the rules%s%s", of, room->id);
    }
}

void plaza_rooms_advance(plaza_fleet *fleet) {
    for (plaza_room **cursor = &fleet->rooms, *room; (room = *cursor);) {
        plaza_error outcome;
        if (plaza_game_poll_load(room->game, &outcome)) report_rules(room, &outcome);
        plaza_checkpoints_advance(&room->checkpoints, fleet->now_us);
        if (room->state == PLAZA_ROOM_RESTORING && room->checkpoints.phase == PLAZA_CHECKPOINTS_RUNNING &&
            !plaza_game_is_starting(room->game)) {
            finish_opening(room);
        }
        if (room->expected && fleet->now_us >= room->expected_until_us) {
            json_decref(room->expected);
            room->expected = NULL;
        }
        /* The store must have given back every job of the room's. */
        if (room->state == PLAZA_ROOM_EMPTYING && plaza_sessions_are_gone(&room->sessions) &&
            !plaza_game_is_busy(room->game) && plaza_checkpoints_are_over(&room->checkpoints)) {
            PLAZA_FLEET_LOG(fleet, PLAZA_LOG_INFO, "closed room %s", room->id);
            *cursor = room->next;
            destroy(room);
        } else {
            cursor = &room->next;
        }
    }
}

void plaza_rooms_release(plaza_fleet *fleet) {
    for (plaza_room *room; (room = fleet->rooms); destroy(room)) fleet->rooms = room->next;
}

/* ---- All of them */

plaza_room *plaza_rooms_find(const plaza_fleet *fleet, const char *id) {
    plaza_room *room = fleet->rooms;
    while (room && strcmp(room->id, id) != 0) room = room->next;
    return room;
}

plaza_room *plaza_rooms_find_account(const plaza_fleet *fleet, const char *account, plaza_session **session) {
    FOR_EACH_ROOM(room, fleet) {
        plaza_session *found =
            account && room->state == PLAZA_ROOM_OPEN ? plaza_sessions_find(&room->sessions, account) : NULL;
        if (session) *session = found;
        if (found) return room;
    }
    return NULL;
}

bool plaza_identity_matches(const plaza_identity *identity, const char *account, const char *session_id) {
    return strcmp(identity->account, account) == 0 &&
           (!session_id || strcmp(plaza_hex_of(identity->session_id).text, session_id) == 0);
}

bool plaza_rooms_expel(const plaza_fleet *fleet, const char *account, const char *session_id, plaza_status reason,
                       const char *why) {
    bool expelled = false;
    FOR_EACH_ROOM(room, fleet) {
        plaza_session *session = plaza_sessions_find(&room->sessions, account);
        if (!session || !plaza_identity_matches(&session->identity, account, session_id)) continue;
        plaza_session_expel(session, reason, why);
        expelled = true;
    }
    return expelled;
}

uint32_t plaza_rooms_count_clients(const plaza_fleet *fleet) {
    uint32_t clients = 0;
    FOR_EACH_ROOM(room, fleet) clients += room->sessions.count;
    return clients;
}

plaza_game_stats plaza_rooms_game_stats(const plaza_fleet *fleet) {
    plaza_game_stats sum = {0};
    FOR_EACH_ROOM(room, fleet) {
        const plaza_game_stats game = plaza_game_get_stats(room->game);
        sum = (plaza_game_stats){sum.unsettled + game.unsettled, sum.waiting_events + game.waiting_events,
                                 sum.script_bytes + game.script_bytes, PLAZA_MAX(sum.backlog_ms, game.backlog_ms)};
    }
    return sum;
}

void plaza_rooms_apply_rates(const plaza_fleet *fleet) {
    FOR_EACH_ROOM(room, fleet)
        plaza_sessions_set_rates(&room->sessions, plaza_shed_rates(fleet->wanted_rates, fleet->overload));
}

void plaza_rooms_reload_rules(const plaza_fleet *fleet) {
    FOR_EACH_ROOM(room, fleet) {
        if (!*room->hosted->rules || room->state == PLAZA_ROOM_STAND_IN) continue;
        json_t *script = NULL;
        plaza_error error;
        room->is_reloading = true;
        if (plaza_read_script(room->hosted->rules, &script, &error) == PLAZA_OK) {
            plaza_checkpoints_load_script(&room->checkpoints, script);
        } else {
            report_rules(room, &error);
        }
    }
}
