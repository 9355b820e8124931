#include "server/accounts/accounts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/text.h"

enum {
    MAX_UNSETTLED = 16384,
    MAX_PER_ACCOUNT = 128,
    MAX_WAIT_US = 30000000, /* For an account to be free, while the store is answering. */
    REREAD_US = 2000000,
    RENEWAL_RETRY_S = 60,
    RENEWAL_INTERVAL_S = 3600,
};

typedef struct transaction {
    struct transaction *next, *next_report;
    void *owner;
    const char *event_id, *event;
    bool for_holder;        /* A read of an account on behalf of its holder. */
    bool renews;            /* After the read, a guest's account is rewritten to postpone its expiry. */
    bool begun, is_current; /* `is_current`: its accounts have just come from the store. */
    bool is_settled, is_reported;
    uint32_t changed_elsewhere; /* A bit for each party that awaits PLAZA_ACCOUNT_CHANGED_ELSEWHERE. */
    plaza_transaction_result result;
    int64_t arrived_us; /* The transaction does not begin before this. */
    uint32_t party_count, change_count, keep_s;
    plaza_cache_entry *parties[PLAZA_MAX_PARTIES];
    char key[PLAZA_MAX_TRANSACTION_KEY + 1];
    plaza_change changes[];
} transaction;

struct plaza_accounts {
    plaza_store *store;
    plaza_attribute_check *check;
    const void *check_context;
    plaza_job_queue completions;
    transaction *reports, *last_report; /* Transactions that have events for the caller. */
    plaza_account_cache cache;
    transaction *first, **end; /* In order of arrival. The next pass frees those whose parties have been released. */
    uint32_t count, changing, guest_keep_s;
    uint64_t pass;
    int64_t now_us, answered_us; /* `answered_us` is when the store last carried out a job. */
    plaza_account before, after, decoded;
};

plaza_accounts *plaza_accounts_create(plaza_store *store, uint32_t holders, uint32_t guest_keep_days,
                                      plaza_attribute_check *check, const void *check_context) {
    plaza_accounts *accounts = calloc(1, sizeof *accounts);
    if (!accounts) return NULL;
    accounts->store = store;
    accounts->check = check;
    accounts->check_context = check_context;
    accounts->guest_keep_s = (guest_keep_days ? guest_keep_days : PLAZA_GUEST_KEEP_DAYS) * 86400;
    accounts->end = &accounts->first;
    if (plaza_account_cache_init(&accounts->cache, holders)) return accounts;
    free(accounts);
    return NULL;
}

void plaza_accounts_destroy(plaza_accounts *accounts, void (*abandon)(void *owner)) {
    if (!accounts) return;
    for (transaction *next; accounts->first; accounts->first = next) {
        next = accounts->first->next;
        if (accounts->first->party_count && !accounts->first->for_holder) abandon(accounts->first->owner);
        free(accounts->first);
    }
    plaza_job_queue_clear(&accounts->completions);
    plaza_account_cache_release(&accounts->cache);
    free(accounts);
}

/* ---- Submitting */

static void release_parties(plaza_accounts *accounts, transaction *self) {
    while (self->party_count) {
        plaza_cache_entry *entry = self->parties[--self->party_count];
        if (self->begun) entry->busy = false;
        plaza_account_cache_drop(&accounts->cache, entry);
    }
}

static plaza_status add_party(plaza_accounts *accounts, transaction *self, const char *account, plaza_error *error) {
    for (uint32_t i = 0; i < self->party_count; i++) {
        if (strcmp(self->parties[i]->account, account) == 0) return PLAZA_OK;
    }
    if (self->party_count == PLAZA_MAX_PARTIES) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a transaction may have %d accounts", PLAZA_MAX_PARTIES);
    }
    plaza_cache_entry *entry = plaza_account_cache_take(&accounts->cache, account);
    if (!entry) return PLAZA_OUT_OF_MEMORY(error);
    self->parties[self->party_count++] = entry;
    if (self->for_holder || entry->references <= MAX_PER_ACCOUNT) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "too many changes to one account are waiting for their turn");
}

