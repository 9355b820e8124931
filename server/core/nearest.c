#include "server/core/nearest.h"

#include <string.h>

#include "sim/base/alloc.h"

enum {
    LEAF_SIZE = 32,
    MAX_SPATIAL_DEPTH = 40, /* Below it nodes are halved by count, which bounds the depth. */
    MAX_DEPTH = MAX_SPATIAL_DEPTH + 32,
    GATHER_FACTOR = 4, /* A search gives up on a radius that holds this many times what it wants. */
    MAX_NARROWINGS = 2,
    /* Squared distances are sorted by their exponent and four bits of mantissa, from 2^-10 to 2^22 square metres. */
    BUCKET_SHIFT = 19,
    FIRST_BUCKET = (127 - 10) << 4,
    BUCKETS = 32 << 4,
};

typedef struct point {
    float at[3];
    uint32_t id;
} point;

typedef struct node {
    plaza_aabb bounds;
    uint32_t first; /* Of a leaf's points, or of an inner node's two children. */
    uint32_t count; /* 0 in an inner node. */
} node;

typedef struct found {
    float squared;
    uint32_t id;
} found;

struct plaza_nearest {
    plaza_allocator allocator;
    point *points;
    node *nodes;
    uint32_t point_count, node_count;
    found *gathered;
    uint32_t *sorted;
};

plaza_nearest *plaza_nearest_create(const plaza_allocator *allocator, uint32_t capacity, uint32_t max_wanted) {
    plaza_nearest *nearest = plaza_alloc(allocator, 1, sizeof *nearest);
    if (!nearest) return NULL;
    size_t most_found = (size_t)max_wanted * GATHER_FACTOR + LEAF_SIZE;
    nearest->allocator = plaza_allocator_copy(allocator);
    nearest->points = plaza_alloc(allocator, capacity, sizeof *nearest->points);
    nearest->nodes = plaza_alloc(allocator, (size_t)capacity * 2, sizeof *nearest->nodes);
    nearest->gathered = plaza_alloc(allocator, most_found, sizeof *nearest->gathered);
    nearest->sorted = plaza_alloc(allocator, most_found, sizeof *nearest->sorted);
    if (nearest->points && nearest->nodes && nearest->gathered && nearest->sorted) return nearest;
    plaza_nearest_destroy(nearest);
    return NULL;
}

void plaza_nearest_destroy(plaza_nearest *nearest) {
    if (!nearest) return;
    plaza_free(&nearest->allocator, nearest->points);
    plaza_free(&nearest->allocator, nearest->nodes);
    plaza_free(&nearest->allocator, nearest->gathered);
    plaza_free(&nearest->allocator, nearest->sorted);
    plaza_free(&nearest->allocator, nearest);
}

void plaza_nearest_clear(plaza_nearest *nearest) {
    nearest->point_count = nearest->node_count = 0;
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

static void build(plaza_nearest *nearest, node *subtree, uint32_t first, uint32_t count, uint32_t depth) {
    point *points = nearest->points + first;
    plaza_aabb bounds = aabb_empty();
    for (const point *p = points; p < points + count; p++) {
        bounds = aabb_include(bounds, vec3(p->at[0], p->at[1], p->at[2]));
    }
    *subtree = (node){bounds, first, count};
    if (count <= LEAF_SIZE) return;

    int axis = vec3_longest_axis(aabb_size(bounds));
    uint32_t below = depth < MAX_SPATIAL_DEPTH ? partition(points, count, axis, vec3_axis(aabb_center(bounds), axis)) : 0;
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

/* Collects the points within `reach` (squared), nearer subtrees first, and stops once it has `enough`. */
static uint32_t gather(plaza_nearest *nearest, plaza_vec3 center, float reach, uint32_t enough) {
    uint32_t stack[MAX_DEPTH + 2], depth = 0, count = 0;
    found *gathered = nearest->gathered;
    if (nearest->node_count) stack[depth++] = 0;
    while (depth > 0 && count < enough) {
        const node *subtree = &nearest->nodes[stack[--depth]];
        if (subtree->count == 0) {
            uint32_t left = subtree->first;
            float to[2] = {squared_distance_to(&nearest->nodes[left], center),
                           squared_distance_to(&nearest->nodes[left + 1], center)};
            uint32_t nearer = to[1] < to[0];
            stack[depth] = left + (1 - nearer);
            depth += to[1 - nearer] <= reach;
            stack[depth] = left + nearer;
            depth += to[nearer] <= reach;
            continue;
        }
        const point *end = &nearest->points[subtree->first + subtree->count];
        for (const point *p = &nearest->points[subtree->first]; p < end; p++) {
            plaza_vec3 offset = vec3_sub(vec3(p->at[0], p->at[1], p->at[2]), center);
            float squared = vec3_dot(offset, offset);
            gathered[count] = (found){squared, p->id};
            count += squared <= reach;
        }
    }
    return count;
}

static uint32_t bucket_of(float squared) {
    uint32_t bits;
    memcpy(&bits, &squared, sizeof bits);
    return (uint32_t)plaza_clamp((int64_t)(bits >> BUCKET_SHIFT) - FIRST_BUCKET, 0, BUCKETS - 1);
}

static float bucket_end(uint32_t bucket) {
    uint32_t bits = (bucket + FIRST_BUCKET + 1) << BUCKET_SHIFT;
    float squared;
    memcpy(&squared, &bits, sizeof squared);
    return squared;
}

/* A counting sort of what was gathered. `reach` becomes a squared distance that holds the `wanted` nearest. */
static plaza_neighbours sort(plaza_nearest *nearest, uint32_t count, uint32_t wanted, float *reach) {
    uint16_t place[BUCKETS] = {0};
    for (uint32_t i = 0; i < count; i++) place[bucket_of(nearest->gathered[i].squared)]++;
    plaza_neighbours result = {nearest->sorted, PLAZA_MIN(count, wanted), count};
    for (uint32_t bucket = 0, before = 0; before < count; bucket++) {
        uint32_t through = before + place[bucket];
        place[bucket] = (uint16_t)before;
        if (before < wanted && through >= wanted) {
            result.clear = before;
            *reach = PLAZA_MIN(*reach, bucket_end(bucket));
        }
        before = through;
    }
    for (uint32_t i = 0; i < count; i++) {
        nearest->sorted[place[bucket_of(nearest->gathered[i].squared)]++] = nearest->gathered[i].id;
    }
    return result;
}

plaza_neighbours plaza_nearest_find(plaza_nearest *nearest, plaza_vec3 center, float radius, uint32_t wanted,
                                    float *hint) {
    const float limit = radius * radius, margin = 1.2F;
    uint32_t enough = wanted * GATHER_FACTOR;
    float reach = *hint > 0 && *hint < limit ? *hint : limit;
    uint32_t count = gather(nearest, center, reach, enough);
    while (count < wanted && reach < limit) {
        reach = fminf(limit, reach * 2 * (float)wanted / (float)(count + 1));
        count = gather(nearest, center, reach, enough);
    }
    plaza_neighbours result = sort(nearest, count, wanted, &reach);
    /* A search that stopped early may have missed nearer points, but what it found says how near they must be. */
    for (int narrowing = 0; count >= enough && result.clear > 0 && narrowing < MAX_NARROWINGS; narrowing++) {
        count = gather(nearest, center, reach, enough);
        result = sort(nearest, count, wanted, &reach);
    }
    *hint = reach * margin;
    return result;
}
