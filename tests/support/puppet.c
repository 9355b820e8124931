#include "tests/support/puppet.h"

#include "sim/secondary/rig.h"

enum { MOST = 64 };

static struct {
    plaza_rig *rigs[MOST];
    plaza_secondary *simulations[MOST];
    size_t rig_count, simulation_count;
} theatre;

int theatre_close(void **state) {
    (void)state;
    while (theatre.rig_count) plaza_rig_release(theatre.rigs[--theatre.rig_count]);
    while (theatre.simulation_count) plaza_secondary_destroy(theatre.simulations[--theatre.simulation_count]);
    return 0;
}

/* ---- Rigs */

const plaza_rig_strand as_springs = {.solver = PLAZA_SOLVER_SPRINGS};
const plaza_rig_strand as_rods = {.solver = PLAZA_SOLVER_RODS, .air_drag = 2, .damping = 0.02F};
const plaza_rig_strand as_sheet = {
    .air_drag = 2, .density = 0.2F, .radius = 0.01F, .bend_stiffness = 0.2F, .viscosity = 10};
const plaza_rig_joint usual_joint = {.radius = 0.01F,
                                     .spring_stiffness = 1,
                                     .spring_drag = 0.3F,
                                     .spring_gravity = {0, -0.2F, 0},
                                     .rod_stiffness = {1e-3F, 1e-3F, 1e-3F},
                                     .density = 0.1F};
const plaza_rig_tie rigid_tie = {INFINITY, INFINITY, 0};

plaza_rig *empty_rig(void) {
    REQUIRE(theatre.rig_count < MOST);
    assert_ok(plaza_rig_create(NULL, &theatre.rigs[theatre.rig_count], NULL));
    return theatre.rigs[theatre.rig_count++];
}

plaza_rig *new_rig(void) {
    plaza_rig *rig = empty_rig();
    add_bone(rig, PLAZA_RIG_NONE, vec3(0, 0, 0));
    return rig;
}

uint32_t add_bone(plaza_rig *rig, uint32_t parent, plaza_vec3 position) {
    assert_ok(plaza_rig_add_bone(rig, NULL, parent, &(plaza_bone_pose){position, .scale = 1}, NULL));
    return plaza_rig_count(rig, PLAZA_RIG_BONES) - 1;
}

static uint32_t add_collider(plaza_rig *rig, plaza_rig_collider collider) {
    assert_ok(plaza_rig_add_collider(rig, NULL, &collider, sizeof collider, NULL));
    return plaza_rig_count(rig, PLAZA_RIG_COLLIDERS) - 1;
}

uint32_t add_volume(plaza_rig *rig, uint32_t bone, plaza_volume volume) {
    return add_collider(rig, (plaza_rig_collider){.bone = bone, .volume = volume});
}

static uint32_t meet_all(plaza_rig *rig) {
    uint32_t strand = plaza_rig_count(rig, PLAZA_RIG_STRANDS) - 1;
    for (uint32_t i = 0; i < plaza_rig_count(rig, PLAZA_RIG_COLLIDERS); i++) {
        assert_ok(plaza_rig_collide(rig, strand, &i, 1, NULL));
    }
    return strand;
}

uint32_t add_chain(plaza_rig *rig, uint32_t parent, plaza_vec3 start, plaza_vec3 step, uint32_t count,
                   plaza_rig_strand strand, plaza_rig_joint joint) {
    plaza_rig_joint joints[PLAZA_RIG_MAX_CHAIN];
    for (uint32_t i = 0; i < count; i++) {
        joints[i] = joint;
        joints[i].bone = parent = add_bone(rig, parent, i ? step : start);
    }
    strand.tip = step;
    assert_ok(plaza_rig_add_chain(rig, NULL, &strand, sizeof strand, joints, count, sizeof *joints, NULL));
    return meet_all(rig);
}

uint32_t add_patch(plaza_rig *rig, swatch shape) {
    plaza_rig_vertex vertices[PUPPET_MAX_POINTS];
    uint32_t indices[6 * PUPPET_MAX_POINTS], count = 0, side = shape.side;
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side, column = i % side;
        plaza_vec3 position =
            vec3_add_scaled(vec3_add_scaled(shape.corner, shape.across, (float)column), shape.down, (float)row);
        vertices[i] = (plaza_rig_vertex){position, {shape.bone}, {1}, row ? shape.max_distance : 0};
        const uint32_t quad[6] = {i, i + side, i + 1, i + 1, i + side, i + side + 1};
        for (int k = 0; row + 1 < side && column + 1 < side && k < 6; k++) indices[count++] = quad[k];
    }
    assert_ok(plaza_rig_add_mesh(rig, NULL, vertices, side * side, indices, count / 3, NULL));
    return plaza_rig_count(rig, PLAZA_RIG_MESHES) - 1;
}

