#include "server/vault/vault.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/vault/fingerprint.h"
#include "server/vault/lockers.h"
#include "sim/base/text.h"

enum {
    MOST_UNSETTLED = 16384,
    MOST_FOR_ONE_ACCOUNT = 128,
    LONGEST_WAIT_US = 30000000, /* For a turn, while the store is answering. */
    REREAD_US = 2000000,
    RENEWAL_RETRY_S = 60,
    RENEWAL_INTERVAL_S = 3600,
};

/* A transaction under way. */
typedef struct deal {
    struct deal *next;
    plaza_vault *vault;
    void *owner;
    const char *event_id, *event;
    bool for_holder;    /* It reads an account that has just been taken hold of. */
    bool renews;        /* It then writes a guest's account back as it is, which puts off its expiry. */
    bool begun, sure;   /* Its accounts are as the store has just given them. */
    int64_t arrived_us; /* It does not begin before. */
    uint32_t party_count, change_count, keep_s;
    plaza_locker *parties[PLAZA_MAX_PARTIES];
    char key[PLAZA_MAX_TRANSACTION_KEY + 1];
    plaza_change changes[];
} deal;

struct plaza_vault {
    plaza_store *store;
    plaza_vault_sink sink;
    plaza_lockers lockers;
    deal *first, **end; /* In order of arrival. One that is settled has no parties, and goes with the next pass. */
    uint32_t count, changing, guest_keep_s;
    uint64_t pass;
    int64_t now_us, answered_us; /* The second is when the store last carried out one of its jobs. */
    plaza_account before, after, lent;
};

plaza_vault *plaza_vault_create(plaza_store *store, uint32_t holders, uint32_t guest_keep_days,
                                const plaza_vault_sink *sink) {
    plaza_vault *vault = calloc(1, sizeof *vault);
    if (!vault) return NULL;
    vault->store = store;
    vault->sink = *sink;
    vault->guest_keep_s = (guest_keep_days ? guest_keep_days : PLAZA_GUEST_KEEP_DAYS) * 86400;
    vault->end = &vault->first;
    if (plaza_lockers_init(&vault->lockers, holders)) return vault;
    free(vault);
    return NULL;
}

void plaza_vault_destroy(plaza_vault *vault, void (*abandon)(void *owner)) {
    if (!vault) return;
    for (deal *next; vault->first; vault->first = next) {
        next = vault->first->next;
        if (vault->first->party_count && !vault->first->for_holder) abandon(vault->first->owner);
        free(vault->first);
    }
    plaza_lockers_release(&vault->lockers);
    free(vault);
}

/* ---- Submitting */

static void dissolve(plaza_vault *vault, deal *self) {
    while (self->party_count) {
        plaza_locker *locker = self->parties[--self->party_count];
        if (self->begun) locker->busy = false;
        plaza_lockers_drop(&vault->lockers, locker);
    }
}

static plaza_status add_party(plaza_vault *vault, deal *self, const char *account, plaza_error *error) {
    for (uint32_t i = 0; i < self->party_count; i++) {
        if (strcmp(self->parties[i]->account, account) == 0) return PLAZA_OK;
    }
    if (self->party_count == PLAZA_MAX_PARTIES) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a transaction may have %d accounts", PLAZA_MAX_PARTIES);
    }
    plaza_locker *locker = plaza_lockers_take(&vault->lockers, account);
    if (!locker) return PLAZA_OUT_OF_MEMORY(error);
    self->parties[self->party_count++] = locker;
    if (self->for_holder || locker->references <= MOST_FOR_ONE_ACCOUNT) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "too many changes to one account are waiting for their turn");
}

static plaza_status enqueue(plaza_vault *vault, const plaza_transaction *transaction, deal like, plaza_error *error) {
    deal *self = malloc(sizeof *self + transaction->change_count * sizeof *self->changes);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    *self = like;
    self->vault = vault;
    plaza_status status = transaction->change_count ? PLAZA_OK : add_party(vault, self, transaction->account, error);
    for (; status == PLAZA_OK && self->change_count < transaction->change_count; self->change_count++) {
        self->changes[self->change_count] = transaction->changes[self->change_count];
        status = add_party(vault, self, self->changes[self->change_count].account, error);
    }
    if (status != PLAZA_OK) {
        dissolve(vault, self);
        free(self);
        return status;
    }
    *vault->end = self;
    vault->end = &self->next;
    vault->count += !self->for_holder;
    vault->changing += self->change_count > 0;
    return PLAZA_OK;
}

