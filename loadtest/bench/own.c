/* Plaza as a contender. */
#include <string.h>

#include <plaza/controller.h>

#include "loadtest/bench/contenders.h"
#include "sim/base/alloc.h"
#include "sim/base/transform.h"
#include "sim/bvh/bvh.h"

typedef struct tree {
    plaza_bvh *bvh;
    uint32_t fixed, count;
    uint32_t *next; /* Where a query's results go. */
} tree;

static void destroy_tree(void *context) {
    tree *self = context;
    if (self) plaza_bvh_destroy(self->bvh);
    plaza_free(NULL, self);
}

static void *create_tree(const plaza_bench_box *boxes, uint32_t fixed, uint32_t count) {
    tree *self = plaza_alloc(NULL, 1, sizeof *self);
    if (self) *self = (tree){plaza_bvh_create(NULL, count), fixed, count, NULL};
    if (!self || !self->bvh) {
        destroy_tree(self);
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) plaza_bvh_insert(self->bvh, i, (plaza_aabb){boxes[i].min, boxes[i].max});
    plaza_bvh_rebuild(self->bvh);
    return self;
}

static void update(void *context, const plaza_bench_box *boxes) {
    const tree *self = context;
    for (uint32_t i = self->fixed; i < self->count; i++) {
        plaza_bvh_move(self->bvh, i, (plaza_aabb){boxes[i].min, boxes[i].max});
    }
}

static bool collect(void *context, const uint32_t *proxies, uint32_t count) {
    tree *self = context;
    memcpy(self->next, proxies, count * sizeof *proxies);
    self->next += count;
    return true;
}

static uint32_t overlap(void *context, const plaza_bench_box *box, uint32_t *found) {
    tree *self = context;
    self->next = found;
    plaza_bvh_overlap(self->bvh, (plaza_aabb){box->min, box->max}, collect, self);
    return (uint32_t)(self->next - found);
}

static float visit(void *context, uint32_t proxy) {
    *((tree *)context)->next++ = proxy;
    return 1;
}

static uint32_t ray(void *context, plaza_vec3 origin, plaza_vec3 delta, uint32_t *found) {
    tree *self = context;
    self->next = found;
    plaza_bvh_sweep(self->bvh, (plaza_aabb){origin, origin}, delta, visit, self);
    return (uint32_t)(self->next - found);
}

const plaza_broad_phase plaza_own_broad_phase = {create_tree, destroy_tree, NULL, update, overlap, ray};

typedef struct crowd {
    plaza_world *world;
    uint32_t count;
    plaza_controller *controllers[];
} crowd;

static void destroy_crowd(void *context) {
    crowd *self = context;
    for (uint32_t i = 0; i < self->count; i++) plaza_controller_destroy(self->controllers[i]);
    plaza_world_destroy(self->world);
    plaza_free(NULL, self);
}

static void *create_crowd(const plaza_bench_box *boxes, uint32_t box_count, const plaza_vec3 *feet, uint32_t count) {
    crowd *self = plaza_alloc(NULL, 1, sizeof *self + count * sizeof(void *));
    if (!self) return NULL;
    plaza_shape *cube = NULL;
    plaza_status status = plaza_world_create(box_count, NULL, &self->world, NULL);
    if (status == PLAZA_OK) status = plaza_shape_box(vec3(1, 1, 1), NULL, &cube, NULL);
    for (uint32_t i = 0; status == PLAZA_OK && i < box_count; i++) {
        plaza_aabb box = {boxes[i].min, boxes[i].max};
        plaza_collider collider = {.transform = transform_scaling(aabb_center(box), aabb_size(box))};
        status = plaza_world_add(self->world, cube, &collider, sizeof collider, NULL, NULL);
    }
    plaza_shape_release(cube);
    for (; status == PLAZA_OK && self->count < count; self->count++) {
        status = plaza_controller_create(NULL, NULL, &self->controllers[self->count], NULL);
        if (status == PLAZA_OK) {
            status = plaza_controller_place(self->controllers[self->count], feet[self->count], NULL);
        }
    }
    if (status != PLAZA_OK) {
        destroy_crowd(self);
        return NULL;
    }
    plaza_world_optimize(self->world);
    return self;
}

static void step(void *context, const plaza_vec3 *velocities, float seconds, plaza_vec3 *feet) {
    const crowd *self = context;
    for (uint32_t i = 0; i < self->count; i++) {
        plaza_controller_state state;
        plaza_controller_step(self->controllers[i], self->world, velocities[i], 0, seconds, 0, NULL);
        plaza_controller_get_state(self->controllers[i], &state, sizeof state);
        feet[i] = state.position;
    }
}

const plaza_characters plaza_own_characters = {create_crowd, destroy_crowd, step};
