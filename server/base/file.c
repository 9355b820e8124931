#include "server/base/file.h"

#include <errno.h>
#include <ftw.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/status.h"
#include "sim/base/text.h"

/* Reads until the end without finding the size first, so that a pipe works too. */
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

static plaza_status convert(plaza_text_file *file, const char *encoding, plaza_error *error) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return PLAZA_FAIL(error, PLAZA_ERR_FILE, "is UTF-16, for which this system has no converter");
    }
    char *bytes = file->text, *from = bytes, *to = file->text = calloc(file->size + 1, 2);
    size_t left = file->size, room = 2 * left;
    bool is_whole = to && iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    iconv_close(converter);
    free(bytes);
    if (!file->text) return PLAZA_OUT_OF_MEMORY(error);
    file->size = (size_t)(to - file->text);
    return is_whole ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_FILE, "is broken UTF-16; save it as UTF-8");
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
    const char *encoding = plaza_text_utf16_order(file->text, file->size);
    plaza_status status = encoding ? convert(file, encoding, error) : PLAZA_OK;
    const char *text = file->text;
    if (status == PLAZA_OK) status = plaza_text_trim(&text, &file->size, error);
    if (status == PLAZA_OK) memmove(file->text, text, file->size + 1);
    return release_on_failure(file, status);
}

plaza_status plaza_read_text_file(const char *path, size_t max_size, plaza_text_file *file, plaza_error *error) {
    plaza_status status = plaza_read_file(path, max_size, file, error);
    if (status == PLAZA_OK) status = plaza_decode_text(file, error);
    if (status != PLAZA_OK) plaza_error_prefix(error, path);
    return status;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void plaza_remove_folder(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
