/* Recorded motion: a CSV of id,t,x,y,z and an optional yaw, in seconds, metres and radians. */
#ifndef PLAZA_TRACE_H
#define PLAZA_TRACE_H

#include "sim/base/vec.h"

#include <stddef.h>

/* Between two waypoints, motion is linear. */
typedef struct plaza_waypoint {
    int64_t time_us;
    plaza_vec3 position;
    float yaw;
    uint32_t platform; /* A trace sets neither this nor `airborne`. */
    bool airborne;
} plaza_waypoint;

typedef struct plaza_traced {
    char id[48];
    const plaza_waypoint *waypoints; /* In order of time. */
    uint32_t count;
} plaza_traced;

/* Times count from the earliest row. People are in order of their first rows. A zeroed trace is empty. */
typedef struct plaza_trace {
    plaza_traced *people;
    uint32_t count;
    plaza_waypoint *waypoints;
    int64_t duration_us;
} plaza_trace;

/* Takes the file as spreadsheets and people save it: see docs/benchmarks.md. The text is overwritten. */
plaza_status plaza_trace_parse(char *text, plaza_trace *trace, plaza_error *error);
plaza_status plaza_trace_load(const char *path, plaza_trace *trace, plaza_error *error);
void plaza_trace_release(plaza_trace *trace);

#endif
