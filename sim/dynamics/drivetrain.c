/* The steering, the engine, an automatic gearbox and the brakes. */
#include "sim/dynamics/vehicle.h"

#define RPM (30 / PLAZA_PI) /* Of one radian a second. */
#define CRAWL 0.5F          /* Below this speed, the throttle may change the direction. */

static void steer(plaza_vehicle *vehicle, float speed, float seconds) {
    const plaza_vehicle_def *def = &vehicle->def;
    plaza_vehicle_motion *now = &vehicle->now;
    float most = def->steer_rate * seconds, lock = def->max_steer;
    now->steering += plaza_clampf(now->input.steer - now->steering, -most, most);
    if (def->cornering > 0) lock = fminf(lock, plaza_atan2(def->cornering * vehicle->wheelbase, speed * speed));
    float angle = -now->steering * lock;
    plaza_sine_cosine middle = plaza_sincos(angle);
    for (uint32_t i = 0; i < def->wheel_count; i++) {
        const plaza_wheel_def *wheel = &def->wheels[i];
        float parallel = wheel->steers * angle;
        if (parallel != 0) { /* The inner wheel is nearer to the centre of the turn, and so turns further. */
            float aimed = plaza_atan2(wheel->steers * middle.sine,
                                      middle.cosine - middle.sine * wheel->position.x / vehicle->wheelbase);
            parallel += def->ackermann * (aimed - parallel);
        }
        now->wheels[i].steer = parallel;
    }
}

static float torque_at(const plaza_vehicle_def *def, float rpm) {
    const plaza_torque_point *to = def->torque + 1;
    if (rpm >= def->torque[def->torque_count - 1].rpm) return 0;
    while (to->rpm < rpm) to++;
    return to[-1].torque + (to->torque - to[-1].torque) * (rpm - to[-1].rpm) / (to->rpm - to[-1].rpm);
}

static float ratio_of(const plaza_vehicle_def *def, int32_t gear) {
    return def->final_drive * (gear < 0 ? -def->reverse_gear : def->gears[gear - 1]);
}

/* It goes by the speed over the ground, so that wheelspin does not change gear. */
static void shift(plaza_vehicle *vehicle, float speed, float rolling_spin, float seconds) {
    const plaza_vehicle_def *def = &vehicle->def;
    plaza_vehicle_motion *now = &vehicle->now;
    now->shift_seconds = fmaxf(now->shift_seconds - seconds, 0);
    if (now->input.throttle < 0 && speed < CRAWL) now->gear = -1;
    if (now->input.throttle > 0 && speed > -CRAWL && now->gear < 0) now->gear = 1;
    if (now->gear < 0 || now->shift_seconds > 0) return;
    float rpm = rolling_spin * ratio_of(def, now->gear) * RPM;
    bool up = rpm > def->shift_up_rpm && (uint32_t)now->gear < def->gear_count;
    bool down = rpm < def->shift_down_rpm && now->gear > 1 &&
                rolling_spin * ratio_of(def, now->gear - 1) * RPM < 0.9F * def->shift_up_rpm;
    now->gear += up - down;
    if (up || down) now->shift_seconds = def->shift_seconds;
}

void plaza_drivetrain_step(plaza_vehicle *vehicle, float speed, float seconds) {
    const plaza_vehicle_def *def = &vehicle->def;
    plaza_vehicle_motion *now = &vehicle->now;
    float spin = 0, rolling_spin = 0;
    for (uint32_t i = 0; i < def->wheel_count; i++) {
        spin += def->wheels[i].drive * now->wheels[i].spin;
        rolling_spin += def->wheels[i].drive * speed / def->wheels[i].radius;
    }
    steer(vehicle, speed, seconds);
    shift(vehicle, speed, rolling_spin, seconds);

    float ratio = ratio_of(def, now->gear), pedal = now->gear < 0 ? -now->input.throttle : now->input.throttle;
    float throttle = fmaxf(pedal, 0), brake = fmaxf(now->input.brake, -pedal), clutch = now->shift_seconds > 0 ? 0 : 1;
    now->rpm = fmaxf(spin * ratio * RPM, def->torque[0].rpm);
    vehicle->torque = clutch * throttle * torque_at(def, now->rpm) * ratio;
    float engine_brake =
        clutch * (1 - throttle) * def->engine_brake * fabsf(ratio) * now->rpm / def->torque[def->torque_count - 1].rpm;
    for (uint32_t i = 0; i < def->wheel_count; i++) {
        const plaza_wheel_def *wheel = &def->wheels[i];
        vehicle->contacts[i].brake =
            brake * wheel->brake + now->input.handbrake * wheel->handbrake + engine_brake * wheel->drive;
    }
}
