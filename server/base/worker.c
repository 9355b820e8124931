#include "server/base/worker.h"

#include <signal.h>
#include <stdlib.h>

enum { MAX_QUEUED_BYTES = 4 << 20 };

struct plaza_worker {
    pthread_t thread;
    atomic_size_t queued_bytes;
    pthread_mutex_t lock; /* Guards the fields below. */
    pthread_cond_t submitted, finished;
    plaza_task *first, *last;
    bool stopping;
};

int plaza_thread_start(pthread_t *thread, void *(*run)(void *), void *context) {
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    int cause = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    return cause;
}

static void *work(void *context) {
    plaza_worker *worker = context;
    pthread_mutex_lock(&worker->lock);
    while (worker->first || !worker->stopping) {
        plaza_task *task = worker->first;
        if (!task) {
            pthread_cond_wait(&worker->submitted, &worker->lock);
            continue;
        }
        worker->first = task->next;
        pthread_mutex_unlock(&worker->lock);
        task->run(task->context);
        atomic_fetch_sub(&worker->queued_bytes, task->bytes);
        pthread_mutex_lock(&worker->lock);
        if (task->detached) {
            free(task);
        } else {
            atomic_store(&task->done, true);
        }
        pthread_cond_signal(&worker->finished);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

plaza_worker *plaza_worker_create(void) {
    plaza_worker *worker = malloc(sizeof *worker);
    if (!worker) return NULL;
    *worker = (plaza_worker){
        .lock = PTHREAD_MUTEX_INITIALIZER, .submitted = PTHREAD_COND_INITIALIZER, .finished = PTHREAD_COND_INITIALIZER};
    if (plaza_thread_start(&worker->thread, work, worker) == 0) return worker;
    free(worker);
    return NULL;
}

void plaza_worker_destroy(plaza_worker *worker) {
    if (!worker) return;
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    pthread_cond_signal(&worker->submitted);
    pthread_mutex_unlock(&worker->lock);
    pthread_join(worker->thread, NULL);
    free(worker);
}

bool plaza_worker_is_available(const plaza_worker *worker) {
    return !worker || atomic_load(&worker->queued_bytes) < MAX_QUEUED_BYTES;
}

void plaza_worker_submit(plaza_worker *worker, plaza_task *task) {
    if (!worker) {
        task->run(task->context);
        atomic_store(&task->done, true);
        return;
    }
    task->next = NULL;
    atomic_fetch_add(&worker->queued_bytes, task->bytes);
    pthread_mutex_lock(&worker->lock);
    *(worker->first ? &worker->last->next : &worker->first) = task;
    worker->last = task;
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_signal(&worker->submitted);
}

void plaza_worker_wait(plaza_worker *worker, const plaza_task *task) {
    if (!worker) return;
    pthread_mutex_lock(&worker->lock);
    while (!plaza_task_is_done(task)) pthread_cond_wait(&worker->finished, &worker->lock);
    pthread_mutex_unlock(&worker->lock);
}

void plaza_worker_dispose(plaza_worker *worker, void (*destroy)(void *object), void *object) {
    if (!object) return;
    plaza_task *task = worker ? malloc(sizeof *task) : NULL;
    if (!task) {
        destroy(object);
        return;
    }
    *task = (plaza_task){destroy, object, .detached = true};
    plaza_worker_submit(worker, task);
}
