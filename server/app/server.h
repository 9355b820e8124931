/* A whole server, without a loop, a clock or a socket of its own. So the same one runs on the virtual network. */
#ifndef PLAZA_APP_SERVER_H
#define PLAZA_APP_SERVER_H

#include "server/app/load_shedder.h"
#include "server/app/stores.h"
#include "server/fleet/fleet.h"
#include "server/session/receive.h"
#include "sim/base/histogram.h"

typedef struct plaza_server {
    const plaza_settings *settings;
    plaza_catalog *catalog;
    plaza_hex id;
    plaza_runtime runtime;
    plaza_net net;
    plaza_session_context context;
    plaza_receiver receiver;
    plaza_fleet fleet;
    plaza_stores stores;
    plaza_publisher *publisher; /* NULL without a stream. */
    plaza_worker *worker;       /* NULL does its work in the tick, which keeps a simulation repeatable. */
    plaza_load_shedder shedder;
    bool store_troubled, stream_troubled;
    struct plaza_period { /* Since the last line of statistics. */
        int64_t start_us;
        double cpu_s;
        plaza_counters counters;
        plaza_histogram ticks_ms;
    } period;
} plaza_server;

/* It must stay where it is, and the settings and the catalog must outlive it. The runtime gives the clocks and the
 * log's level. Whatever this returns, plaza_server_close must follow. */
plaza_status plaza_server_open(plaza_server *server, const plaza_settings *settings, plaza_catalog *catalog,
                               const plaza_keyring *keyring, plaza_runtime runtime, plaza_error *error);

/* Once the caller has added the transports, the stores and any worker, which the server then owns. It blocks. */
plaza_status plaza_server_start(plaza_server *server, plaza_error *error);

/* Accepts a zeroed one. */
void plaza_server_close(plaza_server *server);

/* Counts a tick that began at this time, sheds load or takes that back, and logs a store that has begun to fail. */
void plaza_server_measure_tick(plaza_server *server, int64_t start_us);

void plaza_server_log_stats(plaza_server *server);

#endif
