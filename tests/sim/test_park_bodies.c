/* Bodies, materials and joints, from JSON and from glTF, judged by what they do. In the models, the bodies are about
 * the origin and the floor is 10 m below it. */
#include "sim/collision/world.h"
#include "sim/level/level.h"
#include "sim/play/scene.h"
#include "tests/support/levels.h"
#include "tests/support/testing.h"

static plaza_park *park;
static plaza_park_scene scene;
static int64_t steps;

static int unload(void **state) {
    (void)state;
    plaza_park_scene_release(&scene);
    plaza_park_destroy(park);
    park = NULL;
    return 0;
}

static void load(plaza_park *loaded) {
    unload(NULL);
    park = loaded;
    steps = 0;
    assert_ok(plaza_park_scene_build(&scene, park, (plaza_scene_spare){0}, NULL, NULL));
}

static void run(float seconds) {
    for (long i = lroundf(60 * seconds); i > 0; i--) plaza_park_scene_step(&scene, ++steps * 1000000 / 60);
}

static plaza_body_state body(uint32_t index) {
    plaza_body_state state;
    REQUIRE(index < park->physics.body_count &&
            plaza_body_get(scene.dynamics, scene.bodies[index], &state, sizeof state));
    return state;
}

static plaza_joint_state joint(uint32_t index) {
    plaza_joint_state state;
    REQUIRE(index < park->physics.joint_count &&
            plaza_joint_get(scene.dynamics, scene.joints[index], &state, sizeof state));
    return state;
}

/* As snprintf. A result lasts for the next fifteen calls. */
PLAZA_PRINTF(1) static const char *text(const char *format, ...) {
    static char texts[16][4096];
    static int next;
    char *result = texts[next++ % 16];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result, sizeof *texts, format, arguments);
    va_end(arguments);
    return result;
}

/* ---- JSON */

#define BOB "{'name': 'Bob', 'center': [1, 5, 0], 'size': [0.2, 0.2, 0.2], 'mass': 2, 'linear_damping': 2}"

static void hang_bob(const char *keys, float seconds) {
    load(park_with(text("'bodies': [" BOB "], 'joints': [{'body': 'Bob', %s}]", keys)));
    run(seconds);
}

TEST(a_body_falls_onto_the_ground_and_is_a_solid_at_rest_to_the_park) {
    load(park_with("'bodies': [{'name': 'Crate', 'center': [5, 3, 0], 'size': [1, 1, 2], 'density': 100},"
                   "{'shape': 'capsule', 'center': [9, 3, 0], 'radius': 0.2, 'height': 1, 'roll_degrees': 90},"
                   "{'center': [13, 3, 0], 'size': [1, 1, 1], 'asleep': true},"
                   "{'center': [17, 3, 0], 'size': [1, 1, 1], 'type': 'kinematic', 'velocity': [0, 1, 0]}]"));
    run(3);
    assert_at(body(0).position, vec3(5, 0.5F, 0), 0.02);
    assert_near(body(0).mass, 200, 0.01);
    assert_at(body(1).position, vec3(9, 0.2F, 0), 0.02);
    assert_at(body(2).position, vec3(13, 3, 0), 0.001);
    assert_at(body(3).position, vec3(17, 6, 0), 0.01);
    assert_false(plaza_park_has_room(park, vec3(5, 2, 0)));
    assert_int_equal(scene.fixtures[fixture_named(park, "Crate")], 0);
}

TEST(a_venues_bodies_and_joints_are_written_in_its_frame_and_may_share_names_with_another) {
    const char *contents =
        "'bodies': [{'name': 'B', 'center': [0, 5, 2], 'center_of_mass': [0, 0, 1], 'gravity_scale': 0,"
        "'velocity': [0, 0, 1], 'shapes': [{'size': [1, 1, 1]}, {'center': [0, 1, 0], 'size': [1, 1, 1]}]}],"
        "'joints': [{'type': 'slider', 'body': 'B', 'axis': [0, 0, 1], 'limits': [0, 0.5]}]";
    load(park_with(text("'venues': [{'name': 'V', 'position': [10, 0, 0], 'yaw_degrees': 90, %s},"
                        "{'name': 'W', 'position': [20, 0, 0], %s}]",
                        contents, contents)));
    assert_at(body(0).center, vec3(13, 5, 0), 0.001);
    assert_near(body(0).mass, 1000, 0.1);
    run(0.25F);
    assert_at(body(0).position, vec3(12.25F, 5, 0), 0.01);
    assert_at(body(1).position, vec3(20, 5, 2.25F), 0.01);
}

TEST(materials_decide_how_far_things_slide_bounce_and_roll) {
    load(park_with("'materials': [{'name': 'Ice', 'friction': 0}, {'name': 'Rubber', 'restitution': 0.9},"
                   "{'name': 'Grass', 'rolling_resistance': 0.3}], 'ground_material': 'Grass',"
                   "'solids': [{'center': [20, 0.5, 0], 'size': [20, 1, 4], 'material': 'Ice'}], 'bodies': ["
                   "{'center': [12, 1.5, 0], 'size': [1, 1, 1], 'velocity': [3, 0, 0]},"
                   "{'center': [12, 0.5, 9], 'size': [1, 1, 1], 'velocity': [3, 0, 0]},"
                   "{'shape': 'sphere', 'center': [0, 5.5, 9], 'radius': 0.5, 'material': 'Rubber'},"
                   "{'shape': 'sphere', 'center': [0, 0.5, 19], 'radius': 0.5, 'velocity': [1, 0, 0], 'spin_degrees': "
                   "[0, 0, -115]}]"));
    assert_near(body(3).spin.z, -2, 0.01);
    run(1.9F);
    assert_near(body(0).velocity.x, 3, 0.01);
    assert_near(body(1).position.x, 12 + 9 / (2 * 0.6 * 9.81), 0.1);
    assert_near(body(2).position.y, 0.5 + 5 * 0.81, 0.4);
    assert_near(body(3).velocity.x, 0, 0.01);
}

