/* The public functions that add, drive and read a vehicle. */
#include <assert.h>
#include <stdio.h>

#include "sim/dynamics/body.h"
#include "sim/dynamics/islands.h"
#include "sim/dynamics/vehicle.h"

static_assert(sizeof(plaza_vehicle_def) == 620 && sizeof(plaza_wheel_state) == 56, "bindings depend on these layouts");

static plaza_status check_entry(const char *list, uint32_t index, const plaza_allowed *ranges, size_t count,
                                plaza_error *error) {
    char place[32];
    if (plaza_check_ranges(ranges, count, PLAZA_ERR_ARGUMENT, error) == PLAZA_OK) return PLAZA_OK;
    snprintf(place, sizeof place, "%s[%u]", list, index);
    plaza_error_prefix(error, place);
    return PLAZA_ERR_ARGUMENT;
}

static plaza_status check_wheel(const plaza_wheel_def *wheel, uint32_t index, plaza_error *error) {
    const plaza_allowed ranges[] = {{"the length of position", vec3_length(wheel->position), 0, 100},
                                    {"radius", wheel->radius, 0.005F, 10},
                                    {"width", wheel->width, 0.001F, 2 * wheel->radius},
                                    {"inertia", wheel->inertia, 1e-6F, 1e6F},
                                    {"travel", wheel->travel, 0, 10},
                                    {"stiffness", wheel->stiffness, 0, 1e9F},
                                    {"damping", wheel->damping, 0, 1e9F},
                                    {"grip", wheel->grip, 0, 100},
                                    {"steers", wheel->steers, -1, 1},
                                    {"drive", wheel->drive, 0, 1e6F},
                                    {"brake", wheel->brake, 0, 1e9F},
                                    {"handbrake", wheel->handbrake, 0, 1e9F}};
    return check_entry("wheels", index, ranges, PLAZA_COUNT(ranges), error);
}

static plaza_status check_def(const plaza_vehicle_def *def, plaza_error *error) {
    const plaza_allowed ranges[] = {{"wheel_count", (float)def->wheel_count, 1, PLAZA_MAX_WHEELS},
                                    {"gear_count", (float)def->gear_count, 1, PLAZA_MAX_GEARS},
                                    {"torque_count", (float)def->torque_count, 2, PLAZA_MAX_TORQUE_POINTS},
                                    {"engine_brake", def->engine_brake, 0, 1e6F},
                                    {"reverse_gear", def->reverse_gear, 0.01F, 1000},
                                    {"final_drive", def->final_drive, 0.01F, 1000},
                                    {"shift_down_rpm", def->shift_down_rpm, 0, 1e6F},
                                    {"shift_up_rpm", def->shift_up_rpm, def->shift_down_rpm, 1e6F},
                                    {"shift_seconds", def->shift_seconds, 0, 10},
                                    {"differential_lock", def->differential_lock, 0, 1},
                                    {"max_steer", def->max_steer, 0, 1.3F},
                                    {"steer_rate", def->steer_rate, 0.01F, 1e6F},
                                    {"ackermann", def->ackermann, 0, 1},
                                    {"cornering", def->cornering, 0, 1000},
                                    {"peak_slip", def->peak_slip, 0.001F, 1},
                                    {"peak_slip_angle", def->peak_slip_angle, 0.001F, 1},
                                    {"slide_grip", def->slide_grip, 0, 1},
                                    {"drag", def->drag, 0, 1000}};
    plaza_status status = plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error);
    for (uint32_t i = 0; status == PLAZA_OK && i < def->wheel_count; i++) {
        status = check_wheel(&def->wheels[i], i, error);
    }
    for (uint32_t i = 0; status == PLAZA_OK && i < def->gear_count; i++) {
        status = check_entry(
            "gears", i, &(plaza_allowed){"the ratio", def->gears[i], 0.01F, i ? def->gears[i - 1] : 1000}, 1, error);
    }
    for (uint32_t i = 0; status == PLAZA_OK && i < def->torque_count; i++) {
        const plaza_allowed point[] = {{"rpm", def->torque[i].rpm, i ? def->torque[i - 1].rpm + 1 : 0, 1e6F},
                                       {"torque", def->torque[i].torque, 0, 1e6F}};
        status = check_entry("torque", i, point, PLAZA_COUNT(point), error);
    }
    return status;
}

/* It turns about the wheels that do not steer, or else about the middle of all. */
static float wheelbase_of(const plaza_vehicle_def *def) {
    float sums[3] = {0},
          counts[3] = {0}; /* Of the wheels that steer with the steering, of the fixed ones, and of all. */
    for (const plaza_wheel_def *wheel = def->wheels; wheel < def->wheels + def->wheel_count; wheel++) {
        const bool is_among[3] = {wheel->steers > 0, wheel->steers == 0, true};
        for (int i = 0; i < 3; i++) {
            sums[i] += is_among[i] ? wheel->position.z : 0;
            counts[i] += (float)is_among[i];
        }
    }
    int pivot = counts[1] > 0 ? 1 : 2, steered = counts[0] > 0 ? 0 : 2;
    return fmaxf(fabsf(sums[steered] / counts[steered] - sums[pivot] / counts[pivot]), def->wheels[0].radius);
}

