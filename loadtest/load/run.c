#include "loadtest/load/run.h"

#include <unistd.h>

#include "loadtest/load/bot_threads.h"
#include "loadtest/load/metrics.h"
#include "loadtest/load/observer.h"
#include "server/base/ticker.h"
#include "sim/base/alloc.h"
#include "sim/base/text.h"

enum {
    JOINS_PER_SECOND = 1000, /* Also the least rate of leaving, at the end of a run. */
    TLS_JOINS_PER_SECOND = 150,
    /* Past this many, clients join a real server ever more slowly: one join costs as much as seconds of a session. */
    RUSH = 2000,
    SETTLE_US = 5000000, /* For the views to settle, and for traced clients to get ready. */
    JOIN_PATIENCE_US = 60000000,
    LEAVING_S = 5,
    LONGEST_STEP_US = 5000,

    /* Sharing a socket saves system calls, but too few sockets would spread unevenly over the server's hosts. */
    LEAST_PER_SOCKET = 4,
    USUAL_SOCKETS = 1000,
    SPARE_DESCRIPTORS = 64,
};
#define CHURN_PER_SECOND 0.02

typedef struct run {
    const plaza_plan *plan;
    const volatile sig_atomic_t *interrupted;
    plaza_trace trace;
    plaza_target target;
    plaza_population population;
    plaza_bot_threads *bots;
    plaza_observer *observers; /* The walking observers, or else one for each traced person. */
    uint32_t bot_count, observer_count, observers_started;
    int64_t now_us, elapsed_us, progress_us;
    int64_t start_us, lead_us; /* When measuring starts, and how long before its first row a traced client connects. */
    plaza_random random;
    plaza_score score;
    plaza_body_truth truth;
    plaza_error trouble;
} run;

static bool can_go_on(const run *self) {
    return self->trouble.status == PLAZA_OK && self->population.fatal.status == PLAZA_OK && !*self->interrupted;
}

/* On a terminal one line is rewritten; elsewhere a line is added now and then. */
static void show_progress(run *self, const char *stage, double done, double total, const char *unit) {
    if (self->plan->quiet || plaza_now_us() < self->progress_us) return;
    bool terminal = isatty(STDERR_FILENO);
    self->progress_us = plaza_now_us() + (terminal ? 200000 : 5000000);
    const plaza_tally *tally = &self->population.tally;
    fprintf(stderr, "%s%s: %.0f of %.0f %s; %u inside, %llu lost%s", terminal ? "\r\033[K" : "", stage, done, total,
            unit, tally->inside, (unsigned long long)tally->disconnects + tally->failed_joins, terminal ? "\r" : "\n");
}

static void start_traced(run *self) {
    while (self->observers_started < self->trace.count) {
        const plaza_traced *traced = &self->trace.people[self->observers_started];
        if (self->now_us < self->start_us + traced->waypoints[0].time_us - self->lead_us) break;
        plaza_observer_join(&self->observers[self->observers_started++], &self->population, &self->target, traced,
                            self->start_us, self->now_us);
    }
}

static int64_t next_frame_us(const run *self) {
    int64_t next_us = self->now_us + LONGEST_STEP_US;
    for (uint32_t i = 0; i < self->observers_started; i++) {
        if (self->observers[i].client) next_us = PLAZA_MIN(next_us, self->observers[i].next_frame_us);
    }
    return next_us;
}

static void step(run *self) {
    plaza_bot_threads_resume(self->bots);
    plaza_target_wait(&self->target, next_frame_us(self));
    plaza_bot_threads_pause(self->bots);
    plaza_target_step(&self->target, &self->trouble);
    self->elapsed_us = self->target.now_us - self->now_us;
    self->now_us = self->target.now_us;
    plaza_body_truth_follow(&self->truth, &self->score, &self->trouble);
    for (uint32_t i = 0; i < self->observers_started; i++) {
        plaza_observer_step(&self->observers[i], &self->population, &self->truth, &self->score, self->now_us);
    }
    plaza_bot_threads_step(self->bots, self->now_us);
}

static double joins_per_second(const run *self, double started) {
    if (*self->plan->tls_cert) return TLS_JOINS_PER_SECOND;
    return self->plan->is_virtual ? JOINS_PER_SECOND : JOINS_PER_SECOND * RUSH / fmax(started, RUSH);
}

