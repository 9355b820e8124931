/* Plaza as an engine for the scenes, through its public headers and with its default settings. */
#include "loadtest/bench/scenes.h"
#include "sim/base/alloc.h"
#include "sim/base/transform.h"

static plaza_status make_shape(const plaza_scene_body *body, plaza_shape **shape) {
    switch (body->shape) {
    case PLAZA_SCENE_BOX: return plaza_shape_box(body->size, NULL, shape, NULL);
    case PLAZA_SCENE_SPHERE: return plaza_shape_sphere(body->size.x / 2, NULL, shape, NULL);
    case PLAZA_SCENE_CAPSULE: return plaza_shape_capsule(body->size.x / 2, body->size.y, NULL, shape, NULL);
    default: return plaza_shape_hull(body->points, PLAZA_SCENE_HULL_POINTS, NULL, shape, NULL);
    }
}

static plaza_status add_body(plaza_own_scene *self, uint32_t index) {
    const plaza_scene_body *body = &self->scene->bodies[index];
    plaza_shape *shape = NULL;
    plaza_status status = make_shape(body, &shape);
    if (status == PLAZA_OK) status = plaza_body_add(self->dynamics, shape, &body->def, &self->ids[index], NULL);
    plaza_shape_release(shape);
    if (status == PLAZA_OK && body->is_car) {
        status = plaza_vehicle_add(self->dynamics, self->ids[index], &self->scene->car, NULL);
    }
    if (status != PLAZA_OK || !body->has_joint) return status;
    plaza_joint_def joint = body->joint;
    joint.bodies[0] = self->ids[body->parent];
    joint.bodies[1] = self->ids[index];
    return plaza_joint_add(self->dynamics, &joint, NULL, NULL);
}

static plaza_status add_floor(plaza_own_scene *self) {
    const plaza_scene *scene = self->scene;
    const plaza_collider floor = {.transform = transform_identity()};
    plaza_shape *mesh = NULL;
    plaza_status status = plaza_shape_mesh(scene->vertices, scene->vertex_count, scene->indices, scene->triangle_count,
                                           NULL, &mesh, NULL);
    if (status == PLAZA_OK) status = plaza_world_add(self->world, mesh, &floor, sizeof floor, NULL, NULL);
    plaza_shape_release(mesh);
    return status;
}

static void destroy(void *context) {
    plaza_own_scene *self = context;
    plaza_dynamics_destroy(self->dynamics);
    plaza_world_destroy(self->world);
    plaza_free(NULL, self->ids);
    plaza_free(NULL, self);
}

static void *create(const plaza_scene *scene) {
    plaza_own_scene *self = plaza_alloc(NULL, 1, sizeof *self);
    if (!self) return NULL;
    *self = (plaza_own_scene){scene, .ids = plaza_alloc(NULL, scene->body_count, sizeof *self->ids)};
    plaza_dynamics_config config;
    plaza_dynamics_config_defaults(&config, sizeof config);
    config.max_bodies = config.max_joints = scene->body_count;
    config.can_sleep = 0;
    plaza_status status =
        self->ids ? plaza_world_create(scene->body_count + 1, NULL, &self->world, NULL) : PLAZA_ERR_MEMORY;
    if (status == PLAZA_OK) status = plaza_dynamics_create(self->world, &config, NULL, &self->dynamics, NULL);
    if (status == PLAZA_OK && scene->triangle_count) status = add_floor(self);
    for (uint32_t i = 0; status == PLAZA_OK && i < scene->body_count; i++) status = add_body(self, i);
    if (status == PLAZA_OK) return self;
    destroy(self);
    return NULL;
}

static void step(void *context, uint32_t number) {
    const plaza_own_scene *self = context;
    for (uint32_t i = 0; self->scene->car.size && i < self->scene->body_count; i++) {
        plaza_vehicle_input input = plaza_scene_input(i, number);
        plaza_vehicle_drive(self->dynamics, self->ids[i], &input, NULL);
    }
    plaza_dynamics_step(self->dynamics, (int64_t)(number + 1) * 1000000 / PLAZA_SCENE_HZ);
}

/* A body that was lost or crushed is nowhere. */
static plaza_bone_pose locate(void *context, uint32_t body) {
    const plaza_own_scene *self = context;
    plaza_body_state state;
    plaza_body_get(self->dynamics, self->ids[body], &state, sizeof state);
    return (plaza_bone_pose){state.flags & PLAZA_BODY_DISABLED ? vec3_splat(NAN) : state.position, state.rotation, 1};
}

const plaza_engine plaza_own_engine = {create, destroy, step, locate};
