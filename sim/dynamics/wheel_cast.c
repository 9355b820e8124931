/* Finds the ground under each wheel, by casting its shape down the suspension: a disc with a rounded tread. */
#include "sim/dynamics/islands.h"
#include "sim/dynamics/obstacles.h"
#include "sim/dynamics/vehicle.h"

#define STEEPEST 0.3F /* What a wheel meets at a smaller cosine to the suspension is a wall, and not ground. */
#define HEADROOM 0.5F /* The cast starts this many radii above full compression, to find a wheel that has sunk in. */

#define ROUNDING 1e-4F

enum { MOST_DEFERRED = 16 };

typedef struct wheel_hit {
    const plaza_slot *ground;
    float distance;
    plaza_vec3 point, normal;
    bool is_on_edge;
} wheel_hit;

/* Its coordinates are from the wheel's centre at the start of the cast. */
typedef struct wheel_search {
    plaza_search search;
    plaza_dynamics *dynamics;
    const plaza_body *chassis;
    plaza_vec3 start, up, forward;
    float rim, tread, length; /* The radii of the disc and of its rounding, and how far it is cast. */
    wheel_hit first;
    /* Pieces that the wheel can meet only by an edge. Most turn out to lie beyond a face that it meets. */
    uint32_t deferred_count;
    struct deferred {
        const plaza_slot *slot;
        plaza_piece piece;
        float earliest;
    } deferred[MOST_DEFERRED];
} wheel_search;

/* Ties go by slot, so that the shape of the world's tree does not show. */
static void note_hit(wheel_search *self, wheel_hit hit) {
    const wheel_hit *first = &self->first;
    bool is_first = hit.distance < first->distance ||
                    (hit.distance == first->distance && first->ground && hit.ground < first->ground);
    if (is_first && vec3_dot(hit.normal, self->up) >= STEEPEST) self->first = hit;
}

/* The point of the wheel that is furthest against a direction of unit length. */
static plaza_vec3 lowest_point(const wheel_search *self, plaza_vec3 normal) {
    plaza_vec3 in_disc = vec3_add_scaled(vec3_scale(self->up, vec3_dot(normal, self->up)), self->forward,
                                         vec3_dot(normal, self->forward));
    return vec3_add_scaled(vec3_scale(normal, -self->tread), vec3_unit(in_disc), -self->rim);
}

static void cast_exactly(wheel_search *self, const plaza_slot *slot, const plaza_piece *piece) {
    const plaza_convex target = plaza_piece_to_convex(piece, vec3(0, 0, 0));
    const plaza_convex wheel = {
        .axes = {dvec_from(vec3_scale(self->forward, self->rim)), dvec_from(vec3_scale(self->up, self->rim))},
        .radius = self->tread,
        .count = 2,
        .kind = PLAZA_CORE_DISC};
    plaza_touch touch;
    double share = plaza_convex_cast(&(plaza_sweep){&wheel, dvec_from(vec3_scale(self->up, -self->length)), false},
                                     &target, 1, &touch);
    if (share >= 0) {
        note_hit(self, (wheel_hit){slot, (float)share * self->length, dvec_round(touch.point), dvec_round(touch.normal),
                                   piece->kind != PLAZA_PIECE_ROUND});
    }
}

/* Whether the wheel passes wholly outside one of a triangle's sides. */
static bool passes_by(const wheel_search *self, const plaza_polygon *triangle) {
    for (uint32_t i = 0; i < 3; i++) {
        plaza_vec3 from = triangle->corners[i],
                   outward = vec3_unit(vec3_cross(vec3_sub(triangle->corners[(i + 1) % 3], from), self->up));
        if (-vec3_dot(from, outward) > self->tread + self->rim * fabsf(vec3_dot(outward, self->forward))) return true;
    }
    return false;
}

/* Casts at the planes of a piece's faces. Returns whether that settles it; if not, it cannot be hit before `earliest`.
 */
static bool cast_at_faces(wheel_search *self, const plaza_piece *piece, float *earliest) {
    plaza_solid *solid = &self->dynamics->narrow_phase.solid_b;
    plaza_solid_place(solid, piece);
    wheel_hit hit = {self->search.slot, .distance = -INFINITY};
    uint32_t last = 0;
    for (uint32_t face = 0; face < piece->polytope->face_count; face++) {
        plaza_vec3 normal = plaza_solid_normal(solid, face);
        float closing = vec3_dot(normal, self->up);
        if (closing <= 0 && solid->offsets[face] > 0) continue;
        plaza_vec3 lowest = lowest_point(self, normal);
        float gap = plaza_solid_height(solid, face, lowest);
        if (gap > self->length * PLAZA_MAX(closing, 0)) return true;
        if (closing < STEEPEST || gap <= hit.distance * closing) continue;
        hit = (wheel_hit){hit.ground, gap / closing, vec3_add_scaled(lowest, self->up, -gap / closing), normal, false};
        last = face;
    }
    *earliest = hit.distance;
    if (hit.distance < 0) return false;
    plaza_polygon face;
    plaza_solid_polygon(solid, last, &face);
    if (!plaza_polygon_covers(&face, hit.point)) return piece->kind == PLAZA_PIECE_TRIANGLE && passes_by(self, &face);
    note_hit(self, hit);
    return true;
}

