/* The kernels with AVX2. */
#include "sim/base/lanes_avx2.h"

#include "sim/dynamics/solver/kernels/all.h"

const plaza_solver_kernels plaza_solver_avx2 = KERNELS("AVX2");
