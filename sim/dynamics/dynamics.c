/* Creating and destroying a dynamics, and removing a body with all that depends on it. */
#include <assert.h>

#include "sim/dynamics/body.h"
#include "sim/dynamics/destructible.h"
#include "sim/dynamics/events.h"
#include "sim/dynamics/joints.h"

static_assert(sizeof(plaza_dynamics_config) == 64, "bindings depend on this layout");

enum { MOST_BODIES = 1 << 20, MOST_CONTACTS = 1 << 24, CONTACTS_FOR_A_BODY = 16, LEAST_NEARBY = 1024 };
#define FARTHEST 1e6F

static const plaza_dynamics_config defaults = {.size = sizeof defaults,
                                               .max_bodies = 1024,
                                               .max_joints = 1024,
                                               .step_hz = 60,
                                               .substeps = 8,
                                               .can_sleep = 1,
                                               .gravity = {0, -9.81F, 0},
                                               .min = {-16000, -1000, -16000},
                                               .max = {16000, 16000, 16000}};

void plaza_dynamics_config_defaults(plaza_dynamics_config *config, uint32_t size) {
    plaza_config_give(config, size, &defaults, sizeof defaults);
}

static plaza_status take_config(const plaza_dynamics_config *given, plaza_dynamics_config *config, plaza_error *error) {
    *config = defaults;
    plaza_status status = plaza_config_take(config, sizeof *config, given, "plaza_dynamics_config_defaults", error);
    if (status != PLAZA_OK) return status;
    const plaza_allowed ranges[] = {{"max_bodies", (float)config->max_bodies, 1, MOST_BODIES},
                                    {"max_joints", (float)config->max_joints, 0, MOST_BODIES},
                                    {"max_contacts", (float)config->max_contacts, 0, MOST_CONTACTS},
                                    {"step_hz", (float)config->step_hz, 30, 240},
                                    {"substeps", (float)config->substeps, 1, 16},
                                    {"the length of gravity", vec3_length(config->gravity), 0, 1000},
                                    {"min.x", config->min.x, -FARTHEST, FARTHEST},
                                    {"min.y", config->min.y, -FARTHEST, FARTHEST},
                                    {"min.z", config->min.z, -FARTHEST, FARTHEST},
                                    {"max.x", config->max.x, config->min.x, FARTHEST},
                                    {"max.y", config->max.y, config->min.y, FARTHEST},
                                    {"max.z", config->max.z, config->min.z, FARTHEST}};
    if (config->max_contacts == 0) config->max_contacts = CONTACTS_FOR_A_BODY * config->max_bodies;
    return plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_CONFIG, error);
}

static void lay_out(plaza_dynamics *self, plaza_arena *arena) {
    const plaza_dynamics_config *config = &self->config;
    uint32_t bodies = config->max_bodies;
    size_t words = plaza_bit_words(bodies);
    self->event_capacity = plaza_most_events(config);
    self->nearby_capacity = PLAZA_MAX(bodies, LEAST_NEARBY);
    self->tree.disturbed = plaza_arena_take(arena, words, sizeof(uint64_t));
    self->awake = plaza_arena_take(arena, words, sizeof(uint64_t));
    self->is_stepping = plaza_arena_take(arena, words, sizeof(uint64_t));
    self->tree.proxies = plaza_arena_take(arena, bodies, sizeof *self->tree.proxies);
    self->stepping = plaza_arena_take(arena, bodies, sizeof *self->stepping);
    self->vehicles = plaza_arena_take(arena, bodies, sizeof *self->vehicles);
    self->members = plaza_arena_take(arena, 1 + bodies, sizeof *self->members);
    self->nearby = plaza_arena_take(arena, self->nearby_capacity + 1, sizeof *self->nearby);
    self->bodies = plaza_arena_take(arena, bodies, sizeof *self->bodies);
    self->joints = plaza_arena_take(arena, config->max_joints, sizeof *self->joints);
    self->materials = plaza_arena_take(arena, self->world->capacity, sizeof *self->materials);
    /* Contact 0 is none, and there is one to spare. */
    self->contacts = plaza_arena_take(arena, config->max_contacts + 2, sizeof *self->contacts);
    self->events = plaza_arena_take(arena, self->event_capacity + 1, sizeof *self->events);
    plaza_solver_lay_out(&self->solver, arena, bodies, config->max_contacts, config->max_joints);
}

