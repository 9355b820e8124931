/* Four lanes for wide.h, where PLAZA_QUAD_LANES is defined. */
#ifndef PLAZA_BASE_LANES_QUAD_H
#define PLAZA_BASE_LANES_QUAD_H

#include "sim/base/quad.h"

enum { WIDTH = 4 };

typedef quad lanes;
typedef int32_t lane_bits __attribute__((vector_size(sizeof(lanes))));

#define lanes_read quad_load
#define lanes_write quad_store
#define splat quad_splat
#define lanes_sqrt quad_sqrt
#define lanes_min quad_min
#define lanes_max quad_max
#define lanes_at_most quad_at_most

static inline lanes lanes_choose(uint32_t bits, lanes set, lanes clear) {
    lane_bits chosen = ((lane_bits){1, 2, 4, 8} & (int32_t)bits) != 0;
    return (lanes)((chosen & (lane_bits)set) | (~chosen & (lane_bits)clear));
}

static inline lanes lanes_if_less(lanes a, lanes b, lanes then, lanes otherwise) {
    lane_bits chosen = a < b;
    return (lanes)((chosen & (lane_bits)then) | (~chosen & (lane_bits)otherwise));
}

static inline void lanes_transpose(const lanes in[4], lanes out[4]) {
    lanes low = {in[0][0], in[1][0], in[0][1], in[1][1]}, next_low = {in[2][0], in[3][0], in[2][1], in[3][1]};
    lanes high = {in[0][2], in[1][2], in[0][3], in[1][3]}, next_high = {in[2][2], in[3][2], in[2][3], in[3][3]};
    out[0] = (lanes){low[0], low[1], next_low[0], next_low[1]};
    out[1] = (lanes){low[2], low[3], next_low[2], next_low[3]};
    out[2] = (lanes){high[0], high[1], next_high[0], next_high[1]};
    out[3] = (lanes){high[2], high[3], next_high[2], next_high[3]};
}

static inline void lanes_gather(float *const from[WIDTH], uint32_t offset, lanes out[4]) {
    const lanes in[4] = {quad_load(from[0] + offset), quad_load(from[1] + offset), quad_load(from[2] + offset),
                         quad_load(from[3] + offset)};
    lanes_transpose(in, out);
}

static inline void lanes_scatter(float *const to[WIDTH], uint32_t offset, const lanes in[4]) {
    lanes out[4];
    lanes_transpose(in, out);
    quad_store(to[0] + offset, out[0]);
    quad_store(to[1] + offset, out[1]);
    quad_store(to[2] + offset, out[2]);
    quad_store(to[3] + offset, out[3]);
}

#endif
