#include "server/fleet/catalog.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/world/park_file.h"
#include "server/world/park_message.h"

const plaza_catalog_entry *plaza_catalog_find(const plaza_catalog *catalog, const char *name) {
    for (const plaza_catalog_entry *at = catalog->list; at < catalog->list + catalog->count; at++) {
        if (at->park && strcmp(at->park->info.name, name) == 0) return at;
    }
    return NULL;
}

static plaza_status add(plaza_catalog *catalog, const char *path, const char *rules, plaza_error *error) {
    if (catalog->count == PLAZA_MAX_PARKS) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "parks: there may be %d", PLAZA_MAX_PARKS);
    }
    plaza_catalog_entry *next = &catalog->list[catalog->count++];
    *next = (plaza_catalog_entry){NULL, strdup(path), strdup(rules)};
    if (!next->path || !next->rules) return PLAZA_OUT_OF_MEMORY(error);
    plaza_status status = plaza_load_park(path, &next->park, error);
    if (!next->park) return status;
    const plaza_catalog_entry *first = plaza_catalog_find(catalog, next->park->info.name);
    if (first == next) return plaza_prepare_content(next->park, error);
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "%s: its park is named \"%s\", as is that of %s", path,
                      next->park->info.name, first->path);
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

static plaza_status add_file(plaza_catalog *catalog, const plaza_settings *settings, const char *name,
                             plaza_error *error) {
    char path[sizeof settings->parks + NAME_MAX + 2], rules[sizeof path];
    snprintf(path, sizeof path, "%s/%s", settings->parks, name);
    snprintf(rules, sizeof rules, "%s/%.*s.lua", settings->parks, (int)(strrchr(name, '.') - name), name);
    return are_one_file(path, settings->park) ? PLAZA_OK
                                              : add(catalog, path, access(rules, F_OK) == 0 ? rules : "", error);
}

static plaza_status add_folder(plaza_catalog *catalog, const plaza_settings *settings, plaza_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(settings->parks, &entries, is_park, alphasort);
    plaza_status status = count > 0 ? PLAZA_OK
                                    : PLAZA_FAIL(error, PLAZA_ERR_FILE, "parks: %s: %s", settings->parks,
                                                 count ? strerror(errno) : "has no .json, .gltf or .glb file");
    for (int i = 0; i < count; i++) {
        if (status == PLAZA_OK) status = add_file(catalog, settings, entries[i]->d_name, error);
        free(entries[i]);
    }
    free(entries);
    return status;
}

plaza_status plaza_catalog_load(plaza_catalog *catalog, const plaza_settings *settings, plaza_error *error) {
    catalog->count = 0;
    if (*settings->parks && *settings->rules && !*settings->park) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "rules: are those of --park, which is missing");
    }
    plaza_status status =
        *settings->park || !*settings->parks ? add(catalog, settings->park, settings->rules, error) : PLAZA_OK;
    return status == PLAZA_OK && *settings->parks ? add_folder(catalog, settings, error) : status;
}

void plaza_catalog_release(plaza_catalog *catalog) {
    for (const plaza_catalog_entry *at = catalog->list; at < catalog->list + catalog->count; at++) {
        plaza_park_destroy(at->park);
        free(at->path);
        free(at->rules);
    }
    catalog->count = 0;
}
