#include "tests/support/programs.h"

#include <unistd.h>

enum { PATIENCE_MS = 60000 };

static plaza_child children[32];
static size_t child_count;
static plaza_endpoint http_address;
static char folder[4096];
char output[65536];

/* A server's default store is a file in its working folder, which must not carry bans from one test to the next. */
static int exec_in_own_folder(void *arguments) {
    return chdir(folder) == 0 ? plaza_child_exec(arguments) : EXIT_FAILURE;
}

plaza_child *start(const char **arguments) {
    REQUIRE(child_count < PLAZA_COUNT(children));
    plaza_child *child = &children[child_count++];
    snprintf(folder, sizeof folder, "%s", scratch_path("program-XXXXXX"));
    REQUIRE(mkdtemp(folder));
    assert_ok(plaza_child_start(child, exec_in_own_folder, arguments, NULL));
    return child;
}

int stop_all(void **state) {
    (void)state;
    while (child_count) plaza_child_stop(&children[--child_count]);
    return 0;
}

const char *await(plaza_child *child, const char *part) {
    for (const char *line; (line = plaza_child_read_line(child, PATIENCE_MS));) {
        if (strstr(line, part)) return strstr(line, part) + strlen(part);
    }
    testing_fail(__FILE__, __LINE__, "the program never said \"%s\"", part);
}

int finish(plaza_child *child) {
    size_t length = 0;
    output[0] = '\0';
    for (const char *line; (line = plaza_child_read_line(child, PATIENCE_MS));) {
        length += (size_t)snprintf(output + length, sizeof output - length, "%s\n", line);
        REQUIRE(length < sizeof output);
    }
    for (int waited = 0; plaza_child_is_running(child) && waited < PATIENCE_MS; waited++) usleep(1000);
    return plaza_child_stop(child);
}

void assert_exits(plaza_child *child, int code, const char *part) {
    int actual = finish(child);
    assert_contains(output, part);
    assert_int_equal(actual, code);
}

const char *address_of(plaza_child *server) {
    static char address[64];
    snprintf(address, sizeof address, "%s", await(server, "serving HTTP on "));
    address[strcspn(address, "\"")] = '\0';
    assert_ok(plaza_resolve(address, &http_address, NULL));
    snprintf(address, sizeof address, "%s", await(server, "listening on "));
    address[strcspn(address, "\"")] = '\0';
    return address;
}

void http_aim(plaza_endpoint address) {
    http_address = address;
}

double figure(const char *key) {
    assert_contains(output, key);
    return strtod(strstr(output, key) + strlen(key) + strspn(strstr(output, key) + strlen(key), "\": "), NULL);
}

int tcp_connect(const char *from, const plaza_endpoint *to) {
    const plaza_endpoint own = {.v4 = {AF_INET, .sin_addr = {inet_addr(from)}}};
    const struct timeval patience = {.tv_sec = PATIENCE_MS / 1000};
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(connection >= 0 && bind(connection, &own.any, sizeof own.v4) == 0);
    REQUIRE(setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0);
    REQUIRE(connect(connection, &to->any, sizeof to->v4) == 0);
    return connection;
}

int http_raw(const char *request) {
    int socket = tcp_connect("127.0.0.1", &http_address);
    REQUIRE(send(socket, request, strlen(request), MSG_NOSIGNAL) > 0);
    size_t length = 0;
    for (ssize_t count; (count = read(socket, output + length, sizeof output - 1 - length)) > 0;) {
        length += (size_t)count;
    }
    output[length] = '\0';
    close(socket);
    return length > 12 ? (int)strtol(output + strlen("HTTP/1.1"), NULL, 10) : 0;
}

int http(const char *path, const char *token, const char *body) {
    char request[8192];
    const char *text = body ? json(body) : "";
    snprintf(request, sizeof request,
             "%s %s HTTP/1.1\r\nHost: plaza\r\nAuthorization: Bearer %s\r\nContent-Length: %zu\r\n\r\n%s",
             body ? "POST" : "GET", path, token, strlen(text), text);
    return http_raw(request);
}
