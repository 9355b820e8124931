#include "sim/play/scene.h"

#include "sim/base/alloc.h"
#include "sim/play/body_builder.h"

#define GROUND_THICKNESS 10.0F
#define FLUSH_GAP 0.005F   /* The ground is this far below a flush floor, so that bodies feel only the floor. */
#define LONGEST_FALL 50.0F /* Below the ground, or below the lowest body or joint if that is lower. */

enum { LEAST_CONTACTS = 4096, CONTACTS_FOR_A_PART = 16 };

static plaza_dynamics_config make_config(const plaza_park *park, plaza_scene_spare spare) {
    const plaza_park_physics *physics = &park->physics;
    float lowest = park->info.min.y;
    for (uint32_t i = 0; i < physics->body_count; i++) lowest = fminf(lowest, physics->bodies[i].position.y);
    for (uint32_t i = 0; i < physics->joint_count; i++) {
        lowest = fminf(lowest, fminf(physics->joints[i].anchors[0].y, physics->joints[i].anchors[1].y));
    }
    plaza_dynamics_config config;
    plaza_dynamics_config_defaults(&config, sizeof config);
    config.max_bodies = PLAZA_MAX(physics->body_count + spare.bodies, 1);
    config.max_joints = physics->joint_count + spare.joints;
    config.max_contacts = PLAZA_MAX(CONTACTS_FOR_A_PART * (physics->part_count + spare.bodies), LEAST_CONTACTS);
    if (spare.contacts) config.max_contacts = spare.contacts;
    config.gravity = vec3(0, -park->info.gravity, 0);
    config.max = vec3_splat(2 * PLAZA_PARK_REACH);
    config.min = vec3(-config.max.x, lowest - LONGEST_FALL, -config.max.z);
    return config;
}

void plaza_park_scene_update_platform(plaza_park_scene *scene, const plaza_park *park, uint32_t platform) {
    plaza_world_schedule(scene->world, scene->platforms[platform - 1], &park->platforms[platform - 1].motion->schedule);
}

static plaza_status add_platforms(plaza_park_scene *scene, const plaza_park *park, plaza_error *error) {
    const plaza_transform at_rest = transform_identity();
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < park->info.platform_count; i++) {
        const plaza_motion *motion = park->platforms[i].motion;
        status = plaza_world_add_group(scene->world, &at_rest, &scene->platforms[i], error);
        if (status != PLAZA_OK) break;
        status = plaza_world_set_axle_motion(scene->world, scene->platforms[i], motion->axle, motion->keyframes,
                                             motion->count, error);
        if (status == PLAZA_OK) plaza_park_scene_update_platform(scene, park, i + 1);
    }
    return status;
}

static plaza_status add_collider(const plaza_park_scene *scene, const plaza_park *park, uint32_t shape,
                                 const plaza_collider *collider, uint32_t material, plaza_collider_id *id,
                                 plaza_error *error) {
    plaza_status status =
        plaza_world_add(scene->world, park->shapes[shape].shape, collider, sizeof *collider, id, error);
    if (status != PLAZA_OK || material > park->physics.material_count) return status;
    return plaza_apply_material(scene->dynamics, *id, park, material, error);
}

static bool is_rider(const plaza_park_fixture *fixture) {
    return fixture->body && fixture->spec.kind == PLAZA_FIXTURE_ZONE;
}

static plaza_scene_rider make_rider(const plaza_park *park, const plaza_park_fixture *fixture, plaza_collider_id zone) {
    const plaza_park_body *body = &park->physics.bodies[fixture->body - 1];
    plaza_transform undo = plaza_transform_make(vec3(0, 0, 0), quat_inverse(body->rotation), vec3_splat(1));
    plaza_transform offset = fixture->spec.transform;
    offset.position = vec3_sub(offset.position, body->position);
    return (plaza_scene_rider){zone, fixture->body - 1, transform_compose(&undo, &offset)};
}

