/* A batch is one call of batch.lua. Batches are numbered, so a batch whose reply was lost can be sent again. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "server/accounts/store/redis_connection.h"
#include "sim/base/text.h"

enum { HEAD = 12, DIGITS = 24, WRITTEN = 1 };

/* Ownership of the prefix lasts for three upkeeps. A starting server waits that long, in case the owner crashed. */
enum { OWN_MS = 3000, OWNER_POLL_MS = 100, OWNER_POLLS = (OWN_MS + 1000) / OWNER_POLL_MS };

static const char script[] = {
#include <batch.lua.inc>
    '\0'};

typedef struct driver {
    plaza_redis_connection redis;
    plaza_redis_connection fleet; /* To the Redis that has the lease, if that is another. */
    bool has_fleet_redis, lease_lost;
    plaza_redis_script script;
    char writer[17], server_id[32];
    char owner[96]; /* Who has the prefix while this driver is open, or "". */
    uint32_t replicas, own_ms;
    uint64_t number;
    bool in_doubt;
} driver;

typedef struct command {
    size_t count;
    const char **arguments;
    size_t *sizes;
    char (*digits)[DIGITS];
    char *values, *values_end;
} command;

static void add_bytes(command *self, const void *data, size_t size) {
    self->arguments[self->count] = size ? data : "";
    self->sizes[self->count++] = size;
}

static void add_text(command *self, const char *text) {
    add_bytes(self, text, strlen(text));
}

static void add_number(command *self, uint64_t number) {
    snprintf(self->digits[self->count], DIGITS, "%llu", (unsigned long long)number);
    add_text(self, self->digits[self->count]);
}

/* Adds the version and the data as one string. Redis's Lua hashes every string, so joining them there costs double. */
static void add_value(command *self, const plaza_document *document) {
    size_t length = (size_t)snprintf(self->values_end, DIGITS, "%llu ", (unsigned long long)document->version + 1);
    if (document->size) memcpy(self->values_end + length, document->data, document->size);
    add_bytes(self, self->values_end, length + document->size);
    self->values_end += length + document->size;
}

static void add_job(command *call, const plaza_job *job) {
    static const char *const kinds[] = {[PLAZA_JOB_READ] = "read",
                                        [PLAZA_JOB_COMMIT] = "commit",
                                        [PLAZA_JOB_PUBLISH] = "publish",
                                        [PLAZA_JOB_CLAIM_EVENTS] = "claim",
                                        [PLAZA_JOB_DELETE_EVENTS] = "delete"};
    const plaza_document limit = {.version = job->count};
    bool claims = job->kind == PLAZA_JOB_CLAIM_EVENTS;
    const plaza_document *documents = claims ? &limit : job->documents;
    uint32_t count = claims ? 1 : job->count;
    add_text(call, job->kind == PLAZA_JOB_COMMIT && job->unfenced ? "unfenced commit" : kinds[job->kind]);
    add_number(call, count);
    for (const plaza_document *document = documents; document < documents + count; document++) {
        add_text(call, document->key);
        if (document->in_outbox || document->overwrites) {
            add_text(call, document->in_outbox ? "event" : "any");
        } else {
            add_number(call, document->version);
        }
        add_number(call, document->keep_s);
        if (job->kind == PLAZA_JOB_COMMIT && !document->in_outbox) {
            add_value(call, document);
        } else {
            add_bytes(call, document->data, document->size);
        }
    }
}

/* Returns false when out of memory. */
static bool build_command(const driver *self, const plaza_job *batch, command *call) {
    size_t count = HEAD, bytes = 1;
    for (const plaza_job *job = batch; job; job = job->next) {
        count += 2 + 4 * ((size_t)job->count + 1);
        for (uint32_t i = 0; job->kind == PLAZA_JOB_COMMIT && i < job->count; i++) {
            bytes += DIGITS + job->documents[i].size;
        }
    }
    *call = (command){0, malloc(count * sizeof(void *)), malloc(count * sizeof(size_t)), malloc(count * DIGITS),
                      .values = malloc(bytes)};
    call->values_end = call->values;
    if (!call->arguments || !call->sizes || !call->digits || !call->values) return false;
    call->count = 2;
    add_number(call, 0);
    add_text(call, self->redis.url.prefix);
    add_number(call, PLAZA_STORE_FORMAT);
    add_text(call, self->writer);
    add_number(call, self->number);
    add_text(call, self->server_id);
    add_number(call, self->lease_lost);
    add_text(call, self->owner);
    add_number(call, !batch || self->in_doubt ? self->own_ms : 0); /* Upkeep pauses during a doubt. */
    add_number(call, PLAZA_OUTBOX_CLAIM_S);
    for (const plaza_job *job = batch; job; job = job->next) add_job(call, job);
    return true;
}

