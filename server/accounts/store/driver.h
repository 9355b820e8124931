/* The two kinds of storage, SQLite and Redis. docs/storage.md describes their formats. */
#ifndef PLAZA_ACCOUNTS_STORE_DRIVER_H
#define PLAZA_ACCOUNTS_STORE_DRIVER_H

#include "server/accounts/store/store.h"
#include "sim/base/status.h"

/* The ways in which a Redis can lose a write that it has acknowledged: four settings, and a failover under Sentinel. */
#define PLAZA_REDIS_RISKS "appendonly,appendfsync,no-appendfsync-on-rewrite,maxmemory-policy,failover"

typedef struct plaza_store_config {
    /* The path of an SQLite file, ":memory:", or a URL for plaza_redis_url_parse. */
    const char *address;
    /* An SQLite file that is missing is not made until something is written. With `exclusive`, an empty file holds its
     * place meanwhile, and is removed at closing. */
    bool lazy;
    int64_t (*unix_s)(void); /* The clock by which SQLite expires documents. */
    uint32_t replicas;       /* How many Redis replicas must have a write before it counts as stored. */
    /* A server's id in its fleet, or NULL. Once the server has lost its lease, committing and publishing fail. */
    const char *server_id;
    const char *fleet_address;  /* The Redis that has the lease, or NULL if it is this one. */
    const char *accepted_risks; /* Those of PLAZA_REDIS_RISKS that are no reason to refuse a Redis, or NULL. */
    /* Only one server or one fleet may open the store exclusively, since a server caches accounts and would not hear of
     * another's changes. On Redis, this needs plaza_store_start_upkeep. */
    bool exclusive;
    bool has_outbox; /* Opening checks that the outbox can be used. */
} plaza_store_config;

/* What opening has found out, for the log. Neither text holds a password. */
typedef struct plaza_store_notes {
    char name[300];    /* Such as "SQLite at plaza.db" or "Redis at 127.0.0.1:6379". */
    char warning[300]; /* Why acknowledged writes might not last, or "". */
} plaza_store_notes;

typedef plaza_status plaza_driver_opener(const plaza_store_config *config, plaza_store_driver *driver,
                                         plaza_store_notes *notes, plaza_error *error);

/* The first chooses one of the others by the address. Opening blocks, and checks that the storage can be used: a newer
 * format is refused with PLAZA_ERR_VERSION and left untouched. */
plaza_driver_opener plaza_store_open_driver, plaza_open_sqlite, plaza_open_redis;

static inline bool plaza_batch_writes(const plaza_job *batch) {
    while (batch && (batch->kind == PLAZA_JOB_READ || batch->kind == PLAZA_JOB_CLAIM_EVENTS)) batch = batch->next;
    return batch != NULL;
}

/* Call it once the job's writes are durable. */
static inline void plaza_job_raise_versions(plaza_job *job) {
    if (job->kind != PLAZA_JOB_COMMIT || job->outcome.status != PLAZA_OK) return;
    for (uint32_t i = 0; i < job->count; i++) job->documents[i].version++;
}

static inline void plaza_job_conflicts(plaza_job *job) {
    plaza_error_set(&job->outcome, PLAZA_ERR_CONFLICT, "a document has changed");
}

#endif
