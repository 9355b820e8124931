#include "sim/gltf/physics.h"

#include <string.h>

#define LARGEST 1e6

static float read_length(const plaza_json *details, const char *key, float fallback) {
    plaza_json node = plaza_json_optional(details, key);
    return (float)plaza_json_number(&node, 0, LARGEST, fallback);
}

/* Points spread evenly over each of the two balls. */
static plaza_status make_tapered_capsule(const plaza_park *park, const float radii[2], float height,
                                         plaza_shape **shape, plaza_error *error) {
    enum { PER_BALL = 256 };
    plaza_vec3 points[2 * PER_BALL];
    for (int i = 0; i < 2 * PER_BALL; i++) {
        int ball = i / PER_BALL;
        float y = 1 - 2 * (float)(i % PER_BALL) / (PER_BALL - 1), ring = sqrtf(1 - y * y), angle = 2.399963F * (float)i;
        plaza_vec3 center = vec3(0, ball ? height / 2 : -height / 2, 0);
        points[i] = vec3_add_scaled(center, vec3(ring * sinf(angle), y, ring * cosf(angle)), radii[ball]);
    }
    return plaza_shape_hull(points, 2 * PER_BALL, &park->allocator, shape, error);
}

static plaza_shape_run read_round(plaza_geometry *geometry, const plaza_json *details, bool capsule) {
    /* An earlier draft of the extension has one radius, and counts a capsule's caps in its height. */
    bool early = plaza_json_optional(details, "radius").value != NULL;
    float radius = read_length(details, "radius", 0.5F);
    const float radii[2] = {read_length(details, "radiusBottom", radius), read_length(details, "radiusTop", radius)};
    float height = read_length(details, "height", capsule && !early ? 1 : 2);
    if (capsule && early) height = fmaxf(height - 2 * radius, 0);

    if (radii[0] == radii[1] && capsule && height < 1e-6F) {
        return plaza_unit_run(PLAZA_UNIT_SPHERE, vec3(0, 0, 0), vec3_splat(radii[0]));
    }
    if (radii[0] == radii[1]) {
        return plaza_unit_run(capsule ? PLAZA_UNIT_CAPSULE : PLAZA_UNIT_CYLINDER, vec3(0, 0, 0),
                              vec3(radii[0], height, radii[0]));
    }
    if (geometry->park->is_dry_run) return plaza_geometry_add_placeholders(geometry, details, 1);
    plaza_shape *shape = NULL;
    plaza_error cause;
    plaza_status status =
        capsule ? make_tapered_capsule(geometry->park, radii, height, &shape, &cause)
                : plaza_shape_cylinder(radii[0], radii[1], height, &geometry->park->allocator, &shape, &cause);
    return plaza_geometry_adopt(geometry, details, status, shape, &cause);
}

plaza_shape_run plaza_physics_shape(plaza_geometry *geometry, const plaza_json *reference, bool for_zone) {
    plaza_json extensions = plaza_json_optional(&geometry->gltf->root, "extensions");
    plaza_json extension = plaza_json_optional(&extensions, "OMI_physics_shape");
    plaza_json shapes = plaza_json_optional(&extension, "shapes"), entry = plaza_gltf_follow(reference, &shapes);
    if (!entry.value) return (plaza_shape_run){0};
    plaza_json type_node = plaza_json_required(&entry, "type");
    const char *type = plaza_json_string(&type_node, "box");
    plaza_json details = plaza_json_optional(&entry, type);
    plaza_json_is_object(&details);

    if (strcmp(type, "box") == 0) {
        plaza_json size = plaza_json_optional(&details, "size");
        return plaza_unit_run(PLAZA_UNIT_BOX, vec3(0, 0, 0), plaza_json_vec3(&size, 0, LARGEST, vec3(1, 1, 1)));
    }
    if (strcmp(type, "sphere") == 0) {
        return plaza_unit_run(PLAZA_UNIT_SPHERE, vec3(0, 0, 0), vec3_splat(read_length(&details, "radius", 0.5F)));
    }
    if (strcmp(type, "capsule") == 0 || strcmp(type, "cylinder") == 0) {
        return read_round(geometry, &details, strcmp(type, "capsule") == 0);
    }
    if (strcmp(type, "convex") == 0 || strcmp(type, "trimesh") == 0) {
        plaza_json mesh = plaza_json_required(&details, "mesh");
        bool convex = for_zone || strcmp(type, "convex") == 0;
        return plaza_geometry_fit(geometry, &mesh, convex ? PLAZA_FIT_HULL : PLAZA_FIT_TRIANGLES);
    }
    plaza_json_fail(&type_node, "\"%s\" is not box, sphere, capsule, cylinder, convex or trimesh", type);
    return (plaza_shape_run){0};
}
