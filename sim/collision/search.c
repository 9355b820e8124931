#include "sim/collision/search.h"

#include "sim/base/bit_ops.h"

/* The swept box that is searched, in the world's coordinates. */
typedef struct region {
    plaza_search *search;
    const plaza_scope *scope;
    plaza_vec3 center, half, delta;
    plaza_tree_kind kind;
} region;

/* One tree on the way down. It belongs to the world, a group or a shape. */
typedef struct level {
    const region *region;
    void (*enter)(const struct level *level, uint32_t proxy);
    const plaza_transform *transform; /* From the tree's coordinates to the world's. */
    const plaza_subtree *subtree;
    const plaza_shape *shape;
} level;

static float sweep_proxy(void *context, uint32_t proxy) {
    const level *tree = context;
    const plaza_search *search = tree->region->search;
    tree->enter(tree, proxy);
    return tree->shape && search->settled ? -1 : search->reach;
}

static bool overlap_proxies(void *context, const uint32_t *proxies, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (sweep_proxy(context, proxies[i]) < 0) return false;
    }
    return true;
}

static void walk(level *tree, const plaza_bvh *bvh, plaza_aabb bounds, plaza_vec3 delta) {
    if (vec3_equal(delta, vec3(0, 0, 0))) {
        plaza_bvh_overlap(bvh, bounds, overlap_proxies, tree);
    } else {
        plaza_bvh_sweep(bvh, bounds, delta, sweep_proxy, tree);
    }
}

static void walk_placed(level *tree, const plaza_bvh *bvh, float largest_radius) {
    const region *area = tree->region;
    plaza_transform inverse = plaza_transform_invert_axes(tree->transform);
    plaza_vec3 offset = vec3_sub(area->center, tree->transform->position), rounding = vec3_abs(offset);
    float margin =
        plaza_radius_overhang(largest_radius, tree->transform) + 1e-6F * (rounding.x + rounding.y + rounding.z);
    plaza_vec3 half = transform_extent(&inverse, vec3_add(area->half, vec3_splat(margin)));
    walk(tree, bvh, aabb_around(transform_vector(&inverse, offset), half), transform_vector(&inverse, area->delta));
}

static const plaza_body_proxy *body_of(const plaza_world *world, const plaza_slot *slot) {
    return slot->body ? &world->bodies->proxies[slot->body - 1] : NULL;
}

static void enter_shape(const region *area, const plaza_shape *shape, const plaza_transform *transform);

static void enter_triangle(const level *tree, uint32_t proxy) {
    plaza_search *search = tree->region->search;
    plaza_convex triangle;
    if (tree->shape == search->slot->shape) search->piece = proxy;
    if (plaza_shape_place_triangle(tree->shape, proxy, tree->transform, &triangle)) search->visit(search, &triangle);
}

static void enter_child(const level *tree, uint32_t proxy) {
    plaza_search *search = tree->region->search;
    if (tree->shape == search->slot->shape) {
        const plaza_body_proxy *body = body_of(tree->region->scope->world, search->slot);
        if (body && body->children && !plaza_bit_get(body->children, proxy)) return;
        search->piece = proxy;
    }
    plaza_transform transform = transform_compose(tree->transform, &tree->shape->transforms[proxy]);
    enter_shape(tree->region, tree->shape->children[proxy], &transform);
}

static void enter_shape(const region *area, const plaza_shape *shape, const plaza_transform *transform) {
    if (plaza_shape_is_convex(shape)) {
        plaza_convex piece = plaza_shape_place(shape, transform);
        area->search->visit(area->search, &piece);
        return;
    }
    level tree = {area, shape->kind == PLAZA_MESH ? enter_triangle : enter_child, transform, .shape = shape};
    walk_placed(&tree, shape->bvh, shape->radius);
}

static bool is_present(const plaza_scope *scope, const plaza_slot *slot) {
    const plaza_filter *filter = &scope->filter;
    uint32_t skipping = plaza_slot_is_kinematic(slot) ? PLAZA_SKIP_KINEMATIC : PLAZA_SKIP_STATIC;
    if (slot->collider.flags & PLAZA_COLLIDER_DYNAMIC) {
        if (body_of(scope->world, slot)->is_hidden) return false;
        skipping |= PLAZA_SKIP_DYNAMIC;
    }
    return !(slot->collider.flags & PLAZA_COLLIDER_DISABLED) && slot->id != filter->except &&
           slot->id != scope->also_except && !(filter->flags & skipping);
}

static bool is_wanted(const plaza_scope *scope, const plaza_slot *slot) {
    const plaza_filter *filter = &scope->filter;
    const plaza_collider *collider = &slot->collider;
    return is_present(scope, slot) && (!filter->layers || filter->layers >> collider->layer & 1) &&
           (!filter->parts || filter->parts >> collider->part & 1) &&
           (!scope->admits || scope->admits(scope->context, collider->user));
}

