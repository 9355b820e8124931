#include "sim/dynamics/solve.h"

#include "sim/dynamics/bulk.h"
#include "sim/dynamics/joints.h"
#include "sim/dynamics/movers.h"
#include "sim/dynamics/vehicle.h"

/* Islands are solved a few at a time, so that their constraints stay in the cache through all the substeps. A batch has
 * at least this many bodies, to fill its bundles. */
enum { BATCH_BODIES = 256 };

static void submit_body(plaza_dynamics *dynamics, plaza_body *body) {
    plaza_body_motion *now = &body->now;
    plaza_solver_body *made = &dynamics->solver.bodies[body->solver_index];
    float seconds = dynamics->solver.substep.seconds, most = PLAZA_MAX_SPEED / (float)dynamics->config.substeps;
    plaza_vec3 gravity = vec3_scale(dynamics->config.gravity, now->flags & PLAZA_BODY_FLOATS ? 0 : body->gravity_scale);
    plaza_symmetric inverse_inertia = plaza_symmetric_turn(&now->bulk.inverse_inertia, &body->slot->collider.transform);
    *made = (plaza_solver_body){
        .velocity = plaza_body_velocity(body),
        .inverse_inertia = inverse_inertia,
        .inverse_mass = now->bulk.inverse_mass,
        .kick = {.linear = vec3_limit(vec3_scale(vec3_add_scaled(gravity, now->force, now->bulk.inverse_mass), seconds),
                                      most),
                 .angular = vec3_limit(vec3_scale(symmetric_times(&inverse_inertia, now->torque), seconds), most)},
        .decay = {.linear = vec3_splat(1 / (1 + seconds * body->linear_damping)),
                  .angular = vec3_splat(1 / (1 + seconds * body->angular_damping))}};
    now->force = now->torque = vec3(0, 0, 0);
}

static void submit_contacts(plaza_dynamics *dynamics, const plaza_body *body) {
    plaza_solver *solver = &dynamics->solver;
    FOR_EACH_CONTACT(contact, dynamics, body->contacts[PLAZA_WITH_OBSTACLES]) {
        uint32_t other = PLAZA_FIXED_BODY;
        if (contact->is_on_mover) {
            other = plaza_solver_add_mover(
                solver, plaza_obstacle_velocity(dynamics, &dynamics->world->slots[contact->key], body->now.center));
        }
        plaza_solver_add_contact(solver, body->solver_index, other, contact->point_count, &contact->constraint);
    }
    FOR_EACH_CONTACT(contact, dynamics, body->contacts[PLAZA_WITH_BODIES]) {
        uint32_t other = dynamics->bodies[contact->key].solver_index;
        plaza_solver_add_contact(solver, body->solver_index, other, contact->point_count, &contact->constraint);
    }
}

/* Solves the members from `first` to before `end`, which are whole islands. */
static void solve_batch(plaza_dynamics *dynamics, uint32_t first, uint32_t end) {
    plaza_solver *solver = &dynamics->solver;
    uint32_t vehicle_count = 0;
    plaza_solver_begin(solver, first, end, dynamics->stepping_count);
    for (uint32_t member = first; member < end; member++) submit_body(dynamics, plaza_member_body(dynamics, member));
    for (uint32_t member = first; member < end; member++) {
        plaza_body *body = plaza_member_body(dynamics, member);
        submit_contacts(dynamics, body);
        plaza_joints_submit(dynamics, body);
        if (!body->vehicle) continue;
        plaza_wheels_submit(dynamics, body);
        dynamics->vehicles[vehicle_count++] = member;
    }
    plaza_solver_prepare(solver);
    for (uint32_t substep = 0; substep < dynamics->config.substeps; substep++) {
        plaza_solver_accelerate(solver);
        for (uint32_t i = 0; i < vehicle_count; i++) {
            plaza_wheels_solve(dynamics, plaza_member_body(dynamics, dynamics->vehicles[i]));
        }
        plaza_solver_solve(solver);
    }
    plaza_solver_finish(solver);
    plaza_joints_break_overloaded(dynamics);
}

void plaza_solve(plaza_dynamics *dynamics) {
    uint32_t last = dynamics->stepping_count;
    for (uint32_t first = 1, end; first <= last; first = end) {
        end = PLAZA_MIN(first + BATCH_BODIES, last + 1);
        while (end <= last && dynamics->members[end].island != end) end++;
        solve_batch(dynamics, first, end);
    }
}
