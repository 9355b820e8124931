/* One step: find the contacts, solve, move the bodies, and report. */
#include "sim/dynamics/body.h"
#include "sim/dynamics/contacts.h"
#include "sim/dynamics/continuous.h"
#include "sim/dynamics/crush.h"
#include "sim/dynamics/destructible.h"
#include "sim/dynamics/events.h"
#include "sim/dynamics/islands.h"
#include "sim/dynamics/joints.h"
#include "sim/dynamics/movers.h"
#include "sim/dynamics/neighbours.h"
#include "sim/dynamics/obstacles.h"
#include "sim/dynamics/solve.h"
#include "sim/dynamics/vehicle.h"

#define STILL_SPEED 0.05F
#define MOST_TREMOR 0.005F /* In metres, and at most a tenth of the body's size. */
#define TREMOR_SECONDS 0.5F
#define WARY_SECONDS 0.5F

#define FOR_EACH_STEPPING(body, dynamics)                                                                              \
    for (uint32_t at_ = 0;                                                                                             \
         at_ < (dynamics)->stepping_count && ((body) = &(dynamics)->bodies[(dynamics)->stepping[at_]]); at_++)

static void begin(plaza_dynamics *dynamics, int64_t time_us) {
    dynamics->from_us =
        (int64_t)((uint64_t)time_us - (1000000 + dynamics->config.step_hz / 2) / dynamics->config.step_hz);
    dynamics->to_us = time_us;
    dynamics->has_overflowed = false;
    plaza_events_begin_step(dynamics);
    plaza_platforms_warn(dynamics);
}

static void wake_disturbed(plaza_dynamics *dynamics) {
    FOR_EACH_BIT(number, dynamics->tree.disturbed, dynamics->bodies_used) {
        plaza_body *body = &dynamics->bodies[number];
        plaza_bit_clear(dynamics->tree.disturbed, number);
        body->now.obstacle_slack = 0;
        plaza_island_wake(dynamics, body);
    }
}

/* The list grows as its bodies meet others. */
static void find_contacts(plaza_dynamics *dynamics) {
    plaza_body *body;
    FOR_EACH_STEPPING(body, dynamics) {
        body->now.flags &= ~(uint32_t)(PLAZA_BODY_ASLEEP | PLAZA_BODY_RESTLESS | PLAZA_BODY_DRIVEN);
        if (!plaza_body_is_walker(body)) plaza_meet_obstacles(dynamics, body);
        plaza_meet_neighbours(dynamics, body);
        plaza_joints_link(dynamics, body);
        if (body->vehicle) plaza_vehicle_begin_step(dynamics, body);
    }
    if (dynamics->has_overflowed) plaza_report(dynamics, PLAZA_CONTACTS_OVERFLOWED, NULL, 0, 0);
}

static void watch_confinement(plaza_body *body, plaza_vec3 shift, plaza_vec3 turn, float seconds) {
    plaza_body_motion *now = &body->now;
    float size = plaza_body_size(body);
    if (now->confined_seconds == 0) now->confined_shift = now->confined_turn = vec3(0, 0, 0);
    now->confined_shift = vec3_add(now->confined_shift, shift);
    now->confined_turn = vec3_add(now->confined_turn, turn);
    float way = vec3_length(now->confined_shift) + vec3_length(now->confined_turn) * size;
    now->confined_seconds = way < PLAZA_MIN(MOST_TREMOR, size / 10) ? now->confined_seconds + seconds : 0;
}

/* A body that a drive moves must be much stiller, or a slow spring would stop short of its target. A thin body in a
 * heap can rock by a millimetre for ever as its manifolds change, so a spin that gets it nowhere does not count. */
static bool is_still(const plaza_dynamics *dynamics, const plaza_body *body, float shift) {
    const plaza_body_motion *now = &body->now;
    bool trembles = now->confined_seconds >= TREMOR_SECONDS && !(now->flags & PLAZA_BODY_DRIVEN);
    float speed = vec3_length(now->velocity) + (trembles ? 0 : vec3_length(now->spin) * plaza_body_size(body));
    return speed < (now->flags & PLAZA_BODY_DRIVEN ? STILL_SPEED / 25 : STILL_SPEED) &&
           shift < 2 * STILL_SPEED * dynamics->solver.step_seconds && now->squeezed_seconds == 0 &&
           dynamics->config.can_sleep && !(now->flags & (PLAZA_BODY_NEVER_SLEEPS | PLAZA_BODY_RESTLESS));
}

