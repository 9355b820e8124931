/* WebSocket clients on a real server, beside those of ENet. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <plaza/websocket.h>

#include "server/base/ticker.h"
#include "server/net/websocket/accept_queue.h"
#include "server/net/websocket/origins.h"
#include "server/net/websocket/send_queue.h"
#include "server/net/websocket/transport.h"
#include "tests/support/web.h"

#define WEBSOCKET "--websocket-listen=127.0.0.1:0"

static test_redis redis;

static int stop(void **state) {
    (void)state;
    visitors_vanish();
    fleet_stop();
    test_redis_stop(&redis);
    return 0;
}

static void assert_sees_walking(const visitor *viewer, const visitor *walker) {
    plaza_avatar seen = {0};
    float goal = position_of(walker).x + 3;
    assert_ok(plaza_client_set_input(walker->client, &(plaza_input){.velocity.x = 4}, sizeof(plaza_input), NULL));
    FLEET_AWAIT(plaza_client_get_avatar(viewer->client, walker->info.avatar, &seen, sizeof seen) &&
                seen.pose.position.x > goal);
    assert_ok(plaza_client_set_input(walker->client, &(plaza_input){0}, sizeof(plaza_input), NULL));
}

TEST(both_kinds_of_client_meet_under_the_same_tickets_and_bans) {
    const member *server = MEMBER(NULL, WEBSOCKET), web = by_url(server, "ws://127.0.0.1", NULL);
    const visitor *ada = arrive(&web, "ada", "{}"), *ben = arrive(server, "ben", "{}");
    assert_sees_walking(ada, ben);
    assert_sees_walking(ben, ada);
    assert_sent_away(visitor_connect_with(&web, "ben", ben->ticket), PLAZA_ERR_TICKET, "used already");
    assert_sent_away(visitor_connect_with(&web, "cyd", ""), PLAZA_ERR_TICKET, "needs a ticket");
    admin(server, "{'address': '127.0.0.1', 'message': 'closed'}", "/v1/ban");
    assert_sent_away(ada, PLAZA_ERR_BANNED, "closed");
}

TEST(tls_proves_the_server_and_a_renewed_certificate_needs_no_restart) {
    const char *own = certify("own.pem"), *other = certify("other.pem");
    const member *server = MEMBER(NULL, WEBSOCKET, "--tls-cert", own, "--tls-key", scratch_path("own.pem.key"));
    const member web = by_url(server, "wss://localhost", own), misnamed = by_url(server, "wss://127.0.0.1", own),
                 untrusting = by_url(server, "wss://localhost", other);
    const visitor *ada = arrive(&web, "ada", "{}");
    assert_sent_away(visitor_connect(&misnamed, "ben", "{}"), PLAZA_ERR_SERVER_KEY, "certificate is not trusted");
    assert_sent_away(visitor_connect(&untrusting, "ben", "{}"), PLAZA_ERR_SERVER_KEY, "certificate is not trusted");
    REQUIRE(rename(scratch_path("own.pem.key"), scratch_path("old.key")) == 0);
    REQUIRE(link(scratch_path("other.pem.key"), scratch_path("own.pem.key")) == 0);
    plaza_child_signal(server->child, SIGHUP);
    await(server->child, "is not the key of the first certificate");
    arrive(&web, "cy", "{}");

    REQUIRE(unlink(scratch_path("own.pem.key")) == 0);
    certify("own.pem");
    plaza_child_signal(server->child, SIGHUP);
    await(server->child, "reloaded the certificate, which expires on 2");
    assert_sees_walking(arrive(&web, "ben", "{}"), ada);
    assert_int_equal(metric(server, "plaza_websocket_links"), 3);
    assert_exits(START("plaza-server", "--check", WEBSOCKET, "--tls-cert", own, "--tls-key", scratch_path("old.key")),
                 1, "is not the key");
    assert_exits(START("plaza-server", "--check", WEBSOCKET, "--tls-cert", own, "--tls-key", own), 1,
                 "cannot be read as a key");
}

TEST(a_client_with_only_ipv6_gets_in) {
    int probe = socket(AF_INET6, SOCK_STREAM, 0);
    bool has_ipv6 = bind(probe, (struct sockaddr *)&(struct sockaddr_in6){AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT},
                         sizeof(struct sockaddr_in6)) == 0;
    close(probe);
    if (!has_ipv6) skip();
    const member *server = MEMBER(NULL, "--websocket-listen=[::1]:0"), web = by_url(server, "ws://[::1]", NULL);
    const visitor *ada = arrive(&web, "ada", "{}");
    admin(server, "{'address': '0:0::1'}", "/v1/ban");
    assert_sent_away(ada, PLAZA_ERR_BANNED, "banned");
}

TEST(a_websocket_client_follows_its_room_through_a_fleet) {
    test_redis_start(&redis, NULL);
    const member *old = MEMBER(redis.url, WEBSOCKET, "--max-clients=4");
    const visitor *ben = arrive(old, "ben", "{}");
    const member *next = MEMBER(redis.url, WEBSOCKET, "--max-clients=4");
    const member web = by_url(next, "ws://127.0.0.1", NULL);
    const visitor *ada = arrive(&web, "ada", "{}");
    REQUIRE(ada->info.room == ben->info.room && home_of(next, ada) == old);
    plaza_child_signal(old->child, SIGTERM);
    FLEET_AWAIT(ada->counts[PLAZA_EVENT_ACCOUNT_READY] == 2 && ben->counts[PLAZA_EVENT_ACCOUNT_READY] == 2);
    assert_int_equal(ada->last[PLAZA_EVENT_RESTARTED].reason, PLAZA_RESTART_MOVED);
    assert_sees_walking(ben, ada);
}

static const char *upgrade(const member *server, const char *headers) {
    static char line[16];
    close(open_upgrade(server, headers, line));
    return line;
}

TEST(only_listed_origins_may_connect_and_only_the_web_root_is_served) {
    scratch_text("secret.html", "hush");
    REQUIRE(mkdir(scratch_path("root"), 0700) == 0);
    scratch_text("root/index.html", "welcome");
    scratch_text("root/a.wasm", "module");
    const member *server = MEMBER(NULL, WEBSOCKET, "--origins=https://a.example, https://b.example:8443", "--web-root",
                                  scratch_path("root"));
    assert_string_equal(upgrade(server, PLAZA_1 "Origin: https://b.example:8443\r\n"), "HTTP/1.1 101");
    assert_string_equal(upgrade(server, PLAZA_1), "HTTP/1.1 101");
    assert_string_not_equal(upgrade(server, ""), "HTTP/1.1 101");
    assert_string_not_equal(upgrade(server, PLAZA_1 "Origin: https://b.example\r\n"), "HTTP/1.1 101");
    await(server->child, "its page at https://b.example is not among the origins");
    REQUIRE(plaza_origin_is_allowed("", "http://localhost:5173", "") &&
            plaza_origin_is_allowed("", "http://[::1]", ""));
    REQUIRE(!plaza_origin_is_allowed("", "http://127.0.0.1.example", "") && !plaza_origin_is_allowed("", "null", ""));
    REQUIRE(plaza_origin_is_allowed("", "https://a.example:8443", "a.example:8443"));
    REQUIRE(!plaza_origin_is_allowed("", "http://a.example", "a.example") &&
            !plaza_origin_is_allowed("", "https://a.example", "b.example"));

    plaza_endpoint address;
    assert_ok(plaza_resolve(server->url + strlen("ws://"), &address, NULL));
    http_aim(address);
    assert_int_equal(http_raw("GET / HTTP/1.0\r\n\r\n"), 200);
    assert_contains(output, "welcome");
    assert_int_equal(http_raw("GET /a.wasm HTTP/1.0\r\n\r\n"), 200);
    assert_contains(output, "application/wasm");
    REQUIRE(http_raw("GET /../secret.html HTTP/1.0\r\n\r\n") != 200 &&
            http_raw("GET /metrics HTTP/1.0\r\n\r\n") != 200);
}

static void note_socket(void *served, plaza_accept_queue_entry raw_client) {
    *(int *)served = raw_client.socket;
}

static int join(plaza_accept_queue *queue, const char *address, uint32_t served) {
    plaza_ip from;
    int number = dup(STDERR_FILENO);
    REQUIRE(inet_pton(AF_INET6, address, &from) == 1);
    plaza_accept_queue_add(queue, number, from, served, 0);
    return fcntl(number, F_GETFD) < 0 ? -1 : number;
}

TEST(an_address_with_many_unfinished_sockets_comes_last) {
    static plaza_accept_queue queue;
    static const plaza_proxies none;
    static plaza_connection_limits limits;
    REQUIRE(sodium_init() >= 0 && plaza_accept_queue_init(&queue, 100, &none, &limits));
    int first = join(&queue, "2001:db8::1", 50), served = -1;
    for (int i = 0; i < 60; i++) join(&queue, "2001:db8::2", 50);
    assert_int_equal(queue.count, 40);
    int other = join(&queue, "::ffff:192.0.2.1", 50);
    REQUIRE(other >= 0 && join(&queue, "::ffff:192.0.2.2", 59) < 0);

    plaza_accept_queue_advance(&queue, 1, 0, note_socket, &served);
    assert_int_equal(served, other);
    plaza_accept_queue_advance(&queue, 1, 0, note_socket, &served);
    assert_int_equal(served, first);
    plaza_accept_queue_advance(&queue, 1, PLAZA_HELLO_TIMEOUT_US, note_socket, &served);
    assert_int_equal(served, first);
    assert_int_equal(queue.count, 0);
    REQUIRE(close(first) == 0 && close(other) == 0);
    plaza_accept_queue_release(&queue);
}

static int connect_from(const char *host, const member *server) {
    plaza_endpoint to;
    assert_ok(plaza_resolve(server->url + strlen("ws://"), &to, NULL));
    return tcp_connect(host, &to);
}

static bool is_answered(int connection) {
    static const char request[] = "GET / HTTP/1.0\r\n\r\n";
    char first = 0;
    bool answered = send(connection, request, strlen(request), MSG_NOSIGNAL) > 0 && recv(connection, &first, 1, 0) == 1;
    close(connection);
    return answered;
}

/* Two others are tried, since either might share its count with the idle address. */
TEST(idle_sockets_of_one_address_do_not_keep_out_another) {
    const member *server = MEMBER(NULL, WEBSOCKET, "--max-clients=4");
    for (int i = 0; i < 2 * PLAZA_FEW_PER_ADDRESS; i++) { /* What is finished does not count. */
        REQUIRE(is_answered(connect_from("127.0.0.3", server)) && is_answered(connect_from("127.0.0.4", server)));
    }
    int idle[400]; /* More than it has places. */
    for (size_t i = 0; i < PLAZA_COUNT(idle); i++) idle[i] = connect_from("127.0.0.2", server);
    REQUIRE(!is_answered(connect_from("127.0.0.2", server)));
    REQUIRE(is_answered(connect_from("127.0.0.3", server)) || is_answered(connect_from("127.0.0.4", server)));
    for (size_t i = 0; i < PLAZA_COUNT(idle); i++) close(idle[i]);
}

