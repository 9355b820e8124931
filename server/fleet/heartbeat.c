#include "server/fleet/heartbeat.h"

#include <string.h>

#include "server/fleet/admin_relay.h"
#include "server/fleet/join_queue.h"
#include "server/fleet/room_leases.h"
#include "server/game/contacts.h"

enum {
    HEARTBEAT_US = 200000, /* Messages from other servers come with a heartbeat's reply. */
    AUDIT_US = 1000000,
    MOST_MISMATCHES = 3, /* Audits in a row. Fewer may only have caught people on their way in or out. */
};

/* ---- What a heartbeat brings */

static const char *text_in(const json_t *message, const char *key) {
    const char *text = plaza_text_at(message, key);
    return text && plaza_text_is_plain(text, PLAZA_MAX_TEXT) ? text : "";
}

/* Kinds that this version does not know are skipped, so a fleet can be upgraded one server at a time. */
static void read_message(plaza_fleet *fleet, const json_t *message) {
    const char *kind = text_in(message, "kind"), *account = text_in(message, "account");
    const char *session_id = plaza_text_at(message, "stay");
    if (strcmp(kind, "announce") == 0) {
        FOR_EACH_ROOM(room, fleet) plaza_sessions_announce(&room->sessions, text_in(message, "text"), NULL);
    } else if (strcmp(kind, "replaced") == 0 && session_id) {
        plaza_rooms_expel(fleet, account, session_id, PLAZA_ERR_REPLACED, PLAZA_REPLACED_WHY);
    } else if (strcmp(kind, "kick") == 0) {
        plaza_rooms_expel(fleet, account, session_id, PLAZA_ERR_KICKED, text_in(message, "message"));
        plaza_join_queue_kick(fleet, account, session_id, text_in(message, "message"));
    } else if (strcmp(kind, "life") == 0) {
        const plaza_room *home = plaza_rooms_find_account(fleet, account, NULL);
        if (home) plaza_game_deliver(home->game, account, message);
    } else {
        plaza_relay_read(fleet, kind, message);
    }
}

static void on_members(void *context, const json_t *operation, json_t *reply) {
    json_t *gone = json_object_get(reply, "gone");
    (void)operation;
    for (void *at = json_object_iter(gone); at; at = json_object_iter_next(gone, at)) {
        plaza_rooms_expel(context, json_object_iter_key(at), json_string_value(json_object_iter_value(at)),
                          PLAZA_ERR_REPLACED, PLAZA_REPLACED_WHY);
    }
}

/* Gives the directory the list of a room's people, which overrules its own. */
static void send_members(const plaza_room *room) {
    json_t *people = json_object();
    FOR_EACH_SESSION(session, &room->sessions) {
        json_object_set_new(people, session->identity.account,
                            json_string(plaza_hex_of(session->identity.session_id).text));
    }
    plaza_directory_call(room->fleet->directory,
                         json_pack("{ss ss so}", "op", "roll", "room", room->id, "people", people), on_members,
                         room->fleet);
}

static void follow_rooms(plaza_fleet *fleet, json_t *rooms, const json_t *uneven) {
    FOR_EACH_ROOM(room, fleet) {
        const char *finding = plaza_text_at(uneven, room->id);
        if (!json_object_get(rooms, room->id)) plaza_leases_give_up(room, finding && strcmp(finding, "closed") == 0);
        room->mismatches = json_object_get(uneven, room->id) ? room->mismatches + 1 : 0;
        if (room->state != PLAZA_ROOM_OPEN || (room->mismatches < MOST_MISMATCHES && !finding)) continue;
        room->mismatches = 0;
        send_members(room);
    }
    for (void *at = json_object_iter(rooms); at; at = json_object_iter_next(rooms, at)) {
        plaza_leases_take(fleet, json_object_iter_key(at));
    }
}

static bool is_listed(const json_t *addresses, const char *address, size_t *index) {
    for (*index = 0; *index < json_array_size(addresses); ++*index) {
        const char *other = plaza_text_at(json_array_get(addresses, *index), "address");
        if (other && strcmp(other, address) == 0) return true;
    }
    return false;
}

/* Every client must be told of a change, so the listed servers that still run are kept. */
static void follow_servers(plaza_fleet *fleet, json_t *others) {
    const plaza_server_list former = fleet->context->servers;
    plaza_server_list *known = &fleet->context->servers;
    size_t index;
    fleet->server_count = (uint32_t)json_array_size(others) + 1;
    known->count = 1;
    for (uint32_t i = 1; i < former.count; i++) {
        if (!is_listed(others, former.list[i].addresses[PLAZA_ENET], &index)) continue;
        known->list[known->count++] = former.list[i];
        json_array_remove(others, index);
    }
    uint32_t kept = known->count;
    while (known->count < PLAZA_MAX_ADDRESSES && json_array_size(others)) {
        index = plaza_random_below(&fleet->random, (uint32_t)json_array_size(others));
        known->list[known->count++] = plaza_address_from_json(json_array_get(others, index));
        json_array_remove(others, index);
    }
    if (kept != former.count || kept != known->count) known->revision++;
}

