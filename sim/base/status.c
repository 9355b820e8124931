#include "sim/base/status.h"

#include <stdarg.h>
#include <stdio.h>

#include "sim/base/plain_text.h"

const char *plaza_version(void) {
    return PLAZA_VERSION;
}

#define NAME(status) [status] = #status

const char *plaza_status_name(plaza_status status) {
    static const char *const names[] = {
        NAME(PLAZA_OK),
        NAME(PLAZA_ERR_ARGUMENT),
        NAME(PLAZA_ERR_STATE),
        NAME(PLAZA_ERR_MEMORY),
        NAME(PLAZA_ERR_CONFIG),
        NAME(PLAZA_ERR_STALE_ID),
        NAME(PLAZA_ERR_LIMIT),
        NAME(PLAZA_ERR_FILE),
        NAME(PLAZA_ERR_NETWORK),
        NAME(PLAZA_ERR_ADDRESS_IN_USE),
        NAME(PLAZA_ERR_TIMEOUT),
        NAME(PLAZA_ERR_PROTOCOL),
        NAME(PLAZA_ERR_VERSION),
        NAME(PLAZA_ERR_SERVER_FULL),
        NAME(PLAZA_ERR_SERVER_STOPPED),
        NAME(PLAZA_ERR_REFUSED),
        NAME(PLAZA_ERR_SERVER_BUSY),
        NAME(PLAZA_ERR_SERVER_KEY),
        NAME(PLAZA_ERR_TICKET),
        NAME(PLAZA_ERR_REPLACED),
        NAME(PLAZA_ERR_KICKED),
        NAME(PLAZA_ERR_BANNED),
        NAME(PLAZA_ERR_STORE),
        NAME(PLAZA_ERR_CONFLICT),
        NAME(PLAZA_ERR_LACKING),
        NAME(PLAZA_ERR_OUT_OF_REACH),
        NAME(PLAZA_ERR_DECLINED),
    };
    return status >= 0 && (size_t)status < sizeof names / sizeof *names ? names[status] : "PLAZA_ERR_UNKNOWN";
}

void plaza_error_set(plaza_error *error, plaza_status status, const char *format, ...) {
    if (!error) return;
    error->status = status;
    error->cause = 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    plaza_text_clean(error->message); /* Messages quote outside input, and may have been cut inside a character. */
}

void plaza_error_prefix(plaza_error *error, const char *place) {
    if (!error) return;
    plaza_error inner = *error;
    plaza_error_set(error, inner.status, "%s: %s", place, inner.message);
    error->cause = inner.cause;
}

plaza_status plaza_check_ranges(const plaza_allowed *ranges, size_t count, plaza_status status, plaza_error *error) {
    for (const plaza_allowed *range = ranges; range < ranges + count; range++) {
        if (range->value >= range->low && range->value <= range->high) continue;
        return PLAZA_FAIL(error, status, "%s must be from %g to %g, not %g", range->name, range->low, range->high,
                          range->value);
    }
    return PLAZA_OK;
}
