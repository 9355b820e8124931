/* The kernels with AVX2. */
#include "sim/base/lanes_avx2.h"
#include "sim/secondary/kernels.h"

#include "sim/secondary/kernels/all.h"

const plaza_kernels plaza_kernels_avx2 = KERNELS("AVX2");
