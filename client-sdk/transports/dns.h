/* Looks up a host name without blocking the caller. */
#ifndef PLAZA_TRANSPORTS_DNS_H
#define PLAZA_TRANSPORTS_DNS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct plaza_dns_query plaza_dns_query;

typedef enum plaza_dns_state { PLAZA_DNS_RUNNING, PLAZA_DNS_FOUND, PLAZA_DNS_FAILED } plaza_dns_state;

typedef union plaza_dns_result {
    uint32_t ipv4; /* In network byte order. */
    char text[64];
} plaza_dns_result;

/* A resolver runs on its own thread, so it may block. `turn` comes from the caller, to choose among several
 * addresses. */
typedef bool plaza_dns_resolver(const char *name, uint32_t turn, plaza_dns_result *found);

/* Returns NULL if no memory or no thread is to be had. */
plaza_dns_query *plaza_dns_start(const char *name, plaza_dns_resolver *resolve, uint32_t turn);

/* Writes the address once it is found. */
plaza_dns_state plaza_dns_poll(const plaza_dns_query *query, plaza_dns_result *found);

/* Never waits: a query that is still running frees itself when it ends. Accepts NULL. */
void plaza_dns_release(plaza_dns_query *query);

#endif
