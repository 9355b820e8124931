/* The public functions that add, damage and read a destructible. */
#include <assert.h>

#include "sim/dynamics/body.h"
#include "sim/dynamics/bulk.h"
#include "sim/dynamics/destructible.h"

static_assert(sizeof(plaza_destructible_def) == 48, "bindings depend on this layout");

static const plaza_destructible_def defaults = {.size = sizeof defaults,
                                                .strength = 1,
                                                .hardness = 100,
                                                .inner_radius = 0.2F,
                                                .outer_radius = 0.8F,
                                                .max_debris = 32,
                                                .anchor_min = {1, 1, 1}};

void plaza_destructible_def_defaults(plaza_destructible_def *def, uint32_t size) {
    plaza_config_give(def, size, &defaults, sizeof defaults);
}

static plaza_status take_def(const plaza_destructible_def *given, plaza_destructible_def *def, plaza_error *error) {
    *def = defaults;
    plaza_status status = plaza_config_take(def, sizeof *def, given, "plaza_destructible_def_defaults", error);
    const plaza_allowed ranges[] = {{"strength", def->strength, 1e-6F, 1e9F},
                                    {"hardness", def->hardness, 1e-6F, 1e9F},
                                    {"inner_radius", def->inner_radius, 0, 1e4F},
                                    {"outer_radius", def->outer_radius, def->inner_radius, 1e4F},
                                    {"max_debris", (float)def->max_debris, 0, PLAZA_MAX_CHUNKS},
                                    {"the length of anchor_min", vec3_length(def->anchor_min), 0, INFINITY},
                                    {"the length of anchor_max", vec3_length(def->anchor_max), 0, INFINITY}};
    return status == PLAZA_OK ? plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error) : status;
}

static void lay_out(plaza_destructible *self, plaza_arena *arena) {
    const plaza_fracture *fracture = self->fracture;
    self->state = self->shown =
        plaza_arena_take(arena, self->piece_count * plaza_bit_words(fracture->chunk_count), sizeof *self->shown);
    self->strengths = plaza_arena_take(arena, fracture->bond_count, sizeof *self->strengths);
    self->owners = plaza_arena_take(arena, fracture->chunk_count, sizeof *self->owners);
    self->state_size = (uint32_t)arena->used;
    self->bodies = plaza_arena_take(arena, self->piece_count, sizeof *self->bodies);
    self->is_anchor = plaza_arena_take(arena, fracture->chunk_count, sizeof *self->is_anchor);
    self->clusters = plaza_arena_take(arena, fracture->chunk_count, sizeof *self->clusters);
}

/* NULL when out of memory. Piece 0 has all of it, and shows the one chunk 0. */
static plaza_destructible *create(plaza_dynamics *dynamics, plaza_fracture *fracture, const plaza_destructible_def *def,
                                  bool is_anchored) {
    plaza_destructible *self = plaza_alloc(&dynamics->allocator, 1, sizeof *self);
    if (!self) return NULL;
    *self = (plaza_destructible){fracture, *def, .piece_count = 1 + def->max_debris};
    fracture->references++;
    plaza_arena arena = {0};
    lay_out(self, &arena);
    if (!plaza_arena_allocate(&arena, &dynamics->allocator)) {
        plaza_destructible_free(dynamics, self);
        return NULL;
    }
    lay_out(self, &arena);
    self->block = arena.block;
    plaza_bit_set(self->shown, 0);
    for (uint32_t i = 0; i < fracture->bond_count; i++) self->strengths[i] = def->strength;
    plaza_aabb anchor = {def->anchor_min, def->anchor_max};
    if (!aabb_touches(anchor, anchor)) {
        anchor = fracture->chunks[0].bounds;
        anchor.max.y = anchor.min.y + aabb_size(anchor).y / 100;
    }
    for (uint32_t i = 0; is_anchored && i < fracture->chunk_count; i++) {
        self->is_anchor[i] = aabb_touches(anchor, fracture->chunks[i].bounds);
    }
    return self;
}

plaza_status plaza_destructible_add(plaza_dynamics *dynamics, plaza_fracture *fracture, const plaza_body_def *body,
                                    const plaza_destructible_def *def, plaza_body_id *id, plaza_error *error) {
    if (!fracture) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a destructible needs a fracture");
    plaza_destructible_def whole;
    plaza_body_def first, debris;
    plaza_bulk bulk, debris_bulk;
    const plaza_slot unbroken = {.shape = fracture->shape->children[0], .collider.transform = transform_identity()};
    plaza_status status = plaza_body_def_take(dynamics, body, &first, error);
    if (status == PLAZA_OK) status = take_def(def, &whole, error);
    if (status == PLAZA_OK) status = plaza_check_room(dynamics, 1 + whole.max_debris, error);
    if (status != PLAZA_OK) return status;
    if (first.type == PLAZA_BODY_KINEMATIC) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a destructible is static or dynamic, and not kinematic");
    }
    if (first.mass > 0) first.density = first.mass / fracture->chunks[0].is.volume;
    debris = first;
    debris.type = PLAZA_BODY_DYNAMIC;
    debris.flags = PLAZA_BODY_DISABLED;
    status = plaza_weigh(dynamics->world, &unbroken, &debris, &debris_bulk, error);
    if (status == PLAZA_OK) status = plaza_weigh(dynamics->world, &unbroken, &first, &bulk, error);
    if (status != PLAZA_OK) return status;
    plaza_destructible *self = create(dynamics, fracture, &whole, first.type == PLAZA_BODY_STATIC);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);

    for (uint32_t i = 0; i < self->piece_count; i++) {
        plaza_body *piece =
            plaza_body_create(dynamics, fracture->shape, i ? &debris : &first, i ? &debris_bulk : &bulk);
        self->bodies[i] = plaza_body_number(dynamics, piece);
        piece->destructible = self;
        dynamics->tree.proxies[self->bodies[i]].children = self->shown + i * plaza_bit_words(fracture->chunk_count);
        plaza_body_show(dynamics, piece);
    }
    if (id) *id = dynamics->bodies[self->bodies[0]].id;
    return PLAZA_OK;
}

plaza_status plaza_destructible_damage(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 point, float impulse,
                                       plaza_error *error) {
    plaza_body *body;
    plaza_status status = plaza_body_look_up(dynamics, id, &body, error);
    if (status == PLAZA_OK) status = plaza_check_pose(dynamics, point, quat_identity(), error);
    if (status == PLAZA_OK) {
        status = plaza_check_ranges(&(plaza_allowed){"impulse", impulse, 0, 1e12F}, 1, PLAZA_ERR_ARGUMENT, error);
    }
    if (status != PLAZA_OK) return status;
    if (!body->destructible || !plaza_body_is_enabled(body)) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the body is not a destructible, or is disabled");
    }
    if (plaza_destructible_wear(dynamics, body, point, impulse)) plaza_destructible_part(dynamics, body);
    return PLAZA_OK;
}

uint32_t plaza_destructible_get_chunks(const plaza_dynamics *dynamics, plaza_body_id id, uint32_t *chunks,
                                       uint32_t capacity) {
    const plaza_body *body = plaza_body_find(dynamics, id);
    if (!body || !body->destructible) return 0;
    uint32_t count = 0;
    FOR_EACH_BIT(chunk, dynamics->tree.proxies[plaza_body_number(dynamics, body)].children,
                 body->destructible->fracture->chunk_count) {
        if (count < capacity) chunks[count] = chunk;
        count++;
    }
    return count;
}