static void enter_collider(const region *area, const plaza_slot *slot, const plaza_transform *transform) {
    area->search->slot = slot;
    area->search->piece = 0;
    area->search->settled = false;
    enter_shape(area, slot->shape, transform);
}

static void enter_member(const level *tree, uint32_t proxy) {
    const plaza_scope *scope = tree->region->scope;
    const plaza_slot *slot = &scope->world->slots[tree->subtree->members[proxy]];
    if (!is_wanted(scope, slot)) return;
    plaza_transform transform = transform_compose(tree->transform, &slot->collider.transform);
    enter_collider(tree->region, slot, &transform);
}

/* The region relative to something that has this motion. */
static region relative_to(const plaza_motion *motion, region area) {
    if (!motion || !area.search->rewind_us) return area;
    int64_t now_us = area.scope->filter.time_us;
    plaza_vec3 end =
        plaza_motion_carry(motion, vec3_add(area.center, area.delta), now_us - area.search->rewind_us, now_us);
    area.delta = vec3_sub(end, area.center);
    return area;
}

static void enter_slot(const level *tree, uint32_t proxy) {
    const plaza_scope *scope = tree->region->scope;
    const plaza_slot *slot = &scope->world->slots[proxy];
    if (slot->shape ? !is_wanted(scope, slot) : !is_present(scope, slot)) return;
    plaza_transform transform = plaza_world_transform(scope->world, slot, scope->filter.time_us);
    if (slot->shape) {
        enter_collider(tree->region, slot, &transform);
        return;
    }
    const plaza_subtree *subtree = &slot->group->subtrees[tree->region->kind];
    region area = relative_to(slot->group->motion, *tree->region);
    level members = {&area, enter_member, &transform, .subtree = subtree};
    walk_placed(&members, subtree->bvh, subtree->largest_radius);
}

static void enter_body(const level *tree, uint32_t proxy) {
    enter_slot(tree, tree->region->scope->world->bodies->proxies[proxy].slot);
}

static void enter_only(const region *whole) {
    const plaza_scope *scope = whole->scope;
    const plaza_slot *only = plaza_world_find(scope->world, scope->filter.only);
    if (!only ||
        (only->shape ? plaza_slot_tree_kind(only) != whole->kind : !only->group->subtrees[whole->kind].count)) {
        return;
    }
    const plaza_slot *owner = plaza_world_owner(scope->world, only);
    if (owner && !is_present(scope, owner)) return;
    region area = relative_to(plaza_world_motion(scope->world, only), *whole);
    enter_slot(&(level){.region = &area}, (uint32_t)only->id);
}

static void search_tree(region *area, plaza_tree_kind kind) {
    area->kind = kind;
    if (area->scope->filter.only) {
        enter_only(area);
        return;
    }
    level top = {.region = area, .enter = enter_slot};
    const plaza_world *world = area->scope->world;
    plaza_aabb bounds = aabb_around(area->center, area->half);
    walk(&top, world->trees[kind], bounds, area->delta);
    if (kind != PLAZA_SOLID_TREE || !world->bodies || area->search->reach < 0) return;
    top.enter = enter_body;
    if (!(area->scope->filter.flags & PLAZA_SKIP_DYNAMIC)) walk(&top, world->bodies->bvh, bounds, area->delta);
}

static region begin_search(plaza_search *search, const plaza_scope *scope, plaza_aabb bounds, plaza_vec3 delta) {
    /* The trees hold floats, and the exact tests doubles. The margin covers the rounding between the two. */
    plaza_vec3 center = aabb_center(bounds), far = vec3_add(vec3_abs(center), vec3_abs(delta));
    plaza_vec3 margin = vec3_splat(1e-4F + 4e-7F * (far.x + far.y + far.z));
    search->reach = 1;
    return (region){search, scope, center, vec3_add_scaled(margin, aabb_size(bounds), 0.500001F), .delta = delta};
}

void plaza_search_collider(plaza_search *search, const plaza_world *world, const plaza_slot *slot, plaza_aabb bounds) {
    const plaza_scope scope = {.world = world};
    region area = begin_search(search, &scope, bounds, vec3(0, 0, 0));
    enter_collider(&area, slot, &slot->collider.transform);
}

void plaza_search_run(plaza_search *search, const plaza_scope *scope, plaza_aabb bounds, plaza_vec3 delta) {
    region area = begin_search(search, scope, bounds, delta);
    if (!(scope->filter.flags & PLAZA_SKIP_SOLIDS)) search_tree(&area, PLAZA_SOLID_TREE);
    if (scope->filter.flags & PLAZA_FIND_TRIGGERS && search->reach >= 0) search_tree(&area, PLAZA_TRIGGER_TREE);
}
