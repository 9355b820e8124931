#include "server/fleet/local_directory.h"

#include <string.h>

#include "server/fleet/pending_portals.h"
#include "sim/base/bit_ops.h"

enum { IDLE_US = 10000000, HOLD_US = 30000000, PARTY_US = 600000000 }; /* As in directory/rooms.lua. */

/* A room has the same id after a restart, and so finds its save. */
static plaza_hex make_room_id(const char *park, const char *code, uint32_t number) {
    char name[PLAZA_PARK_NAME_MAX + PLAZA_MAX_CODE + 16];
    int size = snprintf(name, sizeof name, "%s\n%s\n%u", park, code, number);
    return plaza_hex_of(plaza_hash(name, (size_t)size));
}

plaza_status plaza_local_open_rooms(plaza_fleet *fleet, plaza_error *error) {
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < fleet->config.catalog->count; i++) {
        plaza_catalog_entry *hosted = &fleet->config.catalog->list[i];
        const plaza_hex id = make_room_id(hosted->level.park->info.name, "", 0);
        const plaza_room_spec spec = {hosted, i ? id.text : "", "", fleet->config.room_size, .is_permanent = true};
        json_object_set_new(fleet->portals.parks, hosted->level.park->info.name, json_true());
        status = plaza_rooms_open(fleet, &spec, &(plaza_room *){0}, error);
    }
    return status;
}

/* ---- What a join asks for */

typedef struct seat_request {
    const char *account, *park, *code, *friend, *party; /* Each but the first two may be "". */
    uint32_t seats;
    json_t *portal;
} seat_request;

static const char *text_or_empty(const json_t *object, const char *key) {
    return plaza_text_at(object, key) ? plaza_text_at(object, key) : "";
}

static seat_request read_request(const plaza_fleet *fleet, const plaza_join *join) {
    const plaza_identity *identity = &join->claim.identity;
    const plaza_seat_preferences *claims = &join->ticket.preferences;
    json_t *seat = plaza_portals_find(fleet, identity);
    if (seat) {
        return (seat_request){identity->account,
                              text_or_empty(seat, "park"),
                              text_or_empty(seat, "code"),
                              text_or_empty(seat, "friend"),
                              "",
                              1,
                              seat};
    }
    /* If one room has all the places, a party is together anyway. */
    bool is_party = *claims->party && fleet->config.room_size < fleet->config.room.max_clients;
    return (seat_request){identity->account,
                          identity->park,
                          *claims->code ? claims->code : identity->code,
                          claims->friend,
                          is_party ? claims->party : "",
                          is_party ? claims->party_size : 1,
                          NULL};
}

/* ---- Seats. A room's `parties` has an object for each, with when it came and how many seats it still holds. */

static int64_t age_us(const plaza_fleet *fleet, const json_t *record) {
    return fleet->now_us - json_integer_value(json_object_get(record, "since_us"));
}

static int64_t held_seats(const plaza_room *room, const char *except) {
    int64_t held = 0;
    for (void *at = json_object_iter(room->parties); at; at = json_object_iter_next(room->parties, at)) {
        const json_t *party = json_object_iter_value(at);
        if (age_us(room->fleet, party) >= HOLD_US || strcmp(json_object_iter_key(at), except) == 0) continue;
        held += json_integer_value(json_object_get(party, "seats"));
    }
    return held;
}

/* The account's own seat counts as free, since a new login replaces the session that has it. */
static int64_t free_seats(const plaza_room *room, const seat_request *request, const plaza_room *former) {
    return (int64_t)room->sessions.config.max_clients - room->sessions.count - held_seats(room, request->party) +
           (room == former);
}

static plaza_room *find_named_room(const plaza_fleet *fleet, const seat_request *request) {
    if (*request->code) return plaza_rooms_find(fleet, make_room_id(request->park, request->code, 0).text);
    FOR_EACH_ROOM(room, fleet) {
        if (json_object_get(room->parties, request->party) && strcmp(plaza_room_park_name(room), request->park) == 0) {
            return room;
        }
    }
    plaza_room *room = plaza_rooms_find_account(fleet, *request->friend ? request->friend : NULL, NULL);
    return room && strcmp(plaza_room_park_name(room), request->park) == 0 ? room : NULL;
}

static plaza_room *find_fullest_room(const plaza_fleet *fleet, const seat_request *request, const plaza_room *former) {
    plaza_room *best = NULL;
    int64_t fewest = INT64_MAX, needed = PLAZA_MIN(request->seats, fleet->config.room_size);
    FOR_EACH_ROOM(room, fleet) {
        if (*room->code || room->state > PLAZA_ROOM_OPEN || strcmp(plaza_room_park_name(room), request->park) != 0) {
            continue;
        }
        int64_t seats = free_seats(room, request, former);
        if (seats < needed || seats >= fewest) continue;
        best = room;
        fewest = seats;
    }
    return best;
}

