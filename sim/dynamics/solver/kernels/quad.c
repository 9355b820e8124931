/* The kernels in four lanes. */
#include "sim/dynamics/solver/bundles.h"

#ifdef PLAZA_QUAD_LANES

#include "sim/base/lanes_quad.h"

#include "sim/dynamics/solver/kernels/all.h"

const plaza_solver_kernels plaza_solver_quad = KERNELS(QUAD_NAME);

#endif
