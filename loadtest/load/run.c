#include "loadtest/load/run.h"

#include <time.h>
#include <unistd.h>

#include "loadtest/load/bots.h"
#include "loadtest/load/observer.h"
#include "loadtest/load/target.h"
#include "loadtest/network/network.h"
#include "server/shell/ticker.h"
#include "sim/base/alloc.h"

enum {
    COMINGS_PER_SECOND = 1000, /* And goings, at the start and the end of a run. */
    SETTLE_US = 5000000,       /* For the views to settle, and for traced clients to get ready. */
    JOIN_PATIENCE_US = 60000000,
    LATE_STEP_US = 20000,
    BOTS_PER_SOCKET = 4, /* Many more would spread unevenly over the server's hosts. */
    SPARE_DESCRIPTORS = 64,
};
#define CHURN_PER_SECOND 0.02
#define TOLERATED_LATENESS 0.02 /* Of the measured time. */

typedef struct run {
    const plaza_plan *plan;
    const volatile sig_atomic_t *interrupted;
    plaza_trace trace;
    plaza_target target;
    plaza_cast cast;
    plaza_bots *bots;
    plaza_observer *observers; /* The walking ones, or else one for each traced person. */
    uint32_t bot_count, observer_count, observers_started;
    int64_t now_us, elapsed_us, progress_us;
    int64_t start_us, lead_us; /* Of the measurement, and how long before its first row a traced client connects. */
    plaza_random random;
    plaza_score score;
    plaza_error trouble;
} run;

static bool can_go_on(const run *self) {
    return self->trouble.status == PLAZA_OK && self->cast.fatal.status == PLAZA_OK && !*self->interrupted;
}

/* On a terminal one line is rewritten; elsewhere a line is added now and then. */
static void show_progress(run *self, const char *stage, double done, double total, const char *unit) {
    if (self->plan->quiet || plaza_now_us() < self->progress_us) return;
    bool terminal = isatty(STDERR_FILENO);
    self->progress_us = plaza_now_us() + (terminal ? 200000 : 5000000);
    const plaza_tally *tally = &self->cast.tally;
    fprintf(stderr, "%s%s: %.0f of %.0f %s; %u inside, %llu lost%s", terminal ? "\r\033[K" : "", stage, done, total,
            unit, tally->inside, (unsigned long long)tally->disconnects + tally->failed_joins, terminal ? "\r" : "\n");
}

static void start_traced(run *self) {
    while (self->observers_started < self->trace.count) {
        const plaza_traced *traced = &self->trace.people[self->observers_started];
        if (self->now_us < self->start_us + traced->waypoints[0].time_us - self->lead_us) break;
        plaza_observer_join(&self->observers[self->observers_started++], &self->cast, &self->target, traced,
                            self->start_us, self->now_us);
    }
}

static void step(run *self) {
    plaza_target_step(&self->target, &self->trouble);
    self->elapsed_us = self->target.now_us - self->now_us;
    self->now_us = self->target.now_us;
    for (uint32_t i = 0; i < self->observers_started; i++) {
        plaza_observer_step(&self->observers[i], &self->cast, &self->score, self->now_us);
    }
    plaza_bots_step(self->bots, self->now_us);
}

/* How many should have come, or gone, since a time. */
static uint32_t quota(const run *self, int64_t since_us, uint32_t most) {
    return (uint32_t)PLAZA_MIN((self->now_us - since_us) * COMINGS_PER_SECOND / 1000000 + 1, most);
}

static void join(run *self) {
    const plaza_tally *tally = &self->cast.tally;
    uint32_t clients = self->plan->clients, started = 0;
    int64_t began_us = self->now_us, advanced_us = self->now_us;
    while (can_go_on(self) && tally->joins + tally->failed_joins < clients) {
        for (; started < quota(self, began_us, clients); started++) {
            advanced_us = self->now_us;
            if (started < self->bot_count) {
                plaza_bots_join(self->bots, started);
            } else {
                plaza_observer_join(&self->observers[self->observers_started++], &self->cast, &self->target, NULL, 0,
                                    self->now_us);
            }
        }
        step(self);
        show_progress(self, "joining", (double)tally->joins, clients, "clients");
        if (self->now_us - advanced_us > JOIN_PATIENCE_US) {
            plaza_error_set(&self->trouble, PLAZA_ERR_TIMEOUT, "after a minute, only %u of %u clients were inside",
                            tally->inside, clients);
        }
    }
}

static void settle(run *self) {
    const plaza_plan *plan = self->plan;
    self->lead_us = SETTLE_US + (int64_t)((plan->latency_ms + plan->jitter_ms) * 1000) * 20;
    self->start_us = self->now_us + self->lead_us;
    while (can_go_on(self) && self->now_us < self->start_us) {
        start_traced(self);
        step(self);
        show_progress(self, "settling", (double)(self->now_us - self->start_us + self->lead_us) * 1e-6,
                      (double)self->lead_us * 1e-6, "s");
    }
}

