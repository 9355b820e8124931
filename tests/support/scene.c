#include "tests/support/scene.h"

plaza_world *world;

void scene_open(uint32_t capacity) {
    scene_close(NULL);
    assert_ok(plaza_world_create(capacity, NULL, &world, NULL));
}

int scene_close(void **state) {
    (void)state;
    plaza_world_destroy(world);
    world = NULL;
    return 0;
}

plaza_shape *box_shape(plaza_vec3 size) {
    plaza_shape *shape = NULL;
    assert_ok(plaza_shape_box(size, NULL, &shape, NULL));
    return shape;
}

plaza_shape *capsule_shape(float radius, float height) {
    plaza_shape *shape = NULL;
    assert_ok(plaza_shape_capsule(radius, height, NULL, &shape, NULL));
    return shape;
}

plaza_shape *terrain_shape(uint32_t cells, float (*height)(float x, float z)) {
    uint32_t side = cells + 1;
    plaza_vec3 *vertices = calloc((size_t)side * side, sizeof *vertices);
    uint32_t *indices = calloc((size_t)6 * side * side, sizeof *indices), *next = indices;
    REQUIRE(vertices && indices);
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t column = i % side, row = i / side;
        vertices[i] = vec3((float)column, height((float)column, (float)row), (float)row);
        if (column == cells || row == cells) continue;
        memcpy(next, (uint32_t[]){i, i + side, i + 1, i + 1, i + side, i + side + 1}, 6 * sizeof *next);
        next += 6;
    }
    plaza_shape *shape = NULL;
    assert_ok(plaza_shape_mesh(vertices, side * side, indices, 2 * cells * cells, NULL, &shape, NULL));
    free(vertices);
    free(indices);
    return shape;
}

plaza_collider_id add_collider(plaza_shape *shape, plaza_collider collider) {
    plaza_collider_id id = 0;
    assert_ok(plaza_world_add(world, shape, &collider, sizeof collider, &id, NULL));
    plaza_shape_release(shape);
    return id;
}

plaza_collider_id add_solid(plaza_shape *shape, plaza_transform transform) {
    return add_collider(shape, (plaza_collider){.transform = transform});
}

plaza_collider_id add_box(plaza_vec3 center, plaza_vec3 size) {
    return add_solid(box_shape(size), plaza_transform_at(center, 0));
}

plaza_collider_id add_group(plaza_vec3 position) {
    plaza_collider_id id = 0;
    plaza_transform transform = plaza_transform_at(position, 0);
    assert_ok(plaza_world_add_group(world, &transform, &id, NULL));
    return id;
}

void move_to(plaza_collider_id id, plaza_vec3 position) {
    plaza_transform transform = plaza_transform_at(position, 0);
    assert_ok(plaza_world_move(world, id, &transform, NULL));
}

plaza_quat turn_about(plaza_vec3 axis, float degrees) {
    float half = degrees * PLAZA_PI / 360;
    axis = vec3_scale(axis, sinf(half));
    return (plaza_quat){axis.x, axis.y, axis.z, cosf(half)};
}

plaza_quat random_rotation(plaza_random *random) {
    plaza_vec3 axis = vec3_unit(random_point(random, 1));
    return turn_about(axis, plaza_random_range(random, 0, 360));
}
