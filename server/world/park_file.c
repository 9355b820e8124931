#include "server/world/park_file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "server/base/file.h"
#include "sim/level/level.h"

enum { MAX_PARK_SIZE = 64000000 };

static const char field[] = {
#include <field.json.inc>
};

typedef char path_text[PATH_MAX];

/* `path` as seen from the folder that `file` is in. */
static void beside(const char *file, const char *path, path_text joined) {
    const char *slash = *path == '/' ? NULL : strrchr(file, '/');
    snprintf(joined, sizeof(path_text), "%.*s%s", slash ? (int)(slash + 1 - file) : 0, file, path);
}

static bool is_beside(const char *file, const char *real_path) {
    path_text folder, real_folder;
    beside(file, ".", folder);
    if (!realpath(folder, real_folder)) return false;
    size_t length = strcmp(real_folder, "/") == 0 ? 0 : strlen(real_folder);
    return strncmp(real_path, real_folder, length) == 0 && real_path[length] == '/';
}

static bool climbs_out(const char *path) {
    int depth = 0;
    for (size_t length; *path && depth >= 0; path += length + (path[length] != '\0')) {
        length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", 2) == 0) {
            depth--;
        } else {
            depth += length > 1 || (length == 1 && *path != '.');
        }
    }
    return depth < 0;
}

/* A file that is too large is refused unread. */
static plaza_status read_large_file(const char *path, plaza_text_file *file, plaza_error *error) {
    struct stat facts;
    if (stat(path, &facts) == 0 && facts.st_size > PLAZA_GLTF_MAX_BYTES) {
        return PLAZA_FAIL(error, PLAZA_ERR_FILE, "is larger than %d MB", PLAZA_GLTF_MAX_BYTES / 1000000);
    }
    return plaza_read_file(path, PLAZA_GLTF_MAX_BYTES, file, error);
}

/* A model may come from anyone, and what it reads goes out to every client. So its buffers must lie within its own
 * folder or the park's, with symbolic links followed. */
static plaza_status read_buffer(const char *park, const char *model, const char *buffer, plaza_text_file *file,
                                plaza_error *error) {
    path_text path, real_path;
    struct stat facts;
    beside(model, buffer, path);
    bool exists = realpath(path, real_path) != NULL;
    int cause = errno;
    if (exists ? !is_beside(model, real_path) && !is_beside(park, real_path) : climbs_out(buffer) && park == model) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "\"%s\" is outside the park's folder", buffer);
    }
    if (!exists) return PLAZA_FAIL(error, PLAZA_ERR_FILE, "the buffer \"%s\" is missing: %s", buffer, strerror(cause));
    plaza_status status = stat(real_path, &facts) == 0 && S_ISREG(facts.st_mode)
                              ? read_large_file(real_path, file, error)
                              : PLAZA_FAIL(error, PLAZA_ERR_FILE, "is not a file");
    if (status != PLAZA_OK) plaza_error_prefix(error, buffer);
    return status;
}

static plaza_status read_model(const char *path, plaza_text_file *file, plaza_error *error) {
    plaza_status status = read_large_file(path, file, error);
    if (status != PLAZA_OK || strncmp(file->text, "glTF", 4) == 0) return status;
    if (strncmp(file->text, "version https://git-lfs", 23) == 0) {
        free(file->text);
        return PLAZA_FAIL(error, PLAZA_ERR_FILE, "is a Git LFS pointer, not the model; run git lfs pull");
    }
    return plaza_decode_text(file, error);
}

static plaza_status read_for_park(const void *context, const char *model, const char *buffer, plaza_bytes *bytes,
                                  plaza_error *error) {
    const char *park = context;
    path_text path;
    if (model != park) {
        beside(park, model, path);
        model = path;
    }
    plaza_text_file file;
    plaza_status status = buffer ? read_buffer(park, model, buffer, &file, error) : read_model(model, &file, error);
    if (status == PLAZA_OK) *bytes = (plaza_bytes){(uint8_t *)file.text, file.size};
    return status;
}

static bool is_model(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".gltf") == 0 || strcasecmp(dot, ".glb") == 0);
}

plaza_status plaza_load_park(const char *path, plaza_park **out, plaza_error *error) {
    if (!*path) return plaza_park_from_json(NULL, field, sizeof field, NULL, out, error);
    const plaza_files files = {path, read_for_park};
    plaza_status status;
    if (is_model(path)) {
        status = plaza_park_from_model(NULL, &files, path, out, error);
    } else {
        plaza_text_file file;
        status = plaza_read_text_file(path, MAX_PARK_SIZE, &file, error);
        if (status != PLAZA_OK) return status;
        status = plaza_park_from_json(NULL, file.text, file.size, &files, out, error);
        free(file.text);
    }
    if (status != PLAZA_OK) plaza_error_prefix(error, path);
    return status;
}
