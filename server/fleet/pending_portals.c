/* The document "portal/ACCOUNT" is the portal with its "session" added, or is empty once the portal has been taken. */
#include "server/fleet/pending_portals.h"

#include <string.h>

#include "server/fleet/rooms.h"
#include "sim/base/vec.h"

#define KEY_PREFIX "portal/"

enum {
    RETRY_US = 250000,
    MAX_WRITES = 256,                                        /* In one job. */
    KEEP_S = PLAZA_TOKEN_LIFETIME_S + PLAZA_TOKEN_RENEWAL_S, /* A token may be a renewal younger than the entry. */
};

bool plaza_portals_init(plaza_fleet *fleet) {
    plaza_pending_portals *self = &fleet->pending_portals;
    *self = (plaza_pending_portals){json_object(), json_object(), json_object(), .retry_us = fleet->now_us};
    return self->entries && self->reading && self->unstored;
}

void plaza_portals_release(plaza_fleet *fleet) {
    plaza_pending_portals *self = &fleet->pending_portals;
    json_decref(self->entries);
    json_decref(self->reading);
    json_decref(self->unstored);
    plaza_job_queue_clear(&self->completions);
}

/* ---- In memory */

static json_t *portal_of(const plaza_fleet *fleet, const char *account) {
    return json_object_get(json_object_get(fleet->pending_portals.entries, account), "portal");
}

static bool is_older(const plaza_fleet *fleet, const json_t *entry, int64_t seconds) {
    return fleet->now_us - json_integer_value(json_object_get(entry, "since_us")) >= seconds * 1000000;
}

/* Takes over the portal. With NULL, the account is known to have none. The entry goes last, so the oldest is first. */
static void set_entry(plaza_fleet *fleet, const char *account, json_t *portal) {
    json_t *entries = fleet->pending_portals.entries;
    json_object_del(entries, account);
    json_object_set_new(entries, account,
                        json_pack("{sI so*}", "since_us", (json_int_t)fleet->now_us, "portal", portal));
}

static void change(plaza_fleet *fleet, const char *account, json_t *portal) {
    set_entry(fleet, account, portal);
    json_object_set_new(fleet->pending_portals.unstored, account, json_false());
}

void plaza_portals_add(plaza_fleet *fleet, const plaza_identity *identity, json_t *portal) {
    json_object_set_new(portal, "session", json_string(plaza_hex_of(identity->session_id).text));
    change(fleet, identity->account, portal);
}

void plaza_portals_remove(plaza_fleet *fleet, const char *account) {
    if (portal_of(fleet, account)) change(fleet, account, NULL);
}

json_t *plaza_portals_find(const plaza_fleet *fleet, const plaza_identity *identity) {
    json_t *portal = portal_of(fleet, identity->account);
    const char *session = plaza_text_at(portal, "session");
    return session && plaza_identity_matches(identity, identity->account, session) ? portal : NULL;
}

void plaza_portals_renew(plaza_fleet *fleet, const plaza_identity *identity) {
    const json_t *entry = json_object_get(fleet->pending_portals.entries, identity->account);
    json_t *portal = is_older(fleet, entry, PLAZA_TOKEN_RENEWAL_S) ? plaza_portals_find(fleet, identity) : NULL;
    if (portal) change(fleet, identity->account, json_incref(portal));
}

size_t plaza_portals_count_unstored(const plaza_fleet *fleet) {
    return json_object_size(fleet->pending_portals.unstored);
}

/* ---- In the store */

static const char *account_of(const plaza_document *document) {
    return document->key + strlen(KEY_PREFIX);
}

static void submit(plaza_fleet *fleet, plaza_job *job) {
    job->completions = &fleet->pending_portals.completions;
    plaza_store_submit(fleet->config.game.store, job, fleet->now_us);
}

bool plaza_portals_load(plaza_fleet *fleet, const char *account) {
    plaza_pending_portals *self = &fleet->pending_portals;
    if (json_object_get(self->entries, account)) return true;
    if (json_object_get(self->reading, account) || (fleet->now_us < self->retry_us && !plaza_is_guest(account))) {
        return false;
    }
    plaza_job *job = plaza_job_create(PLAZA_JOB_READ, 1, NULL);
    if (!job) return false;
    snprintf(job->documents->key, sizeof job->documents->key, KEY_PREFIX "%s", account);
    json_object_set_new(self->reading, account, json_true());
    submit(fleet, job);
    return false;
}

/* An entry in memory is newer than the document. A guest is let in while the store fails, and so does without. */
static void on_read(plaza_fleet *fleet, const plaza_job *job) {
    const plaza_document *document = job->documents;
    const char *account = account_of(document);
    json_object_del(fleet->pending_portals.reading, account);
    if (json_object_get(fleet->pending_portals.entries, account)) return;
    if (job->outcome.status == PLAZA_OK) {
        set_entry(fleet, account, json_loadb((const char *)document->data, document->size, 0, NULL));
    } else if (plaza_is_guest(account)) {
        set_entry(fleet, account, NULL);
    }
}

/* Only one write is under way, so that a failed one is not repeated over a later one. */
static void write_changes(plaza_fleet *fleet) {
    plaza_pending_portals *self = &fleet->pending_portals;
    size_t count = PLAZA_MIN(json_object_size(self->unstored), (size_t)MAX_WRITES);
    if (count == 0 || self->writing || fleet->now_us < self->retry_us) return;
    plaza_job *job = plaza_job_create(PLAZA_JOB_COMMIT, (uint32_t)count, NULL);
    if (!job) return;
    void *at = json_object_iter(self->unstored);
    for (size_t i = 0; i < count; i++, at = json_object_iter_next(self->unstored, at)) {
        const json_t *portal = portal_of(fleet, json_object_iter_key(at));
        char *text = portal ? json_dumps(portal, JSON_COMPACT) : NULL;
        plaza_document *document = &job->documents[i];
        *document = (plaza_document){
            .data = (uint8_t *)text, .size = text ? strlen(text) : 0, .keep_s = text ? KEEP_S : 1, .overwrites = true};
        snprintf(document->key, sizeof document->key, KEY_PREFIX "%s", json_object_iter_key(at));
        json_object_iter_set_new(self->unstored, at, json_boolean(text || !portal));
    }
    self->writing = true;
    submit(fleet, job);
}

static void on_write(plaza_pending_portals *self, const plaza_job *job) {
    self->writing = false;
    for (uint32_t i = 0; job->outcome.status == PLAZA_OK && i < job->count; i++) {
        const char *account = account_of(&job->documents[i]);
        if (json_is_true(json_object_get(self->unstored, account))) json_object_del(self->unstored, account);
    }
}

void plaza_portals_advance(plaza_fleet *fleet) {
    plaza_pending_portals *self = &fleet->pending_portals;
    for (plaza_job *job; (job = plaza_job_queue_pop(&self->completions)); plaza_job_destroy(job)) {
        if (job->outcome.status != PLAZA_OK) self->retry_us = fleet->now_us + RETRY_US;
        job->kind == PLAZA_JOB_READ ? on_read(fleet, job) : on_write(self, job);
    }
    for (void *at; (at = json_object_iter(self->entries)) && is_older(fleet, json_object_iter_value(at), KEEP_S);) {
        json_object_del(self->entries, json_object_iter_key(at));
    }
    write_changes(fleet);
}