TEST(a_floor_that_is_level_with_the_ground_keeps_its_material) {
    load(park_with("'materials': [{'name': 'Ice', 'friction': 0}], 'solids': [{'center': [20, -0.5, 0], 'size': [20, "
                   "1, 4], 'material': 'Ice'}],"
                   "'bodies': [{'center': [12, 0.5, 0], 'size': [1, 1, 1], 'velocity': [3, 0, 0]}]"));
    assert_near(park->info.min.y, 0, 0);
    run(1);
    assert_near(body(0).velocity.x, 3, 0.01);
}

TEST(a_platform_carries_a_body) {
    load(park_with(
        "'platforms': [{'name': 'Lift', 'position': [9, 1, 0], 'solids': [{'center': [0, 0, 0], 'size': [4, 1, 4]}],"
        "'path': [{'time_s': 0}, {'time_s': 2, 'offset': [0, 2, 0], 'ease': true}, {'time_s': 4, 'ease': true}]}],"
        "'bodies': [{'center': [9, 2, 0], 'size': [1, 1, 1]}]"));
    run(2);
    assert_at(body(0).position, vec3(9, 4, 0), 0.03);
}

TEST(each_type_of_json_joint_holds_its_body) {
    static const struct {
        const char *keys;
        plaza_vec3 rest;
    } cases[] = {
        {"'type': 'fixed'", {1, 5, 0}},
        {"'type': 'ball', 'anchor': [0, 5, 0]", {0, 4, 0}},
        {"'type': 'ball', 'anchor': [0, 5, 0], 'axis': [1, 0, 0], 'swing_degrees': 30", {0.866F, 4.5F, 0}},
        {"'type': 'hinge', 'anchor': [0, 5, 0], 'axis': [0, 1, 0]", {1, 5, 0}},
        {"'type': 'hinge', 'anchor': [0, 5, 0], 'axis': [0, 0, 1], 'limits_degrees': [-30, 60]", {0.866F, 4.5F, 0}},
        {"'type': 'hinge', 'anchor': [0, 5, 0], 'axis': [0, 1, 0], 'spring': {'stiffness': 50, 'damping': 10, "
         "'target_degrees': 90}",
         {0, 5, -1}},
        {"'type': 'hinge', 'anchor': [0, 5, 0], 'axis': [0, 1, 0], 'motor': {'speed_degrees': 11.25, 'max_torque': 99}",
         {0, 5, -1}},
        {"'type': 'slider', 'axis': [0, 2, 0], 'limits': [-2, 1]", {1, 3, 0}},
        {"'type': 'slider', 'axis': [0, 1, 0], 'motor': {'speed': 0.25, 'max_force': 99}", {1, 7, 0}},
        {"'type': 'distance', 'to_anchor': [0, 5, 0]", {0, 4, 0}},
        {"'type': 'distance', 'to_anchor': [1, 6, 0], 'limits': [0, 3]", {1, 3, 0}},
        {"'type': 'distance', 'to_anchor': [1, 6, 0], 'spring': {'stiffness': 19.62}", {1, 4, 0}},
        {"'type': 'fixed', 'break_force': 10", {1, 0.1F, 0}},
        {"'type': 'fixed', 'anchor': [0, 5, 0], 'break_torque': 10", {1, 0.1F, 0}}};
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        bool breaks = strstr(cases[i].keys, "break") != NULL;
        hang_bob(cases[i].keys, breaks ? 1.5F : 8);
        if (vec3_distance(body(0).position, cases[i].rest) > 0.1F) {
            fail_msg("%s: at %g %g %g", cases[i].keys, body(0).position.x, body(0).position.y, body(0).position.z);
        }
        assert_int_equal(joint(0).broken, breaks);
    }
}

TEST(joined_bodies_collide_only_if_their_joint_says_so) {
    for (int collides = 0; collides < 2; collides++) {
        load(park_with(
            text("'bodies': [" BOB ", {'name': 'Base', 'type': 'kinematic', 'center': [1, 4, 0], 'size': [1, 1, 1]}],"
                 "'joints': [{'type': 'slider', 'body': 'Bob', 'to': 'Base', 'axis': [0, 1, 0], 'collides': %s}]",
                 collides ? "true" : "false")));
        run(3);
        assert_near(body(0).position.y, collides ? 4.6 : 0.1, 0.02);
    }
}

