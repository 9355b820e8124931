/* One file, with a table of documents and perhaps an outbox. A batch is a transaction, and so one sync of the
 * write-ahead log. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sqlite3.h>

#include "server/accounts/store/driver.h"
#include "sim/base/text.h"

enum { APPLICATION_ID = 0x506C7A61, BUSY_TIMEOUT_MS = 2000, SWEEP_SPARE = 16, UPKEEP_SWEEP = 256 };

enum { BEGIN_READING, BEGIN_WRITING, COMMIT, ROLLBACK, SELECT, REPLACE, SWEEP, FIND_EXPIRED, OUTBOX_STATEMENTS };
enum { ADD_EVENT = OUTBOX_STATEMENTS, CLAIM_EVENTS, COUNT_EVENTS, DELETE_EVENT, STATEMENTS };

static const char *const statements[STATEMENTS] = {
    "BEGIN",
    "BEGIN IMMEDIATE",
    "COMMIT",
    "ROLLBACK",
    "SELECT version, data FROM documents WHERE key = ?1 AND (expires IS NULL OR expires > ?2)",
    "REPLACE INTO documents VALUES (?1, ?2, ?3, ?4)",
    "DELETE FROM documents WHERE key IN (SELECT key FROM documents WHERE expires <= ?1 LIMIT ?2)",
    "SELECT 1 FROM documents WHERE expires <= ?1 LIMIT 1",
    "REPLACE INTO outbox (id, event, written) VALUES (?1, ?2, ?3)",
    "SELECT id, event, written FROM outbox ORDER BY position LIMIT ?1",
    ("SELECT (SELECT count(*) FROM outbox) - count(*) FROM outbox WHERE id GLOB '" PLAZA_BACKLOG_PREFIX "*'"),
    "DELETE FROM outbox WHERE id = ?1",
};

#define CREATE                                                                                                         \
    "BEGIN IMMEDIATE;"                                                                                                 \
    "CREATE TABLE IF NOT EXISTS documents (key TEXT PRIMARY KEY, version INTEGER NOT NULL, data BLOB NOT NULL,"        \
    " expires INTEGER) STRICT, WITHOUT ROWID;"                                                                         \
    "CREATE INDEX IF NOT EXISTS expiry ON documents (expires) WHERE expires IS NOT NULL;"                              \
    "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT"

#define CREATE_OUTBOX                                                                                                  \
    "CREATE TABLE IF NOT EXISTS outbox (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, event BLOB NOT NULL,"   \
    " written INTEGER NOT NULL) STRICT"

/* The page cache is only 256 KB, since the system caches the file too, and rooms cache the accounts in use. */
#define SETTINGS "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -256"

typedef struct driver {
    sqlite3 *db; /* With `lazy`, NULL until the first write. */
    sqlite3_stmt *statements[STATEMENTS];
    bool exclusive;
    bool must_be_new; /* An exclusive file was missing at the opening, and this driver has yet to write it. */
    int lock;         /* A descriptor of the file that has its flock, or -1. */
    int reservation;  /* Likewise, of a lazy file that this driver has made empty. It outlasts a failure to connect. */
    int64_t (*unix_s)(void);
    int64_t now_s;
    plaza_error doubt; /* Why the last commit failed, for as long as it might yet count. */
    char path[];
} driver;

static plaza_status fail(const driver *self, plaza_error *error) {
    int code = sqlite3_errcode(self->db);
    /* The one failure that is not SQLite's own is that of copying a document. */
    if (code == SQLITE_OK) return PLAZA_FAIL(error, PLAZA_ERR_STORE, "%s: out of memory", self->path);
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(self->db) : 0;
    return PLAZA_FAIL(error, PLAZA_ERR_STORE, "%s: %s%s%s", self->path, sqlite3_errmsg(self->db), cause ? ": " : "",
                      cause ? strerror(cause) : "");
}

/* ---- Opening */

