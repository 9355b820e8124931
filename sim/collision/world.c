#include "sim/collision/world.h"

#include <assert.h>

#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"
#include "sim/base/status.h"

static_assert(sizeof(plaza_collider) == 80 && sizeof(plaza_keyframe) == 24, "bindings depend on these layouts");

enum { KNOWN_FLAGS = PLAZA_COLLIDER_TRIGGER | PLAZA_COLLIDER_KINEMATIC | PLAZA_COLLIDER_DISABLED };

plaza_status plaza_world_create(uint32_t capacity, const plaza_allocator *allocator, plaza_world **out,
                                plaza_error *error) {
    *out = NULL;
    if (capacity > PLAZA_BVH_MAX_PROXIES) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a world holds at most %d colliders", PLAZA_BVH_MAX_PROXIES);
    }
    plaza_world *world = plaza_alloc(allocator, 1, sizeof *world);
    if (!world) return PLAZA_OUT_OF_MEMORY(error);
    world->allocator = plaza_allocator_copy(allocator);
    world->capacity = capacity;
    for (size_t i = 0; i < PLAZA_TREE_KINDS; i++) world->trees[i] = plaza_bvh_create(allocator, capacity);
    world->slots = plaza_alloc(allocator, capacity, sizeof *world->slots);
    if (!world->trees[PLAZA_SOLID_TREE] || !world->trees[PLAZA_TRIGGER_TREE] || !world->slots) {
        plaza_world_destroy(world);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    *out = world;
    return PLAZA_OK;
}

static void set_group_motion(plaza_world *world, plaza_slot *slot, plaza_motion *motion) {
    plaza_group *group = slot->group;
    if (group->motion) {
        *(group->previous ? &world->slots[group->previous - 1].group->next : &world->first_moving) = group->next;
        if (group->next) world->slots[group->next - 1].group->previous = group->previous;
    }
    plaza_free(&world->allocator, group->motion);
    group->motion = motion;
    if (!motion) return;
    group->previous = 0;
    group->next = world->first_moving;
    world->first_moving = (uint32_t)slot->id + 1;
    if (group->next) world->slots[group->next - 1].group->previous = world->first_moving;
}

static void vacate(plaza_world *world, plaza_slot *slot) {
    plaza_shape_release(slot->shape);
    if (slot->group) {
        for (size_t i = 0; i < PLAZA_TREE_KINDS; i++) {
            plaza_bvh_destroy(slot->group->subtrees[i].bvh);
            plaza_free(&world->allocator, slot->group->subtrees[i].members);
        }
        set_group_motion(world, slot, NULL);
        plaza_free(&world->allocator, slot->group);
    }
    *slot = (plaza_slot){.proxy = world->first_free, .generation = slot->generation};
    world->first_free = (uint32_t)(slot - world->slots);
    world->free_count++;
}

void plaza_world_destroy(plaza_world *world) {
    if (!world) return;
    for (uint32_t i = 0; world->slots && i < world->used; i++) vacate(world, &world->slots[i]);
    for (size_t i = 0; i < PLAZA_TREE_KINDS; i++) plaza_bvh_destroy(world->trees[i]);
    plaza_free(&world->allocator, world->slots);
    plaza_free(&world->allocator, world);
}

/* ---- Keeping the trees up to date */

static plaza_aabb bounds_of(const plaza_slot *collider) {
    return plaza_shape_bounds(collider->shape, &collider->collider.transform);
}

/* The bounds of a group's members of one kind, wherever its motion takes them. */
static plaza_aabb group_bounds(const plaza_slot *slot, plaza_tree_kind kind) {
    const plaza_transform *transform = &slot->collider.transform;
    const plaza_subtree *subtree = &slot->group->subtrees[kind];
    plaza_aabb bounds = transform_bounds(transform, plaza_bvh_bounds(subtree->bvh));
    bounds = aabb_widen(bounds, vec3_splat(plaza_radius_overhang(subtree->largest_radius, transform)));
    return slot->group->motion ? plaza_motion_envelope(slot->group->motion, bounds) : bounds;
}

static plaza_slot *owner_of(plaza_world *world, const plaza_slot *slot) {
    return slot->collider.owner ? &world->slots[(uint32_t)slot->collider.owner] : NULL;
}

