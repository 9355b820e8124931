/* Messages that are concatenated read as one, with their lists joined. So each item is packed as a Park of its own, and
 * nothing has to be laid out in memory for protobuf-c first. */
#include "server/world/park_message.h"

#include <string.h>

#include "protocol/park/physics.h"
#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"

typedef struct output {
    const plaza_allocator *allocator;
    uint8_t *bytes;
    uint32_t size, capacity;
    bool failed;
} output;

/* NULL on failure. */
static uint8_t *extend(output *out, size_t size) {
    uint8_t *grown =
        out->failed ? NULL : plaza_reserve(out->allocator, out->bytes, &out->capacity, out->size + size, 1);
    out->failed = !grown;
    if (!grown) return NULL;
    out->bytes = grown;
    out->size += (uint32_t)size;
    return grown + out->size - size;
}

static void append(output *out, const ProtobufCMessage *message) {
    uint8_t *space = extend(out, protobuf_c_message_get_packed_size(message));
    if (space) protobuf_c_message_pack(message, space);
}

#define APPEND_ITEM(out, list, item)                                                                                   \
    append(out, &(Plaza__Park){.base = PROTOBUF_C_MESSAGE_INIT(&plaza__park__descriptor),                              \
                               .n_##list = 1,                                                                          \
                               .list = (void *)(ProtobufCMessage *[]){&(item).base}}                                   \
                     .base)

static void append_info(output *out, const plaza_park *park) {
    const plaza_park_info *info = &park->info;
    Plaza__Vec3 min = plaza_vec3_to_wire(info->min), max = plaza_vec3_to_wire(info->max);
    Plaza__Park wire = PLAZA__PARK__INIT;
    wire.name = (char *)info->name;
    wire.min = &min;
    wire.max = &max;
    wire.max_speed = info->max_speed;
    wire.jump_height = info->jump_height;
    wire.avatar_radius = info->avatar_radius;
    wire.avatar_height = info->avatar_height;
    wire.enter_anywhere = info->enter_anywhere != 0;
    wire.step_height = info->step_height;
    wire.slope_limit = info->slope_limit;
    wire.gravity = info->gravity;
    wire.can_fly = info->can_fly != 0;
    wire.fixture_limit = park->fixture_limit + PLAZA_RULE_FIXTURES;
    append(out, &wire.base);
}

static void append_venue(output *out, const plaza_venue *venue) {
    Plaza__Vec3 position = plaza_vec3_to_wire(venue->position);
    Plaza__Park__Venue wire = PLAZA__PARK__VENUE__INIT;
    wire.name = (char *)venue->name;
    wire.position = &position;
    wire.yaw = venue->yaw;
    APPEND_ITEM(out, venues, wire);
}

static void append_platform(output *out, const plaza_park_platform *platform) {
    const plaza_motion *motion = platform->motion;
    struct {
        Plaza__Park__Keyframe wire;
        Plaza__Vec3 offset;
    } *keys = plaza_alloc(out->allocator, motion->count, sizeof *keys);
    Plaza__Park__Keyframe *path[PLAZA_MAX_KEYFRAMES];
    out->failed |= !keys;
    if (!keys) return;
    for (uint32_t i = 0; i < motion->count; i++) {
        path[i] = &keys[i].wire;
        plaza__park__keyframe__init(path[i]);
        keys[i].offset = plaza_vec3_to_wire(motion->keyframes[i].offset);
        path[i]->time_ms = motion->keyframes[i].time_ms;
        path[i]->eased = motion->keyframes[i].eased != 0;
        path[i]->offset = &keys[i].offset;
        path[i]->yaw = motion->keyframes[i].yaw;
    }
    Plaza__Vec3 pivot = plaza_vec3_to_wire(motion->axle.pivot), axis = plaza_vec3_to_wire(motion->axle.axis),
                arm = plaza_vec3_to_wire(motion->axle.arm);
    Plaza__Park__Platform wire = PLAZA__PARK__PLATFORM__INIT;
    wire.name = (char *)platform->platform.name;
    wire.pivot = &pivot;
    if (axis.y != 1) wire.axis = &axis;
    if (vec3_length(motion->axle.arm) > 0) wire.arm = &arm;
    wire.path = path;
    wire.n_path = motion->count;
    APPEND_ITEM(out, platforms, wire);
    plaza_free(out->allocator, keys);
}

