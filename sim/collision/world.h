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
    uint32_t previous, next; /* Among the groups that have a motion: slots, counted from 1. */
} plaza_group;

/* A collider or a group. The low 32 bits of its id are its index, and the high ones count the slot's occupants. */
typedef struct plaza_slot {
    plaza_collider_id id; /* 0 while it is free. */
    plaza_shape *shape;
    plaza_group *group;
    plaza_collider collider;
    uint32_t proxy; /* In its owner's tree. In a free slot, the next free one. */
    uint32_t generation, teleports, disablings;
    uint32_t body; /* The number of the body that it is, counted from 1, or 0. */
} plaza_slot;

/* What the world knows of a body. */
typedef struct plaza_body_proxy {
    uint32_t slot;
    bool is_hidden;           /* No query finds it. */
    const uint64_t *children; /* If not NULL, its compound has only the children whose bits are set here. */
} plaza_body_proxy;

/* Dynamic bodies have a tree of their own, so that their moves never make the level's tree rebuild. The dynamics owns
 * this memory, and keeps the tree up to date. The arrays and the tree's proxies go by a body's number from 0. */
typedef struct plaza_body_tree {
    plaza_bvh *bvh;
    plaza_body_proxy *proxies;
    uint64_t *disturbed; /* A bit for each dynamic body beside which a solid has changed. */
} plaza_body_tree;

struct plaza_world {
    /* Each tree has the colliders of its kind that are in no group, and the groups with such members. A proxy is its
     * slot. */
    plaza_bvh *trees[PLAZA_TREE_KINDS];
    plaza_body_tree *bodies; /* NULL unless the world has dynamics. */
    plaza_slot *slots;
    uint32_t first_moving;                           /* The first group that has a motion: a slot, counted from 1. */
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

/* As plaza_world_set_motion, about any axle. */
plaza_status plaza_world_set_axle_motion(plaza_world *world, plaza_collider_id group, plaza_axle axle,
                                         const plaza_keyframe *keyframes, uint32_t count, plaza_error *error);

/* The group must have a motion. */
void plaza_world_schedule(plaza_world *world, plaza_collider_id group, const plaza_schedule *schedule);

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

/* ---- For the dynamics. The public functions that change a collider refuse a body. */

/* The world must have room. The new collider is disabled, and in no tree. */
plaza_slot *plaza_world_add_body(plaza_world *world, plaza_shape *shape, uint32_t body);

/* The body must be disabled. */
void plaza_world_remove_body(plaza_world *world, plaza_slot *slot);

/* Gives a body its PLAZA_COLLIDER_* flags and its place. An enabled body that is not dynamic is in the solid tree. */
void plaza_world_update_body(plaza_world *world, plaza_slot *slot, uint32_t flags, const plaza_transform *transform);

/* Marks the dynamic bodies beside a collider or a group as disturbed, so that they look at their obstacles again. */
void plaza_world_disturb(plaza_world *world, const plaza_slot *slot);

#endif
