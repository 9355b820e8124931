/* One report from those of several generators that loaded one server at the same time. */
#ifndef PLAZA_MERGE_H
#define PLAZA_MERGE_H

#include "loadtest/report/report.h"

/* Loads a report from what --json printed, or from a page, which has the recording as well. */
plaza_status plaza_report_load(plaza_report *report, const char *path, plaza_error *error);

/* The paths are separated by commas. */
plaza_status plaza_report_merge(plaza_report *report, const char *paths, plaza_error *error);

#endif
