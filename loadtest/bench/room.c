#include "loadtest/bench/room.h"

#include <time.h>

#include "loadtest/bench/room_transport.h"
#include "loadtest/load/route.h"
#include "server/app/server.h"
#include "server/base/ticker.h"
#include "server/fleet/rooms.h"
#include "server/replication/motion.h"
#include "sim/base/alloc.h"

enum {
    JOINS_PER_TICK = 400,
    JOIN_PATIENCE_TICKS = 1000,
    SETTLE_US = 3000000,
    WAYPOINTS = 32,
    SAMPLES_PER_UPLOAD = 4, /* As many as a client usually has unacknowledged. */
};

typedef struct stroller {
    plaza_bench_peer peer;
    bool inside;
    uint32_t upload, heard;
    int64_t due_ms;
    plaza_route route;
    plaza_waypoint walk[WAYPOINTS];
    uint32_t sample_count;
    plaza_sample samples[SAMPLES_PER_UPLOAD];
} stroller;

typedef struct bench {
    const plaza_room_bench_config *config;
    plaza_settings settings;
    plaza_catalog catalog;
    plaza_server server;
    plaza_server_transport *transport;
    stroller *strollers;
    uint32_t dialled, inside;
    int64_t wall_us, cpu_us;
} bench;

/* The server's clocks take no context. */
static int64_t park_us;

static int64_t steady_us(void) {
    return park_us;
}

static int64_t unix_s(void) {
    return 1800000000 + park_us / 1000000;
}

static int64_t cpu_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* ---- The strollers. They decode nothing, and look into the server for what it has sent them. */

static ProtobufCBinaryData write_path(stroller *self, const plaza_codec *codec, int64_t time_ms,
                                      uint8_t bytes[PLAZA_PATH_MAX_SIZE]) {
    if (self->sample_count == SAMPLES_PER_UPLOAD) {
        memmove(self->samples, self->samples + 1, --self->sample_count * sizeof *self->samples);
    }
    plaza_route_extend(&self->route, time_ms * 1000, 0);
    plaza_pose pose = plaza_route_at(&self->route, time_ms * 1000).pose;
    self->samples[self->sample_count++] = plaza_codec_sample(codec, &pose, time_ms);
    return (ProtobufCBinaryData){
        plaza_write_upload(codec, self->samples, self->sample_count, bytes, PLAZA_PATH_MAX_SIZE).size, bytes};
}

static void enter(bench *b, stroller *self, const plaza_room *room) {
    const plaza_park *park = room->world.park;
    uint8_t path[PLAZA_PATH_MAX_SIZE];
    plaza_random random = {(uint64_t)b->config->seed << 32 | (uint64_t)(self - b->strollers)};
    self->route.walk = self->walk;
    plaza_route_walk(&self->route, park, plaza_whole_ground(park), park->spawns->position, false,
                     plaza_random_next(&random), park_us);
    Plaza__ParkKnown known = PLAZA__PARK_KNOWN__INIT;
    Plaza__Enter first = PLAZA__ENTER__INIT;
    first.path = write_path(self, &room->world.entities.codec, park_us / 1000, path);
    plaza_bench_send(&self->peer, PLAZA_RELIABLE, &PLAZA_TO_SERVER(PARK_KNOWN, park_known, &known));
    plaza_bench_send(&self->peer, PLAZA_RELIABLE, &PLAZA_TO_SERVER(ENTER, enter, &first));
    self->due_ms = park_us / 1000 + 1 + plaza_random_below(&random, plaza_interval_ms(b->config->room.rates.upload_hz));
    self->inside = true;
    b->inside++;
}

static void upload(const bench *b, stroller *self, const plaza_session *session, const plaza_room *room) {
    const plaza_room_config *config = &b->config->room;
    uint8_t path[PLAZA_PATH_MAX_SIZE];
    Plaza__Upload message = PLAZA__UPLOAD__INIT;
    message.sequence = ++self->upload;
    message.snapshot = session->snapshot;
    if (self->heard != session->outbox.sent) message.heard = self->heard = session->outbox.sent;
    message.path = write_path(self, &room->world.entities.codec, self->due_ms, path);
    plaza_bench_send(&self->peer, PLAZA_UNRELIABLE, &PLAZA_TO_SERVER(UPLOAD, upload, &message));
    bool is_close = plaza_close_is_watched(&room->replication.viewers[session->seat].close, &room->world.frame);
    self->due_ms += is_close ? plaza_close_interval_ms(config) : plaza_interval_ms(config->rates.upload_hz);
    self->due_ms = PLAZA_MAX(self->due_ms, park_us / 1000 + 1);
}

