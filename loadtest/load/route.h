/* Where someone truly is at any time: a recorded trace, or a walk that is made up as it goes. On bare ground a walk is
 * straight segments, which cost next to nothing. Anywhere else it is a wandering bot's steps. */
#ifndef PLAZA_ROUTE_H
#define PLAZA_ROUTE_H

#include "loadtest/load/wandering_bot.h"
#include "sim/base/prefetch.h"

enum { PLAZA_WALK_MEMORY = 512 }; /* Waypoints. Half of them cover six seconds of steps. */

typedef struct plaza_route {
    const plaza_traced *traced; /* NULL for a walk. */
    int64_t offset_us;          /* Added to a trace's times. */
    uint32_t count;
    plaza_waypoint *walk; /* The owner supplies this array. Straight segments use only its start. */
    const plaza_park *park;
    plaza_aabb area;
    plaza_random random;
    bool stands, wanders;
    bool rides;        /* The server moves the avatar, so the walk grows only by plaza_route_divert. */
    uint32_t revision; /* Of the park, when the walk began. */
    int64_t server_offset_us;
    plaza_wandering_bot wanderer;
} plaza_route;

typedef struct plaza_truth {
    plaza_pose pose;
    float speed;
} plaza_truth;

void plaza_route_follow(plaza_route *route, const plaza_traced *traced, int64_t offset_us);

/* Walks and runs between random points of `area`. It starts at the spawn point, or anywhere in the area if the park
 * allows that. Returns false if no free place was found there. */
bool plaza_route_walk(plaza_route *route, const plaza_park *park, plaza_aabb area, plaza_vec3 spawn, bool stands,
                      uint64_t seed, int64_t now_us);

/* Generates a walk as far as this time. `server_offset_us` gives the server's clock, which says where the platforms
 * are. */
void plaza_route_extend(plaza_route *route, int64_t time_us, int64_t server_offset_us);

/* Continues a walk from where the server has put the walker. Does nothing to a trace. */
void plaza_route_divert(plaza_route *route, plaza_vec3 position, int64_t now_us);

/* The first waypoint of a walk that is later than this time, or the end of the walk. */
static inline const plaza_waypoint *plaza_route_after(const plaza_route *route, int64_t time_us) {
    const plaza_waypoint *first = route->walk + route->count;
    while (first > route->walk && first[-1].time_us > time_us) first--;
    return first;
}

/* Before its start and after its end, a route stands still. */
plaza_truth plaza_route_at(const plaza_route *route, int64_t time_us);

/* The ground of the whole park. */
plaza_aabb plaza_whole_ground(const plaza_park *park);

/* The square of open ground, `side` metres wide, that is nearest to the middle of the park. In a level, it is the
 * square around the spawn point. */
bool plaza_find_open_ground(const plaza_park *park, plaza_vec3 spawn, float side, plaza_aabb *area);

/* Prefetches the fields that a walk in straight segments reads. */
static inline void plaza_route_prefetch(const plaza_route *route) {
    plaza_prefetch(route, offsetof(plaza_route, server_offset_us));
}

/* Prefetches the waypoints around the present. The fields should have been prefetched earlier. */
static inline void plaza_route_prefetch_end(const plaza_route *route) {
    if (route->count >= 2) plaza_prefetch(route->walk + route->count - 2, 2 * sizeof *route->walk);
    plaza_prefetch_line(route->walk);
}

#endif
