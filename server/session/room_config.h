/* The settings that a room applies to every session. */
#ifndef PLAZA_SESSION_ROOM_CONFIG_H
#define PLAZA_SESSION_ROOM_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

enum { PLAZA_MAX_UPLOAD_HZ = 60, PLAZA_MAX_SNAPSHOT_HZ = 30, PLAZA_MAX_NEAR_HZ = 60 };

typedef struct plaza_rates {
    uint32_t upload_hz, snapshot_hz, max_visible;
} plaza_rates;

typedef struct plaza_room_config {
    uint32_t max_clients;
    plaza_rates rates;
    uint32_t near_hz;         /* Of the close tier, or 0 for none. */
    uint32_t view_radius;     /* Metres. */
    uint32_t max_bytes_per_s; /* Of snapshots to one client, with UDP and IP headers. 0 derives it from `rates`. */
    bool no_far_crowd;        /* Nobody is sent the map, in which a lone person can be found. */
    uint32_t timeout_s;       /* Silence after which a session ends. */
} plaza_room_config;

#define PLAZA_ROOM_DEFAULTS                                                                                            \
    {                                                                                                                  \
        .max_clients = 10000, .rates = {.upload_hz = 10, .snapshot_hz = 5, .max_visible = 128}, .near_hz = 20,         \
        .view_radius = 50, .timeout_s = 30                                                                             \
    }

static inline uint32_t plaza_interval_ms(uint32_t hz) {
    return (1000 + hz / 2) / hz;
}

#endif
