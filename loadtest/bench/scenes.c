#include "loadtest/bench/scenes.h"

#include "sim/base/alloc.h"
#include "sim/base/random.h"
#include "sim/base/rigid.h"
#include "sim/ragdoll/layout.h"

enum {
    PYRAMID_ROWS = 20,
    PYRAMID_CUBES = PYRAMID_ROWS * (PYRAMID_ROWS + 1) / 2,
    PILE_CUBES = 1000,
    BIN_WALLS = 4,
    HEAP = 10
};
#define BIN 15.0F

static plaza_quat any_rotation(plaza_random *random) {
    for (;;) {
        float parts[4];
        for (int i = 0; i < 4; i++) parts[i] = plaza_random_range(random, -1, 1);
        plaza_quat q = {parts[0], parts[1], parts[2], parts[3]};
        if (quat_dot(q, q) <= 1) return quat_unit(q);
    }
}

static plaza_scene_body *add(plaza_scene *scene, plaza_scene_shape shape, plaza_vec3 size, plaza_vec3 position) {
    plaza_scene_body *body = &scene->bodies[scene->body_count++];
    *body = (plaza_scene_body){shape, size, .min = {-scene->reach.x, -INFINITY, -scene->reach.z},
                               .max = {scene->reach.x, INFINITY, scene->reach.z}};
    plaza_body_def_defaults(&body->def, sizeof body->def);
    body->def.position = position;
    return body;
}

/* The place of one of `count` things on a square grid about the origin. */
static plaza_vec3 on_grid(uint32_t index, uint32_t count, float spacing) {
    uint32_t side = (uint32_t)ceilf(sqrtf((float)count)), row = index / side;
    return vec3(((float)(index % side) - (float)(side - 1) / 2) * spacing, 0,
                ((float)row - (float)(side - 1) / 2) * spacing);
}

/* ---- Cubes */

static void add_static(plaza_scene *scene, plaza_vec3 size, plaza_vec3 position) {
    add(scene, PLAZA_SCENE_BOX, size, position)->def.type = PLAZA_BODY_STATIC;
}

static void add_pyramid(plaza_scene *scene, plaza_vec3 foot) {
    for (int row = 0; row < PYRAMID_ROWS; row++) {
        for (int i = 0; i < PYRAMID_ROWS - row; i++) {
            add(scene, PLAZA_SCENE_BOX, vec3_splat(1),
                vec3_add(foot, vec3((float)i - (float)(PYRAMID_ROWS - row - 1) / 2, (float)row + 0.5F, 0)));
        }
    }
}

static void add_bin(plaza_scene *scene, plaza_vec3 foot, uint32_t cubes, plaza_random *random) {
    const float height = 12, out = BIN / 2 + 0.5F;
    for (int side = -1; side <= 1; side += 2) {
        add_static(scene, vec3(1, height, BIN + 2), vec3_add(foot, vec3((float)side * out, height / 2, 0)));
        add_static(scene, vec3(BIN + 2, height, 1), vec3_add(foot, vec3(0, height / 2, (float)side * out)));
    }
    for (uint32_t i = 0, layer = 0; i < cubes; layer = ++i / 64) {
        plaza_vec3 position =
            vec3_add(vec3_add(foot, on_grid(i % 64, 64, 1.8F)), vec3(0, 1.5F + 1.8F * (float)layer, 0));
        plaza_scene_body *cube = add(scene, PLAZA_SCENE_BOX, vec3_splat(1), position);
        cube->def.rotation = any_rotation(random);
        cube->min = vec3(foot.x - BIN / 2, -INFINITY, foot.z - BIN / 2);
        cube->max = vec3(foot.x + BIN / 2, INFINITY, foot.z + BIN / 2);
    }
}

/* More cubes are more bins, each with its pyramid. */
static void make_pile(plaza_scene *scene, uint32_t cubes, uint32_t bins, plaza_random *random) {
    scene->reach = vec3_splat(25 * ceilf(sqrtf((float)bins)) + 25);
    add_static(scene, vec3(2 * scene->reach.x, 2, 2 * scene->reach.z), vec3(0, -1, 0));
    for (uint32_t bin = 0; bin < bins; bin++) {
        plaza_vec3 foot = on_grid(bin, bins, 50);
        if (cubes) {
            add_bin(scene, vec3_add(foot, vec3(-10, 0, 0)), PLAZA_MIN(cubes - bin * PILE_CUBES, PILE_CUBES), random);
        }
        add_pyramid(scene, vec3_add(foot, vec3(11, 0, 0)));
    }
    scene->eye = vec3(-8, 42, 34);
    scene->target = vec3(1, 7, 0);
}

/* ---- The rolling floor. Its rim rises, so that nothing rolls off. */

static float floor_height(const plaza_scene *scene, float x, float z) {
    float rim = fmaxf(fmaxf(fabsf(x) - scene->reach.x, fabsf(z) - scene->reach.z) / scene->cell + 3, 0);
    float waves = plaza_sincos(0.6F * x / scene->cell).sine * plaza_sincos(0.5F * z / scene->cell).cosine;
    return 0.45F * waves + 0.6F * rim * rim;
}