static void join(run *self) {
    const plaza_tally *tally = &self->population.tally;
    uint32_t clients = self->plan->clients, started = 0;
    int64_t advanced_us = self->now_us;
    double due = 1;
    while (can_go_on(self) && tally->joins + tally->failed_joins < clients) {
        for (; started < PLAZA_MIN((uint32_t)due, clients); started++) {
            advanced_us = self->now_us;
            if (started < self->bot_count) {
                plaza_bot_threads_join(self->bots, started);
            } else {
                plaza_observer_join(&self->observers[self->observers_started++], &self->population, &self->target, NULL,
                                    0, self->now_us);
            }
        }
        step(self);
        due += joins_per_second(self, due) * (double)self->elapsed_us * 1e-6;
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
        if (!plaza_bot_threads_is_inside(self->bots, index)) return; /* Another is picked on the next step. */
        plaza_bot_threads_leave(self->bots, index);
        *owed -= 1;
    }
}

/* Returns the least share of snapshots that must have arrived. */
static double measure(run *self, plaza_report *report) {
    const plaza_plan *plan = self->plan;
    double duration_s = plan->duration_s > 0 ? plan->duration_s : (double)self->trace.duration_us * 1e-6;
    double seconds = 0, owed = 0;
    plaza_load_metrics metrics = {.population = &self->population,
                                  .target = &self->target,
                                  .bots = self->bots,
                                  .score = &self->score,
                                  .report = report};
    plaza_load_metrics_begin(&metrics, duration_s, self->now_us);
    plaza_bot_threads_set_returning(self->bots, true);
    while (can_go_on(self) && seconds < duration_s &&
           (self->population.tally.active || self->observers_started < self->trace.count)) {
        plaza_bot_threads_set_outage(self->bots, seconds >= plan->outage_start_s &&
                                                     seconds < plan->outage_start_s + plan->outage_s);
        start_traced(self);
        churn(self, &owed);
        step(self);
        seconds = plaza_load_metrics_step(&metrics);
        show_progress(self, "measuring", seconds, duration_s, "s");
    }
    plaza_bot_threads_set_returning(self->bots, false);
    plaza_bot_threads_set_outage(self->bots, false);
    report->interrupted = *self->interrupted;
    self->score.tracks = NULL;
    return plaza_load_metrics_end(&metrics);
}

static void leave(run *self) {
    int64_t began_us = self->now_us;
    for (uint32_t i = 0; i < self->observers_started; i++) plaza_observer_leave(&self->observers[i], &self->population);
    for (uint32_t asked = 0; self->population.tally.active && self->trouble.status == PLAZA_OK;) {
        int64_t due =
            (self->now_us - began_us) * PLAZA_MAX(JOINS_PER_SECOND, self->bot_count / LEAVING_S) / 1000000 + 1;
        for (; asked < PLAZA_MIN(due, self->bot_count); asked++) plaza_bot_threads_leave(self->bots, asked);
        step(self);
        show_progress(self, "leaving", asked, self->bot_count, "bots");
    }
    if (!self->plan->quiet && isatty(STDERR_FILENO)) fputs("\r\033[K", stderr);
}

static plaza_status count_bots_per_socket(const run *self, uint32_t *count, plaza_error *error) {
    *count = (uint32_t)plaza_clamp(self->bot_count / USUAL_SOCKETS, LEAST_PER_SOCKET, 2 * LEAST_PER_SOCKET);
    if (self->plan->bandwidth) *count = 1; /* A link's capacity is not to be shared. */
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
    if (status == PLAZA_OK && *self->target.body_trace) {
        status = plaza_body_truth_open(&self->truth, self->target.body_trace, error);
    }
    if (status != PLAZA_OK) return status;
    self->observers = plaza_alloc(NULL, self->observer_count, sizeof *self->observers);
    if (!plaza_population_init(&self->population, plan, &self->trace) || !self->observers) {
        return PLAZA_OUT_OF_MEMORY(error);
    }
    self->bots = plaza_bot_threads_create(&self->population, &self->target, self->bot_count, per_socket);
    return self->population.fatal.status;
}

