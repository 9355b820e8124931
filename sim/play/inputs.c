#include "sim/play/inputs.h"

#define CONTROL_STEPS 64.0F
#define PER_METRE 256.0F
#define PER_SPEED 32.0F
#define PER_RADIAN 64.0F
enum { FEET = 0, VELOCITY = 3, WANTED = 6, YAW = 8, LONGEST_GUESS = 12 };

static int32_t pack(float value, float most, float steps) {
    return (int32_t)lroundf(plaza_clampf(value, -most, most) * steps);
}

void plaza_controls_pack(const plaza_vehicle_input *controls, int32_t values[PLAZA_CONTROLS]) {
    const float all[PLAZA_CONTROLS] = {controls->throttle, controls->steer, controls->brake, controls->handbrake};
    for (size_t i = 0; i < PLAZA_CONTROLS; i++) values[i] = pack(all[i], 1, CONTROL_STEPS);
}

plaza_vehicle_input plaza_controls_unpack(const int32_t values[PLAZA_CONTROLS]) {
    float all[PLAZA_CONTROLS];
    for (size_t i = 0; i < PLAZA_CONTROLS; i++) {
        all[i] = plaza_clampf((float)values[i] / CONTROL_STEPS, i < 2 ? -1 : 0, 1);
    }
    return (plaza_vehicle_input){all[0], all[1], all[2], all[3]};
}

plaza_play_input plaza_input_pack(int64_t step, const plaza_walk *walk, const plaza_vehicle_input *controls) {
    plaza_play_input input = {.step = step};
    for (int axis = 0; axis < 3; axis++) {
        input.values[FEET + axis] = pack(vec3_axis(walk->feet, axis), PLAZA_PARK_REACH, PER_METRE);
        input.values[VELOCITY + axis] = pack(vec3_axis(walk->velocity, axis), PLAZA_PARK_MAX_SPEED, PER_SPEED);
    }
    input.values[WANTED] = pack(walk->wanted.x, PLAZA_PARK_MAX_SPEED, PER_SPEED);
    input.values[WANTED + 1] = pack(walk->wanted.z, PLAZA_PARK_MAX_SPEED, PER_SPEED);
    input.values[YAW] = pack(plaza_wrap_angle(walk->yaw), PLAZA_PI, PER_RADIAN);
    plaza_controls_pack(controls, input.values + PLAZA_WALK_VALUES);
    return input;
}

static plaza_vec3 unpack(int32_t x, int32_t y, int32_t z, float steps) {
    return vec3_scale(vec3((float)x, (float)y, (float)z), 1 / steps);
}

plaza_walk plaza_input_walk(const plaza_play_input *input, int64_t step) {
    const int32_t *values = input->values;
    int64_t age = step - input->step;
    plaza_walk walk = {unpack(values[FEET], values[FEET + 1], values[FEET + 2], PER_METRE),
                       unpack(values[VELOCITY], values[VELOCITY + 1], values[VELOCITY + 2], PER_SPEED),
                       unpack(values[WANTED], 0, values[WANTED + 1], PER_SPEED),
                       plaza_clampf((float)values[YAW] / PER_RADIAN, -PLAZA_PI, PLAZA_PI)};
    walk.feet = vec3_add_scaled(walk.feet, walk.velocity, (float)plaza_clamp(age, 0, LONGEST_GUESS) / PLAZA_STEP_HZ);
    if (age > LONGEST_GUESS) walk.velocity = walk.wanted = vec3(0, 0, 0);
    return walk;
}
