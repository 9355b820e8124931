/* The sites of each pattern, and their Voronoi cells within a parent. */
#ifndef PLAZA_DYNAMICS_FRACTURE_VORONOI_H
#define PLAZA_DYNAMICS_FRACTURE_VORONOI_H

#include <plaza/destruction.h>

#include "sim/base/random.h"
#include "sim/dynamics/fracture/cell.h"

enum { PLAZA_MAX_SITES = 256 };

typedef struct plaza_voronoi {
    plaza_cell parent;
    plaza_cell_bulk bulk; /* Of the parent. */
    int32_t first_cut;    /* The cuts between its sites take numbers from this on, up to the square of their count. */
    uint32_t count;
    dvec sites[PLAZA_MAX_SITES];
} plaza_voronoi;

/* Chooses up to `count` sites. `origin` and `axis` are those of the radial pattern. */
void plaza_voronoi_scatter(plaza_voronoi *self, uint32_t pattern, uint32_t count, dvec origin, dvec axis,
                           plaza_random *random);

/* `cell` has room for PLAZA_MAX_CELL_PLANES. A site outside the parent may have a cell without volume. */
plaza_cell_bulk plaza_voronoi_cell(const plaza_voronoi *self, uint32_t site, plaza_cell *cell);

#endif
