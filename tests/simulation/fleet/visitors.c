/* People who come and go, travel and trade, and the checks of what their clients are told. */
#include <plaza/enet.h>

#include "tests/simulation/fleet/fleet.h"

enum { TICKET_S = 120, QUEUE_PATIENCE_US = 15 * SECOND_US };

static const char *const parks[] = {"Yard", "Cave"}, *const codes[] = {"tea", "cake"};

plaza_client_info device_info(const device *self) {
    plaza_client_info info;
    plaza_client_get_info(self->client, &info, sizeof info);
    return info;
}

static bool is_first(const device *self) {
    return self == self->owner->devices;
}

static person *someone(void) {
    return &fleet.people[below(fleet.person_count)];
}

/* ---- Coming and going */

static json_t *draw_claims(person *self) {
    uint32_t whim = fleet.is_calm ? UINT32_MAX : below(8);
    self->may_be_private |= whim < 3;
    if (whim < 2) return json_pack("{ss}", "room_code", codes[whim]);
    if (whim == 2) return json_pack("{ss}", "friend", someone()->name);
    return whim == 3 ? json_pack("{ss si}", "party", "outing", "party_size", 3) : json_object();
}

static void mint_ticket(person *self) {
    const plaza_ticket_terms terms = {PLAZA_DEFAULT_AUDIENCE, parks[below(4) == 0], plaza_virtual_server_unix_s()};
    json_t *claims = draw_claims(self);
    assert_ok(plaza_ticket_mint_with(&fleet.keyring, &terms, self->account, TICKET_S, claims, self->ticket, NULL));
    json_decref(claims);
    REQUIRE(++self->ticket_count < MOST_TICKETS);
}

static void take_ticket(device *self, bool is_new) {
    person *owner = self->owner;
    if (is_new || owner->ticket_count == 0) mint_ticket(owner);
    self->ticket = owner->ticket_count;
    assert_ok(plaza_client_set_ticket(self->client, owner->ticket, NULL));
}

static void dial(device *self) {
    if (!self->owner->is_guest) take_ticket(self, is_first(self) || below(2));
    const char *address = fleet.servers[below(SERVERS)].address;
    tell("%s dials %s on device %d with ticket %u", self->owner->name, address, !is_first(self), self->ticket);
    self->may_be_replaced = self->may_be_kicked = false;
    plaza_transport transport;
    plaza_network_use_link(&self->link);
    assert_ok(plaza_enet_open(address, NULL, &transport, sizeof transport, NULL));
    assert_ok(plaza_client_connect(self->client, &transport, NULL));
    plaza_network_use_link(NULL);
}

/* A request for a room that stays full is never granted, so people give up after a while. */
static void come_and_go(device *self) {
    const plaza_client_info info = device_info(self);
    int64_t now_us = plaza_network_now_us();
    if (!info.queue_position) self->queued_since_us = now_us;
    if (info.state == PLAZA_CLIENT_READY) plaza_client_enter(self->client, NULL, NULL);
    if (!self->wants_in || now_us - self->queued_since_us > QUEUE_PATIENCE_US) plaza_client_disconnect(self->client);
    if (self->wants_in && info.state == PLAZA_CLIENT_OFFLINE && every(1)) dial(self);
}

/* ---- Playing */

static void expect_reply(device *self, plaza_status status, struct fleet_request request) {
    if (status != PLAZA_OK) return;
    REQUIRE(self->request_count < PLAZA_MAX_ASKS);
    self->requests[self->request_count++] = request;
}

static void wander(const device *self) {
    plaza_pose pose;
    plaza_client_get_pose(self->client, &pose);
    plaza_input input = {.yaw = (float)below(6)};
    if (below(5)) input.velocity = vec3_add_scaled(random_point(&fleet.random, 6), pose.position, -0.2F);
    input.jump = below(4) == 0;
    plaza_client_set_input(self->client, &input, sizeof input, NULL);
}

/* Usually picks a coin that the holder has. */
static plaza_field some_coin(const device *holder, const char *key) {
    const char *name = "";
    for (int try = 0; try < 20 && !plaza_client_count(holder->client, PLAZA_HOLDING_ITEM, name); try++) {
        name = someone()->name;
    }
    return plaza_field_text(key, name);
}

static void offer_swap(device *self) {
    const device *other = someone()->devices;
    if (other == self || device_info(other).room != device_info(self).room) return;
    plaza_field coins[2] = {some_coin(self, "give")};
    coins[1] = some_coin(other, "take");
    struct fleet_request request = {.kind = ASKS_SWAP};
    plaza_status status =
        plaza_client_interact(self->client, device_info(other).avatar, "swap", coins, 2, &request.number, NULL);
    expect_reply(self, status, request);
}

