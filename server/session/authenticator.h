/* Decides who someone is, from their Hello and the keys alone. Times are seconds since 1970. */
#ifndef PLAZA_SESSION_AUTHENTICATOR_H
#define PLAZA_SESSION_AUTHENTICATOR_H

#include "server/session/token.h"

#define PLAZA_DEFAULT_AUDIENCE "plaza"

typedef struct plaza_authenticator {
    plaza_keyring keyring;       /* May be replaced at any time. */
    const char *audience, *park; /* Borrowed. */
    bool admits_guests;
    bool takes_any_park; /* Guests still get `park`. */
} plaza_authenticator;

typedef struct plaza_claim {
    plaza_identity identity;
    bool is_new_account;                       /* Created for this Hello, so not in the store. */
    uint8_t credential[PLAZA_CREDENTIAL_SIZE]; /* Of a new account. */
} plaza_claim;

/* The Hello must have passed plaza_check_hello. `ticket` is written only if the Hello has a ticket. */
plaza_status plaza_authenticator_identify(const plaza_authenticator *authenticator, const Plaza__Hello *hello,
                                          int64_t now_s, plaza_claim *claim, plaza_ticket *ticket, plaza_error *error);

/* Writes a resume token, and returns its size. */
size_t plaza_authenticator_issue_token(const plaza_authenticator *authenticator, const plaza_identity *identity,
                                       int64_t now_s, uint8_t token[PLAZA_MAX_TOKEN]);

#endif
