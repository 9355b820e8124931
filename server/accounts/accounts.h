/* Transactions over accounts: atomic, idempotent under a key, and finished only once they are stored.
 *
 * An account takes part in one at a time, in the order of their submission. Each is worked out on the account as it was
 * last read, and committed on the condition that it is still so. That makes the store the judge, so another process may
 * write the same accounts. Times are microseconds on a steady clock. */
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

typedef enum plaza_accounts_event_kind {
    PLAZA_ACCOUNT_CHANGED,           /* A held account. It comes before the result of the transaction that caused it. */
    PLAZA_ACCOUNT_CHANGED_ELSEWHERE, /* A transaction has changed an account that nobody holds here. */
    PLAZA_ACCOUNT_UNREADABLE,        /* A held account, for the reason in `result`. It is tried again. */
    PLAZA_TRANSACTION_SETTLED,
} plaza_accounts_event_kind;

/* What it points to is valid until the next poll. */
typedef struct plaza_accounts_event {
    plaza_accounts_event_kind kind;
    void *owner; /* The account's holder, or the transaction's owner. */
    const char *account;
    const plaza_account *before, *after; /* The first is NULL when the holder first hears of its account. */
    const plaza_transaction_result *result;
} plaza_accounts_event;

/* Whether an account may come to have these attributes. It changes nothing. */
typedef plaza_status plaza_attribute_check(const void *context, const plaza_fields *attributes, plaza_error *error);

/* It borrows the store. `holders` is how many accounts are usually held at once. A guest's account expires
 * `guest_keep_days` after it was last held or changed; 0 stands for PLAZA_GUEST_KEEP_DAYS. NULL when out of memory. */
plaza_accounts *plaza_accounts_create(plaza_store *store, uint32_t holders, uint32_t guest_keep_days,
                                      plaza_attribute_check *check, const void *check_context);

/* Passes the owner of each transaction that is unsettled to `abandon`. If it was busy, the store must not be used
 * afterwards. */
void plaza_accounts_destroy(plaza_accounts *accounts, void (*abandon)(void *owner));

/* Reads the account, and keeps it at hand for one who is in the park. NULL when out of memory. */
plaza_cache_entry *plaza_accounts_hold(plaza_accounts *accounts, const char *account, void *holder);
void plaza_accounts_release(plaza_accounts *accounts, plaza_cache_entry *entry);

/* For a held account that another room has changed. */
void plaza_accounts_reread(plaza_accounts *accounts, const plaza_cache_entry *entry);

/* NULL if nobody holds the account. */
void *plaza_accounts_holder(const plaza_accounts *accounts, const char *account);

/* As it was last stored, once its holder has heard of it. Valid until the next call of this. */
const plaza_account *plaza_accounts_read(plaza_accounts *accounts, const plaza_cache_entry *entry);

/* Copies the transaction, but for its event. Unless this fails, exactly one result follows. */
plaza_status plaza_accounts_submit(plaza_accounts *accounts, const plaza_transaction *request, plaza_error *error);

/* Deletes an idempotency key ahead of its time. If that fails, it expires as it would have. */
void plaza_accounts_forget(plaza_accounts *accounts, const char *key);

/* Hands the store the transactions that can begin. Someone else exchanges with it. */
void plaza_accounts_advance(plaza_accounts *accounts, int64_t now_us);

/* Call it until it returns false, after each advance and each exchange. Meanwhile the caller may submit and read, but
 * not hold or release. */
bool plaza_accounts_poll(plaza_accounts *accounts, plaza_accounts_event *event);

/* Whether anything is unsettled, be it only a read. */
bool plaza_accounts_is_busy(const plaza_accounts *accounts);

/* Transactions with changes that have yet to be settled. */
uint32_t plaza_accounts_unsettled(const plaza_accounts *accounts);

#endif
