/* A real server as its operator meets it: keys, HTTP, logs, overload and abuse. All traffic is on loopback. */
#include <time.h>
#include <unistd.h>

#include <jansson.h>

#include "server/net/enet/listener.h"
#include "tests/support/keys.h"
#include "tests/support/programs.h"
#include "tests/support/rogue.h"

/* Under a sanitizer, the machine does not carry the whole crowd. */
#ifdef __SANITIZE_ADDRESS__
#define CROWD "200"
#else
#define CROWD "1000"
#endif

static plaza_child *walk(const char *address, const char *server_key, const char *ticket) {
    setenv("SERVER_KEY", server_key, 1);
    setenv("TICKET", ticket, 1);
    return START("plaza-walker", address, "60");
}

static const char *mint(const char *keys, const char *account, int64_t lifetime_s) {
    static char ticket[PLAZA_MAX_TICKET + 1];
    const plaza_keyring keyring = keyring_from(keys);
    assert_ok(plaza_ticket_mint(&keyring, &(plaza_ticket_terms){"plaza", "Field", time(NULL)}, account, lifetime_s,
                                ticket, NULL));
    return ticket;
}

TEST(generated_keys_and_a_minted_ticket_let_a_pinning_client_in) {
    const char *keys = scratch_text("new.json", "");
    unlink(keys);
    assert_exits(START("plaza-server", "--generate-keys", keys), 0, "Clients pin this public key:\n");
    char key[PLAZA_KEY_LENGTH + 1], ticket[PLAZA_MAX_TICKET + 1];
    snprintf(key, sizeof key, "%s", strchr(output, '\n') + 1);
    assert_exits(START("plaza-server", "--generate-keys", keys), 1, "exists");
    assert_exits(START("plaza-server", "--check", "--keys", keys, "--listen=0.0.0.0:7777"), 0, key);
    assert_exits(START("plaza-server", "--mint-ticket=ada"), 1, "needs --keys");
    assert_exits(START("plaza-server", "--mint-ticket=ada", "--keys", keys), 0, "eyJ");
    snprintf(ticket, sizeof ticket, "%.2000s", output);
    const char *address = address_of(START("plaza-server", "--listen=127.0.0.1:0", "--keys", keys));
    assert_exits(walk(address, key, ""), 1, "this server needs a ticket (PLAZA_ERR_TICKET)");
    await(walk(address, key, ticket), "Entering Field");
}

TEST(rules_reload_under_a_visitor_and_accounts_outlast_the_process) {
    const char *keys = scratch_text("keys.json", json(TEST_KEYS)), *store = scratch_path("accounts.db");
    const char *rules = scratch_text("rules.lua", "\nfunction on.start() plaza.prop {} end");
    assert_exits(START("plaza-server", "--check", "--rules", rules), 1,
                 "rules.lua:2: plaza.prop: top level: the key \"name\" is missing");
    assert_exits(START("plaza-server", "--check", "--store=rediss://127.0.0.1:1"), 1, "store: rediss:// is refused");
    scratch_text("rules.lua", "function on.join(e) plaza.grant { account = e.account, items = { fox = 1 } } end");
    for (int run = 0; run < 2; run++) {
        plaza_child *server =
            START("plaza-server", "--listen=127.0.0.1:0", "--keys", keys, "--rules", rules, "--store", store);
        plaza_child *visitor = walk(address_of(server), "", mint(TEST_KEYS, "ada", 60));
        await(visitor, "Entering");
        if (run == 0) {
            while (http("/v1/read", ADMIN_TOKEN, "{'account': 'ada'}") == 200 && !strstr(output, "fox")) continue;
            scratch_text("rules.lua", "function on.start() end end");
            plaza_child_signal(server, SIGHUP);
            await(server, "the rules stay as they were: rules.lua:1:");
            scratch_text("rules.lua", "function on.start() plaza.announce { text = 'New rules' } end");
            plaza_child_signal(server, SIGHUP);
            await(visitor, "Announcement: New rules");
        }
        assert_int_equal(http("/v1/spend", ADMIN_TOKEN, "{'account': 'ada', 'items': {'fox': 1}, 'key': 'first'}"),
                         200);
        assert_contains(output, run ? "\"repeated\":true" : "\"repeated\":false");
        assert_int_equal(http("/v1/spend", ADMIN_TOKEN, "{'account': 'ada', 'items': {'fox': 1}, 'key': 'second'}"),
                         409);
        assert_int_equal(http("/v1/timer", ADMIN_TOKEN, "{}"), 404);
        plaza_child_signal(server, SIGKILL);
        stop_all(NULL);
    }
}

