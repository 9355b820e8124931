#include "tests/support/playground.h"

#include <stdlib.h>

#include <plaza/destruction.h>
#include <plaza/vehicle.h>

#include "sim/base/random.h"
#include "sim/base/rigid.h"
#include "sim/base/transform.h"
#include "tests/support/humanoid.h"

enum { CELLS = 24, SHAPES = 6 };

static void must(plaza_status status) {
    if (status != PLAZA_OK) abort();
}

static plaza_vec3 any_point(plaza_random *random, float reach) {
    float parts[3];
    for (int i = 0; i < 3; i++) parts[i] = plaza_random_range(random, -reach, reach);
    return vec3(parts[0], parts[1], parts[2]);
}

static plaza_body_def def_at(plaza_vec3 position) {
    plaza_body_def def;
    plaza_body_def_defaults(&def, sizeof def);
    def.position = position;
    def.material.rolling_resistance = 0.03F;
    return def;
}

static plaza_body_id add_box(playground *self, plaza_vec3 size, plaza_body_def def) {
    plaza_shape *box;
    plaza_body_id id;
    must(plaza_shape_box(size, NULL, &box, NULL));
    must(plaza_body_add(self->dynamics, box, &def, &id, NULL));
    plaza_shape_release(box);
    return id;
}

/* A wavy bowl of 48 m, with a roundabout in it. */
static void add_ground(playground *self) {
    static plaza_vec3 vertices[(CELLS + 1) * (CELLS + 1)];
    static uint32_t indices[CELLS * CELLS * 6];
    uint32_t count = 0;
    for (uint32_t at = 0, row = 0; at < (CELLS + 1) * (CELLS + 1); row = ++at / (CELLS + 1)) {
        float x = 2 * (float)(at % (CELLS + 1)) - CELLS, z = 2 * (float)row - CELLS,
              rim = fmaxf(fmaxf(fabsf(x), fabsf(z)) - 18, 0);
        vertices[at] = vec3(x, 0.1F * plaza_sincos(x / 2).sine * plaza_sincos(z / 3).cosine + rim * rim / 4, z);
        const uint32_t corners[] = {at, at + CELLS + 1, at + 1, at + 1, at + CELLS + 1, at + CELLS + 2};
        for (int i = 0; i < 6 && x < CELLS && z < CELLS; i++) indices[count++] = corners[i];
    }
    plaza_shape *shape;
    plaza_collider collider = {.transform = transform_identity()};
    must(plaza_shape_mesh(vertices, (CELLS + 1) * (CELLS + 1), indices, count / 3, NULL, &shape, NULL));
    must(plaza_world_add(self->world, shape, &collider, sizeof collider, NULL, NULL));
    plaza_shape_release(shape);
    const plaza_transform hub = plaza_transform_at(vec3(-4, 0.2F, 0), 0.3F);
    const plaza_keyframe keys[] = {{0}, {4000, 1, {0, 0.3F, 0}, 3}, {7000, 0, {0, 0, 0}, 2 * PLAZA_PI}};
    must(plaza_world_add_group(self->world, &hub, &collider.owner, NULL));
    must(plaza_shape_cylinder(2, 2, 0.3F, NULL, &shape, NULL));
    must(plaza_world_add(self->world, shape, &collider, sizeof collider, NULL, NULL));
    must(plaza_world_set_motion(self->world, collider.owner, hub.position, keys, 3, NULL));
    plaza_shape_release(shape);
}

static void drop_shapes(playground *self, plaza_random *random) {
    plaza_shape *shapes[SHAPES];
    plaza_vec3 points[16];
    for (int i = 0; i < 16; i++) points[i] = any_point(random, 0.35F);
    const plaza_transform places[] = {transform_identity(), transform_scaling(vec3(0, 0.4F, 0), vec3(1, 0.5F, -2))};
    must(plaza_shape_sphere(0.25F, NULL, &shapes[0], NULL));
    must(plaza_shape_capsule(0.15F, 0.9F, NULL, &shapes[1], NULL));
    must(plaza_shape_box(vec3(0.4F, 0.5F, 0.6F), NULL, &shapes[2], NULL));
    must(plaza_shape_hull(points, 16, NULL, &shapes[3], NULL));
    must(plaza_shape_cylinder(0.3F, 0.2F, 0.5F, NULL, &shapes[4], NULL));
    must(plaza_shape_compound(shapes + 1, places, 2, NULL, &shapes[5], NULL));
    for (int i = 0; i < 60; i++) {
        plaza_body_def def = def_at(vec3_add(vec3(-2.5F, 2 + 0.25F * (float)i, 0), any_point(random, 1.5F)));
        def.rotation = quat_of(any_point(random, 1), 0.5F);
        def.material.restitution = i % 4 ? 0 : 0.5F;
        must(plaza_body_add(self->dynamics, shapes[i % SHAPES], &def, NULL, NULL));
    }
    plaza_body_def paddle = def_at(vec3(0, 0.5F, 2));
    paddle.type = PLAZA_BODY_KINEMATIC;
    paddle.spin = vec3(0, 1.5F, 0);
    add_box(self, vec3(3, 0.6F, 0.1F), paddle);
    plaza_body_def bullet = def_at(vec3(8, 1.2F, -12));
    bullet.flags = PLAZA_BODY_ASLEEP;
    must(plaza_body_add(self->dynamics, shapes[0], &bullet, &self->bullet, NULL));
    for (int i = 0; i < SHAPES; i++) plaza_shape_release(shapes[i]);
}

