#include <sys/stat.h>
#include <unistd.h>

#include <sqlite3.h>

#include "tests/support/jobs.h"

/* SQLite's own file system, but for the write-ahead log, whose writes and syncs can be made to fail. */
static struct {
    sqlite3_vfs *real, shim;
    sqlite3_io_methods real_methods, methods;
    bool is_full;
    int syncs, syncs_to_fail;
} disk;

static int write_log(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset) {
    return disk.is_full ? SQLITE_FULL : disk.real_methods.xWrite(file, data, size, offset);
}

static int sync_log(sqlite3_file *file, int flags) {
    disk.syncs++;
    if (disk.syncs_to_fail == 0) return disk.real_methods.xSync(file, flags);
    disk.syncs_to_fail--;
    return SQLITE_IOERR_FSYNC;
}

static int open_file(sqlite3_vfs *shim, const char *name, sqlite3_file *file, int flags, int *out_flags) {
    (void)shim;
    int result = disk.real->xOpen(disk.real, name, file, flags, out_flags);
    if (result != SQLITE_OK || !(flags & SQLITE_OPEN_WAL)) return result;
    disk.methods = disk.real_methods = *file->pMethods;
    disk.methods.xWrite = write_log;
    disk.methods.xSync = sync_log;
    file->pMethods = &disk.methods;
    return SQLITE_OK;
}

static void install_disk(void) {
    disk.real = sqlite3_vfs_find(NULL);
    disk.shim = *disk.real;
    disk.shim.zName = "faulty";
    disk.shim.xOpen = open_file;
    sqlite3_vfs_register(&disk.shim, true);
}

typedef struct contents {
    size_t size;
    char bytes[1 << 17];
} contents;

static void read_file(const char *path, const char *suffix, contents *out) {
    char name[512];
    snprintf(name, sizeof name, "%s%s", path, suffix);
    FILE *file = fopen(name, "rb");
    REQUIRE(file);
    out->size = fread(out->bytes, 1, sizeof out->bytes, file);
    fclose(file);
    REQUIRE(out->size < sizeof out->bytes);
}

/* A copy of the files as a crash would leave them. */
static const char *after_a_crash(const char *path) {
    static contents copy;
    fresh_database("crashed.db");
    read_file(path, "-wal", &copy);
    scratch_file("crashed.db-wal", copy.bytes, copy.size);
    read_file(path, "", &copy);
    return scratch_file("crashed.db", copy.bytes, copy.size);
}

static void assert_refused_untouched(const char *path, plaza_status status, const char *why) {
    static contents before, after;
    read_file(path, "", &before);
    assert_refused(path, status, why);
    assert_contains(trouble.message, path);
    read_file(path, "", &after);
    assert_int_equal(after.size, before.size);
    assert_memory_equal(after.bytes, before.bytes, before.size);
}

TEST(a_foreign_file_is_refused_untouched) {
    assert_refused_untouched(scratch_text("notes.txt", "Buy more hats."), PLAZA_ERR_STORE, "not a database");
    const char *path = fresh_database("plaza.db");
    query(path, "CREATE TABLE recipes (name)");
    assert_refused_untouched(path, PLAZA_ERR_CONFIG, "another program");
}

TEST(a_newer_format_is_refused_untouched_even_with_a_log_to_replay) {
    const char *path = fresh_database("plaza.db");
    open_driver(path);
    query(path, "PRAGMA user_version = 2");
    assert_refused_untouched(after_a_crash(path), PLAZA_ERR_VERSION, "has format 2");
}

TEST(a_lazy_file_is_made_by_the_first_write) {
    const char *path = fresh_database("plaza.db");
    plaza_store_driver *store = open_lazily(path);
    assert_stored(store, "ada", 0, "");
    assert_int_not_equal(access(path, F_OK), 0);
    assert_commits(store, COMMIT({"ada", 0, "hat"}));
    assert_stored(open_lazily(path), "ada", 1, "hat");
}

static plaza_store_driver *open_as_idle_server(const char *path) {
    return open_place((plaza_store_config){path, .lazy = true, .exclusive = true});
}

static void assert_in_use(const char *path) {
    for (int lazy = 0; lazy < 2; lazy++) {
        const plaza_store_config place = {path, .lazy = lazy, .exclusive = true};
        assert_status(plaza_store_open_driver(&place, &(plaza_store_driver){0}, &notes, &trouble), PLAZA_ERR_CONFLICT);
        assert_contains(trouble.message, "is in use by another server");
    }
}

