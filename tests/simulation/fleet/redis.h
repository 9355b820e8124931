/* A real Redis, behind simulated connections and on virtual time.
 *
 * The linker sends the program's calls of hiredis here. Each command is delayed or lost as its server's path says, and
 * then run over one real connection while the simulation waits. So the real scripts run, in an order that the seed
 * decides. */
#ifndef PLAZA_SIMULATION_REDIS_H
#define PLAZA_SIMULATION_REDIS_H

#include <stdbool.h>
#include <stdint.h>

#include <hiredis.h>

typedef enum redis_fault {
    REDIS_WELL,
    REDIS_REFUSES, /* No connection lasts or can be made. */
    REDIS_LOSES_COMMANDS,
    REDIS_LOSES_REPLIES, /* The commands are run. */
    REDIS_FLAKY,         /* A connection often breaks, before or after its command is run. */
} redis_fault;

/* Between one server and Redis. Zeroed, it is perfect. */
typedef struct redis_path {
    redis_fault fault;
    int64_t latency_us; /* Each way. */
} redis_path;

/* Empties the Redis that listens on this port of loopback. */
void virtual_redis_open(int port);
void virtual_redis_close(void);

/* Runs the commands that have arrived. While this is not called they wait, even once their senders have given up. */
void virtual_redis_advance(void);

/* At once, and without faults. It is formatted as by hiredis, and the caller frees the reply. */
redisReply *virtual_redis_ask(const char *format, ...);

#endif
