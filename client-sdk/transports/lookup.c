#include "client-sdk/transports/lookup.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include <enet/enet.h>

/* It comes from malloc, because the thread may outlive the host's allocator. */
struct plaza_lookup {
    atomic_int references, state;
    ENetAddress address;
    char name[];
};

static void *run(void *argument) {
    plaza_lookup *lookup = argument;
    int failed = enet_address_set_host(&lookup->address, lookup->name);
    atomic_store(&lookup->state, failed ? PLAZA_LOOKUP_FAILED : PLAZA_LOOKUP_FOUND);
    plaza_lookup_release(lookup);
    return NULL;
}

plaza_lookup *plaza_lookup_start(const char *name) {
    size_t size = strlen(name) + 1;
    plaza_lookup *lookup = malloc(sizeof *lookup + size);
    if (!lookup) return NULL;
    atomic_init(&lookup->references, 2);
    atomic_init(&lookup->state, PLAZA_LOOKUP_RUNNING);
    memcpy(lookup->name, name, size);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, lookup) != 0) {
        free(lookup);
        return NULL;
    }
    pthread_detach(thread);
    return lookup;
}

plaza_lookup_state plaza_lookup_poll(const plaza_lookup *lookup, uint32_t *address) {
    plaza_lookup_state state = (plaza_lookup_state)atomic_load(&lookup->state);
    if (state == PLAZA_LOOKUP_FOUND) *address = lookup->address.host;
    return state;
}

void plaza_lookup_release(plaza_lookup *lookup) {
    if (lookup && atomic_fetch_sub(&lookup->references, 1) == 1) free(lookup);
}
