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

/* From now on no line makes its caller wait, and exit() writes those that are queued. Call it once in a process. */
plaza_status plaza_log_start(const plaza_logger *logger, plaza_error *error);

/* Why the program ends. */
void plaza_log_fatal(plaza_log_format format, const char *program, plaza_status status, const char *message);

PLAZA_PRINTF(3) void plaza_log(const plaza_logger *logger, plaza_log_level level, const char *format, ...);

/* Each may be NULL. */
typedef struct plaza_log_subject {
    const char *address, *account, *name;
} plaza_log_subject;

/* The text follows "a client". Clients can cause any number of these lines, so they are rate limited. */
PLAZA_PRINTF(4)
void plaza_log_client(plaza_logger *logger, plaza_log_level level, plaza_log_subject client, const char *format, ...);

/* A line about the rules. These have a rate limit of their own. */
PLAZA_PRINTF(3) void plaza_log_rules(plaza_logger *logger, plaza_log_level level, const char *format, ...);

/* Says how many rate-limited lines were skipped, once their second is over, and how many lines were dropped, once the
 * reader is back. */
void plaza_log_catch_up(plaza_logger *logger);

typedef struct plaza_log_figure {
    const char *key;
    double value;
} plaza_log_figure;

/* At any level: it was asked for, by a setting or a signal. */
void plaza_log_figures(const plaza_logger *logger, const char *title, const plaza_log_figure *figures, size_t count);

#endif
