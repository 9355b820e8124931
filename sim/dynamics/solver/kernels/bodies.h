/* The two bodies of each lane. */
#ifndef PLAZA_DYNAMICS_SOLVER_KERNELS_BODIES_H
#define PLAZA_DYNAMICS_SOLVER_KERNELS_BODIES_H

#include <stddef.h>

#include "sim/base/wide.h"
#include "sim/dynamics/solver/bundles.h"

#define FIELD(type, field) ((uint32_t)(offsetof(type, field) / sizeof(float)))

/* Runs over the bundles, and within each over the lanes in use, as many at a time as an instruction takes. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its arguments. */
#define FOR_EACH_LANES(type, self, first, bundles, count)                                                              \
    for (type *self = (bundles); (self) < (type *)(bundles) + (count); (self)++)                                       \
        for (uint32_t first = 0; (first) < (self)->count; (first) += WIDTH)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct wide_spatial {
    wide_vec linear, angular;
} wide_spatial;

typedef struct wide_pair {
    wide_spatial a, b;
} wide_pair;

WIDE wide_spatial gather_spatial(float *const *bodies, uint32_t field) {
    lanes low[4], high[4];
    lanes_gather(bodies, field, low);
    lanes_gather(bodies, field + 4, high);
    return (wide_spatial){{low[0], low[1], low[2]}, {low[3], high[0], high[1]}};
}

WIDE wide_pair gather_velocities(const body_rows *bodies, uint32_t first) {
    return (wide_pair){gather_spatial(bodies->a + first, FIELD(plaza_solver_body, velocity)),
                       gather_spatial(bodies->b + first, FIELD(plaza_solver_body, velocity))};
}

WIDE wide_pair gather_displacements(const body_rows *bodies, uint32_t first) {
    return (wide_pair){gather_spatial(bodies->a + first, FIELD(plaza_solver_body, displacement)),
                       gather_spatial(bodies->b + first, FIELD(plaza_solver_body, displacement))};
}

WIDE void scatter_velocity(float *const *bodies, wide_spatial v) {
    lanes_scatter(bodies, FIELD(plaza_solver_body, velocity),
                  (const lanes[]){v.linear.x, v.linear.y, v.linear.z, v.angular.x});
    lanes_scatter(bodies, FIELD(plaza_solver_body, velocity) + 4,
                  (const lanes[]){v.angular.y, v.angular.z, splat(0.0F), splat(0.0F)});
}

WIDE void scatter_velocities(const body_rows *bodies, uint32_t first, wide_pair v) {
    scatter_velocity(bodies->to_a + first, v.a);
    scatter_velocity(bodies->to_b + first, v.b);
}

WIDE wide_matrix load_symmetric(const symmetric_row *row, uint32_t first) {
    lanes xy = load(&row->xy, first), xz = load(&row->xz, first), yz = load(&row->yz, first);
    return (wide_matrix){
        {load(&row->xx, first), xy, xz}, {xy, load(&row->yy, first), yz}, {xz, yz, load(&row->zz, first)}};
}

WIDE void store_symmetric(symmetric_row *row, uint32_t first, wide_matrix m) {
    store(&row->xx, first, m.x.x);
    store(&row->yy, first, m.y.y);
    store(&row->zz, first, m.z.z);
    store(&row->xy, first, m.x.y);
    store(&row->xz, first, m.x.z);
    store(&row->yz, first, m.y.z);
}

WIDE void gather_mass(float *const *bodies, uint32_t first, float_row *inverse_mass, symmetric_row *inverse_inertia) {
    lanes low[4], high[4];
    lanes_gather(bodies + first, FIELD(plaza_solver_body, inverse_inertia), low);
    lanes_gather(bodies + first, FIELD(plaza_solver_body, inverse_inertia) + 4, high);
    store_symmetric(inverse_inertia, first,
                    (wide_matrix){{low[0], low[3], high[0]}, {low[3], low[1], high[1]}, {high[0], high[1], low[2]}});
    store(inverse_mass, first, high[2]);
}

WIDE void gather_masses(body_rows *bodies, uint32_t first) {
    gather_mass(bodies->a, first, &bodies->inverse_mass_a, &bodies->inverse_inertia_a);
    gather_mass(bodies->b, first, &bodies->inverse_mass_b, &bodies->inverse_inertia_b);
}

/* ---- Masses. A response is the change of velocity that a unit of impulse makes, and a mass is its inverse. */

/* 0 where nothing responds. */
WIDE lanes mass_of(lanes response) {
    return lanes_if_less(splat(1e-30F), response, 1.0F / lanes_max(response, splat(1e-30F)), splat(0.0F));
}

WIDE lanes linear_response(const body_rows *bodies, uint32_t first) {
    return load(&bodies->inverse_mass_a, first) + load(&bodies->inverse_mass_b, first);
}

