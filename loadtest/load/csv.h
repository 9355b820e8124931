/* Splits CSV text into rows and fields, in place. A field may be quoted, but stays on its line. */
#ifndef PLAZA_CSV_H
#define PLAZA_CSV_H

#include <stdbool.h>
#include <stddef.h>

enum { PLAZA_CSV_MAX_FIELDS = 256 };

typedef struct plaza_csv_row {
    size_t count;
    const char *fields[PLAZA_CSV_MAX_FIELDS]; /* Trimmed and unquoted. */
} plaza_csv_row;

/* Cuts off the next line, which may end in LF, CRLF or CR. NULL at the end of the text. */
char *plaza_csv_next_line(char **text);

/* Empty fields at the end are not counted. Returns false for a quote that is never closed, or for too many fields. */
bool plaza_csv_split(char *line, char separator, plaza_csv_row *row);

#endif
