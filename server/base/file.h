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

/* With all that is in it. Links are not followed. */
void plaza_remove_folder(const char *path);

/* The two halves of that, for a file that may turn out not to be text. Their errors do not name it, and a failure frees
 * it. */
plaza_status plaza_read_file(const char *path, size_t max_size, plaza_text_file *file, plaza_error *error);
plaza_status plaza_decode_text(plaza_text_file *file, plaza_error *error);

#endif
