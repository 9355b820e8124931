#include "sim/gltf/markup.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/text.h"

static const struct {
    const char *suffix;
    plaza_role role;
} suffixes[] = {{"-col", PLAZA_ROLE_MESH},         {"-colonly", PLAZA_ROLE_MESH}, {"-convcol", PLAZA_ROLE_HULL},
                {"-convcolonly", PLAZA_ROLE_HULL}, {"-boxcol", PLAZA_ROLE_BOX},   {"-nocol", PLAZA_ROLE_DECORATION},
                {"-trigger", PLAZA_ROLE_TRIGGER},  {"-spawn", PLAZA_ROLE_SPAWN}};

/* Blender numbers a copy, as in "Wall-col.001". Returns the length before that. */
static size_t without_copy_number(const char *name) {
    size_t length = strlen(name), end = length;
    while (end > 0 && isdigit((unsigned char)name[end - 1])) end--;
    return end > 0 && end < length && name[end - 1] == '.' ? end - 1 : length;
}

static bool ends_with(const char *name, size_t length, const char *suffix) {
    size_t count = strlen(suffix);
    for (size_t i = 0; count <= length && i < count; i++) {
        if (tolower((unsigned char)name[length - count + i]) != suffix[i]) return false;
    }
    return count <= length;
}

plaza_role plaza_read_markup(const char *name, char id[PLAZA_PARK_NAME_MAX + 1]) {
    size_t end = without_copy_number(name), stem = end;
    plaza_role role = PLAZA_UNMARKED;
    for (size_t i = 0; i < PLAZA_COUNT(suffixes); i++) {
        if (!ends_with(name, end, suffixes[i].suffix)) continue;
        role = suffixes[i].role;
        stem = end - strlen(suffixes[i].suffix);
    }
    char joined[2 * PLAZA_PARK_NAME_MAX];
    snprintf(joined, sizeof joined, "%.*s%s", (int)(stem < sizeof joined ? stem : sizeof joined), name, name + end);
    plaza_text_copy(id, PLAZA_PARK_NAME_MAX + 1, joined);
    plaza_text_clean(id);
    return role;
}
