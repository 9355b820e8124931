#include "loadtest/load/csv.h"

#include <string.h>

char *plaza_csv_next_line(char **text) {
    char *line = *text, *end = line + strcspn(line, "\r\n");
    if (!*line) return NULL;
    *text = end + (*end != '\0');
    if (*end == '\r' && end[strspn(end, "\r")] == '\n') *text = end + strspn(end, "\r") + 1;
    *end = '\0';
    return line;
}

/* The length of the blank at `at`: a space, a tab that is not the separator, or a no-break space. */
static size_t blank(const char *at, char separator) {
    if (*at == ' ' || (*at == '\t' && separator != '\t')) return 1;
    return strncmp(at, "\xC2\xA0", 2) == 0 ? 2 : 0;
}

/* Moves one field's text to `out`, and returns where it ended in the line, or NULL if a quote is left open. */
static char *take_field(char *in, char separator, char **out) {
    char *start = *out, *end = start;
    bool quoted = false;
    while (*in && (quoted || *in != separator)) {
        if (*in == '"' && (quoted || end == start) && !(quoted && in[1] == '"')) {
            quoted = !quoted;
            in++;
            continue;
        }
        in += quoted && *in == '"';
        size_t space = blank(in, separator), length = space ? space : 1;
        if (!space || end != start) *out = (char *)memmove(*out, in, length) + length;
        if (!space) end = *out;
        in += length;
    }
    *out = end;
    return quoted ? NULL : in;
}

bool plaza_csv_split(char *line, char separator, plaza_csv_row *row) {
    char *in = line, *out = line;
    row->count = 0;
    for (size_t index = 0; index < PLAZA_CSV_MAX_FIELDS; index++) {
        row->fields[index] = out;
        in = take_field(in, separator, &out);
        if (!in) return false;
        bool last = *in++ == '\0';
        *out++ = '\0';
        if (*row->fields[index]) row->count = index + 1;
        if (last) return true;
    }
    return false;
}