static plaza_status enqueue(plaza_accounts *accounts, const plaza_transaction *request, transaction like,
                            plaza_error *error) {
    transaction *self = malloc(sizeof *self + request->change_count * sizeof *self->changes);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    *self = like;
    plaza_status status = request->change_count ? PLAZA_OK : add_party(accounts, self, request->account, error);
    for (; status == PLAZA_OK && self->change_count < request->change_count; self->change_count++) {
        self->changes[self->change_count] = request->changes[self->change_count];
        status = add_party(accounts, self, self->changes[self->change_count].account, error);
    }
    if (status != PLAZA_OK) {
        release_parties(accounts, self);
        free(self);
        return status;
    }
    *accounts->end = self;
    accounts->end = &self->next;
    accounts->count += !self->for_holder;
    accounts->changing += self->change_count > 0;
    return PLAZA_OK;
}

plaza_status plaza_accounts_submit(plaza_accounts *accounts, const plaza_transaction *request, plaza_error *error) {
    if (accounts->count >= MAX_UNSETTLED) {
        return PLAZA_FAIL(error, PLAZA_ERR_STORE, "%d transactions are waiting for the store", MAX_UNSETTLED);
    }
    transaction like = {
        .owner = request->owner, .keep_s = request->keep_s, .event_id = request->event_id, .event = request->event};
    plaza_text_copy(like.key, sizeof like.key, request->key);
    return enqueue(accounts, request, like, error);
}

void plaza_accounts_forget(plaza_accounts *accounts, const char *key) {
    plaza_job *job = plaza_job_create(PLAZA_JOB_COMMIT, 1, NULL);
    if (!job) return;
    job->documents[0] = (plaza_document){.overwrites = true, .keep_s = 1};
    snprintf(job->documents->key, sizeof job->documents->key, "key/%s", key);
    plaza_store_submit(accounts->store, job, accounts->now_us);
}

static bool read_for_holder(plaza_accounts *accounts, const plaza_cache_entry *entry, bool renews, int64_t from_us) {
    const plaza_transaction read = {.account = entry->account};
    const transaction like = {.for_holder = true, .renews = renews, .arrived_us = from_us};
    return enqueue(accounts, &read, like, NULL) == PLAZA_OK;
}

plaza_cache_entry *plaza_accounts_hold(plaza_accounts *accounts, const char *account, void *holder) {
    plaza_cache_entry *entry = plaza_account_cache_take(&accounts->cache, account);
    if (!entry) return NULL;
    entry->holder = holder;
    entry->is_reported = false;
    entry->renew_us = accounts->now_us + RENEWAL_RETRY_S * INT64_C(1000000);
    if (read_for_holder(accounts, entry, plaza_is_guest(account), 0)) return entry;
    plaza_accounts_release(accounts, entry);
    return NULL;
}

void plaza_accounts_reread(plaza_accounts *accounts, const plaza_cache_entry *entry) {
    read_for_holder(accounts, entry, false, 0);
}

void plaza_accounts_release(plaza_accounts *accounts, plaza_cache_entry *entry) {
    entry->holder = NULL;
    plaza_account_cache_drop(&accounts->cache, entry);
}

void *plaza_accounts_holder(const plaza_accounts *accounts, const char *account) {
    const plaza_cache_entry *entry = plaza_account_cache_find(&accounts->cache, account);
    return entry ? entry->holder : NULL;
}

const plaza_account *plaza_accounts_read(plaza_accounts *accounts, const plaza_cache_entry *entry) {
    plaza_account_open(&accounts->decoded, entry->data, entry->size);
    return &accounts->decoded;
}

bool plaza_accounts_is_busy(const plaza_accounts *accounts) {
    return accounts->first != NULL;
}

uint32_t plaza_accounts_unsettled(const plaza_accounts *accounts) {
    return accounts->changing;
}

/* ---- Running a transaction */

static void add_report(plaza_accounts *accounts, transaction *self) {
    if (accounts->reports && accounts->last_report == self) return;
    self->next_report = NULL;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a transaction is freed only after it has left this list. */
    *(accounts->reports ? &accounts->last_report->next_report : &accounts->reports) = self;
    accounts->last_report = self;
}

static void settle(plaza_accounts *accounts, transaction *self, const plaza_transaction_result *result) {
    self->is_settled = true;
    self->result = *result;
    add_report(accounts, self);
}

static void fail(plaza_accounts *accounts, transaction *self, plaza_status status, const char *why) {
    settle(accounts, self, &(plaza_transaction_result){0});
    plaza_error_set(&self->result.outcome, status, "%s", why);
}