static void churn(run *self, double *owed) {
    if (self->plan->scenario != PLAZA_CHURN || self->bot_count == 0) return;
    *owed += CHURN_PER_SECOND * self->plan->clients * (double)self->elapsed_us * 1e-6;
    while (*owed >= 1) {
        uint32_t index = plaza_random_below(&self->random, self->bot_count);
        if (!plaza_bots_is_inside(self->bots, index)) return; /* Another is picked on the next step. */
        plaza_bots_leave(self->bots, index);
        *owed -= 1;
    }
}

static double ratio(plaza_ratio value, double scale) {
    return value.whole > 0 ? value.part / value.whole * scale : NAN;
}

static void report_motion(const run *self, plaza_report *report) {
    const plaza_score *score = &self->score;
    report->visible_mean = ratio(score->visible, 1);
    report->in_range_mean = ratio(score->in_range, 1);
    report->missing_percent = score->frames ? fmax(ratio(score->missing, 100), 0) : NAN;
    report->named_percent = ratio(score->named, 100);
    report->live_error_cm_mean = ratio(score->live_error_cm, 1);
    report->pops = score->frames ? (double)score->pops : NAN;
    report->late_frames_percent = ratio((plaza_ratio){(double)score->late_frames, (double)score->frames}, 100);
    if (self->plan->playback == PLAZA_PLAYBACK_LIVE) return;
    report->path_error_cm_mean = plaza_histogram_mean(&score->path_error_cm);
    report->path_error_cm_p95 = plaza_histogram_quantile(&score->path_error_cm, 0.95);
    report->path_error_cm_p99 = plaza_histogram_quantile(&score->path_error_cm, 0.99);
    report->far_path_error_cm_p95 = plaza_histogram_quantile(&score->far_path_error_cm, 0.95);
    report->delay_ms_mean = ratio(score->delay_ms, 1);
    report->stalled_percent = ratio(score->stalled, 100);
}

static void measure(run *self, plaza_report *report) {
    const plaza_plan *plan = self->plan;
    const plaza_tally *tally = &self->cast.tally;
    double duration_s = plan->duration_s > 0 ? plan->duration_s : (double)self->trace.duration_us * 1e-6;
    double seconds = 0, client_seconds = 0, late_seconds = 0, owed = 0;
    uint64_t snapshots = tally->snapshots, down = plaza_network_bytes(PLAZA_DOWN), up = plaza_network_bytes(PLAZA_UP);
    clock_t cpu = clock();
    self->score = (plaza_score){0};
    plaza_target_begin_measuring(&self->target);
    plaza_bots_set_returning(self->bots, true);
    while (can_go_on(self) && seconds < duration_s && (tally->active || self->observers_started < self->trace.count)) {
        plaza_network_set_outage(seconds >= plan->outage_start_s && seconds < plan->outage_start_s + plan->outage_s);
        start_traced(self);
        churn(self, &owed);
        step(self);
        seconds = (double)(self->now_us - self->start_us) * 1e-6;
        client_seconds += tally->inside * (double)self->elapsed_us * 1e-6;
        if (self->target.late_us > LATE_STEP_US) late_seconds += (double)self->target.late_us * 1e-6;
        show_progress(self, "measuring", seconds, duration_s, "s");
    }
    plaza_bots_set_returning(self->bots, false);
    plaza_network_set_outage(false);

    plaza_server_cost cost = plaza_target_end_measuring(&self->target);
    report->server_cores = cost.cores;
    report->server_rss_mb = cost.rss_mb;
    report->tick_ms_p99 = cost.tick_ms_p99;
    report->duration_s = seconds;
    report->down_bytes_per_s = (double)(plaza_network_bytes(PLAZA_DOWN) - down) / client_seconds;
    report->up_bytes_per_s = (double)(plaza_network_bytes(PLAZA_UP) - up) / client_seconds;
    double expected = client_seconds * 1000 / self->cast.server.snapshot_interval_ms;
    report->snapshots_received_percent = 100 * (double)(tally->snapshots - snapshots) / expected;
    /* Faults that were asked for may cost any share, and so may a trace's short stays. A short run counts too few. */
    bool faultless =
        plan->loss_percent == 0 && plan->jitter_ms == 0 && !plan->bandwidth && !*plan->outage && !*plan->trace;
    if (expected >= 2 * fmax(tally->peak_inside, 1)) report->least_received_percent = 1;
    if (faultless && expected >= 1000 && seconds >= 5) report->least_received_percent = 99;
    report->interrupted = *self->interrupted;
    if (!plan->is_virtual) report->generator_cores = (double)(clock() - cpu) / CLOCKS_PER_SEC / seconds;
    report->generator_saturated =
        late_seconds > TOLERATED_LATENESS * fmax(seconds, 10) || report->generator_cores > 0.95;
    report_motion(self, report);
}