static bool make_floor(plaza_scene *scene, float columns_wanted, float rows_wanted, float cell) {
    uint32_t columns = (uint32_t)ceilf(columns_wanted), rows = (uint32_t)ceilf(rows_wanted);
    scene->cell = cell;
    scene->reach = vec3((float)columns * cell / 2, 0, (float)rows * cell / 2);
    scene->vertices = plaza_alloc(NULL, (size_t)(columns + 1) * (rows + 1), sizeof *scene->vertices);
    scene->indices = plaza_alloc(NULL, (size_t)columns * rows, 6 * sizeof *scene->indices);
    if (!scene->vertices || !scene->indices) return false;
    for (uint32_t row = 0; row <= rows; row++) {
        for (uint32_t column = 0; column <= columns; column++) {
            uint32_t at = scene->vertex_count++, beyond = at + columns + 1;
            float x = (float)column * cell - scene->reach.x, z = (float)row * cell - scene->reach.z;
            scene->vertices[at] = vec3(x, floor_height(scene, x, z), z);
            if (row == rows || column == columns) continue;
            const uint32_t corners[6] = {at, beyond, at + 1, at + 1, beyond, beyond + 1};
            for (uint32_t i = 0; i < 6; i++) scene->indices[3 * scene->triangle_count + i] = corners[i];
            scene->triangle_count += 2;
        }
    }
    return true;
}

int plaza_scene_has_escaped(const plaza_scene *scene, uint32_t body, plaza_vec3 position) {
    const plaza_scene_body *described = &scene->bodies[body];
    if (described->def.type == PLAZA_BODY_STATIC) return 0;
    /* Between its vertices, the mesh may be this far below the surface that it follows. */
    float ground = scene->triangle_count ? floor_height(scene, position.x, position.z) - 0.3F : 0;
    return !aabb_contains((plaza_aabb){described->min, described->max}, position) || position.y < ground;
}

/* Its points are those of an icosahedron, each moved in or out. */
static void make_rock(plaza_scene_body *body, plaza_random *random) {
    for (int i = 0; i < PLAZA_SCENE_HULL_POINTS; i++) {
        float parts[3] = {0};
        parts[i / 4] = i & 1 ? 1 : -1;
        parts[(i / 4 + 1) % 3] = i & 2 ? 1.618F : -1.618F;
        body->points[i] = vec3_scale(vec3_unit(vec3(parts[0], parts[1], parts[2])),
                                     body->size.x * plaza_random_range(random, 0.45F, 0.65F));
    }
}

static void drop_shapes(plaza_scene *scene, uint32_t count, plaza_random *random) {
    for (uint32_t i = 0, layer = (count + 3) / 4; i < count; i++) {
        uint32_t level = i / layer;
        plaza_vec3 position = vec3_add(on_grid(i % layer, layer, 1.5F), vec3(0, 2 + 1.5F * (float)level, 0));
        plaza_scene_shape shape = (plaza_scene_shape)plaza_random_below(random, 4);
        float width = plaza_random_range(random, 0.5F, 0.8F);
        plaza_vec3 size =
            shape == PLAZA_SCENE_CAPSULE ? vec3(0.6F * width, 1.6F * width, 0.6F * width) : vec3_splat(width);
        if (shape == PLAZA_SCENE_BOX) size.y = plaza_random_range(random, 0.4F, 0.8F);
        plaza_scene_body *body = add(scene, shape, size, position);
        body->def.rotation = any_rotation(random);
        if (shape == PLAZA_SCENE_HULL) make_rock(body, random);
    }
    scene->eye = vec3(0, 13, 19);
    scene->target = vec3(0, 0, 1);
}

/* ---- Ragdolls, as <plaza/ragdoll.h> makes them */

static void add_ragdoll(plaza_scene *scene, const plaza_ragdoll_layout *layout, const plaza_bone_pose *place) {
    uint32_t first = scene->body_count;
    for (const plaza_limb_layout *limb = layout->limbs; limb < layout->limbs + PLAZA_LIMBS; limb++) {
        plaza_scene_body *body = add(scene, PLAZA_SCENE_CAPSULE, vec3(2 * limb->radius, limb->height, 2 * limb->radius),
                                     pose_point(place, limb->center));
        body->def.rotation = quat_mul(place->rotation, limb->rotation);
        body->def.mass = limb->mass;
        body->def.inertia = limb->inertia;
        body->has_joint = limb != layout->limbs;
        body->parent = first + limb->parent;
        body->joint = limb->joint;
        for (int side = 0; side < 2; side++) {
            body->joint.anchors[side] = pose_point(place, limb->joint.anchors[side]);
            body->joint.frames[side] = quat_mul(place->rotation, limb->joint.frames[side]);
        }
    }
}

