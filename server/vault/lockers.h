/* The accounts that a vault has at hand, by name. One stays for as long as anything refers to it. */
#ifndef PLAZA_LOCKERS_H
#define PLAZA_LOCKERS_H

#include "server/vault/vault.h"

struct plaza_locker {
    plaza_locker *next;
    uint32_t references;
    uint64_t taken_in; /* The last pass in which a transaction that is waiting had a claim to it. */
    bool busy;         /* A transaction has begun with it. */
    void *holder;
    bool known, told; /* It has been read; its holder has heard of it. */
    int64_t renew_us; /* When the expiry of a guest's account is next put off, if it is still held. */
    uint64_t version;
    uint8_t *data;
    size_t size;
    char account[];
};

typedef struct plaza_lockers {
    uint32_t chain_count;
    plaza_locker **chains;
} plaza_lockers;

/* Returns false when out of memory. Either way, plaza_lockers_release must follow. */
bool plaza_lockers_init(plaza_lockers *lockers, uint32_t usual_count);
void plaza_lockers_release(plaza_lockers *lockers);

/* NULL if there is none. */
plaza_locker *plaza_lockers_find(const plaza_lockers *lockers, const char *account);

/* A new reference, or NULL when out of memory. */
plaza_locker *plaza_lockers_take(plaza_lockers *lockers, const char *account);
void plaza_lockers_drop(plaza_lockers *lockers, plaza_locker *locker);

#endif
