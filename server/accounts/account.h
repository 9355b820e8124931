/* All that is kept of one person between visits, and the changes that can be made to it. */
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

/* It is large, so accounts are kept encoded, and opened into one of these when they are needed. */
typedef struct plaza_account {
    uint32_t holding_count, contact_count, last_contact;
    plaza_account_holding holdings[PLAZA_MAX_HOLDINGS];
    plaza_account_contact contacts[PLAZA_MAX_RELATIONS];
    plaza_fields looks, attributes;
} plaza_account;

enum { PLAZA_MAX_CHANGES = 64 }; /* In one transaction. */

typedef enum plaza_change_kind { PLAZA_CHANGE_HOLDING, PLAZA_CHANGE_ATTRIBUTE, PLAZA_CHANGE_CONTACT } plaza_change_kind;

typedef struct plaza_change {
    char account[PLAZA_MAX_ACCOUNT + 1];
    plaza_change_kind kind;
    int64_t most; /* That a holding may come to by an addition. */
    union {
        plaza_account_holding holding; /* Its count is added, and may be negative. */
        plaza_field attribute;
        plaza_account_contact contact; /* Its number is ignored. */
    };
} plaza_change;

/* No bytes are an empty account. Returns false if they are damaged. */
bool plaza_account_open(plaza_account *account, const uint8_t *data, size_t size);

/* The bytes come from malloc, and are NULL for an empty account. */
plaza_status plaza_account_encode(const plaza_account *account, uint8_t **data, size_t *size, plaza_error *error);

/* Errors do not name the account, since they may be shown to someone else. */
plaza_status plaza_account_apply(plaza_account *account, const plaza_change *change, plaza_error *error);

/* Of the holding with the same name and kind, or 0. */
int64_t plaza_account_count(const plaza_account *account, const plaza_account_holding *like);

/* NULL if there is none. */
const plaza_account_contact *plaza_account_contact_numbered(const plaza_account *account, uint32_t number);

#endif