static void travel(device *self) {
    uint32_t whim = below(6);
    const char *park = parks[below(2)];
    const plaza_field way[] = {plaza_field_text("park", park), plaza_field_text("code", whim < 2 ? codes[whim] : ""),
                               plaza_field_text("friend", whim == 2 ? someone()->account : "")};
    struct fleet_request request = {.kind = ASKS_OTHER};
    plaza_status status = plaza_client_request(self->client, "travel", way, 3, &request.number, NULL);
    if (status == PLAZA_OK) tell("%s asks for a portal to %s with whim %u", self->owner->name, park, whim);
    self->owner->may_be_private |= whim < 3;
    expect_reply(self, status, request);
}

static void random_step(device *self) {
    if (fleet.is_calm) {
        self->wants_in = is_first(self);
        plaza_client_set_input(self->client, &(plaza_input){0}, sizeof(plaza_input), NULL);
    } else if (is_first(self) ? every(self->wants_in ? 60 : 3)
                              : every(self->wants_in ? 4 : fleet.interval_s.second_device)) {
        self->wants_in = !self->wants_in && (is_first(self) || !self->owner->is_guest);
    }
    come_and_go(self);
    if (fleet.is_calm || device_info(self).state != PLAZA_CLIENT_INSIDE) return;
    if (every(1)) wander(self);
    if (below(3) == 0) offer_swap(self);
    if (every(fleet.interval_s.portal)) travel(self);
}

void visitors_step(void) {
    for (person *self = fleet.people; self < fleet.people + fleet.person_count; self++) {
        for (device *at = self->devices; at < self->devices + 2; at++) {
            if (!at->suspended) random_step(at);
        }
    }
}

/* ---- Events */

static void on_ready(device *self) {
    person *owner = self->owner;
    if (self->ticket && owner->admitted_by[self->ticket]) {
        testing_fail(__FILE__, __LINE__, "ticket %u of %s has admitted twice", self->ticket, owner->name);
    }
    owner->admitted_by[self->ticket] = true;
    self->ticket = 0;
}

static void on_reply(device *self, const plaza_event *event) {
    uint32_t at = 0;
    while (at < self->request_count && self->requests[at].number != event->number) at++;
    REQUIRE(at < self->request_count);
    if (self->requests[at].kind == ASKS_SWAP) {
        self->owner->swaps += event->reason == PLAZA_OK;
        self->owner->doubtful_swaps += event->reason == PLAZA_ERR_TIMEOUT;
        fleet.outcome.swaps += event->reason == PLAZA_OK;
    }
    self->requests[at] = self->requests[--self->request_count];
}

static void on_offer(device *self, const plaza_event *event) {
    self->offers++;
    /* The rest of this frame's replies may not have been counted yet. */
    if (self->request_count == PLAZA_MAX_ASKS || below(8) == 0) return;
    struct fleet_request request = {.kind = ASKS_SWAP};
    plaza_status status = plaza_client_answer(self->client, event->number, true, &request.number, NULL);
    expect_reply(self, status, request);
}

static void on_avatar(device *self, const plaza_event *event) {
    uint32_t at = 0;
    while (at < self->avatar_count && self->avatars[at] != event->subject) at++;
    bool enters = event->kind == PLAZA_EVENT_AVATAR_ENTERED;
    REQUIRE(enters == (at == self->avatar_count) && at < MOST_SEEN);
    self->avatars[at] = enters ? event->subject : self->avatars[self->avatar_count - 1];
    self->avatar_count = enters ? self->avatar_count + 1 : self->avatar_count - 1;
}

static bool has_cause(const device *self, plaza_status ending) {
    switch (ending) {
    case PLAZA_OK:
    case PLAZA_ERR_TIMEOUT:
    case PLAZA_ERR_NETWORK:
    case PLAZA_ERR_SERVER_BUSY:
    case PLAZA_ERR_SERVER_STOPPED: return true;
    case PLAZA_ERR_TICKET: return self->ticket != 0;
    case PLAZA_ERR_REPLACED: return self->may_be_replaced;
    case PLAZA_ERR_KICKED: return self->may_be_kicked;
    case PLAZA_ERR_BANNED: return self->owner->was_ever_banned;
    default: return false;
    }
}

static void on_ending(device *self, const plaza_event *event) {
    REQUIRE(self->zones == 0 && self->avatar_count == 0 && self->request_count == 0 && self->offers == 0);
    self->interrupted = self->may_be_corrected = false;
    if (event->kind == PLAZA_EVENT_RESTARTED) {
        fleet.outcome.restarts++;
        fleet.outcome.moves += event->reason == PLAZA_RESTART_MOVED;
        fleet.outcome.portals += event->reason == PLAZA_RESTART_PORTAL;
    } else if (!has_cause(self, event->reason)) {
        testing_fail(__FILE__, __LINE__, "%s was sent away without cause: %s", self->owner->name,
                     plaza_client_disconnect_reason(self->client)->message);
    }
}

