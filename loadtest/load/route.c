#include "loadtest/load/route.h"

#include <stdlib.h>
#include <string.h>

#define CLEARANCE 0.1F
enum { TARGET_TRIES = 4, START_TRIES = 1000, SHORTEST_SEGMENT_US = 500000, SEGMENTS_KEPT = 16 };

void plaza_route_follow(plaza_route *route, const plaza_traced *traced, int64_t offset_us) {
    *route = (plaza_route){.traced = traced, .offset_us = offset_us, .count = traced->count};
}

static bool is_on_bare_ground(const plaza_park *park, plaza_vec3 feet) {
    return feet.y < park->info.min.y + 0.005F;
}

static bool is_level(const plaza_park *park, plaza_vec3 spawn) {
    return park->triangle_count || park->info.platform_count || !is_on_bare_ground(park, spawn);
}

static plaza_convex roomy_avatar(const plaza_park *park, plaza_vec3 feet) {
    return plaza_convex_standing(feet, park->info.avatar_radius + CLEARANCE, park->info.avatar_height + 2 * CLEARANCE);
}

/* Finds a free place to start. If the spawn point is on a level's geometry, the start is too, since the park's bottom
 * then only surrounds the level. */
static bool find_start(plaza_route *route, plaza_vec3 spawn, plaza_vec3 *place) {
    const plaza_park *park = route->park;
    *place = spawn;
    for (int try = 0; park->info.enter_anywhere && try < START_TRIES; try++) {
        if (is_on_bare_ground(park, spawn)) {
            *place = plaza_random_spot(&route->random, route->area, park->info.min.y);
            plaza_convex avatar = roomy_avatar(park, *place);
            if (plaza_scope_overlap(&park->walker.scope, &avatar, NULL, 0) == 0) return true;
        } else {
            *place = plaza_random_spot(&route->random, route->area, park->walker.bounds.max.y);
            if (plaza_park_find_ground(park, place, 2 * PLAZA_PARK_REACH) && !is_on_bare_ground(park, *place)) {
                return true;
            }
            *place = spawn;
        }
    }
    return vec3_equal(*place, spawn);
}

static void start_wandering(plaza_route *route) {
    const plaza_wandering_bot *former = &route->wanderer;
    plaza_vec3 feet = route->walk[route->count - 1].position;
    route->wanders = true;
    route->wanderer = (plaza_wandering_bot){plaza_controller_make(&route->park->avatar, feet), .falls = former->falls,
                                            .is_led = former->is_led, .movement = former->movement};
}

bool plaza_route_walk(plaza_route *route, const plaza_park *park, plaza_aabb area, plaza_vec3 spawn, bool stands,
                      uint64_t seed, int64_t now_us) {
    *route = (plaza_route){.count = 1,
                           .walk = route->walk,
                           .park = park,
                           .area = area,
                           .random.state = seed,
                           .stands = stands,
                           .revision = park->info.revision};
    *route->walk = (plaza_waypoint){.time_us = now_us};
    bool found = find_start(route, spawn, &route->walk->position);
    route->walk->yaw = plaza_random_range(&route->random, -PLAZA_PI, PLAZA_PI);
    if (is_level(park, spawn)) start_wandering(route);
    return found;
}

/* Heads for a random point that is in plain sight, or failing that, as far toward one as the solids allow. */
static plaza_waypoint next_segment(plaza_route *route, const plaza_waypoint *from) {
    plaza_vec3 best = {0};
    plaza_convex avatar = roomy_avatar(route->park, from->position);
    for (int try = 0; try < TARGET_TRIES; try++) {
        plaza_vec3 delta = vec3_sub(plaza_random_spot(&route->random, route->area, from->position.y), from->position);
        plaza_hit hit;
        if (!plaza_scope_cast(&route->park->walker.scope, &avatar, delta, &hit)) {
            best = delta;
            break;
        }
        if (hit.distance > vec3_length(best)) best = vec3_limit(delta, hit.distance);
    }
    int64_t duration_us = (int64_t)(vec3_length(best) / plaza_random_pace(&route->random, route->park) * 1e6F);
    return (plaza_waypoint){.time_us = from->time_us + PLAZA_MAX(duration_us, SHORTEST_SEGMENT_US),
                            .position = vec3_add(from->position, best),
                            .yaw = atan2f(best.x, best.z)};
}

/* Makes room for two more waypoints. */
static void make_room(plaza_route *route) {
    uint32_t kept = route->wanders ? PLAZA_WALK_MEMORY / 2 : SEGMENTS_KEPT;
    if (route->count + 2 <= 2 * kept) return;
    memmove(route->walk, route->walk + route->count - kept, kept * sizeof *route->walk);
    route->count = kept;
}

/* Platforms follow the server's clock, so when the bot's estimate of that clock steps, a rider steps with its
 * platform. */
static void follow_clock_step(plaza_route *route, int64_t server_offset_us) {
    if (llabs(server_offset_us - route->server_offset_us) < PLAZA_WANDER_STEP_US) return;
    for (plaza_waypoint *point = route->walk + PLAZA_MAX(route->count, 2) - 2; point < route->walk + route->count;
         point++) {
        if (!point->platform) continue;
        point->position =
            plaza_motion_carry(route->park->platforms[point->platform - 1].motion, point->position,
                               point->time_us + route->server_offset_us, point->time_us + server_offset_us);
    }
}