uint32_t add_sheet(plaza_rig *rig, swatch shape, plaza_rig_strand strand, plaza_rig_tie tie) {
    assert_ok(plaza_rig_add_sheet(rig, NULL, &strand, sizeof strand, add_patch(rig, shape), &tie, sizeof tie, NULL));
    return meet_all(rig);
}

plaza_rig *pigtail(plaza_rig_strand strand) {
    plaza_rig *rig = new_rig();
    uint32_t head = add_bone(rig, ROOT, vec3(0, 1.6F, 0));
    add_volume(rig, head, (plaza_volume){PLAZA_VOLUME_SPHERE, {0, -0.15F, 0}, .radius = 0.08F});
    add_chain(rig, head, vec3(0, 0, -0.1F), vec3(0, -0.05F, 0), 6, strand, usual_joint);
    return rig;
}

plaza_rig *motley(void) {
    plaza_rig *rig = new_rig();
    uint32_t hips = add_bone(rig, ROOT, vec3(0, 1, 0)), rods[11];
    add_volume(rig, hips, (plaza_volume){PLAZA_VOLUME_CAPSULE, .extent = {0, -0.4F, 0}, .radius = 0.12F});
    add_volume(rig, hips,
               (plaza_volume){PLAZA_VOLUME_BOX, {0.12F, -0.2F, 0}, {0, 0.3F, 0, 1}, {0.05F, 0.04F, 0.08F}, 0.005F});
    add_volume(rig, ROOT, (plaza_volume){PLAZA_VOLUME_PLANE, {0, 0.62F, 0}, .extent = {0.1F, 1, 0}});
    add_volume(rig, hips, (plaza_volume){PLAZA_VOLUME_BEYOND_SPHERE, {0, -0.1F, 0}, .radius = 0.45F});
    add_collider(rig, (plaza_rig_collider){.bone = hips,
                                           .volume = {PLAZA_VOLUME_SPHERE, {0, -0.2F, 0.12F}, .radius = 0.06F},
                                           .shared = 1});
    uint32_t apron = add_patch(rig, (swatch){{0.1F, 1, -0.13F}, {-0.05F, 0, 0}, {0, -0.06F, 0}, 5, hips, 0});
    add_collider(rig, (plaza_rig_collider){PLAZA_RIG_MESH, .mesh = apron});
    plaza_rig_strand strand = as_rods;
    strand.layer = 1;
    for (uint32_t i = 0; i < PLAZA_COUNT(rods); i++) {
        plaza_vec3 out = vec3_turn(vec3(0, 0, 1), sinf(0.57F * (float)i), cosf(0.57F * (float)i));
        strand.part = i % 3;
        rods[i] = add_chain(rig, hips, vec3_scale(out, 0.15F), vec3_add_scaled(vec3(0, -0.08F, 0), out, 0.02F),
                            3 + i % 3, strand, usual_joint);
        add_chain(rig, hips, vec3_scale(out, 0.16F), vec3_add_scaled(vec3(0, -0.05F, 0), out, 0.01F), 1 + i % 5,
                  as_springs, usual_joint);
    }
    assert_ok(
        plaza_rig_weave(rig, rods, PLAZA_COUNT(rods), 1, &(plaza_rig_tie){100, 1, 0}, sizeof(plaza_rig_tie), NULL));
    uint32_t last_joint = plaza_rig_count(rig, PLAZA_RIG_BONES) - 1,
             clip = add_bone(rig, hips, vec3(0, -0.05F, -0.14F));
    add_chain(rig, last_joint, vec3(0.02F, -0.02F, 0), vec3(0.03F, -0.03F, 0), 2,
              (plaza_rig_strand){.center = 1 + hips}, usual_joint);
    assert_ok(plaza_rig_attach(rig, clip, apron, NULL));
    add_chain(rig, clip, vec3(0, 0, -0.01F), vec3(0, -0.04F, -0.01F), 3, as_rods, usual_joint);
    strand = as_sheet;
    strand.layer = 2;
    strand.self_distance = 0.04F;
    add_sheet(rig, (swatch){{0.12F, 1.03F, -0.19F}, {-0.06F, 0, 0}, {0, -0.06F, -0.02F}, 5, hips, 0.3F}, strand,
              rigid_tie);
    return rig;
}

