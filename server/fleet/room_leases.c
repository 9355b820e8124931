#include "server/fleet/room_leases.h"

enum {
    LEAST_QUIESCING_US = 3000000,
    LONE_WAIT_US = 1000000,
    MOST_BYTES_LEAVING = 128000000,
    SENT_ON_PER_TICK = 12, /* Redirects by the whole server, few enough for the next server to keep up. */
};

plaza_server_address plaza_address_from_json(const json_t *object) {
    static const char *const keys[PLAZA_TRANSPORT_KINDS] = {"address", "url"};
    plaza_server_address server = {0};
    for (size_t kind = 0; kind < PLAZA_TRANSPORT_KINDS; kind++) {
        const char *text = plaza_text_at(object, keys[kind]);
        if (text) plaza_text_copy(server.addresses[kind], sizeof *server.addresses, text);
    }
    return server;
}

const plaza_server_address *plaza_leases_other_server(plaza_fleet *fleet) {
    const plaza_server_list *known = &fleet->context->servers;
    return known->count > 1 ? &known->list[1 + plaza_random_below(&fleet->random, known->count - 1)] : NULL;
}

/* ---- Taking and giving up */

static void on_fetched(void *context, const json_t *operation, json_t *reply) {
    plaza_fleet *fleet = context;
    const char *id = plaza_text_at(operation, "room"), *park = plaza_text_at(reply, "park");
    json_object_del(fleet->fetching, id);
    if (!park) return;
    plaza_error error = {PLAZA_ERR_CONFIG, 0, "this server lacks its park, or the places for it"};
    double size = json_number_value(json_object_get(reply, "size"));
    bool fits = size >= 1 && size <= fleet->config.room.max_clients;
    const plaza_room_spec spec = {plaza_catalog_find(fleet->config.catalog, park), id, plaza_text_at(reply, "code"),
                                  fits ? (uint32_t)size : 0, .handoff = plaza_text_at(reply, "state")};
    if (!spec.hosted || !fits || plaza_rooms_open(fleet, &spec, &(plaza_room *){0}, &error) != PLAZA_OK) {
        PLAZA_FLEET_LOG(fleet, PLAZA_LOG_ERROR, "cannot open room %s: %s", id, error.message);
    }
}

plaza_room *plaza_leases_take(plaza_fleet *fleet, const char *id) {
    plaza_room *room = plaza_rooms_find(fleet, id);
    if (room || json_object_get(fleet->fetching, id) || json_object_set_new(fleet->fetching, id, json_true()) != 0) {
        return room;
    }
    if (!plaza_directory_call(fleet->directory, json_pack("{ss ss}", "op", "fetch", "room", id), on_fetched, fleet)) {
        json_object_del(fleet->fetching, id);
    }
    return NULL;
}

static bool is_unsaved(const plaza_room *room) {
    return room->state == PLAZA_ROOM_QUIESCING || room->state == PLAZA_ROOM_SAVING ||
           (room->state == PLAZA_ROOM_OPEN && !plaza_checkpoints_are_current(&room->checkpoints));
}

uint32_t plaza_leases_unsaved_rooms(const plaza_fleet *fleet) {
    uint32_t count = fleet->unsaved_rooms;
    FOR_EACH_ROOM(room, fleet) count += is_unsaved(room);
    return count;
}

void plaza_leases_give_up(plaza_room *room, bool is_closed) {
    if (room->state >= PLAZA_ROOM_MOVING) return;
    room->fleet->unsaved_rooms += room->fleet->is_stopping && !is_closed && is_unsaved(room);
    room->forward = room->fleet->config.address; /* Each of its people asks this server where it belongs now. */
    plaza_room_abandon(room, is_closed);
}

/* ---- Moving */

static void on_moved(void *context, const json_t *operation, json_t *reply) {
    plaza_room *room = context;
    const char *address = plaza_text_at(reply, "address");
    (void)operation;
    room->state = PLAZA_ROOM_EMPTYING;
    room->fleet->rooms_moved += address != NULL;
    room->forward = plaza_address_from_json(reply);
    PLAZA_FLEET_LOG(room->fleet, address ? PLAZA_LOG_INFO : PLAZA_LOG_WARN, "room %s %s%s", room->id,
                    address ? "moves to " : "waits in the store, since no server has the places for it",
                    address ? address : "");
}

/* A replacement may be a moment late, and another server may be in doubt or overloaded for longer. */
static bool is_time_to_move(const plaza_room *room) {
    const plaza_fleet *fleet = room->fleet;
    int64_t wait_us = fleet->server_count > 1 ? (int64_t)fleet->config.drain_s * 1000000 / 3 : LONE_WAIT_US;
    return fleet->is_stopping &&
           (room->movable || fleet->now_us - fleet->stopping_since_us >= wait_us || room->sessions.count == 0);
}

/* A room takes no requests while it waits to be saved, so large ones take turns. */
static bool may_quiesce(const plaza_fleet *fleet) {
    size_t bytes = 0;
    FOR_EACH_ROOM(room, fleet) {
        bool is_leaving = room->state == PLAZA_ROOM_QUIESCING || room->state == PLAZA_ROOM_SAVING;
        if (is_leaving) bytes += plaza_game_get_stats(room->game).script_bytes;
    }
    return bytes < MOST_BYTES_LEAVING;
}

static void step_move(plaza_room *room) {
    plaza_fleet *fleet = room->fleet;
    if (room->state == PLAZA_ROOM_OPEN && is_time_to_move(room) && may_quiesce(fleet)) {
        plaza_game_quiesce(room->game, true);
        room->state = PLAZA_ROOM_QUIESCING;
        room->deadline_us = PLAZA_MAX(fleet->now_us + LEAST_QUIESCING_US,
                                      fleet->stopping_since_us + plaza_settling_us(fleet->config.drain_s));
    } else if (room->state == PLAZA_ROOM_QUIESCING &&
               (!plaza_game_is_busy(room->game) || fleet->now_us >= room->deadline_us)) {
        plaza_checkpoints_finish(&room->checkpoints, room->expected);
        room->state = PLAZA_ROOM_SAVING;
    } else if (room->state == PLAZA_ROOM_SAVING && plaza_checkpoints_are_over(&room->checkpoints) &&
               plaza_directory_call_until_done(fleet->directory, json_pack("{ss ss}", "op", "move", "room", room->id),
                                               on_moved, room)) {
        room->state = PLAZA_ROOM_MOVING;
        fleet->unsaved_rooms += room->checkpoints.failure.status != PLAZA_OK;
    }
}

void plaza_leases_advance(plaza_fleet *fleet) {
    uint32_t left = SENT_ON_PER_TICK;
    FOR_EACH_ROOM(room, fleet) {
        step_move(room);
        if (room->state != PLAZA_ROOM_EMPTYING) continue;
        FOR_EACH_SESSION(session, &room->sessions) {
            const plaza_server_address *to =
                *room->forward.addresses[PLAZA_ENET] ? &room->forward : plaza_leases_other_server(fleet);
            if (!to) {
                plaza_session_end(session, PLAZA_ERR_SERVER_STOPPED, PLAZA_SHUTDOWN_WHY);
            } else if (left > 0) {
                plaza_session_move(session, to);
                fleet->redirects++;
                left--;
            }
        }
    }
}