WIDE wide_matrix angular_response(const body_rows *bodies, uint32_t first) {
    return add_matrix(load_symmetric(&bodies->inverse_inertia_a, first),
                      load_symmetric(&bodies->inverse_inertia_b, first));
}

WIDE wide_matrix point_response(const body_rows *bodies, uint32_t first, wide_vec arm_a, wide_vec arm_b) {
    wide_matrix a = cross_rows(arm_a, transpose(cross_rows(arm_a, load_symmetric(&bodies->inverse_inertia_a, first))));
    wide_matrix b = cross_rows(arm_b, transpose(cross_rows(arm_b, load_symmetric(&bodies->inverse_inertia_b, first))));
    return mirror(add_diagonal(add_matrix(a, b), linear_response(bodies, first)));
}

/* Sets an axis from its levers, and returns its response. `linear` is the part of that which is not from turning. */
WIDE lanes set_axis(axis_rows *axis, const body_rows *bodies, uint32_t first, wide_vec lever_a, wide_vec lever_b,
                    lanes linear) {
    wide_vec turn_a = times(load_symmetric(&bodies->inverse_inertia_a, first), lever_a);
    wide_vec turn_b = times(load_symmetric(&bodies->inverse_inertia_b, first), lever_b);
    lanes response = linear + dot(lever_a, turn_a) + dot(lever_b, turn_b);
    store_vec(&axis->lever_a, first, lever_a);
    store_vec(&axis->lever_b, first, lever_b);
    store_vec(&axis->turn_a, first, turn_a);
    store_vec(&axis->turn_b, first, turn_b);
    store(&axis->mass, first, mass_of(response));
    return response;
}

/* ---- Impulses. Each acts on A, and its opposite on B. */

/* The part of A's motion along an axis, less B's, that comes from their turning. */
WIDE lanes turning_along(const axis_rows *axis, uint32_t first, const wide_pair *v) {
    return dot(load_vec(&axis->lever_a, first), v->a.angular) - dot(load_vec(&axis->lever_b, first), v->b.angular);
}

WIDE void turn_along(const axis_rows *axis, uint32_t first, wide_pair *v, lanes impulse) {
    v->a.angular = add_scaled(v->a.angular, load_vec(&axis->turn_a, first), impulse);
    v->b.angular = sub(v->b.angular, scale(load_vec(&axis->turn_b, first), impulse));
}

WIDE void push(const body_rows *bodies, uint32_t first, wide_pair *v, wide_vec impulse) {
    v->a.linear = add_scaled(v->a.linear, impulse, load(&bodies->inverse_mass_a, first));
    v->b.linear = sub(v->b.linear, scale(impulse, load(&bodies->inverse_mass_b, first)));
}

WIDE void turn(const body_rows *bodies, uint32_t first, wide_pair *v, wide_vec on_a, wide_vec on_b) {
    v->a.angular = add(v->a.angular, times(load_symmetric(&bodies->inverse_inertia_a, first), on_a));
    v->b.angular = sub(v->b.angular, times(load_symmetric(&bodies->inverse_inertia_b, first), on_b));
}

/* A's velocity at its arm, less B's at its own. */
WIDE wide_vec slip_at(const wide_pair *v, wide_vec arm_a, wide_vec arm_b) {
    return sub(add(v->a.linear, cross(v->a.angular, arm_a)), add(v->b.linear, cross(v->b.angular, arm_b)));
}

/* Adds to an accumulated impulse, which stays within a length. Returns the change. */
WIDE wide_vec accumulate_within(vec_row *row, uint32_t first, wide_vec more, lanes length) {
    wide_vec before = load_vec(row, first), after = add(before, more);
    after = scale(after, lanes_min(length / lanes_sqrt(dot(after, after) + 1e-30F), splat(1.0F)));
    store_vec(row, first, after);
    return sub(after, before);
}

WIDE lanes accumulate_between(float_row *row, uint32_t first, lanes more, lanes most) {
    lanes before = load(row, first), after = clamp(before + more, -most, most);
    store(row, first, after);
    return after - before;
}

/* One pass over a constraint that only pushes, such as a contact point or a limit. A gap may be closed in this substep,
 * but no more. An overlap is pushed out softly at no more than `most_speed`, unless `softness` is NULL. Returns the
 * change of the accumulated impulse. */
WIDE lanes solve_one_sided(float_row *row, uint32_t first, lanes gap, lanes speed, lanes mass, float rate,
                           const plaza_softness *softness, float most_speed) {
    lanes before = load(row, first), zero = splat(0.0F);
    lanes after = before - mass * (speed + lanes_max(gap, zero) * rate);
    if (softness) {
        lanes bias = lanes_max(gap * softness->bias_rate, splat(-most_speed));
        lanes soft = before * (1 - softness->impulse_scale) - mass * softness->mass_scale * (speed + bias);
        after = lanes_if_less(zero, gap, after, soft);
    }
    after = lanes_max(after, zero);
    store(row, first, after);
    return after - before;
}

#endif
