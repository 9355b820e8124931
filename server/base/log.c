#include "server/base/log.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "sim/base/text.h"

enum { CLIENT_LINES_PER_SECOND = 20, DEBUG_LINES_PER_SECOND = 2000, MAX_TEXT = 1024 };

typedef struct line {
    bool json;
    size_t length;
    char text[PLAZA_MAX_LOG_LINE];
} line;

PLAZA_PRINTF(2) static void add(line *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->text + self->length, sizeof self->text - strlen("}\n") - self->length, format, arguments);
    va_end(arguments);
    self->length += strlen(self->text + self->length);
}

/* With `quoted`, as a JSON string. */
static void add_text(line *self, const char *text, bool quoted) {
    char plain[MAX_TEXT], escaped[2 * MAX_TEXT], *to = escaped;
    plaza_text_copy(plain, sizeof plain, text);
    plaza_text_clean(plain);
    for (const char *from = plain; *from; *to++ = *from++) {
        if (quoted && (*from == '"' || *from == '\\')) *to++ = '\\';
    }
    *to = '\0';
    add(self, quoted ? "\"%s\"" : "%s", escaped);
}

static void add_field(line *self, const char *key, const char *text) {
    add(self, self->json ? ",\"%s\":" : " %s=", key);
    add_text(self, text, true);
}

static void begin(line *self, plaza_log_format format, plaza_log_level level, const char *message) {
    static const char *const names[][2] = {{"DEBUG", "debug"}, {"INFO", "info"}, {"WARN", "warn"}, {"ERROR", "error"}};
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    char date[32];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &(struct tm){0}));
    self->json = format == PLAZA_LOG_JSON;
    self->length = 0;
    add(self, self->json ? "{\"time\":\"%s.%03ldZ\",\"level\":\"%s\",\"message\":" : "%s.%03ldZ %-5s ", date,
        now.tv_nsec / 1000000, names[level][self->json]);
    add_text(self, message, self->json);
}

static void push(line *self) {
    if (self->json) self->text[self->length++] = '}';
    self->text[self->length++] = '\n';
    plaza_log_queue_push(self->text, self->length);
}

/* Ignores the log level, since the dropped lines may be errors. */
static void report_dropped(plaza_log_format format) {
    unsigned long long count = plaza_log_queue_resume();
    if (count == 0) return;
    char text[MAX_TEXT];
    snprintf(text, sizeof text, "dropped %llu lines of this log, because standard error did not take them", count);
    line notice;
    begin(&notice, format, PLAZA_LOG_WARN, text);
    push(&notice);
}

static void end(line *self) {
    report_dropped(self->json ? PLAZA_LOG_JSON : PLAZA_LOG_TEXT);
    push(self);
}

static plaza_log_format format_at_exit;

static void flush_at_exit(void) {
    plaza_log_queue_flush();
    if (plaza_log_queue_bytes() > 0) return;
    report_dropped(format_at_exit);
    plaza_log_queue_flush();
}

plaza_status plaza_log_start(const plaza_logger *logger, plaza_error *error) {
    format_at_exit = logger->format;
    return atexit(flush_at_exit) == 0 ? plaza_log_queue_start(error) : PLAZA_OUT_OF_MEMORY(error);
}

void plaza_log_fatal(plaza_log_format format, const char *program, plaza_status status, const char *message) {
    char text[MAX_TEXT];
    snprintf(text, sizeof text, "%s (%s)", message, plaza_status_name(status));
    line last = {0};
    if (format == PLAZA_LOG_JSON) {
        begin(&last, format, PLAZA_LOG_ERROR, text);
    } else {
        add(&last, "%s: %s", program, text);
    }
    end(&last);
}

PLAZA_VPRINTF(3)
static void write_line(const plaza_logger *logger, plaza_log_level level, const char *format, va_list arguments) {
    char text[MAX_TEXT];
    vsnprintf(text, sizeof text, format, arguments);
    line next;
    begin(&next, logger->format, level, text);
    end(&next);
}

void plaza_log(const plaza_logger *logger, plaza_log_level level, const char *format, ...) {
    if (level < logger->level) return;
    va_list arguments;
    va_start(arguments, format);
    write_line(logger, level, format, arguments);
    va_end(arguments);
}

static void reset_limit(const plaza_logger *logger, struct plaza_log_limit *limit, const char *topic) {
    if (limit->lines == 0 || time(NULL) == limit->second) return;
    if (limit->skipped) plaza_log(logger, PLAZA_LOG_WARN, "skipped %u more lines about %s", limit->skipped, topic);
    limit->lines = limit->skipped = 0;
}

void plaza_log_catch_up(plaza_logger *logger) {
    report_dropped(logger->format);
    reset_limit(logger, &logger->clients, "clients");
    reset_limit(logger, &logger->rules, "the rules");
}

static bool take_line(plaza_logger *logger, struct plaza_log_limit *limit, plaza_log_level level) {
    if (level < logger->level) return false;
    plaza_log_catch_up(logger);
    if (limit->lines == (logger->level == PLAZA_LOG_DEBUG ? DEBUG_LINES_PER_SECOND : CLIENT_LINES_PER_SECOND)) {
        limit->skipped++;
        return false;
    }
    if (limit->lines++ == 0) limit->second = time(NULL);
    return true;
}

void plaza_log_rules(plaza_logger *logger, plaza_log_level level, const char *format, ...) {
    if (!take_line(logger, &logger->rules, level)) return;
    va_list arguments;
    va_start(arguments, format);
    write_line(logger, level, format, arguments);
    va_end(arguments);
}

void plaza_log_client(plaza_logger *logger, plaza_log_level level, plaza_log_subject client, const char *format, ...) {
    if (!take_line(logger, &logger->clients, level)) return;
    char sentence[MAX_TEXT] = "a client ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(strchr(sentence, '\0'), sizeof sentence - strlen(sentence), format, arguments);
    va_end(arguments);
    line next;
    begin(&next, logger->format, level, sentence);
    if (client.address) add_field(&next, "address", client.address);
    if (client.account) add_field(&next, "account", client.account);
    if (client.name) add_field(&next, "name", client.name);
    end(&next);
}

void plaza_log_figures(const plaza_logger *logger, const char *title, const plaza_log_figure *figures, size_t count) {
    line next;
    begin(&next, logger->format, PLAZA_LOG_INFO, title);
    for (const plaza_log_figure *figure = figures; figure < figures + count; figure++) {
        add(&next, next.json ? ",\"%s\":%.12g" : " %s=%.12g", figure->key,
            isfinite(figure->value) ? round(figure->value * 1000) / 1000 : 0);
    }
    end(&next);
}
