#include "server/base/pool.h"

#include <stdlib.h>

#include "server/base/ticker.h"
#include "server/base/worker.h"
#include "sim/base/vec.h"

typedef struct loop {
    uint32_t count, grain;
    plaza_batch_job *job;
    void *context;
    uint32_t next; /* The first item that no worker has taken. */
} loop;

struct plaza_pool {
    uint32_t size;
    pthread_t threads[PLAZA_MAX_THREADS];
    int64_t shared_us;
    pthread_mutex_t lock; /* Guards the fields below. */
    pthread_cond_t begun, finished;
    loop loop;
    uint32_t running;  /* Batches. */
    uint32_t numbered; /* Threads that have taken their worker's number. */
    bool stopping;
};

static plaza_batch take_batch(loop *from, uint32_t worker) {
    uint32_t first = from->next;
    from->next += PLAZA_MIN(from->grain, from->count - first);
    return (plaza_batch){first, from->next, worker};
}

/* Holds the lock, except while a batch runs. */
static void work(plaza_pool *pool, uint32_t worker) {
    while (pool->loop.next < pool->loop.count) {
        plaza_batch batch = take_batch(&pool->loop, worker);
        const loop taken = pool->loop;
        pool->running++;
        pthread_mutex_unlock(&pool->lock);
        if (taken.next < taken.count) pthread_cond_signal(&pool->begun); /* Threads wake only while work is left. */
        taken.job(taken.context, batch);
        pthread_mutex_lock(&pool->lock);
        pool->running--;
    }
}

static void *run_thread(void *context) {
    plaza_pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    uint32_t worker = ++pool->numbered;
    while (!pool->stopping) {
        work(pool, worker);
        if (pool->running == 0) pthread_cond_signal(&pool->finished);
        pthread_cond_wait(&pool->begun, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

plaza_pool *plaza_pool_create(uint32_t threads) {
    plaza_pool *pool = malloc(sizeof *pool);
    if (!pool) return NULL;
    *pool = (plaza_pool){1, .lock = PTHREAD_MUTEX_INITIALIZER, .begun = PTHREAD_COND_INITIALIZER,
                         .finished = PTHREAD_COND_INITIALIZER};
    while (pool->size < threads && plaza_thread_start(&pool->threads[pool->size], run_thread, pool) == 0) pool->size++;
    if (pool->size == threads) return pool;
    plaza_pool_destroy(pool);
    return NULL;
}

void plaza_pool_destroy(plaza_pool *pool) {
    if (!pool) return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->begun);
    pthread_mutex_unlock(&pool->lock);
    for (uint32_t i = 1; i < pool->size; i++) pthread_join(pool->threads[i], NULL);
    free(pool);
}

uint32_t plaza_pool_size(const plaza_pool *pool) {
    return pool ? pool->size : 1;
}

void plaza_pool_run(plaza_pool *pool, uint32_t count, uint32_t grain, plaza_batch_job *job, void *context) {
    loop whole = {count, grain, job, context, 0};
    if (!pool || count <= grain) {
        while (whole.next < count) job(context, take_batch(&whole, 0));
        return;
    }
    int64_t start_us = plaza_now_us();
    pthread_mutex_lock(&pool->lock);
    pool->loop = whole;
    work(pool, 0);
    while (pool->running) pthread_cond_wait(&pool->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pool->shared_us += plaza_now_us() - start_us;
}

int64_t plaza_pool_shared_us(const plaza_pool *pool) {
    return pool ? pool->shared_us : 0;
}
