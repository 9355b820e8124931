/* A redis-server of the test's own, on loopback, which syncs every write. There is one at a time. */
#ifndef PLAZA_TEST_REDIS_H
#define PLAZA_TEST_REDIS_H

#include "loadtest/process/child.h"
#include "tests/support/testing.h"

/* With no data. Returns its URL. */
const char *redis_start(void);

/* SIGKILL, and then again with the same port and data. */
void redis_kill(void);
void redis_restart(void);

void redis_signal(int number);
int redis_stop(void **state);

int redis_port(void);

/* Sends a command of words without spaces, and returns a text or a number as text. Valid until the next call. */
const char *redis_say(const char *command);

#endif
