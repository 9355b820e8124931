#include "server/world/nearest.h"

#include <assert.h>
#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/quad.h"

enum {
    LEAF_SIZE = 48,
    MAX_SPATIAL_DEPTH = 40, /* Deeper nodes are halved by count, which bounds the depth. */
    MAX_DEPTH = MAX_SPATIAL_DEPTH + 32,
    GATHER_FACTOR = 2, /* A search narrows its reach when it has this many times what it wants. */
    /* Squared distances are sorted by their exponent and four bits of mantissa, from 2^-10 to 2^22 square metres. */
    BUCKET_SHIFT = 19,
    FIRST_BUCKET = (127 - 10) << 4,
    BUCKETS = 32 << 4,
};
static_assert(PLAZA_NEAREST_SCRATCH(1) == 2 * (GATHER_FACTOR + LEAF_SIZE), "a search fits its scratch");
#define EPSILON 0x1p-10F /* Added to every squared distance, so that none lies before the first bucket. */
#define HINT_MARGIN 1.25F

typedef struct point {
    float at[3];
    uint32_t id;
} point;

/* A leaf's points, four at a time. Unused lanes lie infinitely far away. */
typedef struct block {
    float at[3][4];
    uint32_t id[4];
} block;

typedef struct node {
    plaza_aabb bounds;
    uint32_t first; /* Of a leaf's blocks, or of an inner node's two children. */
    uint32_t count; /* 0 in an inner node. */
} node;

struct plaza_nearest {
    plaza_allocator allocator;
    point *points;
    node *nodes;
    block *blocks;
    uint32_t point_count, node_count, block_count;
};

plaza_nearest *plaza_nearest_create(const plaza_allocator *allocator, uint32_t capacity) {
    plaza_nearest *nearest = plaza_alloc(allocator, 1, sizeof *nearest);
    if (!nearest) return NULL;
    nearest->allocator = plaza_allocator_copy(allocator);
    nearest->points = plaza_alloc(allocator, capacity, sizeof *nearest->points);
    nearest->nodes = plaza_alloc(allocator, (size_t)capacity * 2, sizeof *nearest->nodes);
    nearest->blocks = plaza_alloc(allocator, capacity, sizeof *nearest->blocks);
    if (nearest->points && nearest->nodes && nearest->blocks) return nearest;
    plaza_nearest_destroy(nearest);
    return NULL;
}

void plaza_nearest_destroy(plaza_nearest *nearest) {
    if (!nearest) return;
    plaza_free(&nearest->allocator, nearest->points);
    plaza_free(&nearest->allocator, nearest->nodes);
    plaza_free(&nearest->allocator, nearest->blocks);
    plaza_free(&nearest->allocator, nearest);
}

void plaza_nearest_clear(plaza_nearest *nearest) {
    nearest->point_count = nearest->node_count = nearest->block_count = 0;
}

void plaza_nearest_add(plaza_nearest *nearest, uint32_t id, plaza_vec3 position) {
    nearest->points[nearest->point_count++] = (point){{position.x, position.y, position.z}, id};
}

/* Without a branch on the comparison, which no processor could predict. */
static uint32_t partition(point *points, uint32_t count, int axis, float pivot) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        point moving = points[i];
        points[i] = points[below];
        points[below] = moving;
        below += moving.at[axis] < pivot;
    }
    return below;
}

static node make_leaf(plaza_nearest *nearest, plaza_aabb bounds, const point *points, uint32_t count) {
    node leaf = {bounds, nearest->block_count, (count + 3) / 4};
    nearest->block_count += leaf.count;
    for (uint32_t i = 0; i < leaf.count * 4; i++) {
        block *four = &nearest->blocks[leaf.first + i / 4];
        point next = i < count ? points[i] : (point){.at = {INFINITY}};
        for (int axis = 0; axis < 3; axis++) four->at[axis][i % 4] = next.at[axis];
        four->id[i % 4] = next.id;
    }
    return leaf;
}

static void build(plaza_nearest *nearest, node *subtree, uint32_t first, uint32_t count, uint32_t depth) {
    point *points = nearest->points + first;
    plaza_aabb bounds = aabb_empty();
    for (const point *p = points; p < points + count; p++) {
        bounds = aabb_include(bounds, vec3(p->at[0], p->at[1], p->at[2]));
    }
    if (count <= LEAF_SIZE) {
        *subtree = make_leaf(nearest, bounds, points, count);
        return;
    }

    int axis = vec3_longest_axis(aabb_size(bounds));
    float pivot = vec3_axis(aabb_center(bounds), axis);
    uint32_t below = depth < MAX_SPATIAL_DEPTH ? partition(points, count, axis, pivot) : 0;
    if (below == 0 || below == count) below = count / 2;
    *subtree = (node){bounds, nearest->node_count, 0};
    nearest->node_count += 2;
    build(nearest, &nearest->nodes[subtree->first], first, below, depth + 1);
    build(nearest, &nearest->nodes[subtree->first + 1], first + below, count - below, depth + 1);
}

void plaza_nearest_build(plaza_nearest *nearest) {
    if (nearest->point_count == 0) return;
    nearest->node_count = 1;
    build(nearest, nearest->nodes, 0, nearest->point_count, 0);
}

static float squared_distance_to(const node *subtree, plaza_vec3 center) {
    plaza_vec3 offset = vec3_sub(center, vec3_clamp(center, subtree->bounds.min, subtree->bounds.max));
    return vec3_dot(offset, offset);
}

