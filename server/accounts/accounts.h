/* Transactions over accounts: atomic, idempotent under a key, and finished only once they are stored.
 *
 * An account is in one transaction at a time, in order of submission. A transaction is computed from the cached
 * accounts, and commits only if their versions are unchanged (optimistic concurrency), so another process may write
 * the same accounts. Times are microseconds on a steady clock. */
#ifndef PLAZA_ACCOUNTS_ACCOUNTS_H
#define PLAZA_ACCOUNTS_ACCOUNTS_H

#include "server/accounts/account.h"
#include "server/accounts/cache.h"
#include "server/accounts/store/store.h"

enum {
    PLAZA_MAX_PARTIES = 8,
    PLAZA_MAX_TRANSACTION_KEY = 240,
    PLAZA_GUEST_KEEP_DAYS = 180,
};

typedef struct plaza_accounts plaza_accounts;

typedef struct plaza_transaction {
    const char *key; /* Or "". */
    uint32_t keep_s; /* How long the key is remembered. */
    const plaza_change *changes;
    uint32_t change_count;
    const char *account; /* With no changes: the account to read. */
    void *owner;
    /* NULL, or the event that the commit puts into the outbox. Both texts are borrowed until the result. */
    const char *event_id, *event;
} plaza_transaction;

typedef struct plaza_transaction_result {
    /* PLAZA_ERR_CONFLICT if the key has been used for other changes. After any failure, nothing has changed. */
    plaza_error outcome;
    bool repeated;              /* The same changes had been made under this key before. */
    const char *refused_by;     /* The account that refused its change, or NULL. */
    const plaza_account *found; /* The account, after a read that succeeded. */
} plaza_transaction_result;

typedef enum plaza_accounts_event_kind {
    PLAZA_ACCOUNT_CHANGED,           /* A held account. Comes before the result of the transaction that changed it. */
    PLAZA_ACCOUNT_CHANGED_ELSEWHERE, /* A transaction has changed an account that nobody holds here. */
    PLAZA_ACCOUNT_UNREADABLE,        /* A held account; `result` has the reason. The read is retried. */
    PLAZA_TRANSACTION_SETTLED,
} plaza_accounts_event_kind;

/* An event's pointers are valid until the next poll. */
typedef struct plaza_accounts_event {
    plaza_accounts_event_kind kind;
    void *owner; /* The account's holder, or the transaction's owner. */
    const char *account;
    const plaza_account *before, *after; /* `before` is NULL in a holder's first event. */
    const plaza_transaction_result *result;
} plaza_accounts_event;

/* Whether an account may come to have these attributes. It changes nothing. */
typedef plaza_status plaza_attribute_check(const void *context, const plaza_fields *attributes, plaza_error *error);

/* It borrows the store. `holders` is how many accounts are usually held at once. A guest's account expires
 * `guest_keep_days` after it was last held or changed; 0 stands for PLAZA_GUEST_KEEP_DAYS. NULL when out of memory. */
plaza_accounts *plaza_accounts_create(plaza_store *store, uint32_t holders, uint32_t guest_keep_days,
                                      plaza_attribute_check *check, const void *check_context);

/* Passes the owner of each unsettled transaction to `abandon`. If there were any, the store may only be destroyed
 * afterwards. */
void plaza_accounts_destroy(plaza_accounts *accounts, void (*abandon)(void *owner));

/* Reads the account, and keeps it cached for a player in the room. NULL when out of memory. */
plaza_cache_entry *plaza_accounts_hold(plaza_accounts *accounts, const char *account, void *holder);
void plaza_accounts_release(plaza_accounts *accounts, plaza_cache_entry *entry);

/* For a held account that another room has changed. */
void plaza_accounts_reread(plaza_accounts *accounts, const plaza_cache_entry *entry);

/* NULL if nobody holds the account. */
void *plaza_accounts_holder(const plaza_accounts *accounts, const char *account);

/* The account as last stored. Call it only after the holder's first event. Valid until the next read. */
const plaza_account *plaza_accounts_read(plaza_accounts *accounts, const plaza_cache_entry *entry);

/* Copies the transaction, but for its event. Unless this fails, exactly one result follows. */
plaza_status plaza_accounts_submit(plaza_accounts *accounts, const plaza_transaction *request, plaza_error *error);

/* Deletes an idempotency key early. If that fails, the key expires as usual. */
void plaza_accounts_forget(plaza_accounts *accounts, const char *key);

/* Submits the jobs of the transactions that can begin. The caller advances the store. */
void plaza_accounts_advance(plaza_accounts *accounts, int64_t now_us);

/* Call it until it returns false, after each advance and each exchange. Meanwhile the caller may submit and read, but
 * not hold or release. */
bool plaza_accounts_poll(plaza_accounts *accounts, plaza_accounts_event *event);

/* Whether any transaction is unsettled, reads included. */
bool plaza_accounts_is_busy(const plaza_accounts *accounts);

/* Transactions with changes that have yet to be settled. */
uint32_t plaza_accounts_unsettled(const plaza_accounts *accounts);

#endif
