/* Log lines on standard error: "2026-01-31T12:00:00.000Z INFO  text". */
#ifndef PLAZA_LOG_H
#define PLAZA_LOG_H

#include "server/core/room.h"

typedef struct plaza_logger {
    plaza_log_level level;
    int64_t second; /* In which `lines` lines about clients have been written, and `skipped` have not. */
    uint32_t lines, skipped;
} plaza_logger;

PLAZA_PRINTF(3) void plaza_log(const plaza_logger *logger, plaza_log_level level, const char *format, ...);

/* Clients can cause any number of these, so above the debug level only a few are written each second. */
void plaza_log_client(plaza_logger *logger, plaza_log_level level, const char *address, const char *text);

/* Says how many such lines were skipped, once their second is over. */
void plaza_log_catch_up(plaza_logger *logger);

#endif