plaza_status plaza_park_scene_update_fixture(plaza_park_scene *scene, const plaza_park *park, uint32_t index,
                                             plaza_error *error) {
    const plaza_park_fixture *fixture = &park->fixtures[index];
    const plaza_fixture_spec *spec = &fixture->spec;
    plaza_collider_id *id = &scene->fixtures[index];
    const plaza_collider collider = {.transform = spec->transform,
                                     .owner = spec->platform ? scene->platforms[spec->platform - 1] : 0,
                                     .user = index,
                                     .flags = spec->kind == PLAZA_FIXTURE_ZONE ? PLAZA_COLLIDER_TRIGGER : 0,
                                     .layer = spec->surface.layer};
    const plaza_slot *old = plaza_world_find(scene->world, *id);
    /* A zone that only moves keeps its collider, so that bodies which are still inside stay so. */
    if (old && spec->kind == PLAZA_FIXTURE_ZONE && old->collider.owner == collider.owner &&
        (old->collider.flags & PLAZA_COLLIDER_TRIGGER)) {
        plaza_world_set_shape(scene->world, *id, park->shapes[spec->shape].shape, NULL);
        return plaza_world_teleport(scene->world, *id, &spec->transform, error);
    }
    if (old) plaza_world_remove(scene->world, *id, NULL);
    *id = 0;
    if (spec->kind == PLAZA_FIXTURE_REMOVED || (fixture->body && !is_rider(fixture))) return PLAZA_OK;
    return add_collider(scene, park, spec->shape, &collider, spec->surface.material, id, error);
}

static plaza_status add_fixtures(plaza_park_scene *scene, const plaza_park *park, plaza_error *error) {
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < park->info.fixture_count; i++) {
        const plaza_park_fixture *fixture = &park->fixtures[i];
        status = plaza_park_scene_update_fixture(scene, park, i, error);
        if (is_rider(fixture)) scene->riders[scene->rider_count++] = make_rider(park, fixture, scene->fixtures[i]);
    }
    return status;
}

/* Whether a solid with a material of its own has a surface at the height of the ground. */
static bool has_flush_floor(const plaza_park *park) {
    for (uint32_t i = 0; i < park->info.fixture_count; i++) {
        const plaza_park_fixture *fixture = &park->fixtures[i];
        if (fixture->spec.kind != PLAZA_FIXTURE_SOLID || !fixture->spec.surface.material || fixture->body) continue;
        bool is_mesh = park->shapes[fixture->spec.shape].shape->kind == PLAZA_MESH;
        if (fabsf((is_mesh ? fixture->reach.min.y : fixture->reach.max.y) - park->info.min.y) < FLUSH_GAP) return true;
    }
    return false;
}

static plaza_status add_ground(const plaza_park_scene *scene, const plaza_park *park, plaza_error *error) {
    plaza_aabb slab = plaza_park_boundary(park);
    slab.max.y = slab.min.y - (has_flush_floor(park) ? FLUSH_GAP : 0);
    slab.min.y -= GROUND_THICKNESS;
    const plaza_collider ground = {.transform = transform_scaling(aabb_center(slab), aabb_size(slab)),
                                   .user = PLAZA_SCENE_GROUND};
    plaza_collider_id id;
    return add_collider(scene, park, PLAZA_UNIT_BOX, &ground, park->physics.ground_material, &id, error);
}

static plaza_status add_bodies_and_joints(const plaza_park_scene *scene, const plaza_park *park, plaza_error *error) {
    const plaza_park_physics *physics = &park->physics;
    plaza_body_builder builder = {.park = park, .allocator = &scene->allocator};
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < physics->body_count; i++) {
        status = plaza_build_body(&builder, scene->dynamics, &physics->bodies[i], PLAZA_SCENE_FIRST_BODY + i,
                                  &scene->bodies[i], error);
    }
    plaza_body_builder_release(&builder);
    for (uint32_t i = 0; status == PLAZA_OK && i < physics->joint_count; i++) {
        status = plaza_build_joint(scene->dynamics, &physics->joints[i], scene->bodies, i, &scene->joints[i], error);
    }
    return status;
}

