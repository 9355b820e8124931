#include "sim/park/clearance.h"

#define TOLERANCE 0.05F
#define ABOARD_MARGIN 1.0F
#define GROWING_MARGIN 0.15F /* More than a step of the controller. */

plaza_moment plaza_move_segment_at(const plaza_park *park, const plaza_move_segment *segment, float fraction) {
    const plaza_moment *from = &segment->from, *to = &segment->to;
    if (fraction >= 1) return *to;
    int64_t time_ms = from->time_ms + (int64_t)((double)(to->time_ms - from->time_ms) * fraction);
    if (from->platform != to->platform) {
        return plaza_park_moment(park, vec3_lerp(from->position, to->position, fraction), 0, time_ms);
    }
    return plaza_park_moment(park, vec3_lerp(from->at_rest, to->at_rest, fraction), to->platform, time_ms);
}

plaza_pose plaza_park_pose_at_rest(const plaza_park *park, plaza_pose pose, int64_t time_us) {
    if (!pose.platform) return pose;
    plaza_drift drift = plaza_park_drift(park, pose.platform, time_us);
    pose.position = plaza_drift_undo(&drift, pose.position);
    pose.yaw = plaza_wrap_angle(pose.yaw - plaza_drift_yaw(&drift));
    return pose;
}

plaza_pose plaza_park_pose_in_motion(const plaza_park *park, plaza_pose pose, int64_t time_us) {
    if (!pose.platform) return pose;
    plaza_drift drift = plaza_park_drift(park, pose.platform, time_us);
    pose.position = plaza_drift_apply(&drift, pose.position);
    pose.yaw = plaza_wrap_angle(pose.yaw + plaza_drift_yaw(&drift));
    return pose;
}

bool plaza_park_is_aboard(const plaza_park *park, uint32_t platform, plaza_vec3 at_rest, float slack) {
    if (platform == 0 || platform > park->info.platform_count) return false;
    plaza_aabb near = aabb_widen(park->platforms[platform - 1].bounds, vec3_splat(park->walker.radius + ABOARD_MARGIN));
    near.max.y += park->info.jump_height;
    /* Only positions within the boundary can be encoded for the wire. */
    return near.min.x <= near.max.x && aabb_contains(aabb_widen(near, vec3_splat(slack)), at_rest) &&
           aabb_contains(aabb_widen(plaza_park_boundary(park), vec3_splat(slack)), at_rest);
}

static plaza_convex lenient_avatar(const plaza_park *park, plaza_vec3 feet, float scale) {
    float radius = park->info.avatar_radius * scale, tolerance = fminf(TOLERANCE, radius * 0.75F);
    return plaza_convex_standing(vec3(feet.x, feet.y + tolerance, feet.z), radius - tolerance,
                                 park->info.avatar_height * scale - 2 * tolerance);
}

/* The solids that count for one avatar, and its size. */
typedef struct course {
    plaza_scope scope;
    float scale;
} course;

bool plaza_park_contains(const plaza_park *park, plaza_vec3 feet) {
    return aabb_contains(aabb_widen(plaza_park_boundary(park), vec3_splat(TOLERANCE)), feet);
}

static plaza_scope fixed_solids(const plaza_park *park) {
    return (plaza_scope){
        .world = park->world,
        .filter = {.layers = plaza_solid_layers(0), .flags = PLAZA_SKIP_KINEMATIC | PLAZA_FIND_START_OVERLAPS}};
}

bool plaza_park_has_room(const plaza_park *park, plaza_vec3 feet) {
    plaza_scope scope = fixed_solids(park);
    plaza_convex avatar = lenient_avatar(park, feet, 1);
    return plaza_park_contains(park, feet) && plaza_scope_overlap(&scope, &avatar, NULL, 0) == 0;
}