static void report_clients(const run *self, plaza_report *report) {
    const plaza_tally *tally = &self->population.tally;
    report->clients_connected = tally->peak_inside;
    report->joins = (double)tally->joins;
    report->failed_joins = (double)tally->failed_joins;
    report->disconnects = (double)tally->disconnects;
    report->interruptions = (double)tally->interruptions;
    report->moves = (double)tally->moves;
    report->move_error_m_max = tally->moves ? tally->worst_move_m : NAN;
    report->snapshot_gap_ms_max = (double)tally->longest_gap_us / 1000;
    report->corrections = (double)tally->corrections;
    report->falls_through = (double)tally->falls;
    report->trigger_events = (double)tally->zone_events;
    report->unpaired_trigger_events = (double)tally->unpaired_events;
    plaza_text_copy(report->park, sizeof report->park, self->population.park.name);
    if (!self->population.server.avatar) return;
    report->upload_hz = round(1000.0 / self->population.server.upload_interval_ms);
    report->snapshot_hz = round(1000.0 / self->population.server.snapshot_interval_ms);
}

static void judge(const run *self, double least_received_percent, plaza_report *report) {
    const plaza_error *first = &self->population.tally.first_failure;
    if (self->trouble.status != PLAZA_OK) plaza_report_fail(report, "%s", self->trouble.message);
    if (report->failed_joins > 0 || report->disconnects > 0) {
        plaza_report_fail(report, "%.0f could not join and %.0f were disconnected; the first: %s (%s)",
                          report->failed_joins, report->disconnects, first->message, plaza_status_name(first->status));
    }
    if (report->generator_saturated) {
        plaza_report_fail(report, "this tool fell behind, so its figures are void; use fewer clients or observers");
    }
    if (report->corrections > 0) {
        plaza_report_fail(report, "the server corrected %.0f moves, and its log says why; the park allows %g m/s",
                          report->corrections, self->population.park.max_speed);
    }
    if (report->failed_requests > 0 && !*self->plan->outage) {
        first = &self->population.tally.replies.first_failure;
        plaza_report_fail(report, "%.0f requests failed; the first: %s (%s)", report->failed_requests, first->message,
                          plaza_status_name(first->status));
    }
    if (report->falls_through > 0) {
        plaza_report_fail(report, "bots passed through a solid %.0f times", report->falls_through);
    }
    if (report->unpaired_trigger_events > 0) {
        plaza_report_fail(report, "%.0f zone events were unpaired", report->unpaired_trigger_events);
    }
    if (report->snapshots_received_percent < least_received_percent) {
        plaza_report_fail(report, "only %.1f%% of snapshots arrived", report->snapshots_received_percent);
    }
}

static double perform(run *self, plaza_report *report) {
    double least_received_percent = 0;
    int64_t began_us = self->now_us;
    join(self);
    report->joining_s = (double)(self->now_us - began_us) * 1e-6;
    if (self->population.tally.inside || self->trace.count) settle(self);
    if (can_go_on(self) && (self->population.tally.inside || self->trace.count)) {
        least_received_percent = measure(self, report);
    } else if (*self->interrupted) {
        plaza_error_set(&self->trouble, PLAZA_ERR_STATE, "interrupted before the measurement began");
    }
    leave(self);
    report_clients(self, report);
    return least_received_percent;
}

plaza_status plaza_run(const plaza_plan *plan, const volatile sig_atomic_t *interrupted, plaza_report *report,
                       plaza_error *error) {
    plaza_report_clear(report);
    report->is_virtual = plan->is_virtual;
    run *self = plaza_alloc(NULL, 1, sizeof *self);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    self->plan = plan;
    self->interrupted = interrupted;
    self->random.state = plan->seed;
    plaza_status status = prepare(self, error);
    double least_received_percent = status == PLAZA_OK ? perform(self, report) : 0;
    if (self->population.fatal.status != PLAZA_OK) {
        status = PLAZA_FAIL(error, self->population.fatal.status, "%s", self->population.fatal.message);
    }

    for (uint32_t i = 0; i < self->observers_started; i++) plaza_observer_release(&self->observers[i]);
    plaza_bot_threads_destroy(self->bots);
    plaza_target_stop(&self->target, self->trouble.status == PLAZA_OK ? &self->trouble : NULL);
    judge(self, least_received_percent, report);
    plaza_population_release(&self->population);
    plaza_trace_release(&self->trace);
    plaza_body_truth_close(&self->truth);
    plaza_free(NULL, self->observers);
    plaza_free(NULL, self);
    return status;
}
