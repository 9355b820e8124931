#include "sim/park/validator.h"

enum { SILENCE_MS = 2000 }; /* Twice the longest that a client with a working link waits between uploads. */

static float full_budget(float max_speed) {
    return max_speed * PLAZA_BURST_SECONDS + PLAZA_DISTANCE_SLACK;
}

plaza_validator plaza_validator_make(const plaza_park *park, plaza_vec3 feet, int64_t now_ms) {
    return (plaza_validator){.limits = plaza_park_limits(park),
                             .slack = PLAZA_DISTANCE_SLACK,
                             .budget = full_budget(park->info.max_speed),
                             .flight = plaza_flight_from(feet),
                             .heard_ms = now_ms};
}

/* A silence earns its whole length, but only for a moment, so that standing about saves nothing up. */
void plaza_validator_hear(plaza_validator *validator, int64_t now_ms) {
    int64_t waited_ms = now_ms - validator->heard_ms;
    float earned = validator->limits.max_speed * PLAZA_SPEED_TOLERANCE * (float)waited_ms / 1000;
    float full = full_budget(validator->limits.max_speed);
    validator->heard_ms = now_ms;
    if (waited_ms >= SILENCE_MS) {
        validator->budget = PLAZA_MIN(validator->budget, full) + earned;
        validator->catch_up_until_ms = now_ms + SILENCE_MS;
    } else {
        validator->budget += earned;
        if (now_ms >= validator->catch_up_until_ms) validator->budget = PLAZA_MIN(validator->budget, full);
    }
}

/* The part of a move that the avatar must have made by itself. */
static float own_distance(const plaza_validator *validator, const plaza_park *park, plaza_vec3 delta,
                          plaza_speeds boost, float seconds) {
    float slid = PLAZA_MAX(-delta.y, 0) / plaza_walker_gradient(&park->walker);
    float level = vec3_length(vec3_flat(delta)) - boost.level * seconds - slid;
    /* One that may fly has no ceiling, so its speed of rising is limited instead. */
    float jumped = sqrtf(2 * park->info.gravity * validator->limits.jump_height) + boost.vertical;
    float risen = validator->limits.can_fly ? delta.y - jumped * seconds : 0;
    return fmaxf(fmaxf(level, risen), 0);
}

plaza_verdict plaza_validator_judge(plaza_validator *validator, const plaza_park *park, const plaza_stretch *stretch) {
    if (stretch->to.time_ms > validator->heard_ms + PLAZA_MAX_LEAD_MS) return PLAZA_MOVE_TOO_FAST;
    if (!plaza_park_has_passage(park, stretch)) return PLAZA_MOVE_BLOCKED;
    plaza_flight flight = validator->flight;
    plaza_speeds boost;
    plaza_verdict verdict = plaza_flight_follow(&flight, park, &validator->limits, stretch, &boost);
    if (verdict != PLAZA_MOVE_ACCEPTED) return verdict;

    /* The slack is a running account. Granted afresh for each stretch, it would add up over many short ones. */
    float seconds = (float)(stretch->to.time_ms - stretch->from.time_ms) / 1000;
    float distance =
        own_distance(validator, park, vec3_sub(stretch->to.position, stretch->from.position), boost, seconds);
    float slack = validator->slack + validator->limits.max_speed * PLAZA_SPEED_TOLERANCE * seconds - distance;
    if (slack < 0 || distance > validator->budget) return PLAZA_MOVE_TOO_FAST;

    validator->slack = PLAZA_MIN(slack, PLAZA_DISTANCE_SLACK);
    validator->budget -= distance;
    validator->flight = flight;
    return PLAZA_MOVE_ACCEPTED;
}
