/* What someone does at the fairground. Bots and observers have the same minds, and each carries the intents out in its
 * own way. The attractions are found by the names of their zones and bodies. */
#ifndef PLAZA_LOAD_FAIRGOER_H
#define PLAZA_LOAD_FAIRGOER_H

#include "client-sdk/core/known_bodies.h"
#include "sim/base/random.h"

typedef enum plaza_fair_role {
    PLAZA_FAIR_DRIVER,
    PLAZA_FAIR_FOOTBALLER,
    PLAZA_FAIR_THROWER,
    PLAZA_FAIR_STROLLER
} plaza_fair_role;

enum { PLAZA_FAIR_CHECKPOINTS = 12 };

/* The bounds of the zones that matter. */
typedef struct plaza_fair_map {
    plaza_aabb midway, pitch, lawn, stall, shelf, pits, trampoline, ladder, pool, ramp, queue, booth, door, moon;
    plaza_vec3 checkpoints[PLAZA_FAIR_CHECKPOINTS];
} plaza_fair_map;

/* Fails, and names what is missing, unless the park has what the shipped fairground has. */
plaza_status plaza_fair_map_read(plaza_fair_map *map, const plaza_park *park, plaza_error *error);

/* Where someone with this role starts. */
plaza_aabb plaza_fair_start(const plaza_fair_map *map, plaza_fair_role role);

/* What someone knows at one moment. */
typedef struct plaza_fair_sight {
    const plaza_fair_map *map;
    const plaza_park *park;
    const plaza_known_bodies *bodies;
    bool draws; /* Bodies are taken to be where they are drawn, and else where they will be when an input arrives. */
    int64_t now_us, lead_us; /* On the server's clock. */
    plaza_vec3 feet;
    plaza_posture posture;
    plaza_id held;
} plaza_fair_sight;

typedef struct plaza_fair_intent {
    plaza_vec3 velocity;
    bool jumps, is_playing, drives, has_deed;
    plaza_vehicle_input controls;
    plaza_deed deed;
} plaza_fair_intent;

typedef struct plaza_fairgoer {
    plaza_fair_role role;
    plaza_random random;
    plaza_id target;
    int64_t rests_until_us, gives_up_us, moved_us;
    plaza_vec3 moved_from;
    float pace, lane;
    uint32_t stop, stop_count; /* Of a stroller's outing, or the next checkpoint of a driver. */
    struct plaza_fair_stop {
        plaza_vec3 place;
        float wait_s;
    } stops[8];
} plaza_fairgoer;

plaza_fair_intent plaza_fairgoer_think(plaza_fairgoer *self, const plaza_fair_sight *sight);

/* Where someone who is not on foot is, if the body is known. */
bool plaza_fair_locate_rider(const plaza_fair_sight *sight, plaza_vec3 *position);

#endif
