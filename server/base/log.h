/* Log lines on standard error, as text or as JSON. Whatever a line quotes, it stays one line of plain text. */
#ifndef PLAZA_BASE_LOG_H
#define PLAZA_BASE_LOG_H

#include "server/base/log_queue.h"
#include "sim/base/status.h"

typedef enum plaza_log_level {
    PLAZA_LOG_DEBUG,
    PLAZA_LOG_INFO,
    PLAZA_LOG_WARN,
    PLAZA_LOG_ERROR,
    PLAZA_LOG_OFF
} plaza_log_level;
typedef enum plaza_log_format { PLAZA_LOG_TEXT, PLAZA_LOG_JSON } plaza_log_format;

typedef struct plaza_logger {
    plaza_log_level level;
    plaza_log_format format;
    struct plaza_log_limit {
        int64_t second; /* In which `lines` lines have been written, and `skipped` have not. */
        uint32_t lines, skipped;
    } clients, rules;
} plaza_logger;

/* Makes logging non-blocking, and has exit() write the queued lines. Call it once in a process. */
plaza_status plaza_log_start(const plaza_logger *logger, plaza_error *error);

/* Logs the error that ends the program. */
void plaza_log_fatal(plaza_log_format format, const char *program, plaza_status status, const char *message);

PLAZA_PRINTF(3) void plaza_log(const plaza_logger *logger, plaza_log_level level, const char *format, ...);

/* Each field may be NULL. */
typedef struct plaza_log_subject {
    const char *address, *account, *name;
} plaza_log_subject;

/* The text follows "a client". Clients can cause any number of these lines, so they are rate limited. */
PLAZA_PRINTF(4)
void plaza_log_client(plaza_logger *logger, plaza_log_level level, plaza_log_subject client, const char *format, ...);

/* Lines about the rules have a rate limit of their own. */
PLAZA_PRINTF(3) void plaza_log_rules(plaza_logger *logger, plaza_log_level level, const char *format, ...);

/* Reports the lines that a rate limit skipped in an earlier second, and those that a stalled reader missed. */
void plaza_log_catch_up(plaza_logger *logger);

typedef struct plaza_log_figure {
    const char *key;
    double value;
} plaza_log_figure;

/* Ignores the log level, since a setting or a signal has requested the figures. */
void plaza_log_figures(const plaza_logger *logger, const char *title, const plaza_log_figure *figures, size_t count);

#endif
