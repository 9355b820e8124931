/* A batch is one call of batch.lua. Each has a number, so one whose reply was lost can simply be sent again. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "server/store/driver.h"
#include "server/store/redis_link.h"

enum { HEAD = 8, DIGITS = 24, WRITTEN = 1 };

static const char script[] = {
#include <batch.lua.inc>
    '\0'};

typedef struct driver {
    plaza_redis_link link;
    plaza_redis_script script;
    char writer[17], lessee[32];
    uint32_t replicas;
    uint64_t number;
    bool in_doubt;
} driver;

typedef struct command {
    size_t count;
    const char **arguments;
    size_t *sizes;
    char (*digits)[DIGITS];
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

/* Returns false when out of memory. */
static bool spell(const driver *self, const plaza_job *batch, command *call) {
    static const char *const kinds[] = {
        [PLAZA_JOB_READ] = "read", [PLAZA_JOB_COMMIT] = "commit", [PLAZA_JOB_PUBLISH] = "publish"};
    size_t count = HEAD;
    for (const plaza_job *job = batch; job; job = job->next) count += 2 + 4 * (size_t)job->count;
    *call = (command){0, malloc(count * sizeof(void *)), malloc(count * sizeof(size_t)), malloc(count * DIGITS)};
    if (!call->arguments || !call->sizes || !call->digits) return false;
    call->count = 2;
    add_number(call, 0);
    add_text(call, self->link.url.prefix);
    add_number(call, PLAZA_STORE_FORMAT);
    add_text(call, self->writer);
    add_number(call, self->number);
    add_text(call, self->lessee);
    for (const plaza_job *job = batch; job; job = job->next) {
        add_text(call, job->kind == PLAZA_JOB_COMMIT && job->unfenced ? "unfenced commit" : kinds[job->kind]);
        add_number(call, job->count);
        for (const plaza_document *document = job->documents; document < job->documents + job->count; document++) {
            add_text(call, document->key);
            add_number(call, document->version);
            add_number(call, document->keep_s);
            add_bytes(call, document->data, document->size);
        }
    }
    return true;
}

static plaza_status call_script(driver *self, const plaza_job *batch, redisReply **reply, plaza_error *error) {
    command call;
    plaza_status status = spell(self, batch, &call) ? plaza_redis_evaluate(&self->link, &self->script, call.count,
                                                                           call.arguments, call.sizes, reply, error)
                                                    : PLAZA_FAIL(error, PLAZA_ERR_STORE, "out of memory");
    if (plaza_redis_refuses_with(*reply, "FORMAT ")) {
        status = plaza_redis_fail(&self->link, error, PLAZA_ERR_VERSION,
                                  "has format %.20s, and this version of Plaza reads format %d",
                                  (*reply)->str + strlen("FORMAT "), PLAZA_STORE_FORMAT);
    }
    free(call.arguments);
    free(call.sizes);
    free(call.digits);
    return status;
}

static bool fill(plaza_document *document, const redisReply *value) {
    if (value->type != REDIS_REPLY_STRING) return false;
    char *space = NULL;
    uint64_t version = strtoull(value->str, &space, 10);
    return *space == ' ' &&
           plaza_document_fill(document, version, space + 1, value->len - (size_t)(space + 1 - value->str));
}

static void take_outcome(const driver *self, plaza_job *job, const redisReply *reply) {
    if (reply->type == REDIS_REPLY_INTEGER) {
        if (reply->integer != WRITTEN) {
            plaza_error_set(&job->outcome, PLAZA_ERR_STORE, "this server has lost its lease");
        }
        plaza_job_raise_versions(job);
        return;
    }
    if (job->kind == PLAZA_JOB_COMMIT) plaza_job_conflicts(job);
    for (uint32_t i = 0; i < job->count; i++) {
        if (i < reply->elements && fill(&job->documents[i], reply->element[i])) continue;
        plaza_redis_fail(&self->link, &job->outcome, PLAZA_ERR_STORE, "\"%.150s\" cannot be read",
                         job->documents[i].key);
    }
}

/* All or none, since a batch in doubt must be sent again as it was. */
static plaza_status take_outcomes(const driver *self, plaza_job *batch, const redisReply *reply, plaza_error *error) {
    size_t count = 0;
    for (const plaza_job *job = batch; job; job = job->next) count++;
    if (!reply || reply->type != REDIS_REPLY_ARRAY || reply->elements != count) {
        return plaza_redis_fail(&self->link, error, PLAZA_ERR_TIMEOUT, "its reply makes no sense");
    }
    for (size_t i = 0; batch; batch = batch->next) take_outcome(self, batch, reply->element[i++]);
    return PLAZA_OK;
}

