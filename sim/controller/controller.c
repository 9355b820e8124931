#include "sim/controller/controller.h"

#include <assert.h>
#include <float.h>

#include "sim/base/alloc.h"
#include "sim/base/status.h"

static_assert(sizeof(plaza_controller_config) == 80 && sizeof(plaza_controller_state) == 56,
              "bindings depend on these layouts");

static const plaza_controller_config defaults = {.size = sizeof defaults,
                                                 .radius = 0.3F,
                                                 .height = 1.8F,
                                                 .skin = 0.02F,
                                                 .step_height = 0.3F,
                                                 .slope_limit = PLAZA_PI / 4,
                                                 .snap_distance = 0.3F,
                                                 .gravity = 9.81F,
                                                 .jump_height = 1.2F,
                                                 .max_fall_speed = 50,
                                                 .recovery_speed = 3,
                                                 .min = {-FLT_MAX, -FLT_MAX, -FLT_MAX},
                                                 .max = {FLT_MAX, FLT_MAX, FLT_MAX}};

void plaza_controller_config_defaults(plaza_controller_config *config, uint32_t size) {
    plaza_config_give(config, size, &defaults, sizeof defaults);
}

static plaza_status check_config(const plaza_controller_config *config, plaza_error *error) {
    const plaza_allowed fields[] = {{"radius", config->radius, 0.01F, 100},
                                    {"height", config->height, 2 * config->radius, 1000},
                                    {"skin", config->skin, 0, config->radius},
                                    {"step_height", config->step_height, 0, 1000},
                                    {"slope_limit", config->slope_limit, 0, 1.5F},
                                    {"snap_distance", config->snap_distance, 0, 1000},
                                    {"gravity", config->gravity, 0, 1000},
                                    {"jump_height", config->jump_height, 0, 1000},
                                    {"max_fall_speed", config->max_fall_speed, 0, 10000},
                                    {"recovery_speed", config->recovery_speed, 0, 10000},
                                    {"max.x", config->max.x, config->min.x + 2 * config->radius, INFINITY},
                                    {"max.y", config->max.y, config->min.y + config->height, INFINITY},
                                    {"max.z", config->max.z, config->min.z + 2 * config->radius, INFINITY}};
    return plaza_check_ranges(fields, PLAZA_COUNT(fields), PLAZA_ERR_CONFIG, error);
}

plaza_status plaza_controller_create(const plaza_controller_config *config, const plaza_allocator *allocator,
                                     plaza_controller **out, plaza_error *error) {
    *out = NULL;
    plaza_controller_config whole = defaults;
    plaza_status status = plaza_config_take(&whole, sizeof whole, config, "plaza_controller_config_defaults", error);
    if (status == PLAZA_OK) status = check_config(&whole, error);
    if (status != PLAZA_OK) return status;
    plaza_controller *controller = plaza_alloc(allocator, 1, sizeof *controller);
    if (!controller) return PLAZA_OUT_OF_MEMORY(error);
    *controller = plaza_controller_make(&whole, vec3(0, 0, 0));
    controller->allocator = plaza_allocator_copy(allocator);
    *out = controller;
    return PLAZA_OK;
}

void plaza_controller_destroy(plaza_controller *controller) {
    if (controller) plaza_free(&controller->allocator, controller);
}

plaza_status plaza_controller_place(plaza_controller *controller, plaza_vec3 feet, plaza_error *error) {
    if (!(vec3_length(feet) <= PLAZA_CONTROLLER_REACH)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the position is not finite, or is vast");
    }
    plaza_controller placed = plaza_controller_make(&controller->config, feet);
    placed.allocator = controller->allocator;
    placed.time_us = controller->time_us;
    *controller = placed;
    return PLAZA_OK;
}

plaza_status plaza_controller_launch(plaza_controller *controller, plaza_vec3 velocity, plaza_error *error) {
    if (!(vec3_length(velocity) <= PLAZA_CONTROLLER_REACH)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the velocity is not finite, or is vast");
    }
    controller->state.flags &= ~(uint32_t)PLAZA_CONTROLLER_GROUNDED;
    controller->ride.collider = 0;
    controller->fresh = false;
    controller->vertical_speed = velocity.y;
    controller->carried = velocity;
    return PLAZA_OK;
}

void plaza_controller_get_state(const plaza_controller *controller, plaza_controller_state *state, uint32_t size) {
    plaza_copy_struct(state, size, &controller->state, sizeof controller->state);
}

plaza_status plaza_controller_resize(plaza_controller *controller, const plaza_world *world, float radius, float height,
                                     plaza_error *error) {
    plaza_controller_config config = controller->config;
    config.radius = radius;
    config.height = height;
    if (check_config(&config, error) != PLAZA_OK) return PLAZA_ERR_CONFIG;

    plaza_walker walker = plaza_walker_make(&config, world, controller->time_us);
    plaza_vec3 feet = controller->state.position;
    float bottom = config.skin + PLAZA_ROUNDING_DEPTH, girth = radius - PLAZA_ROUNDING_DEPTH;
    plaza_convex shape = plaza_convex_standing(vec3(feet.x, feet.y + bottom, feet.z), girth,
                                               fmaxf(height - bottom - PLAZA_ROUNDING_DEPTH, 2 * girth));
    bool grows = radius > controller->config.radius || height > controller->config.height;
    if (grows && (feet.y > walker.bounds.max.y || plaza_scope_overlap(&walker.scope, &shape, NULL, 0))) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "there is no room for a capsule of radius %g and height %g", radius,
                          height);
    }
    controller->config = config;
    return PLAZA_OK;
}