TEST(keys_rotate_under_a_visitor_and_the_log_is_json_without_secrets) {
    const char *keys = scratch_text("keys.json", json(TEST_KEYS));
    plaza_child *server =
        START("plaza-server", "--listen=127.0.0.1:0", "--keys", keys, "--log-format=json", "--log-level=debug");
    const char *address = address_of(server);
    plaza_child *first = walk(address, public_key_of(SERVER_SECRET).text, mint(TEST_KEYS, "a\"d\\a", 60));
    await(first, "Entering");
    REQUIRE(rename(scratch_text("next.json", json(KEYS_WITH(OTHER_SECRET "' '", ""))), keys) == 0);
    await(server, "the keys stay as they were");
#define ROTATED KEYS_WITH(OTHER_SECRET "', '" SERVER_SECRET, OTHER_HS256_KEY)
    REQUIRE(rename(scratch_text("next.json", json(ROTATED)), keys) == 0);
    await(server, "reloaded the keys");
    assert_exits(walk(address, "", mint(TEST_KEYS, "ben", 60)), 1, "a key that the server lacks");
    assert_exits(walk(address, public_key_of(SERVER_SECRET).text, mint(ROTATED, "ben", 60)), 1,
                 "(PLAZA_ERR_SERVER_KEY)");
    await(walk(address, public_key_of(OTHER_SECRET).text, mint(ROTATED, "ben", 60)), "I see Walker");
    assert_int_equal(http("/v1/kick", ADMIN_TOKEN "-wrong", "{}"), 401);
    assert_int_equal(http("/v1/kick", ADMIN_TOKEN, "{'account': 'a\\'d\\\\a', 'message': 'bye'}"), 200);
    assert_exits(first, 1, "bye (PLAZA_ERR_KICKED)");

    plaza_child_signal(server, SIGUSR1);
    plaza_child_signal(server, SIGTERM);
    assert_exits(server, 0, "\"account\":\"a\\\"d\\\\a\"");
    assert_contains(output, "\"message\":\"stats\",\"seconds\":");
    const char *secrets[] = {SERVER_SECRET, OTHER_SECRET, SHARED_SECRET, ADMIN_TOKEN, "eyJ"};
    for (size_t i = 0; i < PLAZA_COUNT(secrets); i++) assert_null(strstr(output, secrets[i]));
    for (char *line = strtok(output, "\n"); line; line = strtok(NULL, "\n")) {
        json_t *value = json_loads(line, JSON_REJECT_DUPLICATES, NULL);
        assert_true(json_object_get(value, "time") && json_object_get(value, "level"));
        json_decref(value);
    }
}

