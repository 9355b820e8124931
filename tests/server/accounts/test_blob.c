#include "server/accounts/store/blob.h"
#include "tests/support/jobs.h"

static plaza_blob_channel channel;
static plaza_blob blob;
static const char *path;

static void step(void) {
    plaza_blob_advance(&blob, 0);
    plaza_store_exchange(channel.store, 0);
}

static void settle(void) {
    for (int steps = 0; blob.activity != PLAZA_BLOB_IDLE; step()) REQUIRE(++steps < 1000);
}

static int64_t read_clock(void) {
    return clock_s;
}

/* As after a crash, whatever was under way. */
static void reopen(void) {
    plaza_blob_close(&blob);
    plaza_store_destroy(channel.store);
    plaza_store_driver driver;
    channel = (plaza_blob_channel){0};
    assert_ok(plaza_store_open_driver(&(plaza_store_config){path, .unix_s = read_clock}, &driver, &notes, NULL));
    assert_ok(plaza_store_create(&driver, false, &channel.store, NULL));
    plaza_blob_open(&blob, &channel, "room/A", 0);
    settle();
}

static uint8_t *pattern(size_t size) {
    uint8_t *data = malloc(size + 1);
    REQUIRE(data);
    for (size_t i = 0; i < size; i++) data[i] = (uint8_t)((i + size) % 251);
    return data;
}

static void assert_holds(size_t size) {
    uint8_t *expected = pattern(size);
    assert_ok(blob.trouble.status);
    REQUIRE(blob.size == size && (size ? memcmp(blob.data, expected, size) == 0 : !blob.data));
    free(expected);
    free(blob.data);
    blob.data = NULL;
}

static int open_empty(void **state) {
    (void)state;
    path = fresh_database("blobs.db");
    reopen();
    return 0;
}

static int close_all(void **state) {
    plaza_blob_close(&blob);
    plaza_store_destroy(channel.store);
    channel.store = NULL;
    return release_all(state);
}

TEST(a_value_of_any_size_comes_back_and_leaves_nothing_of_the_last) {
    static const size_t sizes[] = {1, 256 << 10, (256 << 10) + 1, 5000000, 3000000, 70, 0};
    for (size_t i = 0; i < PLAZA_COUNT(sizes); i++) {
        plaza_blob_write(&blob, pattern(sizes[i]), sizes[i]);
        settle();
        reopen();
        assert_holds(sizes[i]);
        assert_between(query(path, "SELECT total(length(data)) FROM documents"), sizes[i], sizes[i] + 9);
    }
}

TEST(a_crash_at_any_step_of_a_write_leaves_the_old_value_or_the_new) {
    size_t stored = 0, whole_writes = 0;
    for (size_t steps = 0; steps < 16; steps++) {
        size_t size = 4500000 + steps;
        plaza_blob_write(&blob, pattern(size), size);
        for (size_t i = 0; i < (steps + 12) % 16; i++) step();
        reopen();
        whole_writes += blob.size == size;
        stored = blob.size == size ? size : stored;
        assert_holds(stored);
    }
    assert_between(whole_writes, 1, 12);
}

TEST(a_missing_part_is_reported) {
    plaza_blob_write(&blob, pattern(1000000), 1000000);
    settle();
    query(path, "DELETE FROM documents WHERE key = 'room/A/1/2'");
    reopen();
    assert_contains(blob.trouble.message, "part 2 is missing");
    assert_null(blob.data);
}

#define BLOB_TEST(name) cmocka_unit_test_setup_teardown(name, open_empty, close_all)

int main(void) {
    const struct CMUnitTest tests[] = {
        BLOB_TEST(a_value_of_any_size_comes_back_and_leaves_nothing_of_the_last),
        BLOB_TEST(a_crash_at_any_step_of_a_write_leaves_the_old_value_or_the_new),
        BLOB_TEST(a_missing_part_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
