/* The colliders of a park, solid and trigger alike, in one BVH. */
#ifndef PLAZA_WORLD_H
#define PLAZA_WORLD_H

#include "sim/collision/shapes.h"

/* Low 32 bits: the slot. High 32 bits: its generation, never 0, so that 0 names nothing. */
typedef uint64_t plaza_collider_id;

typedef enum plaza_layer { PLAZA_LAYER_SOLID = 1, PLAZA_LAYER_TRIGGER = 2 } plaza_layer;

typedef struct plaza_collider {
    plaza_collider_id id;
    uint32_t revision; /* 1 at first, and one more after each change of shape. */
    uint32_t tag;      /* The creator's own number for it. */
    plaza_layer layer;
    plaza_obb box;
} plaza_collider;

typedef struct plaza_world plaza_world;

/* Returns NULL when out of memory. */
plaza_world *plaza_world_create(const plaza_allocator *allocator, uint32_t capacity);
void plaza_world_destroy(plaza_world *world);

/* PLAZA_ERR_ARGUMENT for a box that is not finite or has no volume; PLAZA_ERR_LIMIT when the world is full. */
plaza_status plaza_world_add(plaza_world *world, plaza_layer layer, plaza_box box, uint32_t tag, plaza_collider_id *id);
plaza_status plaza_world_reshape(plaza_world *world, plaza_collider_id id, plaza_box box);
plaza_status plaza_world_remove(plaza_world *world, plaza_collider_id id);

/* Makes queries as fast as they can be. Worth calling after loading. */
void plaza_world_optimize(plaza_world *world);

/* NULL if the id is stale. */
const plaza_collider *plaza_world_find(const plaza_world *world, plaza_collider_id id);

/* The first solid that the capsule runs into. */
bool plaza_world_cast(const plaza_world *world, plaza_capsule capsule, plaza_vec3 feet, plaza_vec3 delta,
                      plaza_hit *hit);

/* How deep the capsule is in the solid that it overlaps most, or 0, and the way out of that solid. */
float plaza_world_penetration(const plaza_world *world, plaza_capsule capsule, plaza_vec3 feet, plaza_vec3 *normal);

/* Returns the fraction of the sweep that still matters, as a plaza_bvh_visitor does. */
typedef float plaza_collider_visitor(void *context, const plaza_collider *collider);

/* Visits the colliders of a layer whose bounds the moving capsule's bounds touch. */
void plaza_world_nearby(const plaza_world *world, plaza_layer layer, plaza_capsule capsule, plaza_vec3 feet,
                        plaza_vec3 delta, plaza_collider_visitor *visit, void *context);

#endif