TEST(http_serves_the_routes_and_survives_what_is_no_request) {
    plaza_child *server =
        START("plaza-server", "--listen=127.0.0.1:0", "--keys", scratch_text("keys.json", json(TEST_KEYS)));
    plaza_child *walker = walk(address_of(server), "", mint(TEST_KEYS, "a&b c", 60));
    await(walker, "Entering");
    assert_int_equal(http("/v1/people?account=a%26b%20c", ADMIN_TOKEN, NULL), 200);
    assert_contains(output, "\"name\":\"Walker\"");
    assert_int_equal(http("/v1/announce", ADMIN_TOKEN, "{'text': 'Welcome'}"), 200);
    await(walker, "Announcement: Welcome");
    assert_int_equal(http_raw("HEAD /healthz HTTP/1.1\r\nHost: p\r\n\r\n"), 200);
    assert_string_equal(strstr(output, "\r\n\r\n"), "\r\n\r\n");
    assert_int_equal(http_raw("DELETE /v1/people HTTP/1.1\r\nHost: p\r\n\r\n"), 405);
    assert_int_equal(http_raw("POST /v1/kick HTTP/1.1\r\nHost: p\r\nContent-Length: 999999999\r\n\r\n"), 413);
    assert_int_equal(http_raw("POST /v1/kick HTTP/1.1\r\nHost: p\r\n\r\n"), 401);
    assert_int_not_equal(http_raw("\x16\x03\x01\x02 junk\r\n\r\n"), 200);
    assert_int_not_equal(http_raw("GET / HTTP/1.1\r\nHost: p\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                                  "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"),
                         101);
    assert_int_equal(http_raw("GET /readyz HTTP/1.1\r\nHost: p\r\nConnection: Upgrade\r\nUpgrade: "
                              "h2c\r\nHTTP2-Settings: AAMAAABk\r\n\r\n"),
                     200);
    assert_int_equal(
        http_raw("POST /v1/kick HTTP/1.1\r\nHost: p\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n{}"), 100);
    assert_contains(output, "HTTP/1.1 401");
    plaza_child_signal(server, SIGTERM);
    assert_exits(server, 0, "stopped");
}

TEST(a_taken_http_port_is_an_error_that_names_the_setting) {
    char taken[64];
    snprintf(taken, sizeof taken, "%s", await(START("plaza-server", "--listen=127.0.0.1:0"), "serving HTTP on "));
    assert_exits(START("plaza-server", "--listen=127.0.0.1:0", "--http-listen", taken), 1,
                 "http_listen: cannot listen on");
}

TEST(an_overloaded_server_sheds_load_says_so_and_keeps_its_people) {
    plaza_child *server = START("plaza-server", "--listen=127.0.0.1:0", "--overload-percent=1", "--max-clients=100000");
    const char *address = address_of(server);
    plaza_child *walker = walk(address, "", "");
    await(walker, "Entering");
    assert_contains(await(server, "overloaded at"), "level 1, with 10 Hz up, 3 Hz down and the nearest 128");
    assert_contains(await(server, "overloaded at"), "3 Hz down and the nearest 64");
    assert_contains(await(server, "overloaded at"), "refusing joins");
    assert_int_equal(http("/readyz", "", NULL), 503);
    assert_exits(walk(address, "", ""), 1, "(PLAZA_ERR_SERVER_BUSY)");
    assert_true(plaza_child_is_running(walker));
}

static void pump_until(rogue *self, const bool *condition) {
    for (int waited_ms = 0; !*condition; waited_ms++) {
        REQUIRE(waited_ms < 20000);
        rogue_pump(self);
        usleep(1000);
    }
}

static void present(rogue *self, const char *address, const char *ticket) {
    rogue_dial(self, address);
    pump_until(self, &self->opened);
    rogue_hello(self, ticket);
}

static void assert_sent_away(rogue *self, plaza_status status, const char *why) {
    pump_until(self, &self->closed);
    assert_status(self->ending.status, status);
    assert_contains(self->ending.message, why);
    rogue_release(self);
}

static void misbehave(const char *address, plaza_random *random) {
    rogue self;
    present(&self, address, mint(TEST_KEYS, "expired", -60));
    assert_sent_away(&self, PLAZA_ERR_TICKET, "expired");

    const char *ticket = mint(TEST_KEYS, "garbler", 60);
    present(&self, address, ticket);
    for (uint32_t i = 0; i < 500; i++) {
        uint64_t junk[8];
        for (size_t k = 0; k < PLAZA_COUNT(junk); k++) junk[k] = plaza_random_next(random) | 0x0F;
        rogue_forge(&self, junk, 4 + i % 60);
        rogue_connect(self.host->socket, &self.server, i, (uint32_t)junk[1]);
    }
    pump_until(&self, &self.welcomed);
    rogue_ping(&self, 50, false);
    rogue_ping(&self, 50, true);
    rogue_say(&self, PLAZA_RELIABLE, "\xFF\xFF\xFF", 3);
    assert_sent_away(&self, PLAZA_ERR_PROTOCOL, "not protobuf");

    present(&self, address, ticket);
    assert_sent_away(&self, PLAZA_ERR_TICKET, "used already");

    present(&self, address, mint(TEST_KEYS, "flooder", 60));
    pump_until(&self, &self.welcomed);
    for (int i = 0; i < 50000 && self.ending.status == PLAZA_OK; i++) {
        rogue_ping(&self, 1, false);
        if (i % 100 == 0) rogue_pump(&self);
        if (i % 100 == 0) usleep(5000);
    }
    assert_sent_away(&self, PLAZA_ERR_PROTOCOL, "too many messages");
}

TEST(malformed_replayed_expired_and_over_rate_traffic_is_refused_while_a_crowd_goes_on) {
    const char *keys = scratch_text("keys.json", json(TEST_KEYS));
    plaza_child *server =
        START("plaza-server", "--listen=127.0.0.1:0", "--keys", keys, "--snapshot-hz=2", "--max-clients=2000");
    const char *address = address_of(server);
    plaza_child *load = START("plaza-load", "--connect", address, "--keys", keys, ("--clients=" CROWD), "--observers=2",
                              "--duration=6", "--json", "--quiet");
    plaza_random random = {21};
    int rounds = 0;
    for (; rounds < 200 && plaza_child_is_running(load); rounds++) {
        misbehave(address, &random);
        while (plaza_child_read_line(server, 0)) {
        }
    }
    finish(load); /* Whether the tool kept up depends on the machine, so its exit status is not looked at. */
    assert_near(figure("clients_connected"), strtod(CROWD, NULL), 0);
    assert_near(figure("\"disconnects") + figure("\"corrections") + figure("failed_joins"), 0, 0);
    /* A busy machine skews clocks by centimetres. test_intruders.c has the tight bound, on the virtual network. */
    assert_between(figure("path_error_cm_p95"), 0.1, 25);
    assert_int_equal(http("/metrics", "", NULL), 200);
    assert_true(rounds >= 3);
    assert_near(figure("\nplaza_refusals_total") + figure("\nplaza_bad_messages_total"), 4 * rounds, 0);
    assert_true(figure("\nplaza_unfit_datagrams_total") > 100 && figure("\nplaza_unsealed_messages_total") > 90);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(generated_keys_and_a_minted_ticket_let_a_pinning_client_in),
        PROGRAM_TEST(rules_reload_under_a_visitor_and_accounts_outlast_the_process),
        PROGRAM_TEST(keys_rotate_under_a_visitor_and_the_log_is_json_without_secrets),
        PROGRAM_TEST(http_serves_the_routes_and_survives_what_is_no_request),
        PROGRAM_TEST(a_taken_http_port_is_an_error_that_names_the_setting),
        PROGRAM_TEST(an_overloaded_server_sheds_load_says_so_and_keeps_its_people),
        PROGRAM_TEST(malformed_replayed_expired_and_over_rate_traffic_is_refused_while_a_crowd_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
