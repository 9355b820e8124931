#include "server/session/logins.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sim/base/bit_ops.h"
#include "sim/base/text.h"
#include "sim/base/vec.h"

enum {
    RETRY_US = 250000,
    DELAYED_US = 1000000,
    MAX_JOBS = 2048, /* At a time, so that a mass departure holds up no transaction. */
    TICKET_HASH_SIZE = 16,
    /* A client in a fleet's join queue is given fresh tokens, and is checked again only once it has a seat. */
    KICK_KEEP_S = 86400,
};

enum { SESSION_DOCUMENT, TICKET_DOCUMENT };

typedef enum request_kind { BEGIN, CHECK, REVOKE } request_kind;

/* The document "session/ACCOUNT". The fleet's directory reads its "session" too, in fleet/directory/people.lua. */
typedef struct session_record {
    uint64_t session;     /* 0 stands for every session. */
    plaza_status revoked; /* PLAZA_OK while the session's tokens are good. */
    const char *message;
    json_int_t login_s; /* When its Hello arrived, or 0. */
} session_record;

struct plaza_login_request {
    plaza_login_request *next;
    request_kind kind;
    bool waiting, done, released;
    bool writes;      /* The next job is a commit. */
    uint64_t version; /* Of the session's document, as last read. */
    int64_t created_us, retry_us;
    uint64_t account_hash;
    session_record record; /* To be written. A check uses only the session. */
    uint32_t ticket_keep_s;
    uint8_t ticket_hash[TICKET_HASH_SIZE];
    plaza_error outcome;
    char account[PLAZA_MAX_ACCOUNT + 1];
    char message[];
};

/* ---- Records */

static bool write_record(plaza_document *document, const session_record *record) {
    char session[17];
    snprintf(session, sizeof session, "%016llx", (unsigned long long)record->session);
    json_t *object = json_pack("{ss si ss sI}", "session", session, "revoked", record->revoked, "message",
                               record->message, "login_s", record->login_s);
    char *text = json_dumps(object, JSON_COMPACT);
    json_decref(object);
    document->data = (uint8_t *)text;
    document->size = text ? strlen(text) : 0;
    document->keep_s = record->revoked == PLAZA_ERR_KICKED ? KICK_KEEP_S : PLAZA_TOKEN_LIFETIME_S;
    return text != NULL;
}

/* The record points into the result, which the caller releases. A damaged document revokes every token. */
static json_t *read_record(const plaza_document *document, session_record *record) {
    json_t *object = json_loadb((const char *)document->data, document->size, 0, NULL);
    const char *session = NULL;
    if (json_unpack(object, "{ss si ss}", "session", &session, "revoked", &record->revoked, "message",
                    &record->message) == 0) {
        record->session = strtoull(session, NULL, 16);
        record->login_s = json_integer_value(json_object_get(object, "login_s"));
    } else {
        *record = (session_record){.revoked = PLAZA_ERR_TICKET, .message = ""};
    }
    return object;
}

static bool covers(const session_record *record, uint64_t session) {
    return record->session == 0 || record->session == session;
}

static void check_record(const session_record *record, uint64_t session, plaza_error *outcome) {
    if (!covers(record, session)) {
        plaza_error_set(outcome, PLAZA_ERR_REPLACED, PLAZA_REPLACED_WHY);
    } else if (record->revoked != PLAZA_OK) {
        plaza_error_set(outcome, record->revoked, "%s",
                        *record->message ? record->message : "the server ended this session while the client was away");
    }
}

/* ---- Jobs */

static void submit(plaza_logins *logins, plaza_login_request *request) {
    if (logins->jobs == MAX_JOBS) return;
    bool spends = request->ticket_keep_s > 0;
    plaza_job *job = plaza_job_create(request->writes ? PLAZA_JOB_COMMIT : PLAZA_JOB_READ, spends ? 2 : 1, request);
    if (!job) return;
    job->completions = &logins->completions;
    job->unfenced = true; /* Sessions belong to no room, so no lease fences them. */
    plaza_document *session = &job->documents[SESSION_DOCUMENT];
    snprintf(session->key, sizeof session->key, "session/%s", request->account);
    session->version = request->version;
    if (request->writes && !write_record(session, &request->record)) {
        plaza_job_destroy(job);
        return;
    }
    if (spends) {
        plaza_document *ticket = &job->documents[TICKET_DOCUMENT];
        sodium_bin2hex(stpcpy(ticket->key, "ticket/"), 2 * TICKET_HASH_SIZE + 1, request->ticket_hash,
                       TICKET_HASH_SIZE);
        ticket->keep_s = request->ticket_keep_s;
    }
    plaza_store_submit(logins->store, job, logins->now_us);
    request->waiting = true;
    logins->jobs++;
}

static void apply_unstored_revocations(const plaza_logins *logins, plaza_login_request *check) {
    for (const plaza_login_request *at = logins->requests; logins->unstored_revocations && at; at = at->next) {
        if (at->kind == REVOKE && !at->done && at->account_hash == check->account_hash &&
            covers(&at->record, check->record.session) && strcmp(at->account, check->account) == 0) {
            check_record(&at->record, check->record.session, &check->outcome);
        }
    }
}