/* The room stays NULL if a new one is needed. */
static plaza_status choose_room(const plaza_fleet *fleet, const plaza_join *join, uint32_t others, plaza_room **room,
                                plaza_error *error) {
    const seat_request request = read_request(fleet, join);
    plaza_room *former = *room = plaza_rooms_find_account(fleet, request.account, NULL);
    uint32_t places = fleet->config.room.max_clients;
    if (fleet->is_stopping) return PLAZA_FAIL(error, PLAZA_ERR_SERVER_STOPPED, "the server is stopping");
    if (former && join->message->hello->resume) return PLAZA_OK;
    if (!plaza_catalog_find(fleet->config.catalog, request.park)) {
        return PLAZA_FAIL(error, PLAZA_ERR_REFUSED, "no server has the park \"%s\"", request.park);
    }
    if (!former && plaza_rooms_count_clients(fleet) + others >= places) {
        return PLAZA_FAIL(error, PLAZA_ERR_SERVER_FULL, "the server is full: all %u places are taken", places);
    }
    *room = find_named_room(fleet, &request);
    if (!*room && !*request.code) *room = find_fullest_room(fleet, &request, former);
    return PLAZA_OK;
}

plaza_status plaza_local_check_seat(plaza_fleet *fleet, const plaza_join *join, uint32_t others, plaza_error *error) {
    plaza_status status = choose_room(fleet, join, others, &(plaza_room *){0}, error);
    bool is_newcomer =
        !read_request(fleet, join).portal && !plaza_rooms_find_account(fleet, join->claim.identity.account, NULL);
    if (status != PLAZA_OK || fleet->overload < PLAZA_NO_JOINS || !is_newcomer) return status;
    return PLAZA_FAIL(error, PLAZA_ERR_SERVER_BUSY, PLAZA_OVERLOADED_WHY);
}

plaza_status plaza_local_find_seat(plaza_fleet *fleet, const plaza_join *join, plaza_room **room, plaza_error *error) {
    plaza_status status = choose_room(fleet, join, 0, room, error);
    if (status != PLAZA_OK || *room) return status;
    const seat_request request = read_request(fleet, join);
    plaza_hex id = make_room_id(request.park, request.code, !*request.code);
    for (uint32_t number = 2; plaza_rooms_find(fleet, id.text); number++) id = make_room_id(request.park, "", number);
    const plaza_room_spec spec = {plaza_catalog_find(fleet->config.catalog, request.park), id.text, request.code,
                                  .size = *request.code ? fleet->config.private_room_size : fleet->config.room_size};
    return plaza_rooms_open(fleet, &spec, room, error);
}

bool plaza_local_has_seat(const plaza_fleet *fleet, const plaza_join *join, const plaza_room *room) {
    const seat_request request = read_request(fleet, join);
    const plaza_room *former = plaza_rooms_find_account(fleet, request.account, NULL);
    return room == former || free_seats(room, &request, former) > 0;
}

json_t *plaza_local_take_seat(plaza_fleet *fleet, const plaza_join *join, plaza_room *room) {
    const seat_request request = read_request(fleet, join);
    if (*request.party && !plaza_sessions_find(&room->sessions, request.account)) {
        if (!json_object_get(room->parties, request.party)) {
            json_object_set_new(
                room->parties, request.party,
                json_pack("{sI si}", "since_us", (json_int_t)fleet->now_us, "seats", (int)request.seats));
        }
        json_t *seats = json_object_get(json_object_get(room->parties, request.party), "seats");
        json_integer_set(seats, PLAZA_MAX(json_integer_value(seats) - 1, 0));
    }
    json_t *carried = json_incref(json_object_get(request.portal, "carried"));
    plaza_portals_remove(fleet, request.account);
    return carried;
}

/* An object keeps the order of insertion, so the oldest come first. */
static void expire(const plaza_fleet *fleet, json_t *records, int64_t lifetime_us) {
    for (void *at; (at = json_object_iter(records)) && age_us(fleet, json_object_iter_value(at)) >= lifetime_us;) {
        json_object_del(records, json_object_iter_key(at));
    }
}

void plaza_local_advance(plaza_fleet *fleet) {
    FOR_EACH_ROOM(room, fleet) {
        expire(fleet, room->parties, PARTY_US);
        if (room->sessions.count || room->state != PLAZA_ROOM_OPEN || room->is_permanent || fleet->is_stopping) {
            room->used_us = fleet->now_us;
        } else if (fleet->now_us - room->used_us >= IDLE_US && held_seats(room, "") == 0) {
            plaza_room_abandon(room, true);
        }
    }
}

json_t *plaza_local_survey(const plaza_fleet *fleet) {
    const plaza_fleet_config *config = &fleet->config;
    const char *url = config->address.addresses[PLAZA_WEBSOCKET];
    json_t *rooms = json_object(), *queued = json_object();
    FOR_EACH_ROOM(room, fleet) {
        json_int_t count = json_integer_value(json_object_get(queued, plaza_room_park_name(room))) + room->queued;
        json_object_set_new(queued, plaza_room_park_name(room), json_integer(count));
        json_object_set_new(rooms, room->id,
                            json_pack("{ss ss si si sI sb}", "park", plaza_room_park_name(room), "server",
                                      config->id.text, "size", (int)room->sessions.config.max_clients, "people",
                                      (int)room->sessions.count, "reserved", (json_int_t)held_seats(room, ""),
                                      "private", *room->code != '\0'));
    }
    return json_pack("{s{s{ss ss* si si sb sb}} so so}", "servers", config->id.text, "address",
                     config->address.addresses[PLAZA_ENET], "websocket", *url ? url : NULL, "places",
                     (int)config->room.max_clients, "people", (int)plaza_rooms_count_clients(fleet), "draining",
                     fleet->is_stopping, "overloaded", fleet->overload >= PLAZA_NO_JOINS, "rooms", rooms, "queued",
                     queued);
}
