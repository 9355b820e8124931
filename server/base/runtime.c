#include "server/base/runtime.h"

#include <uv.h>

const double plaza_tick_bounds_s[PLAZA_TICK_BUCKETS] = {0.001, 0.002, 0.005, 0.01, 0.015, 0.02, 0.025, 0.05, 0.1};

double plaza_cpu_seconds(void) {
    uv_rusage_t usage = {0};
    uv_getrusage(&usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

double plaza_resident_bytes(void) {
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    return (double)resident;
}