void plaza_route_extend(plaza_route *route, int64_t time_us, int64_t server_offset_us) {
    if (route->traced || route->rides) return;
    follow_clock_step(route, server_offset_us);
    route->server_offset_us = server_offset_us;
    /* The segment may now lead through a wall. */
    if (!route->wanders && route->park->info.revision != route->revision) {
        plaza_waypoint *end = &route->walk[route->count - 1];
        if (end->time_us > time_us || route->stands) {
            end->position = plaza_route_at(route, time_us).pose.position;
            end->time_us = time_us;
        }
        start_wandering(route);
    }
    if (route->stands && !route->wanders) return;
    while (route->walk[route->count - 1].time_us <= time_us) {
        make_room(route);
        plaza_waypoint *last = &route->walk[route->count++ - 1];
        last[1] = route->wanders ? plaza_wandering_bot_step(&route->wanderer, route->park,
                                                            route->stands ? aabb_empty() : route->area, &route->random,
                                                            last, server_offset_us)
                                 : next_segment(route, last);
    }
}

void plaza_route_divert(plaza_route *route, plaza_vec3 position, int64_t now_us) {
    if (route->traced) return;
    /* The route's past is kept, since observers are still showing it. */
    plaza_pose last = plaza_route_at(route, now_us - 1).pose;
    route->count = (uint32_t)(plaza_route_after(route, now_us - 2) - route->walk);
    make_room(route);
    route->walk[route->count++] = (plaza_waypoint){.time_us = now_us - 1, .position = last.position, .yaw = last.yaw};
    route->walk[route->count++] = (plaza_waypoint){.time_us = now_us, .position = position};
    if (route->wanders) start_wandering(route);
}

/* Between two waypoints on one platform, the way is straight on the platform. */
static plaza_vec3 carried(const plaza_route *route, const plaza_waypoint *point, const plaza_waypoint *other,
                          int64_t time_us) {
    if (!point->platform || point->platform != other->platform) return point->position;
    return plaza_motion_carry(route->park->platforms[point->platform - 1].motion, point->position,
                              point->time_us + route->server_offset_us, time_us + route->server_offset_us);
}

plaza_truth plaza_route_at(const plaza_route *route, int64_t time_us) {
    const plaza_waypoint *points = route->traced ? route->traced->waypoints : route->walk;
    time_us -= route->offset_us;
    uint32_t low = 0, high = route->count - 1;
    if (time_us <= points[low].time_us || time_us >= points[high].time_us) {
        const plaza_waypoint *end = time_us <= points[low].time_us ? &points[low] : &points[high];
        return (plaza_truth){.pose = {.position = end->position, .yaw = end->yaw, .platform = end->platform}};
    }
    if (points[high - 1].time_us <= time_us) low = high - 1; /* The usual case on a walk. */
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(points[middle].time_us <= time_us ? &low : &high) = middle;
    }
    const plaza_waypoint *from = &points[low], *to = &points[high];
    float seconds = plaza_seconds(to->time_us - from->time_us),
          fraction = plaza_seconds(time_us - from->time_us) / seconds;
    return (plaza_truth){
        .pose = {.position = vec3_lerp(carried(route, from, to, time_us), carried(route, to, from, time_us), fraction),
                 .yaw = route->traced ? plaza_lerp_angle(from->yaw, to->yaw, fraction) : to->yaw,
                 .state = to->airborne ? PLAZA_STATE_AIRBORNE : PLAZA_STATE_GROUNDED,
                 .platform = from->platform},
        .speed = vec3_distance(carried(route, from, to, to->time_us), to->position) / seconds};
}

plaza_aabb plaza_whole_ground(const plaza_park *park) {
    plaza_vec3 inset = vec3(park->info.avatar_radius, 0, park->info.avatar_radius);
    plaza_aabb ground = {vec3_add(park->info.min, inset), vec3_sub(park->info.max, inset)};
    ground.max.y = ground.min.y;
    return ground;
}

static bool is_open(const plaza_park *park, plaza_aabb square) {
    square.min.y += 0.01F;
    square.max.y += park->info.avatar_height;
    plaza_probe space = plaza_probe_box(aabb_center(square), (plaza_quat){0, 0, 0, 1}, aabb_size(square));
    return plaza_world_overlap(park->world, &space, NULL, NULL, 0) == 0;
}

bool plaza_find_open_ground(const plaza_park *park, plaza_vec3 spawn, float side, plaza_aabb *area) {
    enum { STEPS = 50 };
    plaza_aabb ground = plaza_whole_ground(park);
    plaza_vec3 half = vec3(side / 2, 0, side / 2), play = vec3_sub(vec3_scale(aabb_size(ground), 0.5F), half);
    if (play.x < 0 || play.z < 0) return false;
    if (is_level(park, spawn)) {
        plaza_aabb centers = aabb_around(aabb_center(ground), play);
        *area = aabb_around(vec3_clamp(spawn, centers.min, centers.max), half);
        return true;
    }
    float nearest = INFINITY;
    for (int i = -STEPS; i <= STEPS; i++) {
        for (int j = -STEPS; j <= STEPS; j++) {
            plaza_vec3 offset = vec3(play.x * (float)i / STEPS, 0, play.z * (float)j / STEPS);
            plaza_aabb square = aabb_around(vec3_add(aabb_center(ground), offset), half);
            if (vec3_length(offset) >= nearest || !is_open(park, square)) continue;
            nearest = vec3_length(offset);
            *area = square;
        }
    }
    return isfinite(nearest);
}
