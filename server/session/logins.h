/* Keeps two things in the store: which tickets are spent, and for each account the session whose resume tokens are
 * valid, or why they are revoked. Each record lasts for as long as the ticket or a token could be valid.
 *
 * While the store fails, a request is retried until it is released, and a revocation even after that. A guest's request
 * succeeds instead, since a guest could come back without a token anyway. */
#ifndef PLAZA_SESSION_LOGINS_H
#define PLAZA_SESSION_LOGINS_H

#include "server/accounts/store/store.h"
#include "server/session/token.h"

/* More than the clients of one server, all of whom may leave while the store is down. */
enum { PLAZA_MAX_UNSTORED_REVOCATIONS = 250000 };

#define PLAZA_REPLACED_WHY "this account has joined from somewhere else"

typedef struct plaza_login_request plaza_login_request;

typedef struct plaza_logins {
    plaza_store *store;
    plaza_job_queue completions;
    plaza_login_request *requests;
    uint32_t jobs, unstored_revocations;
    int64_t now_us;
} plaza_logins;

/* Which tokens are void, and what their holder is told. */
typedef struct plaza_revocation {
    const char *account;
    const uint64_t *session; /* NULL for every session that the account has had. */
    plaza_status reason;
    const char *message; /* Or NULL. */
} plaza_revocation;

/* Releasing ends every request. The store must not be advanced afterwards. */
void plaza_logins_init(plaza_logins *logins, plaza_store *store, int64_t now_us);
void plaza_logins_release(plaza_logins *logins);

void plaza_logins_advance(plaza_logins *logins, int64_t now_us);

/* ---- Requests. Each function that creates a request returns NULL if there is no space for it. */

/* Spends the ticket, and makes this the account's only session. For a guest `ticket` is NULL, and a record is written
 * only if the account has a record to replace. */
plaza_login_request *plaza_logins_begin(plaza_logins *logins, const plaza_identity *identity,
                                        const plaza_ticket *ticket, int64_t now_s);

/* Fails if the session has been replaced or revoked. */
plaza_login_request *plaza_logins_check(plaza_logins *logins, const plaza_identity *identity);

/* This server's checks honour the revocation at once, before it is stored. */
plaza_login_request *plaza_logins_revoke(plaza_logins *logins, const plaza_revocation *revocation);

/* NULL until the outcome is known. */
const plaza_error *plaza_login_outcome(const plaza_login_request *request);

/* Accepts NULL. */
void plaza_login_release(plaza_login_request *request);

#endif
