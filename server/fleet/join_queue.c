#include "server/fleet/join_queue.h"

#include <stdlib.h>
#include <string.h>

#include "server/fleet/local_directory.h"
#include "server/fleet/message_bus.h"
#include "server/fleet/pending_portals.h"
#include "server/fleet/room_leases.h"
#include "server/game/travel.h"

enum {
    RETRY_US = 250000,
    PER_POSITION_US = 2000, /* The far end of a queue asks less often. */
    LONGEST_PAUSE_US = 1500000,
};
#define TRAVEL_S 5.0F /* For which a client may have walked on since its room was saved. */

typedef struct plaza_queued_join {
    struct plaza_queued_join *next;
    plaza_fleet *fleet;
    plaza_join *join;
    bool is_new, is_verified;
    bool may_follow;   /* An earlier join of its account may still be waiting for the store. */
    uint32_t position; /* In the queue for a full room, or 0. */
    /* The rest concerns the directory in Redis. */
    bool calling;
    bool has_displaced; /* The directory has heard of its login, which must not displace a later one. */
    bool kept_waiting;  /* It was not given a seat at once. */
    json_t *seat;       /* The directory's reply, once that gives it a seat here. */
    int64_t due_us;
    int64_t hello_s; /* The Unix time at which its Hello arrived. */
} queued_join;

static const char *account_of(const queued_join *self) {
    return self->join->claim.identity.account;
}

static void refuse(const queued_join *self, plaza_status status, const char *why) {
    plaza_error error;
    plaza_error_set(&error, status, "%s", why);
    plaza_join_refuse(self->join, error);
}

/* For the tokens that the client gets from now on. */
static void name_room(plaza_join *join, const plaza_room *room) {
    plaza_identity *identity = &join->claim.identity;
    plaza_text_copy(identity->park, sizeof identity->park, plaza_room_park_name(room));
    plaza_text_copy(identity->code, sizeof identity->code, room->code);
}

/* `carried` is borrowed. The room must be open, and have a free seat. */
static void admit(const queued_join *self, plaza_room *room, json_t *carried) {
    plaza_join *join = self->join;
    plaza_session *former;
    /* A redirected login can outrun the message that ends the earlier one, and a token displaces nobody by itself. */
    const plaza_room *home = plaza_rooms_find_account(self->fleet, account_of(self), &former);
    if (home && former->identity.session_id != join->claim.identity.session_id && (home != room || self->seat)) {
        plaza_session_expel(former, PLAZA_ERR_REPLACED, PLAZA_REPLACED_WHY);
    }
    name_room(join, room);
    if (plaza_join_admit(join, &room->sessions) && carried) {
        plaza_game_set_carried_state(room->game, account_of(self), carried);
    }
}

static void extend_deadline(const queued_join *self) {
    self->join->overdue_us = self->fleet->now_us + PLAZA_JOIN_TIMEOUT_US;
    self->join->connection->deadline_us = self->fleet->now_us + PLAZA_HELLO_TIMEOUT_US;
}

/* After a crash, many large rooms take their turns at the store. */
static void wait_for(const queued_join *self, const plaza_room *room) {
    if (room && room->state == PLAZA_ROOM_RESTORING && !plaza_fleet_store_is_down(self->fleet)) extend_deadline(self);
}

/* With its position, the client gets a token in place of its spent ticket. It gives up unless positions keep coming. */
static void send_position(queued_join *self, uint32_t position) {
    plaza_join_send_position(self->join, position);
    self->position = position;
    self->due_us = self->fleet->now_us + RETRY_US + PLAZA_MIN((int64_t)position * PER_POSITION_US, LONGEST_PAUSE_US);
    extend_deadline(self);
}

static void wait_in_queue(queued_join *self, plaza_room *room) {
    name_room(self->join, room);
    plaza_portals_renew(self->fleet, &self->join->claim.identity);
    self->position = ++room->queued;
    if (self->fleet->now_us >= self->due_us) send_position(self, self->position);
}

