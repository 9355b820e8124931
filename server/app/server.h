/* A whole server, without a loop, a clock or a socket of its own, so that it also runs on the virtual network. */
#ifndef PLAZA_APP_SERVER_H
#define PLAZA_APP_SERVER_H

#include "server/accounts/store/driver.h"
#include "server/app/body_trace.h"
#include "server/app/load_shedder.h"
#include "server/app/settings.h"
#include "server/fleet/fleet.h"
#include "server/session/receive.h"
#include "sim/base/histogram.h"

typedef struct plaza_stores {
    plaza_store *store, *stream; /* `stream` may be NULL. */
    plaza_store_notes store_notes, stream_notes;
} plaza_stores;

/* In stores.c. `server_id` is NULL outside a fleet. After a failure there is nothing to close. */
plaza_status plaza_open_stores(const plaza_settings *settings, const char *server_id, plaza_stores *stores,
                               plaza_error *error);

/* A store in memory and without a thread, for a check of the rules or a simulation. */
plaza_status plaza_open_scratch_store(int64_t (*unix_s)(void), plaza_store **out, plaza_error *error);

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
    plaza_worker *worker;       /* With NULL, tasks run in the tick, which keeps a simulation repeatable. */
    plaza_load_shedder shedder;
    plaza_body_trace body_trace;
    bool store_failing, stream_failing;
    struct plaza_period { /* Since the last line of statistics. */
        int64_t start_us;
        double cpu_s;
        plaza_counters counters;
        plaza_histogram ticks_ms;
    } period;
} plaza_server;

/* The server must not move, and the settings and the catalog must outlive it. The runtime gives the clocks and the
 * log's level. Whatever this returns, plaza_server_close must follow. */
plaza_status plaza_server_open(plaza_server *server, const plaza_settings *settings, plaza_catalog *catalog,
                               const plaza_keyring *keyring, plaza_runtime runtime, plaza_error *error);

/* Call it after adding the transports, the stores and any worker, which the server then owns. It blocks. */
plaza_status plaza_server_start(plaza_server *server, plaza_error *error);

/* Accepts a zeroed server. */
void plaza_server_close(plaza_server *server);

/* In tick.c. Call it every PLAZA_TICK_US. */
void plaza_server_tick(plaza_server *server);

/* Records the time of a tick, adjusts load shedding, and logs when a store begins or ceases to fail. */
void plaza_server_measure_tick(plaza_server *server, int64_t start_us);

void plaza_server_log_stats(plaza_server *server);

#endif
