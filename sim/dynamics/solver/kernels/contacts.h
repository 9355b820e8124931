/* The passes over contacts. */
#ifndef PLAZA_DYNAMICS_SOLVER_KERNELS_CONTACTS_H
#define PLAZA_DYNAMICS_SOLVER_KERNELS_CONTACTS_H

#include "sim/dynamics/solver/kernels/bodies.h"

#define PUSH_OUT_SPEED 1.5F /* The fastest that an overlap opens. */
#define BOUNCE_SPEED 1.0F   /* A slower meeting does not bounce, so that bouncing ends. */
#define BEARING_GAP 0.005F  /* A point this near to the deepest one bears friction in full, and at twice that none. */

#define IMPACT_SPEED 0.3F
enum { IMPACT_ROUNDS = 4 };

#define CONTACT_FIELD(field) FIELD(plaza_contact_constraint, field)

WIDE wide_vec gather_vec(float *const *contacts, uint32_t field, lanes *fourth) {
    lanes all[4];
    lanes_gather(contacts, field, all);
    *fourth = all[3];
    return (wide_vec){all[0], all[1], all[2]};
}

/* Friction has one mass for all directions, the least, since with that it opposes a slide exactly. */
WIDE lanes friction_mass(wide_matrix k, wide_vec n) {
    lanes half_trace = (k.x.x + k.y.y + k.z.z - dot(n, times(k, n))) * 0.5F;
    wide_matrix adjugate = {cross(k.y, k.z), cross(k.z, k.x), cross(k.x, k.y)};
    lanes spread = half_trace * half_trace - dot(n, times(adjugate, n));
    return mass_of(half_trace + lanes_sqrt(lanes_max(spread, splat(0.0F))));
}

WIDE lanes row_sum(wide_vec row) {
    return magnitude(row.x) + magnitude(row.y) + magnitude(row.z);
}

WIDE void prepare_friction(contact_bundle *self, uint32_t first, wide_vec normal, wide_vec arm_a, wide_vec arm_b) {
    const body_rows *bodies = &self->bodies;
    lanes twist, lever;
    wide_vec impulse = gather_vec(self->contacts + first, CONTACT_FIELD(friction_impulse), &twist);
    store_vec(&self->friction_impulse, first, sub(impulse, scale(normal, dot(impulse, normal))));
    store(&self->twist_impulse, first, twist);
    store_vec(&self->arm_a, first, arm_a);
    store_vec(&self->arm_b, first, arm_b);
    store(&self->friction_mass, first, friction_mass(point_response(bodies, first, arm_a, arm_b), normal));
    wide_vec twist_a = times(load_symmetric(&bodies->inverse_inertia_a, first), normal);
    wide_vec twist_b = times(load_symmetric(&bodies->inverse_inertia_b, first), normal);
    store_vec(&self->twist_a, first, twist_a);
    store_vec(&self->twist_b, first, twist_b);
    store(&self->twist_mass, first, mass_of(dot(normal, add(twist_a, twist_b))));
    if (!self->rolls) return;
    wide_matrix k = angular_response(bodies, first);
    store_vec(&self->rolling_impulse, first,
              gather_vec(self->contacts + first, CONTACT_FIELD(rolling_impulse), &lever));
    store(&self->rolling_lever, first, lever);
    store(&self->rolling_mass, first, mass_of(lanes_max(lanes_max(row_sum(k.x), row_sum(k.y)), row_sum(k.z))));
}

