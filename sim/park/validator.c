#include "sim/park/validator.h"

enum {
    SILENCE_MS = 2000, /* Twice the longest that a client with a working connection waits between uploads. */
    BURST_MS = PLAZA_BURST_SECONDS * 1000,
    LONGEST_BACKLOG_MS = 45000, /* An upload's timestamp is ambiguous soon after this. */

    /* A client that runs slowly simulates this much of each frame. */
    HITCH_MS = 250,
    /* At most this much of one wait between uploads counts as `hang`. So one suspension of any length fits within the
     * grace, the upload interval and the slack of a jump together, but a client that hovers and goes on uploading does
     * not. */
    LONGEST_HANG_MS = 750,
    HANG_GRACE_MS = 600,
};
#define DEAREST_METRE                                                                                                  \
    20.0F /* The most of the budget that a metre costs a slow avatar, which also pays for rounding.                    \
           */
#define NEAR_PLATFORM 3.0F

static float seconds_of(int64_t milliseconds) {
    return (float)milliseconds / 1000;
}

static float full_budget(const plaza_validator *validator) {
    return validator->pace * seconds_of(validator->heard_ms - validator->earliest_ms) + PLAZA_DISTANCE_SLACK;
}

plaza_validator plaza_validator_make(const plaza_park *park, plaza_vec3 feet, int64_t now_ms) {
    plaza_validator validator = {.limits = plaza_park_limits(park),
                                 .here = plaza_park_limits(park),
                                 .pace = park->info.max_speed,
                                 .slack = PLAZA_DISTANCE_SLACK,
                                 .flight = plaza_flight_from(feet),
                                 .heard_ms = now_ms,
                                 .earliest_ms = now_ms - PLAZA_MAX_LEAD_MS};
    validator.budget = full_budget(&validator);
    return validator;
}

/* A silence or a backlog earns travel for its whole length, but that credit expires soon, so that an avatar cannot save
 * up travel by standing still. */
void plaza_validator_hear(plaza_validator *validator, int64_t now_ms, bool backlogged) {
    int64_t waited_ms = now_ms - validator->heard_ms;
    if (backlogged || waited_ms >= SILENCE_MS) {
        int64_t before_ms = validator->heard_ms - (backlogged ? LONGEST_BACKLOG_MS : BURST_MS);
        validator->earliest_ms = PLAZA_MAX(validator->earliest_ms, before_ms);
        validator->catch_up_until_ms = now_ms + SILENCE_MS;
    } else if (now_ms >= validator->catch_up_until_ms) {
        validator->earliest_ms = PLAZA_MAX(validator->earliest_ms, now_ms - BURST_MS);
    }
    validator->heard_ms = now_ms;
    float earned = validator->pace * PLAZA_SPEED_TOLERANCE * seconds_of(waited_ms);
    validator->budget = PLAZA_MIN(validator->budget + earned, full_budget(validator));

    if (!validator->flight.airborne || validator->here.can_fly || backlogged) return;
    validator->flight.hang += seconds_of(PLAZA_MIN(waited_ms, LONGEST_HANG_MS));
    validator->hitched = waited_ms > HITCH_MS;
}

bool plaza_validator_redate(const plaza_validator *validator, plaza_move_segment *segment) {
    plaza_moment *from = &segment->from, *to = &segment->to;
    int64_t late_ms = validator->earliest_ms - from->time_ms;
    if (late_ms <= 0) return true;
    if (from->platform || to->platform) return from->platform == to->platform && vec3_equal(from->at_rest, to->at_rest);
    from->time_ms += late_ms;
    to->time_ms = PLAZA_MIN(to->time_ms + late_ms, PLAZA_MAX(to->time_ms, validator->heard_ms));
    return true;
}

/* The part of a move that the avatar must have made by itself. */
static float own_distance(const plaza_allowance *allowance, const plaza_park *park, plaza_vec3 delta, float seconds) {
    float slid = PLAZA_MAX(-delta.y, 0) / plaza_walker_gradient(&park->walker);
    float level = vec3_length(vec3_flat(delta)) - allowance->boost.level * seconds - slid;
    /* An avatar that may fly has no ceiling, so its speed of rising is limited instead. */
    float jumped = allowance->jump_speed + allowance->boost.vertical;
    float risen = allowance->limits.can_fly ? delta.y - jumped * seconds : 0;
    return fmaxf(fmaxf(level, risen), 0);
}

