/* Resume tokens. One says who someone is until it expires, and any server with the same keys and park believes it. */
#ifndef PLAZA_SESSION_TOKEN_H
#define PLAZA_SESSION_TOKEN_H

#include "server/session/identity.h"
#include "server/session/ticket.h"

/* Returns its size. */
size_t plaza_token_make(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const plaza_identity *identity,
                        uint8_t token[PLAZA_MAX_TOKEN]);

plaza_status plaza_token_verify(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const uint8_t *token,
                                size_t size, plaza_identity *identity, plaza_error *error);

#endif
