/* Bounds on a report's figures, such as "tick_ms_p99<=25,pops<1". */
#ifndef PLAZA_REPORT_LIMITS_H
#define PLAZA_REPORT_LIMITS_H

#include "loadtest/report/report.h"

/* Fails the report with the first limit that it breaks. An error means that the text is malformed, and then nothing is
 * judged. */
plaza_status plaza_limits_apply(const char *text, plaza_report *report, plaza_error *error);

/* Checks the text of the limits, without a report. */
static inline plaza_status plaza_limits_check(const char *text, plaza_error *error) {
    return plaza_limits_apply(text, NULL, error);
}

#endif
