#include "sim/dynamics/solve.h"

#include "sim/dynamics/bulk.h"
#include "sim/dynamics/islands.h"
#include "sim/dynamics/joints.h"
#include "sim/dynamics/movers.h"
#include "sim/dynamics/vehicle.h"

static void submit_body(plaza_dynamics *dynamics, plaza_body *body, uint32_t index) {
    plaza_body_motion *now = &body->now;
    plaza_solver_body *made = &dynamics->solver.bodies[index];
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
    body->solver_index = index;
    dynamics->members[index] = (plaza_member){.parent = index, .is_threatened = now->threat > 0};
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
        plaza_islands_unite(dynamics, body->solver_index, other);
    }
}

void plaza_solve(plaza_dynamics *dynamics) {
    plaza_solver *solver = &dynamics->solver;
    uint32_t count = 0;
    plaza_solver_begin(solver, dynamics->stepping_count);
    FOR_EACH_BIT(number, dynamics->is_stepping, dynamics->bodies_used) {
        dynamics->stepping[count++] = number;
        submit_body(dynamics, &dynamics->bodies[number], count);
    }
    dynamics->vehicle_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        plaza_body *body = &dynamics->bodies[dynamics->stepping[i]];
        submit_contacts(dynamics, body);
        plaza_joints_submit(dynamics, body);
        if (!body->vehicle) continue;
        plaza_wheels_submit(dynamics, body);
        dynamics->vehicles[dynamics->vehicle_count++] = dynamics->stepping[i];
    }
    plaza_solver_prepare(solver);
    for (uint32_t substep = 0; substep < dynamics->config.substeps; substep++) {
        plaza_solver_accelerate(solver);
        for (uint32_t i = 0; i < dynamics->vehicle_count; i++) {
            plaza_wheels_solve(dynamics, &dynamics->bodies[dynamics->vehicles[i]]);
        }
        plaza_solver_solve(solver);
    }
    plaza_solver_finish(solver);
}
