/* Takes a server's events to the stream, in order. They wait in memory while the stream cannot take them.
 *
 * The event of a transaction is also in the store's outbox, where its commit has put it, and is deleted from there once
 * the stream has it. Whatever stays in the outbox, since its server has died or had no room for it, is claimed and
 * published by any server on that store. So such an event arrives at least once. Any other that is dropped is counted.
 *
 * A killed server cannot count, and an exact count would take a sync for each event. So from its first tick to its stop
 * a server keeps a backlog record in the outbox, and renews it every second: the last event that the stream has taken,
 * and how many are only in memory if the stream is a second or more behind. Whoever claims a record that is no longer
 * renewed reports a gap after that event, and counts that many as lost.
 *
 * Times are microseconds on a steady clock. */
#ifndef PLAZA_ACCOUNTS_STORE_PUBLISHER_H
#define PLAZA_ACCOUNTS_STORE_PUBLISHER_H

#include "server/accounts/store/store.h"
#include "server/base/log.h"

enum {
    PLAZA_MAX_EVENT_ID = 47,
    PLAZA_MAX_WAITING_EVENT_BYTES = 32 << 20,
    PLAZA_MAX_OUTBOX = 1000000, /* Events, beyond which no transaction should add to the outbox. */
};

typedef struct plaza_publisher plaza_publisher;

/* Borrows the stores, and exchanges only with `stream`. Lost events are logged once a second at most, and when the
 * publisher is destroyed. NULL when out of memory. */
plaza_publisher *plaza_publisher_create(plaza_store *store, plaza_store *stream, const char *server_id,
                                        const plaza_logger *logger);

/* Waits for the stream's present call, and publishes nothing after it. The events that are then only in memory are
 * lost. Accepts NULL. */
void plaza_publisher_stop(plaza_publisher *publisher);

/* Stops the publisher, and logs the events that are lost. Waits for the store to take their number as the backlog
 * record, or to delete the record if there are none. Afterwards the stores may only be destroyed. Accepts NULL. */
void plaza_publisher_destroy(plaza_publisher *publisher);

/* Takes over the text, which is from malloc, or NULL for an event that there was no memory for. The id is read
 * only if there is a text. */
void plaza_publisher_add(plaza_publisher *publisher, const char *id, char *text, bool in_outbox);

/* While this server has no lease, waiting and new events are dropped. The stream refuses them too, but only until the
 * server has rejoined its fleet. Accepts NULL. */
void plaza_publisher_fence(plaza_publisher *publisher, bool fenced);

/* Once a tick. Accepts NULL. */
void plaza_publisher_advance(plaza_publisher *publisher, int64_t now_us);

/* Whether an event has yet to reach the stream, or to leave the outbox. Accepts NULL. */
bool plaza_publisher_is_busy(const plaza_publisher *publisher);

typedef struct plaza_publisher_stats {
    uint64_t published, lost;
    uint64_t lost_by_others; /* From the backlog records that have been claimed. */
    uint64_t gaps;           /* The number of those records. */
    uint64_t recovered;      /* Claimed from the outbox. */
    uint64_t waiting;        /* In memory now. */
    uint64_t only_in_memory; /* Waiting events that are not in the outbox. */
    uint64_t outbox_size;    /* Of all the store's servers, about a second ago. */
} plaza_publisher_stats;

/* All are 0 for NULL. */
plaza_publisher_stats plaza_publisher_get_stats(const plaza_publisher *publisher);

#endif
