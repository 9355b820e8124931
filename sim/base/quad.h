/* Four floats at a time: SSE2, NEON or WebAssembly's SIMD, else plain C. Compilers rarely find this by themselves. */
#ifndef PLAZA_QUAD_H
#define PLAZA_QUAD_H

#include <stdint.h>

#if (defined(__SSE2__) || defined(_M_X64)) && !defined(PLAZA_NO_SIMD)

#include <emmintrin.h>

#define QUAD_NAME "SSE2"

typedef __m128 quad;

#define quad_load _mm_loadu_ps
#define quad_store _mm_storeu_ps
#define quad_splat _mm_set1_ps
#define quad_add _mm_add_ps
#define quad_sub _mm_sub_ps
#define quad_mul _mm_mul_ps
#define quad_sqrt _mm_sqrt_ps
#define quad_min _mm_min_ps
#define quad_max _mm_max_ps

/* One bit for each lane in which a <= b. */
static inline uint32_t quad_at_most(quad a, quad b) {
    return (uint32_t)_mm_movemask_ps(_mm_cmple_ps(a, b));
}

#elif (defined(__aarch64__) || defined(_M_ARM64)) && !defined(PLAZA_NO_SIMD)

#include <arm_neon.h>

#define QUAD_NAME "NEON"

typedef float32x4_t quad;

#define quad_load vld1q_f32
#define quad_store vst1q_f32
#define quad_splat vdupq_n_f32
#define quad_add vaddq_f32
#define quad_sub vsubq_f32
#define quad_mul vmulq_f32
#define quad_sqrt vsqrtq_f32
#define quad_min vminq_f32
#define quad_max vmaxq_f32

static inline uint32_t quad_at_most(quad a, quad b) {
    static const uint32_t bits[4] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(vcleq_f32(a, b), vld1q_u32(bits)));
}

#elif defined(__wasm_simd128__) && !defined(PLAZA_NO_SIMD)

#include <wasm_simd128.h>

#define QUAD_NAME "SIMD128"

typedef float quad __attribute__((vector_size(16)));

#define quad_load(from) ((quad)wasm_v128_load(from))
#define quad_store(to, a) wasm_v128_store(to, (v128_t)(a))
#define quad_splat(value) ((quad)wasm_f32x4_splat(value))
#define quad_add(a, b) ((a) + (b))
#define quad_sub(a, b) ((a) - (b))
#define quad_mul(a, b) ((a) * (b))
#define quad_sqrt(a) ((quad)wasm_f32x4_sqrt((v128_t)(a)))
/* With their operands exchanged, pmin and pmax treat NaN and zeros as SSE2 does, and are one instruction there. */
#define quad_min(a, b) ((quad)wasm_f32x4_pmin((v128_t)(b), (v128_t)(a)))
#define quad_max(a, b) ((quad)wasm_f32x4_pmax((v128_t)(b), (v128_t)(a)))

static inline uint32_t quad_at_most(quad a, quad b) {
    return (uint32_t)wasm_i32x4_bitmask(wasm_f32x4_le((v128_t)a, (v128_t)b));
}

#else

typedef struct quad {
    float lane[4];
} quad;

static inline quad quad_load(const float *from) {
    return (quad){{from[0], from[1], from[2], from[3]}};
}

static inline void quad_store(float *to, quad a) {
    for (int i = 0; i < 4; i++) to[i] = a.lane[i];
}

static inline quad quad_splat(float value) {
    return (quad){{value, value, value, value}};
}

#define QUAD_OPERATION(name, expression)                                                                               \
    static inline quad name(quad left, quad right) {                                                                   \
        for (int i = 0; i < 4; i++) {                                                                                  \
            float a = left.lane[i], b = right.lane[i];                                                                 \
            left.lane[i] = (expression);                                                                               \
        }                                                                                                              \
        return left;                                                                                                   \
    }
QUAD_OPERATION(quad_add, a + b)
QUAD_OPERATION(quad_sub, a - b)
QUAD_OPERATION(quad_mul, (a) * (b))
QUAD_OPERATION(quad_min, a < b ? a : b)
QUAD_OPERATION(quad_max, a > b ? a : b)
#undef QUAD_OPERATION

static inline uint32_t quad_at_most(quad a, quad b) {
    uint32_t mask = 0;
    for (int i = 0; i < 4; i++) mask |= (uint32_t)(a.lane[i] <= b.lane[i]) << i;
    return mask;
}

#endif
#endif
