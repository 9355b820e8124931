/* A process under measurement: starting it, reading what it logs, and what it costs. */
#ifndef PLAZA_CHILD_H
#define PLAZA_CHILD_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include <plaza/base.h>

/* A zeroed struct is no process. */
typedef struct plaza_child {
    pid_t pid;
    bool ended;
    int exit_code; /* Set once the child has ended. If a signal killed it, 128 plus the signal's number. */
    int output;
    size_t buffered, line_length;
    char buffer[2048];
} plaza_child;

typedef int plaza_child_main(void *context);

/* Forks and runs `main`, with both its outputs going to plaza_child_read_line. The child ends if this process does. */
plaza_status plaza_child_start(plaza_child *child, plaza_child_main *main, void *context, plaza_error *error);

/* A plaza_child_main whose context is a NULL-terminated argument vector. */
int plaza_child_exec(void *arguments);

/* Gives the child so many cores and this process the others, if that leaves any. */
void plaza_child_set_affinity(const plaza_child *child, uint32_t cores);

/* The next line, valid until the next call, or NULL if none comes within the time or the output has ended. */
const char *plaza_child_read_line(plaza_child *child, int timeout_ms);

bool plaza_child_is_running(plaza_child *child);
void plaza_child_signal(plaza_child *child, int number);

/* Sends SIGTERM, and SIGKILL if that does not end it within five seconds. Returns the exit code. */
int plaza_child_stop(plaza_child *child);

/* User plus system time so far, and peak resident memory. NaN if unknown. */
double plaza_child_cpu_seconds(const plaza_child *child);
double plaza_child_peak_mb(const plaza_child *child);

/* Raises this process's limit on descriptors as far as it may, and returns it. */
uint32_t plaza_raise_descriptor_limit(void);

/* Sleeps until this time on the clock of plaza_now_us. */
void plaza_sleep_until(int64_t time_us);

#endif
