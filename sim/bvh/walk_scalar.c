/* The queries in plain C: the reference for the others, and the fallback. */
#include "sim/bvh/gather.h"

typedef struct row {
    float lane[BVH_WIDTH];
} row;

static inline row row_load(const float *from) {
    row result;
    for (int i = 0; i < BVH_WIDTH; i++) result.lane[i] = from[i];
    return result;
}

static inline void row_store(float *to, row a) {
    for (int i = 0; i < BVH_WIDTH; i++) to[i] = a.lane[i];
}

static inline row row_splat(float value) {
    return (row){{value, value, value, value, value, value, value, value}};
}

#define ROW_OPERATION(name, expression)                                                                                \
    static inline row name(row left, row right) {                                                                      \
        for (int i = 0; i < BVH_WIDTH; i++) {                                                                          \
            float a = left.lane[i], b = right.lane[i];                                                                 \
            left.lane[i] = (expression);                                                                               \
        }                                                                                                              \
        return left;                                                                                                   \
    }
ROW_OPERATION(row_sub, a - b)
ROW_OPERATION(row_mul, (a) * (b))
ROW_OPERATION(row_min, PLAZA_MIN(a, b))
ROW_OPERATION(row_max, PLAZA_MAX(a, b))

static inline uint32_t row_at_most(row a, row b) {
    uint32_t mask = 0;
    for (int i = 0; i < BVH_WIDTH; i++) mask |= (uint32_t)(a.lane[i] <= b.lane[i]) << i;
    return mask;
}

#include "sim/bvh/walk.h"

const bvh_queries plaza_bvh_scalar = {"scalar", walk_overlap, walk_sweep};
