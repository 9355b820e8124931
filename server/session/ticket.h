/* Tickets: JSON Web Tokens (RFC 7519) that are signed with HS256 or EdDSA. docs/deployment.md lists the claims. */
#ifndef PLAZA_SESSION_TICKET_H
#define PLAZA_SESSION_TICKET_H

#include <jansson.h>
#include <plaza/park.h>

#include "protocol/messages.h"
#include "server/session/keyring.h"

enum {
    PLAZA_TICKET_LEEWAY_S = 30,    /* How far the backend's clock may be off. */
    PLAZA_TICKET_LONGEST_S = 86400 /* A ticket must be remembered until it expires. */
};

/* Where and when a ticket is presented. */
typedef struct plaza_ticket_terms {
    const char *audience, *park; /* A park of NULL accepts any park. */
    int64_t now_s;               /* Since 1970. */
} plaza_ticket_terms;

enum { PLAZA_MAX_CODE = 63, PLAZA_MAX_PARTY = 64 };

/* What decides the room of a fleet that a client gets. Each text may be "". */
typedef struct plaza_seat_preferences {
    char party[PLAZA_MAX_CODE + 1], code[PLAZA_MAX_CODE + 1], friend[PLAZA_MAX_ACCOUNT + 1];
    uint32_t party_size;
} plaza_seat_preferences;

typedef struct plaza_ticket {
    char account[PLAZA_MAX_ACCOUNT + 1], name[PLAZA_MAX_NAME + 1], id[128], park[PLAZA_PARK_NAME_MAX + 1];
    int64_t expires_s;
    plaza_seat_preferences preferences;
} plaza_ticket;

/* Checks everything but single use. An error quotes nothing of the ticket. */
plaza_status plaza_ticket_verify(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const char *text,
                                 plaza_ticket *ticket, plaza_error *error);

/* Signs with the first key that can sign. */
plaza_status plaza_ticket_mint(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const char *account,
                               int64_t lifetime_s, char text[PLAZA_MAX_TICKET + 1], plaza_error *error);

/* As plaza_ticket_mint, with `more` laid over the usual claims. */
plaza_status plaza_ticket_mint_with(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const char *account,
                                    int64_t lifetime_s, json_t *more, char text[PLAZA_MAX_TICKET + 1],
                                    plaza_error *error);

/* Signs any header and claims. Returns false if the result would be too long. */
bool plaza_ticket_sign(const plaza_ticket_key *key, const char *header, const char *claims,
                       char text[PLAZA_MAX_TICKET + 1]);

#endif
