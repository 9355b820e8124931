/* The exact phase of the public queries. Each query extends a search with what it has found so far. */
#include <assert.h>

#include "sim/collision/search.h"

static_assert(sizeof(plaza_probe) == 52 && sizeof(plaza_filter) == 48 && sizeof(plaza_hit) == 48,
              "bindings depend on these layouts");

#define FARTHEST 1e9F
#define LONGEST_CAST 1e6

plaza_probe plaza_probe_point(plaza_vec3 point) {
    return (plaza_probe){.center = point};
}

plaza_probe plaza_probe_sphere(plaza_vec3 center, float radius) {
    return (plaza_probe){.center = center, .radius = radius};
}

plaza_probe plaza_probe_capsule(plaza_vec3 cap_center, plaza_vec3 other_cap_center, float radius) {
    plaza_vec3 half = vec3_scale(vec3_sub(other_cap_center, cap_center), 0.5F);
    return (plaza_probe){vec3_add(cap_center, half), {half}, radius};
}

plaza_probe plaza_probe_box(plaza_vec3 center, plaza_quat rotation, plaza_vec3 size) {
    plaza_transform box = plaza_transform_make(center, rotation, vec3_scale(size, 0.5F));
    return (plaza_probe){center, {box.x, box.y, box.z}, 0};
}

static plaza_scope scope_of(const plaza_world *world, const plaza_filter *filter) {
    return (plaza_scope){.world = world, .filter = filter ? *filter : (plaza_filter){0}};
}

/* ---- The best hit on each collider, in order */

typedef struct ranking {
    plaza_hit *hits;
    uint32_t capacity, count;
    bool largest_first;
    /* The best hit so far on the collider that is being searched. Its collider is 0 if there is none. */
    plaza_hit pending;
} ranking;

/* Ties go by id, so that the shape of the tree does not show in the results. */
static bool outranks(const ranking *list, const plaza_hit *a, const plaza_hit *b) {
    if (a->distance != b->distance) return (a->distance > b->distance) == list->largest_first;
    return a->collider != b->collider ? a->collider < b->collider : a->piece < b->piece;
}

static uint32_t close_ranking(ranking *list) {
    if (list->pending.collider == 0) return list->count;
    uint32_t at = PLAZA_MIN(list->count, list->capacity);
    for (; at > 0 && outranks(list, &list->pending, &list->hits[at - 1]); at--) {
        if (at < list->capacity) list->hits[at] = list->hits[at - 1];
    }
    if (at < list->capacity) list->hits[at] = list->pending;
    list->pending.collider = 0;
    return ++list->count;
}

static void rank(ranking *list, plaza_hit hit) {
    if (hit.collider != list->pending.collider) close_ranking(list);
    if (list->pending.collider == 0 || outranks(list, &hit, &list->pending)) list->pending = hit;
}

/* ---- Casts */

typedef enum cast_mode { CAST_CLOSEST, CAST_ANY, CAST_ALL } cast_mode;

typedef struct cast_search {
    plaza_search search;
    plaza_sweep cast;
    cast_mode mode;
    ranking found;
} cast_search;

static void cast_at(plaza_search *search, const plaza_convex *piece) {
    cast_search *self = (cast_search *)search;
    plaza_touch touch;
    double fraction = plaza_convex_cast(&self->cast, piece, search->reach, &touch);
    if (fraction < 0) return;
    rank(&self->found, plaza_search_hit(search, &touch, fraction * dvec_length(self->cast.delta)));
    if (self->mode == CAST_ANY) search->reach = -1;
    if (self->mode == CAST_CLOSEST) search->reach = fminf((float)fraction * 1.000001F, search->reach);
}

static uint32_t cast(const plaza_scope *scope, const plaza_convex *shape, plaza_vec3 delta, cast_mode mode,
                     plaza_hit *hits, uint32_t capacity) {
    double length = dvec_length(dvec_from(delta));
    if (!(length > 0 && isfinite(length))) return 0;
    if (length > LONGEST_CAST) delta = dvec_round(dvec_scale(dvec_from(delta), LONGEST_CAST / length));
    cast_search self = {.search.visit = cast_at,
                        .cast = {shape, dvec_from(delta), scope->filter.flags & PLAZA_FIND_START_OVERLAPS},
                        .mode = mode,
                        .found = {.hits = hits, .capacity = capacity}};
    plaza_search_run(&self.search, scope, plaza_convex_bounds(shape), delta);
    return close_ranking(&self.found);
}

bool plaza_scope_cast(const plaza_scope *scope, const plaza_convex *shape, plaza_vec3 delta, plaza_hit *hit) {
    return cast(scope, shape, delta, CAST_CLOSEST, hit, 1) > 0;
}

bool plaza_scope_cast_any(const plaza_scope *scope, const plaza_convex *shape, plaza_vec3 delta) {
    return cast(scope, shape, delta, CAST_ANY, NULL, 0) > 0;
}

