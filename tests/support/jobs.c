#include "tests/support/jobs.h"

#include <sqlite3.h>

enum { MAX_JOBS = 256 };

static plaza_job *made[MAX_JOBS];
static plaza_store_driver drivers[8];
static size_t made_count, driver_count;
int64_t clock_s = 1800000000;
plaza_store_notes notes;
plaza_error trouble;

plaza_job *job_of(plaza_job_kind kind, const entry *entries) {
    uint32_t count = 0;
    while (entries[count].key) count++;
    plaza_job *job = plaza_job_create(kind, count, NULL);
    REQUIRE(job && made_count < MAX_JOBS);
    for (uint32_t i = 0; i < count; i++) {
        plaza_document *document = &job->documents[i];
        snprintf(document->key, sizeof document->key, "%s", entries[i].key);
        document->version = entries[i].version;
        document->size = strlen(entries[i].text);
        if (document->size) document->data = (uint8_t *)strdup(entries[i].text);
    }
    return made[made_count++] = job;
}

plaza_job *batch_of(plaza_job **jobs) {
    for (size_t i = 0; jobs[i]; i++) jobs[i]->next = jobs[i + 1];
    return jobs[0];
}

static int64_t read_clock(void) {
    return clock_s;
}

plaza_store_driver *open_place(plaza_store_config place) {
    REQUIRE(driver_count < PLAZA_COUNT(drivers));
    place.unix_s = read_clock;
    if (plaza_store_open_driver(&place, &drivers[driver_count], &notes, &trouble) != PLAZA_OK) {
        testing_fail(__FILE__, __LINE__, "%s", trouble.message);
    }
    return &drivers[driver_count++];
}

plaza_store_driver *open_driver(const char *address) {
    return open_place((plaza_store_config){.address = address});
}

plaza_store_driver *open_lazily(const char *address) {
    return open_place((plaza_store_config){address, .lazy = true});
}

void assert_refused(const char *address, plaza_status status, const char *why) {
    const plaza_store_config place = {address, .unix_s = read_clock};
    assert_status(plaza_store_open_driver(&place, &(plaza_store_driver){0}, &notes, &trouble), status);
    assert_contains(trouble.message, why);
}

void close_drivers(void) {
    for (; driver_count; driver_count--) drivers[driver_count - 1].close(drivers[driver_count - 1].context);
}

int release_all(void **state) {
    (void)state;
    close_drivers();
    while (made_count) plaza_job_destroy(made[--made_count]);
    return 0;
}

plaza_status run(const plaza_store_driver *driver, plaza_job *batch) {
    return driver->run(driver->context, batch, &trouble);
}

void assert_fails(const plaza_store_driver *driver, plaza_job *batch, plaza_status status, const char *why) {
    assert_status(run(driver, batch), status);
    assert_contains(trouble.message, why);
}

void assert_commits(const plaza_store_driver *driver, plaza_job *job) {
    if (run(driver, job) != PLAZA_OK) testing_fail(__FILE__, __LINE__, "%s", trouble.message);
    assert_ok(job->outcome.status);
}

void assert_document(const plaza_document *document, uint64_t version, const char *text) {
    assert_int_equal(document->version, version);
    assert_int_equal(document->size, strlen(text));
    assert_int_equal(document->data != NULL, *text != '\0');
    if (*text) assert_memory_equal(document->data, text, document->size);
}

void assert_stored(const plaza_store_driver *driver, const char *key, uint64_t version, const char *text) {
    plaza_job *job = READ(key);
    assert_ok(run(driver, job));
    assert_ok(job->outcome.status);
    assert_document(job->documents, version, text);
}

const char *fresh_database(const char *name) {
    static const char *const suffixes[] = {"-wal", "-shm", ""};
    const char *path = NULL;
    for (size_t i = 0; i < PLAZA_COUNT(suffixes); i++) {
        char file[64];
        snprintf(file, sizeof file, "%s%s", name, suffixes[i]);
        path = scratch_text(file, "");
        remove(path);
    }
    return path;
}

static int take_number(void *number, int count, char **values, char **names) {
    (void)count, (void)names;
    *(int64_t *)number = strtoll(values[0], NULL, 10);
    return 0;
}

int64_t query(const char *path, const char *sql) {
    sqlite3 *db = NULL;
    int64_t number = 0;
    REQUIRE(sqlite3_open(path, &db) == SQLITE_OK && sqlite3_exec(db, sql, take_number, &number, NULL) == SQLITE_OK);
    sqlite3_close(db);
    return number;
}
