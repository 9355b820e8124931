/* The source of the kernels. The file that includes it has chosen its lanes, as sim/base/wide.h describes. */
#include "sim/secondary/kernels/edges.h"
#include "sim/secondary/kernels/follow.h"
#include "sim/secondary/kernels/predict.h"
#include "sim/secondary/kernels/rods.h"

#define KERNELS(name)                                                                                                  \
    { name, rebase, predict, follow, solve_rods, meet_edges }