static void seat_locally(queued_join *self) {
    plaza_room *room;
    plaza_error error;
    if (plaza_local_find_seat(self->fleet, self->join, &room, &error) != PLAZA_OK) {
        plaza_join_refuse(self->join, error);
    } else if (!plaza_local_has_seat(self->fleet, self->join, room)) {
        wait_in_queue(self, room);
    } else if (room->state == PLAZA_ROOM_OPEN && plaza_sessions_have_free_seat(&room->sessions)) {
        json_t *carried = plaza_local_take_seat(self->fleet, self->join, room);
        if (carried) self->join->arrival = PLAZA__WELCOME__ARRIVAL__PORTAL;
        admit(self, room, carried);
        json_decref(carried);
    } else {
        wait_for(self, room);
    }
}

/* ---- Through the directory in Redis */

static void redirect(queued_join *self, const plaza_server_address *server) {
    self->fleet->redirects += *server->addresses[self->join->connection->transport->kind] != '\0';
    plaza_join_redirect(self->join, server);
}

static void pass_on_refusal(const queued_join *self, const char *word) {
    const char *park = self->join->claim.identity.park;
    plaza_error error;
    if (strcmp(word, "park") == 0 && plaza_catalog_find(self->fleet->config.catalog, park)) {
        /* This server has the park, so it has left the directory, or has yet to be listed again. */
        refuse(self, self->fleet->is_stopping ? PLAZA_ERR_SERVER_STOPPED : PLAZA_ERR_SERVER_BUSY,
               "no server of the fleet can take people now");
    } else if (strcmp(word, "park") == 0) {
        plaza_error_set(&error, PLAZA_ERR_REFUSED, "no server has the park \"%s\"", park);
        plaza_join_refuse(self->join, error);
    } else if (strcmp(word, "spent") == 0) {
        refuse(self, PLAZA_ERR_TICKET, "the ticket has been used already");
    } else if (strcmp(word, "replaced") == 0) {
        refuse(self, PLAZA_ERR_REPLACED, PLAZA_REPLACED_WHY);
    } else {
        refuse(self, strcmp(word, "kicked") == 0 ? PLAZA_ERR_KICKED : PLAZA_ERR_TICKET,
               "the server ended this session while the client was away");
    }
}

static void on_seat(void *context, const json_t *operation, json_t *reply) {
    queued_join *self = context;
    plaza_join *join = self->join;
    plaza_identity *identity = &join->claim.identity;
    (void)operation;
    self->calling = false;
    self->due_us = self->fleet->now_us + RETRY_US;
    if (plaza_text_at(reply, "room")) self->seat = json_incref(reply);
    self->kept_waiting |= !self->seat;
    self->has_displaced |= reply != NULL;
    if (!join->connection || !reply) return;
    /* A kick reaches only those who have a seat, so a kick during the wait is found in the store. */
    plaza_login_release(join->login);
    join->login = self->seat ? plaza_logins_check(&join->context->logins, identity) : NULL;
    if (plaza_text_at(reply, "park")) {
        plaza_text_copy(identity->park, sizeof identity->park, plaza_text_at(reply, "park"));
    }
    if (plaza_text_at(reply, "refusal")) {
        pass_on_refusal(self, plaza_text_at(reply, "refusal"));
    } else if (plaza_text_at(reply, "address")) {
        const plaza_server_address server = plaza_address_from_json(reply);
        redirect(self, &server);
    } else if (json_object_get(reply, "position")) {
        send_position(self, (uint32_t)json_number_value(json_object_get(reply, "position")));
    }
}

static const char *unless_empty(const char *text) {
    return *text ? text : NULL;
}

static void request_seat(queued_join *self) {
    plaza_fleet *fleet = self->fleet;
    const plaza_identity *identity = &self->join->claim.identity;
    const plaza_seat_preferences *claims = &self->join->ticket.preferences;
    json_decref(self->seat);
    self->seat = NULL;
    json_t *operation = json_pack(
        "{ss si ss ss ss ss* sb sI ss s{ss* si ss* ss*}}", "op", "seat", "keep_s", PLAZA_TOKEN_LIFETIME_S, "account",
        identity->account, "stay", plaza_hex_of(identity->session_id).text, "park", identity->park, "ticket",
        unless_empty(self->join->ticket.id), "login", !self->join->message->hello->resume && !self->has_displaced,
        "login_s", (json_int_t)self->hello_s, "new_room", plaza_hex_of(plaza_random_next(&fleet->random)).text,
        "wishes", "party", unless_empty(claims->party), "party_size", (int)claims->party_size, "code",
        unless_empty(claims->code), "friend", unless_empty(claims->friend));
    self->calling = plaza_directory_call(fleet->directory, operation, on_seat, self);
}

