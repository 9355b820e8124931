/* Finds how many people fit: runs that double until one fails, and then close in on where that begins. */
#ifndef PLAZA_CAPACITY_H
#define PLAZA_CAPACITY_H

#include "loadtest/load/run.h"

typedef struct plaza_capacity {
    uint32_t fit, too_many; /* The largest run that passed and the smallest that failed, or 0 for none. */
    plaza_error broke;      /* Why the run of `too_many` failed. */
    bool tool_broke;
} plaza_capacity;

/* Prints to `out` how each run went. `report` gets the report of the largest run that passed, or else of the smallest
 * run. */
plaza_status plaza_find_capacity(const plaza_plan *plan, const volatile sig_atomic_t *interrupted, FILE *out,
                                 plaza_capacity *capacity, plaza_report *report, plaza_error *error);

#endif