/* A document for each party, then the idempotency record, and then one for a commit's event. */
static plaza_job *make_job(plaza_accounts *accounts, transaction *self, plaza_job_kind kind) {
    uint32_t count = self->party_count + (*self->key != '\0');
    plaza_job *job = plaza_job_create(kind, count + (kind == PLAZA_JOB_COMMIT && self->event), self);
    if (job) job->completions = &accounts->completions;
    for (uint32_t i = 0; job && i < count; i++) {
        plaza_document *document = &job->documents[i];
        const char *name = i < self->party_count ? self->parties[i]->account : self->key;
        snprintf(document->key, sizeof document->key, "%s/%s", i < self->party_count ? "account" : "key", name);
        document->keep_s = i < self->party_count ? plaza_is_guest(name) * accounts->guest_keep_s : self->keep_s;
    }
    return job;
}

/* A NULL job stands for a lack of memory. */
static void submit_job(plaza_accounts *accounts, transaction *self, plaza_job *job) {
    if (job) {
        plaza_store_submit(accounts->store, job, accounts->now_us);
    } else {
        fail(accounts, self, PLAZA_ERR_MEMORY, "out of memory");
    }
}

static void read_parties(plaza_accounts *accounts, transaction *self) {
    submit_job(accounts, self, make_job(accounts, self, PLAZA_JOB_READ));
}

/* Debits go first, so that nobody pays with what the same transaction credits. */
static plaza_status prepare(plaza_accounts *accounts, const transaction *self, const plaza_cache_entry *party,
                            plaza_document *document, plaza_error *error) {
    bool sets_attributes = false;
    plaza_account_open(&accounts->after, party->data, party->size);
    for (int taking = 1; taking >= 0; taking--) {
        for (uint32_t i = 0; i < self->change_count; i++) {
            const plaza_change *change = &self->changes[i];
            bool takes = change->kind == PLAZA_CHANGE_HOLDING && change->holding.count < 0;
            if (takes != taking || strcmp(change->account, party->account) != 0) continue;
            plaza_status status = plaza_account_apply(&accounts->after, change, error);
            if (status != PLAZA_OK) return status;
            sets_attributes |= change->kind == PLAZA_CHANGE_ATTRIBUTE && change->attribute.type != PLAZA_FIELD_NONE;
        }
    }
    document->version = party->version;
    plaza_status status = PLAZA_OK;
    if (sets_attributes) status = accounts->check(accounts->check_context, &accounts->after.attributes, error);
    if (status != PLAZA_OK) return status;
    return plaza_account_encode(&accounts->after, &document->data, &document->size, error);
}

static plaza_status prepare_all(plaza_accounts *accounts, const transaction *self, plaza_job *job,
                                plaza_transaction_result *refusal) {
    for (uint32_t i = 0; i < self->party_count; i++) {
        refusal->refused_by = self->parties[i]->account;
        plaza_status status = prepare(accounts, self, self->parties[i], &job->documents[i], &refusal->outcome);
        if (status != PLAZA_OK) return status;
    }
    if (self->event) {
        plaza_document *event = &job->documents[job->count - 1];
        event->in_outbox = true;
        plaza_text_copy(event->key, sizeof event->key, self->event_id);
        size_t size = strlen(self->event);
        if (!plaza_document_fill(event, 0, self->event, size)) return PLAZA_OUT_OF_MEMORY(&refusal->outcome);
    }
    if (!*self->key) return PLAZA_OK;
    plaza_document *record = &job->documents[self->party_count];
    record->data = malloc(record->size = PLAZA_FINGERPRINT_SIZE);
    if (!record->data) return PLAZA_OUT_OF_MEMORY(&refusal->outcome);
    plaza_fingerprint(self->changes, self->change_count, record->data);
    return PLAZA_OK;
}

/* A refusal needs a fresh read: the cached account may be stale, or the key may show that this is a repeat. */
static void commit(plaza_accounts *accounts, transaction *self) {
    plaza_transaction_result refusal = {0};
    plaza_job *job = make_job(accounts, self, PLAZA_JOB_COMMIT);
    if ((job ? prepare_all(accounts, self, job, &refusal) : PLAZA_OUT_OF_MEMORY(&refusal.outcome)) == PLAZA_OK) {
        plaza_store_submit(accounts->store, job, accounts->now_us);
        return;
    }
    plaza_job_destroy(job);
    if (self->is_current) {
        settle(accounts, self, &refusal);
    } else {
        read_parties(accounts, self);
    }
}

