/* Checks which rooms each person is in.
 *
 * A server that cannot reach Redis cannot know that someone has been banned or has gone elsewhere. So time in a wrong
 * room counts only while that room's server can reach Redis. */
#include "tests/simulation/fleet/fleet.h"

enum {
    /* How long a server may take to learn of a change: a lost call takes 2 s to time out, and then the server sends a
     * heartbeat and reads what the reply announces. */
    NEWS_US = 4 * SECOND_US,
    DESCRIBABLE_US = 2 * SECOND_US, /* How much turning and jumping the samples that a client keeps can describe. */
};

typedef struct place {
    fleet_server *server;
    const plaza_room *room;
    const plaza_session *session;
} place;

typedef struct places {
    uint32_t count;
    place list[8];
} places;

static person *person_named(const char *name) {
    person *self = fleet.people;
    while (strcmp(self->name, name) != 0) REQUIRE(++self < fleet.people + fleet.person_count);
    return self;
}

/* People are told apart by the names that their clients give, so that their accounts can be checked. */
static void find_everyone(places found[MOST_PEOPLE]) {
    memset(found, 0, MOST_PEOPLE * sizeof *found);
    for (fleet_server *server = fleet.servers; server < fleet.servers + SERVERS; server++) {
        if (!server->running) continue;
        FOR_EACH_ROOM(room, &server->hosted.core.fleet) {
            REQUIRE(room->sessions.count <= room->sessions.config.max_clients);
            FOR_EACH_SESSION(session, &room->sessions) {
                const place at = {server, room, session};
                places *own = &found[person_named(at.session->identity.name) - fleet.people];
                REQUIRE(own->count < PLAZA_COUNT(own->list));
                own->list[own->count++] = at;
            }
        }
    }
}

static uint32_t number_of_session(person *self, uint64_t session_id) {
    uint32_t at = 0;
    while (at < self->session_count && self->sessions[at] != session_id) at++;
    REQUIRE(at < MOST_SESSIONS);
    if (at == self->session_count) self->sessions[self->session_count++] = session_id;
    return at;
}

static void check_place(person *self, const place *at) {
    const char *account = at->session->identity.account;
    if (!*self->account) snprintf(self->account, sizeof self->account, "%s", account);
    if (strcmp(account, self->account) != 0) {
        testing_fail(__FILE__, __LINE__, "%s has the account %s, and had %s", self->name, account, self->account);
    }
    if (at->room->sessions.config.max_clients == at->server->hosted.settings.private_room_size &&
        !self->may_be_private) {
        testing_fail(__FILE__, __LINE__, "%s is in the private room %s unasked", self->name, at->room->id);
    }
    REQUIRE(plaza_park_has_room(at->room->world.park, plaza_room_world_pose(&at->room->world, at->session).position));
    for (device *own = self->devices; own < self->devices + 2; own++) {
        own->may_be_corrected |=
            at->room->sessions.now_us - at->session->heard_us > DESCRIBABLE_US || at->server->paused;
    }
}

static void check_person(person *self, const places *found, int64_t elapsed_us) {
    const place *unwanted = NULL, *in_touch[PLAZA_COUNT(found->list)];
    uint32_t count = 0;
    for (const place *at = found->list; at < found->list + found->count; at++) {
        check_place(self, at);
        bool is_kicked = number_of_session(self, at->session->identity.session_id) < self->kicked_sessions;
        if (!server_is_in_touch(at->server)) continue;
        in_touch[count++] = at;
        if (self->banned || is_kicked) unwanted = at;
    }
    self->doubled_on = found->count > 1 ? found->list->server : NULL;
    self->doubled_us = count > 1 ? self->doubled_us + elapsed_us : 0;
    self->unwanted_us = unwanted ? self->unwanted_us + elapsed_us : 0;
    if (count > 1 && self->doubled_us > NEWS_US) {
        testing_fail(__FILE__, __LINE__, "%s is in room %s at %s, and in room %s at %s", self->name,
                     in_touch[0]->room->id, in_touch[0]->server->address, in_touch[1]->room->id,
                     in_touch[1]->server->address);
    }
    if (unwanted && self->unwanted_us > NEWS_US) {
        testing_fail(__FILE__, __LINE__, "%s was %s, and is in room %s at %s", self->name,
                     self->banned ? "banned" : "kicked", unwanted->room->id, unwanted->server->address);
    }
}

