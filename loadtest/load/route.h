/* Where someone truly is at any time: a recorded trace, or a walk that is made up as it goes. */
#ifndef PLAZA_ROUTE_H
#define PLAZA_ROUTE_H

#include "loadtest/load/trace.h"
#include "sim/base/random.h"
#include "sim/park/park.h"

enum { PLAZA_WALK_MEMORY = 24 }; /* Legs, which is over ten seconds. */

typedef struct plaza_route {
    const plaza_traced *traced; /* NULL for a walk. */
    int64_t offset_us;          /* Added to a trace's times. */
    uint32_t count;
    plaza_waypoint walk[PLAZA_WALK_MEMORY];
    const plaza_park *park;
    plaza_aabb area;
    plaza_random random;
    bool stands;
} plaza_route;

typedef struct plaza_truth {
    plaza_pose pose;
    float speed;
} plaza_truth;

void plaza_route_follow(plaza_route *route, const plaza_traced *traced, int64_t offset_us);

/* Walks and runs between random points of `area`. It starts at `start`, or anywhere in the area if that is NULL.
 * Returns false if no free place was found there. */
bool plaza_route_walk(plaza_route *route, const plaza_park *park, plaza_aabb area, const plaza_vec3 *start, bool stands,
                      uint64_t seed, int64_t now_us);

/* Makes a walk up as far as this time. */
void plaza_route_extend(plaza_route *route, int64_t time_us);

/* A walk goes on from where the server has put the walker. A trace cannot. */
void plaza_route_divert(plaza_route *route, plaza_vec3 position, int64_t now_us);

/* When a walk began the leg that it has been extended into. */
static inline int64_t plaza_route_last_corner(const plaza_route *route) {
    return route->walk[route->count > 1 ? route->count - 2 : 0].time_us;
}

/* Before its start and after its end, a route stands still. */
plaza_truth plaza_route_at(const plaza_route *route, int64_t time_us);

/* The ground of the whole park. */
plaza_aabb plaza_whole_ground(const plaza_park *park);

/* The square of open ground, `side` metres wide, that is nearest to the middle of the park. */
bool plaza_find_open_ground(const plaza_park *park, float side, plaza_aabb *area);

#endif