static void prepare_contacts(void *bundles, uint32_t count, const plaza_substep *substep) {
    (void)substep;
    FOR_EACH_LANES(contact_bundle, self, first, bundles, count) {
        float *const *contacts = self->contacts + first;
        lanes x[4], y[4], z[4], gaps[4], impulses[4], friction, restitution;
        lanes_gather(contacts, CONTACT_FIELD(x), x);
        lanes_gather(contacts, CONTACT_FIELD(y), y);
        lanes_gather(contacts, CONTACT_FIELD(z), z);
        lanes_gather(contacts, CONTACT_FIELD(gaps), gaps);
        lanes_gather(contacts, CONTACT_FIELD(impulses), impulses);
        wide_vec normal = gather_vec(contacts, CONTACT_FIELD(normal), &friction);
        wide_vec offset = gather_vec(contacts, CONTACT_FIELD(offset), &restitution), middle = zero_vec();
        store_vec(&self->normal, first, normal);
        store(&self->friction, first, friction);
        store(&self->restitution, first, restitution);
        gather_masses(&self->bodies, first);

        wide_pair v = gather_velocities(&self->bodies, first);
        lanes parting = dot(normal, sub(v.a.linear, v.b.linear)), weights = splat(0.0F);
        lanes least = lanes_min(lanes_min(gaps[0], gaps[1]), lanes_min(gaps[2], gaps[3]));
        for (uint32_t i = 0; i < self->point_count; i++) {
            contact_point_rows *point = &self->points[i];
            wide_vec arm = {x[i], y[i], z[i]};
            set_axis(&point->axis, &self->bodies, first, cross(arm, normal), cross(sub(arm, offset), normal),
                     linear_response(&self->bodies, first));
            store(&point->first_gap, first, gaps[i]);
            store(&point->gap, first, gaps[i]);
            store(&point->impulse, first, impulses[i]);
            store(&point->total_impulse, first, splat(0.0F));
            store(&point->first_speed, first, parting + turning_along(&point->axis, first, &v));
            lanes weight = clamp(2.0F - (gaps[i] - least) * (1 / BEARING_GAP), splat(0.0F), splat(1.0F));
            middle = add_scaled(middle, arm, weight);
            weights += weight;
        }
        middle = scale(middle, 1.0F / weights);
        for (uint32_t i = 0; i < self->point_count; i++) {
            wide_vec out = sub((wide_vec){x[i], y[i], z[i]}, middle);
            store(&self->points[i].spread, first, lanes_sqrt(dot(out, out)));
        }
        prepare_friction(self, first, normal, middle, sub(sub(middle, offset), scale(normal, least)));
    }
}

static void warm_start_contacts(void *bundles, uint32_t count, const plaza_substep *substep) {
    (void)substep;
    FOR_EACH_LANES(contact_bundle, self, first, bundles, count) {
        wide_pair v = gather_velocities(&self->bodies, first);
        wide_vec normal = load_vec(&self->normal, first), friction = load_vec(&self->friction_impulse, first);
        wide_vec torque = scale(normal, load(&self->twist_impulse, first));
        lanes pressure = splat(0.0F);
        for (const contact_point_rows *point = self->points; point < self->points + self->point_count; point++) {
            turn_along(&point->axis, first, &v, load(&point->impulse, first));
            pressure += load(&point->impulse, first);
        }
        if (self->rolls) torque = add(torque, load_vec(&self->rolling_impulse, first));
        push(&self->bodies, first, &v, add_scaled(friction, normal, pressure));
        turn(&self->bodies, first, &v, add(cross(load_vec(&self->arm_a, first), friction), torque),
             add(cross(load_vec(&self->arm_b, first), friction), torque));
        scatter_velocities(&self->bodies, first, v);
    }
}

/* Returns the change of speed that it makes. `share` is 1, or 0 for a lane that is to stay as it is. */
WIDE lanes solve_points(contact_bundle *self, uint32_t first, wide_pair *v, float rate, const plaza_softness *softness,
                        bool backward, lanes share) {
    wide_vec normal = load_vec(&self->normal, first);
    lanes parting = dot(normal, sub(v->a.linear, v->b.linear)), response = linear_response(&self->bodies, first);
    lanes added = splat(0.0F);
    for (uint32_t i = 0; i < self->point_count; i++) {
        contact_point_rows *point = &self->points[backward ? self->point_count - 1 - i : i];
        lanes speed = parting + added * response + turning_along(&point->axis, first, v),
              mass = load(&point->axis.mass, first);
        lanes change = solve_one_sided(&point->impulse, first, load(&point->gap, first), speed, mass * share, rate,
                                       softness, PUSH_OUT_SPEED);
        turn_along(&point->axis, first, v, change);
        added += change;
    }
    push(&self->bodies, first, v, scale(normal, added));
    return added * response;
}

