/* The hull is first built of triangles, on a grid of integers where every test is exact. Triangles that lie in one
 * plane then become one face. */
#include "sim/collision/polytope.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/alloc.h"
#include "sim/collision/dvec.h"

const plaza_polytope plaza_box_polytope = {
    6,
    12,
    (const plaza_face[]){{{-1, 0, 0}, 0, 4},
                         {{1, 0, 0}, 4, 4},
                         {{0, -1, 0}, 8, 4},
                         {{0, 1, 0}, 12, 4},
                         {{0, 0, -1}, 16, 4},
                         {{0, 0, 1}, 20, 4}},
    (const plaza_edge[]){{{0, 4}, {0, 2}, {6, 1}},
                         {{4, 6}, {0, 5}, {2, 5}},
                         {{6, 2}, {0, 3}, {0, 7}},
                         {{2, 0}, {0, 4}, {4, 3}},
                         {{1, 3}, {1, 4}, {7, 0}},
                         {{3, 7}, {1, 3}, {5, 2}},
                         {{7, 5}, {1, 5}, {1, 6}},
                         {{5, 1}, {1, 2}, {3, 4}},
                         {{0, 1}, {2, 4}, {5, 2}},
                         {{5, 4}, {2, 5}, {0, 7}},
                         {{6, 7}, {3, 5}, {3, 4}},
                         {{3, 2}, {3, 4}, {6, 1}}},
    (const uint8_t[]){0, 4, 6, 2, 1, 3, 7, 5, 0, 1, 5, 4, 2, 6, 7, 3, 0, 2, 3, 1, 4, 5, 7, 6},
    false,
    {0, 0, 0}};

const plaza_polytope plaza_triangle_polytope = {
    2,
    3,
    (const plaza_face[]){{.first = 0, .count = 3}, {.first = 3, .count = 3}},
    (const plaza_edge[]){{{0, 1}, {0, 1}, {2, 2}}, {{1, 2}, {0, 1}, {0, 0}}, {{2, 0}, {0, 1}, {1, 1}}},
    (const uint8_t[]){0, 1, 2, 0, 2, 1},
    true,
    {0, 0, 0}};

enum { GRID = 1 << 19, NO_FACE = UINT8_MAX }; /* A determinant of differences on this grid fits in 63 bits. */
#define COPLANAR 1e-4                         /* Of the hull's longest side. */

typedef struct grid_point {
    int64_t x, y, z;
} grid_point;

typedef struct triangle {
    uint8_t corners[3], face;
    grid_point normal;
} triangle;

typedef struct builder {
    const plaza_vec3 *points;
    uint32_t count;
    grid_point grid[PLAZA_HULL_MAX_POINTS];
    triangle triangles[PLAZA_POLYTOPE_MAX_FACES];
    uint32_t triangle_count;
    uint8_t left_of[PLAZA_HULL_MAX_POINTS][PLAZA_HULL_MAX_POINTS]; /* The triangle that has each directed edge. */

    plaza_polytope made;
    plaza_face faces[PLAZA_POLYTOPE_MAX_FACES];
    plaza_edge edges[PLAZA_POLYTOPE_MAX_EDGES];
    uint8_t loops[3 * PLAZA_POLYTOPE_MAX_FACES];
    uint16_t loop_count;
} builder;

static grid_point difference(grid_point a, grid_point b) {
    return (grid_point){a.x - b.x, a.y - b.y, a.z - b.z};
}

static dvec as_dvec(grid_point a) {
    return (dvec){(double)a.x, (double)a.y, (double)a.z};
}

static triangle make_triangle(const builder *self, uint32_t a, uint32_t b, uint32_t c) {
    grid_point u = difference(self->grid[b], self->grid[a]), v = difference(self->grid[c], self->grid[a]);
    return (triangle){{(uint8_t)a, (uint8_t)b, (uint8_t)c},
                      NO_FACE,
                      {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x}};
}

/* Times twice the triangle's area. */
static int64_t height_over(const builder *self, const triangle *base, uint32_t point) {
    grid_point way = difference(self->grid[point], self->grid[base->corners[0]]);
    return way.x * base->normal.x + way.y * base->normal.y + way.z * base->normal.z;
}

static double doubled_area(const triangle *of) {
    return dvec_length(as_dvec(of->normal));
}

static bool is_in_plane(const builder *self, const triangle *base, uint32_t point) {
    return (double)llabs(height_over(self, base, point)) <= COPLANAR * GRID * doubled_area(base);
}

/* ---- Triangles */

static void lay_grid(builder *self) {
    plaza_aabb bounds = aabb_empty();
    for (uint32_t i = 0; i < self->count; i++) bounds = aabb_include(bounds, self->points[i]);
    dvec size = dvec_sub(dvec_from(bounds.max), dvec_from(bounds.min));
    double cell = fmax(fmax(size.x, size.y), fmax(size.z, 1e-30)) / GRID;
    for (uint32_t i = 0; i < self->count; i++) {
        dvec at = dvec_scale(dvec_sub(dvec_from(self->points[i]), dvec_from(bounds.min)), 1 / cell);
        self->grid[i] =
            (grid_point){(int64_t)floor(at.x + 0.5), (int64_t)floor(at.y + 0.5), (int64_t)floor(at.z + 0.5)};
    }
}

