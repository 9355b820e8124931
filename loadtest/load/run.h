#ifndef PLAZA_RUN_H
#define PLAZA_RUN_H

#include <signal.h>

#include "loadtest/load/plan.h"
#include "loadtest/report/report.h"

/* Has everyone join, settle, be measured and leave. Progress goes to standard error. Setting `*interrupted` ends the
 * measurement early. It fails only if the run could not be made; whether the run passed is in the report. */
plaza_status plaza_run(const plaza_plan *plan, const volatile sig_atomic_t *interrupted, plaza_report *report,
                       plaza_error *error);

#endif
