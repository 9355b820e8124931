#include "sim/level/carries.h"

static bool index_new_fixtures(plaza_fixture_names *names, const plaza_park *park) {
    for (; names->fixture_count < park->info.fixture_count; names->fixture_count++) {
        const char *name = park->fixtures[names->fixture_count].spec.name;
        for (size_t length = 1; name[length - 1]; length++) {
            if (name[length] && name[length] != '/') continue;
            if (!plaza_hash_index_add(&names->index, NULL, plaza_hash(name, length), names->fixture_count)) {
                return false;
            }
        }
    }
    return true;
}

static void take_aboard(const plaza_fixture_names *names, plaza_park *park, const plaza_json *node, const char *name) {
    size_t length = strlen(name), taken = 0;
    uint64_t hash = plaza_hash(name, length);
    for (uint32_t cursor = 0, index; plaza_hash_index_next(&names->index, hash, &cursor, &index);) {
        plaza_fixture_spec *spec = &park->fixtures[index].spec;
        if (strncmp(spec->name, name, length) != 0 || (spec->name[length] && spec->name[length] != '/')) continue;
        if (spec->platform && spec->platform != park->info.platform_count) {
            plaza_json_fail(node, "\"%s\" is on platforms[%u] already", spec->name, spec->platform - 1);
            return;
        }
        spec->platform = park->info.platform_count;
        taken++;
    }
    if (taken == 0) plaza_json_fail(node, "no solid, zone, model or node is named \"%s\"", name);
}

static bool is_repeated(const plaza_hash_index *earlier, const plaza_json *list, const char *name) {
    for (uint32_t cursor = 0, index; plaza_hash_index_next(earlier, plaza_hash_text(name), &cursor, &index);) {
        plaza_json other = plaza_json_element(list, index);
        if (strcmp(plaza_json_string(&other, ""), name) == 0) return true;
    }
    return false;
}

void plaza_read_carries(plaza_fixture_names *names, plaza_park *park, const plaza_json *list) {
    plaza_hash_index earlier = {0}; /* One name may stand for every fixture, so no name is looked up twice. */
    for (uint32_t i = 0; i < plaza_json_length(list) && list->document->status == PLAZA_OK; i++) {
        plaza_json node = plaza_json_element(list, i);
        const char *name = plaza_json_string(&node, "");
        if (is_repeated(&earlier, list, name)) continue;
        if (index_new_fixtures(names, park) && plaza_hash_index_add(&earlier, NULL, plaza_hash_text(name), i)) {
            take_aboard(names, park, &node, name);
        } else {
            plaza_json_fail_with(&node, PLAZA_ERR_MEMORY, "out of memory");
        }
    }
    plaza_hash_index_release(&earlier, NULL);
}

void plaza_fixture_names_release(plaza_fixture_names *names) {
    plaza_hash_index_release(&names->index, NULL);
}