static void disconnect(driver *self) {
    for (size_t i = 0; i < STATEMENTS; i++) sqlite3_finalize(self->statements[i]);
    memset(self->statements, 0, sizeof self->statements);
    sqlite3_close(self->db);
    self->db = NULL;
    /* Only now, since closing any descriptor of a file drops SQLite's own locks on it. */
    if (self->lock >= 0) close(self->lock);
    self->lock = -1;
}

static plaza_status fail_as_in_use(const driver *self, plaza_error *error) {
    return PLAZA_FAIL(error, PLAZA_ERR_CONFLICT,
                      "%s: is in use by another server; give each its own --store, or all a Redis and --fleet",
                      self->path);
}

/* SQLite locks with fcntl, which ignores an flock, so backups and other tools go on working. The kernel releases the
 * flock however the process ends. */
static plaza_status take_flock(const driver *self, int descriptor, plaza_error *error) {
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0) return PLAZA_OK;
    if (errno == EWOULDBLOCK) return fail_as_in_use(self, error);
    return PLAZA_FAIL(error, PLAZA_ERR_STORE, "%s: cannot be locked: %s", self->path, strerror(errno));
}

/* False if somebody has deleted or replaced the reserved file. */
static bool is_reserved(const driver *self) {
    struct stat held, named;
    return self->reservation >= 0 && fstat(self->reservation, &held) == 0 && stat(self->path, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

static plaza_status lock_file(driver *self, plaza_error *error) {
    const char *file = sqlite3_db_filename(self->db, "main");
    if (!self->exclusive || !file || !*file || is_reserved(self)) return PLAZA_OK;
    self->lock = open(file, O_RDONLY | O_CLOEXEC);
    plaza_status status = take_flock(self, self->lock, error);
    /* A server that was stopping may have removed its empty file since SQLite opened it. */
    int has_moved = 0;
    sqlite3_file_control(self->db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return has_moved ? fail_as_in_use(self, error) : status;
}

static plaza_status check_format(const driver *self, bool *is_new, plaza_error *error) {
    const char *sql = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
                      " FROM pragma_application_id, pragma_user_version";
    sqlite3_stmt *query = NULL;
    sqlite3_prepare_v2(self->db, sql, -1, &query, NULL);
    plaza_status status = query && sqlite3_step(query) == SQLITE_ROW ? PLAZA_OK : fail(self, error);
    int application = sqlite3_column_int(query, 0), format = sqlite3_column_int(query, 1);
    *is_new = application == 0 && format == 0 && sqlite3_column_int(query, 2) == 0;
    sqlite3_finalize(query);
    if (status != PLAZA_OK || *is_new) return status;
    if (application != APPLICATION_ID) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "%s: is the database of another program", self->path);
    }
    if (format == PLAZA_STORE_FORMAT) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_VERSION, "%s: has format %d, and this version of Plaza reads format %d",
                      self->path, format, PLAZA_STORE_FORMAT);
}

static bool execute(const driver *self, const char *sql) {
    return sqlite3_exec(self->db, sql, NULL, NULL, NULL) == SQLITE_OK;
}

/* Writing the format changes nothing, but takes a page of the log. */
static bool write_format(const driver *self) {
    char sql[sizeof CREATE + 32];
    snprintf(sql, sizeof sql, CREATE, APPLICATION_ID, PLAZA_STORE_FORMAT);
    return execute(self, sql);
}

static bool prepare(driver *self, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        if (self->statements[i]) continue;
        if (sqlite3_prepare_v2(self->db, statements[i], -1, &self->statements[i], NULL) != SQLITE_OK) return false;
    }
    return true;
}

