/* The kernels in plain C, one constraint at a time. */
#include "sim/base/lanes_scalar.h"

#include "sim/dynamics/solver/kernels/all.h"

const plaza_solver_kernels plaza_solver_scalar = KERNELS("scalar");