static bool is_by_track(const plaza_park *park, uint32_t platform, const plaza_moment *moment) {
    const plaza_park_platform *own = &park->platforms[platform - 1];
    if (moment->platform == platform) return plaza_park_is_aboard(park, platform, moment->at_rest, NEAR_PLATFORM);
    return own->bounds.min.x <= own->bounds.max.x &&
           aabb_contains(aabb_widen(plaza_motion_envelope(own->motion, own->bounds), vec3_splat(NEAR_PLATFORM)),
                         moment->position);
}

/* A client that has yet to hear of a platform's new schedule has it somewhere else along its track, and the platform
 * jumps when it does hear. So a move by that track can only be held to the track. */
static bool excuse(plaza_validator *validator, const plaza_park *park, const plaza_move_segment *segment) {
    for (uint32_t platform = 1; platform <= park->info.platform_count; platform++) {
        const plaza_park_platform *own = &park->platforms[platform - 1];
        if (own->revision <= segment->revisions.footings || !is_by_track(park, platform, &segment->from) ||
            !is_by_track(park, platform, &segment->to) || !plaza_park_contains(park, segment->to.position)) {
            continue;
        }
        validator->here = plaza_limits_along(park, &validator->limits, segment);
        plaza_flight_excuse(&validator->flight, &validator->here, &segment->to, own->top_speeds);
        return true;
    }
    return false;
}

static plaza_verdict judge(plaza_validator *validator, const plaza_park *park, const plaza_move_segment *segment) {
    plaza_flight flight = validator->flight;
    plaza_allowance allowance;
    plaza_verdict verdict = plaza_flight_follow(&flight, park, &validator->limits, segment, &allowance);
    if (!plaza_park_has_clearance(park, segment, allowance.limits.gauge)) return PLAZA_MOVE_BLOCKED;
    if (verdict != PLAZA_MOVE_ACCEPTED) return verdict;

    /* The slack is a running account. Granted afresh for each move segment, it would add up over many short ones. */
    float seconds = seconds_of(segment->to.time_ms - segment->from.time_ms);
    float distance = own_distance(&allowance, park, vec3_sub(segment->to.position, segment->from.position), seconds);
    /* A platform shoves a slow avatar as hard as any other. */
    float speed = fmaxf(allowance.max_speed, fminf(allowance.boost.level, validator->pace));
    float slack = validator->slack + speed * PLAZA_SPEED_TOLERANCE * seconds - distance;
    float cost = distance * (validator->pace / fmaxf(speed, validator->pace / DEAREST_METRE));
    if (slack < 0 || cost > validator->budget) return PLAZA_MOVE_TOO_FAST;

    validator->slack = PLAZA_MIN(slack, PLAZA_DISTANCE_SLACK);
    validator->budget -= cost;
    validator->here = allowance.last;
    /* One frame of a client that runs slowly accounts for the whole wait before it. */
    float flown = PLAZA_MAX(flight.seconds - validator->flight.seconds, 0);
    if (validator->hitched) flown *= (float)LONGEST_HANG_MS / HITCH_MS;
    flight.hang = PLAZA_MAX(flight.hang - flown, 0);
    validator->flight = flight;
    return PLAZA_MOVE_ACCEPTED;
}

plaza_verdict plaza_validator_judge(plaza_validator *validator, const plaza_park *park,
                                    const plaza_move_segment *segment) {
    if (segment->to.time_ms > validator->heard_ms + PLAZA_MAX_LEAD_MS) return PLAZA_MOVE_TOO_FAST;
    plaza_verdict verdict = judge(validator, park, segment);
    return verdict == PLAZA_MOVE_ACCEPTED || excuse(validator, park, segment) ? PLAZA_MOVE_ACCEPTED : verdict;
}

void plaza_validator_stay(plaza_validator *validator, const plaza_park *park, const plaza_moment *moment,
                          plaza_revisions revisions) {
    validator->here =
        plaza_limits_along(park, &validator->limits, &(plaza_move_segment){*moment, *moment, .revisions = revisions});
    validator->here.gauge.least_scale = fminf(validator->here.gauge.least_scale, validator->flight.scale);
    if (validator->here.can_fly) validator->flight.hang = 0;
}

bool plaza_validator_is_hovering(const plaza_validator *validator, const plaza_park *park, float height,
                                 int64_t upload_interval_ms) {
    return plaza_flight_is_hovering(&validator->flight, park, &validator->here, height,
                                    seconds_of(HANG_GRACE_MS + upload_interval_ms));
}
