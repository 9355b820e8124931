#include "sim/gltf/markup.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/text.h"

typedef struct suffix {
    const char *word;
    plaza_role role;
    /* One of Godot's suffixes, which may also follow an underscore, or a dollar sign anywhere in the name. */
    bool is_godots;
} suffix;

/* In the order in which Godot's importer tries them. */
static const suffix suffixes[] = {{"noimp", PLAZA_ROLE_NOT_IMPORTED, true}, {"colonly", PLAZA_ROLE_MESH, true},
                                  {"convcolonly", PLAZA_ROLE_HULL, true},   {"rigid", PLAZA_ROLE_BODY, true},
                                  {"col", PLAZA_ROLE_MESH, true},           {"convcol", PLAZA_ROLE_HULL, true},
                                  {"navmesh", PLAZA_ROLE_HELPER, true},     {"occonly", PLAZA_ROLE_HELPER, true},
                                  {"boxcol", PLAZA_ROLE_BOX, false},        {"nocol", PLAZA_ROLE_DECORATION, false},
                                  {"trigger", PLAZA_ROLE_TRIGGER, false},   {"spawn", PLAZA_ROLE_SPAWN, false}};

/* Tools number a copy, as in "Wall-col.001" or "Wall-col_2". Returns the length before that number. */
static size_t without_copy_number(const char *name) {
    size_t end = strlen(name);
    while (end > 0 && ((unsigned char)name[end - 1] <= ' ' || strchr("0123456789._", name[end - 1]))) end--;
    return end;
}

static bool begins_with(const char *text, const char *word) {
    while (*word && tolower((unsigned char)*text) == *word) text++, word++;
    return !*word;
}

/* Where the sign before the word is, or NULL. */
static const char *find_suffix(const char *name, const suffix *wanted) {
    size_t end = without_copy_number(name), length = strlen(wanted->word);
    const char *sign = end > length ? name + end - length - 1 : NULL;
    if (sign && (*sign == '-' || (*sign == '_' && wanted->is_godots)) && begins_with(sign + 1, wanted->word)) {
        return sign;
    }
    for (sign = strchr(name, '$'); sign && wanted->is_godots; sign = strchr(sign + 1, '$')) {
        if (begins_with(sign + 1, wanted->word)) return sign;
    }
    return NULL;
}

static const suffix *first_suffix(const char *name, const char **sign) {
    for (const suffix *at = suffixes; at < suffixes + PLAZA_COUNT(suffixes); at++) {
        *sign = find_suffix(name, at);
        if (*sign) return at;
    }
    return NULL;
}

static const char *name_of(const plaza_json *object) {
    const char *name = json_string_value(json_object_get(object->value, "name"));
    return name ? name : "";
}

/* Godot also takes -col and -convcol from the name of a node's mesh. */
static plaza_role role_of_mesh(const plaza_json *mesh) {
    const char *sign;
    const suffix *found = first_suffix(name_of(mesh), &sign);
    bool counts = found && found->is_godots && found->role >= PLAZA_ROLE_MESH && !strstr(found->word, "only");
    return counts ? found->role : PLAZA_UNMARKED;
}

/* Whether the node has a mesh of its own, or one that gltfpack has moved to a child without a name. */
static bool has_mesh(const plaza_gltf *gltf, const plaza_json *node) {
    plaza_json children = plaza_json_optional(node, "children");
    for (size_t i = 0; i < plaza_json_length(&children); i++) {
        plaza_json reference = plaza_json_element(&children, i), child = plaza_gltf_follow(&reference, &gltf->nodes);
        if (json_object_get(child.value, "mesh") && !*name_of(&child)) return true;
    }
    return json_object_get(node->value, "mesh") != NULL;
}

/* Godot takes most suffixes only from a node with a mesh. A bone may well be named "spine_col". */
static bool needs_mesh(const suffix *found, char sign) {
    return found->role == PLAZA_ROLE_BODY ||
           (found->role >= PLAZA_ROLE_MESH && sign != '-' && !strstr(found->word, "only"));
}

plaza_markup plaza_read_markup(const plaza_gltf *gltf, const plaza_json *node) {
    plaza_json reference = plaza_json_optional(node, "mesh"), mesh = plaza_gltf_follow(&reference, &gltf->meshes);
    const char *name = name_of(node), *sign;
    const suffix *found = first_suffix(name, &sign);
    if (found && needs_mesh(found, *sign) && !has_mesh(gltf, node)) found = NULL;
    plaza_markup markup = {found ? found->role : PLAZA_UNMARKED, .mesh_role = role_of_mesh(&mesh)};
    markup.is_cube =
        markup.role >= PLAZA_ROLE_TRIGGER && !mesh.value && !json_array_size(json_object_get(node->value, "children"));
    char joined[2 * PLAZA_PARK_NAME_MAX];
    size_t stem = found ? (size_t)(sign - name) : strlen(name);
    snprintf(joined, sizeof joined, "%.*s%s", (int)(stem < sizeof joined ? stem : sizeof joined), name,
             found ? sign + 1 + strlen(found->word) : "");
    plaza_text_copy(markup.id, sizeof markup.id, joined);
    plaza_text_clean(markup.id);
    return markup;
}

static const json_t *hubs_component(const plaza_json *node, const char *name) {
    const json_t *extensions = json_object_get(node->value, "extensions");
    const json_t *component = json_object_get(json_object_get(extensions, "MOZ_hubs_components"), name);
    return component ? component : json_object_get(json_object_get(extensions, "HUBS_components"), name);
}

bool plaza_is_spawn_point(const plaza_json *node) {
    return json_object_get(json_object_get(node->value, "extensions"), "OMI_spawn_point") ||
           hubs_component(node, "spawn-point") ||
           json_is_true(json_object_get(hubs_component(node, "waypoint"), "canBeSpawnPoint"));
}

bool plaza_is_trigger_volume(const plaza_json *node) {
    return hubs_component(node, "trigger-volume") != NULL;
}