plaza_status plaza_vault_submit(plaza_vault *vault, const plaza_transaction *transaction, plaza_error *error) {
    if (vault->count >= MOST_UNSETTLED) {
        return PLAZA_FAIL(error, PLAZA_ERR_STORE, "%d transactions are waiting for the store", MOST_UNSETTLED);
    }
    deal like = {.owner = transaction->owner,
                 .keep_s = transaction->keep_s,
                 .event_id = transaction->event_id,
                 .event = transaction->event};
    plaza_text_copy(like.key, sizeof like.key, transaction->key);
    return enqueue(vault, transaction, like, error);
}

void plaza_vault_forget(plaza_vault *vault, const char *key) {
    plaza_job *job = plaza_job_create(PLAZA_JOB_COMMIT, 1, NULL);
    if (!job) return;
    job->documents[0] = (plaza_document){.overwrites = true, .keep_s = 1};
    snprintf(job->documents->key, sizeof job->documents->key, "key/%s", key);
    plaza_store_submit(vault->store, job, vault->now_us);
}

static bool read_for_holder(plaza_vault *vault, const plaza_locker *locker, bool renews, int64_t from_us) {
    const plaza_transaction read = {.account = locker->account};
    return enqueue(vault, &read, (deal){.for_holder = true, .renews = renews, .arrived_us = from_us}, NULL) == PLAZA_OK;
}

plaza_locker *plaza_vault_hold(plaza_vault *vault, const char *account, void *holder) {
    plaza_locker *locker = plaza_lockers_take(&vault->lockers, account);
    if (!locker) return NULL;
    locker->holder = holder;
    locker->told = false;
    locker->renew_us = vault->now_us + RENEWAL_RETRY_S * INT64_C(1000000);
    if (read_for_holder(vault, locker, plaza_is_guest(account), 0)) return locker;
    plaza_vault_release(vault, locker);
    return NULL;
}

void plaza_vault_reread(plaza_vault *vault, const plaza_locker *locker) {
    read_for_holder(vault, locker, false, 0);
}

void plaza_vault_release(plaza_vault *vault, plaza_locker *locker) {
    locker->holder = NULL;
    plaza_lockers_drop(&vault->lockers, locker);
}

void *plaza_vault_holder(const plaza_vault *vault, const char *account) {
    const plaza_locker *locker = plaza_lockers_find(&vault->lockers, account);
    return locker ? locker->holder : NULL;
}

const plaza_account *plaza_vault_read(plaza_vault *vault, const plaza_locker *locker) {
    plaza_account_open(&vault->lent, locker->data, locker->size);
    return &vault->lent;
}

bool plaza_vault_is_busy(const plaza_vault *vault) {
    return vault->first != NULL;
}

uint32_t plaza_vault_unsettled(const plaza_vault *vault) {
    return vault->changing;
}

/* ---- Working one out */

static void settle(plaza_vault *vault, deal *self, const plaza_settlement *settlement) {
    const plaza_locker *locker = self->parties[0];
    if (!self->for_holder) {
        vault->sink.settled(vault->sink.context, self->owner, settlement);
    } else if (locker->holder && !locker->told) {
        vault->sink.unreadable(vault->sink.context, locker->holder, &settlement->outcome);
        read_for_holder(vault, locker, self->renews, vault->now_us + REREAD_US);
    }
    vault->count -= !self->for_holder;
    vault->changing -= self->change_count > 0;
    dissolve(vault, self);
}

static void fail(plaza_vault *vault, deal *self, plaza_status status, const char *why) {
    plaza_settlement settlement = {0};
    plaza_error_set(&settlement.outcome, status, "%s", why);
    settle(vault, self, &settlement);
}

/* A document for each party, then the receipt, and then room for a commit's event. */
static plaza_job *make_job(deal *self, plaza_job_kind kind) {
    uint32_t count = self->party_count + (*self->key != '\0');
    plaza_job *job = plaza_job_create(kind, count + (kind == PLAZA_JOB_COMMIT && self->event), self);
    for (uint32_t i = 0; job && i < count; i++) {
        plaza_document *document = &job->documents[i];
        const char *name = i < self->party_count ? self->parties[i]->account : self->key;
        snprintf(document->key, sizeof document->key, "%s/%s", i < self->party_count ? "account" : "key", name);
        document->keep_s = i < self->party_count ? plaza_is_guest(name) * self->vault->guest_keep_s : self->keep_s;
    }
    return job;
}

static void read_parties(plaza_vault *vault, deal *self) {
    plaza_job *job = make_job(self, PLAZA_JOB_READ);
    if (job) {
        plaza_store_submit(vault->store, job, vault->now_us);
    } else {
        fail(vault, self, PLAZA_ERR_MEMORY, "out of memory");
    }
}