TEST(a_bad_body_material_or_joint_is_refused_with_its_place_and_cause) {
#define BODY(keys) "'bodies': [{'center': [5, 5, 5], " keys "}]"
#define CUBE(keys) BODY("'size': [1, 1, 1], " keys)
#define JOINT(keys) "'bodies': [" BOB "], 'joints': [{" keys "}]"
    static const char *const cases[][2] = {
        {CUBE("'mass': 0"), "bodies[0].mass: must be from"},
        {CUBE("'mass': 1, 'density': 1"), "bodies[0].density: a body has a mass or a density"},
        {CUBE("'mas': 1"), "bodies[0].mas: unknown key; did you mean \"mass\"?"},
        {CUBE("'type': 'static'"), "bodies[0].type: must be dynamic or kinematic"},
        {CUBE("'type': 'kinematic', 'mass': 1"), "bodies[0].mass: only a dynamic body"},
        {CUBE("'asleep': true, 'velocity': [1, 0, 0]"), "bodies[0]: a body that is asleep"},
        {CUBE("'material': 'Icy'") ", 'materials': [{'name': 'Ice'}]",
         "bodies[0].material: no material is named \"Icy\"; did you mean \"Ice\"?"},
        {BODY("'shapes': []"), "bodies[0].shapes: a body needs at least one shape"},
        {"'venues': [{'name': 'V', 'position': [0, 0, 0], " BODY(
             "'shape': 'hull', 'points': [[0, 0, 0], [1, 0, 0], [0, 0, 1]]") "}]",
         "venues[0].bodies[0]: a flat hull has no volume"},
        {CUBE("'name': 'C'") ", 'platforms': [{'name': 'P', 'position': [0, 0, 0], 'carries': ['C'], 'path': "
                             "[{'time_s': 0}, {'time_s': 1}]}]",
         "bodies[0]: it is a part of platforms[0]"},
        {"'materials': [{'name': 'A'}, {'name': 'A'}]", "materials[1].name: materials[0] is named \"A\" too"},
        {"'materials': [{'name': 'A', 'restitution': 2}]", "materials[0].restitution: must be from 0 to 1"},
        {"'zones': [{'name': 'Z', 'center': [0, 0, 0], 'size': [1, 1, 1], 'material': 'A'}]",
         "zones[0].material: unknown key"},
        {JOINT("'type': 'fixed', 'body': 'Rob'"), "joints[0].body: no body is named \"Rob\"; did you mean \"Bob\"?"},
        {JOINT("'type': 'fixed', 'body': 'Bob', 'to': 'Bob'"), "joints[0]: a joint needs two different bodies"},
        {JOINT("'type': 'weld', 'body': 'Bob'"), "joints[0].type: must be fixed, ball"},
        {JOINT("'tipe': 'fixed', 'body': 'Bob'"), "did you mean \"type\"?"},
        {JOINT("'type': 'hinge', 'body': 'Bob', 'axis': [0, 1, 0]"), "joints[0]: the key \"anchor\" is missing"},
        {JOINT("'type': 'distance', 'body': 'Bob'"), "joints[0]: the key \"to_anchor\" is missing"},
        {JOINT("'type': 'slider', 'body': 'Bob', 'axis': [0, 0, 0]"), "joints[0].axis: must have a direction"},
        {JOINT("'type': 'slider', 'body': 'Bob', 'axis': [0, 1, 0], 'limits': [1, 0]"),
         "joints[0].limits: the lower limit comes first"},
        {JOINT("'type': 'slider', 'body': 'Bob', 'axis': [0, 1, 0], 'spring': {}"),
         "joints[0].spring: needs a stiffness"},
        {"'bodies': [" BOB ", " BOB "], 'joints': [{'type': 'fixed', 'body': 'Bob'}]",
         "joints[0].body: several bodies are named"}};
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        const char *whole = json(text("{'name': 'P', 'boundary': {'min': [-9, 0, -9], 'max': [9, 9, 9]}, 'spawns': "
                                      "[{'position': [0, 0, 0]}], %s}",
                                      cases[i][0]));
        plaza_park *refused = NULL;
        plaza_error error = {0};
        plaza_park_from_json(NULL, whole, strlen(whole), NULL, &refused, &error);
        assert_contains(error.message, cases[i][1]);
        assert_status(error.status, PLAZA_ERR_CONFIG);
    }
}

TEST(a_reload_with_other_bodies_needs_a_restart) {
    plaza_level level = {0};
    plaza_park *running = park_with("'bodies': [" BOB "]");
    plaza_park *next = park_with("'bodies': [{'center': [7, 3, 0], 'size': [1, 1, 1]}, " BOB
                                 "], 'joints': [{'type': 'fixed', 'body': 'Bob'}]");
    plaza_diff_summary summary = {0};
    assert_ok(plaza_level_init(&level, running, NULL));
    plaza_park *same = park_with("'solids': [{'center': [7, 3, 0], 'size': [1, 1, 1]}], 'bodies': [" BOB "]");
    plaza_error error;
    assert_status(revise_level(&level, next, &summary, &error), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "bodies, joints or materials needs a restart");
    assert_ok(revise_level(&level, same, &summary, NULL));
    REQUIRE(summary.added == 1 && summary.changed + summary.removed == 0);
    plaza_park_destroy(same);
    plaza_park_destroy(next);
    plaza_level_release(&level);
    plaza_park_destroy(running);
}

/* ---- glTF */

#define KHR "KHR_physics_rigid_bodies"
#define SHAPES                                                                                                         \
    "{'shapes': [{'type': 'box', 'box': {'size': [0.2, 0.2, 0.2]}}, {'type': 'box', 'box': {'size': [40, 1, 40]}}]}"
#define SMALL_BOX "'collider': {'geometry': {'shape': 0}}"

/* The floor is added after the nodes. Mesh 0 is a tetrahedron with three edges of 1 m along the axes, and mesh 1 is
 * one of its faces. */
