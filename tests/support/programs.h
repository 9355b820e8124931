/* The real programs as child processes, on loopback. */
#ifndef PLAZA_PROGRAMS_H
#define PLAZA_PROGRAMS_H

#include <signal.h>

#include "loadtest/process/child.h"
#include "server/net/enet/listener.h"
#include "tests/support/testing.h"

#define START(program, ...) start((const char *[]){(PLAZA_BIN_DIR "/" program), __VA_ARGS__, NULL})
plaza_child *start(const char **arguments);

int stop_all(void **state);
#define PROGRAM_TEST(name) cmocka_unit_test_teardown(name, stop_all)

/* The output of the last child that was read to its end, or the last HTTP response. */
extern char output[65536];

/* Returns the rest of the first line that has `part`. */
const char *await(plaza_child *child, const char *part);

/* Reads the child's output to its end, and returns its exit code. */
int finish(plaza_child *child);
void assert_exits(plaza_child *child, int code, const char *part);

/* Returns the address of a server that has just started, and directs `http` to that server. */
const char *address_of(plaza_child *server);

void http_aim(plaza_endpoint address);

/* Returns a socket, which the caller closes. `from` is an address of the loopback network. */
int tcp_connect(const char *from, const plaza_endpoint *to);

/* The number that follows this key in the output. */
double figure(const char *key);

/* Sends the request verbatim, and returns the status of the response, or 0 if there is none. */
int http_raw(const char *request);
/* `body` uses single quotes, as json() expects. With a NULL body, the request is a GET. */
int http(const char *path, const char *token, const char *body);

#endif
