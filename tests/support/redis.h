/* A private Redis on loopback, which syncs every write. Starting it fails the test if Redis is not installed. */
#ifndef PLAZA_TEST_REDIS_H
#define PLAZA_TEST_REDIS_H

#include "loadtest/process/child.h"
#include "tests/support/checks.h"

/* A zeroed struct stands for no server. */
typedef struct test_redis {
    plaza_child child;
    int port, reservation;
    char url[32]; /* redis://127.0.0.1:PORT */
    char folder[256];
    const char *const *arguments;
} test_redis;

/* Returns once Redis answers. `arguments` is NULL, or a NULL-terminated list that outlives the server. */
void test_redis_start(test_redis *redis, const char *const *arguments);

/* Starts a sentinel that monitors the master as "plaza", with a quorum of two, and marks it down after a second. */
void test_sentinel_start(test_redis *sentinel, const test_redis *master);

/* Kills Redis, removes its folder and zeroes the struct. */
void test_redis_stop(test_redis *redis);

/* Sends SIGKILL. The port refuses connections until Redis is restarted. */
void test_redis_kill(test_redis *redis);

/* Kills Redis if it is running, and starts it on the same port and folder. */
void test_redis_restart(test_redis *redis);

/* Pausing sends SIGSTOP and waits for it to take effect. Resuming sends SIGCONT. */
void test_redis_pause(test_redis *redis);
void test_redis_resume(test_redis *redis);

/* Runs a command, formatted as by hiredis, without logging in. Returns the reply as text that is valid until the next
 * call, with each part of an array followed by a space, and "" for nil. */
const char *test_redis_ask(const test_redis *redis, const char *format, ...);

#endif
