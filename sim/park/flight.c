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
#define SOARING_SPEED 0.3F
#define LANDED_GAP 0.02F
#define THROWN_MS 300 /* A launch outlasts a touch of the ground by this, since it may only have skimmed it. */

static plaza_speeds speeds_nearby(const plaza_park *park, const plaza_moment *moment, float scale, uint32_t revision) {
    plaza_speeds speeds = {0};
    if (park->info.platform_count == 0) return speeds;
    plaza_scope scope = {
        .world = park->world,
        .filter = {moment->time_ms * 1000, .layers = plaza_solid_layers(0), .flags = PLAZA_SKIP_STATIC}};
    plaza_convex around =
        plaza_convex_standing(moment->position, park->walker.radius * scale, park->walker.height * scale);
    around.radius += PLATFORM_REACH;
    /* The client may have a platform anywhere along its track, until it has heard of a new schedule. */
    plaza_aabb near = aabb_around(moment->position, vec3_splat(park->walker.height * scale + PLATFORM_REACH));
    for (uint32_t age = 0; age < plaza_park_lapse_count(park, revision); age++) {
        const plaza_lapse *lapse = plaza_park_lapse(park, age);
        if (aabb_touches(lapse->reach, near)) speeds = plaza_faster(speeds, lapse->speeds);
    }
    plaza_collider_id colliders[32];
    uint32_t count = plaza_scope_overlap(&scope, &around, colliders, PLAZA_COUNT(colliders));
    for (uint32_t i = 0; i < PLAZA_MIN(count, PLAZA_COUNT(colliders)); i++) {
        speeds = plaza_faster(speeds, park->platforms[plaza_park_platform_of(park, colliders[i]) - 1].top_speeds);
    }
    return speeds;
}

/* The client may still be standing on a solid that has been moved or removed. */
static bool stands_on_vacated_solid(const plaza_park *park, uint32_t revision, plaza_vec3 feet, plaza_gauge gauge) {
    if (revision >= park->info.revision) return false;
    plaza_aabb near = aabb_around(feet, vec3_splat(park->walker.radius * fmaxf(gauge.most_scale, 1) + REACH));
    if (park->info.revision - revision > PLAZA_PARK_RECENT_CHANGES) return aabb_touches(park->ever_vacated, near);
    for (uint32_t age = 0; age < plaza_park_lapse_count(park, revision); age++) {
        const plaza_lapse *lapse = plaza_park_lapse(park, age);
        if (lapse->was_solid && aabb_touches(lapse->reach, near)) return true;
    }
    return false;
}

static bool may_stand_unseen(const plaza_park *park, const plaza_move_segment *segment, plaza_gauge gauge) {
    plaza_vec3 feet = segment->to.position;
    plaza_aabb near =
        aabb_around(feet, vec3(park->walker.radius * gauge.most_scale, REACH, park->walker.radius * gauge.most_scale));
    for (uint32_t i = 0; segment->perches && i < segment->perches->count; i++) {
        if (aabb_touches(segment->perches->boxes[i], near)) return true;
    }
    return stands_on_vacated_solid(park, segment->revisions.footings, feet, gauge);
}

static plaza_support lenient_support(plaza_walker walker, plaza_vec3 feet, float *gap) {
    walker.least_up -= SLOPE_SLACK;
    walker.step_height += REACH;
    plaza_footing footing;
    plaza_support support = plaza_walker_support(&walker, feet, REACH, &footing);
    *gap = support == PLAZA_STANDING ? footing.gap : 0;
    return support;
}

static plaza_walker walker_of(const plaza_park *park, const plaza_moment *moment, float scale, uint32_t keys) {
    plaza_walker walker = plaza_park_walker(park, moment->time_ms * 1000);
    walker.scope.filter.layers = ~keys;
    walker.radius += park->info.avatar_radius * (scale - 1);
    walker.height += park->info.avatar_height * (scale - 1);
    return walker;
}

plaza_support plaza_flight_support(const plaza_park *park, const plaza_moment *moment, plaza_gauge gauge, float *gap) {
    plaza_support support =
        lenient_support(walker_of(park, moment, gauge.least_scale, gauge.sure_keys), moment->position, gap);
    if (support == PLAZA_STANDING || gauge.most_scale == gauge.least_scale) return support;
    plaza_support larger =
        lenient_support(walker_of(park, moment, gauge.most_scale, gauge.sure_keys), moment->position, gap);
    return PLAZA_MAX(support, larger);
}

typedef struct client_view {
    const plaza_park *park;
    const plaza_moment *moment;
    uint32_t revision;
} client_view;

/* Leaves out a gate, or a solid that has changed since the client's revision, if the avatar reaches into it. */
static bool client_may_have(const void *context, uint64_t index) {
    const client_view *view = context;
    const plaza_park_fixture *fixture = &view->park->fixtures[index];
    if (plaza_park_revision_of(view->park, fixture) <= view->revision && !fixture->spec.key) return true;
    plaza_scope itself = {.world = view->park->world,
                          .filter = {view->moment->time_ms * 1000, .only = fixture->collider}};
    plaza_convex avatar = plaza_walker_shape(&view->park->walker, view->moment->position);
    avatar.radius -= STILL_DISTANCE;
    return plaza_scope_overlap(&itself, &avatar, NULL, 0) == 0;
}

