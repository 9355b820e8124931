#include "server/session/ban_store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/bit_ops.h"

enum { EDITS_PER_COMMIT = 64 };

#define INDEX_KEY "bans/index"
#define SHARD_PREFIX "bans/"

/* A set of shards, with a bit for each. */
typedef uint64_t shard_set;

static shard_set shard_of(const plaza_ban *ban) {
    return (shard_set)1 << (plaza_hash(ban->whom, strlen(ban->whom)) >> 32) % PLAZA_BAN_SHARDS;
}

static uint32_t shard_named_by(const plaza_document *document) {
    return (uint32_t)strtoul(document->key + strlen(SHARD_PREFIX), NULL, 10);
}

/* Has 63 bits, to fit a JSON integer. */
static uint64_t hash_of(const plaza_document *document) {
    return plaza_hash(document->data, document->size) >> 1;
}

static shard_set stale_shards(const plaza_ban_store *self) {
    shard_set stale = 0;
    for (uint32_t i = 0; i < PLAZA_BAN_SHARDS; i++) {
        stale |= (shard_set)(self->shards[i].hash != self->shards[i].indexed_hash) << i;
    }
    return stale;
}

/* The job's documents are the index and then the shards. */
static plaza_job *create_job(plaza_ban_store *self, plaza_job_kind kind, shard_set shards) {
    plaza_job *job = plaza_job_create(kind, 1 + (uint32_t)__builtin_popcountll(shards), self);
    if (!job) return NULL;
    job->completions = &self->completions;
    job->unfenced = true; /* Bans belong to no room, so no lease fences them. */
    plaza_document *document = job->documents;
    *document++ = (plaza_document){.key = INDEX_KEY, .version = self->index_version};
    for (uint32_t i = 0; i < PLAZA_BAN_SHARDS; i++) {
        if (!(shards >> i & 1)) continue;
        snprintf(document->key, sizeof document->key, SHARD_PREFIX "%u", i);
        document++->version = self->shards[i].version;
    }
    return job;
}

/* ---- Reading */

/* A missing document is an empty list. Returns NULL for a document that is not a list. */
static json_t *parse_list(const plaza_document *document) {
    json_t *list = document->size ? json_loadb((const char *)document->data, document->size, 0, NULL) : json_array();
    if (json_is_array(list)) return list;
    json_decref(list);
    return NULL;
}

static plaza_status damaged(const plaza_document *document, plaza_error *error) {
    return PLAZA_FAIL(error, PLAZA_ERR_STORE, "the document \"%.20s\" is damaged, and is left as it is", document->key);
}

static plaza_status read_index(plaza_ban_store *self, const plaza_document *document, plaza_error *error) {
    json_t *hashes = parse_list(document);
    if (!hashes) return damaged(document, error);
    self->index_version = document->version;
    for (uint32_t i = 0; i < PLAZA_BAN_SHARDS; i++) {
        self->shards[i].indexed_hash = (uint64_t)json_integer_value(json_array_get(hashes, i));
    }
    json_decref(hashes);
    return PLAZA_OK;
}

static plaza_status append_except(plaza_bans *to, const plaza_bans *from, shard_set left_out, plaza_error *error) {
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < from->count; i++) {
        if (!(shard_of(&from->list[i]) & left_out)) status = plaza_bans_append(to, &from->list[i], error);
    }
    return status;
}

static plaza_status append_shard(plaza_bans *bans, const plaza_document *document, plaza_error *error) {
    json_t *list = parse_list(document);
    plaza_status status = list ? PLAZA_OK : damaged(document, error);
    for (size_t i = 0; status == PLAZA_OK && i < json_array_size(list); i++) {
        plaza_ban ban;
        bool is_valid = plaza_ban_from_json(json_array_get(list, i), &ban);
        status = is_valid ? plaza_bans_append(bans, &ban, error) : damaged(document, error);
    }
    json_decref(list);
    return status;
}

static plaza_status read_shards(const plaza_ban_store *self, const plaza_job *job, plaza_bans *bans,
                                plaza_error *error) {
    plaza_status status = PLAZA_OK;
    shard_set shards = 0;
    for (uint32_t i = 1; status == PLAZA_OK && i < job->count; i++) {
        shards |= (shard_set)1 << shard_named_by(&job->documents[i]);
        status = append_shard(bans, &job->documents[i], error);
    }
    if (status == PLAZA_OK) status = append_except(bans, &self->bans, shards, error);
    plaza_bans_sort(bans);
    return status;
}

/* Takes in what the job has read or written. */
static plaza_status absorb(plaza_ban_store *self, const plaza_job *job, plaza_error *error) {
    plaza_status status = read_index(self, job->documents, error);
    if (status != PLAZA_OK || job->count == 1) return status;
    if (job->kind == PLAZA_JOB_READ || job->outcome.status == PLAZA_ERR_CONFLICT) {
        plaza_bans_release(&self->edited);
        status = read_shards(self, job, &self->edited, error);
        if (status != PLAZA_OK) return status;
    }
    plaza_bans_release(&self->bans);
    self->bans = self->edited;
    self->edited = (plaza_bans){0};
    for (uint32_t i = 1; i < job->count; i++) {
        struct plaza_ban_shard *shard = &self->shards[shard_named_by(&job->documents[i])];
        shard->version = job->documents[i].version;
        shard->hash = shard->indexed_hash;
    }
    return PLAZA_OK;
}

/* ---- Writing */

