/* Transactions over accounts: atomic, idempotent under a key, and finished only once they are stored.
 *
 * An account takes part in one at a time, in the order of their submission. Each is worked out on the account as it was
 * last read, and committed on the condition that it is still so. That makes the store the judge, so another process may
 * write the same accounts. Times are microseconds on a steady clock. */
#ifndef PLAZA_ACCOUNTS_ACCOUNTS_H
#define PLAZA_ACCOUNTS_ACCOUNTS_H

#include "server/accounts/account.h"
#include "server/accounts/store/store.h"

enum {
    PLAZA_MAX_PARTIES = 8,
    PLAZA_MAX_CHANGES = 64,
    PLAZA_MAX_TRANSACTION_KEY = 240,
    PLAZA_GUEST_KEEP_DAYS = 180,
};

typedef struct plaza_accounts plaza_accounts;
typedef struct plaza_cache_entry plaza_cache_entry;

typedef struct plaza_transaction {
    const char *key; /* Or "". */
    uint32_t keep_s; /* For which the key is remembered. */
    const plaza_change *changes;
    uint32_t change_count;
    const char *account; /* With no changes: the one to read. */
    void *owner;
    /* NULL, or what its commit puts into the outbox. Both texts are borrowed until it is settled. */
    const char *event_id, *event;
} plaza_transaction;

typedef struct plaza_transaction_result {
    /* PLAZA_ERR_CONFLICT if the key has been used for other changes. After any failure, nothing has changed. */
    plaza_error outcome;
    bool repeated;              /* The same changes had been made under this key before. */
    const char *refused_by;     /* The account that refused its change, or NULL. */
    const plaza_account *found; /* By a read that succeeded. */
} plaza_transaction_result;

/* These are called from plaza_accounts_advance only, of this vault or of another on the same store. They may submit and
 * read, but not hold or release. */
typedef struct plaza_accounts_sink {
    void *context;
    /* `before` is NULL when the holder first hears of its account. This comes before the settlement that caused it. */
    void (*changed)(void *context, void *holder, const plaza_account *before, const plaza_account *after);
    void (*changed_elsewhere)(void *context, const char *account); /* One that nobody holds here. */
    void (*settled)(void *context, void *owner, const plaza_transaction_result *result);
    /* A held account cannot be read. It is tried again. */
    void (*unreadable)(void *context, void *holder, const plaza_error *error);
    /* Whether an account may come to have these attributes. */
    plaza_status (*vet)(void *context, const plaza_fields *attributes, plaza_error *error);
} plaza_accounts_sink;

/* It borrows the store. `holders` is how many accounts are usually held at once. A guest's account expires
 * `guest_keep_days` after it was last held or changed; 0 stands for PLAZA_GUEST_KEEP_DAYS. NULL when out of memory. */
plaza_accounts *plaza_accounts_create(plaza_store *store, uint32_t holders, uint32_t guest_keep_days,
                                      const plaza_accounts_sink *sink);

/* Passes the owner of each transaction that is unsettled to `abandon`. If it was busy, the store must not be used
 * afterwards. */
void plaza_accounts_destroy(plaza_accounts *accounts, void (*abandon)(void *owner));

/* Reads the account, and keeps it at hand for one who is in the park. NULL when out of memory. */
plaza_cache_entry *plaza_accounts_hold(plaza_accounts *accounts, const char *account, void *holder);
void plaza_accounts_release(plaza_accounts *accounts, plaza_cache_entry *entry);

/* For a held account that another vault has changed. */
void plaza_accounts_reread(plaza_accounts *accounts, const plaza_cache_entry *entry);

/* NULL if nobody holds the account. */
void *plaza_accounts_holder(const plaza_accounts *accounts, const char *account);

/* As it was last stored, once its holder has heard of it. Valid until the next call of this. */
const plaza_account *plaza_accounts_read(plaza_accounts *accounts, const plaza_cache_entry *entry);

/* Copies the transaction, but for its event. Unless this fails, exactly one settlement follows. */
plaza_status plaza_accounts_submit(plaza_accounts *accounts, const plaza_transaction *request, plaza_error *error);

/* Deletes an idempotency key ahead of its time. If that fails, it expires as it would have. */
void plaza_accounts_forget(plaza_accounts *accounts, const char *key);

/* Settles what the store has finished, and hands it what can begin. */
void plaza_accounts_advance(plaza_accounts *accounts, int64_t now_us);

/* Whether anything is unsettled, be it only a read. */
bool plaza_accounts_is_busy(const plaza_accounts *accounts);

/* Transactions with changes that have yet to be settled. */
uint32_t plaza_accounts_unsettled(const plaza_accounts *accounts);

#endif
