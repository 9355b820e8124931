#include "loadtest/load/capacity.h"

#include "loadtest/report/limits.h"
#include "sim/base/alloc.h"
#include "sim/base/vec.h"

enum { FIRST_ONE_IN = 64, CLOSE_ENOUGH_ONE_IN = 16 };

typedef struct trial {
    plaza_plan plan;
    plaza_report report;
} trial;

static const char *usual_limits(const plaza_plan *plan) {
    if (plan->observers == 0) return plan->spawn ? "tick_ms_p99<=25,server_cores<=0.9" : "disconnects<1";
    return plan->spawn ? "tick_ms_p99<=25,server_cores<=0.9,pops<1" : "pops<1";
}

/* The size of the next run, or 0 once the capacity is known. */
static uint32_t next_size(const plaza_capacity *capacity, uint32_t most) {
    if (capacity->fit == most) return 0;
    uint32_t first = (most + FIRST_ONE_IN - 1) / FIRST_ONE_IN;
    if (!capacity->too_many) return PLAZA_MIN(PLAZA_MAX(2 * capacity->fit, first), most);
    uint32_t gap = capacity->too_many - capacity->fit;
    return gap <= PLAZA_MAX(capacity->fit / CLOSE_ENOUGH_ONE_IN, 1) ? 0 : capacity->fit + gap / 2;
}

static void conclude(const plaza_capacity *capacity, plaza_report *report) {
    bool is_exact = capacity->too_many && !capacity->tool_broke;
    int length =
        snprintf(report->remark, sizeof report->remark, "%s%u people fit.", is_exact ? "" : "At least ", capacity->fit);
    if (!capacity->too_many) return;
    snprintf(report->remark + length, sizeof report->remark - (size_t)length, " What broke first, with %u: %s",
             capacity->too_many, capacity->broke.message);
}

plaza_status plaza_find_capacity(const plaza_plan *plan, const volatile sig_atomic_t *interrupted, FILE *out,
                                 plaza_capacity *capacity, plaza_report *report, plaza_error *error) {
    const char *limits = *plan->require ? plan->require : usual_limits(plan);
    trial *next = plaza_alloc(NULL, 1, sizeof *next);
    if (!next) return PLAZA_OUT_OF_MEMORY(error);
    fprintf(out, "Trying up to %u people. Each run must be sound, and have %s\n", plan->clients, limits);
    *capacity = (plaza_capacity){0};
    plaza_status status = PLAZA_OK;
    for (uint32_t size; status == PLAZA_OK && (size = next_size(capacity, plan->clients));) {
        next->plan = *plan;
        plaza_plan_resize(&next->plan, size);
        status = plaza_run(&next->plan, interrupted, &next->report, error);
        if (status == PLAZA_OK) status = plaza_limits_apply(limits, &next->report, error);
        bool passed = plaza_report_passed(&next->report);
        if (capacity->fit == 0 || (passed && !*interrupted)) *report = next->report;
        if (status != PLAZA_OK || *interrupted) break;
        fprintf(out, "%7u  %s\n", size, passed ? "fit" : next->report.failure.message);
        fflush(out);
        if (passed) {
            capacity->fit = size;
        } else {
            *capacity = (plaza_capacity){capacity->fit, size, next->report.failure, next->report.generator_saturated};
        }
    }
    conclude(capacity, report);
    plaza_free(NULL, next);
    return status;
}