static void renew(plaza_accounts *accounts, transaction *self) {
    const plaza_cache_entry *entry = self->parties[0];
    plaza_job *job = make_job(accounts, self, PLAZA_JOB_COMMIT);
    if (job && !plaza_document_fill(job->documents, entry->version, entry->data, entry->size)) {
        plaza_job_destroy(job);
        job = NULL;
    }
    submit_job(accounts, self, job);
}

static void begin(plaza_accounts *accounts, transaction *self) {
    bool known = self->change_count > 0;
    self->begun = true;
    for (uint32_t i = 0; i < self->party_count; i++) {
        self->parties[i]->busy = true;
        known &= self->parties[i]->known;
    }
    (known ? commit : read_parties)(accounts, self);
}

/* Takes over the document's bytes. Returns false if they are damaged. */
static bool update_entry(plaza_accounts *accounts, plaza_cache_entry *entry, plaza_document *document) {
    bool same = entry->known && entry->size == document->size &&
                (entry->size == 0 || memcmp(entry->data, document->data, entry->size) == 0);
    bool reports = entry->holder && !(same && entry->is_reported);
    if ((reports || !same) && !plaza_account_open(&accounts->after, document->data, document->size)) return false;
    if (!reports) free(entry->data);
    entry->has_change = reports;
    entry->previous = reports ? entry->data : NULL;
    entry->previous_size = entry->size;
    entry->data = document->data;
    entry->size = document->size;
    entry->version = document->version;
    entry->known = true;
    document->data = NULL;
    return true;
}

static void settle_by_record(plaza_accounts *accounts, transaction *self, const plaza_document *stored) {
    if (plaza_fingerprint_matches(self->changes, self->change_count, stored->data, stored->size)) {
        settle(accounts, self, &(plaza_transaction_result){.repeated = true});
    } else {
        fail(accounts, self, PLAZA_ERR_CONFLICT, "the key has been used for another transaction");
    }
}

static void on_job(plaza_accounts *accounts, plaza_job *job) {
    transaction *self = job->owner;
    add_report(accounts, self); /* The job may have changed held accounts, even if the transaction goes on. */
    if (job->outcome.status == PLAZA_ERR_STORE) {
        settle(accounts, self, &(plaza_transaction_result){.outcome = job->outcome});
        return;
    }
    accounts->answered_us = accounts->now_us;
    for (uint32_t i = 0; i < self->party_count; i++) {
        if (update_entry(accounts, self->parties[i], &job->documents[i])) continue;
        fail(accounts, self, PLAZA_ERR_STORE, "an account in the store is damaged, and is left as it is");
        return;
    }
    self->is_current = true;
    if (job->kind == PLAZA_JOB_COMMIT && job->outcome.status == PLAZA_OK) {
        for (uint32_t i = 0; i < self->party_count; i++) {
            self->parties[i]->renew_us = accounts->now_us + RENEWAL_INTERVAL_S * INT64_C(1000000);
            self->changed_elsewhere |= (uint32_t)(!self->parties[i]->holder && !self->renews) << i;
        }
        settle(accounts, self, &(plaza_transaction_result){0});
    } else if (self->renews && job->kind == PLAZA_JOB_READ && self->parties[0]->version) {
        renew(accounts, self);
    } else if (self->change_count == 0) {
        settle(accounts, self, &(plaza_transaction_result){0});
    } else if (*self->key && job->documents[self->party_count].version) {
        settle_by_record(accounts, self, &job->documents[self->party_count]);
    } else if (accounts->now_us - self->arrived_us > MAX_WAIT_US) {
        fail(accounts, self, PLAZA_ERR_STORE, "other rooms or servers keep changing the same account");
    } else {
        /* A conflict means that another room or server has committed, so retrying at once makes progress. */
        commit(accounts, self);
    }
}

/* ---- Scheduling */

