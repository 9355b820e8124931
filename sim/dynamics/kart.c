/* A kart. Its rear tyres grip more than its front ones and its centre of mass is low, so it neither spins nor rolls
 * over unasked. The handbrake locks only the rear wheels, which starts a drift. */
#include <plaza/vehicle.h>

#include "sim/dynamics/state.h"

#define WHEEL(side, ahead, ...)                                                                                        \
    {                                                                                                                  \
        .position = {side, 0.25F, ahead}, .radius = 0.16F, .width = 0.16F, .inertia = 0.12F, .travel = 0.14F,          \
        .stiffness = 7600, .damping = 650, __VA_ARGS__                                                                 \
    }
#define FRONT(side) WHEEL(side, 0.62F, .grip = 1.25F, .steers = 1, .drive = 0.25F, .brake = 95)
#define REAR(side) WHEEL(side, -0.62F, .grip = 1.5F, .drive = 0.75F, .brake = 50, .handbrake = 150)

static const plaza_vehicle_def kart = {.size = sizeof kart,
                                       .wheel_count = 4,
                                       .gear_count = 3,
                                       .torque_count = 4,
                                       .wheels = {FRONT(0.56F), FRONT(-0.56F), REAR(0.56F), REAR(-0.56F)},
                                       .torque = {{1500, 12}, {5000, 14}, {8000, 13}, {9000, 9}},
                                       .engine_brake = 4,
                                       .gears = {1.9F, 1.35F, 1},
                                       .reverse_gear = 2.2F,
                                       .final_drive = 7.5F,
                                       .shift_up_rpm = 8000,
                                       .shift_down_rpm = 4500,
                                       .shift_seconds = 0.08F,
                                       .differential_lock = 0.5F,
                                       .max_steer = 0.55F,
                                       .steer_rate = 6,
                                       .ackermann = 1,
                                       .cornering = 21,
                                       .peak_slip = 0.12F,
                                       .peak_slip_angle = 0.12F,
                                       .slide_grip = 0.85F,
                                       .drag = 0.5F};

void plaza_vehicle_def_defaults(plaza_vehicle_def *def, uint32_t size) {
    plaza_config_give(def, size, &kart, sizeof kart);
}

plaza_status plaza_vehicle_add_kart(plaza_dynamics *dynamics, plaza_vec3 position, float yaw, uint64_t user,
                                    plaza_body_id *id, plaza_error *error) {
    /* One side of a tub that is as wide as the wheels, with a raised nose and tail for ramps and cut corners for walls.
     */
    static const plaza_vec3 side[] = {{0.64F, 0.12F, 0.62F},  {0.64F, 0.12F, -0.62F}, {0.64F, 0.38F, 0.62F},
                                      {0.64F, 0.38F, -0.62F}, {0.4F, 0.2F, 0.95F},    {0.4F, 0.2F, -0.95F},
                                      {0.4F, 0.38F, 0.95F},   {0.4F, 0.38F, -0.95F}};
    plaza_vec3 points[2 * PLAZA_COUNT(side)];
    for (size_t i = 0; i < PLAZA_COUNT(points); i++) {
        points[i] = vec3(i % 2 ? side[i / 2].x : -side[i / 2].x, side[i / 2].y, side[i / 2].z);
    }
    plaza_body_def def;
    plaza_body_def_defaults(&def, sizeof def);
    def.user = user;
    def.position = position;
    def.rotation = quat_about(vec3(0, 1, 0), yaw);
    def.mass = 160;
    def.center_offset = vec3(0, -0.06F, -0.03F);
    def.material = (plaza_material){.friction = 0.1F, .restitution = 0.2F};
    def.angular_damping = 0.3F;
    plaza_shape *shape = NULL;
    plaza_body_id chassis = 0;
    plaza_status status = plaza_shape_hull(points, PLAZA_COUNT(points), &dynamics->allocator, &shape, error);
    if (status == PLAZA_OK) status = plaza_body_add(dynamics, shape, &def, &chassis, error);
    plaza_shape_release(shape);
    if (status == PLAZA_OK) status = plaza_vehicle_add(dynamics, chassis, NULL, error);
    if (status != PLAZA_OK && chassis) plaza_body_remove(dynamics, chassis, NULL);
    if (status == PLAZA_OK && id) *id = chassis;
    return status;
}
