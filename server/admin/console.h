/* The files of the operator's page, from server/admin/console. */
#ifndef PLAZA_ADMIN_CONSOLE_H
#define PLAZA_ADMIN_CONSOLE_H

#include <stddef.h>

typedef struct plaza_console_file {
    const char *path, *type;
    const unsigned char *bytes;
    size_t size;
} plaza_console_file;

/* NULL if none is served at this path. */
const plaza_console_file *plaza_console_find(const char *path);

#endif
