/* A store in memory that outlasts the servers which use it, and fails when it is told to. It has a stream too. */
#ifndef PLAZA_SHAKY_STORE_H
#define PLAZA_SHAKY_STORE_H

#include <jansson.h>

#include "server/accounts/account.h"
#include "server/accounts/store/store.h"

typedef enum store_mood {
    STORE_WELL,
    STORE_DOWN,          /* Every batch is refused. */
    STORE_LOSES_BATCHES, /* Batches are not applied, and their outcome is in doubt. */
    STORE_LOSES_REPLIES, /* Batches are applied, but their outcome is in doubt. */
} store_mood;

/* A zeroed store is healthy and empty. */
typedef struct shaky_store {
    store_mood mood;
    json_t *events; /* An array, once there are any. */
    plaza_store_driver inner;
    bool in_doubt, carried_out;
} shaky_store;

/* For one server at a time. */
plaza_store_driver shaky_store_driver(shaky_store *self);
void shaky_store_release(shaky_store *self);

/* These read the stored data directly, whatever fault is set. */
void stored_account(shaky_store *self, const char *account, plaza_account *opened);
int64_t stored_count(shaky_store *self, const char *account, const char *name, bool is_counter);

#endif
