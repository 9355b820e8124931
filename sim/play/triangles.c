#include "sim/play/triangles.h"

#include "sim/base/trig.h"
#include "sim/collision/shape.h"

enum { SECTORS = 16, RINGS = 5 }; /* Of each half of a round shape. */

typedef struct surface {
    plaza_vec3 *corners;
    uint32_t count, capacity;
} surface;

static void add(surface *out, const plaza_vec3 corners[3], bool is_mirrored) {
    for (uint32_t i = 0; i < 3; i++, out->count++) {
        if (out->count < out->capacity) out->corners[out->count] = corners[is_mirrored ? 2 - i : i];
    }
}

static void add_placed(surface *out, const plaza_transform *place, plaza_vec3 a, plaza_vec3 b, plaza_vec3 c) {
    add(out, (plaza_vec3[]){transform_point(place, a), transform_point(place, b), transform_point(place, c)},
        vec3_dot(vec3_cross(place->x, place->y), place->z) < 0);
}

static plaza_vec3 corner_of(const plaza_shape *shape, uint32_t index) {
    if (shape->kind != PLAZA_BOX) return shape->points[index];
    const plaza_aabb *box = &shape->bounds;
    return vec3((index & 1 ? box->max : box->min).x, (index & 2 ? box->max : box->min).y,
                (index & 4 ? box->max : box->min).z);
}

static void add_faces(surface *out, const plaza_shape *shape, const plaza_transform *place) {
    const plaza_polytope *polytope = shape->kind == PLAZA_BOX ? &plaza_box_polytope : shape->polytope;
    for (const plaza_face *face = polytope->faces; face < polytope->faces + polytope->face_count; face++) {
        const uint8_t *loop = polytope->loops + face->first;
        for (uint32_t i = 2; i < face->count; i++) {
            add_placed(out, place, corner_of(shape, loop[0]), corner_of(shape, loop[i - 1]), corner_of(shape, loop[i]));
        }
    }
}

/* The rings go from the top to the bottom. The equator comes twice, once for each end of a capsule. */
static plaza_vec3 round_point(const plaza_convex *round, const plaza_transform *place, uint32_t ring, uint32_t sector) {
    bool is_lower = ring > RINGS;
    plaza_sine_cosine down = plaza_sincos(PLAZA_PI / 2 * (float)(ring - is_lower) / RINGS);
    plaza_sine_cosine about = plaza_sincos(2 * PLAZA_PI * (float)(sector % SECTORS) / SECTORS);
    plaza_vec3 up = vec3_unit(place->y), ahead = vec3_unit(vec3_cross(place->x, up)), side = vec3_cross(up, ahead);
    plaza_vec3 outward = vec3_add_scaled(vec3_scale(up, down.cosine),
                                         vec3_add_scaled(vec3_scale(side, about.sine), ahead, about.cosine), down.sine);
    plaza_vec3 end = dvec_round(plaza_convex_support(round, dvec_from(vec3_scale(up, is_lower ? -1 : 1))));
    return vec3_add_scaled(end, outward, (float)round->radius);
}

static void add_round(surface *out, const plaza_shape *shape, const plaza_transform *place) {
    plaza_convex round = plaza_shape_place(shape, place);
    for (uint32_t ring = 0; ring <= 2 * RINGS; ring++) {
        for (uint32_t sector = 0; sector < SECTORS && (ring != RINGS || shape->kind == PLAZA_CAPSULE); sector++) {
            plaza_vec3 a = round_point(&round, place, ring, sector), b = round_point(&round, place, ring + 1, sector);
            plaza_vec3 c = round_point(&round, place, ring + 1, sector + 1),
                       d = round_point(&round, place, ring, sector + 1);
            if (ring < 2 * RINGS) add(out, (plaza_vec3[]){a, b, c}, false);
            if (ring > 0) add(out, (plaza_vec3[]){a, c, d}, false);
        }
    }
}

static void add_shape(surface *out, const plaza_shape *shape, const plaza_transform *place) {
    if (shape->kind == PLAZA_SPHERE || shape->kind == PLAZA_CAPSULE) {
        add_round(out, shape, place);
    } else if (shape->kind == PLAZA_MESH) {
        for (const uint32_t *at = shape->indices; at < shape->indices + (size_t)3 * shape->count; at += 3) {
            add_placed(out, place, shape->points[at[0]], shape->points[at[1]], shape->points[at[2]]);
        }
    } else {
        add_faces(out, shape, place);
    }
}

uint32_t plaza_shape_triangles(const plaza_shape *shape, plaza_vec3 *corners, uint32_t capacity) {
    surface out = {corners, 0, capacity};
    if (shape->kind != PLAZA_COMPOUND) add_shape(&out, shape, (plaza_transform[]){transform_identity()});
    for (uint32_t i = 0; shape->kind == PLAZA_COMPOUND && i < shape->count; i++) {
        /* A park's compounds hold no compounds. */
        if (shape->children[i]->kind != PLAZA_COMPOUND) add_shape(&out, shape->children[i], &shape->transforms[i]);
    }
    return out.count;
}
