/* Top-down construction with binned SAH splits. */
#include "sim/base/quad.h"
#include "sim/bvh/tree.h"

enum { BINS = 16, FEW = 64 /* Up to FEW items, half as many bins do as well. */ };

/* The fourth lanes mean nothing. */
typedef struct box {
    quad min, max;
} box;

typedef struct group {
    box bounds;
    bvh_item *items;
    uint32_t count;
} group;

typedef struct builder {
    plaza_bvh *bvh;
    uint32_t spare_nodes; /* Nodes beyond the fewest that can hold what is still to be built. */
} builder;

static box box_empty(void) {
    return (box){quad_splat(INFINITY), quad_splat(-INFINITY)};
}

static box box_of(const bvh_item *item) {
    const float *floats = (const void *)item;
    return (box){quad_load(floats), quad_load(floats + 4)};
}

static box box_union(box a, box b) {
    return (box){quad_min(a.min, b.min), quad_max(a.max, b.max)};
}

static plaza_aabb box_to_aabb(box a) {
    float min[4], max[4];
    quad_store(min, a.min);
    quad_store(max, a.max);
    return (plaza_aabb){{min[0], min[1], min[2]}, {max[0], max[1], max[2]}};
}

static float box_area(box a) {
    float size[4];
    quad_store(size, quad_sub(a.max, a.min));
    return size[0] * (size[1] + size[2]) + size[1] * size[2];
}

static group make_group(bvh_item *items, uint32_t count) {
    box bounds = box_empty();
    for (uint32_t i = 0; i < count; i++) bounds = box_union(bounds, box_of(&items[i]));
    return (group){bounds, items, count};
}

/* The cost counts items in whole nodes, which favours splits that leave nodes full. */
static float sah_cost(box bounds, uint32_t count) {
    uint32_t leaves = (count + BVH_WIDTH - 1) / BVH_WIDTH;
    return box_area(bounds) * (float)leaves;
}

/* Moves the items of the bins below `split` to the front, without a branch that could be mispredicted. */
static void partition(const group *whole, float split) {
    bvh_item *next = whole->items;
    for (bvh_item *at = whole->items; at < whole->items + whole->count; at++) {
        bvh_item item = *at;
        *at = *next;
        *next = item;
        next += item.bin < split;
    }
}

/* Bins the centres along the longest side of `range`, and splits where it is cheapest. Returns false if no split
 * leaves an eighth of the items on each side. */
static bool split_within(group *whole, plaza_aabb range, group *second) {
    int axis = vec3_longest_axis(aabb_size(range));
    float low = 2 * vec3_axis(range.min, axis), extent = 2 * vec3_axis(aabb_size(range), axis);
    if (!(extent > 1e-12F)) return false;
    int bin_count = whole->count > FEW ? BINS : BINS / 2;
    float scale = ((float)bin_count - 0.01F) / extent;
    box bins[BINS], right[BINS];
    uint32_t counts[BINS] = {0};
    for (int bin = 0; bin < bin_count; bin++) bins[bin] = box_empty();
    for (bvh_item *item = whole->items; item < whole->items + whole->count; item++) {
        float position = (item->min[axis] + item->max[axis] - low) * scale;
        int bin = (int)position & (bin_count - 1);
        bins[bin] = box_union(bins[bin], box_of(item));
        counts[bin]++;
        item->bin = (float)bin;
    }
    right[bin_count - 1] = bins[bin_count - 1];
    for (int bin = bin_count - 1; bin > 0; bin--) right[bin - 1] = box_union(right[bin], bins[bin - 1]);

    uint32_t on_left[BINS] = {0}, least = (whole->count + 7) / 8;
    int best = 0;
    float best_cost = INFINITY;
    for (int bin = 1; bin < bin_count; bin++) {
        on_left[bin] = on_left[bin - 1] + counts[bin - 1];
        uint32_t on_right = whole->count - on_left[bin];
        float cost = sah_cost(bins[bin - 1], on_left[bin]) + sah_cost(right[bin], on_right);
        cost = PLAZA_MIN(on_left[bin], on_right) >= least ? cost : INFINITY;
        best = cost < best_cost ? bin : best;
        best_cost = PLAZA_MIN(cost, best_cost);
        /* From here on, a bin also holds the bounds of all the bins to its left. */
        bins[bin] = box_union(bins[bin], bins[bin - 1]);
    }
    if (best == 0) return false;
    partition(whole, (float)best);
    *second = (group){right[best], whole->items + on_left[best], whole->count - on_left[best]};
    *whole = (group){bins[best - 1], whole->items, on_left[best]};
    return true;
}

/* Leaves one side in `whole`, and returns the other. */
static group split(group *whole) {
    group second;
    if (split_within(whole, box_to_aabb(whole->bounds), &second)) return second;

    /* Large items have squeezed the centres into a few bins. */
    plaza_aabb centers = aabb_empty();
    for (uint32_t i = 0; i < whole->count; i++) {
        centers = aabb_include(centers, aabb_center(box_to_aabb(box_of(&whole->items[i]))));
    }
    if (split_within(whole, centers, &second)) return second;

    uint32_t half = whole->count / 2; /* Nearly all the centres coincide. */
    second = make_group(whole->items + half, whole->count - half);
    *whole = make_group(whole->items, half);
    return second;
}

