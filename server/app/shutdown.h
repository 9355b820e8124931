/* Graceful shutdown. A single server tells its clients and saves its rooms; a fleet's server moves its rooms. */
#ifndef PLAZA_APP_SHUTDOWN_H
#define PLAZA_APP_SHUTDOWN_H

#include "server/app/server.h"

typedef struct plaza_shutdown {
    plaza_server *server;
    int64_t last_save_us, deadline_us;
    int64_t linger_until_us; /* Ends the wait for clients and stores. INT64_MAX while rooms are moving. */
    uint64_t dropped_events_before;
} plaza_shutdown;

plaza_shutdown plaza_shutdown_begin(plaza_server *server, uint32_t longest_s);

/* Call it after each tick. Returns whether the server should exit now. */
bool plaza_shutdown_advance(plaza_shutdown *shutdown);

/* Fails if exiting now loses anything, and says what. */
plaza_status plaza_shutdown_check(const plaza_shutdown *shutdown, plaza_error *error);

#endif