static plaza_status call_script(driver *self, const plaza_job *batch, redisReply **reply, plaza_error *error) {
    command call;
    plaza_status status =
        build_command(self, batch, &call)
            ? plaza_redis_evaluate(&self->redis, &self->script, call.count, call.arguments, call.sizes, reply, error)
            : PLAZA_FAIL(error, PLAZA_ERR_STORE, "out of memory");
    if (*reply && plaza_redis_refuses_with(*reply, "FORMAT ")) {
        status = plaza_redis_fail(&self->redis, error, PLAZA_ERR_VERSION,
                                  "has format %.20s, and this version of Plaza reads format %d",
                                  (*reply)->str + strlen("FORMAT "), PLAZA_STORE_FORMAT);
    } else if (*reply && plaza_redis_refuses_with(*reply, "TAKEN ")) {
        status = plaza_redis_fail(&self->redis, error, PLAZA_ERR_CONFLICT,
                                  "the prefix \"%s\" is in use by %.90s; give each its own ?prefix=, or all --fleet",
                                  self->redis.url.prefix, (*reply)->str + strlen("TAKEN "));
    }
    free(call.arguments);
    free(call.sizes);
    free(call.digits);
    free(call.values);
    return status;
}

static bool fill(plaza_document *document, const redisReply *value) {
    if (value->type != REDIS_REPLY_STRING) return false;
    char *space = NULL;
    uint64_t version = strtoull(value->str, &space, 10);
    return *space == ' ' &&
           plaza_document_fill(document, version, space + 1, value->len - (size_t)(space + 1 - value->str));
}

static void take_claim(plaza_job *job, const redisReply *reply) {
    uint32_t found = 0;
    job->outbox_size = reply->elements ? (uint64_t)reply->element[0]->integer : 0;
    for (size_t at = 1; found < job->count && at + 1 < reply->elements; at += 2, found++) {
        const redisReply *id = reply->element[at], *event = reply->element[at + 1];
        if (!id->str || !plaza_document_fill(&job->documents[found], 0, event->str, event->len)) break;
        plaza_text_copy(job->documents[found].key, sizeof job->documents->key, id->str);
    }
    job->count = found;
}

static void take_outcome(const driver *self, plaza_job *job, const redisReply *reply) {
    if (job->kind == PLAZA_JOB_CLAIM_EVENTS) {
        take_claim(job, reply);
        return;
    }
    if (reply->type == REDIS_REPLY_INTEGER) {
        job->fenced = reply->integer != WRITTEN;
        if (job->fenced) plaza_error_set(&job->outcome, PLAZA_ERR_STORE, "this server has lost its lease");
        plaza_job_raise_versions(job);
        return;
    }
    if (job->kind == PLAZA_JOB_COMMIT) plaza_job_conflicts(job);
    for (uint32_t i = 0; i < job->count; i++) {
        if (i < reply->elements && fill(&job->documents[i], reply->element[i])) continue;
        plaza_redis_fail(&self->redis, &job->outcome, PLAZA_ERR_STORE, "\"%.150s\" cannot be read",
                         job->documents[i].key);
    }
}

/* All or none, since a batch in doubt must be sent again as it was. */
static plaza_status take_outcomes(const driver *self, plaza_job *batch, const redisReply *reply, plaza_error *error) {
    size_t count = 0;
    for (const plaza_job *job = batch; job; job = job->next) count++;
    if (!reply || reply->type != REDIS_REPLY_ARRAY || reply->elements != count) {
        return plaza_redis_fail(&self->redis, error, PLAZA_ERR_TIMEOUT, "its reply makes no sense");
    }
    for (size_t i = 0; batch; batch = batch->next) take_outcome(self, batch, reply->element[i++]);
    return PLAZA_OK;
}

/* A write that too few replicas have is in doubt, since a failover may keep it or lose it. */
static plaza_status await_replicas(driver *self, plaza_error *error) {
    char count[DIGITS];
    snprintf(count, sizeof count, "%u", self->replicas);
    redisReply *reply = NULL;
    plaza_status status =
        plaza_redis_command(&self->redis, 3, (const char *[]){"WAIT", count, "1000"}, NULL, &reply, error);
    if (status == PLAZA_OK && reply->integer < self->replicas) {
        status = plaza_redis_fail(&self->redis, error, PLAZA_ERR_TIMEOUT,
                                  "%lld replicas have the last write, and store_replicas is %u", reply->integer,
                                  self->replicas);
    }
    freeReplyObject(reply);
    return status == PLAZA_OK ? PLAZA_OK : PLAZA_ERR_TIMEOUT;
}

/* The script cannot see a lease on another Redis. Nothing is published unless that Redis answers. */
static plaza_status check_lease(driver *self, plaza_error *error) {
    char key[160];
    snprintf(key, sizeof key, "%sfleet/dead/%s", self->fleet.url.prefix, self->server_id);
    redisReply *reply = NULL;
    const char *get[] = {"GET", key};
    plaza_status status = plaza_redis_connect(&self->fleet, error);
    if (status == PLAZA_OK) status = plaza_redis_command(&self->fleet, 2, get, NULL, &reply, error);
    self->lease_lost = status == PLAZA_OK && reply->str && strcmp(reply->str, "resigned") != 0;
    freeReplyObject(reply);
    return status == PLAZA_OK ? PLAZA_OK : PLAZA_ERR_STORE;
}

