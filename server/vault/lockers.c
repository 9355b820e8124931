#include "server/vault/lockers.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/bit_ops.h"

bool plaza_lockers_init(plaza_lockers *lockers, uint32_t usual_count) {
    lockers->chains = calloc(usual_count + 1, sizeof(void *));
    lockers->chain_count = lockers->chains ? usual_count + 1 : 0;
    return lockers->chains != NULL;
}

static void unlink_and_free(plaza_locker **link, plaza_locker *locker) {
    *link = locker->next;
    free(locker->data);
    free(locker);
}

void plaza_lockers_release(plaza_lockers *lockers) {
    for (uint32_t i = 0; i < lockers->chain_count; i++) {
        while (lockers->chains[i]) unlink_and_free(&lockers->chains[i], lockers->chains[i]);
    }
    free(lockers->chains);
}

/* The link that points at this account's locker, or the NULL that ends its chain. */
static plaza_locker **link_to(const plaza_lockers *lockers, const char *account) {
    plaza_locker **link = &lockers->chains[plaza_hash(account, strlen(account)) % lockers->chain_count];
    while (*link && strcmp((*link)->account, account) != 0) link = &(*link)->next;
    return link;
}

plaza_locker *plaza_lockers_find(const plaza_lockers *lockers, const char *account) {
    return *link_to(lockers, account);
}

plaza_locker *plaza_lockers_take(plaza_lockers *lockers, const char *account) {
    plaza_locker **link = link_to(lockers, account);
    if (!*link) {
        size_t size = strlen(account) + 1;
        *link = calloc(1, sizeof **link + size);
        if (!*link) return NULL;
        memcpy((*link)->account, account, size);
    }
    (*link)->references++;
    return *link;
}

void plaza_lockers_drop(plaza_lockers *lockers, plaza_locker *locker) {
    if (--locker->references == 0) unlink_and_free(link_to(lockers, locker->account), locker);
}
