/* Exact tests between two convex shapes. */
#ifndef PLAZA_CONVEX_H
#define PLAZA_CONVEX_H

#include "sim/collision/convex_shape.h"

bool plaza_convex_overlap(const plaza_convex *a, const plaza_convex *b);

/* Returns false without the exact figures if the gap is above `within`. */
bool plaza_convex_gap(const plaza_convex *a, const plaza_convex *b, double within, plaza_touch *touch);

typedef struct plaza_sweep {
    const plaza_convex *shape;
    dvec delta;
    /* A target that the shape overlaps at the start is not ignored, but is hit if the shape moves further in. */
    bool from_inside;
} plaza_sweep;

/* The fraction of the cast at which the shape first touches the target, or -1 if that is beyond `reach`. */
double plaza_convex_cast(const plaza_sweep *cast, const plaza_convex *target, double reach, plaza_touch *touch);

#endif
