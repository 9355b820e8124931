#include <stdlib.h>

#include "server/fleet/state.h"
#include "sim/park/passage.h"

enum {
    PATIENCE_US = 10000000, /* For the directory, or for a room whose server is in doubt. */
    RETRY_US = 250000,
    SIGN_OF_LIFE_US = 1000000,
    PER_POSITION_US = 2000, /* The far end of a queue asks less often. */
    LONGEST_PAUSE_US = 1500000,
};
#define TRAVEL_S 5.0F /* That a client may have gone on for, since its room was packed up. */

typedef struct plaza_caller {
    struct plaza_caller *next;
    plaza_fleet *fleet;
    plaza_berth *berth; /* It is still this one's if its `caller` says so. */
    plaza_claim claim;
    plaza_ticket ticket;
    bool asking, queued;
    bool kept_waiting; /* It was not given a seat at once. */
    json_t *seat;      /* The directory's reply, once that gives it a seat here. */
    int64_t due_us, overdue_us, told_us;
    bool has_last_pose;
    plaza_pose last_pose;
    size_t size;
    uint8_t hello[];
} caller;

static bool is_there(const caller *self) {
    return self->berth->caller == self;
}

static ProtobufCBinaryData vouch(const caller *self, uint8_t token[PLAZA_MAX_TOKEN]) {
    const plaza_gate *gate = plaza_fleet_gate(self->fleet);
    return (ProtobufCBinaryData){plaza_warden_vouch(&gate->warden, &self->claim.identity, gate->config.unix_s(), token),
                                 token};
}

static size_t list_addresses(const caller *self, char *addresses[PLAZA_MAX_ADDRESSES]) {
    return plaza_sites_list(&self->fleet->whereabouts, plaza_way_of(self->berth), addresses);
}

