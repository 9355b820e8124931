#include "server/accounts/cache.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/bit_ops.h"

bool plaza_account_cache_init(plaza_account_cache *cache, uint32_t usual_count) {
    *cache = (plaza_account_cache){usual_count + 1, calloc(usual_count + 1, sizeof(void *))};
    return cache->chains != NULL;
}

static void unlink_and_free(plaza_cache_entry **link, plaza_cache_entry *entry) {
    *link = entry->next;
    free(entry->data);
    free(entry);
}

void plaza_account_cache_release(plaza_account_cache *cache) {
    for (uint32_t i = 0; i < cache->chain_count; i++) {
        while (cache->chains[i]) unlink_and_free(&cache->chains[i], cache->chains[i]);
    }
    free(cache->chains);
}

/* The pointer to this account's entry, or the NULL that ends its chain. */
static plaza_cache_entry **link_to(const plaza_account_cache *cache, const char *account) {
    plaza_cache_entry **link = &cache->chains[plaza_hash(account, strlen(account)) % cache->chain_count];
    while (*link && strcmp((*link)->account, account) != 0) link = &(*link)->next;
    return link;
}

plaza_cache_entry *plaza_account_cache_find(const plaza_account_cache *cache, const char *account) {
    return *link_to(cache, account);
}

plaza_cache_entry *plaza_account_cache_take(plaza_account_cache *cache, const char *account) {
    plaza_cache_entry **link = link_to(cache, account);
    if (!*link) {
        size_t size = strlen(account) + 1;
        *link = calloc(1, sizeof **link + size);
        if (!*link) return NULL;
        memcpy((*link)->account, account, size);
    }
    (*link)->references++;
    return *link;
}

void plaza_account_cache_drop(plaza_account_cache *cache, plaza_cache_entry *entry) {
    if (--entry->references == 0) unlink_and_free(link_to(cache, entry->account), entry);
}
