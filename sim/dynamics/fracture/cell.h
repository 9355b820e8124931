/* A convex cell, kept as the planes that bound it. Each face is found by itself, by cutting its plane with all the
 * others. So no rounding can leave a cell with an inconsistent surface. */
#ifndef PLAZA_DYNAMICS_FRACTURE_CELL_H
#define PLAZA_DYNAMICS_FRACTURE_CELL_H

#include "sim/collision/dvec.h"

enum { PLAZA_MAX_CELL_PLANES = 512, PLAZA_MAX_FACE_CORNERS = PLAZA_MAX_CELL_PLANES + 4 };

typedef struct plaza_cell_plane {
    dvec normal; /* Of unit length, and outward. */
    double offset;
    int32_t cut; /* 0 for the shape's own surface. The two sides of a cut have opposite numbers. */
} plaza_cell_plane;

typedef struct plaza_cell {
    plaza_cell_plane *planes;
    uint32_t count;
    double reach; /* All of the cell is within this distance of the origin. */
} plaza_cell;

typedef struct plaza_cell_face {
    uint32_t count;
    dvec corners[PLAZA_MAX_FACE_CORNERS]; /* Anticlockwise from outside. */
} plaza_cell_face;

/* It has no corners if the plane does not touch the cell. */
void plaza_cell_face_of(const plaza_cell *cell, uint32_t plane, plaza_cell_face *face);

/* Keeps the part of a face that is behind all of the cell's planes but one. */
void plaza_cell_trim(const plaza_cell *cell, uint32_t except, plaza_cell_face *face);

/* Returns the area. */
double plaza_face_measure(const plaza_cell_face *face, dvec *centroid);

typedef struct plaza_cell_bulk {
    double volume;
    dvec centroid;
    plaza_aabb bounds;
} plaza_cell_bulk;

/* Drops the planes that give no face, and measures what is left. */
plaza_cell_bulk plaza_cell_finish(plaza_cell *cell);

bool plaza_cell_holds(const plaza_cell *cell, dvec point);

#endif
