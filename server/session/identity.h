/* Who a client has proved to be. */
#ifndef PLAZA_SESSION_IDENTITY_H
#define PLAZA_SESSION_IDENTITY_H

#include <plaza/park.h>

#include "protocol/messages.h"

/* A resume token is good for the first, and a client gets a new one after the second. */
enum { PLAZA_TOKEN_LIFETIME_S = 900, PLAZA_TOKEN_RENEWAL_S = 300 };

#define PLAZA_REPLACED_WHY "this account has joined from somewhere else"

typedef struct plaza_identity {
    uint64_t session_id; /* Random. It tells two logins of one account apart. */
    char account[PLAZA_MAX_ACCOUNT + 1];
    char name[PLAZA_MAX_NAME + 1]; /* "" if the client may choose it. */
    char park[PLAZA_PARK_NAME_MAX + 1];
} plaza_identity;

typedef struct plaza_claim {
    plaza_identity identity;
    bool is_new_account;                       /* It has been made for this Hello, so the store knows nothing of it. */
    uint8_t credential[PLAZA_CREDENTIAL_SIZE]; /* Of a new account. */
} plaza_claim;

#endif
