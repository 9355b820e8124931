#include "loadtest/process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "server/base/ticker.h"
#include "sim/base/status.h"

plaza_status plaza_child_start(plaza_child *child, plaza_child_main *main, void *context, plaza_error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "cannot open a pipe: %s", strerror(errno));
    }
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setpgid(0, 0); /* Ctrl-C is for the parent, which then stops the child in good order. */
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        _exit(main(context));
    }
    int cause = errno;
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "cannot start a process: %s", strerror(cause));
    }
    *child = (plaza_child){.pid = pid, .output = ends[0]};
    return PLAZA_OK;
}

int plaza_child_exec(void *arguments) {
    char *const *vector = arguments;
    execv(vector[0], vector);
    fprintf(stderr, "cannot run %s: %s\n", vector[0], strerror(errno));
    return 127;
}

void plaza_child_set_affinity(const plaza_child *child, uint32_t cores) {
    cpu_set_t allowed, own;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) <= (int)cores) return;
    CPU_ZERO(&own);
    for (size_t core = 0; CPU_COUNT(&own) < (int)cores; core++) {
        if (CPU_ISSET(core, &allowed)) CPU_SET(core, &own);
        CPU_CLR(core, &allowed);
    }
    sched_setaffinity(child->pid, sizeof own, &own);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

const char *plaza_child_read_line(plaza_child *child, int timeout_ms) {
    child->buffered -= child->line_length;
    memmove(child->buffer, child->buffer + child->line_length, child->buffered);
    child->line_length = 0;
    const size_t capacity = sizeof child->buffer - 1;
    char *end;
    while (!(end = memchr(child->buffer, '\n', child->buffered)) && child->buffered < capacity) {
        if (poll(&(struct pollfd){.fd = child->output, .events = POLLIN}, 1, timeout_ms) <= 0) return NULL;
        ssize_t count = read(child->output, child->buffer + child->buffered, capacity - child->buffered);
        if (count <= 0) return NULL;
        child->buffered += (size_t)count;
    }
    child->line_length = end ? (size_t)(end - child->buffer) + 1 : capacity;
    child->buffer[end ? child->line_length - 1 : capacity] = '\0';
    return child->buffer;
}

static void reap(plaza_child *child, int flags) {
    int status = 0;
    if (child->ended || waitpid(child->pid, &status, flags) != child->pid) return;
    child->ended = true;
    child->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool plaza_child_is_running(plaza_child *child) {
    if (child->pid == 0) return false;
    reap(child, WNOHANG);
    return !child->ended;
}

void plaza_child_signal(plaza_child *child, int number) {
    if (plaza_child_is_running(child)) kill(child->pid, number);
}

int plaza_child_stop(plaza_child *child) {
    if (child->pid == 0) return child->exit_code;
    plaza_child_signal(child, SIGTERM);
    for (int64_t deadline_us = plaza_now_us() + 5000000;
         plaza_child_is_running(child) && plaza_now_us() < deadline_us;) {
        if (!plaza_child_read_line(child, 0)) {
            plaza_sleep_until(plaza_now_us() + 2000); /* A full pipe would block the child. */
        }
    }
    plaza_child_signal(child, SIGKILL);
    reap(child, 0);
    close(child->output);
    child->pid = 0;
    return child->exit_code;
}

double plaza_child_cpu_seconds(const plaza_child *child) {
    clockid_t clock;
    struct timespec used;
    if (child->pid == 0 || clock_getcpuclockid(child->pid, &clock) != 0 || clock_gettime(clock, &used) != 0) return NAN;
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

double plaza_child_peak_mb(const plaza_child *child) {
    static const char key[] = "VmHWM:";
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", (int)child->pid);
    FILE *status = fopen(line, "r");
    if (!status) return NAN;
    double peak = NAN;
    while (fgets(line, sizeof line, status)) {
        if (strncmp(line, key, sizeof key - 1) == 0) peak = strtod(line + sizeof key - 1, NULL) * 1024e-6;
    }
    fclose(status);
    return peak;
}

uint32_t plaza_raise_descriptor_limit(void) {
    enum { PLENTY = 1 << 20 };
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {limit.rlim_max < PLENTY ? limit.rlim_max : PLENTY, limit.rlim_max};
    if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
    return limit.rlim_cur < PLENTY ? (uint32_t)limit.rlim_cur : PLENTY;
}

void plaza_sleep_until(int64_t time_us) {
    struct timespec until = {time_us / 1000000, time_us % 1000000 * 1000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}