static uint32_t farthest_from(const builder *self, uint32_t start) {
    uint32_t best = start;
    double farthest = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        double distance = dvec_length(as_dvec(difference(self->grid[i], self->grid[start])));
        if (distance > farthest) best = i;
        farthest = fmax(distance, farthest);
    }
    return best;
}

static triangle wide_triangle(const builder *self) {
    uint32_t a = farthest_from(self, 0), b = farthest_from(self, a);
    triangle best = make_triangle(self, a, b, a);
    for (uint32_t c = 0; c < self->count; c++) {
        triangle other = make_triangle(self, a, b, c);
        if (doubled_area(&other) > doubled_area(&best)) best = other;
    }
    return best;
}

static void put_triangle(builder *self, uint32_t index, triangle made) {
    self->triangles[index] = made;
    for (int i = 0; i < 3; i++) self->left_of[made.corners[i]][made.corners[(i + 1) % 3]] = (uint8_t)index;
}

static uint32_t across(const builder *self, const triangle *from, int side) {
    return self->left_of[from->corners[(side + 1) % 3]][from->corners[side]];
}

/* Replaces the triangles that the point is in front of with a cone from their rim to the point. */
static void add_point(builder *self, uint32_t point) {
    bool seen[PLAZA_POLYTOPE_MAX_FACES] = {0};
    triangle cone[PLAZA_HULL_MAX_POINTS];
    uint32_t rim = 0, kept = 0;
    for (uint32_t i = 0; i < self->triangle_count; i++) seen[i] = height_over(self, &self->triangles[i], point) > 0;
    for (uint32_t i = 0; i < self->triangle_count; i++) {
        const triangle *old = &self->triangles[i];
        for (int side = 0; seen[i] && side < 3; side++) {
            if (seen[across(self, old, side)]) continue;
            cone[rim++] = make_triangle(self, old->corners[side], old->corners[(side + 1) % 3], point);
        }
    }
    if (rim == 0) return;
    for (uint32_t i = 0; i < self->triangle_count; i++) {
        if (!seen[i]) put_triangle(self, kept++, self->triangles[i]);
    }
    for (uint32_t i = 0; i < rim; i++) put_triangle(self, kept++, cone[i]);
    self->triangle_count = kept;
}

/* ---- Faces */

/* Adds the face that wraps the chosen points as they are seen along the normal. */
static void add_face(builder *self, const bool *chosen, dvec normal) {
    normal = dvec_scale(normal, 1 / dvec_length(normal));
    plaza_face *face = &self->faces[self->made.face_count++];
    *face = (plaza_face){dvec_round(normal), self->loop_count, 0};
    uint8_t left[PLAZA_HULL_MAX_POINTS];
    uint32_t count = 0, start = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        if (chosen[i]) left[count++] = (uint8_t)i;
    }
    double farthest = 0; /* The point that is farthest from any other is a corner. */
    for (uint32_t i = 0; i < count; i++) {
        double distance = dvec_length(as_dvec(difference(self->grid[left[i]], self->grid[left[0]])));
        if (distance > farthest) start = i;
        farthest = fmax(distance, farthest);
    }
    for (uint32_t at = start; count > 0;) {
        uint32_t corner = left[at];
        self->loops[self->loop_count++] = (uint8_t)corner;
        if (face->count++ > 0) {
            left[at] = left[--count];
            if (start == count) start = at;
        }
        dvec best = {0};
        for (uint32_t i = 0; i < count; i++) {
            dvec way = as_dvec(difference(self->grid[left[i]], self->grid[corner]));
            double turn = dvec_dot(dvec_cross(best, way), normal);
            if (turn > 0 || (turn == 0 && dvec_dot(way, way) <= dvec_dot(best, best))) continue;
            best = way;
            at = i;
        }
        if (at == start || dvec_dot(best, best) == 0) break;
    }
}

/* Gives a new face the triangle and all that are joined to it within its plane. */
static void grow_face(builder *self, uint32_t seed) {
    const triangle *base = &self->triangles[seed];
    bool chosen[PLAZA_HULL_MAX_POINTS] = {0};
    uint8_t waiting[PLAZA_POLYTOPE_MAX_FACES] = {(uint8_t)seed};
    self->triangles[seed].face = (uint8_t)self->made.face_count;
    for (uint32_t count = 1; count > 0;) {
        const triangle *member = &self->triangles[waiting[--count]];
        for (int side = 0; side < 3; side++) {
            chosen[member->corners[side]] = true;
            triangle *next = &self->triangles[across(self, member, side)];
            bool joins = next->face == NO_FACE && dvec_dot(as_dvec(next->normal), as_dvec(base->normal)) > 0;
            for (int i = 0; joins && i < 3; i++) joins = is_in_plane(self, base, next->corners[i]);
            if (!joins) continue;
            next->face = base->face;
            waiting[count++] = (uint8_t)(next - self->triangles);
        }
    }
    add_face(self, chosen, as_dvec(base->normal));
}

