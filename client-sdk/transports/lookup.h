/* Looks up a host name without blocking the caller. */
#ifndef PLAZA_LOOKUP_H
#define PLAZA_LOOKUP_H

#include <stdbool.h>
#include <stdint.h>

typedef struct plaza_lookup plaza_lookup;

typedef enum plaza_lookup_state { PLAZA_LOOKUP_RUNNING, PLAZA_LOOKUP_FOUND, PLAZA_LOOKUP_FAILED } plaza_lookup_state;

typedef union plaza_found {
    uint32_t ipv4; /* In network byte order. */
    char text[64];
} plaza_found;

/* It may block. `turn` is the caller's, to choose among several addresses by. */
typedef bool plaza_resolver(const char *name, uint32_t turn, plaza_found *found);

/* Returns NULL if no memory or no thread is to be had. */
plaza_lookup *plaza_lookup_start(const char *name, plaza_resolver *resolve, uint32_t turn);

/* Writes the address once it is found. */
plaza_lookup_state plaza_lookup_poll(const plaza_lookup *lookup, plaza_found *found);

/* Never waits: a look-up that is still running frees itself when it ends. Accepts NULL. */
void plaza_lookup_release(plaza_lookup *lookup);

#endif
