/* Where things outlive the process: versioned documents with compare-and-set over several keys, and a stream of events.
 *
 * The caller never waits. It submits jobs, and exchanges them for finished ones once a tick. All that were submitted
 * between two exchanges form a batch, which a thread of the store's own makes durable with one sync. */
#ifndef PLAZA_ACCOUNTS_STORE_STORE_H
#define PLAZA_ACCOUNTS_STORE_STORE_H

#include <stdbool.h>
#include <stddef.h>

#include <plaza/base.h>

enum {
    PLAZA_STORE_FORMAT = 1,
    PLAZA_MAX_DOCUMENT_KEY = 255,
    PLAZA_STORE_TIMEOUT_US = 5000000, /* A job that has not been begun by then fails. */
    PLAZA_OUTBOX_CLAIM_S = 5,         /* How long an event in the outbox is left to its writer, or its last claimer. */
};

typedef struct plaza_document {
    char key[PLAZA_MAX_DOCUMENT_KEY + 1];
    uint64_t version; /* Counts its writes. 0 is a document that does not exist, or has expired. */
    uint8_t *data;    /* From malloc, and owned by the job. NULL if the size is 0. */
    size_t size;
    uint32_t keep_s; /* Of a write: it expires after this long. 0 keeps it for good. */
    bool overwrites; /* Of a write at version 0: whatever is stored is replaced, and cannot conflict. */
    /* Of a write: this is an event with the key as its id, which goes into the outbox together with the documents. */
    bool in_outbox;
} plaza_document;

/* An entry of the outbox whose id begins with this is no event, but a server's backlog record (see publisher.h). It is
 * written, claimed and deleted like an event, but is left out of the outbox's size. batch.lua knows the prefix too. */
#define PLAZA_BACKLOG_PREFIX "backlog-" /* An event's id begins with 16 hexadecimal digits. */

/* Copies the data. Returns false when out of memory. */
bool plaza_document_fill(plaza_document *document, uint64_t version, const void *data, size_t size);

typedef enum plaza_job_kind {
    /* Fills in each document's version and data, all as of one moment. */
    PLAZA_JOB_READ,
    /* If every document is at the given version, writes them all and raises each version by one. Otherwise it writes
     * none, fails with PLAZA_ERR_CONFLICT, and fills them in as a read would. So a document that is expected at version
     * 0 serves as an idempotency key. */
    PLAZA_JOB_COMMIT,
    /* Adds each document to the stream of events, with its key as the id. Only Redis has one. */
    PLAZA_JOB_PUBLISH,
    /* Fills in the oldest events of the outbox that have been left there for PLAZA_OUTBOX_CLAIM_S, and lowers the count
     * to the number found. They stay in the outbox. */
    PLAZA_JOB_CLAIM_EVENTS,
    /* Removes from the outbox the events whose ids are the keys, as far as they are there. */
    PLAZA_JOB_DELETE_EVENTS,
} plaza_job_kind;

typedef struct plaza_job_queue {
    struct plaza_job *first, *last;
} plaza_job_queue;

typedef struct plaza_job {
    struct plaza_job *next;
    void *owner; /* The caller's. */
    /* Where an exchange puts the job once it is finished, so that several users can share a store. The queue must last
     * until then. With NULL, the exchange returns the job instead. */
    plaza_job_queue *completions;
    plaza_job_kind kind;
    bool unfenced; /* Of a commit: it is applied even after this server has lost its lease in the fleet. */
    int64_t submitted_us;
    /* Once it is finished: PLAZA_OK, PLAZA_ERR_CONFLICT, or PLAZA_ERR_STORE with the cause. A failure is certain: the
     * job has changed nothing, and never will. */
    plaza_error outcome;
    bool fenced;          /* It has failed because this server has lost its lease in the fleet. */
    uint64_t outbox_size; /* Filled in by a claim. */
    uint32_t count;
    plaza_document documents[];
} plaza_job;

/* With zeroed documents. NULL when out of memory. */
plaza_job *plaza_job_create(plaza_job_kind kind, uint32_t count, void *owner);
/* Accepts NULL. */
void plaza_job_destroy(plaza_job *job);

void plaza_job_queue_push(plaza_job_queue *jobs, plaza_job *job);
/* Removes the oldest job, which is then the caller's. NULL if the queue is empty. */
plaza_job *plaza_job_queue_pop(plaza_job_queue *jobs);
void plaza_job_queue_clear(plaza_job_queue *jobs);

/* One kind of storage. A driver may block, since only the store's thread calls it. */
typedef struct plaza_store_driver {
    void *context;
    /* Runs a list of jobs in order, each seeing those before it.
     *   PLAZA_OK           Each has its outcome, and what they wrote is durable.
     *   PLAZA_ERR_STORE    None has had any effect.
     *   PLAZA_ERR_TIMEOUT  Nobody knows. The next call has the same list, which still takes effect only once. */
    plaza_status (*run)(void *context, plaza_job *batch, plaza_error *error);
    void (*close)(void *context);
} plaza_store_driver;

typedef struct plaza_store plaza_store;

/* Takes over the driver, even on failure. Without a thread, each batch runs inside an exchange and is given back by the
 * next, which makes a simulation repeatable. */
plaza_status plaza_store_create(const plaza_store_driver *driver, bool threaded, plaza_store **out, plaza_error *error);

/* Has the thread, if there is one, call the driver with an empty list once a second. That is when SQLite purges expired
 * documents that no write has removed, and when a server keeps its hold on a Redis prefix. */
void plaza_store_start_upkeep(plaza_store *store);

/* Waits for the driver's present call, and begins no other. An exchange still gives back the jobs that have finished.
 */
void plaza_store_stop(plaza_store *store);

/* Stops the store, and makes one attempt at a last job on the caller's thread, unless a batch is in doubt. Takes over
 * the job, which may be NULL. */
void plaza_store_stop_with(plaza_store *store, plaza_job *last);

/* Stops the store, and frees the jobs that have not been given back. Accepts NULL. */
void plaza_store_destroy(plaza_store *store);

/* Takes over the job until an exchange gives it back. The caller bounds how many it has under way. */
void plaza_store_submit(plaza_store *store, plaza_job *job, int64_t now_us);

/* Starts the next batch if the last is over. Returns the list of finished jobs, which are the caller's again. A batch
 * that is in doubt is tried again until its outcome is known, however long that takes. */
plaza_job *plaza_store_exchange(plaza_store *store, int64_t now_us);

/* An exchange for a store whose jobs all have a queue of completions, or an outcome that nobody wants. */
static inline void plaza_store_advance(plaza_store *store, int64_t now_us) {
    plaza_job_queue_clear(&(plaza_job_queue){.first = plaza_store_exchange(store, now_us)});
}

typedef struct plaza_store_stats {
    uint32_t pending; /* Jobs that have not been given back. */
    uint64_t batches;
    plaza_error trouble; /* Of the driver's last call; PLAZA_OK if that went well. */
} plaza_store_stats;

/* As of the last exchange. */
const plaza_store_stats *plaza_store_get_stats(const plaza_store *store);

#endif
