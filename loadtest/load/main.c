#include "loadtest/load/capacity.h"
#include "loadtest/report/limits.h"
#include "loadtest/report/merge.h"
#include "loadtest/report/page.h"
#include "server/net/enet/allocator.h"

enum { EXIT_PASSED, EXIT_FAILED, EXIT_NOT_RUN };

static volatile sig_atomic_t interrupted;

static void interrupt(int number) {
    interrupted = 1;
    signal(number, SIG_DFL); /* A second signal does not wait for the clients to leave. */
}

static void print_json(const plaza_report *report, const plaza_capacity *capacity) {
    json_t *object = plaza_report_to_json(report);
    if (capacity) {
        json_object_update_new(object, json_pack("{si ss?}", "capacity", (int)capacity->fit, "broke_first",
                                                 capacity->too_many ? capacity->broke.message : NULL));
    }
    json_dumpf(object, stdout, JSON_COMPACT | JSON_REAL_PRECISION(12));
    json_decref(object);
    putchar('\n');
}

static plaza_status perform(const plaza_plan *plan, plaza_report *report, plaza_error *error) {
    FILE *out = plan->json ? stderr : stdout;
    plaza_capacity capacity;
    plaza_status status;
    if (plan->find_capacity) {
        status = plaza_find_capacity(plan, &interrupted, out, &capacity, report, error);
    } else {
        status = *plan->merge ? plaza_report_merge(report, plan->merge, error)
                              : plaza_run(plan, &interrupted, report, error);
        if (status == PLAZA_OK) status = plaza_limits_apply(plan->require, report, error);
    }
    if (status != PLAZA_OK) return status;
    plaza_report_print_summary(report, out);
    if (plan->json) print_json(report, plan->find_capacity ? &capacity : NULL);
    return *plan->report ? plaza_page_write(report, plan->report, error) : PLAZA_OK;
}

int main(int argc, char **argv) {
    static plaza_plan plan;
    static plaza_report report;
    plaza_error error;
    plaza_status status = plaza_plan_read(&plan, argc - 1, argv + 1, &error);
    if (status == PLAZA_OK && (plan.help || plan.version)) {
        if (plan.help) plaza_plan_print_help(stdout);
        if (plan.version) printf("plaza-load %s\n", plaza_version());
        return EXIT_PASSED;
    }
    if (status == PLAZA_OK) {
        if (*plan.connect && plan.configures_server) {
            fputs("plaza-load: with --connect, the server's own park, rates and view apply\n", stderr);
        }
        signal(SIGINT, interrupt);
        signal(SIGTERM, interrupt);
        plaza_enet_allocator_install();
        status = perform(&plan, &report, &error);
        plaza_enet_allocator_release();
    }
    if (status == PLAZA_OK) return plaza_report_passed(&report) ? EXIT_PASSED : EXIT_FAILED;
    fprintf(stderr, "plaza-load: %s\n", error.message);
    return EXIT_NOT_RUN;
}
