#include "sim/dynamics/solver/solver.h"

#include <assert.h>
#include <string.h>

#include "sim/base/quad.h"
#include "sim/dynamics/solver/joint_lanes.h"

static_assert(sizeof(plaza_spatial) == 8 * sizeof(float), "the kernels read it as two vectors");

/* Stiffer constraints than these shares of the substep rate would ring. */
#define CONTACT_FREQUENCY 0.14F
#define CONTACT_DAMPING 10.0F
#define JOINT_FREQUENCY 0.25F
#define JOINT_DAMPING 2.0F

void plaza_solver_lay_out(plaza_solver *solver, plaza_arena *arena, uint32_t bodies, uint32_t contacts,
                          uint32_t joints) {
    solver->body_capacity = 1 + bodies + contacts + joints; /* Any constraint may bring a mover. */
    solver->bodies = plaza_arena_take(arena, solver->body_capacity, sizeof *solver->bodies);
    solver->contacts.list = plaza_arena_take(arena, contacts, sizeof(plaza_colored));
    solver->contacts.taken = plaza_arena_take(arena, 1 + bodies, sizeof(uint32_t));
    solver->joints.list = plaza_arena_take(arena, joints, sizeof(plaza_colored));
    solver->joints.taken = plaza_arena_take(arena, 1 + bodies, sizeof(uint32_t));
    solver->contact_bundles = plaza_arena_take(arena, plaza_most_bundles(contacts), sizeof(contact_bundle));
    solver->joint_bundles = plaza_arena_take(arena, plaza_most_bundles(joints), sizeof(joint_bundle));
}

static plaza_softness soften(float frequency, float damping_ratio, float seconds) {
    float omega = 2 * PLAZA_PI * frequency, resistance = 2 * damping_ratio + seconds * omega;
    float firmness = seconds * omega * resistance;
    return (plaza_softness){omega / resistance, firmness / (1 + firmness), 1 / (1 + firmness)};
}

void plaza_solver_set_rate(plaza_solver *solver, uint32_t step_hz, uint32_t substeps) {
    float rate = (float)(step_hz * substeps), seconds = 1 / rate;
    solver->step_seconds = 1 / (float)step_hz;
    solver->substep = (plaza_substep){seconds, rate, soften(CONTACT_FREQUENCY * rate, CONTACT_DAMPING, seconds),
                                      soften(JOINT_FREQUENCY * rate, JOINT_DAMPING, seconds)};
}

const char *plaza_solver_use_instructions(plaza_solver *solver, uint32_t index) {
    const plaza_solver_kernels *sets[3];
    uint32_t count = 0;
#ifdef PLAZA_KERNELS_AVX2
    if (__builtin_cpu_supports("avx2")) sets[count++] = &plaza_solver_avx2;
#endif
#if defined(PLAZA_QUAD_LANES) && !defined(PLAZA_SOLVER_SCALAR_ONLY)
    sets[count++] = &plaza_solver_quad;
#endif
    sets[count++] = &plaza_solver_scalar;
    if (index >= count) return NULL;
    solver->kernels = sets[index];
    return sets[index]->name;
}

/* ---- Filling the bundles */

void plaza_solver_begin(plaza_solver *solver, uint32_t first, uint32_t end, uint32_t last) {
    solver->bodies[PLAZA_FIXED_BODY] = (plaza_solver_body){0};
    solver->first_body = first;
    solver->end_body = end;
    solver->first_mover = solver->end_mover = last + 1;
    plaza_coloring_clear(&solver->contacts, first, end);
    plaza_coloring_clear(&solver->joints, first, end);
}

uint32_t plaza_solver_add_mover(plaza_solver *solver, plaza_spatial velocity) {
    bool is_still = vec3_equal(velocity.linear, vec3(0, 0, 0)) && vec3_equal(velocity.angular, vec3(0, 0, 0));
    if (is_still || solver->end_mover == solver->body_capacity) return PLAZA_FIXED_BODY;
    solver->bodies[solver->end_mover] = (plaza_solver_body){.velocity = velocity};
    return solver->end_mover++;
}

void plaza_solver_add_joint(plaza_solver *solver, uint32_t a, uint32_t b, plaza_joint_constraint *joint) {
    plaza_coloring_add(&solver->joints, solver->bodies, a, b, joint->type % PLAZA_SORTS, joint);
}

static void set_bodies(plaza_solver *solver, body_rows *rows, uint32_t lane, uint32_t a, uint32_t b) {
    rows->a[lane] = (float *)&solver->bodies[a];
    rows->b[lane] = (float *)&solver->bodies[b];
    rows->to_a[lane] = a == PLAZA_FIXED_BODY ? (float *)&solver->discarded : rows->a[lane];
    rows->to_b[lane] = b == PLAZA_FIXED_BODY ? (float *)&solver->discarded : rows->b[lane];
}