static void apply(plaza_bans *bans, plaza_ban_edit *edit, int64_t now_s) {
    const plaza_ban *ban = &edit->ban, *found = plaza_bans_find(bans, ban->kind, ban->whom, now_s);
    edit->outcome = (plaza_error){0};
    if (!edit->lifts) {
        plaza_bans_add(bans, ban, now_s, &edit->outcome);
    } else if (found) {
        plaza_bans_prune(bans, found, now_s);
    } else {
        plaza_error_set(&edit->outcome, PLAZA_ERR_STALE_ID, "the %s \"%s\" is not banned",
                        ban->kind == PLAZA_BAN_ADDRESS ? "address" : "account", ban->whom);
    }
}

/* Takes over the list. */
static bool write_list(plaza_document *document, json_t *list) {
    char *text = json_dumps(list, JSON_COMPACT);
    json_decref(list);
    document->data = (uint8_t *)text;
    document->size = text ? strlen(text) : 0;
    return text != NULL;
}

static bool write_documents(const plaza_ban_store *self, plaza_job *job) {
    json_t *lists[PLAZA_BAN_SHARDS] = {0}, *hashes = json_array();
    bool whole = true;
    for (uint32_t i = 1; i < job->count; i++) lists[shard_named_by(&job->documents[i])] = json_array();
    for (size_t i = 0; i < self->edited.count; i++) {
        const plaza_ban *ban = &self->edited.list[i];
        json_t *list = lists[__builtin_ctzll(shard_of(ban))];
        if (list) whole &= json_array_append_new(list, plaza_ban_to_json(ban)) == 0;
    }
    for (uint32_t i = 0, next = 1; i < PLAZA_BAN_SHARDS; i++) {
        uint64_t hash = self->shards[i].hash;
        if (next < job->count && shard_named_by(&job->documents[next]) == i) {
            whole &= write_list(&job->documents[next], lists[i]);
            hash = hash_of(&job->documents[next++]);
        }
        whole &= json_array_append_new(hashes, json_integer((json_int_t)hash)) == 0;
    }
    return write_list(job->documents, hashes) && whole;
}

/* A refused edit is committed too, which proves that it was checked against the latest bans. */
static plaza_job *create_commit(plaza_ban_store *self, int64_t now_s) {
    shard_set shards = 0;
    plaza_bans_release(&self->edited);
    if (append_except(&self->edited, &self->bans, 0, NULL) != PLAZA_OK) return NULL;
    self->committing = 0;
    for (plaza_ban_edit *edit = self->first_edit; edit && self->committing < EDITS_PER_COMMIT; edit = edit->next) {
        apply(&self->edited, edit, now_s);
        shards |= shard_of(&edit->ban);
        self->committing++;
    }
    plaza_job *job = create_job(self, PLAZA_JOB_COMMIT, shards);
    if (job && write_documents(self, job)) return job;
    plaza_job_destroy(job);
    return NULL;
}

/* Without a `failure`, each edit keeps the outcome that `apply` gave it. */
static void finish_edits(plaza_ban_store *self, uint32_t count, const plaza_error *failure) {
    for (; count > 0 && self->first_edit; count--) {
        plaza_ban_edit *edit = self->first_edit;
        self->first_edit = edit->next;
        if (failure) edit->outcome = *failure;
        edit->done = true;
    }
}

/* ---- The interface */

void plaza_ban_store_init(plaza_ban_store *self, plaza_store *store) {
    *self = (plaza_ban_store){.store = store, .poll_us = INT64_MIN};
}

void plaza_ban_store_release(plaza_ban_store *self) {
    plaza_job_destroy(plaza_job_queue_pop(&self->completions));
    plaza_bans_release(&self->bans);
    plaza_bans_release(&self->edited);
}

void plaza_ban_store_submit(plaza_ban_store *self, plaza_ban_edit *edit) {
    edit->next = NULL;
    *(self->first_edit ? &self->last_edit->next : &self->first_edit) = edit;
    self->last_edit = edit;
}

/* Returns whether the bans have changed. */
static bool complete(plaza_ban_store *self, const plaza_job *job) {
    self->waiting = false;
    self->trouble = job->outcome;
    if (job->outcome.status != PLAZA_ERR_STORE) self->trouble.status = absorb(self, job, &self->trouble);
    if (self->trouble.status != PLAZA_OK) {
        finish_edits(self, UINT32_MAX, &self->trouble);
        return false;
    }
    if (job->kind == PLAZA_JOB_COMMIT && job->outcome.status == PLAZA_OK) finish_edits(self, self->committing, NULL);
    self->loaded |= stale_shards(self) == 0;
    return job->count > 1;
}

static plaza_job *next_job(plaza_ban_store *self, int64_t now_us, int64_t now_s) {
    shard_set stale = stale_shards(self);
    if (self->first_edit && self->loaded && !stale) return create_commit(self, now_s);
    if (now_us < self->poll_us && (!stale || self->trouble.status != PLAZA_OK)) return NULL;
    self->poll_us = now_us + PLAZA_BAN_POLL_US;
    return create_job(self, PLAZA_JOB_READ, stale);
}

bool plaza_ban_store_advance(plaza_ban_store *self, int64_t now_us, int64_t now_s) {
    plaza_job *job = plaza_job_queue_pop(&self->completions);
    bool changed = job && complete(self, job);
    plaza_job_destroy(job);
    job = self->waiting ? NULL : next_job(self, now_us, now_s);
    if (job) {
        plaza_store_submit(self->store, job, now_us);
        self->waiting = true;
    }
    return changed;
}
