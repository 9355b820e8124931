/* The suspension and the tyres, as impulses in each substep.
 *
 * A tyre's force rises with its slip, which is its speed over the ground as a share of the rolling speed. So it is a
 * damper that stiffens as the wheel slows, and at rest holds as static friction does. It is solved implicitly. */
#include "sim/dynamics/movers.h"
#include "sim/dynamics/vehicle.h"

#define SLOWEST 0.5F    /* Slip is measured against at least this rolling speed. */
#define STOP_RATE 20.0F /* The share of its depth past the bump stop that a wheel regains in a second. */

typedef struct pair {
    plaza_solver_body *chassis, *ground;
} pair;

static plaza_wheel_axis axis_along(pair bodies, const plaza_vec3 arms[2], plaza_vec3 direction) {
    plaza_wheel_axis axis = {direction, .levers = {vec3_cross(arms[0], direction), vec3_cross(arms[1], direction)}};
    axis.turns[0] = symmetric_times(&bodies.chassis->inverse_inertia, axis.levers[0]);
    axis.turns[1] = symmetric_times(&bodies.ground->inverse_inertia, axis.levers[1]);
    axis.response = bodies.chassis->inverse_mass + vec3_dot(axis.levers[0], axis.turns[0]) +
                    bodies.ground->inverse_mass + vec3_dot(axis.levers[1], axis.turns[1]);
    return axis;
}

void plaza_wheels_submit(plaza_dynamics *dynamics, const plaza_body *chassis) {
    plaza_vehicle *vehicle = chassis->vehicle;
    plaza_solver *solver = &dynamics->solver;
    for (uint32_t i = 0; i < vehicle->def.wheel_count; i++) {
        const plaza_wheel_def *def = &vehicle->def.wheels[i];
        plaza_wheel_motion *wheel = &vehicle->now.wheels[i];
        plaza_wheel_contact *contact = &vehicle->contacts[i];
        wheel->angle = plaza_wrap_angle(wheel->angle + wheel->spin * solver->step_seconds);
        if (!contact->ground) {
            wheel->load = wheel->along = wheel->across = wheel->slip = 0;
            continue;
        }
        plaza_vec3 arms[2] = {contact->arm, contact->arm};
        if (contact->ground->collider.flags & PLAZA_COLLIDER_DYNAMIC) {
            const plaza_body *ground = &dynamics->bodies[contact->ground->body - 1];
            arms[1] = vec3_add(contact->arm, vec3_sub(chassis->now.center, ground->now.center));
            contact->ground_index = ground->solver_index;
        } else {
            contact->ground_index =
                plaza_solver_add_mover(solver, plaza_obstacle_velocity(dynamics, contact->ground, chassis->now.center));
        }
        pair bodies = {&solver->bodies[chassis->solver_index], &solver->bodies[contact->ground_index]};
        contact->up = axis_along(bodies, arms, contact->normal);
        contact->along = axis_along(bodies, arms, contact->forward);
        contact->across = axis_along(bodies, arms, vec3_cross(contact->normal, contact->forward));
        float cosine = vec3_dot(contact->normal, chassis->slot->collider.transform.y);
        contact->travel = def->travel * cosine;
        contact->compression = (def->travel - wheel->length) * cosine;
        contact->stiffness = def->stiffness / (cosine * cosine);
        contact->damping = def->damping / (cosine * cosine);
        contact->grip =
            def->grip * plaza_material_of(dynamics, contact->ground->id).material.friction / PLAZA_DEFAULT_FRICTION;
    }
}

static float rate_along(const plaza_wheel_axis *axis, const plaza_spatial *chassis, const plaza_spatial *ground) {
    return vec3_dot(axis->direction, vec3_sub(chassis->linear, ground->linear)) +
           vec3_dot(axis->levers[0], chassis->angular) - vec3_dot(axis->levers[1], ground->angular);
}

static float speed_along(const plaza_wheel_axis *axis, pair bodies) {
    return rate_along(axis, &bodies.chassis->velocity, &bodies.ground->velocity);
}

static void push(const plaza_wheel_axis *axis, pair bodies, float impulse) {
    plaza_spatial *chassis = &bodies.chassis->velocity, *ground = &bodies.ground->velocity;
    chassis->linear = vec3_add_scaled(chassis->linear, axis->direction, impulse * bodies.chassis->inverse_mass);
    chassis->angular = vec3_add_scaled(chassis->angular, axis->turns[0], impulse);
    if (bodies.ground->inverse_mass == 0) return;
    ground->linear = vec3_add_scaled(ground->linear, axis->direction, -impulse * bodies.ground->inverse_mass);
    ground->angular = vec3_add_scaled(ground->angular, axis->turns[1], -impulse);
}

static void solve_suspension(const plaza_wheel_contact *contact, plaza_wheel_motion *wheel, pair bodies,
                             float seconds) {
    const plaza_wheel_axis *up = &contact->up;
    float compression =
        contact->compression - rate_along(up, &bodies.chassis->displacement, &bodies.ground->displacement);
    float rising = speed_along(up, bodies) - up->response * wheel->load; /* As it would be without this wheel. */
    float resistance = contact->damping + seconds * contact->stiffness, left = contact->travel - compression;
    float spring = compression > 0 ? seconds * (contact->stiffness * compression - resistance * rising) /
                                         (1 + seconds * resistance * up->response)
                                   : 0;
    float stop = (-left * (left > 0 ? 1 / seconds : STOP_RATE) - rising) / up->response;
    float load = PLAZA_MAX(spring, stop);
    load = PLAZA_MAX(load, 0);
    push(up, bodies, load - wheel->load);
    wheel->load = load;
}

