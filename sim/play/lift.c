#include "sim/play/lift.h"

#include "sim/base/alloc.h"
#include "sim/play/terms.h"

static bool can_move(const plaza_park_body *body) {
    return !body->is_kinematic || vec3_length(body->velocity) + vec3_length(body->spin) > 0;
}

/* `numbers` has each body's new number by its old one, or 0. */
static void renumber_joints(plaza_park_physics *physics, const uint32_t *numbers) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < physics->joint_count; i++) {
        plaza_park_joint joint = physics->joints[i];
        bool holds = false;
        for (size_t side = 0; side < 2; side++) {
            joint.bodies[side] = numbers[joint.bodies[side]];
            holds |= joint.bodies[side] && !physics->bodies[joint.bodies[side] - 1].is_kinematic;
        }
        if (holds) physics->joints[kept++] = joint;
    }
    physics->joint_count = kept;
}

plaza_status plaza_park_lift_bodies(plaza_park *park, plaza_error *error) {
    plaza_park_physics *physics = &park->physics;
    if (physics->body_count == 0) return PLAZA_OK;
    uint32_t *numbers = plaza_alloc(&park->allocator, physics->body_count + 1, sizeof *numbers), kept = 0;
    if (!numbers) return PLAZA_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < physics->body_count && kept < PLAZA_LIVE_PARK_BODIES; i++) {
        if (!can_move(&physics->bodies[i])) continue;
        physics->bodies[kept++] = physics->bodies[i];
        numbers[i + 1] = kept;
    }
    physics->body_count = kept;
    renumber_joints(physics, numbers);
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < park->info.fixture_count; i++) {
        plaza_park_fixture *fixture = &park->fixtures[i];
        fixture->body = numbers[fixture->body];
        if (!fixture->body || fixture->spec.kind != PLAZA_FIXTURE_SOLID) continue;
        plaza_fixture_spec spec = fixture->spec;
        spec.kind = PLAZA_FIXTURE_REMOVED;
        fixture->body = 0;
        status = plaza_park_set_fixture(park, i, &spec, 0, error);
    }
    plaza_free(&park->allocator, numbers);
    return status;
}
