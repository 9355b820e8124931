#include "server/shell/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

enum { CLIENT_LINES_PER_SECOND = 20 };

void plaza_log(const plaza_logger *logger, plaza_log_level level, const char *format, ...) {
    static const char *const names[] = {"DEBUG", "INFO", "WARN", "ERROR"};
    if (level < logger->level) return;
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    char date[32], text[1024];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &(struct tm){0}));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s.%03ldZ %-5s %s\n", date, now.tv_nsec / 1000000, names[level], text);
}

void plaza_log_catch_up(plaza_logger *logger) {
    if (logger->lines == 0 || time(NULL) == logger->second) return;
    if (logger->skipped) plaza_log(logger, PLAZA_LOG_WARN, "skipped %u more lines about clients", logger->skipped);
    logger->lines = logger->skipped = 0;
}

void plaza_log_client(plaza_logger *logger, plaza_log_level level, const char *address, const char *text) {
    if (level < logger->level) return;
    plaza_log_catch_up(logger);
    if (logger->lines == CLIENT_LINES_PER_SECOND && logger->level > PLAZA_LOG_DEBUG) {
        logger->skipped++;
        return;
    }
    if (logger->lines++ == 0) logger->second = time(NULL);
    plaza_log(logger, level, "client %s %s", address, text);
}
