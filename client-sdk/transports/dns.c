#include "client-sdk/transports/dns.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <process.h>
#else
#include <pthread.h>
#endif

/* A query comes from malloc, because the thread may outlive the host's allocator. */
struct plaza_dns_query {
    atomic_int references, state;
    plaza_dns_resolver *resolve;
    uint32_t turn;
    plaza_dns_result found;
    char name[];
};

static void run_query(void *argument) {
    plaza_dns_query *query = argument;
    bool failed = !query->resolve(query->name, query->turn, &query->found);
    atomic_store(&query->state, failed ? PLAZA_DNS_FAILED : PLAZA_DNS_FOUND);
    plaza_dns_release(query);
}

#ifdef _WIN32
static bool start_thread(plaza_dns_query *query) {
    return _beginthread(run_query, 0, query) != (uintptr_t)-1;
}
#else
static void *run(void *query) {
    run_query(query);
    return NULL;
}

static bool start_thread(plaza_dns_query *query) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, query) != 0) return false;
    pthread_detach(thread);
    return true;
}
#endif

plaza_dns_query *plaza_dns_start(const char *name, plaza_dns_resolver *resolve, uint32_t turn) {
    size_t size = strlen(name) + 1;
    plaza_dns_query *query = malloc(sizeof *query + size);
    if (!query) return NULL;
    atomic_init(&query->references, 2);
    atomic_init(&query->state, PLAZA_DNS_RUNNING);
    query->resolve = resolve;
    query->turn = turn;
    memcpy(query->name, name, size);
    if (start_thread(query)) return query;
    free(query);
    return NULL;
}

plaza_dns_state plaza_dns_poll(const plaza_dns_query *query, plaza_dns_result *found) {
    plaza_dns_state state = (plaza_dns_state)atomic_load(&query->state);
    if (state == PLAZA_DNS_FOUND) *found = query->found;
    return state;
}

void plaza_dns_release(plaza_dns_query *query) {
    if (query && atomic_fetch_sub(&query->references, 1) == 1) free(query);
}
