#include "sim/dynamics/nearby.h"

static bool insert_in_order(void *context, const uint32_t *proxies, uint32_t count) {
    plaza_dynamics *dynamics = context;
    uint32_t *list = dynamics->nearby; /* It has one entry past its capacity. */
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = dynamics->nearby_count;
        for (; at > 0 && list[at - 1] > proxies[i]; at--) list[at] = list[at - 1];
        list[at] = proxies[i];
        dynamics->nearby_count += dynamics->nearby_count < dynamics->nearby_capacity;
    }
    return true;
}

void plaza_find_nearby(plaza_dynamics *dynamics, const plaza_bvh *tree, plaza_aabb bounds) {
    dynamics->nearby_count = 0;
    plaza_bvh_overlap(tree, bounds, insert_in_order, dynamics);
}

typedef struct piece_search {
    plaza_search search;
    const plaza_body *body;
    void (*visit)(void *context, const plaza_piece *piece);
    void *context;
} piece_search;

static void visit_convex(plaza_search *search, const plaza_convex *convex) {
    const piece_search *self = (piece_search *)search;
    /* The collider's position is rounded, so only the way from it to the piece is taken. */
    plaza_piece piece = plaza_piece_from(convex, self->body->slot->collider.transform.position);
    piece.center = vec3_add(piece.center, self->body->piece.center);
    self->visit(self->context, &piece);
}

void plaza_visit_pieces(const plaza_dynamics *dynamics, const plaza_body *body, plaza_aabb bounds,
                        void (*visit)(void *context, const plaza_piece *piece), void *context) {
    if (body->is_convex) {
        visit(context, &body->piece);
        return;
    }
    piece_search self = {{.visit = visit_convex}, body, visit, context};
    plaza_search_collider(&self.search, dynamics->world, body->slot, bounds);
}

plaza_aabb plaza_piece_bounds(const plaza_piece *piece, plaza_vec3 origin) {
    plaza_transform frame = {piece->axes[0], piece->axes[1], piece->axes[2], vec3_add(origin, piece->center)};
    if (piece->kind == PLAZA_PIECE_ROUND) {
        return aabb_around(frame.position, vec3_add(vec3_abs(frame.x), vec3_splat(piece->radius)));
    }
    if (piece->kind == PLAZA_PIECE_BOX) return aabb_around(frame.position, transform_extent(&frame, piece->half));
    plaza_aabb bounds = aabb_empty();
    for (uint32_t i = 0; i < piece->count; i++) {
        bounds = aabb_include(bounds, transform_point(&frame, piece->points[i]));
    }
    return bounds;
}
