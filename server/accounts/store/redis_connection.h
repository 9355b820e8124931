/* One blocking connection to Redis, which is dialled whenever it is needed. It is for a thread that may wait: hiredis's
 * asynchronous half has no time-outs, blocks on DNS all the same, and queues without bound. */
#ifndef PLAZA_ACCOUNTS_STORE_REDIS_CONNECTION_H
#define PLAZA_ACCOUNTS_STORE_REDIS_CONNECTION_H

#include <stdbool.h>
#include <string.h>
#include <time.h>

#include <hiredis.h>

#include "server/accounts/store/redis_url.h"
#include "sim/base/status.h"

/* Zeroed but for the URL, it is not connected. */
typedef struct plaza_redis_connection {
    plaza_redis_url url;
    redisContext *connection;
    time_t located_s; /* When the sentinels last named the master. */
} plaza_redis_connection;

/* Makes sure that there is a connection which has not been closed while it was idle. Under Sentinel, it is to
 * the one that was the master a second ago at most, as far as any sentinel answers. */
plaza_status plaza_redis_connect(plaza_redis_connection *redis, plaza_error *error);
void plaza_redis_disconnect(plaza_redis_connection *redis);

/* On a link that is connected. `sizes` may be NULL for texts. The caller frees any `reply` with freeReplyObject.
 * PLAZA_ERR_STORE is Redis's refusal, which is a reply too. After PLAZA_ERR_TIMEOUT the link is not
 * connected, and the command may have been run. */
plaza_status plaza_redis_command(plaza_redis_connection *redis, size_t count, const char **arguments,
                                 const size_t *sizes, redisReply **reply, plaza_error *error);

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
