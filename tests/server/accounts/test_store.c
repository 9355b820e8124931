/* The queue, over a fake driver. */
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "server/accounts/store/store.h"
#include "tests/support/checks.h"

enum { SECOND_US = 1000000 };

static struct {
    plaza_status answer;
    const plaza_job *batch;
    int calls, closes;
    sem_t entered, may_leave; /* Of the driver that blocks. */
} fake;

static plaza_status answer(void *context, plaza_job *batch, plaza_error *error) {
    (void)context;
    fake.calls++;
    fake.batch = batch;
    return fake.answer == PLAZA_OK ? PLAZA_OK : PLAZA_FAIL(error, fake.answer, "the disk is on fire");
}

static plaza_status block(void *context, plaza_job *batch, plaza_error *error) {
    raise(SIGPIPE); /* As a write to a dead socket would. */
    sem_post(&fake.entered);
    sem_wait(&fake.may_leave);
    return answer(context, batch, error);
}

static void count_close(void *context) {
    (void)context;
    fake.closes++;
}

static plaza_store *create(bool threaded, plaza_status status) {
    memset(&fake, 0, sizeof fake);
    fake.answer = status;
    sem_init(&fake.entered, 0, 0);
    sem_init(&fake.may_leave, 0, 0);
    plaza_store *store = NULL;
    assert_ok(plaza_store_create(&(plaza_store_driver){NULL, threaded ? block : answer, count_close}, threaded, &store,
                                 NULL));
    return store;
}

static plaza_job *submit(plaza_store *store, uint32_t documents, int64_t now_us) {
    plaza_job *job = plaza_job_create(PLAZA_JOB_COMMIT, documents, NULL);
    REQUIRE(job);
    plaza_store_submit(store, job, now_us);
    return job;
}

/* Frees the job, and returns the rest of the list. */
static plaza_job *take(plaza_job *list, const plaza_job *expected, plaza_status status, const char *why) {
    REQUIRE(list && list == expected);
    assert_status(list->outcome.status, status);
    assert_contains(list->outcome.message, why);
    plaza_job *rest = list->next;
    plaza_job_destroy(list);
    return rest;
}

TEST(jobs_between_two_exchanges_form_one_batch_and_come_back_in_order) {
    plaza_store *store = create(false, PLAZA_OK);
    plaza_job *first = submit(store, 2, 0), *second = submit(store, 3, 0);
    assert_null(plaza_store_exchange(store, 0));
    assert_int_equal(plaza_store_get_stats(store)->pending, 2);
    assert_null(take(take(plaza_store_exchange(store, 1), first, PLAZA_OK, ""), second, PLAZA_OK, ""));
    assert_null(plaza_store_exchange(store, 2));
    assert_int_equal(plaza_store_get_stats(store)->pending, 0);
    assert_int_equal(plaza_store_get_stats(store)->batches, 1);
    assert_int_equal(fake.calls, 1);
    plaza_store_destroy(store);
}

TEST(a_batch_that_fails_gives_each_job_the_cause) {
    plaza_store *store = create(false, PLAZA_ERR_STORE);
    plaza_job *first = submit(store, 1, 0), *second = submit(store, 1, 0);
    plaza_store_exchange(store, 0);
    take(take(plaza_store_exchange(store, 1), first, PLAZA_ERR_STORE, "on fire"), second, PLAZA_ERR_STORE, "on fire");
    assert_contains(plaza_store_get_stats(store)->trouble.message, "on fire");
    plaza_store_destroy(store);
}

TEST(a_batch_in_doubt_is_retried_alone_while_those_behind_it_give_up) {
    plaza_store *store = create(false, PLAZA_ERR_TIMEOUT);
    plaza_job *doubtful = submit(store, 1, 0);
    plaza_store_exchange(store, 0);
    plaza_job *behind = submit(store, 1, 0);
    for (int64_t now_us = 0; now_us <= PLAZA_STORE_TIMEOUT_US; now_us += SECOND_US / 50) {
        assert_null(plaza_store_exchange(store, now_us));
        assert_true(fake.batch == doubtful && !doubtful->next);
    }
    assert_near(fake.calls, 25, 2);
    assert_null(take(plaza_store_exchange(store, PLAZA_STORE_TIMEOUT_US + 1), behind, PLAZA_ERR_STORE, "on fire"));
    fake.answer = PLAZA_OK;
    plaza_store_exchange(store, 60 * SECOND_US);
    take(plaza_store_exchange(store, 60 * SECOND_US), doubtful, PLAZA_OK, "");
    assert_ok(plaza_store_get_stats(store)->trouble.status);
    plaza_store_destroy(store);
}

TEST(an_exchange_does_not_wait_for_the_driver) {
    plaza_store *store = create(true, PLAZA_OK);
    plaza_job *slow = submit(store, 1, 0), *finished;
    plaza_store_exchange(store, 0);
    sem_wait(&fake.entered);
    plaza_job *behind = submit(store, 1, 0);
    assert_null(take(plaza_store_exchange(store, PLAZA_STORE_TIMEOUT_US + 1), behind, PLAZA_ERR_STORE, "too slow"));
    sem_post(&fake.may_leave);
    while (!(finished = plaza_store_exchange(store, 60 * SECOND_US))) usleep(1000);
    take(finished, slow, PLAZA_OK, "");
    plaza_store_destroy(store);
}

TEST(the_thread_goes_from_one_full_batch_to_the_next_unprompted) {
    plaza_store *store = create(true, PLAZA_OK);
    for (int i = 0; i < 6; i++) submit(store, 512, 0);
    plaza_store_exchange(store, 0);
    for (int i = 0; i < 3; i++) {
        sem_wait(&fake.entered);
        sem_post(&fake.may_leave);
    }
    plaza_store_destroy(store);
    assert_int_equal(fake.calls, 3);
}

TEST(the_thread_retries_unprompted_and_stops_even_while_in_doubt) {
    plaza_store *store = create(true, PLAZA_ERR_TIMEOUT);
    submit(store, 1, 0);
    plaza_store_exchange(store, 0);
    for (int i = 0; i < 100; i++) sem_post(&fake.may_leave);
    for (int i = 0; i < 2; i++) sem_wait(&fake.entered);
    submit(store, 1, 0);
    plaza_store_exchange(store, 0);
    submit(store, 1, 0);
    plaza_store_destroy(store);
    assert_int_equal(fake.closes, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_between_two_exchanges_form_one_batch_and_come_back_in_order),
        cmocka_unit_test(a_batch_that_fails_gives_each_job_the_cause),
        cmocka_unit_test(a_batch_in_doubt_is_retried_alone_while_those_behind_it_give_up),
        cmocka_unit_test(an_exchange_does_not_wait_for_the_driver),
        cmocka_unit_test(the_thread_goes_from_one_full_batch_to_the_next_unprompted),
        cmocka_unit_test(the_thread_retries_unprompted_and_stops_even_while_in_doubt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
