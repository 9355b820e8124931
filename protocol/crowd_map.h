/* The codec of a CrowdMap's cells. docs/protocol.md gives the layout. */
#ifndef PLAZA_CROWD_MAP_H
#define PLAZA_CROWD_MAP_H

#include "protocol/messages.h"

enum {
    PLAZA_CROWD_INTERVAL_MS = 1000,
    PLAZA_CROWD_MAX_SIZE = 900, /* Bytes of cells. With every header, a map is under 1 KB. */
    PLAZA_CROWD_MAX_CELLS = 1200,
    PLAZA_CROWD_MAX_CELL_M = 1 << 16,
    PLAZA_CROWD_HEADINGS = 16,
    PLAZA_CROWD_SHARES = 8,
    PLAZA_CROWD_SPEEDS = 8,
};
#define PLAZA_CROWD_HEIGHT_STEP 0.1F
#define PLAZA_CROWD_SPEED_STEP 0.75F

/* The people on one floor of one square. Squares and heights count from the park's lowest corner. */
typedef struct plaza_crowd_cell {
    int32_t column, row, height;
    uint32_t count;
    uint8_t moving;            /* The share that is on the move, from 0 to PLAZA_CROWD_SHARES. */
    uint8_t speed;             /* Of those, from 1 to PLAZA_CROWD_SPEEDS steps. */
    bool has_flow, has_facing; /* Most of those go one way; most of all face one way. */
    uint8_t flow, facing;
} plaza_crowd_cell;

/* The cells are in order of row and then column. Returns the size, or 0 if they do not fit. */
size_t plaza_write_crowd_cells(const plaza_crowd_cell *cells, uint32_t count, uint8_t out[PLAZA_CROWD_MAX_SIZE]);

/* Returns false for a malformed map. */
bool plaza_read_crowd_cells(const Plaza__CrowdMap *map, plaza_crowd_cell cells[PLAZA_CROWD_MAX_CELLS]);

#endif
