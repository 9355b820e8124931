#include "sim/dynamics/fracture/fracture.h"

#include <assert.h>
#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/status.h"
#include "sim/base/trig.h"
#include "sim/collision/shape.h"
#include "sim/dynamics/fracture/voronoi.h"
#include "sim/dynamics/manifold/solid.h"

static_assert(sizeof(plaza_fracture_def) == 56, "bindings depend on this layout");

enum { LEVELS = 3, ROUND_POINTS = 64 };
#define LEAST_SHARE 1e-9 /* A cell with less of its parent's volume than this is only rounding. */

static const plaza_fracture_def defaults = {.size = sizeof defaults, .seed = 1, .chunks = {8, 4}, .axis = {0, 0, 1}};

void plaza_fracture_def_defaults(plaza_fracture_def *def, uint32_t size) {
    plaza_config_give(def, size, &defaults, sizeof defaults);
}

void plaza_fracture_release(plaza_fracture *fracture) {
    if (!fracture || --fracture->references) return;
    plaza_shape_release(fracture->shape);
    void *blocks[] = {fracture->chunks, fracture->triangles, fracture->bonds, fracture};
    for (size_t i = 0; i < sizeof blocks / sizeof(void *); i++) plaza_free(&fracture->allocator, blocks[i]);
}

int32_t plaza_fracture_get_chunk(const plaza_fracture *fracture, uint32_t index, plaza_chunk *chunk, uint32_t size) {
    if (index >= fracture->chunk_count) return 0;
    plaza_copy_struct(chunk, size, &fracture->chunks[index].is, sizeof *chunk);
    return 1;
}

/* Cells are about the middle of the shape's bounds. */
typedef struct builder {
    plaza_fracture *made;
    const plaza_allocator *allocator;
    dvec middle;
    plaza_cell cells[PLAZA_MAX_CHUNKS];
    plaza_cell_bulk bulks[PLAZA_MAX_CHUNKS];
    plaza_shape *hulls[PLAZA_MAX_CHUNKS];
    plaza_transform transforms[PLAZA_MAX_CHUNKS];
    uint32_t triangle_capacity, bond_capacity;
    plaza_voronoi voronoi;
    plaza_cell_plane planes[PLAZA_MAX_CELL_PLANES]; /* Of the cell that is being made. */
    plaza_vec3 points[6 * PLAZA_MAX_CELL_PLANES];
} builder;

/* ---- Cells. Each function returns false when out of memory. */

static bool add_chunk(builder *self, uint32_t parent, plaza_cell cell, plaza_cell_bulk bulk) {
    uint32_t index = self->made->chunk_count++;
    plaza_vec3 middle = dvec_round(self->middle);
    self->made->chunks[index] = (plaza_fracture_chunk){
        {.parent = parent, .centroid = dvec_round(dvec_add(bulk.centroid, self->middle)), .volume = (float)bulk.volume},
        {vec3_add(bulk.bounds.min, middle), vec3_add(bulk.bounds.max, middle)}};
    self->bulks[index] = bulk;
    self->cells[index] =
        (plaza_cell){plaza_alloc(self->allocator, cell.count, sizeof *cell.planes), cell.count, cell.reach};
    return self->cells[index].planes &&
           memcpy(self->cells[index].planes, cell.planes, cell.count * sizeof *cell.planes);
}

/* Planes that touch a sphere or a capsule, in directions that are spread by the golden angle. */
static void wrap_round(const plaza_piece *round, plaza_cell *cell) {
    for (uint32_t i = 0; i < ROUND_POINTS; i++) {
        float y = 1 - (2 * (float)i + 1) / ROUND_POINTS, ring = sqrtf(1 - y * y);
        plaza_sine_cosine turn = plaza_sincos(2.39996323F * (float)i);
        plaza_vec3 normal = vec3(ring * turn.cosine, y, ring * turn.sine);
        cell->planes[cell->count++] = (plaza_cell_plane){dvec_from(normal), plaza_piece_extent(round, normal), 0};
    }
    for (uint32_t i = 0; round->axes[0].y > 0 && i < 16; i++) {
        plaza_sine_cosine turn = plaza_sincos(PLAZA_PI / 8 * (float)i);
        cell->planes[cell->count++] = (plaza_cell_plane){{turn.cosine, 0, turn.sine}, round->radius, 0};
    }
    double r = round->radius, volume = PLAZA_PI * r * r * (4 * r / 3 + 2 * round->axes[0].y);
    double share = volume / plaza_cell_finish(cell).volume, scale = 1;
    for (int i = 0; i < 8; i++) scale = (2 * scale + share / (scale * scale)) / 3; /* Newton's cube root. */
    for (uint32_t i = 0; i < cell->count; i++) cell->planes[i].offset *= scale;
}