static void cast_at(plaza_search *search, const plaza_convex *convex) {
    wheel_search *self = (wheel_search *)search;
    plaza_piece piece = plaza_piece_from(convex, self->start);
    float earliest = 0;
    search->settled = !plaza_body_meets(self->dynamics, self->chassis, search->slot);
    if (search->settled || (piece.kind != PLAZA_PIECE_ROUND && cast_at_faces(self, &piece, &earliest))) return;
    if (self->deferred_count < MOST_DEFERRED) {
        self->deferred[self->deferred_count++] = (struct deferred){search->slot, piece, earliest};
    } else {
        cast_exactly(self, search->slot, &piece);
    }
}

/* What lies behind the face that the wheel has met cannot be met sooner. */
static void cast_at_deferred(wheel_search *self) {
    const wheel_hit face = self->first;
    float level = vec3_dot(face.point, face.normal) + ROUNDING;
    for (const struct deferred *each = self->deferred; each < self->deferred + self->deferred_count; each++) {
        if (face.ground && (each->earliest > face.distance || plaza_piece_extent(&each->piece, face.normal) <= level)) {
            continue;
        }
        cast_exactly(self, each->slot, &each->piece);
    }
}

static void cast_wheel(plaza_dynamics *dynamics, const plaza_body *chassis, uint32_t index) {
    const plaza_wheel_def *def = &chassis->vehicle->def.wheels[index];
    const plaza_transform *frame = &chassis->slot->collider.transform;
    plaza_wheel_motion *wheel = &chassis->vehicle->now.wheels[index];
    plaza_wheel_contact *contact = &chassis->vehicle->contacts[index];
    plaza_sine_cosine steer = plaza_sincos(wheel->steer);
    float headroom = HEADROOM * def->radius;
    wheel_search self;
    self.search = (plaza_search){.visit = cast_at};
    self.dynamics = dynamics;
    self.chassis = chassis;
    self.start = transform_point(frame, vec3_add(def->position, vec3(0, headroom, 0)));
    self.up = frame->y;
    self.forward = transform_vector(frame, vec3(steer.sine, 0, steer.cosine));
    self.tread = def->width / 2;
    self.rim = def->radius - self.tread;
    self.length = headroom + def->travel + fmaxf(-vec3_dot(chassis->lookahead, frame->y), 0) + PLAZA_MARGIN;
    self.first = (wheel_hit){.distance = self.length};
    self.deferred_count = 0;
    plaza_vec3 half = vec3(lowest_point(&self, vec3(-1, 0, 0)).x, lowest_point(&self, vec3(0, -1, 0)).y,
                           lowest_point(&self, vec3(0, 0, -1)).z);
    plaza_aabb bounds = aabb_union(aabb_around(self.start, half),
                                   aabb_around(vec3_add_scaled(self.start, self.up, -self.length), half));
    plaza_scope scope = plaza_body_scope(dynamics, chassis);
    plaza_search_run(&self.search, &scope, bounds, vec3(0, 0, 0));
    cast_at_deferred(&self);

    const plaza_slot *ground = contact->ground = self.first.ground;
    wheel->ground = ground ? ground->id : 0;
    wheel->length = self.first.distance - headroom;
    if (!ground) return;
    contact->arm = vec3_add(self.first.point, vec3_sub(self.start, chassis->now.center));
    /* An edge's normal swings round within a step as the wheel rolls over it. Held fixed, it would be a ramp that
     * throws the vehicle, so most of its slant is left out. */
    contact->normal =
        self.first.is_on_edge ? vec3_unit(vec3_add_scaled(self.first.normal, self.up, 6)) : self.first.normal;
    contact->forward = vec3_unit(vec3_cross(vec3_cross(self.up, self.forward), contact->normal));
    if (ground->collider.flags & PLAZA_COLLIDER_DYNAMIC) plaza_island_link(dynamics, chassis, ground->body - 1);
}

void plaza_vehicle_begin_step(plaza_dynamics *dynamics, plaza_body *chassis) {
    plaza_vehicle *vehicle = chassis->vehicle;
    plaza_body_motion *now = &chassis->now;
    plaza_drivetrain_step(vehicle, plaza_forward_speed(chassis), dynamics->solver.step_seconds);
    now->force = vec3_add_scaled(now->force, now->velocity, -vehicle->def.drag * vec3_length(now->velocity));
    if (vehicle->now.input.throttle != 0 || vehicle->now.steering != vehicle->now.input.steer) {
        now->flags |= PLAZA_BODY_RESTLESS;
    }
    for (uint32_t i = 0; i < vehicle->def.wheel_count; i++) cast_wheel(dynamics, chassis, i);
}
