/*     redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE][?prefix=TEXT]
 *     redis+sentinel://[[USER]:PASSWORD@]HOST[:PORT][,HOST[:PORT]].../MASTER[/DATABASE][?prefix=TEXT] */
#ifndef PLAZA_ACCOUNTS_STORE_REDIS_URL_H
#define PLAZA_ACCOUNTS_STORE_REDIS_URL_H

#include <plaza/base.h>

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

/* An error quotes nothing that could be a password. */
plaza_status plaza_redis_url_parse(const char *text, plaza_redis_url *url, plaza_error *error);

#endif
