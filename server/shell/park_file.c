#include "server/shell/park_file.h"

#include <stdlib.h>

#include "server/cli/file.h"
#include "sim/base/status.h"
#include "sim/json/park_json.h"

enum { MAX_PARK_SIZE = 64000000 };

static const char field[] = {
#include <field.json.inc>
};

plaza_status plaza_load_park(const char *path, plaza_park **out, plaza_error *error) {
    if (!*path) return plaza_park_from_json(NULL, field, sizeof field, out, error);
    plaza_text_file file;
    plaza_status status = plaza_read_text_file(path, MAX_PARK_SIZE, &file, error);
    if (status != PLAZA_OK) return status;
    status = plaza_park_from_json(NULL, file.text, file.size, out, error);
    free(file.text);
    if (status != PLAZA_OK) plaza_error_prefix(error, path);
    return status;
}
