/* What a client remembers between sessions so that it stays the same account: its guest credentials, or that it holds
 * tickets and the resume token of its last session. As with cookies, a secret is shown only to the host that it is
 * from, on any port and transport. A zeroed login is a guest without a credential. */
#ifndef PLAZA_LOGIN_H
#define PLAZA_LOGIN_H

#include <plaza/client.h>

#include "protocol/messages.h"

enum { PLAZA_LOGIN_HOSTS = 16, PLAZA_LOGIN_HOST_MAX = 255 };

typedef struct plaza_credential {
    char text[2 * PLAZA_CREDENTIAL_SIZE + 1]; /* In hexadecimal, or "" for none. */
} plaza_credential;

typedef struct plaza_login {
    struct plaza_known_host {
        char name[PLAZA_LOGIN_HOST_MAX + 1];
        plaza_credential credential;
    } hosts[PLAZA_LOGIN_HOSTS]; /* The latest first. */
    bool credential_is_new;     /* The application has yet to be told. */

    /* What the application has asked for since the last session began. */
    bool has_next_credential, wants_guest;
    plaza_credential next_credential;

    bool holds_tickets; /* The client waits for a ticket rather than join as a guest. */
    uint32_t token_size, attempt;
    uint8_t token[PLAZA_MAX_TOKEN]; /* The resume token of a ticket holder whose last session was cut short. */
} plaza_login;

/* Sets the credential for the next session. NULL and "" forget the credential for that session's host. */
plaza_status plaza_login_set_credential(plaza_login *login, const char *text, plaza_error *error);

/* The credential for the next session if one has been set, or else that of the latest. */
const char *plaza_login_credential(const plaza_login *login);

/* Begins a session to this address, which may be NULL. */
void plaza_login_begin(plaza_login *login, const char *address, bool has_ticket);

/* The credential for the present session. Returns its size, which is 0 if there is none yet. */
size_t plaza_login_read_secret(const plaza_login *login, uint8_t secret[PLAZA_CREDENTIAL_SIZE]);

/* Takes the credential that the server has made. Returns false if that is malformed, or would replace another. */
bool plaza_login_keep_secret(plaza_login *login, ProtobufCBinaryData secret);

#endif