/* What is taken goes first, so that nobody pays with what the same transaction gives. */
static plaza_status draft(plaza_vault *vault, const deal *self, const plaza_locker *party, plaza_document *document,
                          plaza_error *error) {
    bool dresses = false;
    plaza_account_open(&vault->after, party->data, party->size);
    for (int taking = 1; taking >= 0; taking--) {
        for (uint32_t i = 0; i < self->change_count; i++) {
            const plaza_change *change = &self->changes[i];
            bool takes = change->kind == PLAZA_CHANGE_HOLDING && change->holding.count < 0;
            if (takes != taking || strcmp(change->account, party->account) != 0) continue;
            plaza_status status = plaza_account_apply(&vault->after, change, error);
            if (status != PLAZA_OK) return status;
            dresses |= change->kind == PLAZA_CHANGE_ATTRIBUTE && change->attribute.type != PLAZA_FIELD_NONE;
        }
    }
    document->version = party->version;
    plaza_status status = dresses ? vault->sink.vet(vault->sink.context, &vault->after.attributes, error) : PLAZA_OK;
    return status == PLAZA_OK ? plaza_account_encode(&vault->after, &document->data, &document->size, error) : status;
}

static plaza_status draft_all(plaza_vault *vault, const deal *self, plaza_job *job, plaza_settlement *refusal) {
    for (uint32_t i = 0; i < self->party_count; i++) {
        refusal->culprit = self->parties[i]->account;
        plaza_status status = draft(vault, self, self->parties[i], &job->documents[i], &refusal->outcome);
        if (status != PLAZA_OK) return status;
    }
    if (self->event) {
        plaza_document *event = &job->documents[job->count - 1];
        event->in_outbox = true;
        plaza_text_copy(event->key, sizeof event->key, self->event_id);
        if (!plaza_document_fill(event, 0, self->event, strlen(self->event))) {
            return PLAZA_OUT_OF_MEMORY(&refusal->outcome);
        }
    }
    if (!*self->key) return PLAZA_OK;
    plaza_document *receipt = &job->documents[self->party_count];
    receipt->data = malloc(receipt->size = PLAZA_FINGERPRINT_SIZE);
    if (!receipt->data) return PLAZA_OUT_OF_MEMORY(&refusal->outcome);
    plaza_fingerprint(self->changes, self->change_count, receipt->data);
    return PLAZA_OK;
}

/* A refusal waits for the store's word too: the account may be out of date, or the key may show that it is a repeat. */
static void commit(plaza_vault *vault, deal *self) {
    plaza_settlement refusal = {0};
    plaza_job *job = make_job(self, PLAZA_JOB_COMMIT);
    if ((job ? draft_all(vault, self, job, &refusal) : PLAZA_OUT_OF_MEMORY(&refusal.outcome)) == PLAZA_OK) {
        plaza_store_submit(vault->store, job, vault->now_us);
        return;
    }
    plaza_job_destroy(job);
    if (self->sure) {
        settle(vault, self, &refusal);
    } else {
        read_parties(vault, self);
    }
}

static void renew(plaza_vault *vault, deal *self) {
    const plaza_locker *locker = self->parties[0];
    plaza_job *job = make_job(self, PLAZA_JOB_COMMIT);
    if (job && plaza_document_fill(job->documents, locker->version, locker->data, locker->size)) {
        plaza_store_submit(vault->store, job, vault->now_us);
        return;
    }
    plaza_job_destroy(job);
    fail(vault, self, PLAZA_ERR_MEMORY, "out of memory");
}

static void begin(plaza_vault *vault, deal *self) {
    bool known = self->change_count > 0;
    self->begun = true;
    for (uint32_t i = 0; i < self->party_count; i++) {
        self->parties[i]->busy = true;
        known &= self->parties[i]->known;
    }
    (known ? commit : read_parties)(vault, self);
}

/* Takes over the document's bytes. Returns false if they are damaged. */
static bool absorb(plaza_vault *vault, plaza_locker *locker, plaza_document *document) {
    bool same = locker->known && locker->size == document->size &&
                (locker->size == 0 || memcmp(locker->data, document->data, locker->size) == 0);
    bool tells = locker->holder && !(same && locker->told);
    if ((tells || !same) && !plaza_account_open(&vault->after, document->data, document->size)) return false;
    if (tells && locker->told) plaza_account_open(&vault->before, locker->data, locker->size);
    free(locker->data);
    locker->data = document->data;
    locker->size = document->size;
    locker->version = document->version;
    locker->known = true;
    document->data = NULL;
    if (!tells) return true;
    vault->sink.changed(vault->sink.context, locker->holder, locker->told ? &vault->before : NULL, &vault->after);
    locker->told = true;
    return true;
}

