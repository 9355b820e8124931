#include "sim/dynamics/continuous.h"

#include "sim/dynamics/movers.h"
#include "sim/dynamics/nearby.h"
#include "sim/dynamics/obstacles.h"

enum { MOST_PASSES = 3 };
#define STUCK_SHARE 0.25F
#define DEFLECTION 1.05F /* A little over 1, so that the piece draws away from the surface despite rounding. */

typedef struct sweep {
    plaza_search search;
    plaza_dynamics *dynamics;
    const plaza_body *body;
    const plaza_spatial *moved;
    /* Of the first hit: the share of the step, and the move of what was hit if that will not stop too. */
    float share;
    plaza_vec3 carried;
    plaza_vec3 deflection; /* Added to the move, it would take the piece along what it has hit. */
    /* The piece that is being swept, its move against the present collider, and what a hit there would carry it by. */
    plaza_convex piece, heart;
    plaza_vec3 way, carries;
} sweep;

/* How far a piece whose inner half has this radius may move unswept. A body that may be deep in something has no room.
 */
static float allowance(const plaza_body *body, float radius) {
    return body->now.wary_seconds > 0 ? 0 : radius;
}

/* A body of another island is taken to keep its velocity, as it would be if this island were stepped alone. */
static plaza_vec3 move_of(const sweep *self, const plaza_slot *slot) {
    const plaza_dynamics *dynamics = self->dynamics;
    if (!(slot->collider.flags & PLAZA_COLLIDER_DYNAMIC)) {
        return vec3_scale(plaza_obstacle_velocity(dynamics, slot, self->body->now.center).linear,
                          dynamics->solver.step_seconds);
    }
    const plaza_body *other = &dynamics->bodies[slot->body - 1];
    bool shares_island =
        plaza_bit_get(dynamics->is_stepping, slot->body - 1) &&
        dynamics->members[other->solver_index].island == dynamics->members[self->body->solver_index].island;
    return shares_island ? dynamics->solver.bodies[other->solver_index].displacement.linear
                         : vec3_scale(other->now.velocity, dynamics->solver.step_seconds);
}

static void sweep_at(plaza_search *search, const plaza_convex *target) {
    sweep *self = (sweep *)search;
    plaza_touch touch;
    dvec delta = dvec_from(self->way);
    double share = plaza_convex_cast(&(plaza_sweep){&self->heart, delta, true}, target, 1, &touch);
    if (share == 0) { /* The piece is already deep. It may go on, so long as its very middle stays out. */
        const plaza_convex middle = {.center = self->heart.center, .radius = self->heart.radius / 4};
        share = touch.gap < -self->heart.radius
                    ? -1
                    : plaza_convex_cast(&(plaza_sweep){&middle, delta, true}, target, 1, &touch);
    } else if (share > 0) {
        plaza_touch first;
        double first_touch = plaza_convex_cast(&(plaza_sweep){&self->piece, delta, false}, target, share, &first);
        if (first_touch > share / 16) share = first_touch; /* A piece that touches from the start must still get on. */
    }
    if (share < 0 || share >= self->share) return;
    plaza_vec3 normal = dvec_round(touch.normal);
    self->share = (float)share;
    self->carried = self->carries;
    self->deflection = vec3_scale(normal, DEFLECTION * fmaxf(-vec3_dot(self->way, normal), 0));
}

/* `slot` is a collider or a group. A body of like mass gives way, so contacts are enough for as far as they look ahead.
 */
static void sweep_against(sweep *self, const plaza_slot *slot, plaza_aabb start, plaza_vec3 delta) {
    const plaza_dynamics *dynamics = self->dynamics;
    const plaza_body *body = self->body;
    bool gives_way =
        slot->body && 10 * dynamics->bodies[slot->body - 1].now.bulk.inverse_mass > body->now.bulk.inverse_mass;
    plaza_vec3 move = plaza_slot_is_kinematic(slot) ? move_of(self, slot) : vec3(0, 0, 0);
    self->way = vec3_sub(delta, move);
    self->carries = gives_way ? vec3(0, 0, 0) : move;
    float harmless = gives_way ? plaza_body_size(body) : allowance(body, (float)self->heart.radius);
    if (slot == body->slot || vec3_length(self->way) <= harmless || !plaza_body_meets(dynamics, body, slot)) return;
    plaza_scope scope = plaza_body_scope(dynamics, body);
    scope.filter.only = slot->id;
    plaza_search_run(&self->search, &scope, start, self->way);
}

