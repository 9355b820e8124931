#include "tests/support/bodies.h"

enum { MOST_EVENTS = 4096 };

plaza_dynamics *dynamics;
int64_t now_us;
plaza_body_event events[MOST_EVENTS];
uint32_t event_count;
static int64_t steps;

plaza_dynamics_config default_config(void) {
    plaza_dynamics_config config;
    plaza_dynamics_config_defaults(&config, sizeof config);
    return config;
}

void bodies_open_with(const plaza_dynamics_config *config) {
    plaza_dynamics_destroy(dynamics);
    scene_open(2048);
    assert_ok(plaza_dynamics_create(world, config, NULL, &dynamics, NULL));
    now_us = steps = event_count = 0;
}

void bodies_open(void) {
    bodies_open_with(NULL);
}

plaza_collider_id bodies_open_with_floor(void) {
    bodies_open();
    return add_box(vec3(0, -1, 0), vec3(2000, 2, 2000));
}

int bodies_close(void **state) {
    plaza_dynamics_destroy(dynamics);
    dynamics = NULL;
    return scene_close(state);
}

plaza_body_def body_at(plaza_vec3 position) {
    plaza_body_def def;
    plaza_body_def_defaults(&def, sizeof def);
    def.position = position;
    return def;
}

plaza_joint_def joint_between(uint32_t type, plaza_body_id a, plaza_body_id b, plaza_vec3 anchor, plaza_vec3 axis) {
    plaza_joint_def def;
    plaza_joint_def_defaults(&def, sizeof def, anchor, axis);
    def.type = type;
    def.bodies[0] = a;
    def.bodies[1] = b;
    return def;
}

plaza_shape *sphere_shape(float radius) {
    plaza_shape *shape;
    assert_ok(plaza_shape_sphere(radius, NULL, &shape, NULL));
    return shape;
}

plaza_shape *hull_shape(const plaza_vec3 *points, uint32_t count) {
    plaza_shape *shape;
    assert_ok(plaza_shape_hull(points, count, NULL, &shape, NULL));
    return shape;
}

plaza_shape *rock_shape(plaza_random *random, float radius) {
    plaza_vec3 points[12];
    for (size_t i = 0; i < PLAZA_COUNT(points); i++) points[i] = vec3_scale(vec3_unit(random_point(random, 1)), radius);
    return hull_shape(points, PLAZA_COUNT(points));
}

plaza_shape *dumbbell_shape(void) {
    plaza_shape *shape, *parts[] = {sphere_shape(0.2F), sphere_shape(0.2F), box_shape(vec3(0.6F, 0.1F, 0.1F))};
    const plaza_transform places[] = {plaza_transform_at(vec3(-0.5F, 0, 0), 0), plaza_transform_at(vec3(0.5F, 0, 0), 0),
                                      transform_identity()};
    assert_ok(plaza_shape_compound(parts, places, 3, NULL, &shape, NULL));
    for (int i = 0; i < 3; i++) plaza_shape_release(parts[i]);
    return shape;
}

plaza_body_id add_body(plaza_shape *shape, plaza_body_def def) {
    plaza_body_id id = 0;
    assert_ok(plaza_body_add(dynamics, shape, &def, &id, NULL));
    plaza_shape_release(shape);
    return id;
}

plaza_body_id add_crate(plaza_vec3 position, float side, float mass) {
    plaza_body_def def = body_at(position);
    def.mass = mass;
    return add_body(box_shape(vec3_splat(side)), def);
}

plaza_joint_id add_joint(plaza_joint_def def) {
    plaza_joint_id id = 0;
    assert_ok(plaza_joint_add(dynamics, &def, &id, NULL));
    return id;
}

plaza_body_state body_state(plaza_body_id id) {
    plaza_body_state state;
    REQUIRE(plaza_body_get(dynamics, id, &state, sizeof state));
    return state;
}

plaza_joint_state joint_state(plaza_joint_id id) {
    plaza_joint_state state;
    REQUIRE(plaza_joint_get(dynamics, id, &state, sizeof state));
    return state;
}

void take_step(void) {
    now_us = ++steps * 1000000 / 60;
    plaza_dynamics_step(dynamics, now_us);
    while (plaza_dynamics_poll(dynamics, &events[event_count], sizeof *events)) {
        event_count += event_count + 1 < MOST_EVENTS;
    }
}

void run_for(float seconds) {
    for (long left = lroundf(seconds * 60); left > 0; left--) take_step();
}

uint32_t count_events(uint32_t kind, plaza_body_id body) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < event_count; i++) count += events[i].kind == kind && (!body || events[i].body == body);
    return count;
}

const plaza_body_event *first_event(uint32_t kind) {
    uint32_t i = 0;
    while (i < event_count && events[i].kind != kind) i++;
    REQUIRE(i < event_count);
    return &events[i];
}
