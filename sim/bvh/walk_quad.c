/* The queries in four lanes, in two halves. */
#include "sim/base/quad.h"
#include "sim/bvh/gather.h"

#ifdef QUAD_NAME

typedef struct row {
    quad low, high;
} row;

static inline row row_load(const float *from) {
    return (row){quad_load(from), quad_load(from + 4)};
}

static inline void row_store(float *to, row a) {
    quad_store(to, a.low);
    quad_store(to + 4, a.high);
}

static inline row row_splat(float value) {
    return (row){quad_splat(value), quad_splat(value)};
}

#define ROW_OPERATION(name)                                                                                            \
    static inline row row_##name(row a, row b) {                                                                       \
        return (row){quad_##name(a.low, b.low), quad_##name(a.high, b.high)};                                          \
    }
ROW_OPERATION(sub)
ROW_OPERATION(mul)
ROW_OPERATION(min)
ROW_OPERATION(max)

static inline uint32_t row_at_most(row a, row b) {
    return quad_at_most(a.low, b.low) | quad_at_most(a.high, b.high) << 4;
}

#include "sim/bvh/walk.h"

const bvh_queries plaza_bvh_quad = {QUAD_NAME, walk_overlap, walk_sweep};

#endif
