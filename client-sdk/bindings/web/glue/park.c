/* The park at the client's present moment, and its fixtures as pieces to draw. */
#include <string.h>

#include "client-sdk/bindings/web/glue/glue.h"
#include "sim/collision/shape.h"
#include "sim/park/park.h"

static plaza_client_info info_of(const plaza_client *client) {
    plaza_client_info info;
    plaza_client_get_info(client, &info, sizeof info);
    return info;
}

const plaza_park *plaza_web_park(const plaza_client *client) {
    return info_of(client).state >= PLAZA_CLIENT_READY ? plaza_client_park(client) : NULL;
}

void plaza_web_get_platform(const plaza_client *client, uint32_t number, plaza_web_platform *platform) {
    const plaza_park *park = plaza_client_park(client);
    plaza_platform found;
    if (!plaza_park_get_platform(park, number, &found, sizeof found)) return;
    memcpy(platform->name, found.name, sizeof platform->name);
    plaza_world_locate(plaza_park_world(park), found.group, info_of(client).server_time_us, &platform->transform);
}

int32_t plaza_web_cast(const plaza_client *client, const plaza_vec3 *origin, const plaza_vec3 *delta, float radius,
                       plaza_hit *hit) {
    const plaza_probe probe = plaza_probe_sphere(*origin, radius);
    const plaza_filter filter = {.time_us = info_of(client).server_time_us, .layers = ~(1U << PLAZA_PROXY_LAYER)};
    return plaza_world_cast(plaza_park_world(plaza_client_park(client)), &probe, *delta, &filter, hit);
}

const plaza_transform *plaza_web_fixture_transform(const plaza_park *park, uint32_t fixture) {
    return &park->fixtures[fixture].spec.transform;
}

static plaza_web_piece box_piece(uint32_t shape, plaza_aabb bounds, const plaza_transform *transform) {
    plaza_transform fit = transform_scaling(aabb_center(bounds), aabb_size(bounds));
    return (plaza_web_piece){.shape = shape, .transform = transform_compose(transform, &fit)};
}

/* Spheres and capsules stay round however they are scaled, so they get the transform of what collides. */
static plaza_web_piece round_piece(const plaza_shape *shape, const plaza_transform *transform) {
    float radius = (float)plaza_shape_place(shape, transform).radius, segment = vec3_length(transform->y);
    plaza_vec3 up = vec3_scale(transform->y, 1 / segment), across = vec3_cross(transform->x, up);
    plaza_vec3 z = vec3_scale(across, radius / vec3_length(across));
    bool capsule = shape->kind == PLAZA_CAPSULE;
    return (plaza_web_piece){.shape = capsule ? PLAZA_UNIT_CAPSULE : PLAZA_UNIT_SPHERE,
                             .transform = {vec3_cross(up, z), vec3_scale(up, radius), z, transform->position},
                             .length = capsule ? 2 * (shape->bounds.max.y - shape->radius) * segment / radius : 0};
}

static plaza_web_piece piece_of(const plaza_park *park, const plaza_shape *shape, const plaza_transform *transform) {
    if (shape == park->shapes[PLAZA_UNIT_CYLINDER].shape) {
        return (plaza_web_piece){.shape = PLAZA_UNIT_CYLINDER, .transform = *transform};
    }
    if (shape->kind == PLAZA_BOX) return box_piece(PLAZA_UNIT_BOX, shape->bounds, transform);
    if (shape->kind == PLAZA_SPHERE || shape->kind == PLAZA_CAPSULE) return round_piece(shape, transform);
    bool mesh = shape->kind == PLAZA_MESH;
    return (plaza_web_piece){.shape = mesh ? PLAZA_WEB_MESH : PLAZA_WEB_HULL,
                             .transform = *transform,
                             .points = shape->points,
                             .point_count = shape->point_count,
                             .indices = shape->indices,
                             .index_count = mesh ? 3 * shape->count : 0};
}

uint32_t plaza_web_get_pieces(const plaza_park *park, uint32_t fixture, plaza_web_piece *pieces, uint32_t capacity) {
    const plaza_fixture_spec *spec = &park->fixtures[fixture].spec;
    if (spec->kind == PLAZA_FIXTURE_REMOVED) return 0;
    const plaza_park_shape *entry = &park->shapes[spec->shape];
    const plaza_shape *shape = entry->shape;
    if (shape && shape->kind == PLAZA_COMPOUND) {
        /* In a park, a compound's children are all convex. */
        for (uint32_t i = 0; i < shape->count && i < capacity; i++) {
            plaza_transform transform = transform_compose(&spec->transform, &shape->transforms[i]);
            pieces[i] = piece_of(park, shape->children[i], &transform);
        }
        return shape->count;
    }
    if (capacity) {
        *pieces = shape ? piece_of(park, shape, &spec->transform)
                        : box_piece(PLAZA_WEB_PENDING, entry->bounds, &spec->transform);
    }
    return 1;
}