TEST(what_would_show_a_ticket_is_refused) {
    plaza_transport transport;
    plaza_error error;
    assert_status(plaza_websocket_open("ws://192.0.2.1", NULL, &transport, sizeof transport, &error),
                  PLAZA_ERR_ARGUMENT);
    assert_contains(error.message, "use wss://");
    static const char *const wrong[] = {"",           "https://a", "wss://", "wss://a:0", "wss://a:99999",
                                        "wss://[::1", "wss://a@b"};
    for (size_t i = 0; i < PLAZA_COUNT(wrong); i++) {
        assert_status(plaza_websocket_open(wrong[i], NULL, &transport, sizeof transport, NULL), PLAZA_ERR_ARGUMENT);
    }
    assert_exits(START("plaza-server", "--websocket-listen=0.0.0.0:0", "--check"), 1, "in clear");
    assert_exits(START("plaza-server", "--websocket-listen=0.0.0.0:0", "--advertise-websocket=wss://a", "--check"), 1,
                 "anyone could join");
    assert_exits(START("plaza-server", WEBSOCKET, "--origins=https://a.example/", "--check"), 1, "without a path");
    assert_exits(START("plaza-server", "--web-root=.", "--check"), 1, "websocket_listen: is needed");
    assert_exits(START("plaza-server", "--websocket-listen=8443", "--check"), 1, "must be HOST:PORT");
    const char *keys = scratch_text("keys.json", json(TEST_KEYS));
    assert_exits(START("plaza-server", WEBSOCKET, "--keys", keys, "--web-root", scratch_path("."), "--check"), 1,
                 "would publish");
    assert_exits(START("plaza-server", WEBSOCKET, "--web-root", keys, "--check"), 1, "Not a directory");
    static const char *const unsent[] = {"https://*.a.example", "wss://a.example", "https://a.example:443"};
    for (size_t i = 0; i < PLAZA_COUNT(unsent); i++) {
        assert_status(plaza_origins_check(unsent[i], NULL), PLAZA_ERR_CONFIG);
    }
    assert_ok(plaza_origins_check("*, capacitor://localhost,http://a.example:443", NULL));
}

