/* Top-down construction with binned SAH splits. */
#include <stddef.h>

#include "sim/bvh/tree.h"

enum { BINS = 16 };

typedef struct group {
    bvh_item *items;
    uint32_t count;
    plaza_aabb bounds;
} group;

static group make_group(bvh_item *items, uint32_t count) {
    plaza_aabb bounds = aabb_empty();
    for (uint32_t i = 0; i < count; i++) bounds = aabb_union(bounds, items[i].bounds);
    return (group){items, count, bounds};
}

typedef struct binning {
    int axis;
    float low, scale;
} binning;

static uint32_t bin_of(binning bins, const bvh_item *item) {
    float offset = (vec3_axis(aabb_center(item->bounds), bins.axis) - bins.low) * bins.scale;
    return (uint32_t)plaza_clampf(offset, 0, BINS - 1);
}

/* The first bin to the right of the cheapest split, or 0 if none leaves an eighth of the items on each side. */
static uint32_t cheapest_split(group whole, binning bins) {
    plaza_aabb bounds[BINS], right[BINS];
    uint32_t counts[BINS] = {0};
    for (uint32_t bin = 0; bin < BINS; bin++) bounds[bin] = aabb_empty();
    for (uint32_t i = 0; i < whole.count; i++) {
        uint32_t bin = bin_of(bins, &whole.items[i]);
        bounds[bin] = aabb_union(bounds[bin], whole.items[i].bounds);
        counts[bin]++;
    }
    right[BINS - 1] = bounds[BINS - 1];
    for (uint32_t bin = BINS - 1; bin > 0; bin--) right[bin - 1] = aabb_union(right[bin], bounds[bin - 1]);

    plaza_aabb left = aabb_empty();
    uint32_t best = 0, on_left = 0, least = (whole.count + 7) / 8;
    float best_cost = INFINITY;
    for (uint32_t bin = 1; bin < BINS; bin++) {
        left = aabb_union(left, bounds[bin - 1]);
        on_left += counts[bin - 1];
        uint32_t on_right = whole.count - on_left;
        if (on_left < least || on_right < least) continue;
        float cost = aabb_area(left) * (float)on_left + aabb_area(right[bin]) * (float)on_right;
        if (cost < best_cost) {
            best = bin;
            best_cost = cost;
        }
    }
    return best;
}

/* Reorders the items into two sides, and returns how many lie on the first. */
static uint32_t partition(group whole) {
    plaza_aabb centers = aabb_empty();
    for (uint32_t i = 0; i < whole.count; i++) centers = aabb_include(centers, aabb_center(whole.items[i].bounds));
    int axis = vec3_longest_axis(aabb_size(centers));
    float extent = vec3_axis(aabb_size(centers), axis);
    binning bins = {axis, vec3_axis(centers.min, axis), extent > 1e-6F ? BINS / extent : 0};
    uint32_t split = cheapest_split(whole, bins);
    if (split == 0) return whole.count / 2; /* The centres coincide, or nearly all of them do. */

    uint32_t on_left = 0;
    for (uint32_t i = 0; i < whole.count; i++) {
        bvh_item item = whole.items[i];
        if (bin_of(bins, &item) >= split) continue;
        whole.items[i] = whole.items[on_left];
        whole.items[on_left++] = item;
    }
    return on_left;
}

/* The group that holds over half of the items, else the costliest one, else NULL if all are single items. */
static group *next_to_split(group *groups, uint32_t count, uint32_t total) {
    group *best = NULL;
    float best_cost = -1;
    for (group *candidate = groups; candidate < groups + count; candidate++) {
        if (candidate->count < 2) continue;
        if (candidate->count > total / 2) return candidate;
        float cost = aabb_area(candidate->bounds) * (float)candidate->count;
        if (cost > best_cost) {
            best = candidate;
            best_cost = cost;
        }
    }
    return best;
}

static void build(plaza_bvh *bvh, uint32_t index, group whole) {
    group groups[BVH_WIDTH] = {whole};
    uint32_t count = whole.count ? 1 : 0;
    while (count < BVH_WIDTH) {
        group *next = next_to_split(groups, count, whole.count);
        if (!next) break;
        uint32_t on_left = partition(*next);
        groups[count++] = make_group(next->items + on_left, next->count - on_left);
        *next = make_group(next->items, on_left);
    }
    bvh->nodes[index].lanes = count;
    bvh->nodes[index].proxies = whole.count;
    for (uint32_t lane = 0; lane < count; lane++) {
        bool single = groups[lane].count == 1;
        uint32_t child = single ? groups[lane].items->proxy | BVH_PROXY : bvh_take_node(bvh);
        bvh_set_lane(bvh, index, lane, child, groups[lane].bounds);
        if (!single) build(bvh, child, groups[lane]);
    }
}

/* Moves a subtree's proxies to `out` and frees the nodes below it. Returns the new end of `out`. */
static bvh_item *dismantle(plaza_bvh *bvh, uint32_t index, bvh_item *out) {
    const bvh_node *node = &bvh->nodes[index];
    for (uint32_t lane = 0; lane < node->lanes; lane++) {
        uint32_t child = node->child[lane];
        if (child & BVH_PROXY) {
            *out++ = (bvh_item){bvh_lane_bounds(node, lane), child & ~BVH_PROXY};
        } else {
            out = dismantle(bvh, child, out);
            bvh_release_node(bvh, child);
        }
    }
    return out;
}

void plaza_bvh_rebuild_subtree(plaza_bvh *bvh, uint32_t index) {
    bvh_item *end = dismantle(bvh, index, bvh->scratch);
    build(bvh, index, make_group(bvh->scratch, (uint32_t)(end - bvh->scratch)));
}
