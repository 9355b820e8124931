/* Keeps two things in the store: which tickets are spent, and for each account which session its resume tokens must be
 * of, or why they are revoked. Each record lasts for as long as the ticket or a token could be good.
 *
 * A request is asked again while the store fails, until it is released. A revocation goes on even then. A guest, who
 * needs nobody's leave to come back, is given the benefit of the doubt instead. */
#ifndef PLAZA_SESSION_LOGINS_H
#define PLAZA_SESSION_LOGINS_H

#include "server/accounts/store/store.h"
#include "server/session/identity.h"
#include "server/session/ticket.h"

/* Above the clients of one server, all of whom may leave while the store is down. */
enum { PLAZA_MAX_UNSTORED_REVOCATIONS = 250000 };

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

/* The store must not be exchanged once this has been released. That ends every request. */
void plaza_logins_init(plaza_logins *logins, plaza_store *store, int64_t now_us);
void plaza_logins_release(plaza_logins *logins);

void plaza_logins_advance(plaza_logins *logins, int64_t now_us);

/* ---- Each of these three returns NULL if there is no room for the request. */

/* Spends the ticket, and makes this the account's only session. A guest has a ticket of NULL, and is written down only
 * if the account has a record to replace. */
plaza_login_request *plaza_logins_begin(plaza_logins *logins, const plaza_identity *identity,
                                        const plaza_ticket *ticket, int64_t now_s);

/* Fails if the session has been replaced or revoked. */
plaza_login_request *plaza_logins_check(plaza_logins *logins, const plaza_identity *identity);

/* This server's checks obey it at once. */
plaza_login_request *plaza_logins_revoke(plaza_logins *logins, const plaza_revocation *revocation);

/* NULL until it is known. */
const plaza_error *plaza_login_outcome(const plaza_login_request *request);

/* Accepts NULL. */
void plaza_login_release(plaza_login_request *request);

#endif