TEST(a_slow_reader_gets_the_newest_snapshot_and_all_that_is_reliable) {
    plaza_send_queue queue = {0};
    uint8_t bytes[PLAZA_MAX_DATAGRAM];
    Plaza__Snapshot snapshot = PLAZA__SNAPSHOT__INIT;
    Plaza__Pong pong = PLAZA__PONG__INIT;
    for (snapshot.sequence = 1; snapshot.sequence <= 100; snapshot.sequence++) {
        for (snapshot.part = 0; snapshot.part < 2; snapshot.part++) {
            size_t size = plaza__server_message__pack(&PLAZA_TO_CLIENT(SNAPSHOT, snapshot, &snapshot), bytes);
            REQUIRE(plaza_send_queue_add(&queue, snapshot.sequence, PLAZA_UNRELIABLE, bytes, size));
        }
        pong.time_us = snapshot.sequence;
        REQUIRE(plaza_send_queue_add(&queue, snapshot.sequence, PLAZA_RELIABLE, bytes,
                                     plaza__server_message__pack(&PLAZA_TO_CLIENT(PONG, pong, &pong), bytes)));
    }
    int64_t parts = 0, others = 0;
    for (plaza_waiting next; plaza_backlog_pop(&queue.backlog, &next);) {
        Plaza__ServerMessage *message = plaza__server_message__unpack(NULL, next.size, next.data);
        bool is_part = message->kind_case == PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT;
        REQUIRE(is_part ? message->snapshot->sequence == 100 && message->snapshot->part == parts++
                        : message->pong->time_us == ++others);
        plaza__server_message__free_unpacked(message, NULL);
    }
    REQUIRE(parts == 2 && others == 100);
    while (plaza_send_queue_add(&queue, 0, PLAZA_RELIABLE, bytes, sizeof bytes)) {
        REQUIRE(plaza_backlog_bytes(&queue.backlog) < 250000);
    }
    plaza_backlog_release(&queue.backlog);
}