static bool add_root(builder *self, const plaza_shape *shape) {
    const plaza_transform identity = transform_identity();
    plaza_convex convex = plaza_shape_place(shape, &identity);
    plaza_piece piece = plaza_piece_from(&convex, dvec_round(self->middle));
    plaza_cell cell = {self->planes, 0, vec3_length(aabb_size(shape->bounds))};
    if (piece.kind == PLAZA_PIECE_ROUND) {
        wrap_round(&piece, &cell);
    } else {
        plaza_solid solid;
        plaza_solid_place(&solid, &piece);
        for (; cell.count < piece.polytope->face_count; cell.count++) {
            cell.planes[cell.count] =
                (plaza_cell_plane){dvec_from(plaza_solid_normal(&solid, cell.count)), solid.offsets[cell.count], 0};
        }
    }
    plaza_cell_bulk bulk = plaza_cell_finish(&cell);
    return add_chunk(self, 0, cell, bulk);
}

static bool split(builder *self, uint32_t parent, const plaza_fracture_def *def, uint32_t level, plaza_random *random) {
    plaza_voronoi *voronoi = &self->voronoi;
    plaza_chunk *chunk = &self->made->chunks[parent].is;
    uint32_t pattern = level > 0 && def->pattern == PLAZA_FRACTURE_RADIAL ? PLAZA_FRACTURE_EVEN : def->pattern;
    voronoi->first_cut += (int32_t)(voronoi->count * voronoi->count) + 1;
    voronoi->parent = self->cells[parent];
    voronoi->bulk = self->bulks[parent];
    plaza_voronoi_scatter(voronoi, pattern, def->chunks[level], dvec_sub(dvec_from(def->origin), self->middle),
                          dvec_from(vec3_unit(def->axis)), random);
    chunk->first_child = self->made->chunk_count;
    for (uint32_t site = 0; voronoi->count > 1 && site < voronoi->count; site++) {
        plaza_cell cell = {.planes = self->planes};
        plaza_cell_bulk bulk = plaza_voronoi_cell(voronoi, site, &cell);
        if (bulk.volume <= LEAST_SHARE * voronoi->bulk.volume) continue;
        if (!add_chunk(self, parent, cell, bulk)) return false;
        chunk->child_count++;
    }
    return true;
}

static bool cut_cells(builder *self, const plaza_shape *shape, const plaza_fracture_def *def) {
    plaza_random random = {def->seed};
    if (!add_root(self, shape)) return false;
    for (uint32_t level = 0, chunk = 0; level < LEVELS && def->chunks[level] > 0; level++) {
        for (uint32_t end = self->made->chunk_count; chunk < end; chunk++) {
            if (!split(self, chunk, def, level, &random)) return false;
        }
    }
    return true;
}

/* ---- Surfaces and bonds */

static bool add_surface(builder *self, uint32_t index) {
    plaza_fracture *made = self->made;
    const plaza_cell *cell = &self->cells[index];
    uint32_t point_count = 0;
    for (uint32_t plane = 0; plane < cell->count; plane++) {
        plaza_cell_face face;
        plaza_cell_face_of(cell, plane, &face);
        void *room = plaza_reserve(self->allocator, made->triangles, &self->triangle_capacity,
                                   made->triangle_count + face.count, sizeof *made->triangles);
        if (!room) return false;
        made->triangles = room;
        const plaza_vec3 *corners = &self->points[point_count];
        for (uint32_t i = 0; i < face.count && point_count < PLAZA_COUNT(self->points); i++) {
            self->points[point_count++] = dvec_round(dvec_add(face.corners[i], self->middle));
            if (i < 2) continue;
            made->triangles[made->triangle_count++] =
                (plaza_chunk_triangle){{corners[0], corners[i - 1], corners[i]}, cell->planes[plane].cut != 0};
            made->chunks[index].is.triangle_count++;
        }
    }
    self->transforms[index] = transform_identity();
    return plaza_shape_hull(self->points, point_count, self->allocator, &self->hulls[index], NULL) == PLAZA_OK;
}

/* Two leaves can only meet in the cut that parted their ancestors. Returns the area in which they do. */
static double shared_face(const plaza_cell *a, const plaza_cell *b, dvec *center) {
    for (uint32_t i = 0; i < a->count; i++) {
        for (uint32_t j = 0; a->planes[i].cut && j < b->count; j++) {
            if (a->planes[i].cut != -b->planes[j].cut) continue;
            plaza_cell_face face;
            plaza_cell_face_of(a, i, &face);
            plaza_cell_trim(b, j, &face);
            return plaza_face_measure(&face, center);
        }
    }
    return 0;
}

