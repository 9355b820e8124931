#include "sim/collision/shape.h"

#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/status.h"
#include "sim/base/trig.h"

enum { CYLINDER_SIDES = 32 };
#define LARGEST 1e7F

static bool is_length(float value) {
    return value > 0 && value <= LARGEST;
}

/* Takes over what `made` points to, even on failure. `complete` says whether all of that could be allocated. */
static plaza_status finish(plaza_shape made, bool complete, const plaza_allocator *allocator, plaza_shape **out,
                           plaza_error *error) {
    *out = complete ? plaza_alloc(allocator, 1, sizeof **out) : NULL;
    if (!*out) {
        void *blocks[] = {made.points, made.polytope, made.indices, made.children, made.transforms};
        for (size_t i = 0; i < PLAZA_COUNT(blocks); i++) plaza_free(allocator, blocks[i]);
        plaza_bvh_destroy(made.bvh);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    made.references = 1;
    made.allocator = plaza_allocator_copy(allocator);
    **out = made;
    return PLAZA_OK;
}

void plaza_shape_release(plaza_shape *shape) {
    if (!shape || --shape->references) return;
    for (uint32_t i = 0; shape->children && i < shape->count; i++) plaza_shape_release(shape->children[i]);
    plaza_bvh_destroy(shape->bvh);
    void *blocks[] = {shape->points, shape->polytope, shape->indices, shape->children, shape->transforms, shape};
    for (size_t i = 0; i < PLAZA_COUNT(blocks); i++) plaza_free(&shape->allocator, blocks[i]);
}

static void *duplicate(const plaza_allocator *allocator, const void *array, size_t count, size_t size) {
    void *copy = plaza_alloc(allocator, count, size);
    return copy ? memcpy(copy, array, count * size) : NULL;
}

static plaza_shape primitive(plaza_shape_kind kind, plaza_vec3 half, float radius) {
    return (plaza_shape){.kind = kind, .bounds = aabb_around(vec3(0, 0, 0), half), .radius = radius};
}

plaza_status plaza_shape_sphere(float radius, const plaza_allocator *allocator, plaza_shape **out, plaza_error *error) {
    if (!is_length(radius)) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a sphere cannot have radius %g", radius);
    return finish(primitive(PLAZA_SPHERE, vec3_splat(radius), radius), true, allocator, out, error);
}

plaza_status plaza_shape_capsule(float radius, float height, const plaza_allocator *allocator, plaza_shape **out,
                                 plaza_error *error) {
    if (!is_length(radius) || !is_length(height) || height < 2 * radius) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                          "a capsule cannot have radius %g and height %g; the height includes both caps", radius,
                          height);
    }
    return finish(primitive(PLAZA_CAPSULE, vec3(radius, height / 2, radius), radius), true, allocator, out, error);
}

plaza_status plaza_shape_box(plaza_vec3 size, const plaza_allocator *allocator, plaza_shape **out, plaza_error *error) {
    if (!is_length(size.x) || !is_length(size.y) || !is_length(size.z)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a box cannot have size %g x %g x %g", size.x, size.y, size.z);
    }
    return finish(primitive(PLAZA_BOX, vec3_scale(size, 0.5F), 0), true, allocator, out, error);
}

plaza_status plaza_shape_cylinder(float bottom_radius, float top_radius, float height, const plaza_allocator *allocator,
                                  plaza_shape **out, plaza_error *error) {
    if (bottom_radius < 0 || top_radius < 0 || !is_length(bottom_radius + top_radius) || !is_length(height)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a cylinder cannot have radii %g and %g and height %g",
                          bottom_radius, top_radius, height);
    }
    plaza_vec3 points[2 * CYLINDER_SIDES];
    for (size_t i = 0; i < CYLINDER_SIDES; i++) {
        plaza_sine_cosine turn = plaza_sincos(2 * PLAZA_PI * (float)i / CYLINDER_SIDES);
        points[2 * i] = vec3(bottom_radius * turn.sine, -height / 2, bottom_radius * turn.cosine);
        points[2 * i + 1] = vec3(top_radius * turn.sine, height / 2, top_radius * turn.cosine);
    }
    return plaza_shape_hull(points, PLAZA_COUNT(points), allocator, out, error);
}

