#include "client-sdk/core/park_message.h"

#include <string.h>

#include "protocol/park/changes.h"
#include "protocol/park/physics.h"
#include "sim/base/alloc.h"
#include "sim/base/text.h"

static void copy_name(char name[PLAZA_PARK_NAME_MAX + 1], const char *text) {
    plaza_text_copy(name, PLAZA_PARK_NAME_MAX + 1, text);
    plaza_text_clean(name);
}

static plaza_status malformed(plaza_error *error) {
    return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "malformed");
}

static plaza_status blame_server(plaza_status status, plaza_error *error) {
    if (status == PLAZA_OK || status == PLAZA_ERR_MEMORY) return status;
    plaza_error_prefix(error, "the server's park");
    if (error) error->status = PLAZA_ERR_PROTOCOL;
    return PLAZA_ERR_PROTOCOL;
}

static plaza_status add_venue(plaza_park *park, const Plaza__Park__Venue *wire, plaza_error *error) {
    plaza_venue venue = {.position = plaza_vec3_from_wire(wire->position), .yaw = wire->yaw};
    copy_name(venue.name, wire->name);
    return plaza_park_add_venue(park, &venue, error);
}

static plaza_status add_platform(plaza_park *park, const Plaza__Park__Platform *wire, plaza_error *error) {
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_keyframe keyframes[PLAZA_MAX_KEYFRAMES];
    if (wire->n_path > PLAZA_MAX_KEYFRAMES) return malformed(error);
    copy_name(name, wire->name);
    for (size_t i = 0; i < wire->n_path; i++) {
        const Plaza__Park__Keyframe *key = wire->path[i];
        keyframes[i] = (plaza_keyframe){key->time_ms, key->eased != 0, plaza_vec3_from_wire(key->offset), key->yaw};
    }
    plaza_axle axle = {plaza_vec3_from_wire(wire->pivot), wire->axis ? plaza_vec3_from_wire(wire->axis) : vec3(0, 1, 0),
                       plaza_vec3_from_wire(wire->arm)};
    if (!(fabsf(vec3_length(axle.axis) - 1) < 0.001F && vec3_length(axle.arm) <= 4 * PLAZA_PARK_REACH)) {
        return malformed(error);
    }
    return plaza_park_add_platform(park, name, axle, keyframes, (uint32_t)wire->n_path, error);
}

static plaza_status make_compound(const plaza_park *park, const Plaza__Park__Shape *wire, plaza_shape **out,
                                  plaza_error *error) {
    if (wire->n_transforms != wire->n_children * PLAZA_TRANSFORM_FLOATS) return malformed(error);
    plaza_shape **children = plaza_alloc(&park->allocator, wire->n_children, sizeof(void *));
    if (!children) return PLAZA_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < wire->n_children; i++) {
        plaza_shape *child = wire->children[i] < park->shape_count ? park->shapes[wire->children[i]].shape : NULL;
        children[i] = child && plaza_shape_is_convex(child) ? child : NULL;
    }
    plaza_status status = plaza_shape_compound(children, (const void *)wire->transforms, (uint32_t)wire->n_children,
                                               &park->allocator, out, error);
    plaza_free(&park->allocator, children);
    return status;
}

static plaza_status add_shape(plaza_park *park, const Plaza__Park__Shape *wire, plaza_error *error) {
    if (wire->size) {
        plaza_aabb bounds = {plaza_vec3_from_wire(wire->min), plaza_vec3_from_wire(wire->max)};
        return plaza_park_add_shape(park, NULL, bounds, error);
    }
    plaza_shape *shape = NULL;
    plaza_status status = wire->n_children
                              ? make_compound(park, wire, &shape, error)
                              : plaza_shape_hull((const void *)wire->points, (uint32_t)(wire->n_points / 3),
                                                 &park->allocator, &shape, error);
    return status == PLAZA_OK ? plaza_park_add_shape(park, shape, shape->bounds, error) : status;
}