static void fill_contact_bundles(plaza_solver *solver) {
    const plaza_coloring *colored = &solver->contacts;
    contact_bundle *end = solver->contact_bundles + colored->bundle_count;
    for (contact_bundle *bundle = solver->contact_bundles; bundle < end; bundle++) {
        bundle->count = bundle->point_count = 0;
        bundle->rolls = bundle->bounces = false;
    }
    for (const plaza_colored *each = colored->list; each < colored->list + colored->count; each++) {
        contact_bundle *bundle = &solver->contact_bundles[each->lane / ROW_LANES];
        plaza_contact_constraint *contact = each->constraint;
        set_bodies(solver, &bundle->bodies, each->lane % ROW_LANES, each->a, each->b);
        bundle->contacts[each->lane % ROW_LANES] = (float *)contact;
        bundle->count++;
        bundle->point_count = PLAZA_MAX(each->key % PLAZA_SORTS + 1, bundle->point_count);
        bundle->rolls |= contact->rolling_lever > 0;
        bundle->bounces |= contact->restitution > 0;
    }
    solver->spare_contact = (plaza_contact_constraint){0};
    for (contact_bundle *bundle = solver->contact_bundles; bundle < end; bundle++) {
        for (uint32_t lane = bundle->count; lane < ROW_LANES; lane++) {
            set_bodies(solver, &bundle->bodies, lane, PLAZA_FIXED_BODY, PLAZA_FIXED_BODY);
            bundle->contacts[lane] = (float *)&solver->spare_contact;
        }
    }
}

static void fill_joint_bundles(plaza_solver *solver) {
    const plaza_coloring *colored = &solver->joints;
    for (joint_bundle *bundle = solver->joint_bundles; bundle < solver->joint_bundles + colored->bundle_count;
         bundle++) {
        memset(bundle, 0, sizeof *bundle);
        for (uint32_t lane = 0; lane < ROW_LANES; lane++) {
            set_bodies(solver, &bundle->bodies, lane, PLAZA_FIXED_BODY, PLAZA_FIXED_BODY);
        }
    }
    for (const plaza_colored *each = colored->list; each < colored->list + colored->count; each++) {
        joint_bundle *bundle = &solver->joint_bundles[each->lane / ROW_LANES];
        set_bodies(solver, &bundle->bodies, each->lane % ROW_LANES, each->a, each->b);
        plaza_joint_enter_lane(bundle, each->lane % ROW_LANES, each->constraint, solver->substep.seconds);
        bundle->count++;
    }
}

/* ---- The passes */

/* Runs one of the kernels over all the bundles of a kind. */
#define RUN(solver, kernel, bundles, coloring)                                                                         \
    do {                                                                                                               \
        uint32_t wide = (solver)->coloring.wide_count;                                                                 \
        (solver)->kernels->kernel((solver)->bundles, wide, &(solver)->substep);                                        \
        plaza_solver_scalar.kernel((solver)->bundles + wide, (solver)->coloring.bundle_count - wide,                   \
                                   &(solver)->substep);                                                                \
    } while (0)

#define RUN_BOTH(solver, pass)                                                                                         \
    do {                                                                                                               \
        RUN(solver, joints.pass, joint_bundles, joints);                                                               \
        RUN(solver, contacts.pass, contact_bundles, contacts);                                                         \
    } while (0)

void plaza_solver_prepare(plaza_solver *solver) {
    plaza_coloring_lay_out(&solver->contacts);
    plaza_coloring_lay_out(&solver->joints);
    fill_contact_bundles(solver);
    fill_joint_bundles(solver);
    RUN_BOTH(solver, prepare);
}

void plaza_solver_accelerate(plaza_solver *solver) {
    for (plaza_solver_body *body = solver->bodies + solver->first_body; body < solver->bodies + solver->end_body;
         body++) {
        float *velocity = (float *)&body->velocity;
        const float *kick = (float *)&body->kick, *decay = (float *)&body->decay;
        for (int i = 0; i < 8; i += 4) {
            quad_store(velocity + i,
                       quad_mul(quad_add(quad_load(velocity + i), quad_load(kick + i)), quad_load(decay + i)));
        }
    }
    RUN_BOTH(solver, warm_start);
}

static void advance(plaza_solver *solver, uint32_t first, uint32_t end) {
    quad seconds = quad_splat(solver->substep.seconds);
    for (plaza_solver_body *body = solver->bodies + first; body < solver->bodies + end; body++) {
        float *displacement = (float *)&body->displacement;
        const float *velocity = (float *)&body->velocity;
        for (int i = 0; i < 8; i += 4) {
            quad_store(displacement + i,
                       quad_add(quad_load(displacement + i), quad_mul(quad_load(velocity + i), seconds)));
        }
    }
}

void plaza_solver_solve(plaza_solver *solver) {
    RUN_BOTH(solver, solve);
    advance(solver, solver->first_body, solver->end_body);
    advance(solver, solver->first_mover, solver->end_mover);
    RUN_BOTH(solver, relax);
}

void plaza_solver_finish(plaza_solver *solver) {
    RUN(solver, finish_contacts, contact_bundles, contacts);
    for (const joint_bundle *bundle = solver->joint_bundles;
         bundle < solver->joint_bundles + solver->joints.bundle_count; bundle++) {
        for (uint32_t lane = 0; lane < bundle->count; lane++) {
            plaza_joint_leave_lane(bundle, lane, solver->step_seconds);
        }
    }
}
