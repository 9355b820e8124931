#include "sim/controller/validator.h"

enum { SILENCE_MS = 2000 }; /* Twice the longest that a client with a working link waits between uploads. */

static float full_budget(float max_speed) {
    return max_speed * PLAZA_BURST_SECONDS + PLAZA_DISTANCE_SLACK;
}

plaza_validator plaza_validator_make(float max_speed, int64_t now_ms) {
    return (plaza_validator){.max_speed = max_speed,
                             .slack = PLAZA_DISTANCE_SLACK,
                             .rise_slack = PLAZA_DISTANCE_SLACK,
                             .budget = full_budget(max_speed),
                             .heard_ms = now_ms};
}

/* A silence earns its whole length, but only for a moment, so that standing about saves nothing up. */
void plaza_validator_hear(plaza_validator *validator, int64_t now_ms) {
    int64_t waited_ms = now_ms - validator->heard_ms;
    float earned = validator->max_speed * PLAZA_SPEED_TOLERANCE * (float)waited_ms / 1000;
    float full = full_budget(validator->max_speed);
    validator->heard_ms = now_ms;
    if (waited_ms >= SILENCE_MS) {
        validator->budget = PLAZA_MIN(validator->budget, full) + earned;
        validator->catch_up_until_ms = now_ms + SILENCE_MS;
    } else {
        validator->budget += earned;
        if (now_ms >= validator->catch_up_until_ms) validator->budget = PLAZA_MIN(validator->budget, full);
    }
}

plaza_verdict plaza_validator_judge(plaza_validator *validator, const plaza_park *park, const plaza_stretch *stretch) {
    float speed = validator->max_speed * PLAZA_SPEED_TOLERANCE;

    /* The slack is a running account. Granted afresh for each stretch, it would add up over many short ones. */
    plaza_vec3 delta = vec3_sub(stretch->to, stretch->from);
    float seconds = (float)(stretch->to_ms - stretch->from_ms) / 1000, distance = vec3_length(vec3_flat(delta));
    float rise_speed = speed + sqrtf(2 * PLAZA_GRAVITY * park->info.jump_height);
    float slack = validator->slack + speed * seconds - distance;
    float rise_slack = validator->rise_slack + rise_speed * seconds - delta.y;
    if (stretch->to_ms > validator->heard_ms + PLAZA_MAX_LEAD_MS || slack < 0 || rise_slack < 0 ||
        distance > validator->budget) {
        return PLAZA_MOVE_TOO_FAST;
    }
    if (!plaza_park_has_passage(park, stretch->from, stretch->to)) return PLAZA_MOVE_BLOCKED;

    validator->slack = PLAZA_MIN(slack, PLAZA_DISTANCE_SLACK);
    validator->rise_slack = PLAZA_MIN(rise_slack, PLAZA_DISTANCE_SLACK);
    validator->budget -= distance;
    return PLAZA_MOVE_ACCEPTED;
}
