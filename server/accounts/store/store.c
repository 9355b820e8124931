#include "server/accounts/store/store.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "server/base/ticker.h"
#include "server/base/worker.h"
#include "sim/base/status.h"

enum { BATCH_DOCUMENTS = 1024, RETRY_US = 200000, UPKEEP_US = 1000000 };

struct plaza_store {
    plaza_store_driver driver;
    bool threaded;
    pthread_t thread;
    plaza_job_queue submitted; /* Only the caller's thread uses these three. */
    plaza_store_stats stats;
    int64_t retry_us;
    plaza_job_queue batch; /* The thread's. Between calls of the driver, it has jobs only while it is in doubt. */

    pthread_mutex_t lock; /* Guards the fields below. */
    pthread_cond_t wake;
    bool stopping, needs_upkeep;
    plaza_job_queue waiting, finished;
    uint64_t batches;
    plaza_error trouble;
};

bool plaza_document_fill(plaza_document *document, uint64_t version, const void *data, size_t size) {
    uint8_t *copy = size ? malloc(size) : NULL;
    if (size && !copy) return false;
    if (size) memcpy(copy, data, size);
    free(document->data);
    document->version = version;
    document->data = copy;
    document->size = size;
    return true;
}

plaza_job *plaza_job_create(plaza_job_kind kind, uint32_t count, void *owner) {
    plaza_job *job = calloc(1, sizeof *job + count * sizeof *job->documents);
    if (!job) return NULL;
    job->kind = kind;
    job->count = count;
    job->owner = owner;
    return job;
}

void plaza_job_destroy(plaza_job *job) {
    for (uint32_t i = 0; job && i < job->count; i++) free(job->documents[i].data);
    free(job);
}

void plaza_job_queue_push(plaza_job_queue *jobs, plaza_job *job) {
    job->next = NULL;
    *(jobs->first ? &jobs->last->next : &jobs->first) = job;
    jobs->last = job;
}

plaza_job *plaza_job_queue_pop(plaza_job_queue *jobs) {
    plaza_job *job = jobs->first;
    if (job) jobs->first = job->next;
    return job;
}

void plaza_job_queue_clear(plaza_job_queue *jobs) {
    while (jobs->first) plaza_job_destroy(plaza_job_queue_pop(jobs));
}

/* Moves the oldest job of one queue to the end of another, and returns it. */
static plaza_job *move_job(plaza_job_queue *from, plaza_job_queue *to) {
    plaza_job_queue_push(to, plaza_job_queue_pop(from));
    return to->last;
}

/* The caller holds the lock, which is released during the driver's call. */
static void run_batch(plaza_store *store) {
    bool is_retry = store->batch.first != NULL;
    for (uint32_t size = 0; !is_retry && store->waiting.first && size < BATCH_DOCUMENTS;) {
        plaza_job *job = move_job(&store->waiting, &store->batch);
        job->outcome.status = PLAZA_OK;
        size += job->count;
    }
    plaza_error error;
    pthread_mutex_unlock(&store->lock);
    plaza_status status = store->driver.run(store->driver.context, store->batch.first, &error);
    pthread_mutex_lock(&store->lock);
    store->trouble.status = PLAZA_OK;
    if (status != PLAZA_OK) store->trouble = error;
    if (status == PLAZA_ERR_TIMEOUT) return;
    store->batches++;
    while (store->batch.first) {
        plaza_job *job = move_job(&store->batch, &store->finished);
        if (status != PLAZA_OK) plaza_error_set(&job->outcome, PLAZA_ERR_STORE, "%s", error.message);
    }
}

static void *work(void *context) {
    plaza_store *store = context;
    int64_t upkeep_us = plaza_now_us() + UPKEEP_US;
    pthread_mutex_lock(&store->lock);
    while (!store->stopping) {
        if (!store->batch.first && plaza_now_us() >= upkeep_us) {
            bool needs_upkeep = store->needs_upkeep;
            pthread_mutex_unlock(&store->lock);
            /* The outcome is ignored, since whatever makes upkeep fail also fails the next batch. */
            if (needs_upkeep) store->driver.run(store->driver.context, NULL, &(plaza_error){0});
            pthread_mutex_lock(&store->lock);
            upkeep_us = plaza_now_us() + UPKEEP_US;
            continue;
        }
        if (!store->batch.first && !store->waiting.first) {
            const struct timespec until = {upkeep_us / 1000000, upkeep_us % 1000000 * 1000}; /* On CLOCK_MONOTONIC. */
            pthread_cond_timedwait(&store->wake, &store->lock, &until);
            continue;
        }
        run_batch(store);
        if (!store->batch.first) continue;
        pthread_mutex_unlock(&store->lock);
        nanosleep(&(struct timespec){.tv_nsec = RETRY_US * 1000L}, NULL);
        pthread_mutex_lock(&store->lock);
    }
    pthread_mutex_unlock(&store->lock);
    return NULL;
}

