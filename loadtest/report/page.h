/* A report as one HTML page that needs no other file and runs no script. */
#ifndef PLAZA_PAGE_H
#define PLAZA_PAGE_H

#include "loadtest/report/report.h"

/* In the page, the report and its recording follow this as JSON, up to the next '<'. */
#define PLAZA_PAGE_DATA "<script type=application/json id=plaza-report>"

plaza_status plaza_page_write(const plaza_report *report, const char *path, plaza_error *error);

#endif
