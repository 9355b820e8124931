/* Finds the ground under each wheel, by casting its shape down the suspension: a disc with a rounded tread. */
#include "sim/dynamics/islands.h"
#include "sim/dynamics/obstacles.h"
#include "sim/dynamics/vehicle.h"

#define STEEPEST 0.3F /* What a wheel meets at a smaller cosine to the suspension is a wall, and not ground. */
#define HEADROOM 0.5F /* The cast starts this many radii above full compression, to find a wheel that has sunk in. */

enum { MOST_DEFERRED = 16 };

typedef struct wheel_search {
    plaza_search search;
    const plaza_dynamics *dynamics;
    const plaza_body *chassis;
    plaza_sweep cast;
    double length;
    /* The first hit so far. Ties go by slot, so that the shape of the world's tree does not show. */
    double fraction;
    const plaza_slot *ground;
    plaza_touch touch;
    /* Triangles that the wheel can meet only by an edge. Most turn out to lie beyond a face that it meets. */
    uint32_t deferred_count;
    struct deferred {
        const plaza_slot *slot;
        plaza_convex triangle;
        double earliest;
    } deferred[MOST_DEFERRED];
} wheel_search;

static void note_hit(wheel_search *self, const plaza_slot *slot, double fraction, const plaza_touch *touch) {
    bool is_first = fraction < self->fraction || (fraction == self->fraction && (!self->ground || slot < self->ground));
    if (fraction < 0 || !is_first || -dvec_dot(touch->normal, self->cast.delta) < STEEPEST * self->length) return;
    self->fraction = fraction;
    self->ground = slot;
    self->touch = *touch;
}

static void cast_exactly(wheel_search *self, const plaza_slot *slot, const plaza_convex *piece) {
    plaza_touch touch;
    double fraction = plaza_convex_cast(&self->cast, piece, 1, &touch);
    note_hit(self, slot, fraction, &touch);
}

/* Casts at a triangle's plane. Returns whether that settles it; if not, `earliest` is the soonest that it can be hit.
 */
static bool cast_at_face(wheel_search *self, const plaza_convex *triangle, double *earliest) {
    const plaza_convex *wheel = self->cast.shape;
    const dvec *corners = triangle->axes;
    dvec winding = dvec_normal(corners[0], corners[1], corners[2]);
    double closing = dvec_dot(winding, self->cast.delta), area = dvec_length(winding);
    *earliest = 0;
    if (fabs(closing) < STEEPEST * self->length * area) return false;
    dvec normal = dvec_scale(winding, (closing < 0 ? 1 : -1) / area);
    dvec lowest = dvec_add_scaled(plaza_convex_support(wheel, dvec_scale(normal, -1)), normal, -wheel->radius);
    lowest = dvec_sub(lowest, triangle->center);
    *earliest = dvec_dot(dvec_sub(lowest, corners[0]), normal) * area / fabs(closing);
    if (*earliest > 1) return true;
    dvec point = dvec_add_scaled(lowest, self->cast.delta, *earliest);
    for (int i = 0; i < 3; i++) {
        if (*earliest < 0 || dvec_dot(dvec_normal(point, corners[i], corners[(i + 1) % 3]), winding) < 0) return false;
    }
    note_hit(self, self->search.slot, *earliest, &(plaza_touch){0, normal, dvec_add(point, triangle->center)});
    return true;
}

static void cast_at(plaza_search *search, const plaza_convex *piece) {
    wheel_search *self = (wheel_search *)search;
    double earliest = 0;
    search->settled = !plaza_body_meets(self->dynamics, self->chassis, search->slot);
    if (search->settled || (piece->kind == PLAZA_CORE_TRIANGLE && cast_at_face(self, piece, &earliest))) return;
    if (earliest > 0 && self->deferred_count < MOST_DEFERRED) {
        self->deferred[self->deferred_count++] = (struct deferred){search->slot, *piece, earliest};
    } else {
        cast_exactly(self, search->slot, piece);
    }
}

static void cast_wheel(plaza_dynamics *dynamics, const plaza_body *chassis, uint32_t index) {
    const plaza_wheel_def *def = &chassis->vehicle->def.wheels[index];
    const plaza_transform *frame = &chassis->slot->collider.transform;
    plaza_wheel_motion *wheel = &chassis->vehicle->now.wheels[index];
    plaza_wheel_contact *contact = &chassis->vehicle->contacts[index];
    plaza_sine_cosine steer = plaza_sincos(wheel->steer);
    plaza_vec3 forward = transform_vector(frame, vec3(steer.sine, 0, steer.cosine)),
               axle = vec3_cross(frame->y, forward);
    float headroom = HEADROOM * def->radius, rim = def->radius - def->width / 2;
    float length = headroom + def->travel + fmaxf(-vec3_dot(chassis->lookahead, frame->y), 0) + PLAZA_MARGIN;
    plaza_vec3 start = transform_point(frame, vec3_add(def->position, vec3(0, headroom, 0))),
               delta = vec3_scale(frame->y, -length);
    const plaza_convex shape = {.center = dvec_from(start),
                                .axes = {dvec_from(vec3_scale(forward, rim)), dvec_from(vec3_scale(frame->y, rim))},
                                .radius = def->width / 2,
                                .count = 2,
                                .kind = PLAZA_CORE_DISC};
    wheel_search self;
    self.search = (plaza_search){.visit = cast_at};
    self.dynamics = dynamics;
    self.chassis = chassis;
    self.cast = (plaza_sweep){&shape, dvec_from(delta), false};
    self.length = length;
    self.fraction = 1;
    self.ground = NULL;
    self.deferred_count = 0;
    plaza_vec3 half = vec3_add_scaled(
        vec3_splat(def->width / 2),
        vec3(sqrtf(fabsf(1 - axle.x * axle.x)), sqrtf(fabsf(1 - axle.y * axle.y)), sqrtf(fabsf(1 - axle.z * axle.z))),
        rim);
    plaza_scope scope = plaza_body_scope(dynamics, chassis);
    plaza_search_run(&self.search, &scope,
                     aabb_union(aabb_around(start, half), aabb_around(vec3_add(start, delta), half)), vec3(0, 0, 0));
    for (const struct deferred *each = self.deferred; each < self.deferred + self.deferred_count; each++) {
        if (each->earliest <= self.fraction) cast_exactly(&self, each->slot, &each->triangle);
    }

    contact->ground = self.ground;
    wheel->ground = self.ground ? self.ground->id : 0;
    wheel->length = (float)self.fraction * length - headroom;
    if (!self.ground) return;
    contact->arm = dvec_round(dvec_sub(self.touch.point, dvec_from(chassis->now.center)));
    contact->normal = dvec_round(self.touch.normal);
    contact->forward = vec3_unit(vec3_cross(axle, contact->normal));
    if (self.ground->collider.flags & PLAZA_COLLIDER_DYNAMIC) plaza_island_enlist(dynamics, self.ground->body - 1);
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
