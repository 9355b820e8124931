#include "sim/dynamics/manifold/solid.h"

#include "sim/base/quad.h"

static void set_plane(plaza_solid *solid, uint32_t face, plaza_vec3 normal, float offset) {
    solid->x[face] = normal.x;
    solid->y[face] = normal.y;
    solid->z[face] = normal.z;
    solid->offsets[face] = offset;
}

static void place_triangle(plaza_solid *solid, const plaza_piece *piece) {
    const plaza_vec3 *axes = piece->axes;
    plaza_vec3 normal = vec3_unit(vec3_cross(vec3_sub(axes[1], axes[0]), vec3_sub(axes[2], axes[0])));
    solid->count = 3;
    solid->is_mirrored = false;
    for (int i = 0; i < 3; i++) solid->corners[i] = vec3_add(piece->center, axes[i]);
    float offset = vec3_dot(normal, solid->corners[0]);
    set_plane(solid, 0, normal, offset);
    set_plane(solid, 1, vec3_scale(normal, -1), -offset);
}

static void place_box(plaza_solid *solid, const plaza_piece *piece) {
    solid->count = 8;
    solid->is_mirrored = vec3_dot(vec3_cross(piece->axes[0], piece->axes[1]), piece->axes[2]) < 0;
    solid->corners[0] = vec3_sub(piece->center, plaza_piece_vector(piece, piece->half));
    for (uint32_t axis = 0; axis < 3; axis++) {
        float half = vec3_axis(piece->half, (int)axis), middle = vec3_dot(piece->axes[axis], piece->center);
        plaza_vec3 side = vec3_scale(piece->axes[axis], 2 * half);
        for (uint32_t i = 0; i < 1U << axis; i++) solid->corners[i + (1U << axis)] = vec3_add(solid->corners[i], side);
        set_plane(solid, 2 * axis, vec3_scale(piece->axes[axis], -1), half - middle);
        set_plane(solid, 2 * axis + 1, piece->axes[axis], half + middle);
    }
}

static void place_hull(plaza_solid *solid, const plaza_piece *piece) {
    const plaza_vec3 *axes = piece->axes;
    /* Normals go by the cofactors, which keep them at right angles to their faces under any scale. */
    plaza_transform cofactors = {
        .x = vec3_cross(axes[1], axes[2]), .y = vec3_cross(axes[2], axes[0]), .z = vec3_cross(axes[0], axes[1])};
    float volume = vec3_dot(cofactors.x, axes[0]), inverse = 1 / volume;
    solid->count = piece->count;
    solid->is_mirrored = volume < 0;
    for (uint32_t i = 0; i < piece->count; i++) {
        solid->corners[i] = vec3_add(piece->center, plaza_piece_vector(piece, piece->points[i]));
    }
    for (uint32_t i = 0; i < piece->polytope->face_count; i++) {
        const plaza_face *face = &piece->polytope->faces[i];
        plaza_vec3 normal = vec3_unit(vec3_scale(transform_vector(&cofactors, face->normal), inverse));
        set_plane(solid, i, normal, vec3_dot(normal, solid->corners[piece->polytope->loops[face->first]]));
    }
}

void plaza_solid_place(plaza_solid *solid, const plaza_piece *piece) {
    solid->polytope = piece->polytope;
    solid->centroid = plaza_piece_centroid(piece);
    switch (piece->kind) {
    case PLAZA_PIECE_TRIANGLE: place_triangle(solid, piece); break;
    case PLAZA_PIECE_BOX: place_box(solid, piece); break;
    default: place_hull(solid, piece);
    }
    for (uint32_t i = piece->polytope->face_count; i % 4; i++) set_plane(solid, i, vec3(0, 0, 0), INFINITY);
}

uint32_t plaza_solid_separate(const plaza_solid *solid, const plaza_vec3 *points, uint32_t count, float *gap) {
    uint32_t best = 0;
    float widest = -INFINITY;
    for (uint32_t first = 0; first < solid->polytope->face_count; first += 4) {
        quad x = quad_load(solid->x + first), y = quad_load(solid->y + first), z = quad_load(solid->z + first);
        quad lowest = quad_splat(INFINITY);
        for (const plaza_vec3 *point = points; point < points + count; point++) {
            quad level = quad_add(quad_mul(x, quad_splat(point->x)), quad_mul(y, quad_splat(point->y)));
            lowest = quad_min(quad_add(level, quad_mul(z, quad_splat(point->z))), lowest);
        }
        float gaps[4];
        quad_store(gaps, quad_sub(lowest, quad_load(solid->offsets + first)));
        for (uint32_t i = 0; i < 4; i++) {
            best = gaps[i] > widest ? first + i : best;
            widest = PLAZA_MAX(gaps[i], widest);
        }
    }
    *gap = widest;
    return best;
}

plaza_vec3 plaza_solid_support(const plaza_solid *solid, plaza_vec3 direction) {
    uint32_t best = 0;
    float farthest = -INFINITY;
    for (uint32_t i = 0; i < solid->count; i++) {
        float height = vec3_dot(solid->corners[i], direction);
        best = height > farthest ? i : best;
        farthest = PLAZA_MAX(height, farthest);
    }
    return solid->corners[best];
}

uint32_t plaza_solid_facing(const plaza_solid *solid, plaza_vec3 direction) {
    plaza_vec3 corner = plaza_solid_support(solid, direction);
    uint32_t best = 0;
    float most = -INFINITY;
    for (uint32_t face = 0; face < solid->polytope->face_count; face++) {
        /* A face loses a whole unit for each millimetre that the corner is off its plane, beyond rounding. */
        float off = -1000 * plaza_solid_height(solid, face, corner) - 0.2F;
        float score = vec3_dot(plaza_solid_normal(solid, face), direction) - PLAZA_MAX(off, 0);
        best = score > most ? face : best;
        most = PLAZA_MAX(score, most);
    }
    return best;
}

void plaza_solid_polygon(const plaza_solid *solid, uint32_t face, plaza_polygon *polygon) {
    const plaza_face *loop = &solid->polytope->faces[face];
    polygon->normal = plaza_solid_normal(solid, face);
    polygon->radius = 0;
    polygon->depth = solid->polytope->is_flat ? 0 : -plaza_solid_height(solid, face, solid->centroid);
    polygon->count = loop->count;
    for (uint32_t i = 0; i < loop->count; i++) {
        polygon->corners[solid->is_mirrored ? loop->count - 1U - i : i] =
            solid->corners[solid->polytope->loops[loop->first + i]];
    }
}

bool plaza_polygon_covers(const plaza_polygon *polygon, plaza_vec3 point) {
    plaza_vec3 from = vec3_sub(polygon->corners[polygon->count - 1], point);
    for (uint32_t i = 0; i < polygon->count; i++) {
        plaza_vec3 to = vec3_sub(polygon->corners[i], point);
        if (vec3_dot(vec3_cross(from, vec3_sub(to, from)), polygon->normal) < 0) return false;
        from = to;
    }
    return true;
}

float plaza_piece_inner_radius(const plaza_piece *piece) {
    if (piece->kind == PLAZA_PIECE_ROUND) return piece->radius;
    if (piece->kind == PLAZA_PIECE_BOX) return fminf(PLAZA_MIN(piece->half.x, piece->half.y), piece->half.z);
    plaza_solid solid;
    plaza_solid_place(&solid, piece);
    float gap;
    plaza_solid_separate(&solid, &solid.centroid, 1, &gap);
    return PLAZA_MAX(-gap, 0);
}