/* Chooses among the groups with `least` to `most` items: one that holds over half of `total`, else the largest by
 * area. */
static group *choose(group *groups, uint32_t count, uint32_t least, uint32_t most, uint32_t total) {
    group *best = NULL;
    float best_area = -1;
    for (group *candidate = groups; candidate < groups + count; candidate++) {
        if (candidate->count < least || candidate->count > most) continue;
        if (candidate->count > total / 2) return candidate;
        float area = box_area(candidate->bounds);
        if (area > best_area) {
            best = candidate;
            best_area = area;
        }
    }
    return best;
}

static uint32_t divide_by_cost(const group *whole, group groups[BVH_WIDTH]) {
    uint32_t count = 1;
    groups[0] = *whole;
    for (group *next; count < BVH_WIDTH && (next = choose(groups, count, BVH_WIDTH + 1, UINT32_MAX, whole->count));) {
        groups[count++] = split(next);
    }
    /* A group that fits in the lanes which are left needs no node of its own. */
    for (group *next; (next = choose(groups, count, 2, BVH_WIDTH - count + 1, UINT32_MAX));) {
        for (uint32_t i = 1; i < next->count; i++) groups[count++] = make_group(next->items + i, 1);
        *next = make_group(next->items, 1);
    }
    return count;
}

static uint32_t fewest_nodes(uint32_t items) {
    return (items + BVH_WIDTH - 3) / (BVH_WIDTH - 1);
}

/* Wastes no lane. The items keep their order, which the splits by cost have already made roughly spatial. */
static uint32_t divide_tightly(const group *whole, group groups[BVH_WIDTH]) {
    uint32_t count = 0, below = fewest_nodes(whole->count) - 1;
    for (uint32_t taken = 0; taken < whole->count; taken += groups[count++].count) {
        uint32_t nodes = below / BVH_WIDTH + (count < below % BVH_WIDTH), room = nodes * (BVH_WIDTH - 1) + 1;
        groups[count] = make_group(whole->items + taken, PLAZA_MIN(room, whole->count - taken));
    }
    return count;
}

static void build(builder *self, uint32_t index, const group *whole) {
    plaza_bvh *bvh = self->bvh;
    bvh_clear_node(&bvh->nodes[index]);
    bvh->links[index].lanes = bvh->links[index].proxies = whole->count;
    if (whole->count <= BVH_WIDTH) {
        for (uint32_t lane = 0; lane < whole->count; lane++) {
            bvh_set_lane(bvh, index, lane, whole->items[lane].child, box_to_aabb(box_of(&whole->items[lane])));
        }
        return;
    }
    group groups[BVH_WIDTH];
    uint32_t count = divide_by_cost(whole, groups), needed = 1;
    for (uint32_t lane = 0; lane < count; lane++) needed += fewest_nodes(groups[lane].count);
    uint32_t wasted = needed - fewest_nodes(whole->count);
    if (wasted > self->spare_nodes) {
        count = divide_tightly(whole, groups);
    } else {
        self->spare_nodes -= wasted;
    }
    bvh->links[index].lanes = count;
    for (uint32_t lane = 0; lane < count; lane++) {
        bool single = groups[lane].count == 1;
        uint32_t child = single ? groups[lane].items->child : bvh_take_node(bvh);
        bvh_set_lane(bvh, index, lane, child, box_to_aabb(groups[lane].bounds));
        if (!single) build(self, child, &groups[lane]);
    }
}

void plaza_bvh_build(plaza_bvh *bvh, uint32_t index, uint32_t count) {
    /* Some nodes are held back, or the next insertion would find none and ask for another build. */
    uint32_t spare = bvh->nodes_left + 1 - fewest_nodes(count);
    group whole = make_group(bvh->scratch, count);
    build(&(builder){bvh, spare - (spare + 3) / 4}, index, &whole);
}

/* Moves a subtree's proxies to `out` and frees the nodes below it. Returns the new end of `out`. */
static bvh_item *dismantle(plaza_bvh *bvh, uint32_t index, bvh_item *out) {
    const bvh_node *node = &bvh->nodes[index];
    for (uint32_t lane = 0, lanes = bvh->links[index].lanes; lane < lanes; lane++) {
        uint32_t child = node->child[lane];
        if (child & BVH_PROXY) {
            *out++ = bvh_make_item(child, bvh_lane_bounds(node, lane));
        } else {
            out = dismantle(bvh, child, out);
            bvh_release_node(bvh, child);
        }
    }
    return out;
}

void plaza_bvh_rebuild_subtree(plaza_bvh *bvh, uint32_t index) {
    uint32_t count = (uint32_t)(dismantle(bvh, index, bvh->scratch) - bvh->scratch);
    if (index == BVH_ROOT) { /* All nodes are free. Taken in order, neighbours in space are neighbours in memory. */
        bvh->free_node = 0;
        bvh->nodes_used = 1;
    }
    plaza_bvh_build(bvh, index, count);
}
