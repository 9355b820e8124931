/* Keeps the bans in the store, and a copy of them in memory that follows what any server writes there.
 *
 * The bans are spread over 64 documents, so that a change rewrites few of them. The index is one more document, with
 * a hash of each. It is all that has to be polled, and every change writes it, which puts the changes in one order. */
#ifndef PLAZA_SESSION_BAN_STORE_H
#define PLAZA_SESSION_BAN_STORE_H

#include "server/accounts/store/store.h"
#include "server/session/bans.h"

enum { PLAZA_BAN_SHARDS = 64, PLAZA_BAN_POLL_US = 200000 };

/* The caller's, and it must stay where it is until it is done. */
typedef struct plaza_ban_edit {
    struct plaza_ban_edit *next;
    plaza_ban ban;
    bool lifts; /* Then only the ban's kind and `whom` count. */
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
        uint64_t hash, indexed_hash; /* Of what `bans` has from it, and of what the store has. 0 is an empty one. */
    } shards[PLAZA_BAN_SHARDS];

    plaza_ban_edit *first_edit, *last_edit;
    plaza_bans edited;
    uint32_t committing; /* So many of the first edits are in the job, and would leave `edited`. */
    bool waiting;        /* For the one job that is under way. */
    bool loaded;         /* `bans` has been whole at some time. Until then nobody can be let in. */
} plaza_ban_store;

/* The store must not be exchanged once this has been released. */
void plaza_ban_store_init(plaza_ban_store *self, plaza_store *store);
void plaza_ban_store_release(plaza_ban_store *self);

void plaza_ban_store_submit(plaza_ban_store *self, plaza_ban_edit *edit);

/* Returns whether `bans` has changed. */
bool plaza_ban_store_advance(plaza_ban_store *self, int64_t now_us, int64_t now_s);

#endif
