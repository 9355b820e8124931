/* One blocking connection to Redis, which is dialled whenever it is needed. It is for a thread that may wait: hiredis's
 * asynchronous half has no time-outs, blocks on DNS all the same, and queues without bound. */
#ifndef PLAZA_ACCOUNTS_STORE_REDIS_CONNECTION_H
#define PLAZA_ACCOUNTS_STORE_REDIS_CONNECTION_H

#include <string.h>
#include <time.h>

#include <hiredis.h>

#include "server/accounts/store/driver.h"

enum { PLAZA_MAX_SENTINELS = 8 };

typedef struct plaza_redis_address {
    char host[256];
    int port;
} plaza_redis_address;

typedef struct plaza_redis_url {
    plaza_redis_address server; /* Under Sentinel, it is the master as last named. */
    char user[128], password[512], prefix[64], master[64];
    int database, sentinel_count;
    plaza_redis_address sentinels[PLAZA_MAX_SENTINELS];
} plaza_redis_url;

/* In redis_url.c. An error quotes nothing that could be a password. The forms are:
 *     redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE][?prefix=TEXT]
 *     redis+sentinel://[[USER]:PASSWORD@]HOST[:PORT][,HOST[:PORT]].../MASTER[/DATABASE][?prefix=TEXT] */
plaza_status plaza_redis_url_parse(const char *text, plaza_redis_url *url, plaza_error *error);

/* Zeroed but for the URL, it is not connected. */
typedef struct plaza_redis_connection {
    plaza_redis_url url;
    redisContext *connection;
    time_t located_s; /* When the sentinels last named the master. */
} plaza_redis_connection;

/* Connects, unless a connection is still open. Under Sentinel, it follows the master with a lag of a second at most,
 * provided that a sentinel answers. */
plaza_status plaza_redis_connect(plaza_redis_connection *redis, plaza_error *error);
void plaza_redis_disconnect(plaza_redis_connection *redis);

/* Needs a connection. `sizes` may be NULL for texts. The caller frees any `reply` with freeReplyObject. PLAZA_ERR_STORE
 * is an error reply. After PLAZA_ERR_TIMEOUT the connection is closed, and the command may have run. */
plaza_status plaza_redis_command(plaza_redis_connection *redis, size_t count, const char **arguments,
                                 const size_t *sizes, redisReply **reply, plaza_error *error);

/* In redis_check.c. Refuses a connected Redis that is a replica, a sentinel or a cluster node, or has a setting that
 * can lose an acknowledged write and is not in `accepted`. Accepted and unknown risks go into the notes' warning. Under
 * Sentinel it raises `replicas` from 0 to 1, unless a failover is accepted. */
plaza_status plaza_redis_check(plaza_redis_connection *redis, const char *accepted, uint32_t *replicas,
                               plaza_store_notes *notes, plaza_error *error);

typedef struct plaza_redis_script {
    const char *text;
    char digest[41];
} plaza_redis_script;

/* Connects, and finds the digest. */
plaza_status plaza_redis_load(plaza_redis_connection *redis, plaza_redis_script *script, plaza_error *error);

/* As plaza_redis_command. It fills in the first two arguments, and sends the text if Redis has forgotten it. */
plaza_status plaza_redis_evaluate(plaza_redis_connection *redis, const plaza_redis_script *script, size_t count,
                                  const char **arguments, size_t *sizes, redisReply **reply, plaza_error *error);

static inline bool plaza_redis_refuses_with(const redisReply *reply, const char *word) {
    return reply && reply->type == REDIS_REPLY_ERROR && reply->str && strncmp(reply->str, word, strlen(word)) == 0;
}

/* Sets the error to "Redis at HOST:PORT: ...", and returns the status. */
PLAZA_PRINTF(4)
plaza_status plaza_redis_fail(const plaza_redis_connection *redis, plaza_error *error, plaza_status status,
                              const char *format, ...);

#endif
