/* Writes where the main room's bodies truly were, as CSV. docs/play.md lists the columns. */
#ifndef PLAZA_APP_BODY_TRACE_H
#define PLAZA_APP_BODY_TRACE_H

#include <stdio.h>

#include "server/world/state.h"

/* Zeroed, it writes nothing. */
typedef struct plaza_body_trace {
    FILE *file;
    int64_t step; /* The last that has been written. */
} plaza_body_trace;

/* Does nothing for an empty path. */
plaza_status plaza_body_trace_open(plaza_body_trace *trace, const char *path, plaza_error *error);
void plaza_body_trace_close(plaza_body_trace *trace);

/* After the world has been published. */
void plaza_body_trace_write(plaza_body_trace *trace, const plaza_room_world *world);

#endif