static void sweep_piece(void *context, const plaza_piece *piece) {
    sweep *self = context;
    plaza_dynamics *dynamics = self->dynamics;
    const plaza_body *body = self->body;
    plaza_vec3 middle = plaza_piece_centroid(piece), origin = body->now.center;
    plaza_vec3 delta =
        vec3_add(self->moved->linear, vec3_sub(quat_rotate(quat_turn(self->moved->angular), middle), middle));
    float radius = (body->is_convex ? body->now.bulk.thickest : plaza_piece_inner_radius(piece)) / 2;
    if (vec3_length(delta) <= allowance(body, radius)) return;
    self->piece = plaza_piece_to_convex(piece, origin);
    self->piece.center = dvec_add(self->piece.center, dvec_from(body->now.remainder));
    self->heart = (plaza_convex){
        .center = dvec_add(dvec_from(origin), dvec_from(vec3_add(middle, body->now.remainder))), .radius = radius};
    plaza_aabb start = aabb_around(vec3_add(origin, middle), vec3_splat(radius));
    plaza_aabb path = aabb_union(start, (plaza_aabb){vec3_add(start.min, delta), vec3_add(start.max, delta)});
    plaza_find_nearby(dynamics, dynamics->world->trees[PLAZA_SOLID_TREE],
                      aabb_widen(path, vec3_splat(body->now.threat)));
    for (uint32_t i = 0; i < dynamics->nearby_count; i++) {
        sweep_against(self, &dynamics->world->slots[dynamics->nearby[i]], start, delta);
    }
    plaza_find_nearby(dynamics, dynamics->tree.bvh, path);
    for (uint32_t i = 0; i < dynamics->nearby_count; i++) {
        sweep_against(self, dynamics->bodies[dynamics->nearby[i]].slot, start, delta);
    }
}

static sweep sweep_move(plaza_dynamics *dynamics, const plaza_body *body, const plaza_spatial *moved) {
    sweep self = {{.visit = sweep_at}, dynamics, body, moved, .share = 1};
    plaza_visit_pieces(dynamics, body, body->now.bounds, sweep_piece, &self);
    return self;
}

/* A body can hang on one of its pieces while its contacts are elsewhere, and then every step would stop the same move.
 * Looks for a move with the same turn that passes along what is in the way. */
static bool deflect(plaza_dynamics *dynamics, const plaza_body *body, plaza_vec3 deflection, plaza_vec3 *shift) {
    plaza_spatial moved = dynamics->solver.bodies[body->solver_index].displacement;
    for (int pass = 0; pass < MOST_PASSES && vec3_length(deflection) < PLAZA_MARGIN; pass++) {
        moved.linear = vec3_add(moved.linear, deflection);
        sweep tried = sweep_move(dynamics, body, &moved);
        deflection = tried.deflection;
        if (tried.share < 1) continue;
        *shift = moved.linear;
        return true;
    }
    return false;
}

/* A move that has lost its turn, or that an obstacle has carried elsewhere, is a new move and is swept again. */
void plaza_sweep_body(plaza_dynamics *dynamics, const plaza_body *body) {
    plaza_member *member = &dynamics->members[body->solver_index];
    plaza_spatial moved = dynamics->solver.bodies[body->solver_index].displacement;
    const plaza_bulk *bulk = &body->now.bulk;
    bool swings = !body->is_convex || vec3_length(plaza_piece_centroid(&body->piece)) > bulk->thinnest / 64;
    float farthest = vec3_length(moved.linear) + (swings ? vec3_length(moved.angular) * bulk->reach : 0);
    if (!(farthest > allowance(body, bulk->thinnest / 2)) || plaza_body_is_walker(body)) return;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        sweep self = sweep_move(dynamics, body, &moved);
        if (self.share == 1) break;
        bool is_stuck = pass == 0 && isinf(body->now.moved) && self.share < STUCK_SHARE;
        member->is_stopped = true;
        member->is_deflected = is_stuck && deflect(dynamics, body, self.deflection, &member->shift);
        if (member->is_deflected) return;
        moved = (plaza_spatial){.linear = swings ? moved.linear : vec3_lerp(self.carried, moved.linear, self.share)};
        if (!swings && vec3_equal(self.carried, vec3(0, 0, 0))) break;
        swings = false;
    }
    member->shift = moved.linear;
}