/* After a drain, the client's word for where it is must agree with the last server's. After a crash, it is all there
 * is. */
static void choose_former_pose(plaza_join *join, const plaza_park *park, const json_t *carried) {
    const Plaza__Resume *resume = join->message->hello->resume;
    double x = 0, y = 0, z = 0;
    bool is_known = json_unpack(json_object_get(carried, "position"), "[FFF]", &x, &y, &z) == 0;
    plaza_vec3 known = vec3((float)x, (float)y, (float)z),
               claimed = plaza_vec3_from_wire(resume ? resume->position : NULL);
    bool credible = resume && resume->position && vec3_is_finite(claimed) && isfinite(resume->yaw) &&
                    plaza_park_has_room(park, claimed) &&
                    (!is_known || vec3_distance(known, claimed) <= TRAVEL_S * park->info.max_speed);
    join->former_pose = credible ? (plaza_pose){claimed, .yaw = resume->yaw} : (plaza_pose){.position = known};
    if (credible || is_known) join->arrival = PLAZA__WELCOME__ARRIVAL__MOVED;
}

static void take_seat(queued_join *self, plaza_room *room) {
    plaza_join *join = self->join;
    const Plaza__Resume *resume = join->message->hello->resume;
    const char *text = plaza_text_at(self->seat, "baggage");
    bool continues = json_is_true(json_object_get(self->seat, "continues"));
    json_t *carried = text && !continues ? json_loads(text, 0, NULL) : NULL;
    if (carried) join->arrival = PLAZA__WELCOME__ARRIVAL__PORTAL;
    if (continues) {
        carried = json_object_get(room->expected, account_of(self));
        carried = carried ? json_incref(carried) : json_object();
        choose_former_pose(join, room->world.park, carried);
    }
    bool is_newcomer =
        join->arrival != PLAZA__WELCOME__ARRIVAL__MOVED && !plaza_sessions_find(&room->sessions, account_of(self));
    bool has_walked_on = continues && resume && resume->position && self->kept_waiting;
    if (has_walked_on) {
        redirect(self, &self->fleet->config.address); /* For a Hello with a newer position. The seat stays its own. */
    } else if (is_newcomer && self->fleet->overload >= PLAZA_NO_JOINS) {
        refuse(self, PLAZA_ERR_SERVER_BUSY, PLAZA_OVERLOADED_WHY);
    } else {
        admit(self, room, carried);
    }
    json_decref(carried);
    const plaza_session *session = plaza_sessions_find(&room->sessions, account_of(self));
    if (!has_walked_on && (!session || session->identity.session_id != join->claim.identity.session_id)) return;
    json_decref(self->seat);
    self->seat = NULL;
}

static void seat_by_directory(queued_join *self) {
    plaza_fleet *fleet = self->fleet;
    plaza_room *room = self->seat ? plaza_leases_take(fleet, plaza_text_at(self->seat, "room")) : NULL;
    const plaza_error *verdict = self->join->login ? plaza_login_outcome(self->join->login) : NULL;
    /* The last holder of its seat may be here for a moment longer, until the message that ends its session. */
    bool can_enter = room && room->state == PLAZA_ROOM_OPEN && plaza_sessions_have_free_seat(&room->sessions) &&
                     (room->sessions.count < room->sessions.config.max_clients ||
                      plaza_sessions_find(&room->sessions, account_of(self)));
    const plaza_server_address *other = self->position && fleet->is_stopping ? plaza_leases_other_server(fleet) : NULL;
    if (verdict && verdict->status != PLAZA_OK) {
        plaza_join_refuse(self->join, *verdict);
    } else if (can_enter && verdict) {
        take_seat(self, room);
    } else if (other) {
        redirect(self, other);
    } else {
        wait_for(self, room);
        bool awaits_room = room && room->state == PLAZA_ROOM_RESTORING, awaits_verdict = self->join->login && !verdict;
        if (!self->calling && !awaits_room && !awaits_verdict && fleet->now_us >= self->due_us &&
            fleet->ban_migration.done) {
            request_seat(self);
        }
    }
}

/* ---- Every join */

/* A session that is still in its room has been neither replaced nor revoked, so its resume needs no store. A single
 * server holds a place for each other join, so that no ticket is spent on a refusal. */