/* For a job that has read what is stored and written nothing. Returns whether the request needs no write. */
static bool is_settled_by(const plaza_logins *logins, plaza_login_request *request, const plaza_job *job,
                          const session_record *stored) {
    if (request->kind == CHECK) {
        if (stored) check_record(stored, request->record.session, &request->outcome);
        if (request->outcome.status == PLAZA_OK) apply_unstored_revocations(logins, request);
        return true;
    }
    if (request->kind == REVOKE) { /* The end of one session must not undo a later login, or a kick. */
        return stored && request->record.session &&
               (stored->session != request->record.session || stored->revoked != PLAZA_OK);
    }
    /* A login that the store has held up must not displace a later one. Others skip this, since clocks may differ. */
    if (stored && logins->now_us - request->created_us >= DELAYED_US && stored->login_s > request->record.login_s) {
        plaza_error_set(&request->outcome, PLAZA_ERR_REPLACED, PLAZA_REPLACED_WHY);
        return true;
    }
    if (job->count == 1) return !stored;
    if (job->documents[TICKET_DOCUMENT].version == 0) return false;
    plaza_error_set(&request->outcome, PLAZA_ERR_TICKET, "the ticket has been used already");
    return true;
}

static void complete(plaza_logins *logins, const plaza_job *job) {
    plaza_login_request *request = job->owner;
    const plaza_document *session = &job->documents[SESSION_DOCUMENT];
    request->waiting = false;
    logins->jobs--;
    if (job->outcome.status == PLAZA_ERR_STORE) {
        request->retry_us = logins->now_us + RETRY_US;
        request->done = request->kind != REVOKE && plaza_is_guest(request->account);
    } else if (job->kind == PLAZA_JOB_COMMIT && job->outcome.status == PLAZA_OK) {
        request->done = true;
    } else {
        session_record record;
        json_t *object = session->version ? read_record(session, &record) : NULL;
        request->done = is_settled_by(logins, request, job, session->version ? &record : NULL);
        request->version = session->version;
        request->writes = true;
        json_decref(object);
    }
    logins->unstored_revocations -= request->done && request->kind == REVOKE;
}

void plaza_logins_advance(plaza_logins *logins, int64_t now_us) {
    logins->now_us = now_us;
    for (plaza_job *job; (job = plaza_job_queue_pop(&logins->completions)); plaza_job_destroy(job)) {
        complete(logins, job);
    }
    for (plaza_login_request **link = &logins->requests, *request; (request = *link);) {
        if (request->released && !request->waiting && (request->done || request->kind != REVOKE)) {
            *link = request->next;
            free(request);
            continue;
        }
        if (!request->done && !request->waiting && now_us >= request->retry_us) submit(logins, request);
        link = &request->next;
    }
}

/* ---- Requests */

static plaza_login_request *create(plaza_logins *logins, request_kind kind, const char *account, uint64_t session,
                                   plaza_status revoked, const char *message) {
    size_t message_size = strlen(message) + 1;
    plaza_login_request *request = malloc(sizeof *request + message_size);
    if (!request) return NULL;
    *request = (plaza_login_request){.next = logins->requests,
                                     .kind = kind,
                                     .created_us = logins->now_us,
                                     .retry_us = logins->now_us,
                                     .account_hash = plaza_hash(account, strlen(account)),
                                     .record = {session, revoked, request->message, 0}};
    plaza_text_copy(request->account, sizeof request->account, account);
    memcpy(request->message, message, message_size);
    return logins->requests = request;
}

/* An account and an id together can be longer than a document's key. */
static void hash_ticket(const plaza_ticket *ticket, uint8_t hash[TICKET_HASH_SIZE]) {
    char both[sizeof ticket->account + sizeof ticket->id];
    int length = snprintf(both, sizeof both, "%s\n%s", ticket->account, ticket->id);
    crypto_generichash(hash, TICKET_HASH_SIZE, (const uint8_t *)both, (unsigned)length, NULL, 0);
}

plaza_login_request *plaza_logins_begin(plaza_logins *logins, const plaza_identity *identity,
                                        const plaza_ticket *ticket, int64_t now_s) {
    plaza_login_request *request = create(logins, BEGIN, identity->account, identity->session_id, PLAZA_OK, "");
    if (request) request->record.login_s = now_s;
    if (request && ticket) {
        request->writes = true;
        request->ticket_keep_s = (uint32_t)PLAZA_MAX(ticket->expires_s - now_s, 1);
        hash_ticket(ticket, request->ticket_hash);
    }
    if (request) submit(logins, request);
    return request;
}

plaza_login_request *plaza_logins_check(plaza_logins *logins, const plaza_identity *identity) {
    plaza_login_request *request = create(logins, CHECK, identity->account, identity->session_id, PLAZA_OK, "");
    if (request) submit(logins, request);
    return request;
}

plaza_login_request *plaza_logins_revoke(plaza_logins *logins, const plaza_revocation *revocation) {
    if (logins->unstored_revocations == PLAZA_MAX_UNSTORED_REVOCATIONS) return NULL;
    uint64_t session = revocation->session ? *revocation->session : 0;
    const char *message = revocation->message ? revocation->message : "";
    plaza_login_request *request = create(logins, REVOKE, revocation->account, session, revocation->reason, message);
    if (!request) return NULL;
    request->writes = true;
    logins->unstored_revocations++;
    submit(logins, request);
    return request;
}

const plaza_error *plaza_login_outcome(const plaza_login_request *request) {
    return request->done ? &request->outcome : NULL;
}

void plaza_login_release(plaza_login_request *request) {
    if (request) request->released = true;
}

void plaza_logins_init(plaza_logins *logins, plaza_store *store, int64_t now_us) {
    *logins = (plaza_logins){.store = store, .now_us = now_us};
}

void plaza_logins_release(plaza_logins *logins) {
    for (plaza_job *job; (job = plaza_job_queue_pop(&logins->completions));) plaza_job_destroy(job);
    for (plaza_login_request *request; (request = logins->requests); free(request)) logins->requests = request->next;
}
