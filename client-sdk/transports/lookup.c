#include "client-sdk/transports/lookup.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <process.h>
#else
#include <pthread.h>
#endif

/* It comes from malloc, because the thread may outlive the host's allocator. */
struct plaza_lookup {
    atomic_int references, state;
    plaza_resolver *resolve;
    uint32_t turn;
    plaza_found found;
    char name[];
};

static void look_up(void *argument) {
    plaza_lookup *lookup = argument;
    bool failed = !lookup->resolve(lookup->name, lookup->turn, &lookup->found);
    atomic_store(&lookup->state, failed ? PLAZA_LOOKUP_FAILED : PLAZA_LOOKUP_FOUND);
    plaza_lookup_release(lookup);
}

#ifdef _WIN32
static bool start_thread(plaza_lookup *lookup) {
    return _beginthread(look_up, 0, lookup) != (uintptr_t)-1;
}
#else
static void *run(void *lookup) {
    look_up(lookup);
    return NULL;
}

static bool start_thread(plaza_lookup *lookup) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, lookup) != 0) return false;
    pthread_detach(thread);
    return true;
}
#endif

plaza_lookup *plaza_lookup_start(const char *name, plaza_resolver *resolve, uint32_t turn) {
    size_t size = strlen(name) + 1;
    plaza_lookup *lookup = malloc(sizeof *lookup + size);
    if (!lookup) return NULL;
    atomic_init(&lookup->references, 2);
    atomic_init(&lookup->state, PLAZA_LOOKUP_RUNNING);
    lookup->resolve = resolve;
    lookup->turn = turn;
    memcpy(lookup->name, name, size);
    if (start_thread(lookup)) return lookup;
    free(lookup);
    return NULL;
}

plaza_lookup_state plaza_lookup_poll(const plaza_lookup *lookup, plaza_found *found) {
    plaza_lookup_state state = (plaza_lookup_state)atomic_load(&lookup->state);
    if (state == PLAZA_LOOKUP_FOUND) *found = lookup->found;
    return state;
}

void plaza_lookup_release(plaza_lookup *lookup) {
    if (lookup && atomic_fetch_sub(&lookup->references, 1) == 1) free(lookup);
}
