/* A guest is the same account on every server of a fleet. */
#include <plaza/enet.h>

#include "tests/server/fleet/fixture.h"

#define FIELD PLAZA_SOURCE_DIR "/tests/server/fleet/parks/field"

static const member *start_server(void) {
    return MEMBER(redis.url, "--park=" FIELD ".json", "--rules=" FIELD ".lua", "--allow-guests");
}

static void rejoin(visitor *self, const member *server) {
    plaza_transport transport;
    self->counts[PLAZA_EVENT_DISCONNECTED] = 0;
    assert_ok(plaza_enet_open(server->address, NULL, &transport, sizeof transport, NULL));
    assert_ok(plaza_client_connect(self->client, &transport, NULL));
    FLEET_AWAIT(self->settled || self->counts[PLAZA_EVENT_DISCONNECTED]);
}

static void leave(visitor *self) {
    plaza_client_disconnect(self->client);
    FLEET_AWAIT(self->counts[PLAZA_EVENT_DISCONNECTED]);
}

static visitor *arrive_as_guest(const member *server, const char *name) {
    visitor *self = visitor_connect_with(server, name, "");
    FLEET_AWAIT(self->settled);
    return self;
}

TEST(a_guest_who_was_redirected_at_its_first_join_comes_back_through_any_server) {
    const member *first = start_server(), *second = start_server();
    const member *host = home_of(first, arrive(first, "host", "{}")), *other = host == first ? second : first;
    visitor *ada = arrive_as_guest(other, "ada");
    assert_int_equal(metric(other, "plaza_joins_total"), 0);
    for (int64_t coins = 1; coins <= 2; coins++) {
        assert_ok(ask_rules(ada, "coin"));
        leave(ada);
        rejoin(ada, coins == 1 ? host : other);
        assert_int_equal(coins_of(ada), coins);
    }
    assert_int_equal(ada->counts[PLAZA_EVENT_CREDENTIAL], 1);
}

TEST(a_guests_later_login_replaces_the_earlier_and_a_ban_of_the_account_holds) {
    const member *first = start_server(), *second = start_server();
    visitor *ada = arrive_as_guest(first, "ada"), *twin = arrive_as_guest(second, "twin");
    assert_ok(ask_rules(ada, "coin"));
    leave(twin);
    assert_ok(plaza_client_set_credential(twin->client, plaza_client_credential(ada->client), NULL));
    rejoin(twin, second);
    assert_int_equal(coins_of(twin), 1);
    assert_sent_away(ada, PLAZA_ERR_REPLACED, "somewhere else");

    const member *home = metric(first, "plaza_clients") ? first : second;
    const json_t *person = json_array_get(json_object_get(admin(home, NULL, "/v1/people"), "people"), 0);
    char ban[256];
    snprintf(ban, sizeof ban, "{'account': '%s', 'seconds': 600, 'message': 'go home'}",
             json_string_value(json_object_get(person, "account")));
    admin(home, ban, "/v1/ban");
    assert_sent_away(twin, PLAZA_ERR_BANNED, "go home");
    rejoin(twin, home);
    assert_sent_away(twin, PLAZA_ERR_BANNED, "go home");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FLEET_TEST(a_guest_who_was_redirected_at_its_first_join_comes_back_through_any_server),
        FLEET_TEST(a_guests_later_login_replaces_the_earlier_and_a_ban_of_the_account_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