/* A chain with a joint of each type, whose last one breaks; and a raft with more contacts than there are colours. */
static void add_contraptions(playground *self) {
    plaza_body_id link = 0;
    for (uint32_t i = 0; i < 6; i++) {
        plaza_joint_def joint;
        plaza_joint_def_defaults(&joint, sizeof joint, vec3((float)i / 2, 5, -6), vec3(0, 0.6F, 0.8F));
        joint.type = i % 5;
        joint.bodies[0] = link;
        joint.bodies[1] = link = add_box(self, vec3_splat(0.3F), def_at(vec3((float)i / 2 + 0.25F, 5, -6)));
        joint.low = -0.4F;
        joint.high = joint.swing = 0.7F;
        joint.drive =
            i % 2 ? (plaza_drive){.stiffness = 200, .damping = 10} : (plaza_drive){.max_force = 30, .speed = 1};
        if (i == 5) joint.break_force = 200;
        must(plaza_joint_add(self->dynamics, &joint, NULL, NULL));
    }
    add_box(self, vec3(4, 0.2F, 4), def_at(vec3(-10, 0.3F, 10)));
    for (int i = 0, row = 0; i < 36; row = ++i / 6) {
        add_box(self, vec3_splat(0.3F), def_at(vec3((float)(i % 6) / 2 - 11.2F, 0.6F, (float)row / 2 + 8.8F)));
    }
    self->loose_crate = add_box(self, vec3_splat(0.6F), def_at(vec3(-12, 0.5F, -12)));
}

static void add_wall(playground *self) {
    plaza_shape *slab;
    plaza_fracture *fracture;
    plaza_body_def def = def_at(vec3(8, 1, -4));
    def.type = PLAZA_BODY_STATIC;
    must(plaza_shape_box(vec3(3, 2, 0.15F), NULL, &slab, NULL));
    must(plaza_fracture_create(slab, NULL, NULL, &fracture, NULL));
    must(plaza_destructible_add(self->dynamics, fracture, &def, NULL, NULL, NULL));
    plaza_fracture_release(fracture);
    plaza_shape_release(slab);
}

static void add_people(playground *self, const plaza_allocator *allocator) {
    plaza_bone_pose rest[HUMANOID_BONES], place = {{-3, 3, 1}, {0.2F, 0.4F, 0.1F, 1}, 1};
    self->rig = humanoid_rig(rest);
    must(plaza_ragdoll_create(self->dynamics, self->rig, NULL, allocator, &self->ragdoll, NULL));
    must(plaza_ragdoll_animate(self->ragdoll, &place, rest, HUMANOID_BONES, 0, NULL));
    must(plaza_ragdoll_set_strength(self->ragdoll, 0xF0, 0.5F, NULL));
    must(plaza_ragdoll_fall(self->ragdoll, NULL));
    must(plaza_controller_create(NULL, allocator, &self->controller, NULL));
    must(plaza_controller_place(self->controller, vec3(-14, 0.2F, -12), NULL));
    must(plaza_body_add_walker(self->dynamics, self->controller, 70, 900, 0, 0, &self->walker, NULL));
    must(plaza_vehicle_add_kart(self->dynamics, vec3(6, 0.2F, 6), -2, 0, &self->kart, NULL));
}

void playground_open(playground *self, const plaza_allocator *allocator) {
    plaza_random random = {17};
    *self = (playground){0};
    must(plaza_world_create(1024, allocator, &self->world, NULL));
    must(plaza_dynamics_create(self->world, NULL, allocator, &self->dynamics, NULL));
    add_ground(self);
    drop_shapes(self, &random);
    add_contraptions(self);
    add_wall(self);
    add_people(self, allocator);
}

void playground_close(playground *self) {
    plaza_controller_destroy(self->controller);
    plaza_ragdoll_destroy(self->ragdoll);
    plaza_rig_release(self->rig);
    plaza_dynamics_destroy(self->dynamics);
    plaza_world_destroy(self->world);
}

void playground_step(playground *self, uint32_t step) {
    const plaza_vec3 walk = {1.5F, 0, 0};
    const plaza_vehicle_input input = {.throttle = step % 300 < 200 ? 0.6F : -1,
                                       .steer = plaza_sincos((float)step / 90).sine};
    int64_t now_us = (int64_t)step * 1000000 / 60;
    must(plaza_vehicle_drive(self->dynamics, self->kart, &input, NULL));
    if (step == 550) must(plaza_body_set_velocity(self->dynamics, self->bullet, vec3(0, 0, 90), vec3(3, 0, 0), NULL));
    if (step < 300) must(plaza_body_follow(self->dynamics, self->walker, self->controller, walk, NULL));
    if (step == 300) must(plaza_body_set_enabled(self->dynamics, self->walker, 0, NULL));
    plaza_dynamics_step(self->dynamics, now_us);
    if (step < 300) must(plaza_controller_step(self->controller, self->world, walk, 0, 1.0F / 60, now_us, NULL));
    for (plaza_body_event event; plaza_dynamics_poll(self->dynamics, &event, sizeof event);) {
        self->event_counts[event.kind]++;
    }
}
