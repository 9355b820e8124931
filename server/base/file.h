#ifndef PLAZA_BASE_FILE_H
#define PLAZA_BASE_FILE_H

#include <stddef.h>

#include <plaza/base.h>

typedef struct plaza_text_file {
    char *text; /* Terminated, and free of other NULs. The caller frees it with free(). */
    size_t size;
} plaza_text_file;

/* Reads a whole text file as UTF-8. A byte-order mark is dropped, and UTF-16 that has one is converted. */
plaza_status plaza_read_text_file(const char *path, size_t max_size, plaza_text_file *file, plaza_error *error);

/* The two steps of plaza_read_text_file, for a file that may be binary. A failure frees the text and names no path. */
plaza_status plaza_read_file(const char *path, size_t max_size, plaza_text_file *file, plaza_error *error);
plaza_status plaza_decode_text(plaza_text_file *file, plaza_error *error);

/* Removes the folder's contents too. Symbolic links are not followed. */
void plaza_remove_folder(const char *path);

#endif
