#include "sim/dynamics/obstacles.h"

#include "sim/dynamics/body.h"
#include "sim/dynamics/contacts.h"
#include "sim/dynamics/manifold/seams.h"
#include "sim/dynamics/nearby.h"

enum { MOST_MANIFOLDS = 64, MOST_PENDING = 64 };

plaza_scope plaza_body_scope(const plaza_dynamics *dynamics, const plaza_body *body) {
    return (plaza_scope){.world = dynamics->world,
                         .filter = {.time_us = dynamics->from_us, .except = body->id, .layers = body->meets}};
}

bool plaza_body_meets(const plaza_dynamics *dynamics, const plaza_body *body, const plaza_slot *slot) {
    return !slot->body || plaza_bodies_meet(dynamics, body, &dynamics->bodies[slot->body - 1]);
}

typedef struct obstacle_search {
    plaza_search search;
    plaza_dynamics *dynamics;
    const plaza_body *body;
    float margin;
    /* One piece's manifolds wait here until the faces that it rests on are known. If they do not all fit, the search is
     * made again. */
    plaza_supports supports;
    bool has_overflowed, knows_supports;
    uint32_t pending_count, count;
    struct pending {
        plaza_found found;
        plaza_piece obstacle;
    } pending[MOST_PENDING];
    plaza_found found[MOST_MANIFOLDS];
} obstacle_search;

/* Whether a solid that stands still lies across the way out. */
static bool is_blocked(const obstacle_search *self, plaza_vec3 normal, float gap) {
    plaza_scope scope = plaza_body_scope(self->dynamics, self->body);
    scope.filter.flags = PLAZA_SKIP_KINEMATIC | PLAZA_SKIP_DYNAMIC;
    const plaza_convex centroid = {
        .center = dvec_from(vec3_add(self->body->now.center, plaza_piece_centroid(&self->dynamics->narrow_phase.a)))};
    return plaza_scope_cast_any(&scope, &centroid, vec3_scale(normal, -gap));
}

/* The shortest way out of a wall may lead into the floor that it stands on. The piece then takes the shortest that is
 * free. */
static void find_way_out(obstacle_search *self, struct pending *deep) {
    plaza_narrow_phase *narrow_phase = &self->dynamics->narrow_phase;
    plaza_manifold *manifold = &deep->found.manifold,
                   best = {.points = {{plaza_piece_centroid(&narrow_phase->a), -INFINITY}}, .count = 1};
    bool is_buried = plaza_manifold_gap(manifold) < -self->body->now.bulk.thickest / 4 &&
                     !plaza_slot_is_kinematic(deep->found.other);
    if (!is_buried || deep->obstacle.kind == PLAZA_PIECE_ROUND || deep->obstacle.polytope->is_flat ||
        !is_blocked(self, manifold->normal, plaza_manifold_gap(manifold))) {
        return;
    }
    plaza_solid_place(&narrow_phase->solid_b, &deep->obstacle);
    for (uint32_t face = 0; face < deep->obstacle.polytope->face_count; face++) {
        plaza_vec3 normal = plaza_solid_normal(&narrow_phase->solid_b, face);
        float gap = -plaza_piece_extent(&narrow_phase->a, vec3_scale(normal, -1)) - narrow_phase->solid_b.offsets[face];
        if (gap <= best.points->gap || is_blocked(self, normal, gap)) continue;
        best.normal = normal;
        best.points->gap = gap;
    }
    best.is_on_face = true;
    if (isfinite(best.points->gap)) *manifold = best;
}

static void sift_pending(obstacle_search *self) {
    for (struct pending *each = self->pending; each < self->pending + self->pending_count; each++) {
        if (plaza_supports_hide(&self->supports, &each->found.manifold, &each->obstacle)) continue;
        find_way_out(self, each);
        self->count =
            plaza_found_add(self->found, self->count, MOST_MANIFOLDS, each->found.other, &each->found.manifold);
    }
    self->pending_count = 0;
}

