/* Tickets: JSON Web Tokens (RFC 7519) that are signed with HS256 or EdDSA. docs/deployment.md lists the claims. */
#ifndef PLAZA_TICKET_H
#define PLAZA_TICKET_H

#include "protocol/messages.h"
#include "server/trust/keyring.h"

enum {
    PLAZA_TICKET_LEEWAY_S = 30,    /* By which the backend's clock may differ. */
    PLAZA_TICKET_LONGEST_S = 86400 /* A ticket must be remembered until it expires. */
};

/* Where and when a ticket is presented. */
typedef struct plaza_ticket_terms {
    const char *audience, *park;
    int64_t now_s; /* Since 1970. */
} plaza_ticket_terms;

typedef struct plaza_ticket {
    char account[PLAZA_MAX_ACCOUNT + 1], name[PLAZA_MAX_NAME + 1], id[128];
    int64_t expires_s;
} plaza_ticket;

/* Checks everything but single use. An error quotes nothing of the ticket. */
plaza_status plaza_ticket_verify(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const char *text,
                                 plaza_ticket *ticket, plaza_error *error);

/* With the first key that can sign. */
plaza_status plaza_ticket_mint(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const char *account,
                               int64_t lifetime_s, char text[PLAZA_MAX_TICKET + 1], plaza_error *error);

/* Signs any header and claims. Returns false if the result would be too long. */
bool plaza_ticket_sign(const plaza_ticket_key *key, const char *header, const char *claims,
                       char text[PLAZA_MAX_TICKET + 1]);

#endif