static const char *model(const char *nodes, const char *extensions) {
    static const float corners[6][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}, {1, 0, 0}};
    return scratch_glb(
        "model.glb",
        text("{'asset': {'version': '2.0'}, 'nodes': [%s, {'translation': [0, -10.5, 0], 'extensions': {'" KHR
             "': {'collider': {'geometry': {'shape': 1}}}}}],"
             "'buffers': [{'byteLength': 72}], 'bufferViews': [{'buffer': 0, 'byteLength': 72}],"
             "'accessors': [{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 6}, {'bufferView': 0, "
             "'componentType': 5126, 'type': 'VEC3', 'count': 3}],"
             "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'mode': 5}]}, {'primitives': [{'attributes': "
             "{'POSITION': 1}}]}],"
             "'extensions': {'KHR_implicit_shapes': " SHAPES ", 'OMI_physics_shape': " SHAPES "%s%s}}",
             nodes, *extensions ? ", " : "", extensions),
        corners, sizeof corners);
}

static const char *node(const char *keys, const char *extension, const char *markup) {
    return text("{%s%s'extensions': {'%s': {%s}}}", keys, *keys ? ", " : "", extension, markup);
}

/* Places the last model in a JSON park. */
static void place(const char *instances) {
    load(park_file(scratch_text("park.json", json(text("{'name': 'P', 'spawns': [{'position': [15, 30, 15]}], "
                                                       "'boundary': {'min': [-99, -50, -99], 'max': [99, 50, 99]}, %s}",
                                                       instances)))));
}

TEST(a_khr_motion_is_in_its_nodes_space_and_gathers_the_colliders_below) {
    load(park_file(model(text("%s, %s, %s",
                              node("'rotation': [0, 0.7071068, 0, 0.7071068], 'scale': [2, 2, 2], 'children': [1]", KHR,
                                   SMALL_BOX ", 'motion': {'mass': 3, 'centerOfMass': [0, 0, 1], 'linearVelocity': [0, "
                                             "0, 1], 'angularVelocity': [1, 0, 0], 'gravityFactor': 0}"),
                              node("'translation': [0, 1, 0], 'children': [2]", KHR, SMALL_BOX),
                              node("'translation': [0, 1, 0]", KHR, SMALL_BOX ", 'motion': {'isKinematic': true}")),
                         "")));
    assert_at(body(0).center, vec3(2, 0, 0), 0.001);
    assert_at(body(0).spin, vec3(0, 0, -1), 0.001);
    assert_near(body(0).mass, 3, 0.001);
    assert_int_equal(park->physics.part_count, 3);
    run(0.2F);
    assert_at(body(0).center, vec3(2.2F, 0, 0), 0.01);
    assert_at(body(1).position, vec3(0, 4, 0), 0.001);
}

/* The spin about Z after a knock that would give 1 radian a second to an inertia of 1. */
static float spin_after_knock(void) {
    plaza_vec3 point = vec3_add(body(0).center, vec3(1, 0, 0));
    assert_ok(plaza_body_apply_impulse(scene.dynamics, scene.bodies[0], vec3(0, 1, 0), &point, NULL));
    return body(0).spin.z;
}

TEST(zero_is_infinite_to_khr_and_automatic_to_omi) {
    load(park_file(model(node("", KHR, SMALL_BOX ", 'motion': {'inertiaDiagonal': [1, 1, 0]}"), "")));
    assert_near(spin_after_knock(), 0, 1e-6);
    load(park_file(model(node("", KHR,
                              SMALL_BOX ", 'motion': {'mass': 0, 'inertiaDiagonal': [4, 1, 0], 'inertiaOrientation': "
                                        "[0, 0.7071068, 0, 0.7071068]}"),
                         "")));
    assert_near(spin_after_knock(), 0.25, 1e-4);
    run(1);
    assert_at(body(0).position, vec3(0, 0, 0), 0.001);
    load(park_file(model(node("", KHR, SMALL_BOX ", 'motion': {'mass': 0}"), "")));
    assert_int_equal(body(0).type, PLAZA_BODY_KINEMATIC);
    load(park_file(model(
        node("", "OMI_physics_body",
             "'collider': {'shape': 0}, 'motion': {'type': 'dynamic', 'mass': 150, 'inertiaDiagonal': [0, 0, 0]}"),
        "")));
    assert_near(spin_after_knock(), 1, 1e-3);
}

TEST(drafts_and_godots_suffix_make_bodies_too) {
    load(park_file(model(
        "{'extensions': {'OMI_physics_body': {'type': 'rigid', 'mass': 4}, 'OMI_physics_shape': {'shape': 0}}},"
        "{'translation': [3, 0, 0], 'extensions': {'MSFT_rigid_bodies': {'rigidBody': {'mass': 5}, 'collider': 0}}},"
        "{'translation': [6, 0, 0], 'name': 'Rock-rigid', 'mesh': 0},"
        "{'translation': [9, 0, 0], 'extensions': {'OMI_physics_body': {'type': 'static'}, 'OMI_physics_shape': "
        "{'shape': 0}}}",
        "")));
    assert_int_equal(park->physics.body_count, 3);
    run(3);
    const float masses[] = {4, 5, 1};
    for (uint32_t i = 0; i < 3; i++) {
        assert_near(body(i).mass, masses[i], 0.001);
        assert_near(body(i).position.y, -10, 0.12);
    }
}