static void redirect(caller *self, plaza_site site) {
    const char *address = site.addresses[plaza_way_of(self->berth)];
    if (!*address) {
        plaza_gate_refuse(plaza_fleet_gate(self->fleet), self->berth,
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
    plaza_gate_tell(plaza_fleet_gate(self->fleet), self->berth, &PLAZA_TO_CLIENT(REDIRECT, redirect, &wire));
    plaza_gate_hang_up(plaza_fleet_gate(self->fleet), self->berth);
}

static void refuse(caller *self, const char *word) {
    plaza_error error;
    if (strcmp(word, "park") == 0) {
        plaza_error_set(&error, PLAZA_ERR_REFUSED, "no server has the park \"%s\"", self->claim.identity.park);
    } else if (strcmp(word, "spent") == 0) {
        plaza_error_set(&error, PLAZA_ERR_TICKET, "the ticket has been used already");
    } else if (strcmp(word, "replaced") == 0) {
        plaza_error_set(&error, PLAZA_ERR_REPLACED, "this account has joined from somewhere else");
    } else {
        plaza_error_set(&error, strcmp(word, "kicked") == 0 ? PLAZA_ERR_KICKED : PLAZA_ERR_TICKET,
                        "the server ended this stay while the client was away");
    }
    plaza_gate_refuse(plaza_fleet_gate(self->fleet), self->berth, &error);
}

/* Without a position it only keeps the client from dialling again, which would find its ticket spent. */
static void ask_to_wait(caller *self, uint32_t position) {
    uint8_t token[PLAZA_MAX_TOKEN];
    char *addresses[PLAZA_MAX_ADDRESSES];
    Plaza__Queued wire = PLAZA__QUEUED__INIT;
    wire.position = position;
    if (position) wire.token = vouch(self, token);
    wire.addresses = addresses;
    wire.n_addresses = list_addresses(self, addresses);
    plaza_gate_tell(plaza_fleet_gate(self->fleet), self->berth, &PLAZA_TO_CLIENT(QUEUED, queued, &wire));
    self->told_us = self->fleet->now_us;
}

static void wait_in_queue(caller *self, uint32_t position) {
    ask_to_wait(self, position);
    self->queued = true;
    self->due_us += PLAZA_MIN((int64_t)position * PER_POSITION_US, LONGEST_PAUSE_US);
    self->overdue_us = self->fleet->now_us + PATIENCE_US;
    self->berth->deadline_us = self->fleet->now_us + PLAZA_HELLO_TIMEOUT_US;
}

static void on_seat(void *context, const json_t *question, json_t *reply) {
    caller *self = context;
    (void)question;
    self->asking = false;
    self->due_us = self->fleet->now_us + RETRY_US;
    if (plaza_text_at(reply, "room")) self->seat = json_incref(reply);
    self->kept_waiting |= !self->seat;
    if (!is_there(self) || !reply) return;
    plaza_identity *identity = &self->claim.identity;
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
    const plaza_claim *claim = &self->claim;
    const plaza_placing *wishes = &self->ticket.placing;
    json_t *question =
        json_pack("{ss si ss ss ss ss* sI ss s{ss* si ss* ss*}}", "op", "seat", "keep_s", PLAZA_TOKEN_LIFETIME_S,
                  "account", claim->identity.account, "stay", plaza_hex_of(claim->identity.stay).text, "park",
                  claim->identity.park, "ticket", unless_empty(self->ticket.id), "ticket_s",
                  (json_int_t)PLAZA_MAX(claim->expires_s - plaza_fleet_gate(fleet)->config.unix_s(), 1), "new_room",
                  plaza_hex_of(plaza_random_next(&fleet->random)).text, "wishes", "party", unless_empty(wishes->party),
                  "party_size", (int)wishes->party_size, "code", unless_empty(wishes->code), "friend",
                  unless_empty(wishes->friend));
    self->asking = plaza_directory_ask(fleet->directory, question, on_seat, self);
}

/* After a drain, the client's word for where it is must agree with the last server's. After a crash, it is all there
 * is. */
static void choose_spawn(caller *self, const plaza_park *park, const json_t *baggage) {
    double x = 0, y = 0, z = 0;
    bool is_known = json_unpack(json_object_get(baggage, "position"), "[FFF]", &x, &y, &z) == 0;
    plaza_vec3 known = vec3((float)x, (float)y, (float)z);
    bool credible = self->has_last_pose && plaza_park_has_room(park, self->last_pose.position) &&
                    (!is_known || vec3_distance(known, self->last_pose.position) <= TRAVEL_S * park->info.max_speed);
    self->claim.spawn = credible ? self->last_pose : (plaza_pose){.position = known};
    if (credible || is_known) self->claim.arrival = PLAZA__WELCOME__ARRIVAL__MOVED;
}

/* The last holder of its seat may be here for a moment longer, until the letter that ends its stay. */
static bool has_place(const caller *self, const plaza_hall *hall) {
    return plaza_room_get_stats(hall->room).clients < hall->config.size ||
           plaza_room_find_visitor(hall->room, self->claim.identity.account, &(plaza_visitor){0}, NULL) == PLAZA_OK;
}

static void show_in(caller *self, const plaza_tenancy *tenancy) {
    const char *account = self->claim.identity.account, *text = plaza_text_at(self->seat, "baggage");
    bool continues = json_is_true(json_object_get(self->seat, "continues"));
    if (continues && self->has_last_pose && self->kept_waiting) {
        /* It has walked on since its Hello, so it is asked for another. The seat stays its own. */
        json_decref(self->seat);
        self->seat = NULL;
        redirect(self, *plaza_fleet_site(self->fleet));
        return;
    }
    json_t *baggage = continues ? json_incref(json_object_get(tenancy->expected, account)) : NULL;
    if (continues) {
        choose_spawn(self, tenancy->hall->config.park, baggage);
    } else if (text) {
        baggage = json_loads(text, 0, NULL);
        self->claim.arrival = PLAZA__WELCOME__ARRIVAL__PORTAL;
    }
    self->queued = false;
    plaza_gate_show_in(plaza_fleet_gate(self->fleet), self->berth, tenancy->hall->room, &self->claim, self->hello,
                       self->size);
    if (continues || text) plaza_life_unpack(tenancy->hall->life, account, baggage);
    json_decref(baggage);
}

static void attend(caller *self) {
    plaza_fleet *fleet = self->fleet;
    plaza_tenancy *tenancy = self->seat ? plaza_tenancy_take(fleet, plaza_text_at(self->seat, "room")) : NULL;
    if (tenancy && tenancy->state == PLAZA_TENANCY_OPEN && has_place(self, tenancy->hall)) {
        show_in(self, tenancy);
    } else if (fleet->now_us >= self->overdue_us) {
        plaza_error error;
        plaza_error_set(&error, PLAZA_ERR_SERVER_BUSY, "the fleet cannot give out seats just now; try again later");
        plaza_gate_refuse(plaza_fleet_gate(fleet), self->berth, &error);
    } else if (self->queued && fleet->draining && plaza_fleet_other_server(fleet)) {
        redirect(self, *plaza_fleet_other_server(fleet));
    } else if (fleet->now_us - self->told_us >= SIGN_OF_LIFE_US) {
        ask_to_wait(self, 0);
    } else if (!self->asking && fleet->now_us >= self->due_us &&
               (!tenancy || tenancy->state != PLAZA_TENANCY_FETCHING)) {
        json_decref(self->seat);
        self->seat = NULL;
        ask_for_seat(self);
    }
}

static void discard(caller **link) {
    caller *self = *link;
    *link = self->next;
    self->fleet->stats.waiting--;
    json_decref(self->seat);
    free(self);
}

void plaza_lobby_advance(plaza_fleet *fleet) {
    for (caller **link = &fleet->callers; *link;) {
        caller *self = *link;
        if (is_there(self)) attend(self);
        if (is_there(self) || self->asking) {
            link = &self->next;
            continue;
        }
        /* It counts only if the account has not come in after all. A place in a queue is kept for a new link. */
        if (self->seat) plaza_post_departure(fleet, &self->claim.identity, PLAZA_ERR_TIMEOUT);
        discard(link);
    }
}

void plaza_lobby_release(plaza_fleet *fleet) {
    while (fleet->callers) discard(&fleet->callers);
}

static plaza_status identify(caller *self, const Plaza__ClientMessage *message, plaza_error *error) {
    const plaza_gate *gate = plaza_fleet_gate(self->fleet);
    if (!message || message->kind_case != PLAZA__CLIENT_MESSAGE__KIND_HELLO) {
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the first message must be a Hello");
    }
    const Plaza__Resume *resume = message->hello->resume;
    if (resume && resume->position) {
        self->last_pose = (plaza_pose){plaza_vec3_from_wire(resume->position), .yaw = resume->yaw};
        self->has_last_pose = vec3_is_finite(self->last_pose.position) && isfinite(resume->yaw);
    }
    plaza_status status = plaza_check_hello(message->hello, error);
    if (status != PLAZA_OK) return status;
    return plaza_warden_identify(&gate->warden, plaza_gate_host_of(self->berth).text, message->hello,
                                 gate->config.unix_s(), &self->claim, &self->ticket, error);
}

void plaza_lobby_hello(void *context, plaza_berth *berth, const uint8_t *data, size_t size) {
    plaza_fleet *fleet = context;
    plaza_error error;
    plaza_decoder decoder;
    caller *self = calloc(1, sizeof *self + size);
    const Plaza__ClientMessage *message = plaza_decode(&decoder, NULL, &plaza__client_message__descriptor, data, size);
    if (self) {
        *self = (caller){fleet->callers,           fleet,       berth, .overdue_us = fleet->now_us + PATIENCE_US,
                         .told_us = fleet->now_us, .size = size};
    }
    plaza_status status =
        self ? identify(self, message, &error) : PLAZA_FAIL(&error, PLAZA_ERR_SERVER_BUSY, "out of memory");
    plaza_decoder_release(&decoder);
    plaza_visitor former;
    const plaza_tenancy *home =
        status == PLAZA_OK ? plaza_tenancy_of(fleet, self->claim.identity.account, &former) : NULL;
    if (status != PLAZA_OK) {
        plaza_gate_refuse(plaza_fleet_gate(fleet), berth, &error);
    } else if (home && former.inside && former.identity->stay == self->claim.identity.stay) { /* This needs no Redis. */
        plaza_gate_show_in(plaza_fleet_gate(fleet), berth, home->hall->room, &self->claim, data, size);
    } else {
        memcpy(self->hello, data, size);
        berth->caller = fleet->callers = self;
        fleet->stats.waiting++;
        ask_for_seat(self);
        return;
    }
    free(self);
}
