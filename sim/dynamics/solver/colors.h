/* Colours constraints so that no two of one colour share a body that they can move, and lays them out in bundles.
 *
 * A constraint's colour depends only on the constraints before it that share its bodies. So an island is solved in one
 * order, and to the same bits, whatever else is in the step. */
#ifndef PLAZA_DYNAMICS_SOLVER_COLORS_H
#define PLAZA_DYNAMICS_SOLVER_COLORS_H

#include "sim/base/arena.h"
#include "sim/dynamics/solver/bundles.h"

/* The last colour takes what fits in no other, and is solved one constraint at a time. */
enum { PLAZA_COLORS = 32, PLAZA_OVERFLOW_COLOR = PLAZA_COLORS - 1, PLAZA_SORTS = 4 };

typedef struct plaza_colored {
    void *constraint;
    uint32_t a, b;
    uint32_t key;  /* The colour times PLAZA_SORTS, plus its sort. */
    uint32_t lane; /* Once they are laid out: its bundle times ROW_LANES, plus its lane. */
} plaza_colored;

typedef struct plaza_coloring {
    plaza_colored *list;
    uint32_t *taken; /* For each body, a bit for each colour. */
    uint32_t count;
    uint32_t tallies[PLAZA_COLORS * PLAZA_SORTS];
    uint32_t wide_count, bundle_count; /* The bundles from `wide_count` on are those of the last colour. */
} plaza_coloring;

static inline uint32_t plaza_most_bundles(uint32_t constraints) {
    return constraints / ROW_LANES + PLAZA_COLORS;
}

/* For constraints that move only the bodies from `first` to before `end`. */
void plaza_coloring_clear(plaza_coloring *self, uint32_t first, uint32_t end);

/* Within a colour, constraints of one sort come together, so that a bundle does little needless work. */
void plaza_coloring_add(plaza_coloring *self, const plaza_solver_body *bodies, uint32_t a, uint32_t b, uint32_t sort,
                        void *constraint);

/* Gives each constraint its lane. */
void plaza_coloring_lay_out(plaza_coloring *self);

#endif