static void note_radius(plaza_subtree *subtree, const plaza_slot *member) {
    if (member->shape->radius == 0) return;
    float radius = member->shape->radius * plaza_transform_max_scale(&member->collider.transform);
    subtree->largest_radius = PLAZA_MAX(subtree->largest_radius, radius);
}

static void refit_group(plaza_world *world, const plaza_slot *slot, plaza_tree_kind kind) {
    if (slot->group->subtrees[kind].count == 0) return;
    plaza_bvh_move(world->trees[kind], (uint32_t)slot->id, group_bounds(slot, kind));
}

static bool mark_disturbed(void *context, const uint32_t *bodies, uint32_t count) {
    uint64_t *disturbed = context;
    for (uint32_t i = 0; i < count; i++) plaza_bit_set(disturbed, bodies[i]);
    return true;
}

void plaza_world_disturb(plaza_world *world, const plaza_slot *slot) {
    if (!world->bodies || slot->collider.flags & PLAZA_COLLIDER_TRIGGER) return;
    if (slot->collider.owner) slot = owner_of(world, slot);
    if (slot->group && slot->group->subtrees[PLAZA_SOLID_TREE].count == 0) return;
    plaza_aabb bounds = slot->group ? group_bounds(slot, PLAZA_SOLID_TREE) : bounds_of(slot);
    plaza_bvh_overlap(world->bodies->bvh, bounds, mark_disturbed, world->bodies->disturbed);
}

static void refit(plaza_world *world, plaza_slot *slot) {
    plaza_slot *owner = owner_of(world, slot);
    plaza_tree_kind kind = plaza_slot_tree_kind(slot);
    slot->collider.revision++;
    if (slot->group) {
        refit_group(world, slot, PLAZA_SOLID_TREE);
        refit_group(world, slot, PLAZA_TRIGGER_TREE);
    } else if (owner) {
        note_radius(&owner->group->subtrees[kind], slot);
        plaza_bvh_move(owner->group->subtrees[kind].bvh, slot->proxy, bounds_of(slot));
        refit_group(world, owner, kind);
    } else {
        plaza_bvh_move(world->trees[kind], (uint32_t)slot->id, bounds_of(slot));
    }
    plaza_world_disturb(world, slot);
}

static bool make_room_in(plaza_world *world, plaza_subtree *subtree) {
    if (subtree->count < subtree->capacity) return true;
    uint32_t capacity = PLAZA_MAX(2 * subtree->capacity, 8);
    uint32_t *members = plaza_alloc(&world->allocator, capacity, sizeof *members);
    plaza_bvh *bvh = members ? plaza_bvh_create(&world->allocator, capacity) : NULL;
    if (!bvh) {
        plaza_free(&world->allocator, members);
        return false;
    }
    for (uint32_t i = 0; i < subtree->count; i++) {
        members[i] = subtree->members[i];
        plaza_bvh_insert(bvh, i, bounds_of(&world->slots[members[i]]));
    }
    plaza_bvh_destroy(subtree->bvh);
    plaza_free(&world->allocator, subtree->members);
    subtree->bvh = bvh;
    subtree->members = members;
    subtree->capacity = capacity;
    return true;
}

static void set_member(plaza_subtree *subtree, plaza_slot *member, uint32_t proxy) {
    member->proxy = proxy;
    subtree->members[proxy] = (uint32_t)member->id;
    plaza_bvh_insert(subtree->bvh, proxy, bounds_of(member));
}

static void join_group(plaza_world *world, plaza_slot *owner, plaza_slot *member) {
    plaza_tree_kind kind = plaza_slot_tree_kind(member);
    plaza_subtree *subtree = &owner->group->subtrees[kind];
    note_radius(subtree, member);
    set_member(subtree, member, subtree->count++);
    (subtree->count == 1 ? plaza_bvh_insert : plaza_bvh_move)(world->trees[kind], (uint32_t)owner->id,
                                                              group_bounds(owner, kind));
}

