/* The defaults of a body, and the checks of what a caller says about one. */
#include <assert.h>

#include "sim/dynamics/body.h"

static_assert(sizeof(plaza_body_def) == 152 && sizeof(plaza_body_state) == 88 && sizeof(plaza_body_event) == 72,
              "bindings depend on these layouts");

#define MAX_SPIN 1000.0F

static const plaza_body_def defaults = {.size = sizeof defaults,
                                        .rotation.w = 1,
                                        .material.friction = PLAZA_DEFAULT_FRICTION,
                                        .density = 500,
                                        .inertia_rotation.w = 1,
                                        .angular_damping = 0.05F,
                                        .gravity_scale = 1};

void plaza_body_def_defaults(plaza_body_def *def, uint32_t size) {
    plaza_config_give(def, size, &defaults, sizeof defaults);
}

plaza_status plaza_check_pose(const plaza_dynamics *dynamics, plaza_vec3 position, plaza_quat rotation,
                              plaza_error *error) {
    const plaza_dynamics_config *config = &dynamics->config;
    const plaza_allowed ranges[] = {{"position.x", position.x, config->min.x, config->max.x},
                                    {"position.y", position.y, config->min.y, config->max.y},
                                    {"position.z", position.z, config->min.z, config->max.z},
                                    {"the rotation's length", quat_length(rotation), 0, 1e6F}};
    return plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error);
}

plaza_status plaza_check_velocity(plaza_vec3 velocity, plaza_vec3 spin, plaza_error *error) {
    const plaza_allowed ranges[] = {{"the speed", vec3_length(velocity), 0, PLAZA_MAX_SPEED},
                                    {"the spin", vec3_length(spin), 0, MAX_SPIN}};
    return plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error);
}

plaza_status plaza_check_material(const plaza_material *material, plaza_error *error) {
    const plaza_allowed ranges[] = {{"friction", material->friction, 0, 100},
                                    {"restitution", material->restitution, 0, 1},
                                    {"rolling_resistance", material->rolling_resistance, 0, 10}};
    return plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error);
}

plaza_status plaza_check_room(const plaza_dynamics *dynamics, uint32_t count, plaza_error *error) {
    const plaza_world *world = dynamics->world;
    if (count > dynamics->config.max_bodies - dynamics->body_count) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "there is no room for %u more: max_bodies is %u, and %u are taken",
                          count, dynamics->config.max_bodies, dynamics->body_count);
    }
    if (count <= world->capacity - world->used + world->free_count) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the world is full: it was created for %u colliders", world->capacity);
}

plaza_status plaza_body_def_take(const plaza_dynamics *dynamics, const plaza_body_def *given, plaza_body_def *def,
                                 plaza_error *error) {
    *def = defaults;
    plaza_status status = plaza_config_take(def, sizeof *def, given, "plaza_body_def_defaults", error);
    if (status != PLAZA_OK) return status;
    if (def->type > PLAZA_BODY_STATIC || def->flags & ~(uint32_t)PLAZA_BODY_PUBLIC_FLAGS) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a body cannot have type %u and flags %#x", def->type, def->flags);
    }
    float least_inertia = vec3_equal(def->inertia, vec3(0, 0, 0)) ? 0 : 1e-12F;
    const plaza_allowed ranges[] = {{"density", def->density, 0, 1e9F},
                                    {"mass", def->mass, 0, 1e9F},
                                    {"the length of center_offset", vec3_length(def->center_offset), 0, 1000},
                                    {"inertia.x", def->inertia.x, least_inertia, INFINITY},
                                    {"inertia.y", def->inertia.y, least_inertia, INFINITY},
                                    {"inertia.z", def->inertia.z, least_inertia, INFINITY},
                                    {"the length of inertia_rotation", quat_length(def->inertia_rotation), 0, 1e6F},
                                    {"linear_damping", def->linear_damping, 0, 1e6F},
                                    {"angular_damping", def->angular_damping, 0, 1e6F},
                                    {"gravity_scale", def->gravity_scale, -100, 100},
                                    {"layer", (float)def->layer, 0, 31}};
    status = plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error);
    if (status == PLAZA_OK) status = plaza_check_pose(dynamics, def->position, def->rotation, error);
    if (status == PLAZA_OK) status = plaza_check_velocity(def->velocity, def->spin, error);
    return status == PLAZA_OK ? plaza_check_material(&def->material, error) : status;
}
