/* The server under load, and the time in which the run takes place: real, or virtual. */
#ifndef PLAZA_TARGET_H
#define PLAZA_TARGET_H

#include <time.h>

#include <plaza/transport.h>

#include "loadtest/load/plan.h"
#include "loadtest/network/virtual_server.h"
#include "loadtest/process/child.h"
#include "server/session/ticket.h"

/* NaN where unknown. */
typedef struct plaza_server_cost {
    double rss_mb, tick_ms_p99;
} plaza_server_cost;

typedef struct plaza_target {
    const plaza_plan *plan;
    plaza_option_text address; /* IP:PORT, for ENet. */
    plaza_option_text url;     /* In place of `address`, for WebSocket. */
    bool has_network;
    int64_t epoch_us, now_us, planned_us;
    int64_t late_us; /* How much later than planned the current step began. */

    plaza_keyring keyring;
    plaza_option_text trusted_keys; /* As plaza_enet_open takes them. */

    plaza_park *park;
    plaza_virtual_server virtual_server;
    clock_t virtual_work;

    plaza_child child;
    plaza_option_text scratch;    /* The folder of the server's store and trace, or "". */
    plaza_option_text body_trace; /* The file in which the server traces its bodies, or "". */
    int64_t listened_us;
} plaza_target;

/* The target must not be moved in memory. Whatever this returns, plaza_target_stop must follow. */
plaza_status plaza_target_start(plaza_target *target, const plaza_plan *plan, uint32_t places, plaza_error *error);

/* Fails if a server of the tool's own did not end cleanly. */
plaza_status plaza_target_stop(plaza_target *target, plaza_error *error);

/* Mints a ticket for the person with this serial. It is "" unless the plan has ticket keys. */
plaza_status plaza_target_mint(const plaza_target *target, uint32_t serial, char ticket[PLAZA_MAX_TICKET + 1],
                               plaza_error *error);

/* Opens one of the SDK's public transports, for one client. */
plaza_status plaza_target_dial(const plaza_target *target, plaza_transport *transport, plaza_error *error);

/* Sleeps until `idle_until_us`, or only for a millisecond if the network holds messages back. */
void plaza_target_wait(plaza_target *target, int64_t idle_until_us);

/* Moves on to the present, or by a virtual millisecond. Fails if a server of the tool's own has died. */
plaza_status plaza_target_step(plaza_target *target, plaza_error *error);

/* The server's CPU time so far, or NaN if unknown. */
double plaza_target_cpu_seconds(const plaza_target *target);

void plaza_target_begin_measuring(plaza_target *target);
plaza_server_cost plaza_target_end_measuring(plaza_target *target);

#endif
