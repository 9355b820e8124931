#include "sim/dynamics/neighbours.h"

#include "sim/dynamics/body.h"
#include "sim/dynamics/contacts.h"
#include "sim/dynamics/islands.h"
#include "sim/dynamics/nearby.h"

enum { MOST_MANIFOLDS = 16 };

typedef struct pair {
    plaza_dynamics *dynamics;
    const plaza_body *a, *b; /* A has the lower number. */
    const plaza_body *begun; /* The convex body that the narrow phase has as its A, if any. */
    plaza_vec3 offset;       /* From A's centre of mass to B's. */
    float margin;
    uint32_t count;
    plaza_found found[MOST_MANIFOLDS];
} pair;

static void meet_piece_of_b(void *context, const plaza_piece *piece) {
    pair *self = context;
    plaza_piece shifted = *piece;
    plaza_manifold manifold;
    shifted.center = vec3_add(shifted.center, self->offset);
    if (plaza_narrow_phase_collide(&self->dynamics->narrow_phase, &shifted, self->margin, &manifold)) {
        self->count = plaza_found_add(self->found, self->count, MOST_MANIFOLDS, self->b->slot, &manifold);
    }
}

static void meet_piece_of_a(void *context, const plaza_piece *piece) {
    pair *self = context;
    if (self->begun != self->a) plaza_narrow_phase_begin(&self->dynamics->narrow_phase, piece);
    self->begun = self->a->is_convex ? self->a : NULL;
    if (self->b->is_convex) {
        meet_piece_of_b(self, &self->b->piece);
    } else {
        plaza_aabb bounds = aabb_widen(plaza_piece_bounds(piece, self->a->now.center), vec3_splat(self->margin));
        plaza_visit_pieces(self->dynamics, self->b, bounds, meet_piece_of_b, self);
    }
}

/* The most that the two may close in this step, as far as contacts look ahead. */
static float closing(const plaza_body *a, const plaza_body *b) {
    return vec3_distance(a->lookahead, b->lookahead) + a->sweep + b->sweep;
}

static void collide(pair *self, const plaza_body *a, const plaza_body *b, float ahead) {
    self->a = a;
    self->b = b;
    self->offset = plaza_body_offset(a, b);
    self->margin = PLAZA_MARGIN + ahead;
    self->count = 0;
    float reach = plaza_body_size(a) + plaza_body_size(b) + self->margin;
    if (vec3_dot(self->offset, self->offset) > reach * reach || !plaza_bodies_meet(self->dynamics, a, b)) return;
    if (a->is_convex) {
        meet_piece_of_a(self, &a->piece);
    } else {
        plaza_visit_pieces(self->dynamics, a, aabb_widen(b->now.bounds, vec3_splat(self->margin)), meet_piece_of_a,
                           self);
    }
}

void plaza_meet_neighbours(plaza_dynamics *dynamics, plaza_body *body) {
    plaza_contact_cursor cursor = plaza_contacts_open(dynamics, body, PLAZA_WITH_BODIES);
    pair self;
    self.dynamics = dynamics;
    self.begun = NULL;
    plaza_find_nearby(dynamics, dynamics->tree.bvh, body->now.bounds);
    for (const uint32_t *number = dynamics->nearby; number < dynamics->nearby + dynamics->nearby_count; number++) {
        const plaza_body *other = &dynamics->bodies[*number];
        if (other <= body) { /* The pair is the other's, which will see to it if it steps. */
            if (plaza_bit_get(dynamics->is_stepping, *number)) continue;
            collide(&self, other, body, closing(other, body));
        } else {
            float ahead = closing(body, other);
            plaza_contact *contact = plaza_contacts_seek(&cursor, *number, other->id);
            if (contact && (contact->slack -= body->now.moved + other->now.moved) > ahead) {
                plaza_contacts_keep(&cursor, *number);
                plaza_island_link(dynamics, body, *number);
                continue;
            }
            collide(&self, body, other, ahead);
            if (contact || self.count) plaza_contacts_replace(&cursor, *number, self.found, self.count);
        }
        if (self.count) plaza_island_link(dynamics, body, *number);
    }
    plaza_contacts_close(&cursor);
}
