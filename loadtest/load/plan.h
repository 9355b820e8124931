/* What plaza-load has been asked to do. */
#ifndef PLAZA_PLAN_H
#define PLAZA_PLAN_H

#include "server/base/options.h"

typedef enum plaza_scenario {
    PLAZA_STROLL,
    PLAZA_HOTSPOT,
    PLAZA_IDLE,
    PLAZA_CHURN,
    PLAZA_CRUSH,
    PLAZA_FESTIVAL,
    PLAZA_MARKET,
    PLAZA_CONCERT,
    PLAZA_FAIR
} plaza_scenario;

typedef struct plaza_plan {
    plaza_option_text connect, park, rules, store, trace, outage, keys, audience, server_key, require, report, merge;
    plaza_option_text tls_cert, tls_key;
    bool spawn, is_virtual, find_capacity, websocket;
    uint32_t clients, observers; /* The observers are among the clients. Traced clients come on top. */
    double duration_s;           /* 0 for the trace's own. */
    uint32_t scenario, playback;
    uint32_t upload_hz, snapshot_hz, near_hz, max_visible, threads;
    uint32_t bot_threads; /* 0 for one on each core that the tool has. */
    bool far_crowd;
    double loss_percent, latency_ms, jitter_ms;
    uint32_t bandwidth;
    double outage_start_s, outage_s;
    uint32_t seed;
    bool json, quiet, help, version;
    bool configures_server; /* A flag was given that only a server of the tool's own can obey. */
} plaza_plan;

static inline bool plaza_plan_has_gameplay(const plaza_plan *plan) {
    return plan->scenario == PLAZA_FESTIVAL || plan->scenario == PLAZA_MARKET;
}

/* Whether the network may hold a message back. */
static inline bool plaza_plan_delays(const plaza_plan *plan) {
    return plan->latency_ms + plan->jitter_ms > 0 || plan->bandwidth ||
           (plan->websocket && (plan->loss_percent > 0 || *plan->outage));
}

/* The folder of this program, with `name` after it. */
plaza_status plaza_beside_program(const char *name, plaza_option_text path, plaza_error *error);

/* `arguments` omits the program's name. */
plaza_status plaza_plan_read(plaza_plan *plan, int count, char *const *arguments, plaza_error *error);

/* Sets the number of clients, and cuts the observers to what that number allows. */
void plaza_plan_resize(plaza_plan *plan, uint32_t clients);

void plaza_plan_print_help(FILE *out);

#endif