/* Returns false, and leaves the body where it was, if it would leave the world. */
static bool move(plaza_dynamics *dynamics, plaza_body *body) {
    plaza_body_motion *now = &body->now;
    const plaza_member *member = &dynamics->members[body->solver_index];
    const plaza_solver_body *solved = &dynamics->solver.bodies[body->solver_index];
    const plaza_spatial *way = &solved->displacement;
    plaza_vec3 made = member->is_stopped ? member->shift : way->linear,
               center = vec3_add(now->center, vec3_add(made, now->remainder));
    float shift = vec3_length(way->linear), turn = vec3_length(way->angular), seconds = dynamics->solver.step_seconds;
    bool is_sound =
        isfinite(turn) && vec3_is_finite(solved->velocity.linear) && vec3_is_finite(solved->velocity.angular);
    if (!is_sound || !aabb_contains((plaza_aabb){dynamics->config.min, dynamics->config.max}, center)) return false;

    /* A body that is stopped again and again would keep a motion that it never makes, and its contacts would count on
     * that. */
    float kept = member->is_stopped && isinf(now->moved) && vec3_length(member->shift) < shift / 10 ? 0.5F : 1;
    plaza_body_give_velocity(dynamics, body, vec3_scale(solved->velocity.linear, kept),
                             vec3_scale(solved->velocity.angular, kept));
    plaza_body_shift(now, made);
    if (!member->is_stopped || member->is_deflected) {
        now->rotation = quat_unit(quat_mul(quat_turn(way->angular), now->rotation));
    }
    now->moved = member->is_stopped ? INFINITY : shift + turn * now->bulk.reach;
    now->threat = 0;
    now->wary_seconds = member->is_stopped || now->depth > now->bulk.thinnest / 4
                            ? WARY_SECONDS
                            : PLAZA_MAX(now->wary_seconds - seconds, 0);
    watch_confinement(body, made, way->angular, seconds);
    now->still_seconds = is_still(dynamics, body, vec3_length(made)) ? now->still_seconds + seconds : 0;
    return true;
}

static void move_bodies(plaza_dynamics *dynamics) {
    plaza_body *body;
    FOR_EACH_STEPPING(body, dynamics) plaza_sweep_body(dynamics, body);
    FOR_EACH_STEPPING(body, dynamics) {
        dynamics->members[body->solver_index].is_lost = !move(dynamics, body);
        plaza_contacts_report(dynamics, body);
    }
    plaza_islands_settle(dynamics);
    FOR_EACH_STEPPING(body, dynamics) plaza_body_show(dynamics, body);
}

static void retire_casualties(plaza_dynamics *dynamics) {
    plaza_body *body;
    FOR_EACH_STEPPING(body, dynamics) {
        bool is_lost = dynamics->members[body->solver_index].is_lost;
        if (!is_lost && !plaza_is_crushed(dynamics, body)) continue;
        plaza_report(dynamics, is_lost ? PLAZA_BODY_LOST : PLAZA_BODY_CRUSHED, body, 0, 0);
        body->now.velocity = body->now.spin = vec3(0, 0, 0);
        plaza_body_enable(dynamics, body, false);
    }
}

/* Steps the bodies that are enlisted. */
static void step_dynamic_bodies(plaza_dynamics *dynamics) {
    if (dynamics->stepping_count == 0) return;
    uint32_t first_event = dynamics->event_count;
    find_contacts(dynamics);
    plaza_islands_find(dynamics);
    plaza_solve(dynamics);
    move_bodies(dynamics);
    retire_casualties(dynamics);
    plaza_islands_dismiss(dynamics);
    plaza_destructibles_take_hits(dynamics, first_event);
}

static void enlist_if_awake(plaza_dynamics *dynamics, uint32_t number, uint32_t type) {
    if (dynamics->bodies[number].type == type && plaza_bit_get(dynamics->awake, number)) {
        plaza_island_enlist(dynamics, number);
    }
}

/* Enlists the awake bodies of a type among those listed, or among all if the list is NULL. */
static void enlist(plaza_dynamics *dynamics, const plaza_body_id *ids, uint32_t count, uint32_t type) {
    for (uint32_t i = 0; i < count; i++) {
        enlist_if_awake(dynamics, plaza_body_number(dynamics, plaza_body_find(dynamics, ids[i])), type);
    }
    if (ids) return;
    FOR_EACH_BIT(number, dynamics->awake, dynamics->bodies_used) enlist_if_awake(dynamics, number, type);
}

static void step(plaza_dynamics *dynamics, const plaza_body_id *ids, uint32_t count, int64_t time_us) {
    plaza_body *body;
    begin(dynamics, time_us);
    enlist(dynamics, ids, count, PLAZA_BODY_KINEMATIC);
    FOR_EACH_STEPPING(body, dynamics) plaza_kinematic_warn(dynamics, body);
    plaza_islands_dismiss(dynamics);
    wake_disturbed(dynamics);

    enlist(dynamics, ids, count, PLAZA_BODY_DYNAMIC);
    step_dynamic_bodies(dynamics);

    enlist(dynamics, ids, count, PLAZA_BODY_KINEMATIC);
    FOR_EACH_STEPPING(body, dynamics) plaza_kinematic_advance(dynamics, body);
    plaza_islands_dismiss(dynamics);
    plaza_events_end_step(dynamics);
}

void plaza_dynamics_step(plaza_dynamics *dynamics, int64_t time_us) {
    step(dynamics, NULL, 0, time_us);
}

plaza_status plaza_dynamics_step_islands(plaza_dynamics *dynamics, const plaza_body_id *bodies, uint32_t count,
                                         int64_t time_us, plaza_error *error) {
    for (uint32_t i = 0; i < count; i++) {
        plaza_body *body;
        plaza_status status = plaza_body_look_up(dynamics, bodies[i], &body, error);
        if (status != PLAZA_OK) return status;
    }
    if (count) step(dynamics, bodies, count, time_us);
    return PLAZA_OK;
}