static plaza_status check_points(const plaza_vec3 *points, uint32_t count, plaza_aabb *bounds, plaza_error *error) {
    *bounds = aabb_empty();
    for (uint32_t i = 0; i < count; i++) {
        plaza_vec3 at = points[i];
        if (!(vec3_length(at) <= LARGEST)) {
            return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "point %u cannot be at [%g, %g, %g]", i, at.x, at.y, at.z);
        }
        *bounds = aabb_include(*bounds, at);
    }
    return count ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the shape has no points");
}

plaza_status plaza_shape_hull(const plaza_vec3 *points, uint32_t count, const plaza_allocator *allocator,
                              plaza_shape **out, plaza_error *error) {
    plaza_shape hull = {.kind = PLAZA_HULL};
    plaza_status status = check_points(points, count, &hull.bounds, error);
    if (status != PLAZA_OK) return status;
    plaza_vec3 kept[PLAZA_HULL_MAX_POINTS];
    hull.point_count = plaza_hull_reduce(points, count, kept);
    hull.points = duplicate(allocator, kept, hull.point_count, sizeof *kept);
    hull.polytope = plaza_polytope_create(kept, hull.point_count, allocator);
    return finish(hull, hull.points && hull.polytope, allocator, out, error);
}

plaza_status plaza_shape_mesh(const plaza_vec3 *vertices, uint32_t vertex_count, const uint32_t *indices,
                              uint32_t triangle_count, const plaza_allocator *allocator, plaza_shape **out,
                              plaza_error *error) {
    if (triangle_count == 0 || triangle_count > PLAZA_MESH_MAX_TRIANGLES) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a mesh has 1 to %d triangles, not %u", PLAZA_MESH_MAX_TRIANGLES,
                          triangle_count);
    }
    plaza_shape mesh = {.kind = PLAZA_MESH, .count = triangle_count, .point_count = vertex_count};
    plaza_status status = check_points(vertices, vertex_count, &mesh.bounds, error);
    if (status != PLAZA_OK) return status;
    for (uint32_t i = 0; i < 3 * triangle_count; i++) {
        if (indices[i] < vertex_count) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "triangle %u uses vertex %u, of %u", i / 3, indices[i],
                          vertex_count);
    }
    plaza_aabb *boxes = plaza_alloc(allocator, triangle_count, sizeof *boxes);
    for (uint32_t i = 0; boxes && i < 3 * triangle_count; i++) {
        boxes[i / 3] = aabb_include(i % 3 ? boxes[i / 3] : aabb_empty(), vertices[indices[i]]);
    }
    mesh.bvh = boxes ? plaza_bvh_create_fixed(allocator, boxes, triangle_count) : NULL;
    plaza_free(allocator, boxes);
    mesh.points = duplicate(allocator, vertices, vertex_count, sizeof *vertices);
    mesh.indices = duplicate(allocator, indices, triangle_count, 3 * sizeof *indices);
    return finish(mesh, mesh.bvh && mesh.points && mesh.indices, allocator, out, error);
}