static void close_early(plaza_store_driver *store) {
    store->close(store->context);
    *store = (plaza_store_driver){.close = free};
}

TEST(a_lazy_file_belongs_to_the_first_server_before_anything_is_stored) {
    const char *path = fresh_database("plaza.db");
    plaza_store_driver *first = open_as_idle_server(path);
    assert_in_use(path);
    assert_in_use(scratch_path("./plaza.db"));
    open_as_idle_server(fresh_database("other.db"));
    assert_stored(open_lazily(path), "ada", 0, ""); /* As --check opens it. */
    assert_commits(first, COMMIT({"ada", 0, "hat"}));
    assert_in_use(path);
    close_early(first);
    assert_stored(open_as_idle_server(path), "ada", 1, "hat");
}

TEST(a_lazy_file_stays_with_its_server_when_the_first_write_fails) {
    const char *path = fresh_database("plaza.db");
    plaza_store_driver *first = open_as_idle_server(path);
    disk.is_full = true;
    assert_fails(first, COMMIT({"ada", 0, "hat"}), PLAZA_ERR_STORE, "disk is full");
    disk.is_full = false;
    assert_in_use(path);
    assert_commits(first, COMMIT({"ada", 0, "hat"}));
}

TEST(a_server_that_stores_nothing_leaves_no_file) {
    const char *path = fresh_database("plaza.db");
    assert_stored(open_as_idle_server(path), "ada", 0, "");
    close_drivers();
    assert_int_not_equal(access(path, F_OK), 0);
}

TEST(the_empty_file_of_a_killed_server_is_a_new_store) {
    fresh_database("plaza.db");
    const char *path = scratch_text("plaza.db", "");
    plaza_store_driver *next = open_as_idle_server(path);
    assert_in_use(path);
    assert_commits(next, COMMIT({"ada", 0, "hat"}));
}

TEST(a_server_whose_empty_file_was_deleted_leaves_the_next_servers_file_alone) {
    const char *path = fresh_database("plaza.db");
    plaza_store_driver *first = open_as_idle_server(path);
    REQUIRE(remove(path) == 0);
    plaza_store_driver *second = open_as_idle_server(path);
    assert_fails(first, COMMIT({"ben", 0, "cap"}), PLAZA_ERR_STORE, "is in use by another server");
    assert_commits(second, COMMIT({"ada", 0, "hat"}));
    close_early(second);
    assert_fails(first, COMMIT({"ben", 0, "cap"}), PLAZA_ERR_STORE, "was made by another server");
    close_early(first);
    assert_stored(open_as_idle_server(path), "ada", 1, "hat");
}

TEST(a_lazy_file_that_cannot_be_made_fails_only_writes) {
    plaza_store_driver *store = open_as_idle_server(scratch_path("nowhere/plaza.db"));
    assert_stored(store, "ada", 0, "");
    assert_fails(store, COMMIT({"ada", 0, "hat"}), PLAZA_ERR_STORE, "unable to open");
}

TEST(a_store_in_memory_draws_a_warning) {
    assert_commits(open_lazily(":memory:"), COMMIT({"ada", 0, "hat"}));
    assert_contains(notes.warning, "lost when the server stops");
}

TEST(a_batch_syncs_once_and_not_at_all_if_it_only_reads) {
    plaza_store_driver *store = open_driver(fresh_database("plaza.db"));
    disk.syncs = 0;
    assert_commits(store, BATCH(COMMIT({"ada", 0, "hat"}), COMMIT({"ben", 0, "cap"})));
    assert_stored(store, "ada", 1, "hat");
    assert_int_equal(disk.syncs, 1);
}

TEST(expired_rows_are_swept_a_few_at_a_time) {
    static const char count[] = "SELECT count(*) FROM documents WHERE expires IS NOT NULL";
    const char *path = fresh_database("plaza.db");
    plaza_store_driver *store = open_driver(path);
    query(path, "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 50)"
                "INSERT INTO documents SELECT 'old/' || i, 1, x'', 1 FROM n");
    assert_commits(store, COMMIT({"ada", 0, "hat"}));
    assert_between(query(path, count), 1, 49);
    for (uint64_t version = 1; version < 4; version++) assert_commits(store, COMMIT({"ada", version, "hat"}));
    assert_int_equal(query(path, count), 0);
}