TEST(a_dynamic_mesh_is_its_hull_in_every_instance_and_stays_a_mesh_at_rest) {
    model(node("'name': 'Rock', 'translation': [1, 0, 0], 'mesh': 0", KHR,
               "'collider': {'geometry': {'node': 0}}, 'motion': {'linearVelocity': [1, 0, 2], 'angularVelocity': [0, "
               "1, 0]}"),
          "");
    place("'models': [{'file': 'model.glb', 'name': 'A'}, {'file': 'model.glb', 'name': 'B', 'position': [50, 0, 0], "
          "'scale': [-2, 2, 2]}],"
          "'joints': [{'type': 'fixed', 'body': 'B/Rock'}]");
    assert_int_equal(park->shapes[park->fixtures[fixture_named(park, "A/Rock")].spec.shape].shape->kind, PLAZA_MESH);
    assert_near(body(0).mass, 500.0 / 6, 0.01);
    assert_near(body(1).mass, 8 * 500.0 / 6, 0.1);
    assert_at(body(1).center, vec3(47.5F, 0.5F, 0.5F), 0.001);
    assert_at(body(1).velocity, vec3(-1, 0, 2), 0.001);
    assert_at(body(1).spin, vec3(0, -1, 0), 0.001);
    run(0.5F);
    assert_at(body(1).center, vec3(47.5F, 0.5F, 0.5F), 0.02);
}

TEST(a_mesh_in_several_pieces_has_one_hull) {
    enum { TRIANGLES = 3000 };
    static plaza_vec3 corners[TRIANGLES][3]; /* Each lies at one end of a box, so no piece has a volume by itself. */
    for (int i = 0; i < TRIANGLES; i++) {
        float x = i % 2 ? 4.0F : 0.0F, corner = i % 4 < 2 ? 0.0F : 1.0F;
        corners[i][0] = vec3(x, corner, corner);
        corners[i][1] = vec3(x, 1, 0);
        corners[i][2] = vec3(x, 0, 1);
    }
    for (int kinematic = 0; kinematic < 2; kinematic++) {
        scratch_glb(
            "model.glb",
            text("{'asset': {'version': '2.0'}, 'nodes': [%s], 'buffers': [{'byteLength': 108000}],"
                 "'bufferViews': [{'buffer': 0, 'byteLength': 108000}], 'meshes': [{'primitives': [{'attributes': "
                 "{'POSITION': 0}}]}],"
                 "'accessors': [{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 9000}]}",
                 node("'mesh': 0", KHR,
                      kinematic ? "'motion': {'isKinematic': true, 'linearVelocity': [0, 1, 0]}" : "'motion': {}")),
            corners, sizeof corners);
        place("'models': [{'file': 'model.glb'}], 'bodies': [{'center': [2, 2, 0.5], 'size': [5, 1, 1]}]");
        assert_between(park->physics.part_count, 4, 99);
        assert_near(body(0).mass, kinematic ? 0 : 4 * 500, 0.1);
        run(1);
        if (kinematic) assert_near(body(1).position.y, 2.5, 0.05);
    }
}

TEST(materials_and_filters_come_from_both_extensions) {
    const char *lists = "{'physicsMaterials': [{'dynamicFriction': 0, 'restitution': 0.9}], 'collisionFilters': ["
                        "{'collisionSystems': ['net']}, {'collisionSystems': ['fish'], 'notCollideWithSystems': "
                        "['net']}, {'collisionSystems': ['crab'], 'collideWithSystems': ['net']}]}";
    for (int omi = 0; omi < 2; omi++) {
        const char *name = omi ? "OMI_physics_body" : KHR;
        load(park_file(model(text("%s, %s, %s, %s",
                                  node("'translation': [0, -1, 0], 'scale': [30, 1, 30]", name,
                                       "'collider': {'shape': 0, 'collisionFilter': 0}"),
                                  node("'translation': [1, 0, 0]", name,
                                       "'motion': {'type': 'dynamic'}, 'collider': {'shape': 0, 'collisionFilter': 1}"),
                                  node("'translation': [2, 0, 0]", name,
                                       "'motion': {'type': 'dynamic'}, 'collider': {'shape': 0, 'collisionFilter': 2}"),
                                  node("'translation': [9, -5, 0]", name,
                                       "'motion': {'type': 'dynamic', 'linearVelocity': [1, 0, 0]}, 'collider': "
                                       "{'shape': 0, 'physicsMaterial': 0}")),
                             text("'%s': %s", name, lists))));
        run(1.9F);
        assert_near(body(0).position.y, -9.9, 0.05);
        assert_near(body(1).position.y, -0.8, 0.02);
        assert_between(body(2).position.y, -8, -5);
        assert_near(body(2).velocity.x, 1, 0.01);
    }
}

/* A box of the first material that meets a floor of the second with this velocity. */
static plaza_vec3 velocity_after_meeting(const char *extension, const char *materials, const char *velocity) {
    load(park_file(model(
        text("%s, %s", node("'translation': [0, -0.6, 0]", extension, "'collider': {'shape': 1, 'physicsMaterial': 1}"),
             node("", extension,
                  text("'motion': {'type': 'dynamic', 'linearVelocity': %s}, 'collider': {'shape': 0, "
                       "'physicsMaterial': 0}",
                       velocity))),
        text("'%s': {'physicsMaterials': [%s]}", extension, materials))));
    run(0.2F);
    return body(0).velocity;
}

