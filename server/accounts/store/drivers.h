/* The two kinds of storage. docs/storage.md describes their formats. Opening one blocks, and checks that it can be
 * used: one with a newer format is refused with PLAZA_ERR_VERSION, untouched. */
#ifndef PLAZA_ACCOUNTS_STORE_DRIVERS_H
#define PLAZA_ACCOUNTS_STORE_DRIVERS_H

#include "server/accounts/store/store.h"

/* The ways in which a Redis can lose a write that it has acknowledged: four settings, and a failover under Sentinel. */
#define PLAZA_REDIS_RISKS "appendonly,appendfsync,no-appendfsync-on-rewrite,maxmemory-policy,failover"

typedef struct plaza_store_config {
    /* The path of an SQLite file, ":memory:", or a URL as redis_url.h has it. */
    const char *address;
    bool lazy;               /* An SQLite file that is missing is not made until something is written. */
    int64_t (*unix_s)(void); /* By which SQLite expires documents. */
    uint32_t replicas;       /* Of Redis, that must have a write before it counts as stored. */
    /* A server's id in its fleet, or NULL. Once that has lost its lease, committing and publishing fail. */
    const char *lessee;
    const char *fleet_address;  /* The Redis that has the lease, or NULL if it is this one. */
    const char *accepted_risks; /* Those of PLAZA_REDIS_RISKS that are no reason to refuse a Redis, or NULL. */
    /* It is for a server, which keeps accounts at hand and would not hear of another's changes. So only one server, or
     * one fleet, can have the store open in this way. On Redis, that needs plaza_store_start_upkeep. */
    bool exclusive;
    bool has_outbox; /* Opening checks that the outbox can be used. */
} plaza_store_config;

/* What opening has found out, for the log. Neither text holds a password. */
typedef struct plaza_store_notes {
    char name[300];    /* Such as "SQLite at plaza.db" or "Redis at 127.0.0.1:6379". */
    char warning[300]; /* Why acknowledged writes might not last, or "". */
} plaza_store_notes;

plaza_status plaza_store_open_driver(const plaza_store_config *config, plaza_store_driver *driver,
                                     plaza_store_notes *notes, plaza_error *error);

#endif