static bool add_bonds(builder *self, uint32_t leaf) {
    plaza_fracture *made = self->made;
    double reach = self->cells[leaf].reach;
    plaza_aabb bounds = aabb_widen(self->bulks[leaf].bounds, vec3_splat((float)(1e-5 * reach)));
    for (uint32_t other = leaf + 1; other < made->chunk_count; other++) {
        if (made->chunks[other].is.child_count || !aabb_touches(bounds, self->bulks[other].bounds)) continue;
        dvec center;
        double area = shared_face(&self->cells[leaf], &self->cells[other], &center);
        if (area <= LEAST_SHARE * reach * reach) continue;
        void *room = plaza_reserve(self->allocator, made->bonds, &self->bond_capacity, made->bond_count + 1,
                                   sizeof *made->bonds);
        if (!room) return false;
        made->bonds = room;
        made->bonds[made->bond_count++] = (plaza_bond){{(uint16_t)leaf, (uint16_t)other},
                                                       dvec_round(dvec_add(center, self->middle)),
                                                       (float)sqrt(area / PLAZA_PI)};
    }
    return true;
}

static bool build(builder *self, const plaza_shape *shape, const plaza_fracture_def *def) {
    plaza_fracture *made = self->made;
    if (!made->chunks || !cut_cells(self, shape, def)) return false;
    for (uint32_t i = 0; i < made->chunk_count; i++) {
        if (!add_surface(self, i) || (made->chunks[i].is.child_count == 0 && !add_bonds(self, i))) return false;
    }
    const plaza_chunk_triangle *triangles = made->triangles;
    for (uint32_t i = 0; i < made->chunk_count; triangles += made->chunks[i++].is.triangle_count) {
        made->chunks[i].is.triangles = triangles;
    }
    return plaza_shape_compound(self->hulls, self->transforms, made->chunk_count, self->allocator, &made->shape,
                                NULL) == PLAZA_OK;
}

/* Gives the most chunks that the def makes. */
static plaza_status check(const plaza_shape *shape, const plaza_fracture_def *def, uint32_t *total,
                          plaza_error *error) {
    if (!shape || !plaza_shape_is_convex(shape) || (shape->polytope && shape->polytope->is_flat)) {
        return PLAZA_FAIL(
            error, PLAZA_ERR_ARGUMENT,
            "only a convex shape with a volume can be fractured, and not a mesh, a compound or a flat hull");
    }
    const plaza_allowed ranges[] = {{"pattern", (float)def->pattern, 0, PLAZA_FRACTURE_RADIAL},
                                    {"chunks[0]", (float)def->chunks[0], 2, PLAZA_MAX_SITES},
                                    {"chunks[1]", (float)def->chunks[1], 0, PLAZA_MAX_SITES},
                                    {"chunks[2]", (float)def->chunks[2], 0, PLAZA_MAX_SITES},
                                    {"the shape's size", vec3_length(aabb_size(shape->bounds)), 0.01F, 1000},
                                    {"the length of origin", vec3_length(def->origin), 0, 1e4F},
                                    {"the length of axis", vec3_length(def->axis), 1e-6F, 1e6F}};
    plaza_status status = plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error);
    if (status != PLAZA_OK) return status;
    *total = 1 + def->chunks[0] * (1 + def->chunks[1] * (1 + def->chunks[2]));
    if (*total <= PLAZA_MAX_CHUNKS) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the levels make %u chunks, and the limit is %d", *total,
                      PLAZA_MAX_CHUNKS);
}

plaza_status plaza_fracture_create(const plaza_shape *shape, const plaza_fracture_def *def,
                                   const plaza_allocator *allocator, plaza_fracture **out, plaza_error *error) {
    *out = NULL;
    plaza_fracture_def whole = defaults;
    uint32_t total = 0;
    plaza_status status = plaza_config_take(&whole, sizeof whole, def, "plaza_fracture_def_defaults", error);
    if (status == PLAZA_OK) status = check(shape, &whole, &total, error);
    if (status != PLAZA_OK) return status;
    builder *self = plaza_alloc(allocator, 1, sizeof *self);
    plaza_fracture *made = self ? plaza_alloc(allocator, 1, sizeof *made) : NULL;
    if (made) {
        *made = (plaza_fracture){.chunks = plaza_alloc(allocator, total, sizeof *made->chunks),
                                 .references = 1,
                                 .allocator = plaza_allocator_copy(allocator)};
        self->made = made;
        self->allocator = allocator;
        self->middle = dvec_from(aabb_center(shape->bounds));
        if (build(self, shape, &whole)) *out = made;
        for (uint32_t i = 0; i < made->chunk_count; i++) {
            plaza_free(allocator, self->cells[i].planes);
            plaza_shape_release(self->hulls[i]);
        }
    }
    if (!*out) plaza_fracture_release(made);
    plaza_free(allocator, self);
    return *out ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}
