#ifndef PLAZA_FILE_H
#define PLAZA_FILE_H

#include <stddef.h>

#include <plaza/base.h>

typedef struct plaza_text_file {
    char *text; /* Terminated, and free of other NULs. The caller frees it with free(). */
    size_t size;
} plaza_text_file;

/* Reads a whole text file as UTF-8. A byte-order mark is dropped, and UTF-16 that has one is converted. */
plaza_status plaza_read_text_file(const char *path, size_t max_size, plaza_text_file *file, plaza_error *error);

#endif
