#include "server/accounts/store/store.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "sim/base/status.h"

enum { BATCH_DOCUMENTS = 1024, RETRY_US = 200000, UPKEEP_S = 1 };

typedef plaza_job_queue queue;

struct plaza_store {
    plaza_store_driver driver;
    bool threaded;
    pthread_t thread;
    queue submitted; /* These three are the caller's. */
    plaza_store_stats stats;
    int64_t retry_us;
    plaza_job *batch; /* The thread's. Between calls of the driver, it is one that is in doubt. */

    pthread_mutex_t lock; /* For the rest. */
    pthread_cond_t wake;
    bool stopping, needs_upkeep;
    queue waiting, finished;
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

static void push(queue *jobs, plaza_job *job) {
    job->next = NULL;
    *(jobs->first ? &jobs->last->next : &jobs->first) = job;
    jobs->last = job;
}

static plaza_job *pop(plaza_job **first) {
    plaza_job *job = *first;
    *first = job->next;
    return job;
}

plaza_job *plaza_job_queue_pop(plaza_job_queue *jobs) {
    return jobs->first ? pop(&jobs->first) : NULL;
}

/* It holds the lock, but for the driver's call. */
static void run_batch(plaza_store *store) {
    if (!store->batch) {
        queue batch = {0};
        for (uint32_t size = 0; store->waiting.first && size < BATCH_DOCUMENTS; size += batch.last->count) {
            push(&batch, pop(&store->waiting.first));
            batch.last->outcome.status = PLAZA_OK;
        }
        store->batch = batch.first;
    }
    plaza_error error;
    pthread_mutex_unlock(&store->lock);
    plaza_status status = store->driver.run(store->driver.context, store->batch, &error);
    pthread_mutex_lock(&store->lock);
    store->trouble.status = PLAZA_OK;
    if (status != PLAZA_OK) store->trouble = error;
    if (status == PLAZA_ERR_TIMEOUT) return;
    store->batches++;
    while (store->batch) {
        push(&store->finished, pop(&store->batch));
        if (status != PLAZA_OK) plaza_error_set(&store->finished.last->outcome, PLAZA_ERR_STORE, "%s", error.message);
    }
}

static struct timespec seconds_from_now(time_t seconds) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    time.tv_sec += seconds;
    return time;
}

static bool has_passed(struct timespec time) {
    struct timespec now = seconds_from_now(0);
    return now.tv_sec != time.tv_sec ? now.tv_sec > time.tv_sec : now.tv_nsec >= time.tv_nsec;
}

/* Nobody waits for its outcome. Whatever makes it fail also fails the next batch. */
static void run_upkeep(plaza_store *store) {
    pthread_mutex_unlock(&store->lock);
    store->driver.run(store->driver.context, NULL, &(plaza_error){0});
    pthread_mutex_lock(&store->lock);
}

static void *work(void *context) {
    plaza_store *store = context;
    struct timespec upkeep = seconds_from_now(UPKEEP_S);
    pthread_mutex_lock(&store->lock);
    while (!store->stopping) {
        if (!store->batch && has_passed(upkeep)) {
            if (store->needs_upkeep) run_upkeep(store);
            upkeep = seconds_from_now(UPKEEP_S);
            continue;
        }
        if (!store->batch && !store->waiting.first) {
            pthread_cond_timedwait(&store->wake, &store->lock, &upkeep);
            continue;
        }
        run_batch(store);
        if (!store->batch) continue;
        pthread_mutex_unlock(&store->lock);
        nanosleep(&(struct timespec){.tv_nsec = RETRY_US * 1000L}, NULL);
        pthread_mutex_lock(&store->lock);
    }
    pthread_mutex_unlock(&store->lock);
    return NULL;
}

/* The thread takes no signal. That leaves them to the loop, and makes a write to a dead socket a mere error. */
static bool start_thread(plaza_store *store) {
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    store->threaded = pthread_create(&store->thread, NULL, work, store) == 0;
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    return store->threaded;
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
    if (threaded && !start_thread(store)) {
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

void plaza_store_destroy(plaza_store *store) {
    if (!store) return;
    pthread_mutex_lock(&store->lock);
    store->stopping = true;
    pthread_cond_signal(&store->wake);
    pthread_mutex_unlock(&store->lock);
    if (store->threaded) pthread_join(store->thread, NULL);
    store->driver.close(store->driver.context);
    plaza_job *lists[] = {store->submitted.first, store->waiting.first, store->batch, store->finished.first};
    for (size_t i = 0; i < sizeof lists / sizeof(void *); i++) {
        while (lists[i]) plaza_job_destroy(pop(&lists[i]));
    }
    pthread_cond_destroy(&store->wake);
    free(store);
}

void plaza_store_submit(plaza_store *store, plaza_job *job, int64_t now_us) {
    job->submitted_us = now_us;
    push(&store->submitted, job);
    store->stats.pending++;
}

static void give_up_on_old_jobs(plaza_store *store, int64_t now_us) {
    while (store->waiting.first && now_us - store->waiting.first->submitted_us > PLAZA_STORE_PATIENCE_US) {
        push(&store->finished, pop(&store->waiting.first));
        plaza_error_set(&store->finished.last->outcome, PLAZA_ERR_STORE, "%s",
                        store->trouble.status == PLAZA_OK ? "the store is too slow" : store->trouble.message);
    }
}

plaza_job *plaza_store_exchange(plaza_store *store, int64_t now_us) {
    if (store->stats.pending == 0) return NULL;
    bool has_news = store->submitted.first != NULL;
    pthread_mutex_lock(&store->lock);
    while (store->submitted.first) push(&store->waiting, pop(&store->submitted.first));
    give_up_on_old_jobs(store, now_us);
    plaza_job *finished = store->finished.first;
    store->finished.first = NULL;
    if (!store->threaded && (store->batch ? now_us >= store->retry_us : store->waiting.first != NULL)) {
        run_batch(store);
        store->retry_us = now_us + RETRY_US;
    }
    store->stats.batches = store->batches;
    store->stats.trouble = store->trouble;
    pthread_mutex_unlock(&store->lock);
    if (has_news) pthread_cond_signal(&store->wake);
    queue returned = {0};
    while (finished) {
        plaza_job *job = pop(&finished);
        push(job->completions ? job->completions : &returned, job);
        store->stats.pending--;
    }
    return returned.first;
}

const plaza_store_stats *plaza_store_get_stats(const plaza_store *store) {
    return &store->stats;
}
