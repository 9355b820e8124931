#include "server/cli/file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/status.h"

/* It does not ask for the size first, so that a pipe works too. */
static plaza_status read_all(FILE *stream, size_t max_size, plaza_text_file *file, plaza_error *error) {
    for (size_t capacity = 65536;; capacity *= 2) {
        char *grown = realloc(file->text, capacity + 1);
        if (!grown) return PLAZA_OUT_OF_MEMORY(error);
        file->text = grown;
        file->size += fread(grown + file->size, 1, capacity - file->size, stream);
        grown[file->size] = '\0';
        if (ferror(stream)) return PLAZA_FAIL(error, PLAZA_ERR_FILE, "cannot be read: %s", strerror(errno));
        if (file->size > max_size) {
            return PLAZA_FAIL(error, PLAZA_ERR_FILE, "is larger than %zu MB", max_size / 1000000);
        }
        if (file->size < capacity) return PLAZA_OK;
    }
}

static plaza_status convert_utf16(plaza_text_file *file, plaza_error *error) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) return PLAZA_FAIL(error, PLAZA_ERR_FILE, "is UTF-16; save it as UTF-8");
    size_t in_left = file->size, out_left = file->size * 2;
    char *converted = calloc(out_left + 1, 1), *in = file->text, *out = converted;
    size_t result = converted ? iconv(converter, &in, &in_left, &out, &out_left) : 0;
    iconv_close(converter);
    if (!converted) return PLAZA_OUT_OF_MEMORY(error);
    free(file->text);
    *file = (plaza_text_file){converted, (size_t)(out - converted)};
    return result == (size_t)-1 ? PLAZA_FAIL(error, PLAZA_ERR_FILE, "is broken UTF-16; save it as UTF-8") : PLAZA_OK;
}

static plaza_status decode(plaza_text_file *file, plaza_error *error) {
    if (strncmp(file->text, "\xFF\xFE", 2) == 0 || strncmp(file->text, "\xFE\xFF", 2) == 0) {
        plaza_status status = convert_utf16(file, error);
        if (status != PLAZA_OK) return status;
    } else if (strncmp(file->text, "\xEF\xBB\xBF", 3) == 0) {
        file->size -= 3;
        memmove(file->text, file->text + 3, file->size + 1);
    }
    if (strlen(file->text) == file->size) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_FILE, "is not UTF-8 text: byte %zu is NUL", strlen(file->text));
}

static plaza_status release_on_failure(plaza_text_file *file, plaza_status status) {
    if (status == PLAZA_OK) return status;
    free(file->text);
    *file = (plaza_text_file){0};
    return status;
}

plaza_status plaza_read_file(const char *path, size_t max_size, plaza_text_file *file, plaza_error *error) {
    *file = (plaza_text_file){0};
    FILE *stream = fopen(path, "rb");
    if (!stream) return PLAZA_FAIL(error, PLAZA_ERR_FILE, "cannot be opened: %s", strerror(errno));
    plaza_status status = read_all(stream, max_size, file, error);
    fclose(stream);
    return release_on_failure(file, status);
}

plaza_status plaza_decode_text(plaza_text_file *file, plaza_error *error) {
    return release_on_failure(file, decode(file, error));
}

plaza_status plaza_read_text_file(const char *path, size_t max_size, plaza_text_file *file, plaza_error *error) {
    plaza_status status = plaza_read_file(path, max_size, file, error);
    if (status == PLAZA_OK) status = plaza_decode_text(file, error);
    if (status != PLAZA_OK) plaza_error_prefix(error, path);
    return status;
}