/* The torques of one substep on a wheel, as impulses. */
typedef struct hub {
    float radius, inertia, brake;
    float momentum; /* What it would have without the brake and the ground. */
} hub;

/* The spin that a wheel is left with after an impulse of the ground's. */
static float spin_after(const hub *self, float along) {
    float momentum = self->momentum - along * self->radius;
    return (momentum - plaza_clampf(momentum, -self->brake, self->brake)) / self->inertia;
}

/* The share of two impulses at right angles that the grip allows. */
static float share_within(float along, float across, float most) {
    float squared = along * along + across * across;
    return squared > most * most ? most / sqrtf(squared) : 1;
}

/* The force rises as a parabola to its peak at a slip of 1, and falls in a line to the sliding grip at 3. */
static void solve_tyre(const plaza_vehicle_def *def, const plaza_wheel_contact *contact, const hub *axle,
                       plaza_wheel_motion *wheel, pair bodies) {
    float forward = speed_along(&contact->along, bodies), sideways = speed_along(&contact->across, bodies),
          rolling = fabsf(forward);
    float peak = contact->grip * wheel->load, sliding = plaza_clampf((wheel->slip - 1) / 2, 0, 1);
    float most = peak * (1 + (def->slide_grip - 1) * sliding),
          give = rolling / (peak * (2 - PLAZA_MIN(wheel->slip, 1)) + 1e-9F);
    float free_forward = forward - contact->along.response * wheel->along,
          free_sideways = sideways - contact->across.response * wheel->across;
    float response = contact->along.response + give * def->peak_slip;
    float across = -free_sideways / (contact->across.response + give * def->peak_slip_angle);

    /* The brake and the tyre are solved together: first as if the wheel were locked, and then with the brake slipping.
     */
    float along = -free_forward / response, share = share_within(along, across, most);
    float spin = spin_after(axle, along * share);
    if (spin != 0) {
        float braked = (axle->momentum - copysignf(axle->brake, spin)) / axle->inertia;
        along = (braked * axle->radius - free_forward) / (response + axle->radius * axle->radius / axle->inertia);
        share = share_within(along, across, most);
        spin = spin_after(axle, along * share);
    }
    along *= share;
    across *= share;
    push(&contact->along, bodies, along - wheel->along);
    push(&contact->across, bodies, across - wheel->across);
    float slip = (spin * axle->radius - free_forward - contact->along.response * along) / def->peak_slip;
    float slip_angle = (free_sideways + contact->across.response * across) / def->peak_slip_angle;
    wheel->slip = sqrtf(slip * slip + slip_angle * slip_angle) / PLAZA_MAX(rolling, SLOWEST);
    wheel->spin = spin;
    wheel->along = along;
    wheel->across = across;
}

/* The differential. The more it is locked, the more of the torque it moves from the faster wheels to the slower. */
static void share_torque(const plaza_vehicle *vehicle, float *torques) {
    const plaza_vehicle_def *def = &vehicle->def;
    float mean = 0, sum = 0;
    for (uint32_t i = 0; i < def->wheel_count; i++) mean += def->wheels[i].drive * vehicle->now.wheels[i].spin;
    float gain = copysignf(1, vehicle->torque) / (0.2F * fabsf(mean) + 2);
    for (uint32_t i = 0; i < def->wheel_count; i++) {
        float lag = plaza_clampf((mean - vehicle->now.wheels[i].spin) * gain, -1, 1);
        torques[i] = def->wheels[i].drive * (1 + def->differential_lock * lag);
        sum += torques[i];
    }
    for (uint32_t i = 0; sum > 0 && i < def->wheel_count; i++) torques[i] *= vehicle->torque / sum;
}

void plaza_wheels_solve(plaza_dynamics *dynamics, const plaza_body *chassis) {
    plaza_vehicle *vehicle = chassis->vehicle;
    plaza_solver_body *all = dynamics->solver.bodies;
    float seconds = dynamics->solver.substep.seconds, torques[PLAZA_MAX_WHEELS];
    uint32_t count = vehicle->def.wheel_count;
    share_torque(vehicle, torques);
    for (uint32_t i = 0; i < count; i++) {
        const plaza_wheel_contact *contact = &vehicle->contacts[i];
        if (!contact->ground) continue;
        pair bodies = {&all[chassis->solver_index], &all[contact->ground_index]};
        push(&contact->up, bodies, vehicle->now.wheels[i].load);
        push(&contact->along, bodies, vehicle->now.wheels[i].along);
        push(&contact->across, bodies, vehicle->now.wheels[i].across);
    }
    for (uint32_t i = 0; i < count; i++) {
        const plaza_wheel_def *def = &vehicle->def.wheels[i];
        const plaza_wheel_contact *contact = &vehicle->contacts[i];
        plaza_wheel_motion *wheel = &vehicle->now.wheels[i];
        const hub axle = {def->radius, def->inertia, contact->brake * seconds,
                          wheel->spin * def->inertia + torques[i] * seconds};
        if (!contact->ground) {
            wheel->spin = spin_after(&axle, 0);
            continue;
        }
        pair bodies = {&all[chassis->solver_index], &all[contact->ground_index]};
        solve_suspension(contact, wheel, bodies, seconds);
        solve_tyre(&vehicle->def, contact, &axle, wheel, bodies);
    }
}