static plaza_status connect(driver *self, plaza_error *error) {
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    bool is_new = false, is_open = sqlite3_open_v2(self->path, &self->db, flags, NULL) == SQLITE_OK;
    if (is_open) {
        sqlite3_busy_timeout(self->db, BUSY_TIMEOUT_MS);
        /* Even closing would rewrite a file that is about to be refused. */
        sqlite3_db_config(self->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    }
    plaza_status status = is_open ? lock_file(self, error) : fail(self, error);
    if (status == PLAZA_OK) status = check_format(self, &is_new, error);
    /* This server has run as if the store were empty, and would write over what the other has saved. */
    if (status == PLAZA_OK && self->must_be_new && !is_new) {
        status = PLAZA_FAIL(
            error, PLAZA_ERR_CONFLICT,
            "%s: was made by another server after this one started; restart this one, or give each its own --store",
            self->path);
    }
    if (status == PLAZA_OK && sqlite3_db_readonly(self->db, "main") == 1) {
        status = PLAZA_FAIL(error, PLAZA_ERR_STORE, "%s: may not be written", self->path);
    }
    if (status == PLAZA_OK) {
        sqlite3_db_config(self->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
        self->must_be_new = false;
        bool ready = execute(self, SETTINGS) && (!is_new || write_format(self));
        if (!ready || !prepare(self, 0, OUTBOX_STATEMENTS)) status = fail(self, error);
    }
    if (status != PLAZA_OK) disconnect(self);
    return status;
}

/* ---- Documents */

static bool step(const driver *self, size_t statement) {
    sqlite3_step(self->statements[statement]);
    return sqlite3_reset(self->statements[statement]) == SQLITE_OK;
}

/* With `stale`, it only compares versions, and leaves the document as it is. */
static bool look_up(const driver *self, plaza_document *document, bool *stale) {
    sqlite3_stmt *select = self->statements[SELECT];
    sqlite3_bind_text(select, 1, document->key, -1, SQLITE_STATIC);
    sqlite3_bind_int64(select, 2, self->now_s);
    bool found = sqlite3_step(select) == SQLITE_ROW, filled = true;
    uint64_t version = found ? (uint64_t)sqlite3_column_int64(select, 0) : 0;
    if (stale) {
        *stale |= version != document->version;
    } else {
        const void *data = found ? sqlite3_column_blob(select, 1) : NULL;
        filled = plaza_document_fill(document, version, data, data ? (size_t)sqlite3_column_bytes(select, 1) : 0);
    }
    return sqlite3_reset(select) == SQLITE_OK && filled;
}

static bool replace(const driver *self, const plaza_document *document) {
    sqlite3_stmt *statement = self->statements[REPLACE];
    sqlite3_bind_text(statement, 1, document->key, -1, SQLITE_STATIC);
    sqlite3_bind_int64(statement, 2, (int64_t)document->version + 1);
    sqlite3_bind_blob64(statement, 3, document->size ? (const void *)document->data : "", document->size,
                        SQLITE_STATIC);
    sqlite3_bind_null(statement, 4);
    if (document->keep_s) sqlite3_bind_int64(statement, 4, self->now_s + document->keep_s);
    return step(self, REPLACE);
}

/* ---- The outbox */

static bool uses_outbox(const plaza_job *batch) {
    for (const plaza_job *job = batch; job; job = job->next) {
        if (job->kind == PLAZA_JOB_CLAIM_EVENTS || job->kind == PLAZA_JOB_DELETE_EVENTS) return true;
        for (uint32_t i = 0; i < job->count; i++) {
            if (job->documents[i].in_outbox) return true;
        }
    }
    return false;
}

/* The table is made at its first use, so a store that has no stream stays as it is. */
static bool open_outbox(driver *self) {
    return self->statements[STATEMENTS - 1] ||
           (execute(self, CREATE_OUTBOX) && prepare(self, OUTBOX_STATEMENTS, STATEMENTS));
}

static bool add_event(const driver *self, const plaza_document *event) {
    sqlite3_stmt *statement = self->statements[ADD_EVENT];
    sqlite3_bind_text(statement, 1, event->key, -1, SQLITE_STATIC);
    sqlite3_bind_blob64(statement, 2, event->size ? (const void *)event->data : "", event->size, SQLITE_STATIC);
    sqlite3_bind_int64(statement, 3, self->now_s);
    return step(self, ADD_EVENT);
}

/* A file has one server, so a claim need not hide its events from another. An event from the future, after the clock
 * has been set back, is due too. */
static bool claim_events(const driver *self, plaza_job *job) {
    sqlite3_stmt *count = self->statements[COUNT_EVENTS], *select = self->statements[CLAIM_EVENTS];
    job->outbox_size = sqlite3_step(count) == SQLITE_ROW ? (uint64_t)sqlite3_column_int64(count, 0) : 0;
    if (sqlite3_reset(count) != SQLITE_OK) return false;
    sqlite3_bind_int64(select, 1, job->count);
    uint32_t found = 0;
    for (; sqlite3_step(select) == SQLITE_ROW; found++) {
        if (llabs(self->now_s - sqlite3_column_int64(select, 2)) < PLAZA_OUTBOX_CLAIM_S) break;
        const char *id = (const char *)sqlite3_column_text(select, 0);
        const void *data = sqlite3_column_blob(select, 1);
        size_t size = data ? (size_t)sqlite3_column_bytes(select, 1) : 0;
        if (!id || !plaza_document_fill(&job->documents[found], 0, data, size)) break;
        plaza_text_copy(job->documents[found].key, sizeof job->documents->key, id);
    }
    job->count = found;
    return sqlite3_reset(select) == SQLITE_OK;
}

static bool delete_events(const driver *self, const plaza_job *job) {
    bool ok = true;
    for (uint32_t i = 0; ok && i < job->count; i++) {
        sqlite3_bind_text(self->statements[DELETE_EVENT], 1, job->documents[i].key, -1, SQLITE_STATIC);
        ok = step(self, DELETE_EVENT);
    }
    return ok;
}

/* ---- Batches */

static bool run_job(const driver *self, plaza_job *job) {
    bool ok = true, stale = false;
    if (job->kind == PLAZA_JOB_CLAIM_EVENTS) return claim_events(self, job);
    if (job->kind == PLAZA_JOB_DELETE_EVENTS) return delete_events(self, job);
    if (job->kind == PLAZA_JOB_PUBLISH) {
        plaza_error_set(&job->outcome, PLAZA_ERR_STORE, "SQLite has no stream of events");
        return true;
    }
    for (uint32_t i = 0; ok && job->kind == PLAZA_JOB_COMMIT && i < job->count; i++) {
        ok = job->documents[i].in_outbox || job->documents[i].overwrites || look_up(self, &job->documents[i], &stale);
    }
    if (stale) plaza_job_conflicts(job);
    bool reads = stale || job->kind == PLAZA_JOB_READ;
    for (plaza_document *document = job->documents; ok && document < job->documents + job->count; document++) {
        if (document->in_outbox) {
            ok = reads || add_event(self, document);
        } else {
            ok = reads ? look_up(self, document, NULL) : replace(self, document);
        }
    }
    return ok;
}

/* Deletes expired documents. Its limit is more than the batch can add, so it keeps up at any rate of writing. */
static bool sweep(const driver *self, const plaza_job *batch) {
    int64_t limit = batch ? SWEEP_SPARE : UPKEEP_SWEEP;
    for (const plaza_job *job = batch; job; job = job->next) limit += job->count;
    sqlite3_bind_int64(self->statements[SWEEP], 2, limit);
    sqlite3_bind_int64(self->statements[SWEEP], 1, self->now_s);
    return step(self, SWEEP);
}

/* A commit that failed after its last write, as in the sync, may be whole in the log, and recovery after a crash would
 * then count it. It has certainly failed only once another has been written over it. */
static plaza_status resolve_doubt(driver *self, plaza_error *error) {
    bool overwritten = write_format(self);
    if (!sqlite3_get_autocommit(self->db)) step(self, ROLLBACK);
    *error = self->doubt;
    if (overwritten) self->doubt.status = PLAZA_OK;
    return error->status = overwritten ? PLAZA_ERR_STORE : PLAZA_ERR_TIMEOUT;
}

static plaza_status run_transaction(driver *self, plaza_job *batch, bool writes, plaza_error *error) {
    self->now_s = self->unix_s();
    bool ok = step(self, writes ? BEGIN_WRITING : BEGIN_READING);
    for (plaza_job *job = batch; ok && job; job = job->next) ok = run_job(self, job);
    if (ok && writes) ok = sweep(self, batch);
    if (ok && step(self, COMMIT)) {
        for (plaza_job *job = batch; job; job = job->next) plaza_job_raise_versions(job);
        return PLAZA_OK;
    }
    int cause = sqlite3_extended_errcode(self->db);
    bool in_doubt = ok && writes && cause != SQLITE_FULL && cause != SQLITE_IOERR_WRITE;
    fail(self, error);
    if (!sqlite3_get_autocommit(self->db)) step(self, ROLLBACK);
    if (in_doubt) self->doubt = *error;
    return in_doubt ? resolve_doubt(self, error) : PLAZA_ERR_STORE;
}

/* Whether the file is missing, or is empty and ready for a first write. */
static bool is_unwritten(const driver *self) {
    struct stat file;
    if (stat(self->path, &file) != 0) return errno == ENOENT;
    return S_ISREG(file.st_mode) && file.st_size == 0 && access(self->path, W_OK) == 0;
}

static bool has_expired_documents(const driver *self) {
    sqlite3_stmt *select = self->statements[FIND_EXPIRED];
    sqlite3_bind_int64(select, 1, self->unix_s());
    bool found = sqlite3_step(select) == SQLITE_ROW;
    return sqlite3_reset(select) == SQLITE_OK && found;
}

static plaza_status run(void *context, plaza_job *batch, plaza_error *error) {
    driver *self = context;
    bool writes = plaza_batch_writes(batch);
    if (self->doubt.status != PLAZA_OK) return resolve_doubt(self, error);
    if (!batch) return self->db && has_expired_documents(self) ? run_transaction(self, NULL, true, error) : PLAZA_OK;
    if (!self->db && !writes && is_unwritten(self)) {
        for (plaza_job *job = batch; job; job = job->next) {
            if (job->kind == PLAZA_JOB_CLAIM_EVENTS) job->count = 0;
            for (uint32_t i = 0; i < job->count; i++) plaza_document_fill(&job->documents[i], 0, NULL, 0);
        }
        return PLAZA_OK;
    }
    if (!self->db && connect(self, error) != PLAZA_OK) return error->status = PLAZA_ERR_STORE;
    if (uses_outbox(batch) && !open_outbox(self)) return fail(self, error);
    return run_transaction(self, batch, writes, error);
}

static void close_driver(void *context) {
    driver *self = context;
    disconnect(self);
    /* The file goes before its flock does, so that no other server can have it by then. */
    if (is_reserved(self) && is_unwritten(self)) unlink(self->path);
    if (self->reservation >= 0) close(self->reservation);
    free(self);
}

/* Only a file can be locked, so a server holds an empty one until it has something to store. A server that may not make
 * the file still runs, and its writes fail. */
static plaza_status reserve(driver *self, plaza_error *error) {
    self->reservation = open(self->path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (self->reservation < 0 && errno == EEXIST) return connect(self, error);
    self->must_be_new = true;
    if (self->reservation < 0) return PLAZA_OK;
    plaza_status status = take_flock(self, self->reservation, error);
    if (status != PLAZA_OK) close(self->reservation);
    return status;
}

plaza_status plaza_open_sqlite(const plaza_store_config *config, plaza_store_driver *out, plaza_store_notes *notes,
                               plaza_error *error) {
    size_t size = strlen(config->address) + 1;
    driver *self = calloc(1, sizeof *self + size);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    memcpy(self->path, config->address, size);
    self->unix_s = config->unix_s;
    self->exclusive = config->exclusive;
    self->lock = self->reservation = -1;
    bool is_in_memory = strcmp(config->address, ":memory:") == 0;
    plaza_status status = PLAZA_OK;
    if (!config->lazy || is_in_memory || !is_unwritten(self)) {
        status = connect(self, error);
    } else if (config->exclusive) {
        status = reserve(self, error);
    }
    if (status != PLAZA_OK) {
        free(self);
        return status;
    }
    snprintf(notes->name, sizeof notes->name, "SQLite at %.280s", config->address);
    if (is_in_memory) {
        snprintf(notes->warning, sizeof notes->warning,
                 "accounts are kept in memory, and are lost when the server stops");
    }
    *out = (plaza_store_driver){self, run, close_driver};
    return PLAZA_OK;
}
