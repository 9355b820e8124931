/* The queries with AVX2. Only this file is compiled for it, and it runs only where the processor has it. */
#include <immintrin.h>

#include "sim/bvh/tree.h"

typedef __m256 row;

#define row_load _mm256_load_ps
#define row_store _mm256_storeu_ps
#define row_splat _mm256_set1_ps
#define row_sub _mm256_sub_ps
#define row_mul _mm256_mul_ps
#define row_min _mm256_min_ps
#define row_max _mm256_max_ps

static inline uint32_t row_at_most(row a, row b) {
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}

static inline uint32_t row_proxies(const uint32_t children[BVH_WIDTH]) {
    return (uint32_t)_mm256_movemask_ps(_mm256_load_ps((const void *)children));
}

/* For each mask, the numbers of its set bits in ascending order, four bits apiece. Each level of the macros decides one
 * bit, from the highest down, and a set bit puts its number before those chosen so far. */
#define LANES_0(list) (list), (list) << 4
#define LANES_1(list) LANES_0(list), LANES_0((list) << 4 | 1)
#define LANES_2(list) LANES_1(list), LANES_1((list) << 4 | 2)
#define LANES_3(list) LANES_2(list), LANES_2((list) << 4 | 3)
#define LANES_4(list) LANES_3(list), LANES_3((list) << 4 | 4)
#define LANES_5(list) LANES_4(list), LANES_4((list) << 4 | 5)
#define LANES_6(list) LANES_5(list), LANES_5((list) << 4 | 6)
static const uint32_t chosen_lanes[256] = {LANES_6(0U), LANES_6(7U)};

static inline uint32_t row_gather(uint32_t *out, const uint32_t children[BVH_WIDTH], uint32_t mask) {
    __m256i shifts = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
    __m256i order = _mm256_srlv_epi32(_mm256_set1_epi32((int)chosen_lanes[mask]), shifts);
    __m256i numbers = _mm256_and_si256(_mm256_load_si256((const void *)children), _mm256_set1_epi32((int)~BVH_PROXY));
    _mm256_storeu_si256((void *)out, _mm256_permutevar8x32_epi32(numbers, order));
    return (uint32_t)_mm_popcnt_u32(mask);
}

#include "sim/bvh/walk.h"

const bvh_queries plaza_bvh_avx2 = {"AVX2", walk_overlap, walk_sweep};
