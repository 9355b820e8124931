/* Which pages may connect. `origins` is the setting. */
#ifndef PLAZA_NET_WEBSOCKET_ORIGINS_H
#define PLAZA_NET_WEBSOCKET_ORIGINS_H

#include <stdbool.h>

#include <plaza/base.h>

/* Refuses a list with an origin that no browser would send. */
plaza_status plaza_origins_check(const char *origins, plaza_error *error);

/* `origin` and `host` are the request's headers. */
bool plaza_origin_is_allowed(const char *origins, const char *origin, const char *host);

#endif