static void read_stream(plaza_fleet *fleet, const json_t *stream, char *after) {
    const json_t *messages = json_object_get(stream, "letters");
    for (size_t i = 0; i < json_array_size(messages); i++) read_message(fleet, json_array_get(messages, i));
    if (plaza_text_at(stream, "after")) plaza_text_copy(after, sizeof fleet->inbox, plaza_text_at(stream, "after"));
}

static void on_heartbeat(void *context, const json_t *operation, json_t *reply) {
    plaza_fleet *fleet = context;
    fleet->heartbeat_pending = false;
    if (!reply) return;
    bool expired = json_object_get(reply, "expired") != NULL;
    if (expired && !fleet->expired) {
        PLAZA_FLEET_LOG(fleet, PLAZA_LOG_ERROR, "the lease has run out, and the rooms are other servers' now");
    }
    if (!expired && !fleet->leased) {
        PLAZA_FLEET_LOG(fleet, PLAZA_LOG_INFO, "in the fleet as %s at %s", fleet->config.id.text,
                        fleet->config.address.addresses[PLAZA_ENET]);
    }
    fleet->expired = expired;
    plaza_publisher_fence(fleet->config.game.stream, expired);
    fleet->leased = !expired;
    if (expired || json_object_get(operation, "rooms")) {
        follow_rooms(fleet, json_object_get(reply, "rooms"), json_object_get(reply, "uneven"));
    }
    if (expired) return;
    if (json_object_get(reply, "others") && plaza_text_at(reply, "servers_changed")) {
        plaza_text_copy(fleet->servers_changed, sizeof fleet->servers_changed, plaza_text_at(reply, "servers_changed"));
        follow_servers(fleet, json_object_get(reply, "others"));
        FOR_EACH_ROOM(at, fleet) {
            if (at->state == PLAZA_ROOM_OPEN) plaza_game_recheck_friends(at->game);
        }
    }
    FOR_EACH_ROOM(at, fleet) {
        at->movable = json_object_get(json_object_get(reply, "movable"), at->id) != NULL;
    }
    read_stream(fleet, json_object_get(reply, "inbox"), fleet->inbox);
    read_stream(fleet, json_object_get(reply, "news"), fleet->news);
}

static json_t *describe_server(const plaza_fleet *fleet) {
    const plaza_fleet_config *config = &fleet->config;
    json_t *parks = json_object();
    for (uint32_t i = 0; i < config->catalog->count; i++) {
        json_object_set_new(parks, config->catalog->list[i].level.park->info.name, json_true());
    }
    return json_pack("{ss ss so si si si si sb sb}", "address", fleet->config.address.addresses[PLAZA_ENET], "url",
                     fleet->config.address.addresses[PLAZA_WEBSOCKET], "parks", parks, "places",
                     (int)config->room.max_clients, "room_size", (int)config->room_size, "private_size",
                     (int)config->private_room_size, "people", (int)plaza_rooms_count_clients(fleet), "draining",
                     fleet->is_stopping, "busy", fleet->overload >= PLAZA_NO_JOINS);
}

static json_t *describe_rooms(const plaza_fleet *fleet) {
    json_t *rooms = json_object();
    FOR_EACH_ROOM(at, fleet) {
        if (at->state != PLAZA_ROOM_OPEN) continue;
        json_object_set_new(rooms, at->id,
                            json_pack("{ss si ss* si}", "park", plaza_room_park_name(at), "size",
                                      (int)at->sessions.config.max_clients, "code", *at->code ? at->code : NULL,
                                      "people", (int)at->sessions.count));
    }
    return rooms;
}

/* A server whose lease has run out rejoins only once its rooms are closed, so that the store refuses all their writes.
 */
static void send_heartbeat(plaza_fleet *fleet) {
    bool audits = fleet->now_us >= fleet->audit_us;
    if (audits) fleet->audit_us = fleet->now_us + AUDIT_US;
    fleet->heartbeat_us = fleet->now_us + HEARTBEAT_US;
    json_t *operation = json_pack("{ss so so* sb ss ss* ss}", "op", "beat", "server", describe_server(fleet), "rooms",
                                  audits ? describe_rooms(fleet) : NULL, "rejoin",
                                  fleet->expired && plaza_leases_are_over(fleet), "inbox", fleet->inbox, "news",
                                  *fleet->news ? fleet->news : NULL, "servers_changed", fleet->servers_changed);
    fleet->heartbeat_pending = plaza_directory_call(fleet->directory, operation, on_heartbeat, fleet);
}

static void on_resigned(void *context, const json_t *operation, json_t *reply) {
    (void)operation;
    (void)reply;
    ((plaza_fleet *)context)->resigned = true;
}

void plaza_heartbeat_advance(plaza_fleet *fleet) {
    if (fleet->is_stopping && plaza_leases_are_over(fleet) && !fleet->resigning) {
        fleet->resigning =
            plaza_directory_call(fleet->directory, json_pack("{ss}", "op", "resign"), on_resigned, fleet);
    }
    if (!fleet->heartbeat_pending && !fleet->resigning && fleet->now_us >= fleet->heartbeat_us) send_heartbeat(fleet);
}