static void add_edge(builder *self, uint8_t from, uint8_t to, uint8_t left, uint8_t right) {
    plaza_edge edge = {{from, to}, {left, right}, {from, from}};
    for (int side = 0; side < 2; side++) {
        const plaza_face *face = &self->faces[edge.faces[side]];
        double largest = 0;
        for (uint32_t i = face->first; i < face->first + face->count; i++) {
            triangle wing = make_triangle(self, from, to, self->loops[i]);
            if (doubled_area(&wing) > largest) edge.wings[side] = self->loops[i];
            largest = fmax(doubled_area(&wing), largest);
        }
    }
    self->edges[self->made.edge_count++] = edge;
}

/* The largest triangles come first, since their normals are the most exact. */
static void join_triangles(builder *self) {
    for (;;) {
        uint32_t seed = 0;
        double largest = 0;
        for (uint32_t i = 0; i < self->triangle_count; i++) {
            double area = self->triangles[i].face == NO_FACE ? doubled_area(&self->triangles[i]) : 0;
            if (area > largest) seed = i;
            largest = fmax(area, largest);
        }
        if (largest == 0) break;
        grow_face(self, seed);
    }
    for (const triangle *each = self->triangles; each < self->triangles + self->triangle_count; each++) {
        for (int side = 0; side < 3; side++) {
            uint8_t other = self->triangles[across(self, each, side)].face;
            if (each->face < other) {
                add_edge(self, each->corners[side], each->corners[(side + 1) % 3], each->face, other);
            }
        }
    }
}

static void build_flat(builder *self, const triangle *base) {
    bool all[PLAZA_HULL_MAX_POINTS];
    memset(all, true, sizeof all);
    add_face(self, all, as_dvec(base->normal));
    add_face(self, all, dvec_scale(as_dvec(base->normal), -1));
    uint32_t count = self->faces[0].count;
    for (uint32_t i = 0; i < count; i++) add_edge(self, self->loops[i], self->loops[(i + 1) % count], 0, 1);
}

/* Each triangle is the base of a tetrahedron with the first point, which is on the hull or in it. */
static plaza_vec3 centroid_of(const builder *self) {
    dvec sum = {0};
    double volume = 0;
    for (const triangle *each = self->triangles; each < self->triangles + self->triangle_count; each++) {
        double part = (double)-height_over(self, each, 0);
        for (int i = 0; i < 4; i++) {
            sum = dvec_add_scaled(sum, dvec_from(self->points[i < 3 ? each->corners[i] : 0]), part / 4);
        }
        volume += part;
    }
    return dvec_round(dvec_scale(sum, 1 / volume));
}

static void build(builder *self) {
    lay_grid(self);
    triangle base = wide_triangle(self);
    uint32_t apex = 0, a = base.corners[0], b = base.corners[1], c = base.corners[2];
    for (uint32_t i = 0; i < self->count; i++) {
        if (llabs(height_over(self, &base, i)) > llabs(height_over(self, &base, apex))) apex = i;
    }
    self->made.is_flat = is_in_plane(self, &base, apex);
    if (self->made.is_flat) {
        if (doubled_area(&base) > COPLANAR * GRID * GRID) build_flat(self, &base);
        return;
    }
    if (height_over(self, &base, apex) > 0) {
        b = base.corners[2];
        c = base.corners[1];
    }
    const uint32_t tetrahedron[4][3] = {{a, b, c}, {b, a, apex}, {c, b, apex}, {a, c, apex}};
    for (const uint32_t(*corners)[3] = tetrahedron; corners < tetrahedron + 4; corners++) {
        put_triangle(self, self->triangle_count++, make_triangle(self, (*corners)[0], (*corners)[1], (*corners)[2]));
    }
    for (uint32_t i = 0; i < self->count; i++) add_point(self, i);
    join_triangles(self);
    self->made.centroid = centroid_of(self);
}

plaza_polytope *plaza_polytope_create(const plaza_vec3 *points, uint32_t count, const plaza_allocator *allocator) {
    builder self = {.points = points, .count = count};
    build(&self);
    size_t faces = self.made.face_count * sizeof *self.faces, edges = self.made.edge_count * sizeof *self.edges;
    plaza_polytope *polytope = plaza_alloc(allocator, 1, sizeof *polytope + faces + edges + self.loop_count);
    if (!polytope) return NULL;
    char *room = (char *)(polytope + 1);
    *polytope = self.made;
    polytope->faces = memcpy(room, self.faces, faces);
    polytope->edges = memcpy(room + faces, self.edges, edges);
    polytope->loops = memcpy(room + faces + edges, self.loops, self.loop_count);
    return polytope;
}