static void leave(run *self) {
    int64_t began_us = self->now_us;
    for (uint32_t i = 0; i < self->observers_started; i++) plaza_observer_leave(&self->observers[i], &self->cast);
    for (uint32_t asked = 0; self->cast.tally.active && self->trouble.status == PLAZA_OK;) {
        for (; asked < quota(self, began_us, self->bot_count); asked++) plaza_bots_leave(self->bots, asked);
        step(self);
        show_progress(self, "leaving", asked, self->bot_count, "bots");
    }
    if (!self->plan->quiet && isatty(STDERR_FILENO)) fputs("\r\033[K", stderr);
}

static plaza_status count_bots_per_socket(const run *self, uint32_t *count, plaza_error *error) {
    *count = self->plan->bandwidth ? 1 : BOTS_PER_SOCKET; /* A link's capacity is not to be shared. */
    if (self->plan->is_virtual) return PLAZA_OK;
    uint32_t limit = plaza_raise_descriptor_limit();
    uint32_t sockets = limit - PLAZA_MIN(limit / 2, SPARE_DESCRIPTORS + self->observer_count);
    uint32_t needed = (self->bot_count + sockets - 1) / sockets;
    if (needed > 1 && self->plan->bandwidth) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "--bandwidth needs a socket for each client, but ulimit -n is %u",
                          limit);
    }
    *count = PLAZA_MAX(*count, needed);
    return PLAZA_OK;
}

static plaza_status prepare(run *self, plaza_error *error) {
    const plaza_plan *plan = self->plan;
    plaza_status status = *plan->trace ? plaza_trace_load(plan->trace, &self->trace, error) : PLAZA_OK;
    if (status != PLAZA_OK) return status;
    self->bot_count = plan->clients - plan->observers;
    self->observer_count = plan->observers + self->trace.count;
    uint32_t per_socket = 0, places = plan->clients + plan->clients / 16 + self->trace.count;
    status = count_bots_per_socket(self, &per_socket, error);
    if (status == PLAZA_OK) status = plaza_target_start(&self->target, plan, places, error);
    if (status != PLAZA_OK) return status;
    self->observers = plaza_alloc(NULL, self->observer_count, sizeof *self->observers);
    if (!plaza_cast_init(&self->cast, plan, &self->trace) || !self->observers) return PLAZA_OUT_OF_MEMORY(error);
    self->bots = plaza_bots_create(&self->cast, &self->target, self->bot_count, per_socket);
    return self->cast.fatal.status;
}

static void report_clients(const run *self, plaza_report *report) {
    const plaza_tally *tally = &self->cast.tally;
    report->clients_connected = tally->peak_inside;
    report->joins = (double)tally->joins;
    report->failed_joins = (double)tally->failed_joins;
    report->disconnects = (double)tally->disconnects;
    report->interruptions = (double)tally->interruptions;
    report->corrections = (double)tally->corrections;
    report->falls_through = (double)tally->falls;
    report->trigger_events = (double)tally->zone_events;
    report->unpaired_trigger_events = (double)tally->unpaired_events;
    report->first_failure = tally->first_failure;
    report->server = self->cast.server;
    report->park = self->cast.park;
}

static void perform(run *self, plaza_report *report) {
    join(self);
    if (self->cast.tally.inside || self->trace.count) settle(self);
    if (can_go_on(self) && (self->cast.tally.inside || self->trace.count)) {
        measure(self, report);
    } else if (*self->interrupted) {
        plaza_error_set(&self->trouble, PLAZA_ERR_STATE, "interrupted before the measurement began");
    }
    leave(self);
    report_clients(self, report);
}

plaza_status plaza_run(const plaza_plan *plan, const volatile sig_atomic_t *interrupted, plaza_report *report,
                       plaza_error *error) {
#define UNKNOWN(name) .name = NAN,
    *report = (plaza_report){PLAZA_REPORT_FIGURES(UNKNOWN)};
#undef UNKNOWN
    run *self = plaza_alloc(NULL, 1, sizeof *self);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    self->plan = plan;
    self->interrupted = interrupted;
    self->random.state = plan->seed;
    plaza_status status = prepare(self, error);
    if (status == PLAZA_OK) perform(self, report);
    if (self->cast.fatal.status != PLAZA_OK) {
        status = PLAZA_FAIL(error, self->cast.fatal.status, "%s", self->cast.fatal.message);
    }

    for (uint32_t i = 0; i < self->observers_started; i++) plaza_observer_release(&self->observers[i]);
    plaza_bots_destroy(self->bots);
    plaza_target_stop(&self->target, self->trouble.status == PLAZA_OK ? &self->trouble : NULL);
    report->trouble = self->trouble;
    plaza_cast_release(&self->cast);
    plaza_trace_release(&self->trace);
    plaza_free(NULL, self->observers);
    plaza_free(NULL, self);
    return status;
}
