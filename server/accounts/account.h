/* What is stored of one person between sessions, and the changes that can be made to it. */
#ifndef PLAZA_ACCOUNTS_ACCOUNT_H
#define PLAZA_ACCOUNTS_ACCOUNT_H

#include "protocol/fields.h"

typedef struct plaza_account_holding {
    char name[PLAZA_KEY_MAX + 1];
    int64_t count;
    bool is_counter;
} plaza_account_holding;

typedef struct plaza_account_contact {
    char account[PLAZA_MAX_ACCOUNT + 1], name[PLAZA_MAX_NAME + 1];
    Plaza__Contact__Relation relation;
    uint32_t number;
} plaza_account_contact;

/* This struct is large, so accounts are cached encoded, and decoded on demand. */
typedef struct plaza_account {
    uint32_t holding_count, contact_count, last_contact;
    plaza_account_holding holdings[PLAZA_MAX_HOLDINGS];
    plaza_account_contact contacts[PLAZA_MAX_RELATIONS];
    plaza_fields looks, attributes;
} plaza_account;

enum { PLAZA_MAX_CHANGES = 64, PLAZA_FINGERPRINT_SIZE = 16 }; /* Both are of one transaction. */

typedef enum plaza_change_kind { PLAZA_CHANGE_HOLDING, PLAZA_CHANGE_ATTRIBUTE, PLAZA_CHANGE_CONTACT } plaza_change_kind;

typedef struct plaza_change {
    char account[PLAZA_MAX_ACCOUNT + 1];
    plaza_change_kind kind;
    int64_t most; /* The cap on a holding that is added to. */
    union {
        plaza_account_holding holding; /* Its count is added, and may be negative. */
        plaza_field attribute;
        plaza_account_contact contact; /* Its number is ignored. */
    };
} plaza_change;

/* Decodes an account. A size of 0 is an empty account. Returns false if the bytes are damaged. */
bool plaza_account_open(plaza_account *account, const uint8_t *data, size_t size);

/* The bytes come from malloc, and are NULL for an empty account. */
plaza_status plaza_account_encode(const plaza_account *account, uint8_t **data, size_t *size, plaza_error *error);

/* Errors do not name the account, since they may be shown to someone else. */
plaza_status plaza_account_apply(plaza_account *account, const plaza_change *change, plaza_error *error);

/* The count of the holding with the same name and kind, or 0. */
int64_t plaza_account_count(const plaza_account *account, const plaza_account_holding *like);

/* NULL if there is none. */
const plaza_account_contact *plaza_account_contact_numbered(const plaza_account *account, uint32_t number);

/* In fingerprint.c. The hash of a transaction's changes, which its idempotency record holds. It is the same on any
 * machine and for any order of the changes, except among changes of one attribute, where the last wins. */
void plaza_fingerprint(const plaza_change *changes, uint32_t count, uint8_t out[PLAZA_FINGERPRINT_SIZE]);
bool plaza_fingerprint_matches(const plaza_change *changes, uint32_t count, const uint8_t *record, size_t size);

#endif
