#include "sim/park/flight.h"

#include "sim/base/alloc.h"

#define REACH 0.12F /* Ground this near counts: a sample may have just missed a landing. */
#define HEIGHT_SLACK 0.15F
#define LATE_FALL 0.25F    /* Seconds. */
#define LEAST_GRAVITY 0.8F /* As a share of the park's gravity. */
#define LEAST_FALL_SPEED 20.0F
#define SPEED_SLACK 1.1F
#define SLOPE_SLACK 0.025F /* About two degrees, in the upward part of a normal. */
#define PLATFORM_REACH 0.5F
#define STILL_DISTANCE 0.03F /* Two roundings of one place can be this far apart. */

static plaza_speeds faster(plaza_speeds a, plaza_speeds b) {
    return (plaza_speeds){PLAZA_MAX(a.level, b.level), PLAZA_MAX(a.vertical, b.vertical)};
}

static plaza_speeds speeds_nearby(const plaza_park *park, const plaza_moment *moment) {
    plaza_speeds speeds = {0};
    if (park->info.platform_count == 0) return speeds;
    plaza_scope scope = {.world = park->world, .filter = {moment->time_ms * 1000, .flags = PLAZA_SKIP_STATIC}};
    plaza_convex around = plaza_walker_shape(&park->walker, moment->position);
    around.radius += PLATFORM_REACH;
    plaza_collider_id colliders[32];
    uint32_t count = plaza_scope_overlap(&scope, &around, colliders, PLAZA_COUNT(colliders));
    for (uint32_t i = 0; i < PLAZA_MIN(count, PLAZA_COUNT(colliders)); i++) {
        speeds = faster(speeds, park->platforms[plaza_park_platform_of(park, colliders[i]) - 1].top_speeds);
    }
    return speeds;
}

/* The client may still be standing on a solid that has been moved or removed. */
static bool stands_on_vacated_solid(const plaza_park *park, uint32_t revision, plaza_vec3 feet) {
    if (revision >= park->info.revision) return false;
    plaza_aabb near = aabb_around(feet, vec3_splat(park->walker.radius + REACH));
    if (park->info.revision - revision > PLAZA_PARK_RECENT_CHANGES) return aabb_touches(park->ever_vacated, near);
    while (revision++ < park->info.revision) {
        if (aabb_touches(park->vacated[revision % PLAZA_PARK_RECENT_CHANGES], near)) return true;
    }
    return false;
}

static plaza_support lenient_support(plaza_walker walker, plaza_vec3 feet, float *gap) {
    walker.least_up -= SLOPE_SLACK;
    walker.step_height += REACH;
    plaza_footing footing;
    plaza_support support = plaza_walker_support(&walker, feet, REACH, &footing);
    *gap = support == PLAZA_STANDING ? footing.gap : 0;
    return support;
}

plaza_support plaza_flight_support(const plaza_park *park, const plaza_moment *moment, float *gap) {
    return lenient_support(plaza_park_walker(park, moment->time_ms * 1000), moment->position, gap);
}

typedef struct client_view {
    const plaza_park *park;
    const plaza_moment *moment;
    uint32_t revision;
} client_view;

/* Leaves out a solid that has changed since the client's revision and that the avatar reaches into. */
static bool client_may_have(const void *context, uint64_t index) {
    const client_view *view = context;
    const plaza_park_fixture *fixture = &view->park->fixtures[index];
    if (fixture->revision <= view->revision) return true;
    plaza_scope itself = {.world = view->park->world,
                          .filter = {view->moment->time_ms * 1000, .only = fixture->collider}};
    plaza_convex avatar = plaza_walker_shape(&view->park->walker, view->moment->position);
    avatar.radius -= STILL_DISTANCE;
    return plaza_scope_overlap(&itself, &avatar, NULL, 0) == 0;
}

/* A client walks through a new solid until it hears of it. So deep a contact hides the others, and with them the ground
 * that the avatar stands on, so the ground is sought again without that solid. */
static plaza_support client_support(const plaza_park *park, const plaza_moment *moment, uint32_t revision, float *gap) {
    plaza_support support = plaza_flight_support(park, moment, gap);
    if (support == PLAZA_STANDING || revision >= park->info.revision) return support;
    client_view view = {park, moment, revision};
    plaza_walker walker = plaza_park_walker(park, moment->time_ms * 1000);
    walker.scope.admits = client_may_have;
    walker.scope.context = &view;
    plaza_support without = lenient_support(walker, moment->position, gap);
    return without == PLAZA_UNSUPPORTED ? support : without;
}