bool plaza_park_is_in_reach(const plaza_park *park, plaza_vec3 from, plaza_vec3 to, float reach) {
    if (!(vec3_distance(from, to) <= reach)) return false;
    plaza_probe chest = plaza_probe_point(vec3(from.x, from.y + 0.75F * park->info.avatar_height, from.z));
    return !plaza_world_cast_any(park->world, &chest, vec3_sub(to, from),
                                 &(plaza_filter){.layers = plaza_solid_layers(0), .flags = PLAZA_SKIP_KINEMATIC});
}

static bool is_straight(const plaza_park *park, const course *among, plaza_vec3 from, plaza_vec3 to) {
    plaza_convex avatar = lenient_avatar(park, from, among->scale);
    return !plaza_scope_cast_any(&among->scope, &avatar, vec3_sub(to, from));
}

/* A controller takes a step by going up, across and down, and the line between its two ends cuts the step's corner. */
static bool has_way(const plaza_park *park, const course *among, plaza_vec3 from, plaza_vec3 to) {
    if (is_straight(park, among, from, to)) return true;
    float step = park->info.step_height;
    if (to.y - from.y > step + park->info.jump_height + TOLERANCE) return false;
    const float heights[] = {fmaxf(from.y, to.y), fminf(from.y, to.y) + step};
    for (size_t i = 0; i < 2 && heights[i] >= heights[0]; i++) {
        plaza_vec3 up = vec3(from.x, heights[i], from.z), over = vec3(to.x, heights[i], to.z);
        if (is_straight(park, among, up, over) && is_straight(park, among, from, up) &&
            is_straight(park, among, over, to)) {
            return true;
        }
    }
    return false;
}

bool plaza_park_is_clear(const plaza_park *park, plaza_vec3 from, plaza_vec3 to) {
    return plaza_park_contains(park, to) && has_way(park, &(course){fixed_solids(park), 1}, from, to);
}

typedef struct known_fixtures {
    const plaza_park *park;
    uint32_t revision;
    const plaza_convex
        *trapped; /* The avatar, if gates and changed solids that it is inside are to be ignored. Or NULL. */
} known_fixtures;

static bool is_known(const void *context, uint64_t index) {
    const known_fixtures *known = context;
    const plaza_park_fixture *fixture = &known->park->fixtures[index];
    if (plaza_park_revision_of(known->park, fixture) > known->revision) return false;
    if (!known->trapped || (fixture->revision == 0 && !fixture->spec.key)) return true;
    plaza_scope itself = fixed_solids(known->park);
    itself.filter.only = fixture->collider;
    return plaza_scope_overlap(&itself, known->trapped, NULL, 0) == 0;
}

static plaza_scope known_solids(const known_fixtures *known) {
    plaza_scope scope = fixed_solids(known->park);
    scope.admits = known->trapped || known->revision < known->park->info.revision ? is_known : NULL;
    scope.context = known;
    return scope;
}

bool plaza_park_had_room(const plaza_park *park, plaza_vec3 feet, plaza_revisions revisions) {
    known_fixtures known = {park, revisions.solids, NULL};
    plaza_scope scope = known_solids(&known);
    plaza_convex avatar = lenient_avatar(park, feet, 1);
    return plaza_park_contains(park, feet) && plaza_scope_overlap(&scope, &avatar, NULL, 0) == 0;
}

/* A solid that was put down on an avatar, or a gate that has shut on it, may be left by any way. The way out depends on
 * the size of the capsule and on the other solids around it, so a controller's way can lead deeper in by the
 * validator's measure. */
static bool escapes(const plaza_park *park, uint32_t revision, plaza_gauge gauge, plaza_vec3 from, plaza_vec3 to) {
    plaza_convex avatar = lenient_avatar(park, from, gauge.least_scale);
    known_fixtures known = {park, revision, &avatar};
    course among = {known_solids(&known), gauge.least_scale};
    among.scope.filter.layers = plaza_solid_layers(gauge.possible_keys);
    return has_way(park, &among, from, to);
}

