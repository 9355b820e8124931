#include "loadtest/load/run.h"

enum { EXIT_PASSED, EXIT_FAILED, EXIT_NOT_RUN };

static volatile sig_atomic_t interrupted;

static void interrupt(int number) {
    interrupted = 1;
    signal(number, SIG_DFL); /* A second one does not wait for the clients to leave. */
}

int main(int argc, char **argv) {
    plaza_plan plan;
    plaza_report report;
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
        status = plaza_run(&plan, &interrupted, &report, &error);
    }
    if (status != PLAZA_OK) {
        fprintf(stderr, "plaza-load: %s\n", error.message);
        return EXIT_NOT_RUN;
    }
    plaza_report_print_summary(&report, &plan, plan.json ? stderr : stdout);
    if (plan.json) plaza_report_print_json(&report, stdout);
    return plaza_report_passed(&report, NULL) ? EXIT_PASSED : EXIT_FAILED;
}
