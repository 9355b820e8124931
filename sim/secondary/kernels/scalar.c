/* The kernels in plain C, one chain at a time. */
#include "sim/base/lanes_scalar.h"
#include "sim/secondary/kernels.h"

#include "sim/secondary/kernels/all.h"

const plaza_kernels plaza_kernels_scalar = KERNELS("scalar");
