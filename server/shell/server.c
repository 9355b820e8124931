#include "server/shell/server.h"

#include <signal.h>

#include "server/shell/batched_io.h"
#include "server/shell/enet_pool.h"
#include "server/shell/gate.h"
#include "server/shell/park_file.h"
#include "server/shell/ticker.h"
#include "sim/base/alloc.h"
#include "sim/base/histogram.h"

enum {
    FAREWELL_US = 2000000,  /* How long clients get to acknowledge that the server is stopping. */
    BUFFER_PER_PEER = 1024, /* Holds what a peer sends during a stall of 100 ms, as the kernel counts it. */
};

static const int handled_signals[] = {SIGTERM, SIGINT, SIGUSR1, SIGHUP};

/* What the last line of statistics ended with. */
typedef struct period {
    int64_t start_us;
    double cpu_s;
    plaza_room_stats room;
    uint64_t bytes_in, bytes_out;
    plaza_histogram ticks_ms;
} period;

typedef struct server {
    const plaza_settings *settings;
    plaza_logger logger;
    plaza_gate gate;
    uv_loop_t loop;
    plaza_ticker ticker;
    uv_signal_t signals[PLAZA_COUNT(handled_signals)];
    bool stopping;
    int64_t stop_by_us;
    period period;
    struct {
        uv_work_t work;
        bool running, wanted; /* Another reload is wanted after the one that is running. */
        plaza_park *park;
        plaza_error error;
    } reload;
} server;

