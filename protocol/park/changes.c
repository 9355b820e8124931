#include "protocol/park/changes.h"

#include <assert.h>

#include "sim/base/text.h"

static_assert((int)PLAZA__FIXTURE__KIND__SOLID == PLAZA_FIXTURE_SOLID &&
                  (int)PLAZA__FIXTURE__KIND__ZONE == PLAZA_FIXTURE_ZONE,
              "the wire's kinds are the public ones");

Plaza__Patch *plaza_patch_to_wire(const plaza_patch *patch, plaza_wire_patch *wire) {
    if (!patch->given) return NULL;
    Plaza__Patch *message = &wire->message;
    plaza__patch__init(message);
    message->given = patch->given;
    message->max_speed = patch->max_speed;
    message->jump_height = patch->jump_height;
    message->gravity = patch->gravity;
    message->scale = patch->scale;
    message->mode = patch->mode;
    wire->launch = plaza_vec3_to_wire(patch->launch);
    if (patch->given & PLAZA_PATCH_LAUNCH) message->launch = &wire->launch;
    return message;
}

plaza_patch plaza_patch_from_wire(const Plaza__Patch *wire) {
    if (!wire) return (plaza_patch){0};
    return (plaza_patch){wire->given,
                         wire->max_speed,
                         wire->jump_height,
                         wire->gravity,
                         wire->scale,
                         wire->mode,
                         plaza_vec3_from_wire(wire->launch)};
}

Plaza__Fixture *plaza_fixture_to_wire(const plaza_fixture_spec *spec, plaza_wire_fixture *wire) {
    Plaza__Fixture *message = &wire->message;
    plaza__fixture__init(message);
    message->kind = (Plaza__Fixture__Kind)spec->kind;
    message->shape = spec->shape;
    message->transform = plaza_floats_of(&spec->transform);
    message->n_transform = PLAZA_TRANSFORM_FLOATS;
    message->name = (char *)spec->name;
    message->venue = spec->venue == PLAZA_NO_VENUE ? 0 : spec->venue + 1;
    message->platform = spec->platform;
    message->key = spec->key;
    message->patch = plaza_patch_to_wire(&spec->patch, &wire->patch);
    message->material = spec->surface.material;
    message->layer = spec->surface.layer;
    return message;
}

plaza_fixture_spec plaza_fixture_from_wire(const Plaza__Fixture *wire) {
    plaza_fixture_spec spec = {.kind = (uint32_t)wire->kind <= PLAZA_FIXTURE_ZONE ? (uint32_t)wire->kind : 0,
                               .shape = wire->shape,
                               .venue = wire->venue ? wire->venue - 1 : PLAZA_NO_VENUE,
                               .platform = wire->platform,
                               .key = wire->key,
                               .surface = {wire->material, wire->layer},
                               .patch = plaza_patch_from_wire(wire->patch)};
    plaza_text_copy(spec.name, sizeof spec.name, wire->name);
    plaza_text_clean(spec.name);
    if (wire->n_transform == PLAZA_TRANSFORM_FLOATS) memcpy(&spec.transform, wire->transform, sizeof spec.transform);
    return spec;
}

static Plaza__Schedule__Run *run_to_wire(const plaza_motion_run *run, Plaza__Schedule__Run *wire) {
    plaza__schedule__run__init(wire);
    wire->from_us = run->from_us;
    wire->phase_us = run->phase_us;
    wire->length_us = run->length_us;
    wire->speed = run->speed;
    return wire;
}

Plaza__Schedule *plaza_schedule_to_wire(const plaza_schedule *schedule, plaza_wire_schedule *wire) {
    plaza__schedule__init(&wire->message);
    wire->message.before = run_to_wire(&schedule->before, &wire->before);
    wire->message.run = run_to_wire(&schedule->run, &wire->run);
    return &wire->message;
}

static bool run_from_wire(const Plaza__Schedule__Run *wire, plaza_motion_run *run) {
    if (!wire) return false;
    *run = (plaza_motion_run){wire->from_us, wire->phase_us, wire->length_us, wire->speed};
    return run->from_us >= 0 && run->from_us <= PLAZA_MAX_TIME_US && run->phase_us >= 0 &&
           run->phase_us <= PLAZA_MAX_TIME_US && run->length_us >= 0 && fabsf(run->speed) <= PLAZA_FASTEST_RUN;
}

bool plaza_schedule_from_wire(const Plaza__Schedule *wire, plaza_schedule *schedule) {
    return run_from_wire(wire->before, &schedule->before) && run_from_wire(wire->run, &schedule->run);
}
