/* The source of the kernels. The file that includes it first defines WIDTH; `lanes`, which is that many floats and has
 * the arithmetic operators; and splat, lanes_read, _write, _sqrt, _min, _max, _at_most and _choose. */
#include "sim/secondary/kernels/edges.h"
#include "sim/secondary/kernels/follow.h"
#include "sim/secondary/kernels/predict.h"
#include "sim/secondary/kernels/rods.h"

#define KERNELS(name)                                                                                                  \
    { name, rebase, predict, follow, solve_rods, meet_edges }