plaza_status plaza_shape_compound(plaza_shape *const *shapes, const plaza_transform *transforms, uint32_t count,
                                  const plaza_allocator *allocator, plaza_shape **out, plaza_error *error) {
    if (count == 0 || count > PLAZA_BVH_MAX_PROXIES) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a compound cannot have %u shapes", count);
    }
    plaza_shape compound = {.kind = PLAZA_COMPOUND, .count = count, .bounds = aabb_empty()};
    for (uint32_t i = 0; i < count; i++) {
        if (!shapes[i] || !plaza_transform_is_sound(&transforms[i])) {
            return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "shape %u is NULL, or its transform is not finite or flat", i);
        }
        if (shapes[i]->depth == PLAZA_COMPOUND_MAX_DEPTH) {
            return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "compounds nest at most %d deep", PLAZA_COMPOUND_MAX_DEPTH);
        }
        compound.depth = PLAZA_MAX(compound.depth, shapes[i]->depth + 1);
        compound.radius = fmaxf(compound.radius, shapes[i]->radius * plaza_transform_max_scale(&transforms[i]));
        compound.bounds = aabb_union(compound.bounds, plaza_shape_bounds(shapes[i], &transforms[i]));
    }
    if (!(vec3_length(compound.bounds.min) <= LARGEST && vec3_length(compound.bounds.max) <= LARGEST)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the compound reaches beyond %g m", LARGEST);
    }
    plaza_aabb *boxes = plaza_alloc(allocator, count, sizeof *boxes);
    for (uint32_t i = 0; boxes && i < count; i++) boxes[i] = plaza_shape_bounds(shapes[i], &transforms[i]);
    compound.bvh = boxes ? plaza_bvh_create_fixed(allocator, boxes, count) : NULL;
    plaza_free(allocator, boxes);
    compound.children = duplicate(allocator, shapes, count, sizeof(void *));
    compound.transforms = duplicate(allocator, transforms, count, sizeof *transforms);
    plaza_status status =
        finish(compound, compound.bvh && compound.children && compound.transforms, allocator, out, error);
    for (uint32_t i = 0; status == PLAZA_OK && i < count; i++) plaza_shape_retain(shapes[i]);
    return status;
}

/* ---- Placing */

static plaza_convex frame_of(const plaza_transform *transform) {
    return (plaza_convex){.center = dvec_from(transform->position),
                          .axes = {dvec_from(transform->x), dvec_from(transform->y), dvec_from(transform->z)}};
}

static double longer(dvec a, dvec b) {
    double first = dvec_dot(a, a), second = dvec_dot(b, b);
    return sqrt(PLAZA_MAX(first, second));
}

plaza_convex plaza_shape_place(const plaza_shape *shape, const plaza_transform *transform) {
    plaza_convex placed = frame_of(transform);
    dvec *axes = placed.axes;
    plaza_vec3 half = shape->bounds.max;
    switch (shape->kind) {
    case PLAZA_SPHERE: placed.radius = shape->radius * fmax(longer(axes[0], axes[2]), dvec_length(axes[1])); break;
    case PLAZA_CAPSULE:
        placed.radius = shape->radius * longer(axes[0], axes[2]);
        axes[0] = dvec_scale(axes[1], half.y - shape->radius);
        placed.count = 1;
        break;
    case PLAZA_BOX:
        for (int i = 0; i < 3; i++) axes[i] = dvec_scale(axes[i], vec3_axis(half, i));
        placed.count = 3;
        break;
    default:
        placed.kind = PLAZA_CORE_POINTS;
        placed.points = shape->points;
        placed.polytope = shape->polytope;
        placed.count = shape->point_count;
    }
    return placed;
}

bool plaza_shape_place_triangle(const plaza_shape *mesh, uint32_t index, const plaza_transform *transform,
                                plaza_convex *triangle) {
    const uint32_t *corners = &mesh->indices[(size_t)3 * index];
    plaza_convex frame = frame_of(transform);
    dvec a = plaza_convex_corner(&frame, mesh->points[corners[0]]);
    dvec b = dvec_sub(plaza_convex_corner(&frame, mesh->points[corners[1]]), a);
    dvec c = dvec_sub(plaza_convex_corner(&frame, mesh->points[corners[2]]), a), normal = dvec_cross(b, c);
    *triangle = (plaza_convex){.center = a, .axes = {{0, 0, 0}, b, c}, .count = 3, .kind = PLAZA_CORE_TRIANGLE};
    return dvec_dot(normal, normal) > 1e-14 * dvec_dot(b, b) * dvec_dot(c, c);
}

plaza_aabb plaza_shape_bounds(const plaza_shape *shape, const plaza_transform *transform) {
    if (plaza_shape_is_convex(shape)) {
        plaza_convex placed = plaza_shape_place(shape, transform);
        return plaza_convex_bounds(&placed);
    }
    return aabb_widen(transform_bounds(transform, shape->bounds),
                      vec3_splat(plaza_radius_overhang(shape->radius, transform)));
}