static void drop_ragdolls(plaza_scene *scene, uint32_t count, plaza_random *random) {
    static const plaza_vec3 bones[PLAZA_HUMAN_BONES] = {
        {0, 0, 0},          {0, 0.1F, 0},       {0, 0.28F, 0},       {0, 0.6F, 0},
        {0.19F, 0.46F, 0},  {0.47F, 0.46F, 0},  {-0.19F, 0.46F, 0},  {-0.47F, 0.46F, 0},
        {0.09F, -0.05F, 0}, {0.09F, -0.47F, 0}, {-0.09F, -0.05F, 0}, {-0.09F, -0.47F, 0},
        {0.72F, 0.46F, 0},  {-0.72F, 0.46F, 0}, {0.09F, -0.88F, 0},  {-0.09F, -0.88F, 0}};
    plaza_ragdoll_layout layout;
    plaza_ragdoll_lay_out(bones, 0, &layout, NULL);
    for (uint32_t i = 0; i < count; i++) {
        float tilt = PLAZA_PI / 2 + plaza_random_range(random, -0.2F, 0.2F),
              yaw = plaza_random_range(random, -PLAZA_PI, PLAZA_PI);
        plaza_vec3 position =
            vec3_add(on_grid(i / HEAP, (count + HEAP - 1) / HEAP, 4.5F), vec3(0, 1.5F + 0.7F * (float)(i % HEAP), 0));
        add_ragdoll(
            scene, &layout,
            &(plaza_bone_pose){position, quat_mul(quat_about(vec3(0, 1, 0), yaw), quat_about(vec3(1, 0, 0), tilt)), 1});
    }
    scene->eye = vec3(-3, 4.5F, 7.5F);
    scene->target = vec3(-3, 0.5F, 0);
}

/* ---- Cars */

static void describe_car(plaza_vehicle_def *car) {
    plaza_vehicle_def_defaults(car, sizeof *car);
    for (uint32_t i = 0; i < 4; i++) {
        bool is_front = i < 2;
        car->wheels[i] = (plaza_wheel_def){{i % 2 ? -0.85F : 0.85F, -0.15F, is_front ? 1.35F : -1.35F},
                                           .radius = 0.33F,
                                           .width = 0.2F,
                                           .inertia = 1.2F,
                                           .travel = 0.35F,
                                           .stiffness = 30000,
                                           .damping = 3300,
                                           .grip = 1,
                                           .steers = is_front ? 1 : 0,
                                           .drive = is_front ? 1 : 0,
                                           .brake = 1500};
    }
    for (uint32_t i = 0; i < car->torque_count; i++) {
        car->torque[i] = (plaza_torque_point){1000 + 5000 * (float)i / (float)(car->torque_count - 1), 300};
    }
    car->final_drive = 3.4F;
    car->shift_up_rpm = 4000;
    car->shift_down_rpm = 2000;
    car->max_steer = 0.5F;
    car->cornering = car->drag = 0;
}

static void park_cars(plaza_scene *scene, uint32_t count, plaza_random *random) {
    describe_car(&scene->car);
    for (uint32_t i = 0; i < count; i++) {
        plaza_vec3 position = on_grid(i, count, 16);
        position.y = floor_height(scene, position.x, position.z) + 1.2F;
        plaza_scene_body *body = add(scene, PLAZA_SCENE_BOX, vec3(1.8F, 0.6F, 4), position);
        body->def.rotation = quat_about(vec3(0, 1, 0), plaza_random_range(random, -PLAZA_PI, PLAZA_PI));
        body->def.mass = 1500;
        body->def.center_offset = vec3(0, -0.3F, 0);
        body->is_car = true;
    }
    scene->eye = vec3(0, 18, 40);
    scene->target = vec3(0, 0, 10);
}

plaza_vehicle_input plaza_scene_input(uint32_t body, uint32_t step) {
    return (plaza_vehicle_input){.throttle = 0.5F,
                                 .steer = 0.5F + 0.5F * plaza_sincos((float)body + (float)step / PLAZA_SCENE_HZ).sine};
}

int plaza_scene_init(plaza_scene *scene, plaza_scene_kind kind, uint32_t percent, uint64_t seed) {
    plaza_random random = {seed};
    uint32_t bins = (percent + 99) / 100;
    float side = fmaxf(sqrtf((float)percent / 100), 1);
    *scene = (plaza_scene){.bodies = plaza_alloc(NULL, 1 + (size_t)bins * (PILE_CUBES + PYRAMID_CUBES + BIN_WALLS),
                                                 sizeof *scene->bodies)};
    if (!scene->bodies) return 0;
    if (kind == PLAZA_PILE || kind == PLAZA_PYRAMID) {
        make_pile(scene, kind == PLAZA_PILE ? percent * (PILE_CUBES / 100) : 0, bins, &random);
        return 1;
    }
    if (!(kind == PLAZA_CARS ? make_floor(scene, 80 * side, 80 * side, 3)
                             : make_floor(scene, 40 * side, 25 * side, 1))) {
        return 0;
    }
    if (kind == PLAZA_MESH_FLOOR) drop_shapes(scene, 5 * percent, &random);
    if (kind == PLAZA_RAGDOLLS) drop_ragdolls(scene, percent, &random);
    if (kind == PLAZA_CARS) park_cars(scene, percent, &random);
    return 1;
}

void plaza_scene_release(plaza_scene *scene) {
    plaza_free(NULL, scene->bodies);
    plaza_free(NULL, scene->vertices);
    plaza_free(NULL, scene->indices);
}
