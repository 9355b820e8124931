#include "sim/dynamics/solver/colors.h"

#include <string.h>

#include "sim/base/bit_ops.h"

void plaza_coloring_clear(plaza_coloring *self, uint32_t first, uint32_t end) {
    memset(self->taken + first, 0, (end - first) * sizeof *self->taken);
    memset(self->tallies, 0, sizeof self->tallies);
    self->count = 0;
}

void plaza_coloring_add(plaza_coloring *self, const plaza_solver_body *bodies, uint32_t a, uint32_t b, uint32_t sort,
                        void *constraint) {
    bool moves_a = bodies[a].inverse_mass > 0, moves_b = bodies[b].inverse_mass > 0;
    uint32_t free = ~((moves_a ? self->taken[a] : 0) | (moves_b ? self->taken[b] : 0) | 1U << PLAZA_OVERFLOW_COLOR);
    /* Constraints with what cannot move take the last colours, so that they have the last word. */
    uint32_t color = PLAZA_OVERFLOW_COLOR;
    if (free) color = moves_a && moves_b ? plaza_lowest_bit(free) : plaza_bit_width(free) - 1;
    if (moves_a) self->taken[a] |= 1U << color;
    if (moves_b) self->taken[b] |= 1U << color;
    uint32_t key = color * PLAZA_SORTS + sort;
    self->tallies[key]++;
    self->list[self->count++] = (plaza_colored){constraint, a, b, key, 0};
}

void plaza_coloring_lay_out(plaza_coloring *self) {
    uint32_t next[PLAZA_COLORS * PLAZA_SORTS];
    self->bundle_count = 0;
    for (uint32_t color = 0; color < PLAZA_COLORS; color++) {
        uint32_t lane = self->bundle_count * ROW_LANES;
        for (uint32_t key = color * PLAZA_SORTS; key < (color + 1) * PLAZA_SORTS; key++) {
            next[key] = lane;
            lane += self->tallies[key];
        }
        self->wide_count = self->bundle_count;
        self->bundle_count = (lane + ROW_LANES - 1) / ROW_LANES;
    }
    for (plaza_colored *each = self->list; each < self->list + self->count; each++) each->lane = next[each->key]++;
}
