/* A Redis of the test's own, on loopback, which syncs every write. Without the program, starting it fails the test. */
#ifndef PLAZA_TEST_REDIS_H
#define PLAZA_TEST_REDIS_H

#include "loadtest/process/child.h"
#include "tests/support/checks.h"

/* Zeroed, it is no server. */
typedef struct test_redis {
    plaza_child child;
    int port, reservation;
    char url[32]; /* redis://127.0.0.1:PORT */
    char folder[256];
    const char *const *arguments;
} test_redis;

/* Returns once it answers. `arguments` is NULL, or a NULL-terminated list that lasts as long as the server does. */
void test_redis_start(test_redis *redis, const char *const *arguments);

/* A sentinel that watches it as "plaza", with a quorum of two, and gives it up after a second. */
void test_sentinel_start(test_redis *sentinel, const test_redis *master);

/* Kills it, removes its folder and zeroes it. */
void test_redis_stop(test_redis *redis);

/* SIGKILL. Its port refuses connections until it is restarted. */
void test_redis_kill(test_redis *redis);

/* Kills it if need be, and starts it on the same port and folder. */
void test_redis_restart(test_redis *redis);

/* SIGSTOP, which has taken effect on return, and SIGCONT. */
void test_redis_pause(test_redis *redis);
void test_redis_resume(test_redis *redis);

/* Runs a command, formatted as by hiredis, without logging in. Returns the reply as text that is valid until the next
 * call, with each part of an array followed by a space, and "" for nil. */
const char *test_redis_ask(const test_redis *redis, const char *format, ...);

#endif