TEST(the_load_tool_drives_websocket_clients) {
    assert_exits(START("plaza-load", "--spawn", "--websocket", "--clients=12", "--duration=1", "--latency-ms=30",
                       "--loss=1", "--quiet", "--json"),
                 0, "12 joins, 0 disconnects");
    REQUIRE(figure("\"visible_mean") > 0 && figure("\"down_bytes_per_s") > 0 && figure("\"up_bytes_per_s") > 0);
}

/* One tick of a bare net stage. Returns how many messages it read. */
static uint32_t count_messages(plaza_net *net) {
    plaza_net_poll(net);
    uint32_t count = net->event_count;
    for (uint32_t i = 0; i < count; i++) assert_int_equal(net->events[i].kind, PLAZA_NET_MESSAGE);
    plaza_net_flush(net);
    return count;
}

TEST(more_than_a_tick_can_hold_is_read_in_later_ticks_and_nothing_is_lost) {
    enum { MESSAGES = 300, SIZE = 100 };
    static const char upgrade_request[] =
        "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
        "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n" PLAZA_1 "\r\n";
    static const uint8_t frame[6 + SIZE] = {0x82, 0x80 | SIZE};
    static const plaza_websocket_config config;
    static plaza_net net;
    plaza_runtime runtime = {plaza_now_us, plaza_unix_s, .logger.level = PLAZA_LOG_OFF};
    plaza_endpoint address;
    assert_ok(plaza_resolve("127.0.0.1:0", &address, NULL));
    assert_ok(plaza_net_init(&net, &runtime, 4, 1, NULL));
    assert_ok(plaza_websocket_transport_open(&net, &config, address, NULL));
    net.inbox_capacity = 10 * SIZE;
    assert_ok(plaza_resolve(net.transports[PLAZA_WEBSOCKET]->address + strlen("ws://"), &address, NULL));
    int client = tcp_connect("127.0.0.1", &address);
    REQUIRE(send(client, upgrade_request, strlen(upgrade_request), 0) > 0);
    FLEET_AWAIT(count_messages(&net) == 0 && net.count == 1);
    for (int i = 0; i < MESSAGES; i++) REQUIRE(send(client, frame, sizeof frame, 0) == sizeof frame);
    uint32_t received = 0;
    FLEET_AWAIT((received += count_messages(&net)) == MESSAGES);
    assert_int_equal(runtime.counters.overflowed_messages, 0);
    close(client);
    plaza_net_release(&net);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_than_a_tick_can_hold_is_read_in_later_ticks_and_nothing_is_lost),
        cmocka_unit_test_teardown(both_kinds_of_client_meet_under_the_same_tickets_and_bans, stop),
        cmocka_unit_test_teardown(tls_proves_the_server_and_a_renewed_certificate_needs_no_restart, stop),
        cmocka_unit_test_teardown(a_client_with_only_ipv6_gets_in, stop),
        cmocka_unit_test_teardown(a_websocket_client_follows_its_room_through_a_fleet, stop),
        cmocka_unit_test_teardown(only_listed_origins_may_connect_and_only_the_web_root_is_served, stop),
        cmocka_unit_test(an_address_with_many_unfinished_sockets_comes_last),
        cmocka_unit_test_teardown(idle_sockets_of_one_address_do_not_keep_out_another, stop),
        cmocka_unit_test_teardown(what_would_show_a_ticket_is_refused, stop),
        cmocka_unit_test_teardown(a_slow_reader_gets_the_newest_snapshot_and_all_that_is_reliable, stop),
        cmocka_unit_test_teardown(the_load_tool_drives_websocket_clients, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