TEST(a_full_disk_refuses_writes_for_certain_and_serves_reads) {
    plaza_store_driver *store = open_driver(fresh_database("plaza.db"));
    plaza_job *job = COMMIT({"ada", 0, "hat"});
    disk.is_full = true;
    assert_fails(store, job, PLAZA_ERR_STORE, "disk is full");
    assert_stored(store, "ada", 0, "");
    disk.is_full = false;
    assert_document(job->documents, 0, "hat");
    assert_commits(store, job);
}

TEST(a_failed_sync_is_in_doubt_until_a_crash_could_not_revive_it) {
    const char *path = fresh_database("plaza.db");
    plaza_store_driver *store = open_driver(path);
    plaza_job *job = COMMIT({"ada", 0, "hat"});
    disk.syncs_to_fail = 2;
    assert_fails(store, job, PLAZA_ERR_TIMEOUT, "I/O error");
    assert_fails(store, job, PLAZA_ERR_STORE, "I/O error");
    assert_stored(open_driver(after_a_crash(path)), "ada", 0, "");
    assert_commits(store, job);
}

TEST(a_lock_held_elsewhere_stops_writes_until_it_is_released) {
    const char *path = fresh_database("plaza.db");
    plaza_store_driver *store = open_driver(path);
    sqlite3 *other = NULL;
    REQUIRE(sqlite3_open(path, &other) == SQLITE_OK);
    REQUIRE(sqlite3_exec(other, "BEGIN IMMEDIATE", NULL, NULL, NULL) == SQLITE_OK);
    assert_fails(store, COMMIT({"ada", 0, "hat"}), PLAZA_ERR_STORE, "locked");
    assert_stored(store, "ada", 0, "");
    sqlite3_close(other);
    assert_commits(store, COMMIT({"ada", 0, "hat"}));
}

/* No mode stops root, so root runs the batch as nobody, for whom it opens the folder. */
static plaza_status run_unprivileged(const plaza_store_driver *store, const char *path, plaza_job *batch) {
    if (geteuid() != 0) return run(store, batch);
    char folder[512];
    snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '/') - path), path);
    REQUIRE(chmod(folder, 0711) == 0 && seteuid(65534) == 0);
    plaza_status status = run(store, batch);
    REQUIRE(seteuid(0) == 0);
    return status;
}

TEST(a_read_only_file_stops_writes_until_it_is_writable) {
    const char *path = fresh_database("plaza.db");
    plaza_store_driver *store = open_lazily(path);
    REQUIRE(chmod(scratch_text("plaza.db", ""), 0444) == 0);
    assert_status(run_unprivileged(store, path, COMMIT({"ada", 0, "hat"})), PLAZA_ERR_STORE);
    assert_contains(trouble.message, "may not be written");
    REQUIRE(chmod(path, 0644) == 0);
    assert_commits(store, COMMIT({"ada", 0, "hat"}));
}

#define SQLITE_TEST(name) cmocka_unit_test_teardown(name, release_all)

int main(void) {
    const struct CMUnitTest tests[] = {
        SQLITE_TEST(a_foreign_file_is_refused_untouched),
        SQLITE_TEST(a_newer_format_is_refused_untouched_even_with_a_log_to_replay),
        SQLITE_TEST(a_lazy_file_is_made_by_the_first_write),
        SQLITE_TEST(a_lazy_file_belongs_to_the_first_server_before_anything_is_stored),
        SQLITE_TEST(a_lazy_file_stays_with_its_server_when_the_first_write_fails),
        SQLITE_TEST(a_server_that_stores_nothing_leaves_no_file),
        SQLITE_TEST(the_empty_file_of_a_killed_server_is_a_new_store),
        SQLITE_TEST(a_server_whose_empty_file_was_deleted_leaves_the_next_servers_file_alone),
        SQLITE_TEST(a_lazy_file_that_cannot_be_made_fails_only_writes),
        SQLITE_TEST(a_store_in_memory_draws_a_warning),
        SQLITE_TEST(a_batch_syncs_once_and_not_at_all_if_it_only_reads),
        SQLITE_TEST(expired_rows_are_swept_a_few_at_a_time),
        SQLITE_TEST(a_full_disk_refuses_writes_for_certain_and_serves_reads),
        SQLITE_TEST(a_failed_sync_is_in_doubt_until_a_crash_could_not_revive_it),
        SQLITE_TEST(a_lock_held_elsewhere_stops_writes_until_it_is_released),
        SQLITE_TEST(a_read_only_file_stops_writes_until_it_is_writable),
    };
    install_disk();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
