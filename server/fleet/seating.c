#include <stdlib.h>

#include "server/fleet/state.h"
#include "sim/park/clearance.h"

enum {
    RETRY_US = 250000,
    PER_POSITION_US = 2000, /* The far end of a queue asks less often. */
    LONGEST_PAUSE_US = 1500000,
};
#define TRAVEL_S 5.0F /* That a client may have gone on for, since its room was packed up. */

typedef struct plaza_caller {
    struct plaza_caller *next;
    plaza_fleet *fleet;
    plaza_join *join;
    bool asking, queued;
    bool has_displaced; /* The directory has heard of its login, which must not displace a later one. */
    bool kept_waiting;  /* It was not given a seat at once. */
    json_t *seat;       /* The directory's reply, once that gives it a seat here. */
    int64_t due_us;
} caller;

static plaza_joins *joins_of(const caller *self) {
    return &self->fleet->service->joins;
}

static bool is_there(const caller *self) {
    return plaza_join_is_waiting(self->join);
}

static ProtobufCBinaryData vouch(const caller *self, uint8_t token[PLAZA_MAX_TOKEN]) {
    const plaza_gate *gate = plaza_fleet_gate(self->fleet);
    return (ProtobufCBinaryData){plaza_authenticator_issue_token(&gate->authenticator, &self->join->claim.identity,
                                                                 gate->config.unix_s(), token),
                                 token};
}

static size_t list_addresses(const caller *self, char *addresses[PLAZA_MAX_ADDRESSES]) {
    return plaza_server_list_addresses(&self->fleet->whereabouts, plaza_way_of(self->join->berth), addresses);
}

static void redirect(caller *self, plaza_server_address site) {
    const char *address = site.addresses[plaza_way_of(self->join->berth)];
    if (!*address) {
        plaza_gate_refuse(plaza_fleet_gate(self->fleet), self->join->berth,
                          &(plaza_error){PLAZA_ERR_REFUSED, 0, PLAZA_NO_WAY_WHY});
        return;
    }
    Plaza__Redirect wire = PLAZA__REDIRECT__INIT;
    wire.address = (char *)address;
    wire.token = vouch(self, (uint8_t[PLAZA_MAX_TOKEN]){0});
    wire.addresses = (char *[PLAZA_MAX_ADDRESSES]){0};
    wire.n_addresses = list_addresses(self, wire.addresses);
    self->queued = false;
    self->fleet->stats.redirects++;
    plaza_gate_tell(plaza_fleet_gate(self->fleet), self->join->berth, &PLAZA_TO_CLIENT(REDIRECT, redirect, &wire));
    plaza_gate_hang_up(plaza_fleet_gate(self->fleet), self->join->berth);
}

static void refuse(caller *self, const char *word) {
    plaza_error error;
    const plaza_fleet *fleet = self->fleet;
    if (strcmp(word, "park") == 0 && plaza_catalog_find(fleet->catalog, self->join->claim.identity.park)) {
        /* This server has it, so it has left the directory, or has yet to be listed again. */
        plaza_error_set(&error, fleet->draining ? PLAZA_ERR_SERVER_STOPPED : PLAZA_ERR_SERVER_BUSY,
                        "no server of the fleet can take people now");
    } else if (strcmp(word, "park") == 0) {
        plaza_error_set(&error, PLAZA_ERR_REFUSED, "no server has the park \"%s\"", self->join->claim.identity.park);
    } else if (strcmp(word, "spent") == 0) {
        plaza_error_set(&error, PLAZA_ERR_TICKET, "the ticket has been used already");
    } else if (strcmp(word, "replaced") == 0) {
        plaza_error_set(&error, PLAZA_ERR_REPLACED, "this account has joined from somewhere else");
    } else {
        plaza_error_set(&error, strcmp(word, "kicked") == 0 ? PLAZA_ERR_KICKED : PLAZA_ERR_TICKET,
                        "the server ended this stay while the client was away");
    }
    plaza_gate_refuse(plaza_fleet_gate(self->fleet), self->join->berth, &error);
}

static void extend_patience(caller *self) {
    self->join->overdue_us = self->fleet->now_us + PLAZA_JOIN_PATIENCE_US;
    self->join->berth->deadline_us = self->fleet->now_us + PLAZA_HELLO_TIMEOUT_US;
}

static void wait_in_queue(caller *self, uint32_t position) {
    plaza_join_tell_position(joins_of(self), self->join, position);
    self->queued = true;
    self->due_us += PLAZA_MIN((int64_t)position * PER_POSITION_US, LONGEST_PAUSE_US);
    extend_patience(self);
}

