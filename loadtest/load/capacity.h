/* Finds how many people fit: runs that double until one fails, and then close in on where that begins. */
#ifndef PLAZA_CAPACITY_H
#define PLAZA_CAPACITY_H

#include "loadtest/load/run.h"

typedef struct plaza_capacity {
    uint32_t fit, too_many; /* Either is 0 if no run was so. */
    plaza_error broke;      /* At too_many. */
    bool tool_broke;
} plaza_capacity;

/* It says on `out` how each run went. `report` gets that of the largest which passed, or else of the smallest. */
plaza_status plaza_find_capacity(const plaza_plan *plan, const volatile sig_atomic_t *interrupted, FILE *out,
                                 plaza_capacity *capacity, plaza_report *report, plaza_error *error);

#endif
