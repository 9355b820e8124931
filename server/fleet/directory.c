#include "server/fleet/directory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/accounts/store/driver.h"
#include "server/accounts/store/redis_connection.h"

enum { MOST_PENDING = 262144, RETRY_US = 500000 };

static const char script[] = {
/* clang-format off */
#include <rooms.lua.inc>
#include <seating.lua.inc>
#include <people.lua.inc>
#include <servers.lua.inc>
    /* clang-format on */
    '\0'};

/* ---- On the thread. A job's one document is the operation, and becomes the reply. */

typedef struct driver {
    plaza_redis_connection connection;
    plaza_redis_script script;
    char server_id[32];
} driver;

static char *join_operations(const plaza_job *batch) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) return NULL;
    fputc('[', out);
    for (const plaza_job *job = batch; job; job = job->next) {
        fwrite(job->documents->data, 1, job->documents->size, out);
        if (job->next) fputc(',', out);
    }
    fputc(']', out);
    fclose(out);
    return text;
}

static plaza_status run(void *context, plaza_job *batch, plaza_error *error) {
    driver *self = context;
    redisReply *reply = NULL;
    char *operations = join_operations(batch);
    const char *arguments[] = {NULL, NULL, "0", self->connection.url.prefix, self->server_id, operations};
    plaza_status status = operations ? plaza_redis_connect(&self->connection, error) : PLAZA_OUT_OF_MEMORY(error);
    if (status == PLAZA_OK) {
        status = plaza_redis_evaluate(&self->connection, &self->script, 6, arguments, NULL, &reply, error);
    }
    for (size_t i = 0; status == PLAZA_OK && batch; batch = batch->next, i++) {
        if (i < reply->elements &&
            plaza_document_fill(batch->documents, 0, reply->element[i]->str, reply->element[i]->len)) {
            continue;
        }
        status = plaza_redis_fail(&self->connection, error, PLAZA_ERR_STORE, "its reply makes no sense");
    }
    if (status != PLAZA_OK) plaza_redis_disconnect(&self->connection);
    freeReplyObject(reply);
    free(operations);
    return status == PLAZA_OK ? PLAZA_OK : (error->status = PLAZA_ERR_STORE);
}

static void close_driver(void *context) {
    plaza_redis_disconnect(&((driver *)context)->connection);
    free(context);
}

/* ---- On the loop */

typedef struct pending_operation {
    struct pending_operation *older, *newer;
    json_t *operation;
    plaza_directory_callback *callback;
    void *context;
    bool retries, failed;
} pending_operation;

struct plaza_directory {
    plaza_store *store;
    pending_operation *oldest, *newest;
    uint32_t count;
    int64_t now_us, retry_us;
};

plaza_status plaza_directory_open(const char *url, const char *server_id, plaza_directory **out, plaza_error *error) {
    plaza_directory *directory = calloc(1, sizeof *directory);
    driver *self = directory ? calloc(1, sizeof *self) : NULL;
    plaza_status status = self ? plaza_redis_url_parse(url, &self->connection.url, error) : PLAZA_OUT_OF_MEMORY(error);
    if (status == PLAZA_OK) {
        self->script.text = script;
        status = plaza_redis_load(&self->connection, &self->script, error);
    }
    if (status == PLAZA_OK) {
        snprintf(self->server_id, sizeof self->server_id, "%s", server_id);
        status = plaza_store_create(&(plaza_store_driver){self, run, close_driver}, true, &directory->store, error);
    } else if (self) {
        close_driver(self);
    }
    if (status == PLAZA_OK) *out = directory;
    if (status != PLAZA_OK) free(directory);
    return status;
}

static void discard(plaza_directory *directory, pending_operation *self) {
    *(self->older ? &self->older->newer : &directory->oldest) = self->newer;
    *(self->newer ? &self->newer->older : &directory->newest) = self->older;
    directory->count--;
    json_decref(self->operation);
    free(self);
}

void plaza_directory_close(plaza_directory *directory) {
    if (!directory) return;
    plaza_store_destroy(directory->store);
    for (pending_operation *self = directory->oldest, *next; self; self = next) {
        next = self->newer;
        discard(directory, self);
    }
    free(directory);
}

static bool submit(plaza_directory *directory, pending_operation *self) {
    plaza_job *job = plaza_job_create(PLAZA_JOB_READ, 1, self);
    char *text = job ? json_dumps(self->operation, JSON_COMPACT) : NULL;
    self->failed = !text;
    if (!text) {
        plaza_job_destroy(job);
        return false;
    }
    job->documents->data = (uint8_t *)text;
    job->documents->size = strlen(text);
    plaza_store_submit(directory->store, job, directory->now_us);
    return true;
}

static bool begin(plaza_directory *directory, pending_operation like) {
    pending_operation *self = like.operation && directory->count < MOST_PENDING ? malloc(sizeof *self) : NULL;
    if (!self) {
        json_decref(like.operation);
        return false;
    }
    *self = like;
    self->older = directory->newest;
    *(self->older ? &self->older->newer : &directory->oldest) = self;
    directory->newest = self;
    directory->count++;
    if (submit(directory, self) || like.retries) return true;
    discard(directory, self);
    return false;
}

bool plaza_directory_call(plaza_directory *directory, json_t *operation, plaza_directory_callback *callback,
                          void *context) {
    return begin(directory, (pending_operation){.operation = operation, .callback = callback, .context = context});
}

bool plaza_directory_call_until_done(plaza_directory *directory, json_t *operation, plaza_directory_callback *callback,
                                     void *context) {
    return begin(directory, (pending_operation){
                                .operation = operation, .callback = callback, .context = context, .retries = true});
}

static void on_job(plaza_directory *directory, const plaza_job *job) {
    pending_operation *self = job->owner;
    const plaza_document *document = job->documents;
    json_t *reply =
        job->outcome.status == PLAZA_OK ? json_loadb((char *)document->data, document->size, 0, NULL) : NULL;
    self->failed = !reply && self->retries;
    if (self->failed) return;
    if (self->callback) self->callback(self->context, self->operation, reply);
    json_decref(reply);
    discard(directory, self);
}

static void retry(plaza_directory *directory) {
    for (pending_operation *self = directory->oldest; self; self = self->newer) {
        if (self->failed) submit(directory, self);
    }
}

void plaza_directory_advance(plaza_directory *directory, int64_t now_us) {
    directory->now_us = now_us;
    if (now_us >= directory->retry_us) {
        directory->retry_us = now_us + RETRY_US;
        retry(directory);
    }
    for (plaza_job *job = plaza_store_exchange(directory->store, now_us), *next; job; job = next) {
        next = job->next;
        on_job(directory, job);
        plaza_job_destroy(job);
    }
}

uint32_t plaza_directory_pending(const plaza_directory *directory) {
    return directory->count;
}

const plaza_error *plaza_directory_trouble(const plaza_directory *directory) {
    return &plaza_store_get_stats(directory->store)->trouble;
}