static void on_seat(void *context, const json_t *question, json_t *reply) {
    caller *self = context;
    (void)question;
    self->asking = false;
    self->due_us = self->fleet->now_us + RETRY_US;
    if (plaza_text_at(reply, "room")) self->seat = json_incref(reply);
    self->kept_waiting |= !self->seat;
    self->has_displaced |= reply != NULL;
    if (!is_there(self) || !reply) return;
    plaza_identity *identity = &self->join->claim.identity;
    /* A kick reaches only those who have a seat, so one that came during the wait for it is found in the store. */
    plaza_login_release(self->join->login);
    self->join->login = self->seat ? plaza_logins_check(&joins_of(self)->logins, identity) : NULL;
    if (plaza_text_at(reply, "park")) {
        plaza_text_copy(identity->park, sizeof identity->park, plaza_text_at(reply, "park"));
    }
    if (plaza_text_at(reply, "refusal")) {
        refuse(self, plaza_text_at(reply, "refusal"));
    } else if (plaza_text_at(reply, "address")) {
        redirect(self, plaza_site_from(reply));
    } else if (json_object_get(reply, "position")) {
        wait_in_queue(self, (uint32_t)json_number_value(json_object_get(reply, "position")));
    }
}

static const char *unless_empty(const char *text) {
    return *text ? text : NULL;
}

static void ask_for_seat(caller *self) {
    plaza_fleet *fleet = self->fleet;
    if (!fleet->ban_migration.done) return;
    json_decref(self->seat);
    self->seat = NULL;
    const plaza_claim *claim = &self->join->claim;
    const plaza_seat_preferences *wishes = &self->join->ticket.preferences;
    json_t *question = json_pack(
        "{ss si ss ss ss ss* sb ss s{ss* si ss* ss*}}", "op", "seat", "keep_s", PLAZA_TOKEN_LIFETIME_S, "account",
        claim->identity.account, "stay", plaza_hex_of(claim->identity.session_id).text, "park", claim->identity.park,
        "ticket", unless_empty(self->join->ticket.id), "login", !self->join->resumes && !self->has_displaced,
        "new_room", plaza_hex_of(plaza_random_next(&fleet->random)).text, "wishes", "party",
        unless_empty(wishes->party), "party_size", (int)wishes->party_size, "code", unless_empty(wishes->code),
        "friend", unless_empty(wishes->friend));
    self->asking = plaza_directory_ask(fleet->directory, question, on_seat, self);
}

/* After a drain, the client's word for where it is must agree with the last server's. After a crash, it is all there
 * is. */
static void choose_spawn(caller *self, const plaza_park *park, const json_t *baggage) {
    double x = 0, y = 0, z = 0;
    bool is_known = json_unpack(json_object_get(baggage, "position"), "[FFF]", &x, &y, &z) == 0;
    plaza_vec3 known = vec3((float)x, (float)y, (float)z);
    bool credible =
        self->join->has_last_pose && plaza_park_has_room(park, self->join->last_pose.position) &&
        (!is_known || vec3_distance(known, self->join->last_pose.position) <= TRAVEL_S * park->info.max_speed);
    self->join->claim.spawn = credible ? self->join->last_pose : (plaza_pose){.position = known};
    if (credible || is_known) self->join->claim.arrival = PLAZA__WELCOME__ARRIVAL__MOVED;
}

/* The last holder of its seat may be here for a moment longer, until the letter that ends its stay. */
static bool has_place(const caller *self, const plaza_hall *hall) {
    return plaza_room_get_stats(hall->room).clients < hall->config.size ||
           plaza_room_find_visitor(hall->room, self->join->claim.identity.account, &(plaza_visitor){0}, NULL) ==
               PLAZA_OK;
}

static void show_in(caller *self, const plaza_tenancy *tenancy) {
    const char *account = self->join->claim.identity.account, *text = plaza_text_at(self->seat, "baggage");
    bool continues = json_is_true(json_object_get(self->seat, "continues"));
    if (continues && self->join->has_last_pose && self->kept_waiting) {
        /* It has walked on since its Hello, so it is asked for another. The seat stays its own. */
        json_decref(self->seat);
        self->seat = NULL;
        redirect(self, *plaza_fleet_site(self->fleet));
        return;
    }
    /* A redirected login can outrun the letter that ends the earlier one, and a token displaces nobody by itself. */
    plaza_visitor former;
    if (plaza_tenancy_of(self->fleet, account, &former) &&
        former.identity->session_id != self->join->claim.identity.session_id) {
        plaza_post_replace(self->fleet, account, plaza_hex_of(former.identity->session_id).text);
    }
    json_t *baggage = continues ? json_incref(json_object_get(tenancy->expected, account)) : NULL;
    if (continues) {
        choose_spawn(self, tenancy->hall->config.park, baggage);
    } else if (text) {
        baggage = json_loads(text, 0, NULL);
        self->join->claim.arrival = PLAZA__WELCOME__ARRIVAL__PORTAL;
    }
    self->queued = false;
    plaza_join_show_in(joins_of(self), self->join, tenancy->hall->room);
    if (continues || text) plaza_game_unpack(tenancy->hall->life, account, baggage);
    json_decref(baggage);
}

