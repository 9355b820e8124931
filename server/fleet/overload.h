/* The steps by which an overloaded server sheds load. */
#ifndef PLAZA_FLEET_OVERLOAD_H
#define PLAZA_FLEET_OVERLOAD_H

#include "server/session/room_config.h"
#include "sim/base/vec.h"

typedef enum plaza_overload_level {
    PLAZA_NOT_OVERLOADED,
    PLAZA_FEWER_SNAPSHOTS,
    PLAZA_FEWER_VISIBLE,
    PLAZA_NO_JOINS,
    PLAZA_FEWER_UPLOADS, /* The last resort, since paths get less true. */
} plaza_overload_level;

#define PLAZA_OVERLOADED_WHY "the server is overloaded; try again later"

static inline uint32_t plaza_halve(uint32_t value, uint32_t least) {
    return PLAZA_MAX((value + 1) / 2, PLAZA_MIN(value, least));
}

static inline plaza_rates plaza_shed_rates(plaza_rates rates, plaza_overload_level level) {
    enum { LEAST_VISIBLE = 32, LEAST_UPLOAD_HZ = 5 };
    if (level >= PLAZA_FEWER_SNAPSHOTS) rates.snapshot_hz = plaza_halve(rates.snapshot_hz, 1);
    if (level >= PLAZA_FEWER_VISIBLE) rates.max_visible = plaza_halve(rates.max_visible, LEAST_VISIBLE);
    if (level >= PLAZA_FEWER_UPLOADS) {
        rates.snapshot_hz = plaza_halve(rates.snapshot_hz, 1);
        rates.upload_hz = plaza_halve(rates.upload_hz, LEAST_UPLOAD_HZ);
    }
    return rates;
}

#endif