/* What too few have is in doubt, since a failover may keep it or lose it. */
static plaza_status await_replicas(driver *self, plaza_error *error) {
    char count[DIGITS];
    snprintf(count, sizeof count, "%u", self->replicas);
    redisReply *reply = NULL;
    plaza_status status =
        plaza_redis_command(&self->link, 3, (const char *[]){"WAIT", count, "1000"}, NULL, &reply, error);
    if (status == PLAZA_OK && reply->integer < self->replicas) {
        status = plaza_redis_fail(&self->link, error, PLAZA_ERR_TIMEOUT,
                                  "%lld replicas have the last write, and store_replicas is %u", reply->integer,
                                  self->replicas);
    }
    freeReplyObject(reply);
    return status == PLAZA_OK ? PLAZA_OK : PLAZA_ERR_TIMEOUT;
}

static plaza_status attempt(driver *self, plaza_job *batch, plaza_error *error) {
    redisReply *reply = NULL;
    plaza_status status = plaza_redis_connect(&self->link, error);
    if (status == PLAZA_OK) status = call_script(self, batch, &reply, error);
    if (status == PLAZA_OK && self->replicas && plaza_batch_writes(batch)) status = await_replicas(self, error);
    if (status == PLAZA_OK) status = take_outcomes(self, batch, reply, error);
    /* A refusal may come from a server that has become a replica, and the name may lead elsewhere by now. */
    if (status != PLAZA_OK) plaza_redis_hang_up(&self->link);
    freeReplyObject(reply);
    return status;
}

/* Only a reply ends a doubt. A refusal says nothing of the earlier sending, which may even be yet to run. */
static plaza_status run(void *context, plaza_job *batch, plaza_error *error) {
    driver *self = context;
    self->number += !self->in_doubt;
    plaza_status status = attempt(self, batch, error);
    self->in_doubt =
        status != PLAZA_OK && (self->in_doubt || (status == PLAZA_ERR_TIMEOUT && plaza_batch_writes(batch)));
    if (status == PLAZA_OK) return PLAZA_OK;
    return error->status = self->in_doubt ? PLAZA_ERR_TIMEOUT : PLAZA_ERR_STORE;
}

static void close_driver(void *context) {
    plaza_redis_hang_up(&((driver *)context)->link);
    free(context);
}

/* A hosted Redis may forbid CONFIG, and then there is nothing to say. */
static void check_durability(driver *self, plaza_store_notes *notes) {
    static const char *const wanted[][2] = {
        {"appendonly", "yes"}, {"appendfsync", "always"}, {"maxmemory-policy", "noeviction"}};
    for (size_t i = 0; self->link.connection && !*notes->warning && i < sizeof wanted / sizeof *wanted; i++) {
        redisReply *reply = NULL;
        plaza_status status =
            plaza_redis_command(&self->link, 3, (const char *[]){"CONFIG", "GET", wanted[i][0]}, NULL, &reply, NULL);
        const char *value = status == PLAZA_OK && reply->elements == 2 ? reply->element[1]->str : NULL;
        if (value && strcmp(value, wanted[i][1]) != 0) {
            snprintf(notes->warning, sizeof notes->warning,
                     "Redis has %s %.40s, so it can lose acknowledged trades; set it to %s", wanted[i][0], value,
                     wanted[i][1]);
        }
        freeReplyObject(reply);
    }
}

static plaza_status start(driver *self, plaza_error *error) {
    uint64_t writer;
    if (getrandom(&writer, sizeof writer, 0) != sizeof writer) {
        return PLAZA_FAIL(error, PLAZA_ERR_STORE, "there are no random numbers");
    }
    snprintf(self->writer, sizeof self->writer, "%016llx", (unsigned long long)writer);
    plaza_status status = plaza_redis_load(&self->link, &self->script, error);
    self->number = 1;
    return status == PLAZA_OK ? attempt(self, NULL, error) : status;
}

plaza_status plaza_open_redis(const plaza_store_place *place, plaza_store_driver *out, plaza_store_notes *notes,
                              plaza_error *error) {
    driver *self = calloc(1, sizeof *self);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    self->script.text = script;
    self->replicas = place->replicas;
    snprintf(self->lessee, sizeof self->lessee, "%s", place->lessee ? place->lessee : "");
    plaza_status status = plaza_redis_url_parse(place->address, &self->link.url, error);
    if (status == PLAZA_OK) status = start(self, error);
    if (status != PLAZA_OK) {
        close_driver(self);
        return status;
    }
    snprintf(notes->name, sizeof notes->name, "Redis at %s:%d", self->link.url.server.host, self->link.url.server.port);
    check_durability(self, notes);
    *out = (plaza_store_driver){self, run, close_driver};
    return PLAZA_OK;
}
