#include "server/fleet/catalog.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/base/file.h"
#include "server/game/rules.h"
#include "server/world/park_file.h"

plaza_catalog_entry *plaza_catalog_find(plaza_catalog *catalog, const char *name) {
    for (plaza_catalog_entry *at = catalog->list; at < catalog->list + catalog->count; at++) {
        if (at->level.park && strcmp(at->level.park->info.name, name) == 0) return at;
    }
    return NULL;
}

static plaza_status add(plaza_catalog *catalog, const char *path, const char *rules, plaza_error *error) {
    if (catalog->count == PLAZA_MAX_PARKS) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "parks: there may be %d", PLAZA_MAX_PARKS);
    }
    plaza_catalog_entry *next = &catalog->list[catalog->count++];
    *next = (plaza_catalog_entry){.path = strdup(path), .rules = strdup(rules)};
    if (!next->path || !next->rules) return PLAZA_OUT_OF_MEMORY(error);
    plaza_status status = plaza_load_park(path, &next->level.park, error);
    if (!next->level.park) return status;
    const plaza_catalog_entry *first = plaza_catalog_find(catalog, next->level.park->info.name);
    if (first == next) return plaza_level_init(&next->level, next->level.park, error);
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "%s: its park is named \"%s\", as is that of %s", path,
                      next->level.park->info.name, first->path);
}

static int is_park(const struct dirent *entry) {
    const char *end = strrchr(entry->d_name, '.');
    return *entry->d_name != '.' && end &&
           (strcasecmp(end, ".json") == 0 || strcasecmp(end, ".gltf") == 0 || strcasecmp(end, ".glb") == 0);
}

static bool are_one_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static plaza_status add_file(plaza_catalog *catalog, const char *park, const char *folder, const char *name,
                             plaza_error *error) {
    char path[PATH_MAX + NAME_MAX + 2], rules[sizeof path];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    snprintf(rules, sizeof rules, "%s/%.*s.lua", folder, (int)(strrchr(name, '.') - name), name);
    return are_one_file(path, park) ? PLAZA_OK : add(catalog, path, access(rules, F_OK) == 0 ? rules : "", error);
}

static plaza_status add_folder(plaza_catalog *catalog, const char *park, const char *folder, plaza_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_park, alphasort);
    plaza_status status = count > 0 ? PLAZA_OK
                                    : PLAZA_FAIL(error, PLAZA_ERR_FILE, "parks: %s: %s", folder,
                                                 count ? strerror(errno) : "has no .json, .gltf or .glb file");
    for (int i = 0; i < count; i++) {
        if (status == PLAZA_OK) status = add_file(catalog, park, folder, entries[i]->d_name, error);
        free(entries[i]);
    }
    free(entries);
    return status;
}

plaza_status plaza_catalog_load(plaza_catalog *catalog, const char *park, const char *rules, const char *folder,
                                plaza_error *error) {
    catalog->count = 0;
    if (*folder && *rules && !*park) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "rules: are those of --park, which is missing");
    }
    plaza_status status = *park || !*folder ? add(catalog, park, rules, error) : PLAZA_OK;
    return status == PLAZA_OK && *folder ? add_folder(catalog, park, folder, error) : status;
}

void plaza_catalog_release(plaza_catalog *catalog) {
    for (plaza_catalog_entry *at = catalog->list; at < catalog->list + catalog->count; at++) {
        plaza_park *park = at->level.park;
        plaza_level_release(&at->level);
        plaza_park_destroy(park);
        free(at->path);
        free(at->rules);
    }
    catalog->count = 0;
}

plaza_status plaza_read_script(const char *path, json_t **script, plaza_error *error) {
    enum { MAX_SCRIPT_SIZE = 4000000 };
    plaza_text_file file;
    plaza_status status = plaza_read_text_file(path, MAX_SCRIPT_SIZE, &file, error);
    if (status != PLAZA_OK) return status;
    const char *slash = strrchr(path, '/');
    *script = plaza_script_create(slash ? slash + 1 : path, file.text, file.size);
    free(file.text);
    return *script ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}