static float highest_now(const plaza_flight *flight, const plaza_park *park, const plaza_limits *limits) {
    float gravity = park->info.gravity, speed = sqrtf(2 * gravity * limits->jump_height) + flight->boost.vertical;
    float falling = PLAZA_MAX(flight->seconds - speed / gravity - LATE_FALL, 0);
    float fallen = fminf(LEAST_GRAVITY * gravity * falling / 2, LEAST_FALL_SPEED) * falling;
    return flight->base + speed * speed / (2 * gravity) + HEIGHT_SLACK - fallen;
}

static plaza_verdict follow_piece(plaza_flight *flight, const plaza_park *park, const plaza_limits *limits,
                                  const plaza_move_segment *piece, float seconds, bool is_sample) {
    plaza_vec3 from = piece->from.position, to = piece->to.position;
    float gap;
    plaza_support support = client_support(park, &piece->to, piece->revisions.solids, &gap);
    /* Between two samples, the line may cut through a solid that the avatar went around. That is no footing. */
    if (!is_sample && gap < -REACH) support = PLAZA_UNSUPPORTED;
    if (support != PLAZA_STANDING && stands_on_vacated_solid(park, piece->revisions.footings, to)) {
        support = PLAZA_STANDING;
    }
    /* Whatever its timestamps say, a move through the air takes as long as it would at full speed. */
    float level = vec3_length(vec3_flat(vec3_sub(to, from)));
    flight->seconds += fmaxf(seconds, level / (limits->max_speed * SPEED_SLACK + flight->boost.level));
    if (to.y > park->info.min.y + REACH && !limits->can_fly) {
        float highest = highest_now(flight, park, limits);
        if (flight->standing) { /* The avatar may have walked uphill, or been lifted. */
            float uphill = level * plaza_walker_gradient(&park->walker);
            float lifted = (flight->boost.vertical + park->avatar.recovery_speed) * seconds;
            highest = fmaxf(highest, from.y + uphill + lifted + HEIGHT_SLACK);
        }
        /* The avatar may have taken a step between two samples, before or after a jump. */
        highest += park->info.step_height;
        if (to.y > highest) return support == PLAZA_SLIPPING ? PLAZA_MOVE_TOO_STEEP : PLAZA_MOVE_FLYING;
    }
    flight->standing = support == PLAZA_STANDING;
    flight->airborne = support == PLAZA_UNSUPPORTED;
    if (flight->airborne) return PLAZA_MOVE_ACCEPTED;
    flight->seconds = flight->hang = 0;
    flight->base = flight->standing ? to.y - fmaxf(gap, 0) : fminf(flight->base, to.y);
    return PLAZA_MOVE_ACCEPTED;
}

plaza_verdict plaza_flight_follow(plaza_flight *flight, const plaza_park *park, const plaza_limits *limits,
                                  const plaza_move_segment *segment, plaza_speeds *boost) {
    *boost = flight->boost;
    /* Time in which the avatar does not move is counted in `hang` instead: an app can be suspended in the middle of a
     * jump. */
    float distance = vec3_distance(segment->from.position, segment->to.position);
    if (distance == 0) return PLAZA_MOVE_ACCEPTED;
    flight->moved_ms = segment->to.time_ms;
    flight->put_in_air = false;
    int64_t duration_ms = distance > STILL_DISTANCE ? segment->to.time_ms - segment->from.time_ms : 0;
    int pieces = plaza_move_segment_pieces(duration_ms);
    plaza_move_segment piece = {.to = segment->from, .revisions = segment->revisions};
    for (int i = 1; i <= pieces; i++) {
        piece.from = piece.to;
        piece.to = plaza_move_segment_at(park, segment, (float)i / (float)pieces);
        plaza_speeds nearby = speeds_nearby(park, &piece.to);
        flight->boost = faster(flight->boost, nearby);
        *boost = faster(*boost, nearby);
        plaza_verdict verdict =
            follow_piece(flight, park, limits, &piece, (float)duration_ms / 1000 / (float)pieces, i == pieces);
        if (verdict != PLAZA_MOVE_ACCEPTED) return verdict;
        /* Ground that is only near may be passing under a jump from a platform. */
        if (flight->standing && piece.to.position.y - flight->base < 0.02F) flight->boost = nearby;
    }
    return PLAZA_MOVE_ACCEPTED;
}

void plaza_flight_check_footing(plaza_flight *flight, const plaza_park *park, const plaza_moment *moment,
                                plaza_revisions revisions) {
    float gap;
    if (client_support(park, moment, revisions.solids, &gap) != PLAZA_UNSUPPORTED) return;
    if (stands_on_vacated_solid(park, revisions.footings, moment->position)) return;
    flight->standing = false;
    flight->airborne = true;
}

bool plaza_flight_is_hovering(const plaza_flight *flight, const plaza_park *park, const plaza_limits *limits,
                              float height, float grace) {
    if (limits->can_fly || flight->hang <= grace) return false;
    plaza_flight later = *flight;
    later.seconds += flight->hang - grace;
    return height > highest_now(&later, park, limits) + park->info.step_height;
}