static void leave_group(plaza_world *world, const plaza_slot *owner, const plaza_slot *member) {
    plaza_tree_kind kind = plaza_slot_tree_kind(member);
    plaza_subtree *subtree = &owner->group->subtrees[kind];
    uint32_t last = --subtree->count;
    plaza_bvh_remove(subtree->bvh, member->proxy);
    if (member->proxy != last) {
        plaza_bvh_remove(subtree->bvh, last);
        set_member(subtree, &world->slots[subtree->members[last]], member->proxy);
    }
    if (last == 0) plaza_bvh_remove(world->trees[kind], (uint32_t)owner->id);
}

static void remove_members(plaza_world *world, const plaza_slot *owner) {
    for (size_t kind = 0; kind < PLAZA_TREE_KINDS; kind++) {
        const plaza_subtree *subtree = &owner->group->subtrees[kind];
        if (subtree->count) plaza_bvh_remove(world->trees[kind], (uint32_t)owner->id);
        for (uint32_t i = 0; i < subtree->count; i++) vacate(world, &world->slots[subtree->members[i]]);
    }
}

/* ---- Changes */

static plaza_status check_transform(const plaza_transform *transform, plaza_error *error) {
    if (plaza_transform_is_sound(transform)) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the transform is not finite, is vast, or flattens what it places");
}

static plaza_status check_room(const plaza_world *world, plaza_error *error) {
    if (world->free_count || world->used < world->capacity) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the world is full: it was created for %u colliders", world->capacity);
}

static plaza_status look_up(plaza_world *world, plaza_collider_id id, plaza_slot **slot, plaza_error *error) {
    if (!plaza_world_find(world, id)) {
        return PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "the world has no collider or group %#llx",
                          (unsigned long long)id);
    }
    *slot = &world->slots[(uint32_t)id];
    if (!(*slot)->body) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_STATE, "%#llx is a body, which only the plaza_body functions change",
                      (unsigned long long)id);
}

static plaza_status look_up_group(plaza_world *world, plaza_collider_id id, plaza_slot **slot, plaza_error *error) {
    plaza_status status = look_up(world, id, slot, error);
    if (status != PLAZA_OK || (*slot)->group) return status;
    return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "%#llx is a collider, not a group", (unsigned long long)id);
}

static plaza_slot *occupy(plaza_world *world, plaza_collider collider) {
    uint32_t index = world->free_count ? world->first_free : world->used++;
    plaza_slot *slot = &world->slots[index];
    if (world->free_count) {
        world->free_count--;
        world->first_free = slot->proxy;
    }
    if (++slot->generation == 0) slot->generation = 1;
    slot->id = (uint64_t)slot->generation << 32 | index;
    slot->collider = collider;
    slot->collider.revision = 1;
    return slot;
}

plaza_status plaza_world_add(plaza_world *world, plaza_shape *shape, const plaza_collider *collider, uint32_t size,
                             plaza_collider_id *id, plaza_error *error) {
    plaza_collider whole;
    plaza_copy_struct(&whole, sizeof whole, collider, size);
    if (!shape || whole.layer > 31 || whole.part > 31 || whole.flags & ~(uint32_t)KNOWN_FLAGS) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                          "a collider needs a shape, known flags, and a layer and a part below 32");
    }
    plaza_slot *owner = NULL;
    plaza_status status = check_transform(&whole.transform, error);
    if (status == PLAZA_OK) status = check_room(world, error);
    if (status == PLAZA_OK && whole.owner) status = look_up_group(world, whole.owner, &owner, error);
    if (status != PLAZA_OK) return status;
    plaza_tree_kind kind = whole.flags & PLAZA_COLLIDER_TRIGGER ? PLAZA_TRIGGER_TREE : PLAZA_SOLID_TREE;
    if (owner && !make_room_in(world, &owner->group->subtrees[kind])) return PLAZA_OUT_OF_MEMORY(error);

    plaza_slot *slot = occupy(world, whole);
    slot->shape = plaza_shape_retain(shape);
    if (owner) {
        join_group(world, owner, slot);
    } else {
        plaza_bvh_insert(world->trees[kind], (uint32_t)slot->id, bounds_of(slot));
    }
    plaza_world_disturb(world, slot);
    if (id) *id = slot->id;
    return PLAZA_OK;
}

