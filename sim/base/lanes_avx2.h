/* Eight lanes for wide.h. A file that includes this is compiled for AVX2, and runs only where the processor has it. */
#ifndef PLAZA_BASE_LANES_AVX2_H
#define PLAZA_BASE_LANES_AVX2_H

#include <immintrin.h>
#include <stdint.h>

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

static inline lanes lanes_if_less(lanes a, lanes b, lanes then, lanes otherwise) {
    return _mm256_blendv_ps(otherwise, then, _mm256_cmp_ps(a, b, _CMP_LT_OQ));
}

/* Transposes each half by itself. */
static inline void lanes_transpose(const lanes in[4], lanes out[4]) {
    lanes low = _mm256_unpacklo_ps(in[0], in[1]), next_low = _mm256_unpacklo_ps(in[2], in[3]);
    lanes high = _mm256_unpackhi_ps(in[0], in[1]), next_high = _mm256_unpackhi_ps(in[2], in[3]);
    out[0] = _mm256_shuffle_ps(low, next_low, 0x44);
    out[1] = _mm256_shuffle_ps(low, next_low, 0xEE);
    out[2] = _mm256_shuffle_ps(high, next_high, 0x44);
    out[3] = _mm256_shuffle_ps(high, next_high, 0xEE);
}

static inline void lanes_gather(float *const from[WIDTH], uint32_t offset, lanes out[4]) {
    const lanes in[4] = {
        _mm256_loadu2_m128(from[4] + offset, from[0] + offset), _mm256_loadu2_m128(from[5] + offset, from[1] + offset),
        _mm256_loadu2_m128(from[6] + offset, from[2] + offset), _mm256_loadu2_m128(from[7] + offset, from[3] + offset)};
    lanes_transpose(in, out);
}

static inline void lanes_scatter(float *const to[WIDTH], uint32_t offset, const lanes in[4]) {
    lanes out[4];
    lanes_transpose(in, out);
    _mm256_storeu2_m128(to[4] + offset, to[0] + offset, out[0]);
    _mm256_storeu2_m128(to[5] + offset, to[1] + offset, out[1]);
    _mm256_storeu2_m128(to[6] + offset, to[2] + offset, out[2]);
    _mm256_storeu2_m128(to[7] + offset, to[3] + offset, out[3]);
}

#endif
