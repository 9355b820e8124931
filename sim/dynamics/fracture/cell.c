#include "sim/dynamics/fracture/cell.h"

#include <string.h>

#define LEAST_AREA 1e-14 /* Of the square of the reach. */

static double height_over(const plaza_cell_plane *plane, dvec point) {
    return dvec_dot(plane->normal, point) - plane->offset;
}

static void cut_face(plaza_cell_face *face, const plaza_cell_plane *plane) {
    uint32_t first_out = 0, count = 0;
    while (first_out < face->count && height_over(plane, face->corners[first_out]) <= 0) first_out++;
    if (first_out == face->count) return;
    dvec kept[PLAZA_MAX_FACE_CORNERS];
    for (uint32_t i = 0; i < face->count && count + 2 <= PLAZA_MAX_FACE_CORNERS; i++) {
        dvec from = face->corners[i], to = face->corners[(i + 1) % face->count];
        double from_height = height_over(plane, from), to_height = height_over(plane, to);
        if (from_height <= 0) kept[count++] = from;
        if ((from_height > 0) != (to_height > 0)) {
            kept[count++] = dvec_add_scaled(from, dvec_sub(to, from), from_height / (from_height - to_height));
        }
    }
    memcpy(face->corners, kept, count * sizeof *kept);
    face->count = count;
}

void plaza_cell_trim(const plaza_cell *cell, uint32_t except, plaza_cell_face *face) {
    for (uint32_t i = 0; i < cell->count && face->count; i++) {
        if (i != except) cut_face(face, &cell->planes[i]);
    }
}

void plaza_cell_face_of(const plaza_cell *cell, uint32_t plane, plaza_cell_face *face) {
    dvec normal = cell->planes[plane].normal, middle = dvec_scale(normal, cell->planes[plane].offset);
    dvec u = dvec_cross(normal, fabs(normal.x) < 0.7 ? (dvec){1, 0, 0} : (dvec){0, 1, 0});
    u = dvec_scale(u, 2 * cell->reach / dvec_length(u));
    dvec v = dvec_cross(normal, u);
    face->count = 4;
    face->corners[0] = dvec_add(middle, u);
    face->corners[1] = dvec_add(middle, v);
    face->corners[2] = dvec_sub(middle, u);
    face->corners[3] = dvec_sub(middle, v);
    plaza_cell_trim(cell, plane, face);
}

double plaza_face_measure(const plaza_cell_face *face, dvec *centroid) {
    double area = 0;
    *centroid = (dvec){0};
    for (uint32_t i = 2; i < face->count; i++) {
        dvec a = face->corners[0], b = face->corners[i - 1], c = face->corners[i];
        double part = dvec_length(dvec_normal(a, b, c)) / 2;
        *centroid = dvec_add_scaled(*centroid, dvec_add(dvec_add(a, b), c), part / 3);
        area += part;
    }
    if (area > 0) *centroid = dvec_scale(*centroid, 1 / area);
    return area;
}

/* Each face is the base of a pyramid whose apex is the origin. */
plaza_cell_bulk plaza_cell_finish(plaza_cell *cell) {
    plaza_cell_bulk bulk = {.bounds = aabb_empty()};
    bool has_face[PLAZA_MAX_CELL_PLANES];
    for (uint32_t i = 0; i < cell->count; i++) {
        plaza_cell_face face;
        dvec middle;
        plaza_cell_face_of(cell, i, &face);
        double area = plaza_face_measure(&face, &middle), volume = area * cell->planes[i].offset / 3;
        has_face[i] = area > LEAST_AREA * cell->reach * cell->reach;
        bulk.volume += volume;
        bulk.centroid = dvec_add_scaled(bulk.centroid, middle, 0.75 * volume);
        for (uint32_t corner = 0; corner < face.count; corner++) {
            bulk.bounds = aabb_include(bulk.bounds, dvec_round(face.corners[corner]));
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < cell->count; i++) {
        if (has_face[i]) cell->planes[kept++] = cell->planes[i];
    }
    cell->count = kept;
    if (bulk.volume > 0) bulk.centroid = dvec_scale(bulk.centroid, 1 / bulk.volume);
    return bulk;
}

bool plaza_cell_holds(const plaza_cell *cell, dvec point) {
    for (uint32_t i = 0; i < cell->count; i++) {
        if (height_over(&cell->planes[i], point) >= 0) return false;
    }
    return true;
}