plaza_status plaza_store_create(const plaza_store_driver *driver, bool threaded, plaza_store **out,
                                plaza_error *error) {
    plaza_store *store = malloc(sizeof *store);
    if (!store) {
        driver->close(driver->context);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    *store = (plaza_store){.driver = *driver, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&store->wake, &steady);
    pthread_condattr_destroy(&steady);
    store->threaded = threaded && plaza_thread_start(&store->thread, work, store) == 0;
    if (threaded && !store->threaded) {
        plaza_store_destroy(store);
        return PLAZA_FAIL(error, PLAZA_ERR_MEMORY, "cannot start a thread");
    }
    *out = store;
    return PLAZA_OK;
}

void plaza_store_start_upkeep(plaza_store *store) {
    pthread_mutex_lock(&store->lock);
    store->needs_upkeep = true;
    pthread_mutex_unlock(&store->lock);
}

void plaza_store_stop(plaza_store *store) {
    if (store->stopping) return;
    pthread_mutex_lock(&store->lock);
    store->stopping = true;
    pthread_cond_signal(&store->wake);
    pthread_mutex_unlock(&store->lock);
    if (store->threaded) pthread_join(store->thread, NULL);
}

void plaza_store_stop_with(plaza_store *store, plaza_job *last) {
    plaza_store_stop(store);
    if (last && !store->batch.first) store->driver.run(store->driver.context, last, &(plaza_error){0});
    plaza_job_destroy(last);
}

void plaza_store_destroy(plaza_store *store) {
    if (!store) return;
    plaza_store_stop(store);
    store->driver.close(store->driver.context);
    plaza_job_queue_clear(&store->submitted);
    plaza_job_queue_clear(&store->waiting);
    plaza_job_queue_clear(&store->batch);
    plaza_job_queue_clear(&store->finished);
    pthread_cond_destroy(&store->wake);
    free(store);
}

void plaza_store_submit(plaza_store *store, plaza_job *job, int64_t now_us) {
    job->submitted_us = now_us;
    plaza_job_queue_push(&store->submitted, job);
    store->stats.pending++;
}

static void time_out_waiting_jobs(plaza_store *store, int64_t now_us) {
    while (store->waiting.first && now_us - store->waiting.first->submitted_us > PLAZA_STORE_TIMEOUT_US) {
        const char *why = store->trouble.status == PLAZA_OK ? "the store is too slow" : store->trouble.message;
        plaza_error_set(&move_job(&store->waiting, &store->finished)->outcome, PLAZA_ERR_STORE, "%s", why);
    }
}

plaza_job *plaza_store_exchange(plaza_store *store, int64_t now_us) {
    if (store->stats.pending == 0) return NULL;
    bool has_submitted = store->submitted.first != NULL;
    pthread_mutex_lock(&store->lock);
    while (store->submitted.first) move_job(&store->submitted, &store->waiting);
    time_out_waiting_jobs(store, now_us);
    plaza_job_queue finished = store->finished, returned = {0};
    store->finished.first = NULL;
    bool is_due = store->batch.first ? now_us >= store->retry_us : store->waiting.first != NULL;
    if (is_due && !store->threaded && !store->stopping) {
        run_batch(store);
        store->retry_us = now_us + RETRY_US;
    }
    store->stats.batches = store->batches;
    store->stats.trouble = store->trouble;
    pthread_mutex_unlock(&store->lock);
    if (has_submitted) pthread_cond_signal(&store->wake);
    while (finished.first) {
        move_job(&finished, finished.first->completions ? finished.first->completions : &returned);
        store->stats.pending--;
    }
    return returned.first;
}

const plaza_store_stats *plaza_store_get_stats(const plaza_store *store) {
    return &store->stats;
}
