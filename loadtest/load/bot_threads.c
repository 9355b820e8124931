#include "loadtest/load/bot_threads.h"

#include <uv.h>

#include "loadtest/network/network.h"
#include "server/base/ticker.h"
#include "server/base/worker.h"
#include "server/net/enet/allocator.h"
#include "sim/base/alloc.h"

enum { LEAST_BOTS_PER_THREAD = 500 };

typedef struct shard {
    plaza_bot_threads *owner;
    plaza_bots *bots;
    plaza_network *network; /* NULL in virtual time. */
    pthread_t thread;
    bool has_thread;
} shard;

struct plaza_bot_threads {
    const plaza_target *target;
    uint32_t count, per_socket;
    pthread_rwlock_t lock; /* The bots' threads share it, and a pause takes it alone. */
    bool stopping, outage;
    shard shards[PLAZA_MAX_THREADS];
};

static void *drive(void *context) {
    shard *self = context;
    plaza_bot_threads *threads = self->owner;
    int64_t epoch_us = threads->target->epoch_us;
    plaza_network_select(self->network);
    for (pthread_rwlock_rdlock(&threads->lock); !threads->stopping; pthread_rwlock_rdlock(&threads->lock)) {
        int64_t now_us = plaza_now_us() - epoch_us;
        plaza_network_advance(now_us);
        int64_t due_us = plaza_bots_work(self->bots, now_us);
        plaza_network_flush();
        pthread_rwlock_unlock(&threads->lock);
        if (due_us > now_us) plaza_sleep_until(epoch_us + due_us);
    }
    pthread_rwlock_unlock(&threads->lock);
    plaza_enet_allocator_release();
    return NULL;
}

static uint32_t count_shards(const plaza_plan *plan, uint32_t bots) {
    if (plan->is_virtual) return 1;
    if (plan->bot_threads) return plan->bot_threads;
    return PLAZA_MIN(PLAZA_MIN(uv_available_parallelism(), PLAZA_MAX_THREADS), bots / LEAST_BOTS_PER_THREAD + 1);
}

/* Sockets take turns among the shards, so that all fill alike while people join. */
static const shard *find_shard(const plaza_bot_threads *threads, uint32_t *index) {
    uint32_t socket = *index / threads->per_socket;
    *index = socket / threads->count * threads->per_socket + *index % threads->per_socket;
    return &threads->shards[socket % threads->count];
}

static plaza_status start_shard(plaza_bot_threads *threads, shard *self, plaza_population *population, uint32_t bots) {
    plaza_error *fatal = &population->fatal;
    self->owner = threads;
    self->bots = plaza_bots_create(population, threads->target, bots, threads->per_socket);
    if (!self->bots || population->plan->is_virtual || plaza_network_add(&self->network, fatal) != PLAZA_OK) {
        return fatal->status;
    }
    self->has_thread = plaza_thread_start(&self->thread, drive, self) == 0;
    return self->has_thread ? PLAZA_OK : PLAZA_FAIL(fatal, PLAZA_ERR_LIMIT, "cannot start a thread for the bots");
}

plaza_bot_threads *plaza_bot_threads_create(plaza_population *population, const plaza_target *target, uint32_t count,
                                            uint32_t per_socket) {
    plaza_bot_threads *threads = plaza_alloc(NULL, 1, sizeof *threads);
    if (!threads) {
        (void)PLAZA_OUT_OF_MEMORY(&population->fatal);
        return NULL;
    }
    *threads = (plaza_bot_threads){target, count_shards(population->plan, count), per_socket,
                                   .lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};
    plaza_bot_threads_pause(threads);
    uint32_t sockets = (count + per_socket - 1) / per_socket,
             each = (sockets + threads->count - 1) / threads->count * per_socket;
    for (shard *self = threads->shards; self < threads->shards + threads->count; self++) {
        if (start_shard(threads, self, population, each) == PLAZA_OK) continue;
        plaza_bot_threads_destroy(threads);
        return NULL;
    }
    return threads;
}

/* A network that is selected again must be at the present, since ENet reads its clock. */
static void visit(const plaza_bot_threads *threads, const shard *self) {
    if (!self->network) return;
    plaza_network_select(self->network);
    plaza_network_advance(PLAZA_MAX(threads->target->now_us, plaza_network_now_us()));
}

static void end_visit(const shard *self) {
    if (!self->network) return;
    plaza_network_flush();
    plaza_network_select(NULL);
}

void plaza_bot_threads_destroy(plaza_bot_threads *threads) {
    if (!threads) return;
    threads->stopping = true;
    plaza_bot_threads_resume(threads);
    for (shard *self = threads->shards; self < threads->shards + threads->count; self++) {
        if (self->has_thread) pthread_join(self->thread, NULL);
        visit(threads, self);
        plaza_bots_destroy(self->bots);
        end_visit(self);
        if (self->network) plaza_network_remove(self->network);
    }
    plaza_free(NULL, threads);
}

void plaza_bot_threads_resume(plaza_bot_threads *threads) {
    pthread_rwlock_unlock(&threads->lock);
}

void plaza_bot_threads_pause(plaza_bot_threads *threads) {
    pthread_rwlock_wrlock(&threads->lock);
}

void plaza_bot_threads_step(plaza_bot_threads *threads, int64_t now_us) {
    for (int64_t due_us = now_us; !threads->shards->has_thread && due_us <= now_us;) {
        due_us = plaza_bots_work(threads->shards->bots, now_us);
    }
}

void plaza_bot_threads_join(plaza_bot_threads *threads, uint32_t index) {
    const shard *self = find_shard(threads, &index);
    visit(threads, self);
    plaza_bots_join(self->bots, index);
    end_visit(self);
}

void plaza_bot_threads_leave(plaza_bot_threads *threads, uint32_t index) {
    const shard *self = find_shard(threads, &index);
    visit(threads, self);
    plaza_bots_leave(self->bots, index);
    end_visit(self);
}

bool plaza_bot_threads_is_inside(const plaza_bot_threads *threads, uint32_t index) {
    const shard *self = find_shard(threads, &index);
    return plaza_bots_is_inside(self->bots, index);
}

void plaza_bot_threads_set_returning(plaza_bot_threads *threads, bool returning) {
    for (uint32_t i = 0; i < threads->count; i++) plaza_bots_set_returning(threads->shards[i].bots, returning);
}

void plaza_bot_threads_set_outage(plaza_bot_threads *threads, bool outage) {
    if (outage == threads->outage) return;
    threads->outage = outage;
    for (uint32_t i = 0; i < threads->count; i++) {
        plaza_network_select(threads->shards[i].network);
        plaza_network_set_outage(outage);
    }
    plaza_network_select(NULL);
    plaza_network_set_outage(outage);
}

uint64_t plaza_bot_threads_bytes(const plaza_bot_threads *threads, plaza_direction direction) {
    uint64_t bytes = plaza_network_bytes(direction);
    for (uint32_t i = 0; i < threads->count && threads->shards[i].network; i++) {
        plaza_network_select(threads->shards[i].network);
        bytes += plaza_network_bytes(direction);
    }
    plaza_network_select(NULL);
    return bytes;
}

double plaza_bot_threads_late_seconds(const plaza_bot_threads *threads) {
    int64_t late_us = 0;
    for (uint32_t i = 0; i < threads->count; i++) {
        late_us = PLAZA_MAX(late_us, plaza_bots_late_us(threads->shards[i].bots));
    }
    return (double)late_us * 1e-6;
}