plaza_status plaza_world_add_group(plaza_world *world, const plaza_transform *transform, plaza_collider_id *id,
                                   plaza_error *error) {
    plaza_status status = check_transform(transform, error);
    if (status == PLAZA_OK) status = check_room(world, error);
    if (status != PLAZA_OK) return status;
    plaza_group *group = plaza_alloc(&world->allocator, 1, sizeof *group);
    if (!group) return PLAZA_OUT_OF_MEMORY(error);
    plaza_slot *slot = occupy(world, (plaza_collider){.transform = *transform, .flags = PLAZA_COLLIDER_KINEMATIC});
    slot->group = group;
    *id = slot->id;
    return PLAZA_OK;
}

plaza_status plaza_world_remove(plaza_world *world, plaza_collider_id id, plaza_error *error) {
    plaza_slot *slot;
    plaza_status status = look_up(world, id, &slot, error);
    if (status != PLAZA_OK) return status;
    plaza_world_disturb(world, slot);
    if (slot->collider.owner) {
        leave_group(world, owner_of(world, slot), slot);
    } else if (slot->group) {
        remove_members(world, slot);
    } else {
        plaza_bvh_remove(world->trees[plaza_slot_tree_kind(slot)], (uint32_t)id);
    }
    vacate(world, slot);
    world->invalidations++;
    return PLAZA_OK;
}

plaza_status plaza_world_move(plaza_world *world, plaza_collider_id id, const plaza_transform *transform,
                              plaza_error *error) {
    plaza_slot *slot;
    plaza_status status = look_up(world, id, &slot, error);
    if (status == PLAZA_OK) status = check_transform(transform, error);
    if (status != PLAZA_OK) return status;
    plaza_world_disturb(world, slot);
    slot->collider.transform = *transform;
    refit(world, slot);
    return PLAZA_OK;
}

plaza_status plaza_world_teleport(plaza_world *world, plaza_collider_id id, const plaza_transform *transform,
                                  plaza_error *error) {
    plaza_status status = plaza_world_move(world, id, transform, error);
    if (status == PLAZA_OK) world->slots[(uint32_t)id].teleports++;
    return status;
}

plaza_status plaza_world_set_shape(plaza_world *world, plaza_collider_id id, plaza_shape *shape, plaza_error *error) {
    plaza_slot *slot;
    plaza_status status = look_up(world, id, &slot, error);
    if (status != PLAZA_OK) return status;
    if (!shape || slot->group) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the shape is NULL, or the id is a group's");
    }
    plaza_world_disturb(world, slot);
    plaza_shape *former = slot->shape;
    slot->shape = plaza_shape_retain(shape);
    plaza_shape_release(former);
    world->invalidations += !plaza_shape_is_convex(shape); /* A collider that is not convex cannot be a visitor. */
    refit(world, slot);
    return PLAZA_OK;
}

plaza_status plaza_world_set_enabled(plaza_world *world, plaza_collider_id id, int32_t enabled, plaza_error *error) {
    plaza_slot *slot;
    plaza_status status = look_up(world, id, &slot, error);
    if (status != PLAZA_OK || !(slot->collider.flags & PLAZA_COLLIDER_DISABLED) == (enabled != 0)) return status;
    slot->collider.flags ^= PLAZA_COLLIDER_DISABLED;
    slot->collider.revision++;
    slot->disablings += !enabled;
    world->invalidations += !enabled;
    plaza_world_disturb(world, slot);
    return PLAZA_OK;
}

plaza_status plaza_world_set_motion(plaza_world *world, plaza_collider_id group, plaza_vec3 pivot,
                                    const plaza_keyframe *keyframes, uint32_t count, plaza_error *error) {
    return plaza_world_set_axle_motion(world, group, plaza_upright_axle(pivot), keyframes, count, error);
}

void plaza_world_schedule(plaza_world *world, plaza_collider_id group, const plaza_schedule *schedule) {
    plaza_slot *slot;
    if (look_up_group(world, group, &slot, NULL) == PLAZA_OK) slot->group->motion->schedule = *schedule;
}