TEST(of_two_combine_modes_the_one_that_khr_lists_first_decides) {
    static const char *const modes[] = {"average", "minimum", "MAXIMUM", "multiply", NULL};
    static const float frictions[] = {0.5F, 0.2F, 0.8F, 0.16F, 0.4F}, restitutions[] = {0.5F, 0.2F, 0.8F, 0.16F, 0.8F};
    for (int i = 0; i < 2 * 2 * 25; i++) {
        int own = i % 5, theirs = i / 5 % 5, bounces = i / 25 % 2;
        const char *value = bounces ? "restitution" : "dynamicFriction", *key = bounces ? "restitution" : "friction";
        const char *materials =
            text("{'%s': 0.2%s}, {'%s': 0.8%s}", value, modes[own] ? text(", '%sCombine': '%s'", key, modes[own]) : "",
                 value, modes[theirs] ? text(", '%sCombine': '%s'", key, modes[theirs]) : "");
        plaza_vec3 after =
            velocity_after_meeting(i < 50 ? KHR : "OMI_physics_body", materials, bounces ? "[0, -20, 0]" : "[3, 0, 0]");
        if (bounces) {
            assert_near((after.y + 0.19 * 9.81) / 20, restitutions[PLAZA_MIN(own, theirs)], 0.01);
        } else {
            assert_near((3 - after.x) / (0.2 * 9.81), frictions[PLAZA_MIN(own, theirs)], 0.01);
        }
    }
    velocity_after_meeting(KHR, "{'frictionCombine': 'median'}, {}", "[0, 0, 0]");
    assert_contains(park->notes.text, "malformed or past a limit: 1 (nodes[1])");
}

#define SMALL_TRIGGER "'trigger': {'shape': 0}"

static const plaza_slot *zone(const char *name) {
    const plaza_slot *slot = plaza_world_find(scene.world, scene.fixtures[fixture_named(park, name)]);
    REQUIRE(slot && slot->collider.flags & PLAZA_COLLIDER_TRIGGER);
    return slot;
}

static plaza_vec3 middle_of(const char *name) {
    return aabb_center(plaza_shape_bounds(zone(name)->shape, &zone(name)->collider.transform));
}

TEST(a_trigger_moves_and_turns_with_its_body_and_is_lost_with_it) {
    for (int i = 0; i < 4; i++) {
        const char *name = i % 2 ? "OMI_physics_body" : KHR;
        model(text("%s, %s, %s", node("'name': 'Ghost'", name, "'motion': {'type': 'dynamic'}, " SMALL_TRIGGER),
                   node("'translation': [0, 0, 30], 'rotation': [0, 1, 0, 0], 'children': [2]", name,
                        text("'collider': {'shape': 0}, 'motion': {'linearVelocity': [0, -20, 0], "
                             "'angularVelocity': [0, 1, 0], 'isKinematic': %s, 'type': '%s'}",
                             i < 2 ? "false" : "true", i < 2 ? "dynamic" : "kinematic")),
                   node("'name': 'Aura', 'translation': [1, 0, 0]", name, SMALL_TRIGGER)),
              "");
        place("'models': [{'file': 'model.glb', 'position': [5, 0, 0], 'scale': [-2, 2, 2]}]");
        assert_contains(park->notes.text, "Skipped   the motion of Ghost: it has no collider");
        plaza_vec3 arm = quat_rotate(quat_inverse(body(0).rotation), vec3_sub(middle_of("Aura"), body(0).position));
        assert_at(middle_of("Aura"), vec3(7, 0, 60), 0.001);
        run(1);
        assert_between(body(0).position.y, -26, -19);
        assert_at(middle_of("Aura"), vec3_add(body(0).position, quat_rotate(body(0).rotation, arm)), 0.001);
        assert_at(middle_of("Ghost"), vec3(5, 0, 0), 0.001);
        assert_true(plaza_world_is_enabled(scene.world, zone("Aura")));
        assert_ok(plaza_body_teleport(scene.dynamics, scene.bodies[0], vec3(0, -99.9F, 0), quat_identity(), NULL));
        run(0.1F);
        assert_false(plaza_world_is_enabled(scene.world, zone("Aura")));
    }
}

TEST(a_compound_trigger_is_split_where_its_pieces_are_on_different_bodies) {
    const char *rising = SMALL_BOX ", 'motion': {'isKinematic': true, 'linearVelocity': [0, 1, 0]}, ";
    load(park_file(model(
        text("%s, %s, %s, %s",
             node("'name': 'Whole', 'children': [1, 2, 3]", KHR, text("%s'trigger': {'nodes': [1, 2, 3]}", rising)),
             node("'translation': [1, 0, 0]", KHR, SMALL_TRIGGER), node("'translation': [3, 0, 0]", KHR, SMALL_TRIGGER),
             node("'name': 'Loose', 'translation': [9, 0, 0]", KHR,
                  SMALL_BOX ", 'motion': {'isKinematic': true}, " SMALL_TRIGGER)),
        "")));
    assert_contains(park->notes.text, "on another body than the rest, each by itself: 1 (Loose)");
    run(1);
    plaza_vec3 middles[2] = {0};
    for (uint32_t i = 0, count = 0; i < park->info.fixture_count; i++) {
        const plaza_slot *slot = plaza_world_find(scene.world, scene.fixtures[i]);
        if (park->fixtures[i].spec.kind != PLAZA_FIXTURE_ZONE) continue;
        REQUIRE(slot && count < 2);
        middles[count++] = aabb_center(plaza_shape_bounds(slot->shape, &slot->collider.transform));
    }
    assert_at(middles[0], vec3(9, 0, 0), 0.001);
    assert_at(middles[1], vec3(2, 1, 0), 0.001);
}

#define LOCK(kind, axes) "{'" kind "Axes': " axes ", 'min': 0, 'max': 0}"
#define PINNED LOCK("linear", "[0, 1, 2]")
#define HINGED(more) "'limits': [" PINNED ", " LOCK("angular", "[0, 1]") more "]"
#define STOPPED HINGED(", {'angularAxes': [2], 'min': -0.5236, 'max': 1}")
#define SLIDING                                                                                                        \
    "'limits': [" LOCK("linear", "[0, 2]") ", " LOCK("angular",                                                        \
                                                     "[0, 1, 2]") ", {'linearAxes': [1], 'min': -2, 'max': 1}]"