static void on_event(device *self, const plaza_event *event) {
    fleet.outcome.digest = fleet.outcome.digest * 1000003 + event->kind + (uint64_t)event->time_us * 2;
    tell("%s has event %u for reason %d on device %d, in room %016llx %s", self->owner->name, event->kind,
         event->reason, !is_first(self), (unsigned long long)device_info(self).room,
         event->kind == PLAZA_EVENT_DISCONNECTED ? plaza_client_disconnect_reason(self->client)->message
                                                 : plaza_client_event_text(self->client));
    switch (event->kind) {
    case PLAZA_EVENT_READY: on_ready(self); break;
    case PLAZA_EVENT_TICKET_NEEDED: take_ticket(self, true); break;
    case PLAZA_EVENT_REPLY: on_reply(self, event); break;
    case PLAZA_EVENT_OFFER: on_offer(self, event); break;
    case PLAZA_EVENT_OFFER_ENDED: REQUIRE(self->offers-- > 0); break;
    case PLAZA_EVENT_ZONE_ENTERED: REQUIRE(self->zones++ == 0); break;
    case PLAZA_EVENT_ZONE_EXITED: REQUIRE(self->zones-- == 1); break;
    case PLAZA_EVENT_AVATAR_ENTERED:
    case PLAZA_EVENT_AVATAR_LEFT: on_avatar(self, event); break;
    case PLAZA_EVENT_INTERRUPTED:
    case PLAZA_EVENT_RESUMED:
        REQUIRE(self->interrupted == (event->kind == PLAZA_EVENT_RESUMED));
        fleet.outcome.resumes += self->interrupted;
        self->interrupted = !self->interrupted;
        break;
    case PLAZA_EVENT_RESTARTED:
    case PLAZA_EVENT_DISCONNECTED: on_ending(self, event); break;
    case PLAZA_EVENT_PLACED:
        if (self->may_be_corrected) break;
        testing_fail(__FILE__, __LINE__, "%s is honest, and was corrected for reason %d", self->owner->name,
                     event->reason);
    default: REQUIRE(event->kind != PLAZA_EVENT_OVERFLOW);
    }
}

static void play_frame(device *self) {
    int64_t now_us = plaza_network_now_us();
    if (now_us < self->next_frame_us) return;
    self->next_frame_us += self->frame_us;
    self->may_be_replaced |= device_info(&self->owner->devices[is_first(self)]).state != PLAZA_CLIENT_OFFLINE;
    self->may_be_kicked |= self->owner->order == ORDER_KICK;
    if (self->suspended) return;
    int64_t origin_us = (self->owner - fleet.people) * 987654321012 + is_first(self) * (int64_t)1234567890;
    plaza_network_use_link(&self->link);
    plaza_client_update(self->client, origin_us + (int64_t)((double)now_us * self->clock_rate));
    plaza_network_use_link(NULL);
    for (plaza_event event; plaza_client_poll(self->client, &event, sizeof event);) on_event(self, &event);
}

void visitors_advance(void) {
    for (person *self = fleet.people; self < fleet.people + fleet.person_count; self++) {
        play_frame(&self->devices[0]);
        play_frame(&self->devices[1]);
    }
}

/* ---- All visitors */

void visitors_create(void) {
    fleet.person_count = 4 + below(MOST_PEOPLE - 3);
    for (uint32_t i = 0; i < fleet.person_count; i++) {
        person *self = &fleet.people[i];
        snprintf(self->name, sizeof self->name, "person-%u", i);
        self->is_guest = false;
        if (!self->is_guest) snprintf(self->account, sizeof self->account, "%s", self->name);
        for (device *at = self->devices; at < self->devices + 2; at++) {
            *at = (device){.owner = self, .link.latency_us = 20000, .frame_us = 16000 + below(24000)};
            at->wants_in = is_first(at);
            at->clock_rate = 1 + plaza_random_range(&fleet.random, -300e-6F, 300e-6F);
            assert_ok(plaza_client_create(NULL, NULL, &at->client, NULL));
            assert_ok(plaza_client_set_profile(at->client, self->name, NULL, 0, NULL));
        }
    }
}

void visitors_destroy(void) {
    for (person *self = fleet.people; self < fleet.people + fleet.person_count; self++) {
        plaza_client_destroy(self->devices[0].client);
        plaza_client_destroy(self->devices[1].client);
    }
}