/* It takes the points in the other order, so that neither end of a face is favoured. An impact has no impulses to start
 * from and is over within a substep, so it gets more turns. Without those, what lands flat would leave spinning. */
WIDE void relax_points(contact_bundle *self, uint32_t first, wide_pair *v, float rate) {
    lanes jolt = solve_points(self, first, v, rate, NULL, true, splat(1.0F));
    if (self->point_count == 1) return;
    jolt = lanes_if_less(load(&self->points[1].first_gap, first), splat(PLAZA_UNUSED_GAP), jolt, splat(0.0F));
    if (!lanes_at_most(splat(IMPACT_SPEED), jolt)) return;
    lanes share = lanes_if_less(jolt, splat(IMPACT_SPEED), splat(0.0F), splat(1.0F));
    for (int round = 0; round < IMPACT_ROUNDS; round++) solve_points(self, first, v, rate, NULL, round % 2, share);
}

WIDE void solve_friction(contact_bundle *self, uint32_t first, wide_pair *v) {
    wide_vec normal = load_vec(&self->normal, first);
    lanes pressure = splat(0.0F), leverage = splat(0.0F), friction = load(&self->friction, first);
    for (const contact_point_rows *point = self->points; point < self->points + self->point_count; point++) {
        pressure += load(&point->impulse, first);
        leverage += load(&point->impulse, first) * load(&point->spread, first);
    }
    lanes twisting = dot(normal, sub(v->b.angular, v->a.angular));
    lanes twist =
        accumulate_between(&self->twist_impulse, first, twisting * load(&self->twist_mass, first), friction * leverage);
    v->a.angular = add_scaled(v->a.angular, load_vec(&self->twist_a, first), twist);
    v->b.angular = sub(v->b.angular, scale(load_vec(&self->twist_b, first), twist));
    if (self->rolls) {
        wide_vec more = scale(sub(v->b.angular, v->a.angular), load(&self->rolling_mass, first));
        wide_vec torque =
            accumulate_within(&self->rolling_impulse, first, more, load(&self->rolling_lever, first) * pressure);
        turn(&self->bodies, first, v, torque, torque);
    }
    wide_vec arm_a = load_vec(&self->arm_a, first), arm_b = load_vec(&self->arm_b, first),
             slip = slip_at(v, arm_a, arm_b);
    wide_vec more = scale(sub(scale(normal, dot(slip, normal)), slip), load(&self->friction_mass, first));
    wide_vec change = accumulate_within(&self->friction_impulse, first, more, friction * pressure);
    push(&self->bodies, first, v, change);
    turn(&self->bodies, first, v, cross(arm_a, change), cross(arm_b, change));
}

/* Friction is left to the relaxing pass, where it does not fight the push that mends overlaps. */
static void solve_contacts(void *bundles, uint32_t count, const plaza_substep *substep) {
    const plaza_substep own = *substep;
    FOR_EACH_LANES(contact_bundle, self, first, bundles, count) {
        wide_pair v = gather_velocities(&self->bodies, first);
        solve_points(self, first, &v, own.rate, &own.contact, false, splat(1.0F));
        scatter_velocities(&self->bodies, first, v);
    }
}

/* The bodies have just moved, so this pass also brings the gaps up to date. */
static void relax_contacts(void *bundles, uint32_t count, const plaza_substep *substep) {
    FOR_EACH_LANES(contact_bundle, self, first, bundles, count) {
        contact_point_rows *end = self->points + self->point_count;
        wide_pair moved = gather_displacements(&self->bodies, first);
        lanes parted = dot(load_vec(&self->normal, first), sub(moved.a.linear, moved.b.linear));
        for (contact_point_rows *point = self->points; point < end; point++) {
            store(&point->gap, first,
                  load(&point->first_gap, first) + (parted + turning_along(&point->axis, first, &moved)));
        }
        wide_pair v = gather_velocities(&self->bodies, first);
        relax_points(self, first, &v, substep->rate);
        solve_friction(self, first, &v);
        scatter_velocities(&self->bodies, first, v);
        for (contact_point_rows *point = self->points; point < end; point++) {
            store(&point->total_impulse, first, load(&point->total_impulse, first) + load(&point->impulse, first));
        }
    }
}