static double cpu_seconds(void) {
    uv_rusage_t usage = {0};
    uv_getrusage(&usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

static void begin_period(server *self) {
    self->period =
        (period){.start_us = plaza_now_us(), .cpu_s = cpu_seconds(), .room = plaza_room_get_stats(self->gate.room)};
}

static void log_stats(server *self) {
    const period *since = &self->period;
    plaza_room_stats now = plaza_room_get_stats(self->gate.room);
    double seconds = (double)(plaza_now_us() - since->start_us) * 1e-6;
    size_t resident = 0;
    uv_resident_set_memory(&resident);
#define SINCE(counter) (unsigned long long)(now.counter - since->room.counter)
    /* At any log level: it was asked for, by a setting or a signal. */
    plaza_log(
        &(plaza_logger){0}, PLAZA_LOG_INFO,
        "stats seconds=%.1f clients=%u cores=%.3f rss_mb=%.1f tick_ms_p99=%.3f in_kb_per_s=%.1f out_kb_per_s=%.1f "
        "joins=%llu refusals=%llu bad_messages=%llu uploads=%llu snapshots=%llu repairs=%llu corrections=%llu "
        "zone_events=%llu",
        seconds, now.clients, (cpu_seconds() - since->cpu_s) / seconds, (double)resident * 1e-6,
        plaza_histogram_quantile(&since->ticks_ms, 0.99), (double)since->bytes_in * 1e-3 / seconds,
        (double)since->bytes_out * 1e-3 / seconds, SINCE(joins), SINCE(refusals), SINCE(bad_messages), SINCE(uploads),
        SINCE(snapshots), SINCE(repairs), SINCE(corrections), SINCE(zone_events));
#undef SINCE
    begin_period(self);
}

/* ENet's own totals have 32 bits, so they are emptied on every tick. */
static void count_traffic(server *self) {
    for (uint32_t i = 0; i < self->gate.listener.host_count; i++) {
        ENetHost *host = self->gate.listener.hosts[i];
        self->period.bytes_in += host->totalReceivedData;
        self->period.bytes_out += host->totalSentData;
        host->totalReceivedData = host->totalSentData = 0;
    }
}

static void on_tick(void *context) {
    server *self = context;
    int64_t start_us = plaza_now_us(), interval_us = (int64_t)self->settings->stats_interval_s * 1000000;
    plaza_gate_tick(&self->gate);
    plaza_batched_io_flush();
    count_traffic(self);
    plaza_histogram_add(&self->period.ticks_ms, (double)(plaza_now_us() - start_us) * 1e-3);
    if (interval_us && start_us - self->period.start_us >= interval_us) log_stats(self);

    if (self->stopping && (!plaza_gate_is_busy(&self->gate) || start_us >= self->stop_by_us)) {
        plaza_ticker_close(&self->ticker);
        for (size_t i = 0; i < PLAZA_COUNT(self->signals); i++) uv_close((uv_handle_t *)&self->signals[i], NULL);
    }
}

/* The file is read on another thread, since a large level takes seconds. */
static void read_park_again(uv_work_t *work) {
    server *self = work->data;
    self->reload.park = NULL;
    plaza_load_park(self->settings->park, &self->reload.park, &self->reload.error);
}

static void start_reload(server *self);

static void finish_reload(uv_work_t *work, int status) {
    (void)status;
    server *self = work->data;
    plaza_revision_summary summary;
    if (self->reload.park &&
        plaza_room_revise(self->gate.room, self->reload.park, &summary, &self->reload.error) == PLAZA_OK) {
        plaza_log(&self->logger, PLAZA_LOG_INFO, "reloaded the park: %u added, %u changed, %u removed", summary.added,
                  summary.changed, summary.removed);
    } else {
        plaza_log(&self->logger, PLAZA_LOG_ERROR, "the park stays as it was: %s", self->reload.error.message);
    }
    plaza_park_destroy(self->reload.park);
    self->reload.running = false;
    if (self->reload.wanted) start_reload(self);
}

static void start_reload(server *self) {
    self->reload.wanted = self->reload.running;
    if (self->reload.running || self->stopping) return;
    self->reload.work.data = self;
    self->reload.running = uv_queue_work(&self->loop, &self->reload.work, read_park_again, finish_reload) == 0;
}

static void on_signal(uv_signal_t *handle, int number) {
    server *self = handle->data;
    if (number == SIGUSR1) {
        log_stats(self);
    } else if (number == SIGHUP) {
        start_reload(self);
    } else if (self->stopping) {
        self->stop_by_us = 0; /* A second signal does not wait. */
    } else {
        plaza_log(&self->logger, PLAZA_LOG_INFO, "stopping on %s; telling %u clients",
                  number == SIGTERM ? "SIGTERM" : "SIGINT", plaza_room_get_stats(self->gate.room).clients);
        self->stopping = true;
        self->stop_by_us = plaza_now_us() + FAREWELL_US;
        plaza_room_stop(self->gate.room, "the server is shutting down", plaza_now_us());
    }
}

static void announce(const server *self, const plaza_park *park) {
    const plaza_room_config *room = &self->settings->room;
    const plaza_listener *listener = &self->gate.listener;
    plaza_log(&self->logger, PLAZA_LOG_INFO,
              "plaza-server %s: park \"%s\", %u places, %u Hz up, %u Hz down, nearest %u within %u m", plaza_version(),
              park->info.name, room->max_clients, room->upload_hz, room->snapshot_hz, room->max_visible,
              room->view_radius);
    if ((size_t)listener->granted_buffer < listener->hosts[0]->peerCount * BUFFER_PER_PEER) {
        plaza_log(&self->logger, PLAZA_LOG_WARN,
                  "socket buffers are only %d KB, so a full park may lose uploads; raise net.core.rmem_max and "
                  "net.core.wmem_max to %d",
                  listener->granted_buffer / 1000, PLAZA_SOCKET_BUFFER);
    }
    if (!plaza_batched_io_is_used()) {
        plaza_log(&self->logger, PLAZA_LOG_WARN,
                  "this build of ENet does not let its system calls be batched, which costs CPU");
    }
    plaza_log(&self->logger, PLAZA_LOG_INFO, "listening on %s", plaza_describe_address(&listener->address).text);
}

static plaza_status run(server *self, const plaza_park *park, plaza_error *error) {
    int failure = uv_loop_init(&self->loop);
    if (failure) return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "cannot start the event loop: %s", uv_strerror(failure));
    for (size_t i = 0; i < PLAZA_COUNT(self->signals); i++) {
        uv_signal_init(&self->loop, &self->signals[i]);
        self->signals[i].data = self;
        uv_signal_start(&self->signals[i], on_signal, handled_signals[i]);
    }
    signal(SIGPIPE, SIG_IGN); /* Whoever reads the log may go away. */
    plaza_batched_io_watch(&self->gate.listener);
    begin_period(self);
    plaza_ticker_start(&self->ticker, &self->loop, PLAZA_TICK_US, on_tick, self);
    on_tick(self);
    announce(self, park);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    plaza_log(&self->logger, PLAZA_LOG_INFO, "stopped");
    return PLAZA_OK;
}

plaza_status plaza_serve(const plaza_settings *settings, plaza_park *park, ENetAddress address, plaza_error *error) {
    server self = {.settings = settings, .logger.level = (plaza_log_level)settings->log_level};
    plaza_enet_pool_install();
    plaza_status status = plaza_gate_open(&self.gate, &settings->room, park, &self.logger, plaza_now_us, error);
    if (status == PLAZA_OK) status = plaza_listener_bind(&self.gate.listener, address, error);
    if (status == PLAZA_OK) status = run(&self, park, error);
    plaza_gate_close(&self.gate);
    plaza_enet_pool_release();
    return status;
}
