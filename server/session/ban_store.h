/* Keeps the bans in the store, and a copy in memory that follows what any server writes there.
 *
 * The bans are sharded over 64 documents, so that a change rewrites little. The index is one more document, with a hash
 * of each shard. Only the index is polled, and every change writes it, which puts the changes in one order. */
#ifndef PLAZA_SESSION_BAN_STORE_H
#define PLAZA_SESSION_BAN_STORE_H

#include "server/accounts/store/store.h"
#include "server/session/bans.h"

enum { PLAZA_BAN_SHARDS = 64, PLAZA_BAN_POLL_US = 200000 };

/* Owned by the caller, who must not move or free it until `done` is set. */
typedef struct plaza_ban_edit {
    struct plaza_ban_edit *next;
    plaza_ban ban;
    bool lifts; /* Removes the ban with this kind and `whom`. */
    bool done;
    plaza_error outcome; /* A failure has changed nothing. */
} plaza_ban_edit;

typedef struct plaza_ban_store {
    plaza_bans bans;
    plaza_error trouble; /* Why the last job failed, or PLAZA_OK. */

    plaza_store *store;
    plaza_job_queue completions;
    int64_t poll_us;
    uint64_t index_version;
    struct plaza_ban_shard {
        uint64_t version;
        uint64_t hash, indexed_hash; /* Of the shard in `bans`, and of the shard in the store. 0 if it is empty. */
    } shards[PLAZA_BAN_SHARDS];

    plaza_ban_edit *first_edit, *last_edit;
    plaza_bans edited;
    uint32_t committing; /* How many of the first edits the job holds. `edited` is their result. */
    bool waiting;        /* A job is in the store. */
    bool loaded;         /* `bans` has been complete at some time. Until then nobody is admitted. */
} plaza_ban_store;

/* The store must not be advanced after the release. */
void plaza_ban_store_init(plaza_ban_store *self, plaza_store *store);
void plaza_ban_store_release(plaza_ban_store *self);

void plaza_ban_store_submit(plaza_ban_store *self, plaza_ban_edit *edit);

/* Returns whether `bans` has changed. */
bool plaza_ban_store_advance(plaza_ban_store *self, int64_t now_us, int64_t now_s);

#endif