/* A body at [1, 0, 0], joined to the world at the origin. */
static const char *jointed(const char *settings, bool omi) {
    const char *name = omi ? "OMI_physics_joint" : KHR, *link = "'connectedNode': 2, 'joint': 0";
    return model(text("%s, %s, {'translation': [-1, 0, 0]}",
                      node("'name': 'Pivot'", name, omi ? link : text("'joint': {%s}", link)),
                      node("'translation': [1, 0, 0], 'children': [2]", omi ? "OMI_physics_body" : KHR,
                           "'collider': {'shape': 0}, 'motion': {'type': 'dynamic', 'mass': 2}")),
                 text("'%s': {'physicsJoints': [{%s}]}", name, settings));
}

/* Stops the bodies again and again, so that they creep to where they would come to rest. */
static void creep(void) {
    for (int i = 0; i < 60; i++) {
        run(0.2F);
        for (uint32_t k = 0; k < park->physics.body_count; k++) {
            plaza_body_set_velocity(scene.dynamics, scene.bodies[k], vec3(0, 0, 0), vec3(0, 0, 0), NULL);
        }
    }
}

TEST(limits_and_drives_become_the_nearest_joint) {
    static const struct {
        const char *settings;
        plaza_park_joint_type type;
        plaza_vec3 rest;
    } cases[] = {
        {"'limits': [" PINNED ", " LOCK("angular", "[0, 1, 2]") "]", PLAZA_PARK_FIXED, {1, 0, 0}},
        {"'limits': [" PINNED "]", PLAZA_PARK_BALL, {0, -1, 0}},
        {"'limits': [" PINNED ", {'angularAxes': [1, 2], 'max': 0.5236}]", PLAZA_PARK_BALL, {0.866F, -0.5F, 0}},
        {HINGED(""), PLAZA_PARK_HINGE, {0, -1, 0}},
        {STOPPED, PLAZA_PARK_HINGE, {0.866F, -0.5F, 0}},
        {HINGED("") ", 'drives': [{'type': 'angular', 'mode': 'force', 'axis': 2, 'positionTarget': 1.5708, "
                    "'stiffness': 200, 'damping': 30}]",
         PLAZA_PARK_HINGE,
         {0, 1, 0}},
        /* The spring balances gravity at 30 degrees. */
        {HINGED("") ", 'drives': [{'type': 'angular', 'mode': 'acceleration', 'axis': 2, 'stiffness': 16.12}]",
         PLAZA_PARK_HINGE,
         {0.866F, -0.5F, 0}},
        {SLIDING, PLAZA_PARK_SLIDER, {1, -2, 0}},
        {SLIDING ", 'drives': [{'type': 'linear', 'mode': 'acceleration', 'axis': 1, 'stiffness': 9.81}]",
         PLAZA_PARK_SLIDER,
         {1, -1, 0}},
        {"'limits': [{'linearAxes': [0, 1, 2], 'max': 2}]", PLAZA_PARK_DISTANCE, {0, -3, 0}}};
    for (size_t i = 0; i < 2 * PLAZA_COUNT(cases); i++) {
        load(park_file(jointed(cases[i / 2].settings, i % 2)));
        assert_null(strstr(park->notes.text, "Changed"));
        REQUIRE(park->physics.joint_count == 1 && park->physics.joints->type == cases[i / 2].type);
        creep();
        if (vec3_distance(body(0).position, cases[i / 2].rest) > 0.1F) {
            fail_msg("%s: at %g %g %g", cases[i / 2].settings, body(0).position.x, body(0).position.y,
                     body(0).position.z);
        }
    }
}

TEST(a_joints_limits_follow_its_models_scale_and_mirror) {
    const char *instances = "'models': [{'file': 'model.glb', 'scale': [-2, 2, 2]}, {'file': 'model.glb', 'position': "
                            "[60, 0, 0], 'yaw_degrees': 90}]";
    jointed(STOPPED, false);
    place(instances);
    creep();
    assert_at(body(0).position, vec3(-1.732F, -1, 0), 0.03);
    assert_at(body(1).position, vec3(60, -0.5F, -0.866F), 0.03);
    jointed(SLIDING, false);
    place(instances);
    creep();
    assert_at(body(0).position, vec3(-2, -4, 0), 0.03);
}

TEST(omis_draft_of_joints_names_both_bodies) {
    load(park_file(
        model(text("%s, %s, %s", node("", "OMI_physics_joint", "'constraints': [0, 1], 'nodeA': 1, 'nodeB': 2"),
                   node("'translation': [0, 3, 0]", "OMI_physics_body", "'type': 'static'"),
                   node("'translation': [1, 0, 0]", "OMI_physics_body",
                        "'collider': {'shape': 0}, 'motion': {'type': 'dynamic'}")),
              "'OMI_physics_joint': {'constraints': [{'linearAxes': [0, 1, 2], 'angularAxes': [0, 1, 2]}, "
              "{'angularAxes': [2], 'lowerLimit': -0.5236}]}")));
    creep();
    assert_at(body(0).position, vec3(0.866F, -0.5F, 0), 0.03);
}

