/* Threads that share out one loop at a time with their caller, and sleep in between. */
#ifndef PLAZA_BASE_POOL_H
#define PLAZA_BASE_POOL_H

#include <stdint.h>

enum { PLAZA_MAX_THREADS = 64 };

typedef struct plaza_pool plaza_pool;

/* Some consecutive items of a loop. */
typedef struct plaza_batch {
    uint32_t first, end;
    uint32_t worker; /* Below the pool's size. No two batches have the same worker at once. */
} plaza_batch;

typedef void plaza_batch_job(void *context, plaza_batch batch);

/* The caller counts as one of the threads, and is worker 0. NULL if a thread cannot be started. */
plaza_pool *plaza_pool_create(uint32_t threads);

/* Each of these accepts NULL, which stands for the caller alone. */
void plaza_pool_destroy(plaza_pool *pool);
uint32_t plaza_pool_size(const plaza_pool *pool);

/* Runs the job on `count` items in batches of `grain`, and returns when all are done. The batches are the same for any
 * number of threads, and each worker takes its own in rising order. A loop of one batch wakes no thread. */
void plaza_pool_run(plaza_pool *pool, uint32_t count, uint32_t grain, plaza_batch_job *job, void *context);

/* How long the caller has spent in loops of several batches. The rest of its work is serial. */
int64_t plaza_pool_shared_us(const plaza_pool *pool);

#endif
