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
    REDIS_REFUSES, /* Open connections break, and new ones are refused. */
    REDIS_LOSES_COMMANDS,
    REDIS_LOSES_REPLIES, /* The commands still run. */
    REDIS_FLAKY,         /* A connection often breaks, before or after its command is run. */
} redis_fault;

/* The network path between one server and Redis. A zeroed path has no faults. */
typedef struct redis_path {
    redis_fault fault;
    int64_t latency_us; /* Each way. */
} redis_path;

/* Empties the Redis that listens on this port of loopback. */
void virtual_redis_open(int port);
void virtual_redis_close(void);

/* Runs the commands that have arrived. Commands wait for this call, even after their senders have timed out. */
void virtual_redis_advance(void);

/* Runs a command at once, without faults. The format is that of hiredis, and the caller frees the reply. */
redisReply *virtual_redis_ask(const char *format, ...);

#endif
