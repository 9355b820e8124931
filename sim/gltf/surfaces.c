#include "sim/gltf/surfaces.h"

#include <ctype.h>

#include "sim/base/alloc.h"
#include "sim/gltf/aside.h"

enum { MOST_SYSTEMS = 64 };

/* ---- Materials */

/* Case is ignored, since exporters differ in it. */
static plaza_park_combine read_combine(const plaza_json *material, const char *key) {
    static const char *const names[] = {[PLAZA_PARK_AVERAGE] = "average",
                                        [PLAZA_PARK_MINIMUM] = "minimum",
                                        [PLAZA_PARK_MAXIMUM] = "maximum",
                                        [PLAZA_PARK_MULTIPLY] = "multiply"};
    plaza_json node = plaza_json_optional(material, key);
    if (!node.value) return PLAZA_PARK_USUAL_COMBINE;
    for (plaza_park_combine mode = PLAZA_PARK_AVERAGE; mode <= PLAZA_PARK_MULTIPLY; mode++) {
        const char *text = plaza_json_string(&node, ""), *name = names[mode];
        while (*name && tolower((unsigned char)*text) == *name) text++, name++;
        if (!*name && !*text) return mode;
    }
    plaza_json_fail(&node, "must be average, minimum, maximum or multiply");
    return PLAZA_PARK_USUAL_COMBINE;
}

/* Bodies have one friction. The dynamic one decides how far things slide, so it is taken if there is one. */
static bool read_material(json_t *value, plaza_park_material *material) {
    plaza_aside aside;
    plaza_aside_open(&aside);
    plaza_json node = plaza_aside_node(&aside, "material", value);
    plaza_json_is_object(&node);
    *material = PLAZA_USUAL_MATERIAL;
    material->friction = plaza_json_float(&node, "staticFriction", 0, 1e30, material->friction);
    material->friction = fminf(plaza_json_float(&node, "dynamicFriction", 0, 1e30, material->friction), 100);
    material->restitution = fminf(plaza_json_float(&node, "restitution", 0, 1e30, 0), 1);
    material->friction_combine = read_combine(&node, "frictionCombine");
    material->restitution_combine = read_combine(&node, "restitutionCombine");
    return aside.document.status == PLAZA_OK;
}

static uint32_t find_material(plaza_surfaces *surfaces, const plaza_json *node, json_t *value) {
    plaza_park *park = surfaces->park;
    uintptr_t address = (uintptr_t)value;
    uint32_t cursor = 0, number = 0;
    if (plaza_hash_index_next(&surfaces->materials, address, &cursor, &number)) return number;
    plaza_park_material material;
    if (park->physics.material_count == PLAZA_PARK_MAX_MATERIALS || !read_material(value, &material)) return 0;
    if (plaza_park_add_material(park, material, NULL) == PLAZA_OK &&
        plaza_hash_index_add(&surfaces->materials, NULL, address, park->physics.material_count)) {
        return park->physics.material_count;
    }
    plaza_json_fail_with(node, PLAZA_ERR_MEMORY, "out of memory");
    return 0;
}

/* ---- Filters. Each takes a layer, so any relation between up to 31 of them can be kept. */

static const char *const lists[] = {"collisionSystems", "collideWithSystems", "notCollideWithSystems"};

static bool is_sound_filter(const json_t *filter) {
    for (size_t i = 0; i < PLAZA_COUNT(lists); i++) {
        const json_t *list = json_object_get(filter, lists[i]);
        if (list && (!json_is_array(list) || json_array_size(list) > MOST_SYSTEMS)) return false;
        for (size_t k = 0; k < json_array_size(list); k++) {
            if (!json_is_string(json_array_get(list, k))) return false;
        }
    }
    return json_is_object(filter);
}

static bool share_a_system(const json_t *some, const json_t *others) {
    for (size_t i = 0; i < json_array_size(some); i++) {
        for (size_t k = 0; k < json_array_size(others); k++) {
            if (json_equal(json_array_get(some, i), json_array_get(others, k))) return true;
        }
    }
    return false;
}

static bool admits(const json_t *filter, const json_t *other) {
    const json_t *systems = json_object_get(other, "collisionSystems"),
                 *only = json_object_get(filter, "collideWithSystems");
    if (only && json_array_size(systems) && !share_a_system(only, systems)) return false;
    return !share_a_system(json_object_get(filter, "notCollideWithSystems"), systems);
}

static bool collide(const json_t *a, const json_t *b) {
    return admits(a, b) && admits(b, a);
}

/* Exporters write the same filter anew for each node, so equal ones share a layer. */
static bool are_alike(const json_t *a, const json_t *b) {
    for (size_t i = 0; a != b && i < PLAZA_COUNT(lists); i++) {
        const json_t *own = json_object_get(a, lists[i]), *other = json_object_get(b, lists[i]);
        if (own != other && !json_equal(own, other)) return false;
    }
    return true;
}

static uint32_t find_layer(plaza_surfaces *surfaces, const json_t *filter) {
    plaza_park_physics *physics = &surfaces->park->physics;
    if (!is_sound_filter(filter)) return 0;
    for (uint32_t layer = 1; layer <= physics->last_layer; layer++) {
        if (surfaces->filters[layer] && are_alike(surfaces->filters[layer], filter)) return layer;
    }
    if (physics->last_layer == PLAZA_PARK_LAYERS - 1) return 0;
    uint32_t own = ++physics->last_layer;
    surfaces->filters[own] = filter;
    for (uint32_t layer = 1; layer <= own; layer++) {
        const json_t *other = surfaces->filters[layer];
        if (!other || collide(filter, other)) continue;
        physics->ignored_layers[own] |= 1U << layer;
        physics->ignored_layers[layer] |= 1U << own;
    }
    return own;
}

bool plaza_read_surface(plaza_surfaces *surfaces, const plaza_json *node, const plaza_physics *physics,
                        plaza_park_surface *surface) {
    surface->material = physics->material ? find_material(surfaces, node, physics->material) : 0;
    surface->layer = physics->filter ? find_layer(surfaces, physics->filter) : 0;
    return (surface->material || !physics->material) && (surface->layer || !physics->has_filter);
}

void plaza_surfaces_release(plaza_surfaces *surfaces) {
    plaza_hash_index_release(&surfaces->materials, NULL);
}