/* A client walks through a new solid until it hears of it. So deep a contact hides the others, and with them the ground
 * that the avatar stands on, so the ground is sought again without that solid. */
static plaza_support client_support(const plaza_park *park, const plaza_moment *moment, plaza_gauge gauge,
                                    uint32_t revision, float *gap) {
    plaza_support support = plaza_flight_support(park, moment, gauge, gap);
    if (support == PLAZA_STANDING || (revision >= park->info.revision && !park->key_count)) return support;
    client_view view = {park, moment, revision};
    plaza_walker walker = walker_of(park, moment, gauge.least_scale, gauge.sure_keys);
    walker.scope.admits = client_may_have;
    walker.scope.context = &view;
    plaza_support without = lenient_support(walker, moment->position, gap);
    return without == PLAZA_UNSUPPORTED ? support : without;
}

/* A jump begins under the strongest gravity that the avatar may have had, and goes on under the weakest. */
static void allow_for(plaza_flight *flight, const plaza_limits *limits) {
    flight->jump_speed = fmaxf(flight->jump_speed, sqrtf(2 * limits->most_gravity * limits->jump_height));
    flight->gravity = flight->gravity > 0 ? fminf(flight->gravity, limits->least_gravity) : limits->least_gravity;
    if (limits->launches) flight->thrown = plaza_faster(flight->thrown, limits->launch);
    /* Whoever comes off a ladder or out of water keeps the speed at which it rose. */
    if (limits->can_fly) flight->thrown.vertical = fmaxf(flight->thrown.vertical, limits->max_speed);
}

/* The avatar may set off afresh from this height. */
static void start_over(plaza_flight *flight, const plaza_limits *limits, float base) {
    flight->base = base;
    flight->seconds = flight->hang = 0;
    if (flight->standing && !flight->soaring) flight->jump_speed = flight->gravity = 0;
    allow_for(flight, limits);
}

static float highest_now(const plaza_flight *flight) {
    float gravity = flight->gravity,
          speed = fmaxf(flight->jump_speed + flight->boost.vertical, flight->thrown.vertical);
    float falling = PLAZA_MAX(flight->seconds - speed / gravity - LATE_FALL, 0);
    float fallen = fminf(LEAST_GRAVITY * gravity * falling / 2, LEAST_FALL_SPEED) * falling;
    return flight->base + speed * speed / (2 * gravity) + HEIGHT_SLACK - fallen;
}

/* How high the feet may be at the end of a piece that takes this long. */
static float highest_after(const plaza_flight *flight, const plaza_park *park, const plaza_limits *limits,
                           const plaza_move_segment *piece, float seconds) {
    plaza_vec3 from = piece->from.position;
    float highest = highest_now(flight);
    if (limits->launches) highest = fmaxf(highest, from.y + flight->thrown.vertical * seconds + HEIGHT_SLACK);
    if (flight->standing) { /* The avatar may have walked uphill, or been lifted. */
        float uphill =
            vec3_length(vec3_flat(vec3_sub(piece->to.position, from))) * plaza_walker_gradient(&park->walker);
        float lifted = (flight->boost.vertical + park->avatar.recovery_speed) * seconds;
        highest = fmaxf(highest, from.y + uphill + lifted + HEIGHT_SLACK);
    }
    /* The avatar may have taken a step between two samples, before or after a jump. */
    return highest + park->info.step_height;
}

static plaza_verdict follow_piece(plaza_flight *flight, const plaza_park *park, const plaza_limits *limits,
                                  const plaza_move_segment *piece, float seconds, bool is_sample) {
    plaza_vec3 from = piece->from.position, to = piece->to.position;
    float gap;
    plaza_support support = client_support(park, &piece->to, limits->gauge, piece->revisions.solids, &gap);
    /* Between two samples, the line may cut through a solid that the avatar went around. That is no footing. */
    if (!is_sample && gap < -REACH) support = PLAZA_UNSUPPORTED;
    /* Ground that is only near, or that only may be there, can be passing under a jump. */
    flight->landed = support == PLAZA_STANDING && gap < LANDED_GAP;
    if (support != PLAZA_STANDING && may_stand_unseen(park, piece, limits->gauge)) {
        support = PLAZA_STANDING;
    }
    allow_for(flight, limits);
    /* Whatever its timestamps say, a move through the air takes as long as it would at full speed. */
    float level = vec3_length(vec3_flat(vec3_sub(to, from)));
    float top_speed = limits->max_speed * SPEED_SLACK + flight->boost.level + flight->thrown.level;
    flight->seconds += fmaxf(seconds, top_speed > 0 ? level / top_speed : 0);
    if (to.y > park->info.min.y + REACH && !limits->can_fly) {
        float highest = highest_after(flight, park, limits, piece, seconds);
        if (to.y > highest) return support == PLAZA_SLIPPING ? PLAZA_MOVE_TOO_STEEP : PLAZA_MOVE_FLYING;
    }
    flight->standing = support == PLAZA_STANDING;
    flight->airborne = support == PLAZA_UNSUPPORTED;
    /* Ground that the avatar passes on its way up does not slow it. */
    bool is_aloft = limits->launches || limits->can_fly || !flight->landed;
    flight->soaring = is_aloft || (flight->soaring && to.y - from.y > SOARING_SPEED * seconds);
    if (flight->soaring) flight->thrown_ms = piece->to.time_ms;
    if (piece->to.time_ms - flight->thrown_ms > THROWN_MS) flight->thrown = (plaza_speeds){0};
    if (limits->launches || limits->can_fly) {
        start_over(flight, limits, to.y);
    } else if (!flight->airborne) {
        start_over(flight, limits, flight->standing ? to.y - fmaxf(gap, 0) : fminf(flight->base, to.y));
    }
    return PLAZA_MOVE_ACCEPTED;
}

