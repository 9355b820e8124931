#include "loadtest/network/link.h"

#include "sim/base/vec.h"

enum { QUEUE_US = 1000000 };

bool plaza_link_carry(plaza_link *link, plaza_direction direction, size_t size, int64_t now_us, plaza_random *random,
                      int64_t *arrival_us) {
    link->bytes[direction] += size + PLAZA_IP_HEADERS;
    link->largest[direction] = PLAZA_MAX(link->largest[direction], size);
    if (link->cut[direction] || (link->loss > 0 && plaza_random_range(random, 0, 1) < link->loss)) return false;

    int64_t leaves_us = now_us;
    if (link->bytes_per_s) {
        leaves_us = PLAZA_MAX(now_us, link->busy_until_us[direction]);
        if (leaves_us - now_us > QUEUE_US) return false;
        leaves_us += (int64_t)(size + PLAZA_IP_HEADERS) * 1000000 / link->bytes_per_s;
        link->busy_until_us[direction] = leaves_us;
    }
    int64_t flight_us = link->latency_us;
    if (link->jitter_us) flight_us += plaza_random_below(random, (uint32_t)(2 * link->jitter_us + 1)) - link->jitter_us;
    *arrival_us = PLAZA_MAX(leaves_us + PLAZA_MAX(flight_us, 0), link->stalled_until_us);
    return true;
}
