/* The kernels with AVX2. Only this file is compiled for it, and it runs only where the processor has it. */
#include <immintrin.h>

#include "sim/secondary/kernels.h"

enum { WIDTH = 8 };

typedef __m256 lanes;

#define lanes_read _mm256_loadu_ps
#define lanes_write _mm256_storeu_ps
#define splat _mm256_set1_ps
#define lanes_sqrt _mm256_sqrt_ps
#define lanes_min _mm256_min_ps
#define lanes_max _mm256_max_ps

static inline uint32_t lanes_at_most(lanes a, lanes b) {
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}

static inline lanes lanes_choose(uint32_t bits, lanes set, lanes clear) {
    __m256i signs = _mm256_sllv_epi32(_mm256_set1_epi32((int)bits), _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24));
    return _mm256_blendv_ps(clear, set, _mm256_castsi256_ps(signs));
}

#include "sim/secondary/kernels/all.h"

const plaza_kernels plaza_kernels_avx2 = KERNELS("AVX2");