static void check_first(queued_join *self) {
    plaza_fleet *fleet = self->fleet;
    plaza_session *former;
    plaza_room *home = plaza_rooms_find_account(fleet, account_of(self), &former);
    plaza_error error;
    if (home && self->join->message->hello->resume &&
        former->identity.session_id == self->join->claim.identity.session_id &&
        (former->has_entered || !fleet->directory) && plaza_sessions_have_free_seat(&home->sessions)) {
        admit(self, home, NULL);
    } else if (!fleet->directory && plaza_local_check_seat(fleet, self->join, fleet->reserved, &error) != PLAZA_OK) {
        plaza_join_refuse(self->join, error);
    }
}

/* The store may answer in any order, and an earlier login must not displace a later one. */
static bool follows_another(const queued_join *self) {
    for (const queued_join *at = self->fleet->join_queue; at != self; at = at->next) {
        if (at->join->connection && !at->is_verified && strcmp(account_of(at), account_of(self)) == 0) return true;
    }
    return false;
}

static void verify(queued_join *self) {
    self->may_follow = self->may_follow && follows_another(self);
    /* The portal's read goes to the store ahead of the token's check, which is repeated if that read fails. */
    bool knows_portal = self->fleet->directory || !self->join->message->hello->resume ||
                        plaza_portals_load(self->fleet, account_of(self));
    plaza_error error;
    plaza_status status = self->may_follow ? PLAZA_ERR_TIMEOUT : plaza_join_verify(self->join, &error);
    self->is_verified = status == PLAZA_OK && knows_portal;
    if (status != PLAZA_OK && status != PLAZA_ERR_TIMEOUT) plaza_join_refuse(self->join, error);
}

static void advance_join(queued_join *self) {
    plaza_fleet *fleet = self->fleet;
    plaza_join *join = self->join;
    if (self->is_new) check_first(self);
    self->is_new = false;
    if (join->connection && !self->is_verified) verify(self);
    if (join->connection && self->is_verified) fleet->directory ? seat_by_directory(self) : seat_locally(self);
    if (!join->connection) return;
    if (fleet->now_us >= join->overdue_us) {
        refuse(self, PLAZA_ERR_SERVER_BUSY,
               self->is_verified && fleet->directory ? "the fleet cannot give out seats just now; try again later"
                                                     : "the server cannot reach its store; try again later");
        return;
    }
    plaza_join_keep_alive(join);
    fleet->waiting++;
    fleet->reserved += self->position == 0;
    fleet->authenticating += !self->is_verified;
}

static void discard(queued_join **cursor) {
    queued_join *self = *cursor;
    *cursor = self->next;
    json_decref(self->seat);
    plaza_join_destroy(self->join);
    free(self);
}

void plaza_join_queue_step(plaza_fleet *fleet, plaza_join *joins) {
    queued_join **end = &fleet->join_queue;
    while (*end) { /* A join that was admitted is kept for the rest of that tick, because an event has its Hello. */
        if ((*end)->join->connection || (*end)->calling) {
            end = &(*end)->next;
            continue;
        }
        if ((*end)->seat) plaza_bus_send_departure(fleet, &(*end)->join->claim.identity);
        discard(end);
    }
    for (plaza_join *join; (join = joins);) {
        joins = join->next;
        *end = malloc(sizeof **end);
        if (!*end) {
            plaza_join_destroy(join);
            continue;
        }
        **end = (queued_join){NULL,
                              fleet,
                              join,
                              .is_new = true,
                              .may_follow = !join->claim.is_new_account,
                              .due_us = fleet->now_us,
                              .hello_s = fleet->runtime->unix_s()};
        end = &(*end)->next;
    }
    fleet->waiting = fleet->authenticating = fleet->reserved = 0;
    FOR_EACH_ROOM(room, fleet) room->queued = 0;
    for (queued_join *self = fleet->join_queue; self; self = self->next) {
        if (self->join->connection) advance_join(self);
    }
}

void plaza_join_queue_release(plaza_fleet *fleet) {
    while (fleet->join_queue) discard(&fleet->join_queue);
}

void plaza_join_queue_kick(const plaza_fleet *fleet, const char *account, const char *session_id, const char *message) {
    for (const queued_join *at = fleet->join_queue; at; at = at->next) {
        if (at->join->connection && plaza_identity_matches(&at->join->claim.identity, account, session_id)) {
            refuse(at, PLAZA_ERR_KICKED, message);
        }
    }
}