static uint32_t bucket_of(float squared) {
    uint32_t bits;
    memcpy(&bits, &squared, sizeof bits);
    return PLAZA_MIN((bits >> BUCKET_SHIFT) - FIRST_BUCKET, BUCKETS - 1);
}

static float bucket_start(uint32_t bucket) {
    uint32_t bits = (bucket + FIRST_BUCKET) << BUCKET_SHIFT;
    float squared;
    memcpy(&squared, &bits, sizeof squared);
    return squared;
}

typedef struct search {
    plaza_vec3 center;
    uint32_t wanted, count;
    plaza_neighbour *gathered, *sorted;
    float reach;    /* Points must be nearer than this. */
    uint32_t clear; /* After a sort: the points in buckets before the last one that is wanted. */
} search;

/* A counting sort. It leaves in `ends` where each bucket ends, up to the last that is used. */
static void sort(const plaza_neighbour *list, uint32_t count, plaza_neighbour *sorted, uint16_t ends[BUCKETS]) {
    memset(ends, 0, BUCKETS * sizeof *ends);
    for (uint32_t i = 0; i < count; i++) ends[bucket_of(list[i].squared)]++;
    for (uint32_t bucket = 0, before = 0; before < count; bucket++) {
        uint32_t through = before + ends[bucket];
        ends[bucket] = (uint16_t)before;
        before = through;
    }
    for (uint32_t i = 0; i < count; i++) sorted[ends[bucket_of(list[i].squared)]++] = list[i];
}

void plaza_neighbours_sort(plaza_neighbour *list, uint32_t count, plaza_neighbour *sorted) {
    uint16_t ends[BUCKETS];
    for (uint32_t i = 0; i < count; i++) list[i].squared += EPSILON;
    sort(list, count, sorted, ends);
}

/* Keeps the `wanted` nearest points. Once there are that many, only a nearer bucket can improve on them, which is why a
 * thousand people on one spot cost no more than a few. */
static void keep_nearest(search *query) {
    plaza_neighbour *sorted = query->sorted;
    uint32_t count = query->count, wanted = query->wanted;
    uint16_t ends[BUCKETS];
    sort(query->gathered, count, sorted, ends);
    query->clear = count;
    query->sorted = query->gathered;
    query->gathered = sorted;
    if (count < wanted) return;
    uint32_t last = bucket_of(sorted[wanted - 1].squared);
    query->count = wanted;
    query->clear = last ? ends[last - 1] : 0;
    query->reach = bucket_start(last);
}

static void gather_leaf(const plaza_nearest *nearest, const node *leaf, search *query) {
    const block *blocks = &nearest->blocks[leaf->first];
    const quad center[3] = {quad_splat(query->center.x), quad_splat(query->center.y), quad_splat(query->center.z)};
    const float reach = query->reach;
    plaza_neighbour *gathered = query->gathered;
    uint32_t count = query->count;
    for (const block *four = blocks, *end = blocks + leaf->count; four < end; four++) {
        quad sum = quad_splat(EPSILON);
        for (int axis = 0; axis < 3; axis++) {
            quad offset = quad_sub(quad_load(four->at[axis]), center[axis]);
            sum = quad_add(sum, quad_mul(offset, offset));
        }
        float squared[4];
        quad_store(squared, sum);
        uint32_t beyond = quad_at_most(quad_splat(reach), sum);
        for (int i = 0; i < 4; i++) {
            gathered[count] = (plaza_neighbour){four->id[i], squared[i]};
            count += ~beyond >> i & 1;
        }
    }
    query->count = count;
    if (count >= query->wanted * GATHER_FACTOR) keep_nearest(query);
}

/* Nearer subtrees first. */
static void gather(const plaza_nearest *nearest, search *query) {
    struct pending {
        uint32_t index;
        float squared;
    } stack[MAX_DEPTH + 2] = {{0, EPSILON}};
    for (uint32_t depth = nearest->node_count > 0; depth > 0;) {
        struct pending next = stack[--depth];
        const node *subtree = &nearest->nodes[next.index];
        if (next.squared >= query->reach) continue;
        if (subtree->count) {
            gather_leaf(nearest, subtree, query);
            continue;
        }
        struct pending children[2];
        for (uint32_t i = 0; i < 2; i++) {
            uint32_t index = subtree->first + i;
            children[i] = (struct pending){index, squared_distance_to(&nearest->nodes[index], query->center) + EPSILON};
        }
        uint32_t nearer = children[1].squared < children[0].squared;
        stack[depth] = children[1 - nearer];
        depth += children[1 - nearer].squared < query->reach;
        stack[depth] = children[nearer];
        depth += children[nearer].squared < query->reach;
    }
}

plaza_neighbours plaza_nearest_find(const plaza_nearest *nearest, plaza_neighbour *scratch, plaza_vec3 center,
                                    float radius, uint32_t wanted, float *hint) {
    const float limit = radius * radius + 2 * EPSILON;
    float reach = *hint > 0 && *hint < limit ? *hint : limit;
    search query = {center, wanted, 0, scratch, scratch + PLAZA_NEAREST_SCRATCH(wanted) / 2, .reach = reach};
    for (gather(nearest, &query); query.count < wanted && reach < limit; gather(nearest, &query)) {
        reach = fminf(limit, reach * 2 * (float)wanted / (float)(query.count + 1));
        query = (search){center, wanted, 0, query.gathered, query.sorted, .reach = reach};
    }
    keep_nearest(&query);
    *hint = query.reach * HINT_MARGIN;
    return (plaza_neighbours){query.gathered, query.count, query.clear};
}
