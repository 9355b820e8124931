#include "sim/dynamics/fracture/voronoi.h"

#include "sim/base/rigid.h"

enum { MOST_TRIES = 1000, RELAXATIONS = 6 };

plaza_cell_bulk plaza_voronoi_cell(const plaza_voronoi *self, uint32_t site, plaza_cell *cell) {
    double distances[PLAZA_MAX_SITES];
    dvec own = self->sites[site];
    *cell = (plaza_cell){cell->planes, 0, self->parent.reach};
    for (uint32_t other = 0; other < self->count; other++) {
        dvec way = dvec_sub(self->sites[other], own);
        double distance = dvec_length(way);
        if (distance == 0) continue;
        int32_t cut = self->first_cut + (int32_t)(PLAZA_MIN(site, other) * self->count + PLAZA_MAX(site, other));
        plaza_cell_plane plane = {dvec_scale(way, 1 / distance), .cut = site < other ? cut : -cut};
        plane.offset = dvec_dot(plane.normal, dvec_scale(dvec_add(own, self->sites[other]), 0.5));
        uint32_t at = cell->count++; /* The nearest come first, since they cut away the most. */
        for (; at > 0 && distances[at - 1] > distance; at--) {
            distances[at] = distances[at - 1];
            cell->planes[at] = cell->planes[at - 1];
        }
        distances[at] = distance;
        cell->planes[at] = plane;
    }
    for (uint32_t i = 0; i < self->parent.count && cell->count < PLAZA_MAX_CELL_PLANES; i++) {
        cell->planes[cell->count++] = self->parent.planes[i];
    }
    return plaza_cell_finish(cell);
}

static void scatter_randomly(plaza_voronoi *self, uint32_t count, plaza_random *random) {
    plaza_aabb bounds = self->bulk.bounds;
    for (uint32_t tries = 0; self->count < count && tries < MOST_TRIES * count; tries++) {
        dvec site;
        site.x = plaza_random_range(random, bounds.min.x, bounds.max.x);
        site.y = plaza_random_range(random, bounds.min.y, bounds.max.y);
        site.z = plaza_random_range(random, bounds.min.z, bounds.max.z);
        if (plaza_cell_holds(&self->parent, site)) self->sites[self->count++] = site;
    }
}

/* Lloyd's relaxation: each site goes to the centroid of its cell. */
static void even_out(plaza_voronoi *self) {
    plaza_cell_plane planes[PLAZA_MAX_CELL_PLANES];
    for (uint32_t round = 0; round < RELAXATIONS; round++) {
        for (uint32_t i = 0; i < self->count; i++) {
            plaza_cell_bulk bulk = plaza_voronoi_cell(self, i, &(plaza_cell){.planes = planes});
            if (bulk.volume > 0) self->sites[i] = bulk.centroid;
        }
    }
}

/* How far the parent reaches from a point within it, along a direction. */
static double reach_along(const plaza_cell *cell, dvec from, dvec direction) {
    double reach = cell->reach;
    for (const plaza_cell_plane *plane = cell->planes; plane < cell->planes + cell->count; plane++) {
        double closing = dvec_dot(plane->normal, direction), room = plane->offset - dvec_dot(plane->normal, from);
        if (closing > 1e-6 && room > 0) reach = fmin(reach, room / closing);
    }
    return reach;
}

/* The rings lie closer toward the line. */
static void scatter_radially(plaza_voronoi *self, uint32_t count, dvec origin, dvec axis, plaza_random *random) {
    uint32_t rings = (uint32_t)fmax(floor(sqrt(count / 2.0)), 1), spokes = (count + rings - 1) / rings;
    dvec u = dvec_from(vec3_across(dvec_round(axis), vec3(0, 1, 0))), v = dvec_cross(axis, u);
    dvec middle = dvec_add_scaled(origin, axis, dvec_dot(dvec_sub(self->bulk.centroid, origin), axis));
    for (uint32_t spoke = 0; spoke < spokes; spoke++) {
        plaza_sine_cosine turn =
            plaza_sincos(2 * PLAZA_PI * ((float)spoke + plaza_random_range(random, -0.25F, 0.25F)) / (float)spokes);
        dvec way = dvec_add_scaled(dvec_scale(u, turn.cosine), v, turn.sine);
        double reach = (reach_along(&self->parent, middle, way) + self->parent.reach / 2) / 2;
        for (uint32_t ring = 0; ring * spokes + spoke < count; ring++) {
            double share = (ring + 0.6 + plaza_random_range(random, -0.1F, 0.1F)) / rings;
            self->sites[self->count++] = dvec_add_scaled(middle, way, reach * share * sqrt(share));
        }
    }
}

void plaza_voronoi_scatter(plaza_voronoi *self, uint32_t pattern, uint32_t count, dvec origin, dvec axis,
                           plaza_random *random) {
    self->count = 0;
    if (pattern == PLAZA_FRACTURE_RADIAL) {
        scatter_radially(self, count, origin, axis, random);
        return;
    }
    scatter_randomly(self, count, random);
    if (pattern == PLAZA_FRACTURE_EVEN) even_out(self);
}
