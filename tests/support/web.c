#include "tests/support/web.h"

const char *certify(const char *name) {
    char key[64];
    snprintf(key, sizeof key, "%s.key", name);
    assert_int_equal(finish(start((const char *[]){"/usr/bin/env", "openssl", "req", "-x509", "-newkey", "ec",
                                                   "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
                                                   "/CN=localhost", "-addext", "subjectAltName=DNS:localhost",
                                                   "-keyout", scratch_path(key), "-out", scratch_path(name), NULL})),
                     0);
    return scratch_path(name);
}

member by_url(const member *server, const char *start_of_url, const char *authorities) {
    member web = *server;
    snprintf(web.address, sizeof web.address, "%s%s", start_of_url, strrchr(server->url, ':'));
    web.authorities = authorities;
    return web;
}

int open_upgrade(const member *server, const char *headers, char line[16]) {
    char request[512];
    plaza_endpoint address;
    assert_ok(plaza_resolve(server->url + strlen("ws://"), &address, NULL));
    snprintf(request, sizeof request,
             "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: "
             "13\r\n"
             "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n%s\r\n",
             headers);
    int connection = tcp_connect("127.0.0.1", &address);
    REQUIRE(send(connection, request, strlen(request), MSG_NOSIGNAL) > 0);
    ssize_t size = recv(connection, line, strlen("HTTP/1.1 101"), MSG_WAITALL);
    line[PLAZA_MAX(size, 0)] = '\0';
    return connection;
}