static void try_to_begin(plaza_accounts *accounts, transaction *self) {
    if (self->arrived_us == 0) self->arrived_us = accounts->now_us;
    if (self->arrived_us > accounts->now_us) return;
    bool free_to_begin = true;
    for (uint32_t i = 0; i < self->party_count; i++) {
        free_to_begin &= !self->parties[i]->busy && self->parties[i]->reserved_in_pass != accounts->pass;
        self->parties[i]->reserved_in_pass = accounts->pass;
    }
    int64_t waited_us = accounts->now_us - self->arrived_us, silence_us = accounts->now_us - accounts->answered_us;
    if (free_to_begin) {
        begin(accounts, self);
    } else if (waited_us > (silence_us > PLAZA_STORE_TIMEOUT_US ? PLAZA_STORE_TIMEOUT_US : MAX_WAIT_US)) {
        fail(accounts, self, PLAZA_ERR_STORE, "the store has yet to finish an earlier change to the same account");
    }
}

/* For long sessions, and for renewals that failed. Each pass looks at one chain of the cache. */
static void renew_held_guests(plaza_accounts *accounts) {
    const plaza_account_cache *cache = &accounts->cache;
    for (plaza_cache_entry *at = cache->chains[accounts->pass % cache->chain_count]; at; at = at->next) {
        if (!at->holder || !at->version || accounts->now_us < at->renew_us || !plaza_is_guest(at->account)) continue;
        at->renew_us = accounts->now_us + RENEWAL_RETRY_S * INT64_C(1000000);
        read_for_holder(accounts, at, true, 0);
    }
}

void plaza_accounts_advance(plaza_accounts *accounts, int64_t now_us) {
    accounts->now_us = now_us;
    accounts->pass++;
    renew_held_guests(accounts);
    for (transaction **link = &accounts->first; *link;) {
        transaction *self = *link;
        if (self->party_count && !self->begun && !self->is_settled) try_to_begin(accounts, self);
        if (self->party_count) {
            link = &self->next;
            continue;
        }
        *link = self->next;
        if (!*link) accounts->end = link;
        free(self);
    }
}

/* ---- Events */

static bool next_change(plaza_accounts *accounts, transaction *self, plaza_accounts_event *event) {
    for (uint32_t i = 0; i < self->party_count; i++) {
        plaza_cache_entry *entry = self->parties[i];
        if (self->changed_elsewhere >> i & 1) {
            self->changed_elsewhere ^= 1U << i;
            *event = (plaza_accounts_event){PLAZA_ACCOUNT_CHANGED_ELSEWHERE, .account = entry->account};
            return true;
        }
        if (!entry->has_change) continue;
        if (entry->is_reported) plaza_account_open(&accounts->before, entry->previous, entry->previous_size);
        plaza_account_open(&accounts->after, entry->data, entry->size);
        *event =
            (plaza_accounts_event){PLAZA_ACCOUNT_CHANGED, entry->holder, entry->account, .after = &accounts->after};
        if (entry->is_reported) event->before = &accounts->before;
        free(entry->previous);
        entry->previous = NULL;
        entry->has_change = false;
        entry->is_reported = true;
        return true;
    }
    return false;
}

static bool next_result(plaza_accounts *accounts, transaction *self, plaza_accounts_event *event) {
    const plaza_cache_entry *entry = self->parties[0];
    if (!self->is_settled || self->is_reported) return false;
    self->is_reported = true;
    if (!self->for_holder) {
        bool has_read = self->change_count == 0 && self->result.outcome.status == PLAZA_OK;
        if (has_read) self->result.found = plaza_accounts_read(accounts, entry);
        *event = (plaza_accounts_event){PLAZA_TRANSACTION_SETTLED, self->owner, .result = &self->result};
        return true;
    }
    if (!entry->holder || entry->is_reported) return false;
    read_for_holder(accounts, entry, self->renews, accounts->now_us + REREAD_US);
    *event = (plaza_accounts_event){PLAZA_ACCOUNT_UNREADABLE, entry->holder, entry->account, .result = &self->result};
    return true;
}

bool plaza_accounts_poll(plaza_accounts *accounts, plaza_accounts_event *event) {
    for (;;) {
        transaction *self = accounts->reports;
        if (!self) {
            plaza_job *job = plaza_job_queue_pop(&accounts->completions);
            if (!job) return false;
            on_job(accounts, job);
            plaza_job_destroy(job);
            continue;
        }
        if (next_change(accounts, self, event) || next_result(accounts, self, event)) return true;
        accounts->reports = self->next_report;
        if (!self->is_settled) continue;
        accounts->count -= !self->for_holder;
        accounts->changing -= self->change_count > 0;
        release_parties(accounts, self);
    }
}