static void settle_by_receipt(plaza_vault *vault, deal *self, const plaza_document *stored) {
    if (plaza_fingerprint_matches(self->changes, self->change_count, stored->data, stored->size)) {
        settle(vault, self, &(plaza_settlement){.repeated = true});
    } else {
        fail(vault, self, PLAZA_ERR_CONFLICT, "the key has been used for another transaction");
    }
}

static void on_job(plaza_job *job) {
    deal *self = job->owner;
    plaza_vault *vault = self->vault;
    if (job->outcome.status == PLAZA_ERR_STORE) {
        settle(vault, self, &(plaza_settlement){.outcome = job->outcome});
        return;
    }
    vault->answered_us = vault->now_us;
    for (uint32_t i = 0; i < self->party_count; i++) {
        if (absorb(vault, self->parties[i], &job->documents[i])) continue;
        fail(vault, self, PLAZA_ERR_STORE, "an account in the store is damaged, and is left as it is");
        return;
    }
    self->sure = true;
    if (job->kind == PLAZA_JOB_COMMIT && job->outcome.status == PLAZA_OK) {
        for (uint32_t i = 0; i < self->party_count; i++) {
            self->parties[i]->renew_us = vault->now_us + RENEWAL_INTERVAL_S * INT64_C(1000000);
            if (!self->parties[i]->holder && !self->renews) {
                vault->sink.changed_elsewhere(vault->sink.context, self->parties[i]->account);
            }
        }
        settle(vault, self, &(plaza_settlement){0});
    } else if (self->renews && job->kind == PLAZA_JOB_READ && self->parties[0]->version) {
        renew(vault, self);
    } else if (self->change_count == 0) {
        settle(vault, self, &(plaza_settlement){.found = plaza_vault_read(vault, self->parties[0])});
    } else if (*self->key && job->documents[self->party_count].version) {
        settle_by_receipt(vault, self, &job->documents[self->party_count]);
    } else if (vault->now_us - self->arrived_us > LONGEST_WAIT_US) {
        fail(vault, self, PLAZA_ERR_STORE, "other rooms or servers keep changing the same account");
    } else {
        /* A conflict means that another room or server has had its turn, so trying again is waiting in line. */
        commit(vault, self);
    }
}

/* ---- Taking turns */

static void consider(plaza_vault *vault, deal *self) {
    if (self->arrived_us == 0) self->arrived_us = vault->now_us;
    if (self->arrived_us > vault->now_us) return;
    bool free_to_begin = true;
    for (uint32_t i = 0; i < self->party_count; i++) {
        free_to_begin &= !self->parties[i]->busy && self->parties[i]->taken_in != vault->pass;
        self->parties[i]->taken_in = vault->pass;
    }
    int64_t waited_us = vault->now_us - self->arrived_us, silence_us = vault->now_us - vault->answered_us;
    if (free_to_begin) {
        begin(vault, self);
    } else if (waited_us > (silence_us > PLAZA_STORE_PATIENCE_US ? PLAZA_STORE_PATIENCE_US : LONGEST_WAIT_US)) {
        fail(vault, self, PLAZA_ERR_STORE, "the store has yet to finish an earlier change to the same account");
    }
}

/* For guests who stay long, and for renewals that failed. Each pass looks at one chain of the table. */
static void renew_held_guests(plaza_vault *vault) {
    for (plaza_locker *at = vault->lockers.chains[vault->pass % vault->lockers.chain_count]; at; at = at->next) {
        if (!at->holder || !at->version || vault->now_us < at->renew_us || !plaza_is_guest(at->account)) continue;
        at->renew_us = vault->now_us + RENEWAL_RETRY_S * INT64_C(1000000);
        read_for_holder(vault, at, true, 0);
    }
}

void plaza_vault_advance(plaza_vault *vault, int64_t now_us) {
    vault->now_us = now_us;
    vault->pass++;
    renew_held_guests(vault);
    for (deal **link = &vault->first; *link;) {
        deal *self = *link;
        if (self->party_count && !self->begun) consider(vault, self);
        if (self->party_count) {
            link = &self->next;
            continue;
        }
        *link = self->next;
        if (!*link) vault->end = link;
        free(self);
    }
    for (plaza_job *job = plaza_store_exchange(vault->store, now_us), *next; job; job = next) {
        next = job->next;
        if (job->owner) on_job(job);
        plaza_job_destroy(job);
    }
}
