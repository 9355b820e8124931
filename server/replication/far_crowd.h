/* Counts everyone in a room into a map of density and flow, and encodes it once for all the viewers who ask. Its
 * squares are the smallest that fit one datagram, from 2 m up. It holds no ids. */
#ifndef PLAZA_REPLICATION_FAR_CROWD_H
#define PLAZA_REPLICATION_FAR_CROWD_H

#include "protocol/crowd_map.h"
#include "server/world/frame.h"

enum { PLAZA_CROWD_BINS = 4096 };

typedef struct plaza_far_crowd {
    uint32_t number; /* Counts the maps, from 1. */
    int64_t due_ms;
    uint32_t scale; /* Chooses the size of the squares. */
    size_t size;
    uint8_t message[PLAZA_MAX_DATAGRAM];

    /* While a map is made. */
    uint16_t table[PLAZA_CROWD_BINS]; /* Open addressing: one more than a bin's index, or 0. */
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