static plaza_status allocate_ids(plaza_park_scene *scene, const plaza_park *park, uint32_t fixtures,
                                 plaza_error *error) {
    scene->fixtures = plaza_alloc(&scene->allocator, fixtures, sizeof *scene->fixtures);
    scene->platforms = plaza_alloc(&scene->allocator, park->info.platform_count, sizeof *scene->platforms);
    scene->bodies = plaza_alloc(&scene->allocator, park->physics.body_count, sizeof *scene->bodies);
    scene->joints = plaza_alloc(&scene->allocator, park->physics.joint_count, sizeof *scene->joints);
    uint32_t riders = 0;
    for (uint32_t i = 0; i < park->info.fixture_count; i++) riders += is_rider(&park->fixtures[i]);
    scene->riders = plaza_alloc(&scene->allocator, riders, sizeof *scene->riders);
    return scene->fixtures && scene->platforms && scene->bodies && scene->joints && scene->riders
               ? PLAZA_OK
               : PLAZA_OUT_OF_MEMORY(error);
}

plaza_status plaza_park_scene_build(plaza_park_scene *scene, const plaza_park *park, plaza_scene_spare spare,
                                    const plaza_allocator *allocator, plaza_error *error) {
    *scene = (plaza_park_scene){plaza_allocator_copy(allocator), .config = make_config(park, spare)};
    /* The last collider is the ground. */
    uint32_t fixtures = park->info.fixture_count + spare.fixtures;
    uint32_t colliders =
        fixtures + park->physics.body_count + park->info.platform_count + spare.colliders + spare.bodies + 1;
    plaza_status status = allocate_ids(scene, park, fixtures, error);
    if (status == PLAZA_OK) status = plaza_world_create(colliders, allocator, &scene->world, error);
    if (status == PLAZA_OK) {
        status = plaza_dynamics_create(scene->world, &scene->config, allocator, &scene->dynamics, error);
    }
    if (status == PLAZA_OK) status = add_platforms(scene, park, error);
    if (status == PLAZA_OK) status = add_fixtures(scene, park, error);
    if (status == PLAZA_OK) status = add_ground(scene, park, error);
    if (status == PLAZA_OK) plaza_world_optimize(scene->world);
    if (status == PLAZA_OK) status = add_bodies_and_joints(scene, park, error);
    if (status != PLAZA_OK) plaza_park_scene_release(scene);
    return status;
}

void plaza_park_scene_step(plaza_park_scene *scene, int64_t time_us) {
    plaza_dynamics_step(scene->dynamics, time_us);
    for (const plaza_scene_rider *rider = scene->riders; rider < scene->riders + scene->rider_count; rider++) {
        plaza_body_state body;
        bool is_enabled = plaza_body_get(scene->dynamics, scene->bodies[rider->body], &body, sizeof body) &&
                          !(body.flags & PLAZA_BODY_DISABLED);
        plaza_world_set_enabled(scene->world, rider->zone, is_enabled, NULL);
        if (!is_enabled) continue;
        plaza_transform pose = plaza_transform_make(body.position, body.rotation, vec3_splat(1));
        plaza_transform placed = transform_compose(&pose, &rider->within);
        plaza_world_move(scene->world, rider->zone, &placed, NULL);
    }
}

void plaza_park_scene_release(plaza_park_scene *scene) {
    plaza_dynamics_destroy(scene->dynamics);
    plaza_world_destroy(scene->world);
    void *blocks[] = {scene->fixtures, scene->platforms, scene->bodies, scene->joints, scene->riders};
    for (size_t i = 0; i < PLAZA_COUNT(blocks); i++) plaza_free(&scene->allocator, blocks[i]);
    *scene = (plaza_park_scene){0};
}