plaza_status plaza_vehicle_add(plaza_dynamics *dynamics, plaza_body_id chassis, const plaza_vehicle_def *def,
                               plaza_error *error) {
    plaza_vehicle_def whole;
    plaza_body *body;
    plaza_vehicle_def_defaults(&whole, sizeof whole);
    plaza_status status = plaza_body_look_up(dynamics, chassis, &body, error);
    if (status == PLAZA_OK) status = plaza_config_take(&whole, sizeof whole, def, "plaza_vehicle_def_defaults", error);
    if (status == PLAZA_OK) status = check_def(&whole, error);
    if (status != PLAZA_OK) return status;
    if (body->type != PLAZA_BODY_DYNAMIC || body->vehicle || body->destructible || plaza_body_is_walker(body)) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE,
                          "a chassis is a dynamic body that is not a vehicle, a destructible or a walker already");
    }
    plaza_vehicle *vehicle = plaza_alloc(&dynamics->allocator, 1, sizeof *vehicle);
    if (!vehicle) return PLAZA_OUT_OF_MEMORY(error);
    float shares = 0;
    for (uint32_t i = 0; i < whole.wheel_count; i++) shares += whole.wheels[i].drive;
    for (uint32_t i = 0; i < whole.wheel_count; i++) {
        plaza_wheel_def *wheel = &whole.wheels[i];
        if (shares > 0) wheel->drive /= shares;
        vehicle->now.wheels[i].length = wheel->travel;
        vehicle->now.wheels[i].spin = plaza_forward_speed(body) / wheel->radius;
        /* What changes under a wheel must wake the chassis, so its bounds take the wheels in. */
        plaza_vec3 hub = vec3_sub(wheel->position, vec3_add(body->now.bulk.center, vec3(0, wheel->travel, 0)));
        body->wheel_bounds = aabb_union(body->wheel_bounds, aabb_around(hub, vec3_splat(wheel->radius)));
    }
    vehicle->def = whole;
    vehicle->wheelbase = wheelbase_of(&whole);
    vehicle->now.gear = 1;
    vehicle->now.rpm = whole.torque[0].rpm;
    body->vehicle = vehicle;
    plaza_body_stir(dynamics, body);
    return PLAZA_OK;
}

plaza_status plaza_vehicle_drive(plaza_dynamics *dynamics, plaza_body_id id, const plaza_vehicle_input *input,
                                 plaza_error *error) {
    const plaza_allowed ranges[] = {{"throttle", input->throttle, -1, 1},
                                    {"steer", input->steer, -1, 1},
                                    {"brake", input->brake, 0, 1},
                                    {"handbrake", input->handbrake, 0, 1}};
    plaza_body *body;
    plaza_status status = plaza_body_look_up(dynamics, id, &body, error);
    if (status == PLAZA_OK) status = plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error);
    if (status != PLAZA_OK) return status;
    if (!body->vehicle) return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the body is not a vehicle");
    plaza_vehicle_input *held = &body->vehicle->now.input;
    if (input->throttle != held->throttle || input->steer != held->steer || input->brake != held->brake ||
        input->handbrake != held->handbrake) {
        plaza_island_wake(dynamics, body);
    }
    *held = *input;
    return PLAZA_OK;
}

int32_t plaza_vehicle_get(const plaza_dynamics *dynamics, plaza_body_id id, plaza_vehicle_state *state, uint32_t size) {
    const plaza_body *body = plaza_body_find(dynamics, id);
    if (!body || !body->vehicle) return 0;
    plaza_vehicle_state whole = {plaza_forward_speed(body), body->vehicle->now.rpm, body->vehicle->now.gear,
                                 body->vehicle->def.wheel_count};
    plaza_copy_struct(state, size, &whole, sizeof whole);
    return 1;
}

int32_t plaza_vehicle_get_wheel(const plaza_dynamics *dynamics, plaza_body_id id, uint32_t wheel,
                                plaza_wheel_state *state, uint32_t size) {
    const plaza_body *body = plaza_body_find(dynamics, id);
    if (!body || !body->vehicle || wheel >= body->vehicle->def.wheel_count) return 0;
    const plaza_wheel_def *def = &body->vehicle->def.wheels[wheel];
    const plaza_wheel_motion *now = &body->vehicle->now.wheels[wheel];
    float length = plaza_clampf(now->length, 0, def->travel);
    plaza_quat turned = quat_mul(quat_about(vec3(0, 1, 0), now->steer), quat_about(vec3(1, 0, 0), now->angle));
    plaza_wheel_state whole = {
        .ground = now->load > 0 ? now->ground : 0,
        .position = transform_point(&body->slot->collider.transform, vec3_sub(def->position, vec3(0, length, 0))),
        .rotation = quat_mul(body->now.rotation, turned),
        .steer = now->steer,
        .spin = now->spin,
        .compression = def->travel - length,
        .load = now->load * dynamics->solver.substep.rate,
        .slip = now->slip};
    plaza_copy_struct(state, size, &whole, sizeof whole);
    return 1;
}
