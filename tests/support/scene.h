/* A world for a test, and short ways to fill it. There is one world at a time. */
#ifndef PLAZA_SCENE_H
#define PLAZA_SCENE_H

#include <plaza/query.h>

#include "tests/support/checks.h"

#define UPRIGHT ((plaza_quat){0, 0, 0, 1})

extern plaza_world *world;

/* Destroys the previous world. */
void scene_open(uint32_t capacity);
int scene_close(void **state);
#define SCENE_TEST(name) cmocka_unit_test_teardown(name, scene_close)

plaza_shape *box_shape(plaza_vec3 size);
plaza_shape *capsule_shape(float radius, float height);

/* A square of `cells` by `cells` pairs of triangles, each 1 m wide, from the origin toward +X and +Z. */
plaza_shape *terrain_shape(uint32_t cells, float (*height)(float x, float z));

/* These functions take ownership of the shape. */
plaza_collider_id add_collider(plaza_shape *shape, plaza_collider collider);
plaza_collider_id add_solid(plaza_shape *shape, plaza_transform transform);

plaza_collider_id add_box(plaza_vec3 center, plaza_vec3 size);
plaza_collider_id add_group(plaza_vec3 position);
void move_to(plaza_collider_id id, plaza_vec3 position);

plaza_quat turn_about(plaza_vec3 axis, float degrees);
plaza_quat random_rotation(plaza_random *random);

#endif
