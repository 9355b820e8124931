/* Counts everyone in a room into a map of density and flow, and encodes it once for all the viewers who ask. It
 * holds no ids, and no square with so few people that one of them could be found by it. Its squares are the smallest,
 * from 2 m up, that fit one datagram and leave few people out. */
#ifndef PLAZA_REPLICATION_FAR_CROWD_H
#define PLAZA_REPLICATION_FAR_CROWD_H

#include "protocol/crowd_map.h"
#include "server/world/frame.h"

enum {
    PLAZA_CROWD_LEAST_COUNT = 5, /* One floor of a square is sent only with so many people. */
    PLAZA_CROWD_BINS = 4096,
    PLAZA_CROWD_COUNTERS = 32768,
};

typedef struct plaza_far_crowd {
    uint32_t number; /* Counts the maps, from 1. */
    int64_t due_ms;
    uint32_t scale;       /* Chooses the size of the squares. */
    uint32_t coarse_maps; /* The maps in a row for which smaller squares would have kept enough people. */
    size_t size;
    uint8_t message[PLAZA_MAX_DATAGRAM];

    /* While a map is made. */
    uint8_t counters[PLAZA_CROWD_COUNTERS]; /* People by their key's hash, up to PLAZA_CROWD_LEAST_COUNT. */
    uint16_t table[PLAZA_CROWD_BINS];       /* Open addressing: one more than a bin's index, or 0. */
    struct plaza_crowd_bin {
        uint64_t key; /* Its row, column and floor. */
        uint32_t count, movers;
        float heights, speeds; /* These four are sums. */
        plaza_vec3 directions, facings;
    } bins[PLAZA_CROWD_MAX_CELLS];
    plaza_crowd_cell cells[PLAZA_CROWD_MAX_CELLS];
} plaza_far_crowd;

/* Makes a new map if one is due. A zeroed crowd has none. */
void plaza_far_crowd_update(plaza_far_crowd *crowd, const plaza_world_frame *frame);

#endif
