/* The broad phase of every query: from the world's tree, through groups, compounds and meshes, to convex pieces. */
#ifndef PLAZA_SEARCH_H
#define PLAZA_SEARCH_H

#include "sim/collision/world.h"

/* The colliders that a query is about. */
typedef struct plaza_scope {
    const plaza_world *world;
    plaza_filter filter;
    plaza_collider_id also_except;
    bool (*admits)(const void *context, uint64_t user); /* A further filter, by a collider's `user`. May be NULL. */
    const void *context;
} plaza_scope;

typedef struct plaza_search plaza_search;

/* The pieces of one collider come one after another. */
struct plaza_search {
    void (*visit)(plaza_search *search, const plaza_convex *piece);
    /* If not 0, the sweep goes back this far in time, and is taken relative to each group that has a motion. */
    int64_t rewind_us;
    /* The collider whose piece is being visited. */
    const plaza_slot *slot;
    uint32_t piece;
    /* A visit may lower the fraction of the sweep that still matters; below 0 ends the search. */
    float reach;
    /* A visit may set this to skip the rest of the present collider. */
    bool settled;
};

/* Visits the pieces that `bounds` may touch as it moves by `delta`, which may be zero. */
void plaza_search_run(plaza_search *search, const plaza_scope *scope, plaza_aabb bounds, plaza_vec3 delta);

/* Visits the pieces of one collider that `bounds` may touch. The collider is in no group, and may be disabled. */
void plaza_search_collider(plaza_search *search, const plaza_world *world, const plaza_slot *slot, plaza_aabb bounds);

/* The exact phase. These are the public queries, for any convex shape. */
bool plaza_scope_cast(const plaza_scope *scope, const plaza_convex *shape, plaza_vec3 delta, plaza_hit *hit);
bool plaza_scope_cast_any(const plaza_scope *scope, const plaza_convex *shape, plaza_vec3 delta);
uint32_t plaza_scope_overlap(const plaza_scope *scope, const plaza_convex *shape, plaza_collider_id *colliders,
                             uint32_t capacity);

static inline plaza_hit plaza_search_hit(const plaza_search *search, const plaza_touch *touch, double distance) {
    return (plaza_hit){search->slot->id,         search->slot->collider.user,
                       dvec_round(touch->point), dvec_round(touch->normal),
                       (float)distance,          search->piece};
}

#endif