/* An avatar that has been small stays so until it has room to grow. */
static void allow_for_cramp(plaza_flight *flight, const plaza_park *park, const plaza_moment *moment,
                            plaza_gauge *gauge) {
    if (flight->scale < gauge->least_scale && !plaza_park_has_room_to_grow(park, moment, *gauge)) {
        gauge->least_scale = flight->scale;
    }
    flight->scale = gauge->least_scale;
}

plaza_verdict plaza_flight_follow(plaza_flight *flight, const plaza_park *park, const plaza_limits *own,
                                  const plaza_move_segment *segment, plaza_allowance *allowance) {
    /* Time in which the avatar does not move is counted in `hang` instead: an app can be suspended in the middle of a
     * jump. */
    float distance = vec3_distance(segment->from.position, segment->to.position);
    int64_t duration_ms = distance > STILL_DISTANCE ? segment->to.time_ms - segment->from.time_ms : 0;
    int pieces = plaza_move_segment_pieces(duration_ms);
    plaza_move_segment piece = {.to = segment->from, .revisions = segment->revisions, .perches = segment->perches};
    allowance->boost = flight->boost;
    allowance->max_speed = 0;
    allowance->jump_speed = flight->jump_speed;
    plaza_speeds thrown = flight->thrown;
    for (int i = 1; i <= pieces; i++) {
        piece.from = piece.to;
        piece.to = plaza_move_segment_at(park, segment, (float)i / (float)pieces);
        plaza_limits *limits = &allowance->last;
        *limits = plaza_limits_along(park, own, &piece);
        allow_for_cramp(flight, park, &piece.from, &limits->gauge);
        allowance->limits = i == 1 ? *limits : plaza_limits_loosest(&allowance->limits, limits);
        allowance->max_speed += limits->max_speed / (float)pieces;
        if (distance == 0) return PLAZA_MOVE_ACCEPTED;

        plaza_speeds nearby =
            speeds_nearby(park, &piece.to, fmaxf(limits->gauge.most_scale, 1), segment->revisions.footings);
        flight->boost = plaza_faster(flight->boost, nearby);
        allowance->boost = plaza_faster(allowance->boost, nearby);
        plaza_verdict verdict =
            follow_piece(flight, park, limits, &piece, (float)duration_ms / 1000 / (float)pieces, i == pieces);
        if (verdict != PLAZA_MOVE_ACCEPTED) return verdict;
        thrown = plaza_faster(thrown, flight->thrown);
        allowance->jump_speed = fmaxf(allowance->jump_speed, flight->jump_speed);
        if (flight->landed) flight->boost = nearby;
    }
    allowance->boost.level += thrown.level;
    /* The speed that a flier keeps is part of its own. */
    if (allowance->limits.launches || thrown.vertical > allowance->limits.max_speed) {
        allowance->boost.vertical += thrown.vertical;
    }
    flight->moved_ms = segment->to.time_ms;
    flight->put_in_air = false;
    return PLAZA_MOVE_ACCEPTED;
}

void plaza_flight_excuse(plaza_flight *flight, const plaza_limits *limits, const plaza_moment *moment,
                         plaza_speeds boost) {
    flight->soaring = true;
    start_over(flight, limits, moment->position.y);
    flight->boost = plaza_faster(flight->boost, boost);
    flight->scale = fminf(flight->scale, limits->gauge.least_scale);
    flight->moved_ms = flight->thrown_ms = moment->time_ms;
    flight->standing = flight->airborne = flight->put_in_air = false;
}

void plaza_flight_check_footing(plaza_flight *flight, const plaza_park *park, const plaza_move_segment *stay,
                                plaza_gauge gauge) {
    float gap;
    if (client_support(park, &stay->to, gauge, stay->revisions.solids, &gap) != PLAZA_UNSUPPORTED) return;
    if (may_stand_unseen(park, stay, gauge)) return;
    flight->standing = false;
    flight->airborne = true;
}

bool plaza_flight_is_hovering(const plaza_flight *flight, const plaza_park *park, const plaza_limits *limits,
                              float height, float grace) {
    if (limits->can_fly || flight->hang <= grace) return false;
    plaza_flight later = *flight;
    later.seconds += flight->hang - grace;
    allow_for(&later, limits);
    return height > highest_now(&later) + park->info.step_height;
}