static void append_mesh(output *out, output *meshes, const plaza_shape *shape) {
    Plaza__Mesh mesh = PLAZA__MESH__INIT;
    mesh.vertices = plaza_floats_of(shape->points);
    mesh.n_vertices = (size_t)3 * shape->point_count;
    mesh.indices = shape->indices;
    mesh.n_indices = (size_t)3 * shape->count;
    Plaza__Vec3 min = plaza_vec3_to_wire(shape->bounds.min), max = plaza_vec3_to_wire(shape->bounds.max);
    Plaza__Park__Shape wire = PLAZA__PARK__SHAPE__INIT;
    wire.offset = meshes->size;
    append(meshes, &mesh.base);
    if (meshes->failed) return;
    wire.size = meshes->size - wire.offset;
    wire.hash = plaza_hash(meshes->bytes + wire.offset, wire.size);
    wire.min = &min;
    wire.max = &max;
    APPEND_ITEM(out, shapes, wire);
}

/* `indices` finds a shape by its address. */
static void append_shape(output *out, const plaza_hash_index *indices, const plaza_shape *shape) {
    Plaza__Park__Shape wire = PLAZA__PARK__SHAPE__INIT;
    wire.points = plaza_floats_of(shape->points);
    wire.n_points = (size_t)3 * shape->point_count;
    wire.transforms = plaza_floats_of(shape->transforms);
    wire.n_transforms = (size_t)PLAZA_TRANSFORM_FLOATS * shape->count;
    wire.children = plaza_alloc(out->allocator, shape->count, sizeof *wire.children);
    out->failed |= !wire.children;
    for (; wire.children && wire.n_children < shape->count; wire.n_children++) {
        uint32_t cursor = 0;
        plaza_hash_index_next(indices, (uintptr_t)shape->children[wire.n_children], &cursor,
                              &wire.children[wire.n_children]);
    }
    APPEND_ITEM(out, shapes, wire);
    plaza_free(out->allocator, wire.children);
}

static void append_shapes(output *out, output *meshes, const plaza_park *park) {
    plaza_hash_index indices = {0};
    for (uint32_t i = 0; i < park->shape_count; i++) {
        const plaza_shape *shape = park->shapes[i].shape;
        out->failed |= !plaza_hash_index_add(&indices, out->allocator, (uintptr_t)shape, i);
        if (shape->kind == PLAZA_MESH) {
            append_mesh(out, meshes, shape);
        } else if (i >= PLAZA_UNIT_SHAPES) {
            append_shape(out, &indices, shape);
        }
    }
    plaza_hash_index_release(&indices, out->allocator);
}

static void append_physics(void *out, Plaza__Physics *part) {
    append(out, &(Plaza__Park){.base = PROTOBUF_C_MESSAGE_INIT(&plaza__park__descriptor), .physics = part}.base);
}

plaza_content plaza_encode_park(const plaza_allocator *allocator, const plaza_park *park) {
    output out = {.allocator = allocator}, meshes = out;
    append_info(&out, park);
    for (uint32_t i = 0; i < park->info.venue_count; i++) append_venue(&out, &park->venues[i]);
    for (uint32_t i = 0; i < park->info.platform_count; i++) append_platform(&out, &park->platforms[i]);
    append_shapes(&out, &meshes, park);
    for (uint32_t i = 0; i < park->info.fixture_count; i++) {
        plaza_wire_fixture wire;
        APPEND_ITEM(&out, fixtures, *plaza_fixture_to_wire(&park->fixtures[i].spec, &wire));
    }
    plaza_physics_to_wire(&park->physics, append_physics, &out);
    uint32_t park_size = out.size;
    uint8_t *rest = meshes.failed ? NULL : extend(&out, meshes.size);
    if (rest && meshes.size) memcpy(rest, meshes.bytes, meshes.size);
    plaza_free(allocator, meshes.bytes);
    if (rest) {
        return (plaza_content){out.bytes, out.size, park_size, plaza_hash(out.bytes, park_size), park->info.revision};
    }
    plaza_free(allocator, out.bytes);
    return (plaza_content){0};
}

plaza_status plaza_prepare_content(plaza_park *park, plaza_error *error) {
    if (!park->content.bytes || park->content.revision != park->info.revision) {
        plaza_free(&park->allocator, park->content.bytes);
        park->content = plaza_encode_park(&park->allocator, park);
    }
    if (!park->content.bytes) return PLAZA_OUT_OF_MEMORY(error);
    if (park->content.size <= PLAZA_MAX_CONTENT) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "the park \"%s\" takes %u MB to send, and a client accepts %d MB",
                      park->info.name, park->content.size / 1000000, PLAZA_MAX_CONTENT / 1000000);
}