static plaza_status fill(plaza_park *park, const Plaza__Park *wire, plaza_mesh_source *sources, plaza_error *error) {
    park->info = (plaza_park_info){.min = plaza_vec3_from_wire(wire->min),
                                   .max = plaza_vec3_from_wire(wire->max),
                                   .max_speed = wire->max_speed,
                                   .jump_height = wire->jump_height,
                                   .avatar_radius = wire->avatar_radius,
                                   .avatar_height = wire->avatar_height,
                                   .step_height = wire->step_height,
                                   .slope_limit = wire->slope_limit,
                                   .gravity = wire->gravity,
                                   .can_fly = wire->can_fly != 0,
                                   .enter_anywhere = wire->enter_anywhere != 0};
    copy_name(park->info.name, wire->name);
    park->fixture_limit = wire->fixture_limit;
    plaza_status status = PLAZA_OK;
    for (size_t i = 0; status == PLAZA_OK && i < wire->n_venues; i++) status = add_venue(park, wire->venues[i], error);
    for (size_t i = 0; status == PLAZA_OK && i < wire->n_platforms; i++) {
        status = add_platform(park, wire->platforms[i], error);
    }
    for (size_t i = 0; status == PLAZA_OK && i < wire->n_shapes; i++) {
        const Plaza__Park__Shape *shape = wire->shapes[i];
        sources[PLAZA_UNIT_SHAPES + i] = (plaza_mesh_source){{shape->offset, shape->size}, shape->hash};
        status = add_shape(park, shape, error);
    }
    for (size_t i = 0; status == PLAZA_OK && i < wire->n_fixtures; i++) {
        plaza_fixture_spec spec = plaza_fixture_from_wire(wire->fixtures[i]);
        status = plaza_park_add_fixture(park, &spec, error);
    }
    if (status == PLAZA_OK) status = plaza_physics_from_wire(wire->physics, park, error);
    return status == PLAZA_OK ? plaza_park_finish(park, error) : status;
}

plaza_status plaza_decode_park(const plaza_allocator *allocator, ProtobufCBinaryData bytes, plaza_park **out,
                               plaza_mesh_source **sources, plaza_error *error) {
    plaza_decoder decoder;
    const Plaza__Park *wire = plaza_decode(&decoder, allocator, &plaza__park__descriptor, bytes.data, bytes.len);
    *out = NULL;
    *sources = wire ? plaza_alloc(allocator, PLAZA_UNIT_SHAPES + wire->n_shapes, sizeof **sources) : NULL;
    plaza_status status = wire ? plaza_park_create(allocator, out, error) : malformed(error);
    if (status == PLAZA_OK) status = *sources ? fill(*out, wire, *sources, error) : PLAZA_OUT_OF_MEMORY(error);
    plaza_decoder_release(&decoder);
    if (status != PLAZA_OK) {
        plaza_park_destroy(*out);
        plaza_free(allocator, *sources);
    }
    return blame_server(status, error);
}

plaza_status plaza_decode_mesh(const plaza_allocator *allocator, ProtobufCBinaryData bytes, plaza_shape **out,
                               plaza_error *error) {
    plaza_decoder decoder;
    const Plaza__Mesh *wire = plaza_decode(&decoder, allocator, &plaza__mesh__descriptor, bytes.data, bytes.len);
    plaza_status status = wire ? plaza_shape_mesh((const void *)wire->vertices, (uint32_t)(wire->n_vertices / 3),
                                                  wire->indices, (uint32_t)(wire->n_indices / 3), allocator, out, error)
                               : malformed(error);
    plaza_decoder_release(&decoder);
    return blame_server(status, error);
}

static plaza_status apply_schedule(plaza_park *park, const Plaza__Schedule *wire, plaza_error *error) {
    plaza_schedule schedule;
    if (wire->platform - 1 >= park->info.platform_count || !plaza_schedule_from_wire(wire, &schedule)) {
        return malformed(error);
    }
    if (wire->revision <= park->platforms[wire->platform - 1].revision) return PLAZA_OK;
    return plaza_park_schedule(park, wire->platform, &schedule, wire->revision, error);
}

plaza_status plaza_apply_changes(plaza_park *park, const Plaza__Changes *changes, plaza_error *error) {
    plaza_status status = PLAZA_OK;
    for (size_t i = 0; status == PLAZA_OK && i < changes->n_fixtures; i++) {
        const Plaza__Fixture *wire = changes->fixtures[i];
        if (wire->index < park->info.fixture_count && wire->revision <= park->fixtures[wire->index].revision) continue;
        plaza_fixture_spec spec = plaza_fixture_from_wire(wire);
        status = plaza_park_set_fixture(park, wire->index, &spec, wire->revision, error);
    }
    for (size_t i = 0; status == PLAZA_OK && i < changes->n_schedules; i++) {
        status = apply_schedule(park, changes->schedules[i], error);
    }
    return blame_server(status, error);
}
