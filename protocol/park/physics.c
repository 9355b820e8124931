/* One function lists the fields of each kind of item, and serves for both writing and reading. */
#include "protocol/park/physics.h"

#include "sim/base/alloc.h"
#include "sim/play/playfield.h"

typedef struct transfer {
    Plaza__Physics__Item *item;
    bool reads, failed;
    size_t integers, numbers; /* So far. */
} transfer;

static uint32_t integer(transfer *way, uint32_t value, uint32_t most) {
    Plaza__Physics__Item *item = way->item;
    if (!way->reads) return item->integers[item->n_integers++] = value;
    way->failed |= way->integers >= item->n_integers || item->integers[way->integers] > most;
    return way->failed ? 0 : item->integers[way->integers++];
}

static void numbers(transfer *way, void *floats, size_t size) {
    Plaza__Physics__Item *item = way->item;
    size_t count = size / sizeof(float);
    if (way->reads) {
        way->failed |= way->numbers + count > item->n_numbers;
        if (!way->failed) memcpy(floats, item->numbers + way->numbers, size);
    } else {
        memcpy(item->numbers + item->n_numbers, floats, size);
        item->n_numbers += count;
    }
    way->numbers += count;
}

/* The floats of a struct from one member to another. */
#define NUMBERS(way, first, last) numbers(way, (char *)&(first), (size_t)((char *)(&(last) + 1) - (char *)&(first)))

static transfer writing(plaza_wire_item *wire) {
    plaza__physics__item__init(&wire->message);
    wire->message.integers = wire->integers;
    wire->message.numbers = wire->numbers;
    return (transfer){.item = &wire->message};
}

/* ---- A park's physics. `counts` has the lengths of its lists. */

static void transfer_material(transfer *way, plaza_park_material *material) {
    material->friction_combine = integer(way, material->friction_combine, PLAZA_PARK_MULTIPLY);
    material->restitution_combine = integer(way, material->restitution_combine, PLAZA_PARK_MULTIPLY);
    NUMBERS(way, material->friction, material->rolling_resistance);
}

static void transfer_body(transfer *way, plaza_park_body *body, const plaza_park_physics *counts) {
    body->surface.material = integer(way, body->surface.material, counts->material_count);
    body->surface.layer = integer(way, body->surface.layer, PLAZA_PARK_LAYERS - 1);
    body->first_part = integer(way, body->first_part, counts->part_count);
    body->is_kinematic = integer(way, body->is_kinematic, 1);
    NUMBERS(way, body->position, body->gravity_scale);
}

static void transfer_part(transfer *way, plaza_body_part *part, const plaza_park_physics *counts, uint32_t shapes) {
    part->shape = integer(way, part->shape, shapes - 1);
    part->next = integer(way, part->next, counts->part_count);
    part->continues_mesh = integer(way, part->continues_mesh, 1);
    NUMBERS(way, part->transform, part->transform);
}

static void transfer_joint(transfer *way, plaza_park_joint *joint, const plaza_park_physics *counts) {
    joint->type = integer(way, joint->type, PLAZA_PARK_JOINT_TYPES - 1);
    for (size_t side = 0; side < 2; side++) joint->bodies[side] = integer(way, joint->bodies[side], counts->body_count);
    joint->collides = integer(way, joint->collides, 1);
    NUMBERS(way, joint->anchors, joint->swing);
    NUMBERS(way, joint->drive.stiffness, joint->drive.spin);
}

#define WRITE_LIST(list, count, type, call)                                                                            \
    for (uint32_t i = 0; i < physics->count; i++) {                                                                    \
        plaza_wire_item wire;                                                                                          \
        transfer way = writing(&wire);                                                                                 \
        type item = physics->list[i];                                                                                  \
        call;                                                                                                          \
        Plaza__Physics part = PLAZA__PHYSICS__INIT;                                                                    \
        part.n_##list = 1;                                                                                             \
        part.list = &way.item;                                                                                         \
        write(context, &part);                                                                                         \
    }

void plaza_physics_to_wire(const plaza_park_physics *physics, void (*write)(void *context, Plaza__Physics *part),
                           void *context) {
    WRITE_LIST(materials, material_count, plaza_park_material, transfer_material(&way, &item))
    if (physics->body_count) {
        WRITE_LIST(bodies, body_count, plaza_park_body, transfer_body(&way, &item, physics))
        WRITE_LIST(parts, part_count, plaza_body_part, transfer_part(&way, &item, physics, UINT32_MAX))
        WRITE_LIST(joints, joint_count, plaza_park_joint, transfer_joint(&way, &item, physics))
    }
    Plaza__Physics rest = PLAZA__PHYSICS__INIT;
    rest.ground_material = physics->ground_material;
    rest.ignored_layers = (uint32_t *)physics->ignored_layers;
    rest.n_ignored_layers = physics->last_layer ? PLAZA_PARK_LAYERS : 0;
    if (rest.ground_material || rest.n_ignored_layers) write(context, &rest);
}