static void attend(caller *self) {
    plaza_fleet *fleet = self->fleet;
    const plaza_join *join = self->join;
    plaza_tenancy *tenancy = self->seat ? plaza_tenancy_take(fleet, plaza_text_at(self->seat, "room")) : NULL;
    const plaza_error *verdict = join->login ? plaza_login_outcome(join->login) : NULL;
    bool can_enter = tenancy && tenancy->state == PLAZA_TENANCY_OPEN && has_place(self, tenancy->hall);
    if (verdict && verdict->status != PLAZA_OK) {
        plaza_gate_refuse(plaza_fleet_gate(fleet), self->join->berth, verdict);
    } else if (can_enter && verdict) {
        show_in(self, tenancy);
    } else if (fleet->now_us >= self->join->overdue_us) {
        plaza_error error;
        plaza_error_set(&error, PLAZA_ERR_SERVER_BUSY, "the fleet cannot give out seats just now; try again later");
        plaza_gate_refuse(plaza_fleet_gate(fleet), self->join->berth, &error);
    } else if (self->queued && fleet->draining && plaza_fleet_other_server(fleet)) {
        redirect(self, *plaza_fleet_other_server(fleet));
    } else {
        plaza_join_keep_alive(joins_of(self), self->join);
        bool awaits_room = tenancy && tenancy->state < PLAZA_TENANCY_OPEN;
        /* After a crash, many large rooms take their turns at the store. */
        if (tenancy && tenancy->state == PLAZA_TENANCY_RESTORING && !fleet->service->store_troubled) {
            extend_patience(self);
        }
        bool awaits_verdict = join->login && !verdict;
        if (!self->asking && !awaits_room && !awaits_verdict && fleet->now_us >= self->due_us) ask_for_seat(self);
    }
}

static void take_authenticated(plaza_fleet *fleet) {
    plaza_joins *joins = &fleet->service->joins;
    for (caller *self; joins->authenticated.first && (self = malloc(sizeof *self)); fleet->stats.waiting++) {
        *self = (caller){fleet->callers, fleet, plaza_joins_take(joins), .due_us = fleet->now_us};
        fleet->callers = self;
    }
}

static void discard(caller **link) {
    caller *self = *link;
    *link = self->next;
    self->fleet->stats.waiting--;
    json_decref(self->seat);
    plaza_join_destroy(self->join);
    free(self);
}

void plaza_lobby_advance(plaza_fleet *fleet) {
    take_authenticated(fleet);
    for (caller **link = &fleet->callers; *link;) {
        caller *self = *link;
        if (is_there(self)) attend(self);
        if (is_there(self) || self->asking) {
            link = &self->next;
            continue;
        }
        /* It counts only if the account has not come in after all. A place in a queue is kept for a new link. */
        if (self->seat) plaza_post_departure(fleet, &self->join->claim.identity);
        discard(link);
    }
}

void plaza_lobby_release(plaza_fleet *fleet) {
    while (fleet->callers) discard(&fleet->callers);
}

static bool is_stay(const plaza_identity *identity, const char *account, const char *session_id) {
    return strcmp(identity->account, account) == 0 &&
           (!session_id || strcmp(plaza_hex_of(identity->session_id).text, session_id) == 0);
}

void plaza_lobby_kick(plaza_fleet *fleet, const char *account, const char *session_id, const char *message) {
    for (const plaza_tenancy *at = fleet->tenancies; at; at = at->next) {
        plaza_visitor visitor;
        if (!at->hall || plaza_room_find_visitor(at->hall->room, account, &visitor, NULL) != PLAZA_OK) continue;
        if (is_stay(visitor.identity, account, session_id)) {
            plaza_room_expel(at->hall->room, account, PLAZA_ERR_KICKED, message, NULL);
        }
    }
    plaza_error error;
    plaza_error_set(&error, PLAZA_ERR_KICKED, "%s", message);
    for (const caller *at = fleet->callers; at; at = at->next) {
        if (is_there(at) && is_stay(&at->join->claim.identity, account, session_id)) {
            plaza_gate_refuse(plaza_fleet_gate(fleet), at->join->berth, &error);
        }
    }
}

plaza_room *plaza_lobby_find_session(void *context, const plaza_identity *identity) {
    plaza_visitor former;
    const plaza_tenancy *home = plaza_tenancy_of(context, identity->account, &former);
    return home && former.inside && former.identity->session_id == identity->session_id ? home->hall->room : NULL;
}
