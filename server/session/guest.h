/* Guests' credentials. A credential is a random secret, and the guest's account is named after its hash. So any server
 * knows the guest again without a key or a record, and the account's name does not reveal the credential. */
#ifndef PLAZA_SESSION_GUEST_H
#define PLAZA_SESSION_GUEST_H

#include "server/session/identity.h"

/* Names the account of a Hello that has passed plaza_check_hello and has neither a ticket nor a resume token. Without a
 * credential it is a new account. */
void plaza_guest_identify(const Plaza__Hello *hello, plaza_claim *claim);

/* The message that gives a new guest its credential, written to `wire`. It must be sent before any other answer to the
 * Hello, since only this server knows the secret. */
Plaza__ServerMessage plaza_guest_credential(const plaza_claim *claim, Plaza__Credential *wire);

#endif
