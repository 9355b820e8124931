/* Decides who someone is, from their Hello and the keys alone. Times are seconds since 1970. */
#ifndef PLAZA_SESSION_AUTHENTICATOR_H
#define PLAZA_SESSION_AUTHENTICATOR_H

#include "server/session/identity.h"
#include "server/session/keyring.h"
#include "server/session/ticket.h"

#define PLAZA_DEFAULT_AUDIENCE "plaza"

typedef struct plaza_authenticator {
    plaza_keyring keyring; /* It may be replaced at any time. */
    const char *audience, *park;
    bool admits_guests;
    bool takes_any_park; /* Guests still get `park`.*/
} plaza_authenticator;

/* It copies the keyring and borrows the texts. */
void plaza_authenticator_init(plaza_authenticator *authenticator, const plaza_keyring *keyring, const char *audience,
                              const char *park, bool admits_guests);
void plaza_authenticator_release(plaza_authenticator *authenticator);

/* `ticket` stays zeroed unless the Hello has one. */
plaza_status plaza_authenticator_identify(const plaza_authenticator *authenticator, const Plaza__Hello *hello,
                                          int64_t now_s, plaza_claim *claim, plaza_ticket *ticket, plaza_error *error);

/* Writes a resume token, and returns its size. */
size_t plaza_authenticator_issue_token(const plaza_authenticator *authenticator, const plaza_identity *identity,
                                       int64_t now_s, uint8_t token[PLAZA_MAX_TOKEN]);

#endif
