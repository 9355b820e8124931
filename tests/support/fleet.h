/* Real servers in a fleet on loopback, in real time. They have TEST_KEYS. */
#ifndef PLAZA_TEST_FLEET_H
#define PLAZA_TEST_FLEET_H

#include <jansson.h>

#include "server/base/ticker.h"
#include "server/net/enet/listener.h"
#include "tests/support/keys.h"
#include "tests/support/programs.h"
#include "tests/support/redis.h"

typedef struct member {
    plaza_child *child;
    char address[64], id[24], url[64];
    const char *authorities; /* For an address that is a URL. */
    plaza_endpoint http;
} member;

/* Starts a server, waits for its lease and directs `http` to it. With a NULL store, the server joins no fleet. */
#define MEMBER(store, ...) member_start(store, (const char *[]){__VA_ARGS__, NULL})
member *member_start(const char *store, const char *const *arguments);

/* The server with this id, which may have exited. */
member *member_named(const char *id);

/* As `http` with the admin token. The body of the answer is valid until the next call. */
extern int admin_status;
PLAZA_PRINTF(3) json_t *admin(const member *server, const char *body, const char *path_format, ...);

/* The fleet's view, as this server reports it. people_in sums over the view's rooms. */
json_t *fleet_view(const member *server);
int64_t people_in(json_t *view);
int64_t metric(const member *server, const char *name);

/* Reads what the servers have logged, which is shown if FLEET_LOG is set, calls `each_step` and sleeps a little. */
extern void (*each_step)(void);
void fleet_step(void);
void fleet_run(double seconds);

#define FLEET_AWAIT(condition)                                                                                         \
    for (int64_t until_us = plaza_now_us() + 60000000; !(condition); fleet_step()) REQUIRE(plaza_now_us() < until_us)

/* A master with two replicas under three sentinels. */
typedef struct test_cluster {
    test_redis nodes[3], sentinels[3];
    char url[128];
} test_cluster;

void cluster_start(test_cluster *cluster);
void cluster_stop(test_cluster *cluster);

/* Stops every program that has been started. The servers that still run must exit cleanly, with no sanitizer report. */
void fleet_stop(void);

#endif
