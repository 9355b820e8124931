/* A world's memory, shared by its changes and its queries. */
#ifndef PLAZA_WORLD_INTERNAL_H
#define PLAZA_WORLD_INTERNAL_H

#include "sim/collision/motion.h"
#include "sim/collision/shape.h"

/* Solids and triggers lie in separate trees, so that a query for one kind costs nothing for the other. */
typedef enum plaza_tree_kind { PLAZA_SOLID_TREE, PLAZA_TRIGGER_TREE, PLAZA_TREE_KINDS } plaza_tree_kind;

/* A group's members of one kind, in the group's coordinates. */
typedef struct plaza_subtree {
    plaza_bvh *bvh;
    uint32_t *members; /* The slot of each proxy. */
    uint32_t count, capacity;
    float largest_radius; /* The largest that a member has ever had. */
} plaza_subtree;

typedef struct plaza_group {
    plaza_subtree subtrees[PLAZA_TREE_KINDS];
    plaza_motion *motion;
} plaza_group;

/* A collider or a group. The low 32 bits of its id are its index, and the high ones count the slot's occupants. */
typedef struct plaza_slot {
    plaza_collider_id id; /* 0 while it is free. */
    plaza_shape *shape;
    plaza_group *group;
    plaza_collider collider;
    uint32_t proxy; /* In its owner's tree. In a free slot, the next free one. */
    uint32_t generation, teleports, disablings;
} plaza_slot;

struct plaza_world {
    /* Each tree has the colliders of its kind that are in no group, and the groups with such members. A proxy is its
     * slot. */
    plaza_bvh *trees[PLAZA_TREE_KINDS];
    plaza_slot *slots;
    uint32_t capacity, used, free_count, first_free; /* Slots from `used` on have never been taken. */
    uint64_t invalidations; /* Counts removals and disablings, each of which may force exits from triggers. */
    plaza_allocator allocator;
};

/* NULL if the id is stale. */
static inline const plaza_slot *plaza_world_find(const plaza_world *world, plaza_collider_id id) {
    uint32_t index = (uint32_t)id;
    return id != 0 && index < world->used && world->slots[index].id == id ? &world->slots[index] : NULL;
}

static inline const plaza_slot *plaza_world_owner(const plaza_world *world, const plaza_slot *slot) {
    return slot->collider.owner ? &world->slots[(uint32_t)slot->collider.owner] : NULL;
}

static inline bool plaza_world_is_enabled(const plaza_world *world, const plaza_slot *slot) {
    const plaza_slot *owner = plaza_world_owner(world, slot);
    return !((slot->collider.flags | (owner ? owner->collider.flags : 0)) & PLAZA_COLLIDER_DISABLED);
}

/* Counts the teleports of a collider and its group. */
static inline uint32_t plaza_world_teleports(const plaza_world *world, const plaza_slot *slot) {
    const plaza_slot *owner = plaza_world_owner(world, slot);
    return slot->teleports + (owner ? owner->teleports : 0);
}

/* Counts the times that a collider and its group have been disabled. */
static inline uint32_t plaza_world_disablings(const plaza_world *world, const plaza_slot *slot) {
    const plaza_slot *owner = plaza_world_owner(world, slot);
    return slot->disablings + (owner ? owner->disablings : 0);
}

/* The motion of a collider's group, or NULL. */
static inline const plaza_motion *plaza_world_motion(const plaza_world *world, const plaza_slot *slot) {
    const plaza_slot *owner = plaza_world_owner(world, slot);
    return owner ? owner->group->motion : NULL;
}

/* Of a collider, not of a group. */
static inline plaza_tree_kind plaza_slot_tree_kind(const plaza_slot *slot) {
    return slot->collider.flags & PLAZA_COLLIDER_TRIGGER ? PLAZA_TRIGGER_TREE : PLAZA_SOLID_TREE;
}

static inline bool plaza_slot_is_kinematic(const plaza_slot *slot) {
    return slot->collider.owner || slot->collider.flags & PLAZA_COLLIDER_KINEMATIC;
}

plaza_transform plaza_world_transform(const plaza_world *world, const plaza_slot *slot, int64_t time_us);

#endif