/* The speed at which a point met, if it went on to push, or else 0. */
WIDE lanes meeting_speed(const contact_point_rows *point, uint32_t first) {
    return lanes_if_less(splat(0.0F), load(&point->total_impulse, first), -load(&point->first_speed, first),
                         splat(0.0F));
}

/* Returns the impulse of the bounce. The points take several turns, so that a box which lands flat leaves flat. */
WIDE lanes bounce(contact_bundle *self, uint32_t first) {
    enum { ROUNDS = 4 };
    wide_pair v = gather_velocities(&self->bodies, first);
    wide_vec normal = load_vec(&self->normal, first);
    lanes restitution = load(&self->restitution, first), zero = splat(0.0F), impulses[] = {zero, zero, zero, zero};
    lanes pushed = zero;
    for (uint32_t i = 0; i < self->point_count; i++) pushed += load(&self->points[i].total_impulse, first);
    /* Once any point has pushed, those that were about to also bounce. */
    lanes reach = lanes_if_less(zero, pushed, splat(2 * BEARING_GAP), splat(-PLAZA_UNUSED_GAP));
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < self->point_count; i++) {
            const contact_point_rows *point = &self->points[i];
            lanes met = lanes_if_less(load(&point->gap, first), reach, -load(&point->first_speed, first),
                                      meeting_speed(point, first));
            lanes goal = lanes_if_less(splat(BOUNCE_SPEED), met, restitution * met, zero);
            lanes speed = dot(normal, sub(v.a.linear, v.b.linear)) + turning_along(&point->axis, first, &v);
            lanes after = lanes_max(impulses[i] + load(&point->axis.mass, first) * (goal - speed), zero);
            lanes change = lanes_if_less(zero, goal, after - impulses[i], zero);
            impulses[i] += change;
            turn_along(&point->axis, first, &v, change);
            push(&self->bodies, first, &v, scale(normal, change));
        }
    }
    scatter_velocities(&self->bodies, first, v);
    return impulses[0] + impulses[1] + impulses[2] + impulses[3];
}

WIDE void scatter_vec(float *const *contacts, uint32_t field, wide_vec value, lanes fourth) {
    lanes_scatter(contacts, field, (const lanes[]){value.x, value.y, value.z, fourth});
}

static void finish_contacts(void *bundles, uint32_t count, const plaza_substep *substep) {
    (void)substep;
    FOR_EACH_LANES(contact_bundle, self, first, bundles, count) {
        float *const *contacts = self->contacts + first;
        lanes zero = splat(0.0F), unused = splat(PLAZA_UNUSED_GAP), total = self->bounces ? bounce(self, first) : zero,
              speed = zero;
        lanes gaps[] = {unused, unused, unused, unused}, impulses[] = {zero, zero, zero, zero};
        for (uint32_t i = 0; i < self->point_count; i++) {
            const contact_point_rows *point = &self->points[i];
            gaps[i] = lanes_if_less(load(&point->first_gap, first), unused, load(&point->gap, first), unused);
            impulses[i] = load(&point->impulse, first);
            total += load(&point->total_impulse, first);
            speed = lanes_max(meeting_speed(point, first), speed);
        }
        lanes_scatter(contacts, CONTACT_FIELD(gaps), gaps);
        lanes_scatter(contacts, CONTACT_FIELD(impulses), impulses);
        lanes_scatter(contacts, CONTACT_FIELD(total_impulse), (const lanes[]){total, speed, zero, zero});
        scatter_vec(contacts, CONTACT_FIELD(friction_impulse), load_vec(&self->friction_impulse, first),
                    load(&self->twist_impulse, first));
        if (!self->rolls) continue;
        scatter_vec(contacts, CONTACT_FIELD(rolling_impulse), load_vec(&self->rolling_impulse, first),
                    load(&self->rolling_lever, first));
    }
}

#endif