static void prepare_tick(bench *b) {
    Plaza__Hello hello = PLAZA__HELLO__INIT;
    hello.protocol_version = PLAZA_PROTOCOL_VERSION;
    hello.name = (char *)"Stroller";
    for (stroller *self = b->strollers; self < b->strollers + b->dialled; self++) {
        if (self->due_ms > park_us / 1000) continue;
        const plaza_session *session = self->peer.connection->session;
        if (session && self->inside) upload(b, self, session, b->server.fleet.rooms);
        if (session && !self->inside) enter(b, self, b->server.fleet.rooms);
    }
    while (b->dialled < PLAZA_MIN(b->config->room.max_clients, b->inside + JOINS_PER_TICK) &&
           plaza_bench_dial(b->transport, &b->strollers[b->dialled].peer, b->dialled)) {
        plaza_bench_send(&b->strollers[b->dialled++].peer, PLAZA_RELIABLE, &PLAZA_TO_SERVER(HELLO, hello, &hello));
    }
}

/* ---- The run */

static void tick(bench *b) {
    park_us += PLAZA_TICK_US;
    prepare_tick(b);
    b->wall_us -= plaza_now_us();
    b->cpu_us -= cpu_us();
    plaza_server_tick(&b->server);
    b->cpu_us += cpu_us();
    b->wall_us += plaza_now_us();
}

static void run_for(bench *b, int64_t duration_us) {
    for (int64_t end_us = park_us + duration_us; park_us < end_us;) tick(b);
}

static plaza_bench_sent all_sent(const bench *b) {
    plaza_bench_sent all = {0};
    for (const stroller *self = b->strollers; self < b->strollers + b->dialled; self++) {
        plaza_bench_sent sent = plaza_bench_sent_to(&self->peer);
        all = (plaza_bench_sent){all.bytes + sent.bytes, all.digest ^ sent.digest};
    }
    return all;
}

static plaza_status start(bench *b, plaza_error *error) {
    plaza_settings *settings = &b->settings;
    *settings = plaza_default_settings;
    settings->room = b->config->room;
    settings->threads = b->config->threads;
    park_us = 1000000000;
    plaza_keyring keyring;
    const plaza_runtime runtime = {steady_us, unix_s, .logger.level = PLAZA_LOG_ERROR};
    plaza_status status = plaza_keyring_load(&keyring, "", error);
    if (status == PLAZA_OK) {
        status = plaza_catalog_load(&b->catalog, settings->park, settings->rules, settings->parks, error);
    }
    if (status == PLAZA_OK) status = plaza_server_open(&b->server, settings, &b->catalog, &keyring, runtime, error);
    if (status == PLAZA_OK) status = plaza_open_scratch_store(unix_s, &b->server.stores.store, error);
    if (status != PLAZA_OK) return status;
    b->transport = plaza_bench_transport_open(&b->server.net, settings->room.max_clients);
    b->strollers = plaza_alloc(NULL, settings->room.max_clients, sizeof *b->strollers);
    return b->transport && b->strollers ? plaza_server_start(&b->server, error) : PLAZA_OUT_OF_MEMORY(error);
}

static plaza_status measure(bench *b, plaza_room_bench_result *result, plaza_error *error) {
    uint32_t clients = b->config->room.max_clients;
    plaza_server_tick(&b->server); /* It sets the net's time, from which a connection's deadline counts. */
    for (uint32_t left = 3 * clients / JOINS_PER_TICK + JOIN_PATIENCE_TICKS; left > 0 && b->inside < clients; left--) {
        tick(b);
    }
    run_for(b, SETTLE_US);

    int64_t start_us = park_us, shared_us = plaza_pool_shared_us(b->server.runtime.pool);
    uint64_t bytes = all_sent(b).bytes;
    b->wall_us = b->cpu_us = 0;
    run_for(b, (int64_t)(b->config->duration_s * 1e6));
    double seconds = (double)(park_us - start_us) * 1e-6;
    int64_t serial_us = b->wall_us - (plaza_pool_shared_us(b->server.runtime.pool) - shared_us);
    *result = (plaza_room_bench_result){(double)b->wall_us / 1000 / seconds, (double)b->cpu_us / 1000 / seconds,
                                        100 * (double)serial_us / (double)b->cpu_us,
                                        (double)(all_sent(b).bytes - bytes) / seconds / clients, all_sent(b).digest};
    uint32_t present = plaza_rooms_count_clients(&b->server.fleet);
    uint64_t corrections = b->server.runtime.counters.corrections;
    if (present == clients && b->inside == clients && corrections == 0) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the run is void: %u of %u were inside, and %llu moves were corrected",
                      present, clients, (unsigned long long)corrections);
}

plaza_status plaza_room_bench_run(const plaza_room_bench_config *config, plaza_room_bench_result *result,
                                  plaza_error *error) {
    bench *b = plaza_alloc(NULL, 1, sizeof *b);
    if (!b) return PLAZA_OUT_OF_MEMORY(error);
    b->config = config;
    plaza_status status = start(b, error);
    if (status == PLAZA_OK) status = measure(b, result, error);
    plaza_server_close(&b->server);
    plaza_catalog_release(&b->catalog);
    plaza_free(NULL, b->strollers);
    plaza_free(NULL, b);
    return status;
}