static uint32_t cast_probe(const plaza_world *world, const plaza_probe *probe, plaza_vec3 delta,
                           const plaza_filter *filter, cast_mode mode, plaza_hit *hits, uint32_t capacity) {
    plaza_scope scope = scope_of(world, filter);
    plaza_convex shape;
    return plaza_convex_from_probe(probe, &shape) ? cast(&scope, &shape, delta, mode, hits, capacity) : 0;
}

int32_t plaza_world_cast(const plaza_world *world, const plaza_probe *probe, plaza_vec3 delta,
                         const plaza_filter *filter, plaza_hit *hit) {
    return cast_probe(world, probe, delta, filter, CAST_CLOSEST, hit, hit != NULL) > 0;
}

int32_t plaza_world_cast_any(const plaza_world *world, const plaza_probe *probe, plaza_vec3 delta,
                             const plaza_filter *filter) {
    return cast_probe(world, probe, delta, filter, CAST_ANY, NULL, 0) > 0;
}

uint32_t plaza_world_cast_all(const plaza_world *world, const plaza_probe *probe, plaza_vec3 delta,
                              const plaza_filter *filter, plaza_hit *hits, uint32_t capacity) {
    return cast_probe(world, probe, delta, filter, CAST_ALL, hits, capacity);
}

/* ---- Overlaps */

typedef struct overlap_search {
    plaza_search search;
    const plaza_convex *shape;
    plaza_collider_id *colliders;
    uint32_t capacity, count;
} overlap_search;

static void overlap_with(plaza_search *search, const plaza_convex *piece) {
    overlap_search *self = (overlap_search *)search;
    if (!plaza_convex_overlap(self->shape, piece)) return;
    if (self->count < self->capacity) self->colliders[self->count] = search->slot->id;
    self->count++;
    search->settled = true;
}

uint32_t plaza_scope_overlap(const plaza_scope *scope, const plaza_convex *shape, plaza_collider_id *colliders,
                             uint32_t capacity) {
    overlap_search self = {.search.visit = overlap_with, .shape = shape, .capacity = capacity};
    self.colliders = colliders;
    plaza_search_run(&self.search, scope, plaza_convex_bounds(shape), vec3(0, 0, 0));
    return self.count;
}

uint32_t plaza_world_overlap(const plaza_world *world, const plaza_probe *probe, const plaza_filter *filter,
                             plaza_collider_id *colliders, uint32_t capacity) {
    plaza_scope scope = scope_of(world, filter);
    plaza_convex shape;
    return plaza_convex_from_probe(probe, &shape) ? plaza_scope_overlap(&scope, &shape, colliders, capacity) : 0;
}

/* ---- Depths and distances */

typedef struct gap_search {
    plaza_search search;
    plaza_convex shape;
    double within;
    ranking found;
} gap_search;

static void measure_depth(plaza_search *search, const plaza_convex *piece) {
    gap_search *self = (gap_search *)search;
    plaza_touch touch;
    if (plaza_convex_gap(&self->shape, piece, 0, &touch) && touch.gap < 0) {
        rank(&self->found, plaza_search_hit(search, &touch, -touch.gap));
    }
}

uint32_t plaza_world_penetration(const plaza_world *world, const plaza_probe *probe, const plaza_filter *filter,
                                 plaza_hit *hits, uint32_t capacity) {
    plaza_scope scope = scope_of(world, filter);
    gap_search self = {.search.visit = measure_depth, .found = {hits, capacity, .largest_first = true}};
    if (!plaza_convex_from_probe(probe, &self.shape)) return 0;
    plaza_search_run(&self.search, &scope, plaza_convex_bounds(&self.shape), vec3(0, 0, 0));
    return close_ranking(&self.found);
}

static void measure_distance(plaza_search *search, const plaza_convex *piece) {
    gap_search *self = (gap_search *)search;
    plaza_touch touch;
    if (!plaza_convex_gap(&self->shape, piece, self->within, &touch)) return;
    if (touch.gap < 0) touch = (plaza_touch){0, touch.normal, self->shape.center};
    self->within = fmin(touch.gap * 1.000001, self->within);
    rank(&self->found, plaza_search_hit(search, &touch, touch.gap));
}

/* Looks within a box that grows until something is found, so the cost follows the distance and not the limit. */
int32_t plaza_world_closest_point(const plaza_world *world, plaza_vec3 point, float max_distance,
                                  const plaza_filter *filter, plaza_hit *hit) {
    plaza_scope scope = scope_of(world, filter);
    gap_search self = {.search.visit = measure_distance, .found = {.hits = hit, .capacity = hit != NULL}};
    if (!(max_distance >= 0) || !plaza_convex_from_probe(&(plaza_probe){.center = point}, &self.shape)) return 0;
    max_distance = fminf(max_distance, FARTHEST);
    for (int round = 0;; round++) {
        float radius = fminf(ldexpf(0.25F, round), max_distance);
        self.within = radius;
        plaza_search_run(&self.search, &scope, aabb_around(point, vec3_splat(radius)), vec3(0, 0, 0));
        if (close_ranking(&self.found) || radius == max_distance) return self.found.count > 0;
    }
}