/* ---- Simulations */

plaza_secondary *new_simulation(void) {
    REQUIRE(theatre.simulation_count < MOST);
    assert_ok(plaza_secondary_create(NULL, NULL, &theatre.simulations[theatre.simulation_count], NULL));
    return theatre.simulations[theatre.simulation_count++];
}

void dress(plaza_secondary *secondary, plaza_character_id id, plaza_rig *rig) {
    plaza_error error;
    if (rig->stage == RIG_OPEN && plaza_rig_finish(rig, &error) != PLAZA_OK) {
        testing_fail(__FILE__, __LINE__, "%s", error.message);
    }
    assert_ok(plaza_secondary_dress(secondary, id, rig, NULL));
}

plaza_secondary *wearing(plaza_rig *rig) {
    plaza_secondary *secondary = new_simulation();
    dress(secondary, PUPPET, rig);
    assert_ok(plaza_secondary_update(secondary, 0, NULL));
    return secondary;
}

plaza_bone_pose standing_at(plaza_vec3 position) {
    return (plaza_bone_pose){position, quat_identity(), 1};
}

void place(plaza_secondary *secondary, plaza_character_id id, plaza_bone_pose pose) {
    assert_ok(plaza_secondary_place(secondary, id, &pose, NULL, NULL));
}

void move_bone(plaza_secondary *secondary, uint32_t bone, plaza_bone_pose pose) {
    assert_ok(plaza_secondary_animate(secondary, PUPPET, &bone, &pose, 1, NULL));
}

void set_budget(plaza_secondary *secondary, uint32_t budget) {
    plaza_secondary_config config;
    plaza_secondary_config_defaults(&config, sizeof config);
    config.budget = budget;
    assert_ok(plaza_secondary_configure(secondary, &config, NULL));
}

void set_cue(plaza_secondary *secondary, uint64_t number, plaza_cue cue, plaza_cue_key key) {
    assert_ok(plaza_secondary_set_cue(secondary, number, &cue, sizeof cue, &key, 1, NULL));
}

void advance(plaza_secondary *secondary, float seconds) {
    for (long frames = lroundf(seconds / FRAME); frames > 0; frames--) {
        assert_ok(plaza_secondary_update(secondary, FRAME, NULL));
    }
}

plaza_bone_pose swaying(double seconds) {
    const float t = (float)seconds;
    return (plaza_bone_pose){{0.2F * (1 - cosf(5 * t)), 0.04F * (1 - cosf(11 * t)), 0.4F * (1 - cosf(3 * t))},
                             quat_about(UP, 0.7F * (1 - cosf(4 * t))),
                             1};
}

plaza_character_info info_of(const plaza_secondary *secondary, plaza_character_id id) {
    plaza_character_info info;
    REQUIRE(plaza_secondary_get_info(secondary, id, &info, sizeof info));
    return info;
}

plaza_vec3 point_of(const plaza_secondary *secondary, plaza_character_id id, uint32_t strand, uint32_t point) {
    plaza_vec3 points[PUPPET_MAX_POINTS];
    REQUIRE(point < plaza_secondary_get_points(secondary, id, strand, points, PUPPET_MAX_POINTS));
    return points[point];
}

plaza_vec3 tip_of(const plaza_secondary *secondary, uint32_t strand) {
    return point_of(secondary, PUPPET, strand, plaza_secondary_get_points(secondary, PUPPET, strand, NULL, 0) - 1);
}

figure figure_of(const plaza_secondary *secondary, plaza_character_id id) {
    figure all = {0};
    for (uint32_t strand = 0, count = 1; count; strand++) {
        count =
            plaza_secondary_get_points(secondary, id, strand, all.points + all.count, PUPPET_MAX_POINTS - all.count);
        all.count += count;
        REQUIRE(all.count > 0 && all.count <= PUPPET_MAX_POINTS);
    }
    for (uint32_t i = 0; i < all.count; i++) REQUIRE(vec3_is_finite(all.points[i]));
    return all;
}

float figure_distance(const figure *a, const figure *b) {
    float furthest = 0;
    REQUIRE(a->count == b->count);
    for (uint32_t i = 0; i < a->count; i++) furthest = fmaxf(furthest, vec3_distance(a->points[i], b->points[i]));
    return furthest;
}
