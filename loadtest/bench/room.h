/* Times the whole tick of one room of strollers, with no sockets and no clients beside it, so that every core is the
 * server's. Each tick's uploads are made and sealed before its time is taken, and what it seals is thrown away. */
#ifndef PLAZA_BENCH_ROOM_H
#define PLAZA_BENCH_ROOM_H

#include "server/session/room_config.h"
#include "sim/base/status.h"

typedef struct plaza_room_bench_config {
    plaza_room_config room; /* max_clients stroll. */
    uint32_t threads, seed;
    double duration_s;
} plaza_room_bench_config;

typedef struct plaza_room_bench_result {
    double wall_ms_per_s, cpu_ms_per_s, serial_percent;
    double down_bytes_per_s; /* For each client. */
    uint64_t digest;         /* Of all that was sent, in each client's own order. */
} plaza_room_bench_result;

plaza_status plaza_room_bench_run(const plaza_room_bench_config *config, plaza_room_bench_result *result,
                                  plaza_error *error);

#endif
