#include "tests/support/visitors.h"

#include <plaza/enet.h>
#include <plaza/websocket.h>

static visitor visitors[24];
static size_t visitor_count;

static void on_event(visitor *self, const plaza_event *event) {
    plaza_field field = {0};
    REQUIRE(event->kind < EVENT_KINDS);
    plaza_client_event_fields(self->client, &field, 1);
    snprintf(self->texts[event->kind], sizeof *self->texts, "%s%s", plaza_client_event_text(self->client), field.text);
    self->counts[event->kind]++;
    self->last[event->kind] = *event;
    if (event->kind == PLAZA_EVENT_READY && self->last[PLAZA_EVENT_RESTARTED].reason != PLAZA_RESTART_MOVED) {
        assert_ok(plaza_client_enter(self->client, NULL, NULL));
    }
    if (event->kind == PLAZA_EVENT_ACCOUNT_READY) self->settled = true;
    if (event->kind == PLAZA_EVENT_RESTARTED || event->kind == PLAZA_EVENT_DISCONNECTED) self->settled = false;
}

static void step(void) {
    for (visitor *self = visitors; self < visitors + visitor_count; self++) {
        plaza_client_update(self->client, plaza_now_us());
        for (plaza_event event; plaza_client_poll(self->client, &event, sizeof event);) on_event(self, &event);
        plaza_client_get_info(self->client, &self->info, sizeof self->info);
    }
}

void visitor_dial(const visitor *self, const member *server) {
    plaza_transport transport;
    assert_ok((strstr(server->address, "://") ? plaza_websocket_open : plaza_enet_open)(
        server->address, server->authorities, &transport, sizeof transport, NULL));
    assert_ok(plaza_client_connect(self->client, &transport, NULL));
}

visitor *visitor_connect_with(const member *server, const char *account, const char *ticket) {
    REQUIRE(visitor_count < PLAZA_COUNT(visitors));
    visitor *self = &visitors[visitor_count++];
    memset(self, 0, sizeof *self);
    snprintf(self->account, sizeof self->account, "%s", account);
    snprintf(self->ticket, sizeof self->ticket, "%s", ticket);
    assert_ok(plaza_client_create(NULL, NULL, &self->client, NULL));
    assert_ok(plaza_client_set_profile(self->client, account, NULL, 0, NULL));
    assert_ok(plaza_client_set_ticket(self->client, ticket, NULL));
    visitor_dial(self, server);
    each_step = step;
    return self;
}

visitor *visitor_connect(const member *server, const char *account, const char *claims) {
    const plaza_keyring keyring = keyring_from(TEST_KEYS);
    char ticket[PLAZA_MAX_TICKET + 1];
    json_t *more = json_loads(json(claims), 0, NULL);
    REQUIRE(more);
    assert_ok(plaza_ticket_mint_with(&keyring, &(plaza_ticket_terms){"plaza", "Field", plaza_unix_s()}, account, 600,
                                     more, ticket, NULL));
    json_decref(more);
    return visitor_connect_with(server, account, ticket);
}

visitor *arrive(const member *server, const char *account, const char *claims) {
    visitor *self = visitor_connect(server, account, claims);
    FLEET_AWAIT(self->settled || self->counts[PLAZA_EVENT_DISCONNECTED]);
    assert_string_equal(plaza_client_disconnect_reason(self->client)->message, "");
    return self;
}

plaza_status await_request(const visitor *self, uint64_t request) {
    FLEET_AWAIT(self->last[PLAZA_EVENT_REPLY].number == request);
    return self->last[PLAZA_EVENT_REPLY].reason;
}

plaza_status ask_rules(visitor *self, const char *what) {
    const plaza_field field = plaza_field_text("what", what);
    uint64_t request = 0;
    self->last[PLAZA_EVENT_REPLY].number = 0;
    assert_ok(plaza_client_request(self->client, "ask", &field, 1, &request, NULL));
    return await_request(self, request);
}

plaza_vec3 position_of(const visitor *self) {
    plaza_pose pose;
    plaza_client_get_pose(self->client, &pose);
    return pose.position;
}

void assert_sent_away(const visitor *self, plaza_status reason, const char *why) {
    FLEET_AWAIT(self->counts[PLAZA_EVENT_DISCONNECTED]);
    assert_contains(plaza_client_disconnect_reason(self->client)->message, why);
    assert_status(self->last[PLAZA_EVENT_DISCONNECTED].reason, reason);
}

member *home_of(const member *asked, const visitor *self) {
    return member_named(
        json_string_value(json_object_get(admin(asked, NULL, "/v1/presence?account=%s", self->account), "server")));
}

void visitors_vanish(void) {
    while (visitor_count) plaza_client_destroy(visitors[--visitor_count].client);
}