static bool read_lists(const Plaza__Physics *wire, plaza_park_physics *physics, uint32_t shapes) {
    bool failed = false;
    for (uint32_t i = 0; i < physics->material_count; i++) {
        transfer way = {wire->materials[i], .reads = true};
        transfer_material(&way, &physics->materials[i]);
        failed |= way.failed;
    }
    for (uint32_t i = 0; i < physics->body_count; i++) {
        transfer way = {wire->bodies[i], .reads = true};
        transfer_body(&way, &physics->bodies[i], physics);
        failed |= way.failed || !vec3_is_finite(physics->bodies[i].position);
    }
    for (uint32_t i = 0; i < physics->part_count; i++) {
        transfer way = {wire->parts[i], .reads = true};
        plaza_body_part *part = &physics->parts[i];
        transfer_part(&way, part, physics, shapes);
        failed |= way.failed || (part->next && part->next <= i + 1) || !plaza_transform_is_sound(&part->transform);
    }
    for (uint32_t i = 0; i < physics->joint_count; i++) {
        transfer way = {wire->joints[i], .reads = true};
        plaza_park_joint *joint = &physics->joints[i];
        *joint = plaza_park_usual_joint(); /* It never breaks by itself: the server says when. */
        transfer_joint(&way, joint, physics);
        failed |= way.failed || !(joint->bodies[0] || joint->bodies[1]);
    }
    return !failed;
}

plaza_status plaza_physics_from_wire(const Plaza__Physics *wire, plaza_park *park, plaza_error *error) {
    if (!wire) return PLAZA_OK;
    if (wire->n_materials > PLAZA_PARK_MAX_MATERIALS || wire->n_bodies > PLAZA_LIVE_PARK_BODIES ||
        wire->n_parts > PLAZA_PARK_MAX_FIXTURES || wire->n_joints > PLAZA_PARK_MAX_JOINTS) {
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "it has too many bodies");
    }
    plaza_park_physics *physics = &park->physics;
    const plaza_allocator *allocator = &park->allocator;
    *physics = (plaza_park_physics){plaza_alloc(allocator, wire->n_materials, sizeof *physics->materials),
                                    plaza_alloc(allocator, wire->n_bodies, sizeof *physics->bodies),
                                    plaza_alloc(allocator, wire->n_parts, sizeof *physics->parts),
                                    plaza_alloc(allocator, wire->n_joints, sizeof *physics->joints),
                                    (uint32_t)wire->n_materials,
                                    (uint32_t)wire->n_bodies,
                                    (uint32_t)wire->n_parts,
                                    (uint32_t)wire->n_joints,
                                    .ground_material = wire->ground_material};
    if (!physics->materials || !physics->bodies || !physics->parts || !physics->joints) {
        return PLAZA_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < PLAZA_MIN(wire->n_ignored_layers, PLAZA_PARK_LAYERS); i++) {
        physics->ignored_layers[i] = wire->ignored_layers[i];
    }
    return read_lists(wire, physics, park->shape_count)
               ? PLAZA_OK
               : PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "its bodies are malformed");
}

/* ---- A room's bodies */

static void transfer_spec(transfer *way, plaza_body_spec *spec, plaza_body_extent *extent) {
    spec->form = integer(way, spec->form, PLAZA_FORMS - 1);
    spec->traits = integer(way, spec->traits, UINT32_MAX);
    spec->pieces = integer(way, spec->pieces, PLAZA_MOST_PIECES);
    spec->piece = integer(way, spec->piece, PLAZA_MOST_PIECES);
    NUMBERS(way, spec->size, spec->gravity_scale);
    NUMBERS(way, *extent, *extent);
}

Plaza__Physics__Item *plaza_body_spec_to_wire(const plaza_body_spec *spec, const plaza_body_extent *extent,
                                              plaza_wire_item *wire) {
    plaza_body_spec spec_copy = *spec;
    plaza_body_extent extent_copy = *extent;
    transfer way = writing(wire);
    transfer_spec(&way, &spec_copy, &extent_copy);
    return way.item;
}

bool plaza_body_spec_from_wire(const Plaza__Body *wire, plaza_body_spec *spec, plaza_body_extent *extent) {
    if (!wire->spec || wire->n_seats > (size_t)3 * PLAZA_MOST_SEATS) return false;
    *spec = (plaza_body_spec){.seat_count = (uint32_t)wire->n_seats / 3};
    *extent = (plaza_body_extent){0};
    if (wire->n_seats) memcpy(spec->seats, wire->seats, wire->n_seats * sizeof(float));
    transfer way = {wire->spec, .reads = true};
    transfer_spec(&way, spec, extent);
    return !way.failed && plaza_body_spec_is_sound(spec) && aabb_is_finite(extent->bounds) &&
           vec3_length(extent->center) <= PLAZA_PARK_REACH;
}

Plaza__Posture *plaza_posture_to_wire(const plaza_posture *posture, Plaza__Posture *wire) {
    if (posture->kind == PLAZA_ON_FOOT) return NULL;
    plaza__posture__init(wire);
    wire->kind = (Plaza__Posture__Kind)posture->kind;
    wire->seat = posture->seat;
    wire->target = posture->target;
    wire->since_ms = posture->since_ms;
    return wire;
}

plaza_posture plaza_posture_from_wire(const Plaza__Posture *wire) {
    if (!wire || (uint32_t)wire->kind >= PLAZA_STANCE_KINDS) return (plaza_posture){0};
    return (plaza_posture){(plaza_stance_kind)wire->kind, wire->seat % PLAZA_MOST_SEATS, wire->target,
                           plaza_clamp(wire->since_ms, 0, PLAZA_MAX_TIME_US / 1000)};
}