plaza_status plaza_world_set_axle_motion(plaza_world *world, plaza_collider_id group, plaza_axle axle,
                                         const plaza_keyframe *keyframes, uint32_t count, plaza_error *error) {
    plaza_slot *slot;
    plaza_motion *motion = NULL;
    plaza_status status = look_up_group(world, group, &slot, error);
    if (status == PLAZA_OK && count) {
        status = plaza_motion_create(axle, keyframes, count, &world->allocator, &motion, error);
    }
    if (status != PLAZA_OK) return status;
    plaza_world_disturb(world, slot);
    set_group_motion(world, slot, motion);
    slot->teleports++; /* The group jumps to wherever the new motion has it. */
    refit(world, slot);
    return PLAZA_OK;
}

void plaza_world_optimize(plaza_world *world) {
    for (plaza_tree_kind kind = 0; kind < PLAZA_TREE_KINDS; kind++) {
        for (plaza_slot *slot = world->slots; slot < world->slots + world->used; slot++) {
            if (!slot->group || slot->group->subtrees[kind].count == 0) continue;
            plaza_bvh_rebuild(slot->group->subtrees[kind].bvh);
            refit_group(world, slot, kind);
        }
        plaza_bvh_rebuild(world->trees[kind]);
    }
}

/* ---- Bodies */

plaza_slot *plaza_world_add_body(plaza_world *world, plaza_shape *shape, uint32_t body) {
    plaza_slot *slot =
        occupy(world, (plaza_collider){.transform = transform_identity(), .flags = PLAZA_COLLIDER_DISABLED});
    slot->shape = plaza_shape_retain(shape);
    slot->body = body + 1;
    world->bodies->proxies[body] = (plaza_body_proxy){.slot = (uint32_t)slot->id};
    return slot;
}

void plaza_world_remove_body(plaza_world *world, plaza_slot *slot) {
    vacate(world, slot);
    world->invalidations++;
}

static bool is_in_solid_tree(const plaza_slot *body) {
    return !(body->collider.flags & (PLAZA_COLLIDER_DISABLED | PLAZA_COLLIDER_DYNAMIC));
}

void plaza_world_update_body(plaza_world *world, plaza_slot *slot, uint32_t flags, const plaza_transform *transform) {
    plaza_bvh *tree = world->trees[PLAZA_SOLID_TREE];
    bool was_in = is_in_solid_tree(slot), disables = flags & ~slot->collider.flags & PLAZA_COLLIDER_DISABLED;
    if (was_in) plaza_world_disturb(world, slot);
    slot->collider.flags = flags;
    slot->collider.transform = *transform;
    slot->collider.revision++;
    slot->disablings += disables;
    world->invalidations += disables;
    if (is_in_solid_tree(slot)) {
        (was_in ? plaza_bvh_move : plaza_bvh_insert)(tree, (uint32_t)slot->id, bounds_of(slot));
        plaza_world_disturb(world, slot);
    } else if (was_in) {
        plaza_bvh_remove(tree, (uint32_t)slot->id);
    }
}

/* ---- Reading */

int32_t plaza_world_get(const plaza_world *world, plaza_collider_id id, plaza_collider *collider, uint32_t size) {
    const plaza_slot *slot = plaza_world_find(world, id);
    if (slot) plaza_copy_struct(collider, size, &slot->collider, sizeof slot->collider);
    return slot != NULL;
}

plaza_transform plaza_world_transform(const plaza_world *world, const plaza_slot *slot, int64_t time_us) {
    const plaza_slot *owner = plaza_world_owner(world, slot);
    if (owner) {
        plaza_transform outer = plaza_world_transform(world, owner, time_us);
        return transform_compose(&outer, &slot->collider.transform);
    }
    if (!slot->group || !slot->group->motion) return slot->collider.transform;
    plaza_drift drift = plaza_motion_at(slot->group->motion, time_us);
    return plaza_drift_transform(&drift, &slot->collider.transform);
}

int32_t plaza_world_locate(const plaza_world *world, plaza_collider_id id, int64_t time_us,
                           plaza_transform *transform) {
    const plaza_slot *slot = plaza_world_find(world, id);
    if (slot) *transform = plaza_world_transform(world, slot, time_us);
    return slot != NULL;
}
