/* The kernels in four lanes. */
#include "sim/secondary/kernels.h"

#ifdef PLAZA_QUAD_LANES

#include "sim/base/lanes_quad.h"

#include "sim/secondary/kernels/all.h"

const plaza_kernels plaza_kernels_quad = KERNELS(QUAD_NAME);

#endif
