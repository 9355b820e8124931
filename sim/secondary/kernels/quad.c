/* The kernels in four lanes. They need a compiler that has operators for vectors. */
#include "sim/secondary/kernels.h"

#ifdef PLAZA_KERNELS_QUAD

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

#include "sim/secondary/kernels/all.h"

const plaza_kernels plaza_kernels_quad = KERNELS(QUAD_NAME);

#endif
