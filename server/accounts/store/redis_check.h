/* Finds out, before anything is entrusted to a Redis, whether it can take writes and whether it keeps them. */
#ifndef PLAZA_ACCOUNTS_STORE_REDIS_CHECK_H
#define PLAZA_ACCOUNTS_STORE_REDIS_CHECK_H

#include "server/accounts/store/driver.h"
#include "server/accounts/store/redis_connection.h"

/* On a link that is connected. It refuses a replica, a sentinel, a node of a cluster, and any setting that can lose an
 * acknowledged write unless `accepted` names it. Risks that are accepted or unknown go into the notes' warning.
 * Under Sentinel it raises `replicas` from 0 to 1, unless a failover is accepted. */
plaza_status plaza_redis_check(plaza_redis_connection *redis, const char *accepted, uint32_t *replicas,
                               plaza_store_notes *notes, plaza_error *error);

#endif
