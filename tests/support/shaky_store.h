/* A store in memory that outlasts the servers which use it, and fails when it is told to. It has a stream too. */
#ifndef PLAZA_SHAKY_STORE_H
#define PLAZA_SHAKY_STORE_H

#include <jansson.h>

#include "server/accounts/account.h"
#include "server/accounts/store/store.h"

typedef enum store_mood {
    STORE_WELL,
    STORE_DOWN,          /* It refuses. */
    STORE_LOSES_BATCHES, /* They never arrive, and nobody knows. */
    STORE_LOSES_REPLIES, /* They are carried out, and nobody knows. */
} store_mood;

/* Zeroed, it is well and empty. */
typedef struct shaky_store {
    store_mood mood;
    json_t *events; /* An array, once there are any. */
    plaza_store_driver inner;
    bool in_doubt, carried_out;
} shaky_store;

/* For one server at a time. */
plaza_store_driver shaky_store_driver(shaky_store *self);
void shaky_store_release(shaky_store *self);

/* What is truly stored, whatever the mood. */
void stored_account(shaky_store *self, const char *account, plaza_account *opened);
int64_t stored_count(shaky_store *self, const char *account, const char *name, bool is_counter);

#endif
