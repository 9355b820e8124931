/* Looks up a host name without blocking the caller. */
#ifndef PLAZA_LOOKUP_H
#define PLAZA_LOOKUP_H

#include <stdint.h>

typedef struct plaza_lookup plaza_lookup;

typedef enum plaza_lookup_state { PLAZA_LOOKUP_RUNNING, PLAZA_LOOKUP_FOUND, PLAZA_LOOKUP_FAILED } plaza_lookup_state;

/* Returns NULL if no memory or no thread is to be had. */
plaza_lookup *plaza_lookup_start(const char *name);

/* Writes the IPv4 address, in network byte order, once it is found. */
plaza_lookup_state plaza_lookup_poll(const plaza_lookup *lookup, uint32_t *address);

/* Never waits: a look-up that is still running frees itself when it ends. Accepts NULL. */
void plaza_lookup_release(plaza_lookup *lookup);

#endif