static void meet_obstacle(plaza_search *search, const plaza_convex *convex) {
    obstacle_search *self = (obstacle_search *)search;
    if (!plaza_body_meets(self->dynamics, self->body, search->slot)) {
        search->settled = true;
        return;
    }
    if (self->pending_count == MOST_PENDING && self->knows_supports) sift_pending(self);
    self->has_overflowed |= self->pending_count == MOST_PENDING;
    self->pending_count %= MOST_PENDING;
    struct pending *next = &self->pending[self->pending_count];
    float margin = self->margin + (plaza_slot_is_kinematic(search->slot) ? self->body->now.threat : 0);
    plaza_convex shifted = *convex;
    shifted.center = dvec_sub(convex->center, dvec_from(self->body->now.remainder));
    if (search->slot->body) {
        shifted.center =
            dvec_add(shifted.center, dvec_from(self->dynamics->bodies[search->slot->body - 1].now.remainder));
    }
    next->obstacle = plaza_piece_from(&shifted, self->body->now.center);
    if (!plaza_narrow_phase_collide(&self->dynamics->narrow_phase, &next->obstacle, margin, &next->found.manifold)) {
        return;
    }
    next->found.other = search->slot;
    /* A face that the piece is far behind is no plane that it stays in front of. */
    if (plaza_manifold_gap(&next->found.manifold) > -self->body->now.bulk.thickest) {
        plaza_supports_add(&self->supports, &next->found.manifold);
    }
    self->pending_count++;
}

static void search_nearby(obstacle_search *self, plaza_aabb bounds) {
    const plaza_dynamics *dynamics = self->dynamics;
    plaza_scope scope = plaza_body_scope(dynamics, self->body);
    self->pending_count = 0;
    for (uint32_t i = 0; i < dynamics->nearby_count; i++) {
        scope.filter.only = dynamics->world->slots[dynamics->nearby[i]].id;
        plaza_search_run(&self->search, &scope, bounds, vec3(0, 0, 0));
    }
}

static void meet_with_piece(void *context, const plaza_piece *piece) {
    obstacle_search *self = context;
    plaza_dynamics *dynamics = self->dynamics;
    const plaza_body *body = self->body;
    plaza_aabb bounds = aabb_widen(plaza_piece_bounds(piece, body->now.center),
                                   vec3_splat(PLAZA_MARGIN + body->sweep + body->now.threat));
    bounds =
        aabb_union(bounds, (plaza_aabb){vec3_add(bounds.min, body->lookahead), vec3_add(bounds.max, body->lookahead)});
    plaza_narrow_phase_begin(&dynamics->narrow_phase, piece);
    self->supports.count = 0;
    self->has_overflowed = self->knows_supports = false;
    search_nearby(self, bounds);
    self->knows_supports = true;
    if (self->has_overflowed) search_nearby(self, bounds);
    sift_pending(self);
}

static void sort_by_slot(plaza_found *found, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        if (found[i - 1].other <= found[i].other) continue;
        plaza_found moved = found[i];
        uint32_t at = i;
        for (; at > 0 && found[at - 1].other > moved.other; at--) found[at] = found[at - 1];
        found[at] = moved;
    }
}

void plaza_meet_obstacles(plaza_dynamics *dynamics, plaza_body *body) {
    plaza_body_motion *now = &body->now;
    float ahead = vec3_length(body->lookahead) + body->sweep;
    now->obstacle_slack -= now->moved;
    if (now->obstacle_slack > ahead) return;
    now->obstacle_slack = plaza_body_slack(body);

    obstacle_search self;
    self.search = (plaza_search){.visit = meet_obstacle};
    self.dynamics = dynamics;
    self.body = body;
    self.margin = PLAZA_MARGIN + ahead;
    self.pending_count = self.count = 0;
    plaza_find_nearby(dynamics, dynamics->world->trees[PLAZA_SOLID_TREE],
                      aabb_widen(now->bounds, vec3_splat(PLAZA_MARGIN / 2 + now->threat)));
    if (dynamics->nearby_count) plaza_visit_pieces(dynamics, body, now->bounds, meet_with_piece, &self);
    sort_by_slot(self.found, self.count);

    plaza_contact_cursor cursor = plaza_contacts_open(dynamics, body, PLAZA_WITH_OBSTACLES);
    for (uint32_t first = 0, end = 0; first < self.count; first = end) {
        const plaza_slot *slot = self.found[first].other;
        while (end < self.count && self.found[end].other == slot) end++;
        plaza_contacts_seek(&cursor, (uint32_t)slot->id, slot->id);
        plaza_contacts_replace(&cursor, (uint32_t)slot->id, self.found + first, end - first);
    }
    plaza_contacts_close(&cursor);
}
