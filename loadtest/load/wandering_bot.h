/* A bot that wanders over a real level with the controller: up stairs and slopes, on and off platforms, now and then
 * jumping, and turning away from cliffs. */
#ifndef PLAZA_LOAD_WANDERING_BOT_H
#define PLAZA_LOAD_WANDERING_BOT_H

#include "loadtest/load/trace.h"
#include "sim/base/random.h"
#include "sim/controller/controller.h"
#include "sim/park/grants.h"

enum { PLAZA_WANDER_STEP_US = 25000 };

typedef struct plaza_wandering_bot {
    plaza_controller controller;
    plaza_vec3 velocity;
    float yaw;
    uint32_t steps_left; /* On this heading. */
    uint32_t falls;      /* Times that the bot has passed through a surface, as a ray finds. */
    /* A bot that is led goes at `velocity`, with the movement that it has been granted and that of zones. */
    bool is_led, jumps;
    plaza_movement movement;
} plaza_wandering_bot;

/* A speed from 1.4 to 5 m/s, or as much of that as the park allows. */
float plaza_random_pace(plaza_random *random, const plaza_park *park);

plaza_vec3 plaza_random_spot(plaza_random *random, plaza_aabb area, float height);

/* The waypoint that follows `from`. An empty area means standing still. */
plaza_waypoint plaza_wandering_bot_step(plaza_wandering_bot *wanderer, const plaza_park *park, plaza_aabb area,
                                        plaza_random *random, const plaza_waypoint *from, int64_t server_offset_us);

#endif
