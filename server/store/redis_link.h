/* One blocking connection to Redis, which is dialled whenever it is needed. It is for a thread that may wait: hiredis's
 * asynchronous half has no time-outs, blocks on DNS all the same, and queues without bound. */
#ifndef PLAZA_REDIS_LINK_H
#define PLAZA_REDIS_LINK_H

#include <stdbool.h>

#include <hiredis.h>

#include "sim/base/status.h"

typedef struct plaza_redis_url {
    char host[256], user[128], password[512], prefix[64];
    int port, database;
} plaza_redis_url;

/* An error quotes nothing that could be a password. */
plaza_status plaza_redis_url_parse(const char *text, plaza_redis_url *url, plaza_error *error);

/* Zeroed but for the URL, it is not connected. */
typedef struct plaza_redis_link {
    plaza_redis_url url;
    redisContext *connection;
} plaza_redis_link;

/* Makes sure that there is a connection which has not been closed while it was idle. */
plaza_status plaza_redis_connect(plaza_redis_link *link, plaza_error *error);
void plaza_redis_hang_up(plaza_redis_link *link);

/* On a link that is connected. `sizes` may be NULL for texts. The caller frees any `reply` with freeReplyObject.
 * PLAZA_ERR_STORE is Redis's refusal, which is a reply too. After PLAZA_ERR_TIMEOUT the link is not
 * connected, and the command may have been run. */
plaza_status plaza_redis_command(plaza_redis_link *link, size_t count, const char **arguments, const size_t *sizes,
                                 redisReply **reply, plaza_error *error);

/* Sets the error to "Redis at HOST:PORT: ...", and returns the status. */
PLAZA_PRINTF(4)
plaza_status plaza_redis_fail(const plaza_redis_link *link, plaza_error *error, plaza_status status, const char *format,
                              ...);

#endif
