#include <pthread.h>
#include <stdatomic.h>

#include "server/base/pool.h"
#include "tests/support/testing.h"

enum { ITEMS = 1000, THREADS = 4 };

typedef struct tally {
    uint32_t runs[ITEMS], batch_of[ITEMS];
    uint32_t reached[THREADS]; /* By worker. */
    atomic_uint disorders;
} tally;

static void count(void *context, plaza_batch batch) {
    tally *self = context;
    if (batch.first < self->reached[batch.worker]) self->disorders++;
    self->reached[batch.worker] = batch.end;
    for (uint32_t i = batch.first; i < batch.end; i++) {
        self->runs[i]++;
        self->batch_of[i] = batch.first;
    }
}

TEST(every_item_runs_once_in_the_same_batches_for_any_number_of_threads) {
    for (uint32_t threads = 0; threads <= THREADS; threads++) {
        plaza_pool *pool = threads ? plaza_pool_create(threads) : NULL;
        for (uint32_t items = 0; items <= ITEMS; items += 5) {
            tally seen = {0};
            plaza_pool_run(pool, items, 7, count, &seen);
            for (uint32_t i = 0; i < ITEMS; i++) {
                REQUIRE(seen.runs[i] == (i < items) && (i >= items || seen.batch_of[i] == i / 7 * 7));
            }
            assert_int_equal(seen.disorders, 0);
        }
        plaza_pool_destroy(pool);
    }
}

static void wait_for_all(void *barrier, plaza_batch batch) {
    (void)batch;
    pthread_barrier_wait(barrier);
}

TEST(all_threads_work_at_once) {
    pthread_barrier_t barrier;
    plaza_pool *pool = plaza_pool_create(THREADS);
    assert_int_equal(pthread_barrier_init(&barrier, NULL, THREADS), 0);
    for (int i = 0; i < 100; i++) plaza_pool_run(pool, THREADS, 1, wait_for_all, &barrier);
    assert_true(plaza_pool_shared_us(pool) > 0);
    pthread_barrier_destroy(&barrier);
    plaza_pool_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_runs_once_in_the_same_batches_for_any_number_of_threads),
        cmocka_unit_test(all_threads_work_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
