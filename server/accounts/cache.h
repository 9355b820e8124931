/* A room's cache of accounts, by name. An entry lives for as long as it has references. */
#ifndef PLAZA_ACCOUNTS_CACHE_H
#define PLAZA_ACCOUNTS_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct plaza_cache_entry {
    struct plaza_cache_entry *next;
    uint32_t references;
    uint64_t reserved_in_pass; /* The last pass in which a waiting transaction was in line for it. */
    bool busy;                 /* A transaction has begun with it. */
    void *holder;
    bool known, is_reported; /* The account has been read; its holder has been told of it. */
    int64_t renew_us;        /* When a held guest's account is next rewritten, to postpone its expiry. */
    uint64_t version;
    uint8_t *data, *previous; /* `previous` is what the holder was last told, while `has_change` is set. */
    size_t size, previous_size;
    bool has_change;
    char account[];
} plaza_cache_entry;

typedef struct plaza_account_cache {
    uint32_t chain_count;
    plaza_cache_entry **chains;
} plaza_account_cache;

/* Returns false when out of memory, and there is then nothing to release. */
bool plaza_account_cache_init(plaza_account_cache *cache, uint32_t usual_count);
void plaza_account_cache_release(plaza_account_cache *cache);

/* NULL if there is none. */
plaza_cache_entry *plaza_account_cache_find(const plaza_account_cache *cache, const char *account);

/* A new reference, or NULL when out of memory. */
plaza_cache_entry *plaza_account_cache_take(plaza_account_cache *cache, const char *account);
void plaza_account_cache_drop(plaza_account_cache *cache, plaza_cache_entry *entry);

#endif
