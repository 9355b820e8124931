#include "sim/dynamics/bulk.h"

#define LEAST_MASS 1e-6
#define MOST_MASS 1e9
#define LEAST_THICKNESS 1e-4F
#define LARGEST_BODY 1000.0F

/* The integrals of 1, of p and of p p^T over a volume, with p taken from `origin`. */
typedef struct moments {
    plaza_search search;
    plaza_vec3 origin;
    double volume, second[3][3];
    dvec first;
    bool has_triangles, has_flat_hull;
} moments;

static void add_square(moments *sum, dvec v, double weight) {
    const double parts[3] = {v.x, v.y, v.z};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) sum->second[i][j] += weight * parts[i] * parts[j];
    }
}

static void add_point(moments *sum, dvec at, double volume) {
    sum->volume += volume;
    sum->first = dvec_add_scaled(sum->first, at, volume);
    add_square(sum, at, volume);
}

/* A tube between the two halves of a ball. */
static void add_round(moments *sum, const plaza_piece *piece) {
    double r = piece->radius, half = vec3_length(piece->axes[0]);
    double tube = 2 * PLAZA_PI * r * r * half, ball = 4.0 / 3 * PLAZA_PI * r * r * r;
    double across = (tube / 4 + ball / 5) * r * r;
    double along = tube * half * half / 3 + ball * (r * r / 5 + half * half + 0.75 * r * half);
    add_point(sum, dvec_from(piece->center), tube + ball);
    for (int i = 0; i < 3; i++) sum->second[i][i] += across;
    add_square(sum, dvec_from(vec3_unit(piece->axes[0])), along - across);
}

/* A tetrahedron from one corner to each triangle of the faces. */
static void add_solid(moments *sum, const plaza_piece *piece) {
    plaza_solid solid;
    plaza_polygon face;
    plaza_solid_place(&solid, piece);
    dvec apex = dvec_from(solid.corners[0]);
    for (uint32_t f = 0; f < piece->polytope->face_count; f++) {
        plaza_solid_polygon(&solid, f, &face);
        for (uint32_t i = 2; i < face.count; i++) {
            const dvec corners[4] = {apex, dvec_from(face.corners[0]), dvec_from(face.corners[i - 1]),
                                     dvec_from(face.corners[i])};
            double volume = dvec_dot(dvec_normal(corners[1], corners[2], corners[3]), dvec_sub(corners[1], apex)) / 6;
            dvec centroid =
                dvec_scale(dvec_add(dvec_add(corners[0], corners[1]), dvec_add(corners[2], corners[3])), 0.25);
            add_point(sum, centroid, volume);
            for (int c = 0; c < 4; c++) add_square(sum, dvec_sub(corners[c], centroid), volume / 20);
        }
    }
}

static void add_piece(plaza_search *search, const plaza_convex *convex) {
    moments *sum = (moments *)search;
    plaza_piece piece = plaza_piece_from(convex, sum->origin);
    if (convex->kind == PLAZA_CORE_TRIANGLE) {
        sum->has_triangles = search->settled = true;
    } else if (convex->polytope && convex->polytope->is_flat) {
        sum->has_flat_hull = true;
    } else {
        (piece.kind == PLAZA_PIECE_ROUND ? add_round : add_solid)(sum, &piece);
    }
}

/* ---- Extent */

typedef struct extent {
    plaza_search search;
    plaza_bulk *bulk;
    bool is_compound;
} extent;

static void include(plaza_bulk *bulk, plaza_vec3 point, float radius) {
    bulk->core = aabb_union(bulk->core, aabb_around(point, vec3_splat(radius)));
    bulk->reach = fmaxf(bulk->reach, vec3_length(point) + radius);
}

static void measure_piece(plaza_search *search, const plaza_convex *convex) {
    const extent *self = (extent *)search;
    plaza_bulk *bulk = self->bulk;
    plaza_piece piece = plaza_piece_from(convex, bulk->center);
    float inner = fmaxf(plaza_piece_inner_radius(&piece), LEAST_THICKNESS);
    bulk->thinnest = fminf(bulk->thinnest, inner);
    bulk->thickest = fmaxf(bulk->thickest, inner);
    if (piece.kind == PLAZA_PIECE_ROUND) {
        bulk->radius = self->is_compound ? 0 : piece.radius;
        include(bulk, vec3_add(piece.center, piece.axes[0]), piece.radius - bulk->radius);
        include(bulk, vec3_sub(piece.center, piece.axes[0]), piece.radius - bulk->radius);
        return;
    }
    plaza_solid solid;
    plaza_solid_place(&solid, &piece);
    for (uint32_t i = 0; i < solid.count; i++) include(bulk, solid.corners[i], 0);
}

