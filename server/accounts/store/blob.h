/* A value of any size that has one writer at a time, such as a saved room. It goes to and from the store in parts, so
 * that it holds up neither Redis nor the transactions that share the store. A write takes effect whole or not at all.
 *
 * The document KEY is the head. It has the first part, and says which of two slots has the others: KEY/0/N or KEY/1/N.
 * A write fills the spare slot, and then replaces the head and empties the other slot in one commit. */
#ifndef PLAZA_ACCOUNTS_STORE_BLOB_H
#define PLAZA_ACCOUNTS_STORE_BLOB_H

#include "server/accounts/store/store.h"

enum { PLAZA_MAX_BLOB_KEY = 127 };

typedef enum plaza_blob_activity { PLAZA_BLOB_IDLE, PLAZA_BLOB_READING, PLAZA_BLOB_WRITING } plaza_blob_activity;

/* What a server's blobs share. Only a few large jobs are under way at a time. */
typedef struct plaza_blob_channel {
    plaza_store *store;
    uint32_t large_jobs;
} plaza_blob_channel;

typedef struct plaza_blob {
    plaza_blob_channel *channel;
    char key[PLAZA_MAX_BLOB_KEY + 1];
    uint32_t keep_s;

    plaza_blob_activity activity;
    /* Of the last job. PLAZA_ERR_STORE is retried, and any other failure ends a read. */
    plaza_error trouble;
    uint8_t *data; /* From malloc. After a read it is the caller's to take, and NULL if nothing is stored. */
    size_t size;

    uint8_t slot;                    /* The slot of the stored value. */
    uint32_t stored_parts;           /* The number of parts of the stored value. */
    uint32_t next_part;              /* The next part to transfer. */
    bool waiting, is_large, stopped; /* A job is under way; it counts toward the channel's limit; no other follows. */
    int64_t retry_us;
    plaza_job_queue completions;
} plaza_blob;

/* Begins a read, which must precede any write. With a `keep_s` of 0, written values never expire. */
void plaza_blob_open(plaza_blob *blob, plaza_blob_channel *channel, const char *key, uint32_t keep_s);

/* If the blob was not idle, the store may only be destroyed afterwards. */
void plaza_blob_close(plaza_blob *blob);

/* The blob must be idle. Takes over the data, which is from malloc. A size of 0 deletes the value. */
void plaza_blob_write(plaza_blob *blob, uint8_t *data, size_t size);

/* The blob becomes idle once its current job is over. That job may still complete a write. */
void plaza_blob_stop(plaza_blob *blob);

/* The caller advances the store. */
void plaza_blob_advance(plaza_blob *blob, int64_t now_us);

#endif
