#include "sim/gltf/shapes.h"

#include <string.h>

#define LARGEST 1e6
#define PLANE_THICKNESS 0.01F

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

static plaza_shape_run read_round(plaza_geometry *geometry, const plaza_json *details, plaza_dialect dialect,
                                  bool capsule) {
    /* OMI's earlier drafts have one radius, and all but the first count a capsule's caps in its height. */
    bool counts_caps = capsule && (dialect == PLAZA_OMI_COLLIDER ||
                                   (dialect == PLAZA_OMI && plaza_json_optional(details, "radius").value));
    float radius = read_length(details, "radius", dialect == PLAZA_KHR ? 0.25F : 0.5F);
    const float radii[2] = {read_length(details, "radiusBottom", radius), read_length(details, "radiusTop", radius)};
    float usual_height = capsule && !counts_caps ? 1 : 2;
    float height = read_length(details, "height", dialect == PLAZA_KHR ? 0.5F : usual_height);
    if (counts_caps) height = fmaxf(height - 2 * radius, 0);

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

/* The first draft of OMI_collider gives half of each side, as its extents. */
static plaza_shape_run read_box(const plaza_json *details) {
    plaza_json size = plaza_json_optional(details, "size"), extents = plaza_json_optional(details, "extents");
    plaza_vec3 doubled = vec3_scale(plaza_json_vec3(&extents, 0, LARGEST, vec3_splat(0.5F)), 2);
    return plaza_unit_run(PLAZA_UNIT_BOX, vec3(0, 0, 0), plaza_json_vec3(&size, 0, LARGEST, doubled));
}

/* A thin box, whose top is the plane. */
static plaza_shape_run read_plane(const plaza_json *details) {
    plaza_shape_run run =
        plaza_unit_run(PLAZA_UNIT_BOX, vec3(0, -PLANE_THICKNESS / 2, 0),
                       vec3(read_length(details, "sizeX", 1), PLANE_THICKNESS, read_length(details, "sizeZ", 1)));
    run.is_endless[0] = !json_object_get(details->value, "sizeX");
    run.is_endless[1] = !json_object_get(details->value, "sizeZ");
    return run;
}

/* Drafts have asked for a hull in the shape, in its details, and in an extension of the shape. */
static bool asks_for_hull(const plaza_json *shape, const plaza_json *details) {
    const json_t *extension = json_object_get(json_object_get(shape->value, "extensions"), "KHR_physics_rigid_bodies");
    return json_is_true(json_object_get(shape->value, "convexHull")) ||
           json_is_true(json_object_get(details->value, "convexHull")) ||
           json_is_true(json_object_get(extension, "convexHull"));
}

enum { BOX, SPHERE, CAPSULE, CYLINDER, PLANE, CONVEX, HULL, TRIMESH, MESH, TYPES };
static const char *const types[TYPES] = {"box",    "sphere", "capsule", "cylinder", "plane",
                                         "convex", "hull",   "trimesh", "mesh"};

/* The first drafts of KHR's extension name no type, and have only its details. */
static size_t type_of(const plaza_json *shape) {
    plaza_json member = plaza_json_optional(shape, "type");
    const char *name = plaza_json_string(&member, NULL);
    for (size_t type = 0; type < TYPES; type++) {
        if (name ? strcmp(name, types[type]) == 0 : json_is_object(json_object_get(shape->value, types[type]))) {
            return type;
        }
    }
    plaza_json_required(shape, "type");
    plaza_json_fail(&member, "\"%s\" is not box, sphere, capsule, cylinder, plane, convex or trimesh",
                    name ? name : "");
    return TYPES;
}

plaza_shape_run plaza_read_shape(plaza_geometry *geometry, const plaza_json *shape, plaza_dialect dialect,
                                 bool convex) {
    size_t type = shape->value ? type_of(shape) : TYPES;
    if (type == TYPES) return (plaza_shape_run){0};
    /* OMI's earlier drafts have the details in the shape itself. */
    plaza_json details = plaza_json_optional(shape, types[type]);
    if (!details.value || (type == MESH && json_is_number(details.value))) details = *shape;
    plaza_json_is_object(&details);
    switch (type) {
    case BOX: return read_box(&details);
    case SPHERE:
        return plaza_unit_run(PLAZA_UNIT_SPHERE, vec3(0, 0, 0), vec3_splat(read_length(&details, "radius", 0.5F)));
    case CAPSULE:
    case CYLINDER: return read_round(geometry, &details, dialect, type == CAPSULE);
    case PLANE: return read_plane(&details);
    default: break;
    }
    plaza_json mesh = plaza_json_required(&details, "mesh");
    convex |= type == CONVEX || type == HULL || asks_for_hull(shape, &details);
    return plaza_geometry_fit(geometry, plaza_gltf_index(&mesh, &geometry->gltf->meshes),
                              convex ? PLAZA_FIT_HULL : PLAZA_FIT_TRIANGLES);
}