plaza_status plaza_dynamics_create(plaza_world *world, const plaza_dynamics_config *config,
                                   const plaza_allocator *allocator, plaza_dynamics **out, plaza_error *error) {
    *out = NULL;
    plaza_dynamics_config whole;
    plaza_status status = take_config(config, &whole, error);
    if (status != PLAZA_OK) return status;
    if (world->bodies) return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the world has a dynamics already");
    plaza_dynamics *self = plaza_alloc(allocator, 1, sizeof *self);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    self->allocator = plaza_allocator_copy(allocator);
    self->config = whole;
    self->world = world;
    self->tree.bvh = plaza_bvh_create(allocator, whole.max_bodies);
    plaza_arena arena = {0};
    lay_out(self, &arena);
    if (!self->tree.bvh || !plaza_arena_allocate(&arena, allocator)) {
        plaza_dynamics_destroy(self);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    lay_out(self, &arena);
    self->block = arena.block;
    plaza_solver_set_rate(&self->solver, whole.step_hz, whole.substeps);
    plaza_solver_use_instructions(&self->solver, 0);
    world->bodies = &self->tree;
    *out = self;
    return PLAZA_OK;
}

plaza_status plaza_dynamics_configure(plaza_dynamics *dynamics, const plaza_dynamics_config *config,
                                      plaza_error *error) {
    plaza_dynamics_config whole, *present = &dynamics->config;
    plaza_status status = take_config(config, &whole, error);
    if (status != PLAZA_OK) return status;
    if (whole.max_bodies != present->max_bodies || whole.max_joints != present->max_joints ||
        whole.max_contacts != present->max_contacts) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "max_bodies, max_joints and max_contacts cannot change");
    }
    *present = whole;
    plaza_solver_set_rate(&dynamics->solver, whole.step_hz, whole.substeps);
    for (plaza_body *body = dynamics->bodies; body < dynamics->bodies + dynamics->bodies_used; body++) {
        if (body->id) plaza_body_stir(dynamics, body);
    }
    return PLAZA_OK;
}

static void remove_one(plaza_dynamics *dynamics, plaza_body *body) {
    while (body->first_joint_end) plaza_joint_destroy(dynamics, plaza_joint_of_end(dynamics, body->first_joint_end));
    plaza_free(&dynamics->allocator, body->vehicle);
    plaza_body_destroy(dynamics, body);
}

static void remove_whole(plaza_dynamics *dynamics, plaza_body *body) {
    plaza_destructible *destructible = body->destructible;
    if (!destructible) {
        remove_one(dynamics, body);
        return;
    }
    for (uint32_t i = 0; i < destructible->piece_count; i++) {
        remove_one(dynamics, &dynamics->bodies[destructible->bodies[i]]);
    }
    plaza_destructible_free(dynamics, destructible);
}

plaza_status plaza_body_remove(plaza_dynamics *dynamics, plaza_body_id id, plaza_error *error) {
    plaza_body *body;
    plaza_status status = plaza_body_look_up(dynamics, id, &body, error);
    if (status != PLAZA_OK) return status;
    if (body->destructible && body->destructible->bodies[0] != plaza_body_number(dynamics, body)) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "a piece goes with its destructible; disable it to be rid of it");
    }
    remove_whole(dynamics, body);
    return PLAZA_OK;
}

void plaza_dynamics_destroy(plaza_dynamics *dynamics) {
    if (!dynamics) return;
    for (uint32_t i = 0; i < dynamics->bodies_used; i++) {
        if (dynamics->bodies[i].id) remove_whole(dynamics, &dynamics->bodies[i]);
    }
    dynamics->world->bodies = NULL;
    plaza_bvh_destroy(dynamics->tree.bvh);
    plaza_free(&dynamics->allocator, dynamics->block);
    plaza_free(&dynamics->allocator, dynamics);
}
