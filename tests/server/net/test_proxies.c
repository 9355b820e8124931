/* WebSocket clients behind a proxy. */
#include <arpa/inet.h>
#include <unistd.h>

#include "server/net/enet/handshake.h"
#include "server/net/websocket/proxies.h"
#include "tests/support/web.h"

#define WEBSOCKET "--websocket-listen=127.0.0.1:0"

static int stop(void **state) {
    (void)state;
    visitors_vanish();
    fleet_stop();
    return 0;
}

static void assert_client(const char *peer, const char *forwarded_for, const char *expected) {
    plaza_proxies proxies;
    plaza_ip from;
    char found[INET6_ADDRSTRLEN];
    assert_ok(plaza_proxies_parse("10.0.0.0/9, 192.0.2.1,fd00::/8", &proxies, NULL));
    REQUIRE(inet_pton(AF_INET6, peer, &from) == 1);
    const plaza_ip client = plaza_find_client(&proxies, from, forwarded_for);
    assert_string_equal(inet_ntop(AF_INET6, &client, found, sizeof found), expected);
}

TEST(the_client_is_the_last_hop_that_is_no_trusted_proxy) {
    assert_client("::ffff:10.127.0.1", "198.51.100.7", "::ffff:198.51.100.7");
    assert_client("::ffff:10.128.0.1", "198.51.100.7", "::ffff:10.128.0.1");
    assert_client("fd00::1", "203.0.113.9, 2001:db8::7,192.0.2.1", "2001:db8::7");
    assert_client("fd00::1", "[2001:db8::7]:4000, 10.0.0.2:5000", "2001:db8::7");
    assert_client("fd00::1", "203.0.113.9, unknown", "fd00::1");
    assert_client("fd00::1", "", "fd00::1");
    static const char *const wrong[] = {"localhost", "10.0.0.0/33", "10.0.0.0/", "10.0.0.0/-1", "::1/8x", "*"};
    for (size_t i = 0; i < PLAZA_COUNT(wrong); i++) {
        assert_status(plaza_proxies_parse(wrong[i], &(plaza_proxies){0}, NULL), PLAZA_ERR_CONFIG);
    }
}

/* A socket that is only bound keeps the port for nginx. */
static int reserve_port(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int reservation = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    REQUIRE(setsockopt(reservation, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0);
    REQUIRE(bind(reservation, (struct sockaddr *)&address, sizeof address) == 0);
    REQUIRE(getsockname(reservation, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    return ntohs(address.sin_port);
}

/* The first server is the proxy of the deployment guide. The second stands for a browser on another machine, at
 * 127.0.0.5, that claims to be 127.0.0.1. */
static void start_nginx(const member *server, int port, int remote_port) {
    char config[2048];
    snprintf(config, sizeof config,
             "daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}\n"
             "http {\n"
             "  access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;\n"
             "  scgi_temp_path .;\n"
             "  server {\n"
             "    listen 127.0.0.1:%d ssl; ssl_certificate own.pem; ssl_certificate_key own.pem.key;\n"
             "    location / {\n"
             "      proxy_pass http://%s; proxy_bind 127.0.0.9; proxy_http_version 1.1;\n"
             "      proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;\n"
             "      proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;\n"
             "    }\n"
             "  }\n"
             "  server {\n"
             "    listen 127.0.0.1:%d;\n"
             "    location / {\n"
             "      proxy_pass https://127.0.0.1:%d; proxy_bind 127.0.0.5; proxy_http_version 1.1;\n"
             "      proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;\n"
             "      proxy_set_header X-Forwarded-For 127.0.0.1; proxy_set_header Origin https://park.example;\n"
             "    }\n"
             "  }\n"
             "}\n",
             port, server->url + strlen("ws://"), remote_port, port);
    const char *path = scratch_text("nginx.conf", config);
    await(start((const char *[]){"/usr/bin/env", "nginx", "-e", "stderr", "-p", scratch_path("."), "-c", path, NULL}),
          "getrlimit");
}

TEST(behind_nginx_a_ban_by_address_expels_only_that_address) {
    const char *certificate = certify("own.pem");
    const member *server = MEMBER(NULL, WEBSOCKET, "--allow-guests", "--trusted-proxies=127.0.0.9",
                                  "--advertise-websocket=wss://park.example/socket");
    int port = reserve_port(), remote_port = reserve_port();
    start_nginx(server, port, remote_port);
    member local = {.authorities = certificate}, remote = {0};
    snprintf(local.address, sizeof local.address, "wss://localhost:%d", port);
    snprintf(remote.address, sizeof remote.address, "ws://127.0.0.1:%d", remote_port);
    const visitor *ada = visitor_connect_with(&local, "Ada", ""), *ben = visitor_connect_with(&remote, "Ben", "");
    FLEET_AWAIT(ada->settled && ben->settled);
    json_t *answer = admin(server, "{'address': '127.0.0.5', 'message': 'go'}", "/v1/ban");
    assert_int_equal(json_integer_value(json_object_get(answer, "expelled")), 1);
    assert_sent_away(ben, PLAZA_ERR_BANNED, "go");
    assert_sent_away(visitor_connect_with(&remote, "Ben", ""), PLAZA_ERR_BANNED, "go");
    REQUIRE(ada->settled && metric(server, "plaza_clients") == 1);
}

static int open_from(const member *server, const char *site, int host) {
    char headers[128], line[16];
    snprintf(headers, sizeof headers, PLAZA_1 "X-Forwarded-For: %s::%x\r\n", site, host);
    return open_upgrade(server, headers, line);
}

TEST(silent_websockets_from_one_ipv6_site_leave_the_last_slots_to_others) {
    const member *server = MEMBER(NULL, WEBSOCKET, "--max-clients=40", "--trusted-proxies=127.0.0.0/8");
    int silent[200];
    for (int i = 0; i < (int)PLAZA_COUNT(silent); i++) silent[i] = open_from(server, "2001:db8:0:1", i);
    int64_t taken = metric(server, "plaza_websocket_links");
    assert_in_range(taken, PLAZA_FEW_PER_ADDRESS, PLAZA_COUNT(silent) - 1);
    int other = open_from(server, "2001:db8:0:2", 1);
    assert_int_equal(metric(server, "plaza_websocket_links"), taken + 1);
    close(other);
    for (size_t i = 0; i < PLAZA_COUNT(silent); i++) close(silent[i]);
}

TEST(a_proxy_that_is_not_named_is_not_believed_and_draws_a_warning) {
    const member *server = MEMBER(NULL, WEBSOCKET);
    int connection = open_from(server, "2001:db8", 1);
    await(server->child, "127.0.0.1 sends X-Forwarded-For but is not among the trusted_proxies");
    close(connection);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_client_is_the_last_hop_that_is_no_trusted_proxy),
        cmocka_unit_test_teardown(behind_nginx_a_ban_by_address_expels_only_that_address, stop),
        cmocka_unit_test_teardown(silent_websockets_from_one_ipv6_site_leave_the_last_slots_to_others, stop),
        cmocka_unit_test_teardown(a_proxy_that_is_not_named_is_not_believed_and_draws_a_warning, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
