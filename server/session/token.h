/* Resume tokens. A token proves an identity until it expires, to any server with the same keys and park. */
#ifndef PLAZA_SESSION_TOKEN_H
#define PLAZA_SESSION_TOKEN_H

#include "server/session/ticket.h"

/* A token is valid for its lifetime, and a client is sent a fresh token after each renewal period. */
enum { PLAZA_TOKEN_LIFETIME_S = 900, PLAZA_TOKEN_RENEWAL_S = 300 };

typedef struct plaza_identity {
    uint64_t session_id; /* Random, to tell two logins of one account apart. */
    char account[PLAZA_MAX_ACCOUNT + 1];
    char name[PLAZA_MAX_NAME + 1]; /* "" if the client may choose it. */
    char park[PLAZA_PARK_NAME_MAX + 1];
    char code[PLAZA_MAX_CODE + 1]; /* Of its private room, or "". */
} plaza_identity;

/* Returns the size of the token. */
size_t plaza_token_make(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const plaza_identity *identity,
                        uint8_t token[PLAZA_MAX_TOKEN]);

plaza_status plaza_token_verify(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const uint8_t *token,
                                size_t size, plaza_identity *identity, plaza_error *error);

#endif