TEST(what_cannot_be_simulated_is_noted_and_the_rest_loads) {
    load(park_file(model(
        text("%s, %s, %s, %s, %s",
             node("'name': 'Leaf', 'mesh': 1", KHR,
                  "'collider': {'geometry': {'node': 0}}, 'motion': {}, 'joint': {'connectedNode': 3, 'joint': 0}"),
             node("'name': 'Ghost'", KHR, "'motion': {}, 'joint': {'connectedNode': 99, 'joint': 0}"),
             node("'name': 'Odd', 'translation': [4, 0, 0]", KHR,
                  SMALL_BOX ", 'motion': {'mass': 'a lot'}, 'joint': {'connectedNode': 3, 'joint': 1}"),
             node("'name': 'Good'", KHR, SMALL_BOX ", 'motion': {}"),
             node("'name': 'Tube'", KHR, "'joint': {'connectedNode': 3, 'joint': 2}")),
        "'" KHR "': {'physicsJoints': [{'limits': [" PINNED "]}, {}, {'limits': [" LOCK("linear", "[0, 2]") "]}]}")));
    assert_contains(park->notes.text, "Skipped   the motion of Leaf: a flat hull has no volume");
    assert_contains(park->notes.text, "Skipped   the motion of Ghost: it has no collider");
    assert_contains(park->notes.text, "Skipped   the motion of Odd: motion.mass: must be a number");
    assert_contains(park->notes.text, "Skipped   the joint Ghost: joint.connectedNode: must be from 0 to 5");
    assert_contains(park->notes.text, "Skipped   the joint Odd: joint: no type of joint slides freely");
    assert_contains(park->notes.text, "Changed   the joint Tube: it slides, but does not turn");
    REQUIRE(park->physics.body_count == 1 && park->physics.joint_count == 2 &&
            scene.fixtures[fixture_named(park, "Leaf")]);
    run(1);
    assert_at(body(0).position, vec3(0, 0, 0), 0.1);
}

TEST(each_allocation_may_fail) {
    const char *whole =
        json("{'name': 'P', 'boundary': {'min': [-9, 0, -9], 'max': [9, 9, 9]}, 'spawns': [{'position': [0, 0, 0]}], "
             "'materials': [{'name': 'M'}],"
             "'bodies': [" BOB ", {'center': [5, 5, 5], 'center_of_mass': [0, 0, 0], 'shape': 'cylinder', 'radius': 1, "
             "'height': 1}], 'joints': [{'type': 'fixed', 'body': 'Bob'}]}");
    plaza_status status = PLAZA_ERR_MEMORY;
    for (int64_t fail_at = 1; status != PLAZA_OK; fail_at++) {
        counting_allocator counter;
        counting_allocator_init(&counter, fail_at);
        status = plaza_park_from_json(&counter.allocator, whole, strlen(whole), NULL, &park, NULL);
        if (status == PLAZA_OK) {
            status = plaza_park_scene_build(&scene, park, (plaza_scene_spare){0}, &counter.allocator, NULL);
        }
        REQUIRE(status == PLAZA_OK || status == PLAZA_ERR_MEMORY);
        unload(NULL);
        assert_int_equal(counter.live, 0);
    }
}

TEST(omis_own_example_of_bodies_loads) {
    const char *path = shared_file("gltf/omi/indirect_children.gltf");
    if (!path) skip();
    load(park_file(path));
    assert_int_not_equal(park->physics.body_count, 0);
    run(2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_body_falls_onto_the_ground_and_is_a_solid_at_rest_to_the_park, unload),
        cmocka_unit_test_teardown(a_venues_bodies_and_joints_are_written_in_its_frame_and_may_share_names_with_another,
                                  unload),
        cmocka_unit_test_teardown(materials_decide_how_far_things_slide_bounce_and_roll, unload),
        cmocka_unit_test_teardown(a_floor_that_is_level_with_the_ground_keeps_its_material, unload),
        cmocka_unit_test_teardown(a_platform_carries_a_body, unload),
        cmocka_unit_test_teardown(each_type_of_json_joint_holds_its_body, unload),
        cmocka_unit_test_teardown(joined_bodies_collide_only_if_their_joint_says_so, unload),
        cmocka_unit_test_teardown(a_bad_body_material_or_joint_is_refused_with_its_place_and_cause, unload),
        cmocka_unit_test_teardown(a_reload_with_other_bodies_needs_a_restart, unload),
        cmocka_unit_test_teardown(a_khr_motion_is_in_its_nodes_space_and_gathers_the_colliders_below, unload),
        cmocka_unit_test_teardown(zero_is_infinite_to_khr_and_automatic_to_omi, unload),
        cmocka_unit_test_teardown(drafts_and_godots_suffix_make_bodies_too, unload),
        cmocka_unit_test_teardown(a_dynamic_mesh_is_its_hull_in_every_instance_and_stays_a_mesh_at_rest, unload),
        cmocka_unit_test_teardown(a_mesh_in_several_pieces_has_one_hull, unload),
        cmocka_unit_test_teardown(materials_and_filters_come_from_both_extensions, unload),
        cmocka_unit_test_teardown(of_two_combine_modes_the_one_that_khr_lists_first_decides, unload),
        cmocka_unit_test_teardown(a_trigger_moves_and_turns_with_its_body_and_is_lost_with_it, unload),
        cmocka_unit_test_teardown(a_compound_trigger_is_split_where_its_pieces_are_on_different_bodies, unload),
        cmocka_unit_test_teardown(limits_and_drives_become_the_nearest_joint, unload),
        cmocka_unit_test_teardown(a_joints_limits_follow_its_models_scale_and_mirror, unload),
        cmocka_unit_test_teardown(omis_draft_of_joints_names_both_bodies, unload),
        cmocka_unit_test_teardown(what_cannot_be_simulated_is_noted_and_the_rest_loads, unload),
        cmocka_unit_test_teardown(each_allocation_may_fail, unload),
        cmocka_unit_test_teardown(omis_own_example_of_bodies_loads, unload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
