#include "sim/dynamics/manifold/piece.h"

static const plaza_vec3 box_corners[8] = {{-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1},
                                          {-1, -1, 1},  {1, -1, 1},  {-1, 1, 1},  {1, 1, 1}};

/* A box that is sheared is a hull. */
static void make_box(plaza_piece *piece) {
    plaza_vec3 half = vec3(vec3_length(piece->axes[0]), vec3_length(piece->axes[1]), vec3_length(piece->axes[2]));
    plaza_vec3 x = vec3_scale(piece->axes[0], 1 / half.x), y = vec3_scale(piece->axes[1], 1 / half.y),
               z = vec3_scale(piece->axes[2], 1 / half.z);
    piece->kind = PLAZA_PIECE_HULL;
    piece->points = box_corners;
    piece->count = 8;
    piece->polytope = &plaza_box_polytope;
    if (fabsf(vec3_dot(x, y)) + fabsf(vec3_dot(y, z)) + fabsf(vec3_dot(z, x)) > 1e-5F) return;
    piece->kind = PLAZA_PIECE_BOX;
    piece->axes[0] = x;
    piece->axes[1] = y;
    piece->axes[2] = z;
    piece->half = half;
}

/* A hull without faces is a segment. */
static void make_segment(plaza_piece *piece) {
    plaza_vec3 ends[2] = {piece->points[0], piece->points[0]};
    for (int end = 0; end < 2; end++) {
        for (const plaza_vec3 *point = piece->points; point < piece->points + piece->count; point++) {
            if (vec3_distance(*point, ends[!end]) > vec3_distance(ends[0], ends[1])) ends[end] = *point;
        }
    }
    *piece =
        (plaza_piece){.center = vec3_add(piece->center, plaza_piece_vector(piece, vec3_lerp(ends[0], ends[1], 0.5F))),
                      .axes = {plaza_piece_vector(piece, vec3_scale(vec3_sub(ends[1], ends[0]), 0.5F))}};
}

plaza_piece plaza_piece_from(const plaza_convex *convex, plaza_vec3 origin) {
    plaza_piece piece = {
        .center = dvec_round(dvec_sub(convex->center, dvec_from(origin))),
        .axes = {dvec_round(convex->axes[0]), dvec_round(convex->axes[1]), dvec_round(convex->axes[2])},
        .radius = (float)convex->radius};
    if (convex->kind == PLAZA_CORE_TRIANGLE) {
        piece.kind = PLAZA_PIECE_TRIANGLE;
        piece.polytope = &plaza_triangle_polytope;
    } else if (convex->kind == PLAZA_CORE_POINTS) {
        piece.kind = PLAZA_PIECE_HULL;
        piece.points = convex->points;
        piece.count = convex->count;
        piece.polytope = convex->polytope;
        if (piece.polytope->face_count == 0) make_segment(&piece);
    } else if (convex->count == 3) {
        make_box(&piece);
    } else if (convex->count == 0) {
        piece.axes[0] = vec3(0, 0, 0);
    }
    return piece;
}

plaza_convex plaza_piece_to_convex(const plaza_piece *piece, plaza_vec3 origin) {
    plaza_convex convex = {.center = dvec_add(dvec_from(piece->center), dvec_from(origin)),
                           .radius = piece->radius,
                           .count = piece->kind == PLAZA_PIECE_ROUND ? 1 : 3};
    for (int i = 0; i < 3; i++) {
        convex.axes[i] =
            dvec_scale(dvec_from(piece->axes[i]), piece->kind == PLAZA_PIECE_BOX ? vec3_axis(piece->half, i) : 1);
    }
    if (piece->kind == PLAZA_PIECE_TRIANGLE) convex.kind = PLAZA_CORE_TRIANGLE;
    if (piece->kind != PLAZA_PIECE_HULL) return convex;
    convex.kind = PLAZA_CORE_POINTS;
    convex.points = piece->points;
    convex.count = piece->count;
    convex.polytope = piece->polytope;
    return convex;
}

float plaza_piece_extent(const plaza_piece *piece, plaza_vec3 direction) {
    plaza_vec3 along = vec3(vec3_dot(piece->axes[0], direction), vec3_dot(piece->axes[1], direction),
                            vec3_dot(piece->axes[2], direction));
    float reach = -INFINITY;
    switch (piece->kind) {
    case PLAZA_PIECE_ROUND: reach = fabsf(along.x) + piece->radius; break;
    case PLAZA_PIECE_BOX: reach = vec3_dot(vec3_abs(along), piece->half); break;
    case PLAZA_PIECE_TRIANGLE: reach = fmaxf(PLAZA_MAX(along.x, along.y), along.z); break;
    default:
        for (uint32_t i = 0; i < piece->count; i++) {
            float height = vec3_dot(piece->points[i], along);
            reach = PLAZA_MAX(height, reach);
        }
    }
    return vec3_dot(piece->center, direction) + reach;
}
