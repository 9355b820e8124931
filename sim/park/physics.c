#include "sim/park/physics.h"

#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/status.h"

plaza_park_body plaza_park_usual_body(void) {
    return (plaza_park_body){
        .rotation.w = 1, .density = 500, .inertia_rotation.w = 1, .angular_damping = 0.05F, .gravity_scale = 1};
}

plaza_park_joint plaza_park_usual_joint(void) {
    return (plaza_park_joint){.frames = {{.w = 1}, {.w = 1}},
                              .low = -INFINITY,
                              .high = INFINITY,
                              .swing = INFINITY,
                              .break_force = INFINITY,
                              .break_torque = INFINITY,
                              .drive.rotation.w = 1};
}

/* NULL for an empty array. Clears *is_whole when out of memory. */
static void *duplicate(const plaza_allocator *allocator, const void *array, uint32_t count, size_t size,
                       bool *is_whole) {
    if (count == 0) return NULL;
    void *copy = plaza_alloc(allocator, count, size);
    *is_whole &= copy != NULL;
    return copy ? memcpy(copy, array, count * size) : NULL;
}

plaza_status plaza_park_physics_copy(plaza_park_physics *to, const plaza_park_physics *from,
                                     const plaza_allocator *allocator, plaza_error *error) {
    plaza_park_physics copy = *from;
    bool is_whole = true;
    copy.materials = duplicate(allocator, from->materials, from->material_count, sizeof *copy.materials, &is_whole);
    copy.bodies = duplicate(allocator, from->bodies, from->body_count, sizeof *copy.bodies, &is_whole);
    copy.parts = duplicate(allocator, from->parts, from->part_count, sizeof *copy.parts, &is_whole);
    copy.joints = duplicate(allocator, from->joints, from->joint_count, sizeof *copy.joints, &is_whole);
    if (!is_whole) {
        plaza_park_physics_release(&copy, allocator);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    copy.capacity.materials = copy.material_count;
    copy.capacity.bodies = copy.body_count;
    copy.capacity.parts = copy.part_count;
    copy.capacity.joints = copy.joint_count;

    plaza_park_physics_release(to, allocator);
    *to = copy;
    return PLAZA_OK;
}

void plaza_park_physics_release(plaza_park_physics *physics, const plaza_allocator *allocator) {
    void *blocks[] = {physics->materials, physics->bodies, physics->parts, physics->joints};
    for (size_t i = 0; i < PLAZA_COUNT(blocks); i++) plaza_free(allocator, blocks[i]);
}