void check_places(int64_t elapsed_us) {
    static places found[MOST_PEOPLE];
    find_everyone(found);
    for (uint32_t i = 0; i < fleet.person_count; i++) check_person(&fleet.people[i], &found[i], elapsed_us);
}

static int64_t integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

void check_survey(const json_t *survey) {
    const char *id, *room_id;
    json_t *server, *room;
    json_object_foreach(json_object_get(survey, "servers"), id, server) {
        int64_t seats = 0;
        json_object_foreach(json_object_get(survey, "rooms"), room_id, room) {
            assert_between(integer_at(room, "people") + integer_at(room, "reserved"), 0, integer_at(room, "size"));
            if (strcmp(json_string_value(json_object_get(room, "server")), id) == 0) seats += integer_at(room, "size");
        }
        assert_between(seats, 0, integer_at(server, "places"));
    }
}

/* ---- Convergence, a while after the faults have stopped */

static plaza_vec3 position_of(const person *self) {
    plaza_pose pose;
    plaza_client_get_pose(self->devices->client, &pose);
    return pose.position;
}

static void check_own_view(const person *self, const places *found, const json_t *survey) {
    const plaza_client_info info = device_info(self->devices);
    const place *at = found->list;
    if (info.state != PLAZA_CLIENT_INSIDE || info.interrupted || found->count != 1 || self->order != ORDER_NONE) {
        testing_fail(__FILE__, __LINE__, "%s has not settled: state %u, in %u rooms, %u in the queue, order %d",
                     self->name, info.state, found->count, info.queue_position, self->order);
    }
    REQUIRE(at->session->avatar_id == info.avatar && strtoull(at->room->id, NULL, 16) == info.room);
    REQUIRE(self->devices->request_count == 0 && self->devices->offers == 0);
    assert_at(plaza_room_world_pose(&at->room->world, at->session).position, position_of(self), 0.02);
    uint32_t clients = at->room->sessions.count;
    assert_int_equal(self->devices->avatar_count, clients - 1);
    const json_t *room = json_object_get(json_object_get(survey, "rooms"), at->room->id);
    assert_int_equal(integer_at(room, "people"), clients);
    assert_string_equal(json_string_value(json_object_get(room, "server")), at->server->hosted.core.id.text);
}

static void check_view_of(const person *self, const person *other) {
    plaza_avatar drawn;
    REQUIRE(plaza_client_get_avatar(self->devices->client, device_info(other->devices).avatar, &drawn, sizeof drawn));
    assert_at(drawn.pose.position, position_of(other), 0.02);
    const char *name = plaza_client_avatar_name(self->devices->client, drawn.id);
    REQUIRE(name && strcmp(name, other->name) == 0);
}

void check_fleet_converged(const json_t *survey) {
    static places found[MOST_PEOPLE];
    find_everyone(found);
    check_survey(survey);
    assert_int_equal(json_object_size(json_object_get(survey, "servers")), SERVERS);
    for (uint32_t i = 0; i < fleet.person_count; i++) check_own_view(&fleet.people[i], &found[i], survey);
    for (uint32_t i = 0; i < fleet.person_count; i++) {
        for (uint32_t j = 0; j < fleet.person_count; j++) {
            if (i != j && found[i].list->room == found[j].list->room) check_view_of(&fleet.people[i], &fleet.people[j]);
        }
    }
    const char *id;
    json_t *room;
    int64_t seated = 0;
    json_object_foreach(json_object_get(survey, "rooms"), id, room) seated += integer_at(room, "people");
    assert_int_equal(seated, fleet.person_count);
}
