#include "loadtest/load/wandering_bot.h"

/* In steps, or as one chance in so many. */
enum { LONGEST_HEADING = 400, PAUSE = 60, PAUSE_ONE_IN = 8, JUMP_ONE_IN = 400, LOOK_EVERY = 4 };
#define SLOWEST 1.4F
#define FASTEST 5.0F
#define LOOK_AHEAD 1.0F
#define CLIFF 2.5F

float plaza_random_pace(plaza_random *random, const plaza_park *park) {
    return plaza_random_range(random, fminf(SLOWEST, park->info.max_speed), fminf(FASTEST, park->info.max_speed));
}

plaza_vec3 plaza_random_spot(plaza_random *random, plaza_aabb area, float height) {
    float x = plaza_random_range(random, area.min.x, area.max.x);
    return vec3(x, height, plaza_random_range(random, area.min.z, area.max.z));
}

static void choose_heading(plaza_wandering_bot *wanderer, const plaza_park *park, plaza_aabb area,
                           plaza_random *random) {
    plaza_vec3 here = wanderer->controller.state.position;
    wanderer->velocity = vec3(0, 0, 0);
    wanderer->steps_left = PAUSE;
    if (area.min.x > area.max.x || plaza_random_below(random, PAUSE_ONE_IN) == 0) return;
    plaza_vec3 way = vec3_sub(plaza_random_spot(random, area, here.y), here);
    float speed = plaza_random_pace(random, park),
          steps = vec3_length(way) / speed / plaza_seconds(PLAZA_WANDER_STEP_US);
    wanderer->velocity = vec3_scale(vec3_unit(way), speed);
    wanderer->yaw = atan2f(way.x, way.z);
    wanderer->steps_left = (uint32_t)fminf(steps / LOOK_EVERY + 1, (float)LONGEST_HEADING / LOOK_EVERY) * LOOK_EVERY;
}

/* Whether there is neither a wall nor ground within reach ahead. */
static bool faces_cliff(const plaza_wandering_bot *wanderer, const plaza_park *park, int64_t time_us) {
    plaza_vec3 feet = wanderer->controller.state.position,
               ahead = vec3_scale(vec3_unit(wanderer->velocity), LOOK_AHEAD);
    plaza_probe eye = plaza_probe_point(vec3(feet.x, feet.y + LOOK_AHEAD, feet.z));
    plaza_probe beyond = plaza_probe_point(vec3_add(eye.center, ahead));
    plaza_filter filter = {.time_us = time_us};
    return feet.y - park->info.min.y > CLIFF &&
           !plaza_world_cast_any(park->world, &beyond, vec3(0, -LOOK_AHEAD - CLIFF, 0), &filter) &&
           !plaza_world_cast_any(park->world, &eye, ahead, &filter);
}

static bool went_through(const plaza_park *park, uint32_t keys, plaza_vec3 from, plaza_vec3 to) {
    plaza_probe waist = plaza_probe_point(vec3(from.x, from.y + park->info.avatar_height / 2, from.z));
    return plaza_world_cast_any(park->world, &waist, vec3_sub(to, from),
                                &(plaza_filter){.layers = plaza_solid_layers(keys), .flags = PLAZA_SKIP_KINEMATIC});
}

static void roam(plaza_wandering_bot *wanderer, const plaza_park *park, plaza_aabb area, plaza_random *random,
                 int64_t server_us) {
    plaza_controller *controller = &wanderer->controller;
    const plaza_controller_state *state = &controller->state;
    if (wanderer->steps_left == 0) choose_heading(wanderer, park, area, random);
    bool walking = vec3_length(wanderer->velocity) > 0, looking = walking && wanderer->steps_left % LOOK_EVERY == 0;
    wanderer->steps_left--;
    if (looking && plaza_controller_is_grounded(controller) && faces_cliff(wanderer, park, server_us)) {
        wanderer->velocity = vec3(0, 0, 0);
        wanderer->steps_left = LOOK_EVERY;
    }
    bool jump = walking && plaza_random_below(random, JUMP_ONE_IN) == 0;
    plaza_controller_step(controller, park->world, wanderer->velocity, jump, plaza_seconds(PLAZA_WANDER_STEP_US),
                          server_us, NULL);
    if (vec3_length(vec3_flat(state->velocity)) < 0.3F * vec3_length(wanderer->velocity)) {
        wanderer->steps_left = PLAZA_MIN(wanderer->steps_left, 2 * LOOK_EVERY);
    }
}

static void follow_lead(plaza_wandering_bot *wanderer, const plaza_park *park, int64_t server_us) {
    plaza_controller *controller = &wanderer->controller;
    plaza_conditions conditions =
        plaza_conditions_at(park, &wanderer->movement, controller->state.position, server_us - PLAZA_WANDER_STEP_US);
    plaza_conditions_launch(&conditions, controller);
    plaza_vec3 velocity = plaza_conditions_impose(&conditions, park, controller, wanderer->velocity);
    plaza_controller_step(controller, park->world, velocity, wanderer->jumps, plaza_seconds(PLAZA_WANDER_STEP_US),
                          server_us, NULL);
    if (vec3_length(velocity) > 0.1F) wanderer->yaw = atan2f(velocity.x, velocity.z);
    wanderer->jumps = false;
}

plaza_waypoint plaza_wandering_bot_step(plaza_wandering_bot *wanderer, const plaza_park *park, plaza_aabb area,
                                        plaza_random *random, const plaza_waypoint *from, int64_t server_offset_us) {
    plaza_controller *controller = &wanderer->controller;
    const plaza_controller_state *state = &controller->state;
    int64_t time_us = from->time_us + PLAZA_WANDER_STEP_US, server_us = time_us + server_offset_us;
    if (wanderer->is_led) {
        follow_lead(wanderer, park, server_us);
    } else {
        roam(wanderer, park, area, random, server_us);
    }
    wanderer->falls += went_through(park, wanderer->movement.keys, from->position, state->position);
    uint32_t platform =
        plaza_controller_is_grounded(controller) ? plaza_park_platform_of(park, state->ground) : from->platform;
    return (plaza_waypoint){time_us, state->position, wanderer->yaw, platform,
                            !plaza_controller_is_grounded(controller)};
}
