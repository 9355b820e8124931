#include "sim/gltf/parts.h"

#include "sim/base/alloc.h"
#include "sim/gltf/accessor.h"
#include "sim/gltf/extensions.h"

#define PLANE_MARGIN 10.0F

/* Artists flatten a floor by scaling one axis to zero, and hide a thing by scaling all. Gives a flattened transform a
 * little thickness, and returns false for a hidden one. */
static bool keep_volume(plaza_transform *transform) {
    plaza_vec3 *axes[] = {&transform->x, &transform->y, &transform->z};
    for (int i = 0; i < 3; i++) {
        if (vec3_length(*axes[i]) != 0) continue;
        plaza_vec3 across = vec3_cross(*axes[(i + 1) % 3], *axes[(i + 2) % 3]);
        if (vec3_length(across) == 0) return false;
        *axes[i] = vec3_scale(vec3_unit(across), 1e-4F * fminf(sqrtf(vec3_length(across)), 1));
    }
    return true;
}

static bool add_run(plaza_model *model, const plaza_json *node, plaza_model_part part, plaza_shape_run run) {
    part.spec.transform = transform_compose(&part.spec.transform, &run.transform);
    memcpy(part.is_endless, run.is_endless, sizeof part.is_endless);
    if (run.count == 0 || !keep_volume(&part.spec.transform)) return false;
    if (model->count + run.count > PLAZA_PARK_MAX_FIXTURES) {
        plaza_json_fail(node, "a park holds at most %d solids and zones", PLAZA_PARK_MAX_FIXTURES);
        return false;
    }
    plaza_model_part *parts =
        plaza_reserve(NULL, model->parts, &model->capacity, (size_t)model->count + run.count, sizeof part);
    if (!parts) {
        plaza_json_fail_with(node, PLAZA_ERR_MEMORY, "out of memory");
        return false;
    }
    model->parts = parts;
    for (part.spec.shape = run.first; part.spec.shape < run.first + run.count; part.spec.shape++) {
        part.continues_mesh = part.spec.shape != run.first;
        parts[model->count++] = part;
    }
    return true;
}

/* ---- EXT_mesh_gpu_instancing */

enum { TRANSLATION, ROTATION, SCALE, ATTRIBUTES };

typedef struct instances {
    uint32_t count;
    bool has[ATTRIBUTES];
    plaza_accessor accessors[ATTRIBUTES];
} instances;

static void open_instances(instances *all, plaza_buffers *buffers, const plaza_json *extension) {
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    plaza_json attributes = plaza_json_required(extension, "attributes");
    bool is_counted = false;
    all->count = 1;
    for (int i = 0; i < ATTRIBUTES; i++) {
        plaza_json reference = plaza_json_optional(&attributes, names[i]);
        all->has[i] = plaza_accessor_open(&all->accessors[i], buffers, &reference, i == ROTATION ? 4 : 3);
        if (!all->has[i]) continue;
        if (is_counted && all->accessors[i].count != all->count) {
            plaza_json_fail(&reference, "has %u instances, and another attribute has %u", all->accessors[i].count,
                            all->count);
        }
        all->count = all->accessors[i].count;
        is_counted = true;
    }
}

static plaza_transform transform_of(const instances *all, uint32_t index) {
    float values[ATTRIBUTES][4] = {[ROTATION] = {0, 0, 0, 1}, [SCALE] = {1, 1, 1}};
    for (int i = 0; i < ATTRIBUTES; i++) {
        for (uint32_t k = 0; all->has[i] && k < (i == ROTATION ? 4U : 3U); k++) {
            values[i][k] = (float)plaza_accessor_get(&all->accessors[i], index, k);
        }
    }
    const float *t = values[TRANSLATION], *r = values[ROTATION], *s = values[SCALE];
    return plaza_transform_make(vec3(t[0], t[1], t[2]), (plaza_quat){r[0], r[1], r[2], r[3]}, vec3(s[0], s[1], s[2]));
}

bool plaza_parts_add(plaza_model *model, plaza_geometry *geometry, const plaza_json *node, const plaza_model_part *like,
                     plaza_shape_run run) {
    plaza_json extensions, extension = plaza_gltf_extension(node, &extensions, "EXT_mesh_gpu_instancing");
    if (!extension.value || run.count == 0) return add_run(model, node, *like, run);
    instances all;
    open_instances(&all, geometry->buffers, &extension);
    plaza_geometry_spend(geometry, &extension, all.count);
    bool has_volume = false;
    for (uint32_t i = 0; i < all.count && plaza_gltf_ok(geometry->gltf); i++) {
        plaza_model_part part = *like;
        plaza_transform instance = transform_of(&all, i);
        part.spec.transform = transform_compose(&like->spec.transform, &instance);
        has_volume |= add_run(model, node, part, run);
    }
    return has_volume;
}

/* ---- Once all parts have been added */

void plaza_parts_join_zone(plaza_model *model, plaza_geometry *geometry, const plaza_json *node,
                           const plaza_model_part *like, uint32_t first) {
    plaza_park *park = geometry->park;
    plaza_shape **shapes = plaza_alloc(NULL, model->count - first, sizeof(void *)), *compound = NULL;
    plaza_transform *transforms = plaza_alloc(NULL, model->count - first, sizeof *transforms);
    plaza_shape_run run = {0};
    uint32_t count = 0, kept = first;
    for (uint32_t i = first; shapes && transforms && i < model->count; i++) {
        const plaza_model_part *part = &model->parts[i];
        if (part->zone_node != like->node || part->body != like->body) {
            model->parts[kept++] = *part;
            continue;
        }
        run = plaza_run_of(part->spec.shape, 1);
        shapes[count] = park->shapes[run.first].shape;
        transforms[count++] = run.transform = part->spec.transform;
    }
    model->count = kept;
    if (!shapes || !transforms) {
        plaza_json_fail_with(node, PLAZA_ERR_MEMORY, "out of memory");
    } else if (count > 1 && park->is_dry_run) {
        run = plaza_geometry_add_placeholders(geometry, node, 1);
    } else if (count > 1) {
        plaza_error cause;
        plaza_status status = plaza_shape_compound(shapes, transforms, count, &park->allocator, &compound, &cause);
        run = plaza_geometry_adopt(geometry, node, status, compound, &cause);
    }
    plaza_model_part whole = *like;
    whole.spec.transform = transform_identity();
    whole.zone_node = PLAZA_GLTF_NONE;
    add_run(model, node, whole, run);
    plaza_free(NULL, shapes);
    plaza_free(NULL, transforms);
}

void plaza_parts_spread_planes(plaza_model *model, const plaza_park *park) {
    plaza_model_part *end = model->parts + model->count;
    plaza_aabb all = aabb_empty();
    for (const plaza_model_part *part = model->parts; part < end; part++) {
        all = aabb_union(all, plaza_park_fixture_bounds(park, &part->spec));
    }
    for (plaza_model_part *part = model->parts; part < end; part++) {
        plaza_transform *plane = &part->spec.transform;
        plaza_vec3 farthest = vec3_max(vec3_sub(all.max, plane->position), vec3_sub(plane->position, all.min));
        plaza_vec3 *axes[] = {&plane->x, &plane->z};
        for (int i = 0; i < 2; i++) {
            if (!part->is_endless[i]) continue;
            plaza_vec3 along = vec3_unit(*axes[i]);
            *axes[i] = vec3_scale(along, 2 * (vec3_dot(vec3_abs(along), farthest) + PLANE_MARGIN));
        }
    }
}
