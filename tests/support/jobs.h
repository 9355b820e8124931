/* Jobs and drivers for the tests of the store. */
#ifndef PLAZA_TEST_STORE_JOBS_H
#define PLAZA_TEST_STORE_JOBS_H

#include "server/accounts/store/driver.h"
#include "tests/support/testing.h"

typedef struct entry {
    const char *key;
    uint64_t version;
    const char *text;
} entry;

/* As in COMMIT({"ada", 0, "hat"}, {"ben", 2, "cap"}). The jobs last until `release_all`. */
#define JOB(kind, ...) job_of(kind, (const entry[]){__VA_ARGS__, {0}})
#define COMMIT(...) JOB(PLAZA_JOB_COMMIT, __VA_ARGS__)
#define PUBLISH(id, event) JOB(PLAZA_JOB_PUBLISH, {id, 0, event})
#define READ(key) JOB(PLAZA_JOB_READ, {key, 0, ""})
plaza_job *job_of(plaza_job_kind kind, const entry *entries);

#define BATCH(...) batch_of((plaza_job *[]){__VA_ARGS__, NULL})
plaza_job *batch_of(plaza_job **jobs);

extern int64_t clock_s;         /* SQLite's time. */
extern plaza_store_notes notes; /* From the last driver that was opened. */
extern plaza_error trouble;     /* From the last open or batch that failed. */

/* The drivers last until `close_drivers` or `release_all`. */
plaza_store_driver *open_driver(const char *address);
plaza_store_driver *open_place(plaza_store_config place);
plaza_store_driver *open_lazily(const char *address);
void assert_refused(const char *address, plaza_status status, const char *why);
void close_drivers(void);
int release_all(void **state);

plaza_status run(const plaza_store_driver *driver, plaza_job *batch);
void assert_fails(const plaza_store_driver *driver, plaza_job *batch, plaza_status status, const char *why);
void assert_commits(const plaza_store_driver *driver, plaza_job *job);
void assert_document(const plaza_document *document, uint64_t version, const char *text);
void assert_stored(const plaza_store_driver *driver, const char *key, uint64_t version, const char *text);

/* A scratch path at which there is no database, nor any file that SQLite keeps beside one. */
const char *fresh_database(const char *name);

/* Runs SQL as another program would. Returns the last number that it yields, or 0. */
int64_t query(const char *path, const char *sql);

#endif