/* ---- Inertia */

plaza_symmetric plaza_symmetric_turn(const plaza_symmetric *local, const plaza_transform *axes) {
    plaza_vec3 x = {axes->x.x, axes->y.x, axes->z.x}, y = {axes->x.y, axes->y.y, axes->z.y},
               z = {axes->x.z, axes->y.z, axes->z.z};
    plaza_vec3 by_x = symmetric_times(local, x), by_y = symmetric_times(local, y), by_z = symmetric_times(local, z);
    return (plaza_symmetric){vec3_dot(x, by_x), vec3_dot(y, by_y), vec3_dot(z, by_z),
                             vec3_dot(x, by_y), vec3_dot(x, by_z), vec3_dot(y, by_z)};
}

/* About the centroid. */
static plaza_symmetric inverse_inertia_of(moments *sum, double mass) {
    add_square(sum, sum->first, -1 / sum->volume);
    double(*c)[3] = sum->second, trace = c[0][0] + c[1][1] + c[2][2];
    dvec x = {trace - c[0][0], -c[0][1], -c[0][2]}, y = {-c[1][0], trace - c[1][1], -c[1][2]},
         z = {-c[2][0], -c[2][1], trace - c[2][2]};
    double scale = sum->volume / mass / dvec_dot(x, dvec_cross(y, z));
    plaza_vec3 first = dvec_round(dvec_scale(dvec_cross(y, z), scale)),
               second = dvec_round(dvec_scale(dvec_cross(z, x), scale));
    return (plaza_symmetric){first.x, second.y, (float)(dvec_cross(x, y).z * scale), first.y, first.z, second.z};
}

static plaza_symmetric given_inverse_inertia(const plaza_body_def *def) {
    plaza_transform axes = plaza_transform_make(vec3(0, 0, 0), def->inertia_rotation, vec3_splat(1));
    return plaza_symmetric_turn(&(plaza_symmetric){1 / def->inertia.x, 1 / def->inertia.y, .zz = 1 / def->inertia.z},
                                &axes);
}

plaza_status plaza_weigh(const plaza_world *world, const plaza_slot *slot, const plaza_body_def *def, plaza_bulk *bulk,
                         plaza_error *error) {
    plaza_aabb bounds = slot->shape->bounds;
    *bulk = (plaza_bulk){.core = bounds, .reach = vec3_length(vec3_max(vec3_abs(bounds.min), vec3_abs(bounds.max)))};
    if (def->type != PLAZA_BODY_DYNAMIC) return PLAZA_OK;

    moments sum = {.search.visit = add_piece, .origin = aabb_center(bounds)};
    plaza_search_collider(&sum.search, world, slot, bounds);
    double mass = def->mass > 0 ? def->mass : def->density * sum.volume;
    if (sum.has_triangles) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                          "a mesh has no volume, so it cannot be dynamic; use a hull or a compound of hulls");
    }
    if (sum.has_flat_hull || !(sum.volume > 0)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a flat hull has no volume, so it cannot be dynamic");
    }
    if (!(mass >= LEAST_MASS && mass <= MOST_MASS)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                          "a dynamic body needs a mass from %g to %g kg, and its density or mass gives %g", LEAST_MASS,
                          MOST_MASS, mass);
    }
    plaza_vec3 centroid = vec3_add(sum.origin, dvec_round(dvec_scale(sum.first, 1 / sum.volume)));
    *bulk = (plaza_bulk){.inverse_mass = (float)(1 / mass),
                         .inverse_inertia =
                             def->inertia.x > 0 ? given_inverse_inertia(def) : inverse_inertia_of(&sum, mass),
                         .center = vec3_add(centroid, def->center_offset),
                         .core = aabb_empty(),
                         .thinnest = INFINITY};
    extent measuring = {{.visit = measure_piece}, bulk, !plaza_shape_is_convex(slot->shape)};
    plaza_search_collider(&measuring.search, world, slot, bounds);
    float size = bulk->reach + bulk->radius;
    if (size >= LEAST_THICKNESS && size <= LARGEST_BODY) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a dynamic body reaches %g to %g m from its centre of mass, not %g",
                      LEAST_THICKNESS, LARGEST_BODY, size);
}