/* Whether anything but its platform is touching the avatar, and may be holding it back while the platform moves on. */
static bool is_held_back(const plaza_park *park, const plaza_moment *moment) {
    plaza_scope others = {
        .world = park->world,
        .filter = {moment->time_ms * 1000, .except = park->platforms[moment->platform - 1].platform.group}};
    plaza_convex around = plaza_walker_shape(&park->walker, moment->position);
    around.radius += TOLERANCE;
    return !aabb_contains(aabb_widen(park->walker.bounds, vec3_splat(-TOLERANCE)), moment->position) ||
           plaza_scope_overlap(&others, &around, NULL, 0) > 0;
}

/* A platform can push an avatar, and can pass through one that has nowhere to go. So a platform only refuses a move
 * that it blocked both at the start time and at the end time, and that did not begin inside it. The platform that the
 * avatar rides stands still relative to the avatar, and is as strict as any wall while nothing else holds the avatar
 * back. */
static bool passes_platforms(const plaza_park *park, course among, const plaza_moment *from, const plaza_moment *to) {
    plaza_filter *filter = &among.scope.filter;
    *filter = (plaza_filter){.time_us = to->time_ms * 1000, .layers = filter->layers, .flags = PLAZA_SKIP_STATIC};
    if (to->platform && to->platform == from->platform) {
        plaza_moment carried = plaza_park_moment(park, from->at_rest, to->platform, to->time_ms);
        course own = among;
        own.scope.filter.only = park->platforms[to->platform - 1].platform.group;
        if (has_way(park, &own, carried.position, to->position)) {
            filter->except = own.scope.filter.only;
        } else if (!is_held_back(park, to) && !is_held_back(park, from)) {
            return false;
        }
    }
    if (has_way(park, &among, from->position, to->position)) return true;
    filter->time_us = from->time_ms * 1000;
    return has_way(park, &among, from->position, to->position);
}

bool plaza_park_has_clearance(const plaza_park *park, const plaza_move_segment *segment, plaza_gauge gauge) {
    plaza_moment from = segment->from, to = segment->to;
    if (!plaza_park_contains(park, to.position)) return false;
    if (to.platform && !plaza_park_is_aboard(park, to.platform, to.at_rest, TOLERANCE)) return false;
    known_fixtures known = {park, segment->revisions.solids, NULL};
    course among = {known_solids(&known), gauge.least_scale};
    among.scope.filter.layers = plaza_solid_layers(gauge.possible_keys);

    /* A rider's path through the park is a curve. */
    int pieces = to.platform && to.platform == from.platform ? plaza_move_segment_pieces(to.time_ms - from.time_ms) : 1;
    for (int i = 1; i <= pieces; i++, from = to) {
        to = plaza_move_segment_at(park, segment, (float)i / (float)pieces);
        if (!has_way(park, &among, from.position, to.position) &&
            !escapes(park, known.revision, gauge, from.position, to.position)) {
            return false;
        }
        if (park->info.platform_count && !passes_platforms(park, among, &from, &to)) return false;
    }
    return true;
}

bool plaza_park_has_room_to_grow(const plaza_park *park, const plaza_moment *moment, plaza_gauge gauge) {
    plaza_scope scope = {.world = park->world, .filter = {moment->time_ms * 1000, .layers = ~gauge.sure_keys}};
    plaza_vec3 feet = moment->position;
    float height = park->info.avatar_height * gauge.least_scale + 2 * GROWING_MARGIN;
    plaza_convex grown = plaza_convex_standing(vec3(feet.x, feet.y + TOLERANCE / 2, feet.z),
                                               park->info.avatar_radius * gauge.least_scale + GROWING_MARGIN, height);
    return feet.y + height <= park->info.max.y && plaza_scope_overlap(&scope, &grown, NULL, 0) == 0;
}

bool plaza_park_find_ground(const plaza_park *park, plaza_vec3 *feet, float distance) {
    plaza_walker walker = park->walker;
    walker.scope = fixed_solids(park);
    plaza_vec3 place = *feet;
    plaza_footing footing;
    if (!plaza_walker_settle(&walker, &place, distance, &footing) || !plaza_park_has_room(park, place)) return false;
    *feet = place;
    return true;
}
