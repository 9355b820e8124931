#include "sim/collision/world.h"

#include "sim/base/alloc.h"
#include "sim/bvh/bvh.h"

typedef struct slot {
    plaza_collider collider; /* Its id is 0 while the slot is free. */
    uint32_t generation, next_free;
} slot;

struct plaza_world {
    plaza_allocator allocator;
    plaza_bvh *bvh;
    uint32_t capacity, first_free; /* The free list ends at `capacity`. */
    slot *slots;
};

plaza_world *plaza_world_create(const plaza_allocator *allocator, uint32_t capacity) {
    plaza_world *world = plaza_alloc(allocator, 1, sizeof *world);
    if (!world) return NULL;
    world->allocator = plaza_allocator_copy(allocator);
    world->capacity = capacity;
    world->bvh = plaza_bvh_create(allocator, capacity);
    world->slots = plaza_alloc(allocator, capacity, sizeof *world->slots);
    if (!world->bvh || !world->slots) {
        plaza_world_destroy(world);
        return NULL;
    }
    for (uint32_t i = 0; i < capacity; i++) world->slots[i].next_free = i + 1;
    return world;
}

void plaza_world_destroy(plaza_world *world) {
    if (!world) return;
    plaza_bvh_destroy(world->bvh);
    plaza_free(&world->allocator, world->slots);
    plaza_free(&world->allocator, world);
}

static bool is_usable(plaza_box box) {
    return vec3_is_finite(box.center) && vec3_is_finite(box.size) && isfinite(box.yaw) && box.size.x > 0 &&
           box.size.y > 0 && box.size.z > 0;
}

const plaza_collider *plaza_world_find(const plaza_world *world, plaza_collider_id id) {
    uint32_t index = (uint32_t)id;
    if (id == 0 || index >= world->capacity) return NULL;
    return world->slots[index].collider.id == id ? &world->slots[index].collider : NULL;
}

plaza_status plaza_world_add(plaza_world *world, plaza_layer layer, plaza_box box, uint32_t tag,
                             plaza_collider_id *id) {
    if (!is_usable(box)) return PLAZA_ERR_ARGUMENT;
    uint32_t index = world->first_free;
    if (index == world->capacity) return PLAZA_ERR_LIMIT;
    slot *taken = &world->slots[index];
    world->first_free = taken->next_free;
    if (++taken->generation == 0) taken->generation = 1;
    *id = (uint64_t)taken->generation << 32 | index;
    taken->collider =
        (plaza_collider){.id = *id, .revision = 1, .tag = tag, .layer = layer, .box = plaza_obb_from_box(box)};
    plaza_bvh_insert(world->bvh, index, plaza_obb_bounds(&taken->collider.box));
    return PLAZA_OK;
}

plaza_status plaza_world_reshape(plaza_world *world, plaza_collider_id id, plaza_box box) {
    if (!plaza_world_find(world, id)) return PLAZA_ERR_STALE_ID;
    if (!is_usable(box)) return PLAZA_ERR_ARGUMENT;
    plaza_collider *collider = &world->slots[(uint32_t)id].collider;
    collider->box = plaza_obb_from_box(box);
    collider->revision++;
    plaza_bvh_move(world->bvh, (uint32_t)id, plaza_obb_bounds(&collider->box));
    return PLAZA_OK;
}

plaza_status plaza_world_remove(plaza_world *world, plaza_collider_id id) {
    if (!plaza_world_find(world, id)) return PLAZA_ERR_STALE_ID;
    uint32_t index = (uint32_t)id;
    plaza_bvh_remove(world->bvh, index);
    world->slots[index].collider.id = 0;
    world->slots[index].next_free = world->first_free;
    world->first_free = index;
    return PLAZA_OK;
}

void plaza_world_optimize(plaza_world *world) {
    plaza_bvh_rebuild(world->bvh);
}

typedef struct layer_filter {
    const plaza_world *world;
    plaza_layer layer;
    plaza_collider_visitor *visit;
    void *context;
    float reach;
} layer_filter;

static float filter_layer(void *context, uint32_t proxy) {
    layer_filter *filter = context;
    const plaza_collider *collider = &filter->world->slots[proxy].collider;
    if (collider->layer == filter->layer) filter->reach = filter->visit(filter->context, collider);
    return filter->reach;
}

void plaza_world_nearby(const plaza_world *world, plaza_layer layer, plaza_capsule capsule, plaza_vec3 feet,
                        plaza_vec3 delta, plaza_collider_visitor *visit, void *context) {
    layer_filter filter = {world, layer, visit, context, 1};
    plaza_bvh_sweep(world->bvh, plaza_capsule_bounds(capsule, feet), delta, filter_layer, &filter);
}

typedef struct cast {
    plaza_capsule capsule;
    plaza_vec3 feet, delta;
    plaza_hit first;
    bool found;
} cast;

static float cast_against(void *context, const plaza_collider *collider) {
    cast *query = context;
    plaza_hit hit;
    if (plaza_capsule_cast(query->capsule, query->feet, query->delta, &collider->box, &hit) &&
        hit.fraction <= query->first.fraction) {
        query->first = hit;
        query->found = true;
    }
    return query->first.fraction;
}

bool plaza_world_cast(const plaza_world *world, plaza_capsule capsule, plaza_vec3 feet, plaza_vec3 delta,
                      plaza_hit *hit) {
    cast query = {.capsule = capsule, .feet = feet, .delta = delta, .first.fraction = 1};
    plaza_world_nearby(world, PLAZA_LAYER_SOLID, capsule, feet, delta, cast_against, &query);
    *hit = query.first;
    return query.found;
}

typedef struct penetration {
    plaza_capsule capsule;
    plaza_vec3 feet, normal;
    float depth;
} penetration;

static float measure_against(void *context, const plaza_collider *collider) {
    penetration *query = context;
    plaza_vec3 normal;
    float depth = -plaza_capsule_gap(query->capsule, query->feet, &collider->box, &normal);
    if (depth > query->depth) {
        query->depth = depth;
        query->normal = normal;
    }
    return 1;
}

float plaza_world_penetration(const plaza_world *world, plaza_capsule capsule, plaza_vec3 feet, plaza_vec3 *normal) {
    penetration query = {.capsule = capsule, .feet = feet};
    plaza_world_nearby(world, PLAZA_LAYER_SOLID, capsule, feet, vec3(0, 0, 0), measure_against, &query);
    *normal = query.normal;
    return query.depth;
}
