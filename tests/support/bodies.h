/* A dynamics on the scene's world, and short ways to fill and run it. */
#ifndef PLAZA_SUPPORT_BODIES_H
#define PLAZA_SUPPORT_BODIES_H

#include <plaza/dynamics.h>

#include "sim/base/rigid.h"
#include "tests/support/scene.h"

#define GRAVITY 9.81F
#define ORIGIN ((plaza_vec3){0, 0, 0})

extern plaza_dynamics *dynamics;
extern int64_t now_us;

/* The events of all the steps since the opening, as far as they fit. */
extern plaza_body_event events[];
extern uint32_t event_count;

/* Each destroys the previous dynamics and world. The floor's top is at 0. */
void bodies_open(void);
void bodies_open_with(const plaza_dynamics_config *config);
plaza_collider_id bodies_open_with_floor(void);
int bodies_close(void **state);
#define BODY_TEST(name) cmocka_unit_test_teardown(name, bodies_close)

plaza_dynamics_config default_config(void);
plaza_body_def body_at(plaza_vec3 position);
plaza_joint_def joint_between(uint32_t type, plaza_body_id a, plaza_body_id b, plaza_vec3 anchor, plaza_vec3 axis);

plaza_shape *sphere_shape(float radius);
plaza_shape *hull_shape(const plaza_vec3 *points, uint32_t count);

/* The hull of twelve points within `radius`. */
plaza_shape *rock_shape(plaza_random *random, float radius);

/* Two balls of radius 0.2 at X = -0.5 and 0.5, and a bar between them. */
plaza_shape *dumbbell_shape(void);

/* Takes ownership of the shape. */
plaza_body_id add_body(plaza_shape *shape, plaza_body_def def);
plaza_body_id add_crate(plaza_vec3 position, float side, float mass);
plaza_joint_id add_joint(plaza_joint_def def);

plaza_body_state body_state(plaza_body_id id);
plaza_joint_state joint_state(plaza_joint_id id);

void take_step(void);
void run_for(float seconds);

/* Of this kind, and about this body unless it is 0. */
uint32_t count_events(uint32_t kind, plaza_body_id body);
const plaza_body_event *first_event(uint32_t kind);

#endif
