#include "loadtest/load/route.h"

#include <string.h>

#define SLOWEST 1.4F
#define FASTEST 5.0F
#define CLEARANCE 0.1F
enum { TARGET_TRIES = 4, START_TRIES = 1000, SHORTEST_LEG_US = 500000 };

void plaza_route_follow(plaza_route *route, const plaza_traced *traced, int64_t offset_us) {
    *route = (plaza_route){.traced = traced, .offset_us = offset_us, .count = traced->count};
}

static plaza_capsule roomy_avatar(const plaza_park *park) {
    return (plaza_capsule){park->info.avatar_radius + CLEARANCE, park->info.avatar_height + 2 * CLEARANCE};
}

static plaza_vec3 random_point(plaza_route *route, float height) {
    float x = plaza_random_range(&route->random, route->area.min.x, route->area.max.x);
    return vec3(x, height, plaza_random_range(&route->random, route->area.min.z, route->area.max.z));
}

bool plaza_route_walk(plaza_route *route, const plaza_park *park, plaza_aabb area, const plaza_vec3 *start, bool stands,
                      uint64_t seed, int64_t now_us) {
    *route = (plaza_route){.count = 1, .park = park, .area = area, .random.state = seed, .stands = stands};
    for (int try = 0; try < START_TRIES; try++) {
        plaza_vec3 normal, place = start ? *start : random_point(route, area.min.y);
        route->walk[0] = (plaza_waypoint){now_us, place, plaza_random_range(&route->random, -PLAZA_PI, PLAZA_PI)};
        if (start || plaza_world_penetration(park->world, roomy_avatar(park), place, &normal) == 0) return true;
    }
    return false;
}

/* Heads for a random point that is in plain sight, or failing that, as far toward one as the solids allow. */
static plaza_waypoint next_waypoint(plaza_route *route, const plaza_waypoint *from) {
    plaza_vec3 best = {0};
    for (int try = 0; try < TARGET_TRIES; try++) {
        plaza_vec3 delta = vec3_sub(random_point(route, from->position.y), from->position);
        plaza_hit hit;
        if (!plaza_world_cast(route->park->world, roomy_avatar(route->park), from->position, delta, &hit)) {
            best = delta;
            break;
        }
        if (vec3_length(delta) * hit.fraction > vec3_length(best)) best = vec3_scale(delta, hit.fraction);
    }
    float limit = route->park->info.max_speed;
    float speed = plaza_random_range(&route->random, fminf(SLOWEST, limit), fminf(FASTEST, limit));
    int64_t duration_us = (int64_t)(vec3_length(best) / speed * 1e6F);
    return (plaza_waypoint){from->time_us + PLAZA_MAX(duration_us, SHORTEST_LEG_US), vec3_add(from->position, best),
                            atan2f(best.x, best.z)};
}

void plaza_route_extend(plaza_route *route, int64_t time_us) {
    if (route->traced || route->stands) return;
    while (route->walk[route->count - 1].time_us <= time_us) {
        if (route->count == PLAZA_WALK_MEMORY) {
            memmove(route->walk, route->walk + 1, --route->count * sizeof *route->walk);
        }
        route->walk[route->count] = next_waypoint(route, &route->walk[route->count - 1]);
        route->count++;
    }
}

void plaza_route_divert(plaza_route *route, plaza_vec3 position, int64_t now_us) {
    if (route->traced) return;
    route->count = 1;
    route->walk[0] = (plaza_waypoint){now_us, position, 0};
}

plaza_truth plaza_route_at(const plaza_route *route, int64_t time_us) {
    const plaza_waypoint *points = route->traced ? route->traced->waypoints : route->walk;
    time_us -= route->offset_us;
    uint32_t low = 0, high = route->count - 1;
    if (time_us <= points[low].time_us || time_us >= points[high].time_us) {
        const plaza_waypoint *end = time_us <= points[low].time_us ? &points[low] : &points[high];
        return (plaza_truth){.pose = {.position = end->position, .yaw = end->yaw}};
    }
    if (points[high - 1].time_us <= time_us) low = high - 1; /* As it nearly always is on a walk. */
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(points[middle].time_us <= time_us ? &low : &high) = middle;
    }
    const plaza_waypoint *from = &points[low], *to = &points[high];
    float seconds = plaza_seconds(to->time_us - from->time_us),
          fraction = plaza_seconds(time_us - from->time_us) / seconds;
    return (plaza_truth){.pose = {.position = vec3_lerp(from->position, to->position, fraction),
                                  .yaw = route->traced ? plaza_lerp_angle(from->yaw, to->yaw, fraction) : to->yaw},
                         .speed = vec3_distance(from->position, to->position) / seconds};
}

plaza_aabb plaza_whole_ground(const plaza_park *park) {
    plaza_vec3 inset = vec3(park->info.avatar_radius, 0, park->info.avatar_radius);
    plaza_aabb ground = {vec3_add(park->info.min, inset), vec3_sub(park->info.max, inset)};
    ground.max.y = ground.min.y;
    return ground;
}

static bool is_open(const plaza_park *park, plaza_aabb square) {
    for (uint32_t i = 0; i < park->info.solid_count; i++) {
        plaza_obb box = plaza_obb_from_box(park->solids[i].box);
        plaza_aabb solid = plaza_obb_bounds(&box);
        bool apart = solid.min.x >= square.max.x || solid.max.x <= square.min.x || solid.min.z >= square.max.z ||
                     solid.max.z <= square.min.z || solid.max.y <= square.min.y ||
                     solid.min.y >= square.min.y + park->info.avatar_height;
        if (!apart) return false;
    }
    return true;
}

bool plaza_find_open_ground(const plaza_park *park, float side, plaza_aabb *area) {
    enum { STEPS = 50 };
    plaza_aabb ground = plaza_whole_ground(park);
    plaza_vec3 half = vec3(side / 2, 0, side / 2), play = vec3_sub(vec3_scale(aabb_size(ground), 0.5F), half);
    if (play.x < 0 || play.z < 0) return false;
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