static plaza_status attempt(driver *self, plaza_job *batch, plaza_error *error) {
    redisReply *reply = NULL;
    plaza_status status = plaza_redis_connect(&self->redis, error);
    if (status == PLAZA_OK && batch && self->has_fleet_redis) status = check_lease(self, error);
    if (status == PLAZA_OK) status = call_script(self, batch, &reply, error);
    if (status == PLAZA_OK && self->replicas && plaza_batch_writes(batch)) status = await_replicas(self, error);
    if (status == PLAZA_OK) status = take_outcomes(self, batch, reply, error);
    /* A refusal may come from a server that has become a replica, and the name may lead elsewhere by now. */
    if (status != PLAZA_OK) plaza_redis_disconnect(&self->redis);
    freeReplyObject(reply);
    return status;
}

/* Only a reply resolves a batch in doubt. A refusal says nothing of the earlier attempt, which may yet run. */
static plaza_status run(void *context, plaza_job *batch, plaza_error *error) {
    driver *self = context;
    self->number += !self->in_doubt;
    plaza_status status = attempt(self, batch, error);
    self->in_doubt =
        status != PLAZA_OK && (self->in_doubt || (status == PLAZA_ERR_TIMEOUT && plaza_batch_writes(batch)));
    if (status == PLAZA_OK) return PLAZA_OK;
    return error->status = self->in_doubt ? PLAZA_ERR_TIMEOUT : PLAZA_ERR_STORE;
}

/* A single server releases the prefix, so that its successor need not wait. A fleet's other servers still need it. */
static void close_driver(void *context) {
    driver *self = context;
    self->own_ms = 1;
    if (*self->owner && !*self->server_id && self->redis.connection) attempt(self, NULL, &(plaza_error){0});
    plaza_redis_disconnect(&self->redis);
    plaza_redis_disconnect(&self->fleet);
    free(self);
}

static plaza_status take_prefix(driver *self, plaza_error *error) {
    char host[41] = "";
    gethostname(host, sizeof host - 1);
    snprintf(self->owner, sizeof self->owner, "process %d on %s (%s)", (int)getpid(), host, self->writer);
    if (*self->server_id) plaza_text_copy(self->owner, sizeof self->owner, "a fleet");
    self->own_ms = OWN_MS;
    plaza_status status = attempt(self, NULL, error);
    for (int polls = 0; status == PLAZA_ERR_CONFLICT && polls < OWNER_POLLS; polls++) {
        usleep(OWNER_POLL_MS * 1000);
        status = attempt(self, NULL, error);
    }
    return status;
}

static plaza_status start(driver *self, const plaza_store_config *config, plaza_store_notes *notes,
                          plaza_error *error) {
    uint64_t writer;
    if (getrandom(&writer, sizeof writer, 0) != sizeof writer) {
        return PLAZA_FAIL(error, PLAZA_ERR_STORE, "there are no random numbers");
    }
    snprintf(self->writer, sizeof self->writer, "%016llx", (unsigned long long)writer);
    self->number = 1;
    plaza_status status = plaza_redis_connect(&self->redis, error);
    const char *accepted = config->accepted_risks ? config->accepted_risks : "";
    if (status == PLAZA_OK) status = plaza_redis_check(&self->redis, accepted, &self->replicas, notes, error);
    if (status == PLAZA_OK) status = plaza_redis_load(&self->redis, &self->script, error);
    plaza_job empty_claim = {.kind = PLAZA_JOB_CLAIM_EVENTS};
    if (status == PLAZA_OK) status = attempt(self, config->has_outbox ? &empty_claim : NULL, error);
    return status == PLAZA_OK && config->exclusive ? take_prefix(self, error) : status;
}

plaza_status plaza_open_redis(const plaza_store_config *config, plaza_store_driver *out, plaza_store_notes *notes,
                              plaza_error *error) {
    driver *self = calloc(1, sizeof *self);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    self->script.text = script;
    self->replicas = config->replicas;
    snprintf(self->server_id, sizeof self->server_id, "%s", config->server_id ? config->server_id : "");
    plaza_status status = plaza_redis_url_parse(config->address, &self->redis.url, error);
    self->has_fleet_redis = config->server_id && config->fleet_address;
    if (status == PLAZA_OK && self->has_fleet_redis) {
        status = plaza_redis_url_parse(config->fleet_address, &self->fleet.url, error);
    }
    if (status == PLAZA_OK) status = start(self, config, notes, error);
    if (status != PLAZA_OK) {
        close_driver(self);
        return status;
    }
    const plaza_redis_address *server = &self->redis.url.server;
    snprintf(notes->name, sizeof notes->name, "Redis at %s:%d", server->host, server->port);
    *out = (plaza_store_driver){self, run, close_driver};
    return PLAZA_OK;
}
