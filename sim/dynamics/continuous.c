#include "sim/dynamics/continuous.h"

#include "sim/dynamics/movers.h"
#include "sim/dynamics/nearby.h"
#include "sim/dynamics/obstacles.h"

typedef struct sweep {
    plaza_search search;
    plaza_dynamics *dynamics;
    const plaza_body *body;
    const plaza_spatial *moved;
    float share;
    /* The piece that is being swept: */
    plaza_convex piece, heart;
    plaza_vec3 delta;
} sweep;

/* How far a piece whose inner half has this radius may move unswept. A body that may be deep in something has no room.
 */
static float allowance(const plaza_body *body, float radius) {
    return body->now.wary_seconds > 0 ? 0 : radius;
}

/* A body of another island is taken to keep its velocity, as it would be if this island were stepped alone. */
static plaza_vec3 move_of(const sweep *self, const plaza_slot *slot) {
    plaza_dynamics *dynamics = self->dynamics;
    if (slot->collider.flags & PLAZA_COLLIDER_DYNAMIC && plaza_bit_get(dynamics->is_stepping, slot->body - 1)) {
        uint32_t other = dynamics->bodies[slot->body - 1].solver_index;
        if (dynamics->members[other].island == dynamics->members[self->body->solver_index].island) {
            return dynamics->solver.bodies[other].displacement.linear;
        }
    }
    plaza_vec3 point = slot->collider.flags & PLAZA_COLLIDER_DYNAMIC ? dynamics->bodies[slot->body - 1].now.center
                                                                     : self->body->now.center;
    return vec3_scale(plaza_obstacle_velocity(dynamics, slot, point).linear, dynamics->solver.step_seconds);
}

static void sweep_at(plaza_search *search, const plaza_convex *target) {
    sweep *self = (sweep *)search;
    const plaza_slot *slot = search->slot;
    plaza_vec3 way = plaza_slot_is_kinematic(slot) ? vec3_sub(self->delta, move_of(self, slot)) : self->delta;
    /* A body of like mass gives way, so contacts are enough for as far as they look ahead. */
    bool gives_way = slot->body && 10 * self->dynamics->bodies[slot->body - 1].now.bulk.inverse_mass >
                                       self->body->now.bulk.inverse_mass;
    double harmless = gives_way ? plaza_body_size(self->body) : allowance(self->body, (float)self->heart.radius);
    search->settled = vec3_length(way) <= harmless || !plaza_body_meets(self->dynamics, self->body, slot);
    if (search->settled) return;

    plaza_touch touch;
    dvec delta = dvec_from(way);
    double share = plaza_convex_cast(&(plaza_sweep){&self->heart, delta, true}, target, 1, &touch);
    if (share == 0) { /* The piece is already deep. It may go on, so long as its very middle stays out. */
        const plaza_convex middle = {.center = self->heart.center, .radius = self->heart.radius / 4};
        share = touch.gap < -self->heart.radius
                    ? -1
                    : plaza_convex_cast(&(plaza_sweep){&middle, delta, true}, target, 1, &touch);
    } else if (share > 0) {
        double first_touch = plaza_convex_cast(&(plaza_sweep){&self->piece, delta, false}, target, share, &touch);
        if (first_touch > share / 16) share = first_touch; /* A piece that touches from the start must still get on. */
    }
    if (share >= 0) self->share = fminf((float)share, self->share);
}

static void sweep_piece(void *context, const plaza_piece *piece) {
    sweep *self = context;
    plaza_vec3 middle = plaza_piece_centroid(piece), origin = self->body->now.center;
    float radius = (self->body->is_convex ? self->body->now.bulk.thickest : plaza_piece_inner_radius(piece)) / 2;
    self->delta = vec3_add(self->moved->linear, vec3_sub(quat_rotate(quat_turn(self->moved->angular), middle), middle));
    if (vec3_length(self->delta) <= allowance(self->body, radius)) return;
    self->piece = plaza_piece_to_convex(piece, origin);
    self->heart = (plaza_convex){.center = dvec_add(dvec_from(origin), dvec_from(middle)), .radius = radius};
    plaza_scope scope = plaza_body_scope(self->dynamics, self->body);
    plaza_search_run(&self->search, &scope, aabb_around(vec3_add(origin, middle), vec3_splat(radius)), self->delta);
}

static float safe_share(plaza_dynamics *dynamics, const plaza_body *body, const plaza_spatial *moved) {
    sweep self = {{.visit = sweep_at}, dynamics, body, moved, .share = 1};
    plaza_visit_pieces(dynamics, body, body->now.bounds, sweep_piece, &self);
    return self.share;
}

float plaza_sweep_body(plaza_dynamics *dynamics, const plaza_body *body) {
    const plaza_spatial *moved = &dynamics->solver.bodies[body->solver_index].displacement;
    const plaza_bulk *bulk = &body->now.bulk;
    bool is_centered = body->is_convex && vec3_length(plaza_piece_centroid(&body->piece)) < bulk->thinnest / 64;
    float farthest = vec3_length(moved->linear) + (is_centered ? 0 : vec3_length(moved->angular) * bulk->reach);
    if (!(farthest > allowance(body, bulk->thinnest / 2)) || plaza_body_is_walker(body)) return PLAZA_WHOLE_MOVE;
    float share = safe_share(dynamics, body, moved);
    if (share == 1) return PLAZA_WHOLE_MOVE;
    return is_centered ? share : safe_share(dynamics, body, &(plaza_spatial){.linear = moved->linear});
}
