/* The accounts that a room has at hand, by name. One stays for as long as anything refers to it. */
#ifndef PLAZA_ACCOUNTS_CACHE_H
#define PLAZA_ACCOUNTS_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct plaza_cache_entry plaza_cache_entry;

struct plaza_cache_entry {
    plaza_cache_entry *next;
    uint32_t references;
    uint64_t claimed_in; /* The last pass in which a transaction that is waiting had a claim to it. */
    bool busy;           /* A transaction has begun with it. */
    void *holder;
    bool known, is_reported; /* It has been read; its holder has heard of it. */
    int64_t renew_us;        /* When the expiry of a guest's account is next put off, if it is still held. */
    uint64_t version;
    uint8_t *data, *previous; /* The second is what its holder last heard, while `has_change` is set. */
    size_t size, previous_size;
    bool has_change;
    char account[];
};

typedef struct plaza_account_cache {
    uint32_t chain_count;
    plaza_cache_entry **chains;
} plaza_account_cache;

/* Returns false when out of memory. Either way, plaza_account_cache_release must follow. */
bool plaza_account_cache_init(plaza_account_cache *cache, uint32_t usual_count);
void plaza_account_cache_release(plaza_account_cache *cache);

/* NULL if there is none. */
plaza_cache_entry *plaza_account_cache_find(const plaza_account_cache *cache, const char *account);

/* A new reference, or NULL when out of memory. */
plaza_cache_entry *plaza_account_cache_take(plaza_account_cache *cache, const char *account);
void plaza_account_cache_drop(plaza_account_cache *cache, plaza_cache_entry *entry);

#endif
