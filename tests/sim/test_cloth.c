/* Sheets, and all that meets triangles: meshes, faces, layers and attachments. */
#include "tests/support/puppet.h"

/* 35 cm square and level at the origin, facing up, and pinned along X. */
static swatch level(float max_distance) {
    return (swatch){{-0.175F, 0, 0}, {0.05F, 0, 0}, {0, 0, 0.05F}, 8, ROOT, max_distance};
}

static plaza_secondary *after_falling(plaza_rig *rig) {
    plaza_secondary *secondary = wearing(rig);
    advance(secondary, 5);
    return secondary;
}

static void add_surface(plaza_rig *rig, uint32_t kind, uint32_t mesh) {
    const plaza_rig_collider collider = {kind, .mesh = mesh};
    assert_ok(plaza_rig_add_collider(rig, NULL, &collider, sizeof collider, NULL));
}

TEST(a_sheet_hangs_from_its_pins_at_its_own_length) {
    plaza_rig *rig = new_rig();
    add_sheet(rig, level(INFINITY), as_sheet, rigid_tie);
    const plaza_secondary *secondary = after_falling(rig);
    assert_at(point_of(secondary, PUPPET, 0, 7), vec3(0.175F, 0, 0), 1e-6);
    assert_at(tip_of(secondary, 0), vec3(0.175F, -0.35F, 0), 0.0035);
}

TEST(a_sheet_stays_within_its_painted_distance_of_the_skin) {
    plaza_rig *rig = new_rig();
    add_sheet(rig, level(0.04F), as_sheet, rigid_tie);
    plaza_secondary *secondary = after_falling(rig);
    assert_near(vec3_distance(tip_of(secondary, 0), vec3(0.175F, 0, 0.35F)), 0.04, 1e-4);
    set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_MAX_DISTANCE}, (plaza_cue_key){.value = 0.25F});
    advance(secondary, 1);
    assert_near(vec3_distance(tip_of(secondary, 0), vec3(0.175F, 0, 0.35F)), 0.01, 1e-4);
}

TEST(a_sheet_drapes_over_a_bar_that_is_thinner_than_its_mesh) {
    plaza_rig *rig = new_rig();
    add_volume(rig, ROOT,
               (plaza_volume){PLAZA_VOLUME_CAPSULE, {-1, -0.02F, 0.125F}, .extent = {2, 0, 0}, .radius = 0.008F});
    add_sheet(rig, level(INFINITY), as_sheet, rigid_tie);
    assert_between(tip_of(after_falling(rig), 0).z, 0.11, 0.2);
}

/* The most that an edge of a patch is too long, over its length. */
static float stretch_of(const figure *all, swatch shape) {
    const float across = vec3_length(shape.across), down = vec3_length(shape.down);
    const float diagonal = vec3_distance(shape.across, shape.down);
    float most = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        const plaza_vec3 *at = &all->points[i];
        const bool has_next = (i + 1) % shape.side > 0, has_below = i + shape.side < all->count;
        if (has_next) most = fmaxf(most, vec3_distance(at[0], at[1]) / across);
        if (has_below) most = fmaxf(most, vec3_distance(at[0], at[shape.side]) / down);
        if (has_next && has_below) most = fmaxf(most, vec3_distance(at[1], at[shape.side]) / diagonal);
    }
    return most - 1;
}

/* Six turns in three seconds, with hops, from rest to rest. */
static plaza_bone_pose pirouette(float seconds, float direction) {
    const float phase = 2 * PLAZA_PI * fminf(seconds / 3, 1);
    return (plaza_bone_pose){
        {0, 0.1F * (1 - cosf(4 * phase)), 0}, quat_about(UP, direction * 6 * (phase - sinf(phase))), 1};
}

TEST(a_cape_keeps_its_length_and_stays_off_the_body_through_a_pirouette_and_then_sleeps) {
    static const float rates[] = {30, 60, 144, 500}, body_radius = 0.1F;
    const swatch cape = {{-0.21F, 0, -0.13F}, {0.06F, 0, 0}, {0, -0.1F, 0}, 8, ROOT, INFINITY};
    for (size_t run = 0; run < PLAZA_COUNT(rates); run++) {
        plaza_rig *rig = new_rig();
        add_volume(rig, ROOT,
                   (plaza_volume){PLAZA_VOLUME_CAPSULE, {0, 1, 0}, .extent = {0, -2, 0}, .radius = body_radius});
        add_sheet(rig, cape, as_sheet, rigid_tie);
        plaza_secondary *secondary = wearing(rig);
        for (int frame = 1; frame <= 4 * (int)rates[run]; frame++) {
            place(secondary, PUPPET, pirouette((float)frame / rates[run], run % 2 ? 1 : -1));
            assert_ok(plaza_secondary_update(secondary, 1 / rates[run], NULL));
            const figure all = figure_of(secondary, PUPPET);
            assert_between(stretch_of(&all, cape), -0.001, 0.03);
            for (uint32_t i = 0; i < all.count; i++) {
                assert_between(vec3_length(vec3_flat(all.points[i])), body_radius, 1);
            }
        }
        advance(secondary, 8);
        assert_true(info_of(secondary, PUPPET).asleep);
    }
}

TEST(a_fine_cape_keeps_its_length_and_stays_off_the_body_through_a_pirouette) {
    for (uint32_t side = 16; side <= 22; side += 6) {
        const float cells = (float)side - 1;
        const swatch cape = {{-0.21F, 0, -0.13F}, {0.42F / cells, 0, 0}, {0, -0.7F / cells, 0}, side, ROOT, INFINITY};
        plaza_rig *rig = new_rig();
        add_volume(rig, ROOT, (plaza_volume){PLAZA_VOLUME_CAPSULE, {0, 1, 0}, .extent = {0, -2, 0}, .radius = 0.1F});
        add_sheet(rig, cape, as_sheet, rigid_tie);
        plaza_secondary *secondary = wearing(rig);
        for (int frame = 1; frame <= 180; frame++) {
            place(secondary, PUPPET, pirouette((float)frame * FRAME, side == 16 ? 1 : -1));
            advance(secondary, FRAME);
            const figure all = figure_of(secondary, PUPPET);
            assert_between(stretch_of(&all, cape), -0.001, 0.03);
            for (uint32_t i = 0; i < all.count; i++) assert_between(vec3_length(vec3_flat(all.points[i])), 0.109, 1);
        }
    }
}

/* A patch that is pinned by two corners, of which the second is on its bone. Every other row is moved by `pleat`. */
static plaza_secondary *hang_banner(swatch shape, plaza_vec3 pleat) {
    plaza_rig *rig = new_rig();
    plaza_rig_vertex vertices[PUPPET_MAX_POINTS];
    uint32_t indices[6 * PUPPET_MAX_POINTS], count = 0, side = shape.side;
    if (shape.bone != ROOT) assert_int_equal(add_bone(rig, ROOT, vec3(0, 0, 0)), shape.bone);
    for (uint32_t i = 0; i < side * side; i++) {
        const uint32_t row = i / side, column = i % side, quad[6] = {i, i + side, i + 1, i + 1, i + side, i + side + 1};
        plaza_vec3 position =
            vec3_add_scaled(vec3_add_scaled(shape.corner, shape.across, (float)column), shape.down, (float)row);
        vertices[i] = (plaza_rig_vertex){vec3_add_scaled(position, pleat, (float)(row % 2)),
                                         {i == side - 1 ? shape.bone : ROOT},
                                         {1},
                                         i == 0 || i == side - 1 ? 0 : INFINITY};
        for (int k = 0; row + 1 < side && column + 1 < side && k < 6; k++) indices[count++] = quad[k];
    }
    plaza_rig_strand limp = as_sheet;
    if (vec3_length(pleat) > 0) limp.bend_stiffness = 0;
    assert_ok(plaza_rig_add_mesh(rig, NULL, vertices, side * side, indices, count / 3, NULL));
    assert_ok(plaza_rig_add_sheet(rig, NULL, &limp, sizeof limp, 0, &rigid_tie, sizeof rigid_tie, NULL));
    return wearing(rig);
}

TEST(a_banner_that_hangs_by_two_corners_keeps_its_length_as_it_falls_and_sways) {
    for (int run = 0; run < 2; run++) {
        const uint32_t side = run ? 22 : 16;
        const float cell = 1 / ((float)side - 1);
        const swatch banner = {
            {-0.5F, 0, -0.13F}, {cell, 0, 0}, run ? vec3(0, 0, -cell) : vec3(0, -cell, 0), side, ROOT, INFINITY};
        plaza_secondary *secondary = hang_banner(banner, vec3(0, 0, 0));
        for (int frame = 1; frame <= 120; frame++) {
            if (run == 0) place(secondary, PUPPET, swaying(frame / 60.0));
            advance(secondary, FRAME);
            const figure all = figure_of(secondary, PUPPET);
            assert_between(stretch_of(&all, banner), -0.001, 0.03);
        }
    }
}

TEST(a_pleated_banner_unfolds_to_its_whole_length) {
    plaza_secondary *secondary =
        hang_banner((swatch){{0, 0, 0}, {0.05F, 0, 0}, {0, -0.03F, 0}, 9, ROOT, INFINITY}, vec3(0, 0, 0.04F));
    advance(secondary, 5);
    assert_near(tip_of(secondary, 0).y, -8 * 0.05, 0.005);
}

TEST(a_banner_whose_corners_are_drawn_apart_is_not_hauled_up_by_its_tethers) {
    plaza_secondary *secondary =
        hang_banner((swatch){{0, 0, 0}, {0.05F, 0, 0}, {0, -0.05F, 0}, 9, 1, INFINITY}, vec3(0, 0, 0));
    move_bone(secondary, 1, standing_at(vec3(0.08F, 0, 0)));
    advance(secondary, 5);
    for (uint32_t i = 72; i < 81; i++) assert_between(point_of(secondary, PUPPET, 0, i).y, -0.42, -0.3);
}

static float closest_strangers(const plaza_secondary *secondary, uint32_t side) {
    const figure all = figure_of(secondary, PUPPET);
    float least = INFINITY;
    for (uint32_t a = 0; a < all.count; a++) {
        for (uint32_t b = (a / side + 3) * side; b < all.count; b++) {
            least = fminf(least, vec3_distance(all.points[a], all.points[b]));
        }
    }
    return least;
}

TEST(a_sheet_that_is_lowered_into_a_heap_keeps_clear_of_itself) {
    for (int on = 0; on < 2; on++) {
        plaza_rig *rig = new_rig();
        uint32_t hand = add_bone(rig, ROOT, vec3(0, 0, 0));
        plaza_rig_strand strand = as_sheet;
        strand.self_distance = on ? 0.035F : 0;
        strand.bend_stiffness = 0;
        add_volume(rig, ROOT, (plaza_volume){PLAZA_VOLUME_PLANE, {0, -0.62F, 0}, .extent = UP});
        add_sheet(rig, (swatch){{0, 0, 0}, {0.04F, 0, 0}, {0, -0.04F, 0}, 16, hand, INFINITY}, strand, rigid_tie);
        plaza_secondary *secondary = wearing(rig);
        float least = INFINITY;
        for (int frame = 1; frame <= 180; frame++) {
            move_bone(secondary, hand, standing_at(vec3(0, -0.003F * (float)frame, 0.06F * sinf((float)frame / 10))));
            advance(secondary, FRAME);
            least = fminf(least, closest_strangers(secondary, 16));
        }
        assert_between(least, on ? 0.03 : 0, on ? 0.04 : 0.015);
    }
}

TEST(a_sheet_tears_under_too_much_load_and_its_seams_hold_otherwise) {
    /* Two squares, one below the other, which have their own vertices along the seam. */
    plaza_rig_vertex vertices[8];
    static const uint32_t indices[] = {0, 2, 1, 1, 2, 3, 4, 6, 5, 5, 6, 7};
    static const float heights[] = {0, -0.2F, -0.2F, -0.4F};
    for (int i = 0; i < 8; i++) {
        vertices[i] = (plaza_rig_vertex){{i % 2 ? 0.2F : 0, heights[i / 2], 0}, {ROOT}, {1}, i < 2 ? 0 : 5};
    }
    plaza_rig *rig = new_rig();
    assert_ok(plaza_rig_add_mesh(rig, NULL, vertices, 8, indices, 4, NULL));
    assert_ok(plaza_rig_add_sheet(rig, NULL, &as_sheet, sizeof as_sheet, 0, &(plaza_rig_tie){INFINITY, INFINITY, 1},
                                  sizeof rigid_tie, NULL));
    plaza_secondary *secondary = after_falling(rig);
    assert_near(tip_of(secondary, 0).y, -0.4, 0.003);
    assert_int_equal(plaza_secondary_get_broken_links(secondary, PUPPET, NULL, 0), 0);
    set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_GRAVITY}, (plaza_cue_key){.value = 40});
    advance(secondary, 1);
    assert_between(tip_of(secondary, 0).y, -6, -1);
    assert_between(plaza_secondary_get_broken_links(secondary, PUPPET, NULL, 0), 2, 11);
}

/* A shelf of 60 cm square at 10 cm below the origin, which reaches along Z to `end`. */
static swatch shelf(float end) {
    return (swatch){{-0.3F, -0.1F, end - 0.6F}, {0.04F, 0, 0}, {0, 0, 0.04F}, 16, ROOT, 0};
}

TEST(rods_and_sheets_lie_on_an_open_mesh_and_hang_over_its_border) {
    plaza_rig *rig = new_rig();
    add_surface(rig, PLAZA_RIG_MESH, add_patch(rig, shelf(0.15F)));
    plaza_rig_joint limp = usual_joint;
    limp.rod_stiffness = vec3(1e-5F, 1e-2F, 1e-2F);
    add_chain(rig, ROOT, vec3(0.25F, -0.05F, 0), vec3(0, 0, 0.03F), 12, as_rods, limp);
    swatch low = level(INFINITY);
    low.corner.y = -0.08F;
    add_sheet(rig, low, as_sheet, rigid_tie);
    const plaza_secondary *secondary = after_falling(rig);
    assert_between(point_of(secondary, PUPPET, 0, 4).y, -0.091, -0.07);
    assert_between(tip_of(secondary, 0).y, -0.3, -0.2);
    assert_between(tip_of(secondary, 0).z, 0.15, 0.19);
    assert_between(tip_of(secondary, 1).z, 0.14, 0.2);
}

TEST(a_heavy_sheet_keeps_its_length_over_a_mesh_and_a_soft_one_stretches) {
    for (int soft = 0; soft < 2; soft++) {
        plaza_rig *rig = new_rig();
        add_surface(rig, PLAZA_RIG_MESH, add_patch(rig, shelf(0.15F)));
        swatch low = level(INFINITY);
        low.corner.y = -0.08F;
        add_sheet(rig, low, as_sheet, soft ? (plaza_rig_tie){10, 10, 0} : rigid_tie);
        plaza_secondary *secondary = after_falling(rig);
        set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_GRAVITY}, (plaza_cue_key){.value = 10});
        advance(secondary, 3);
        const figure all = figure_of(secondary, PUPPET);
        assert_between(stretch_of(&all, low), soft ? 0.1 : 0, soft ? 2 : 0.03);
        for (uint32_t i = 8; !soft && i < 24; i++) assert_between(all.points[i].y, -0.1, -0.07);
    }
}

TEST(a_mesh_that_deforms_lifts_what_lies_on_it_and_leaves_what_is_far_behind_it) {
    plaza_rig *rig = new_rig();
    const swatch shape = shelf(0.5F);
    add_surface(rig, PLAZA_RIG_MESH, add_patch(rig, shape));
    uint32_t above = add_chain(rig, ROOT, vec3(0, 0, 0), vec3(0, 0, 0.05F), 8, as_rods, usual_joint);
    uint32_t below = add_chain(rig, ROOT, vec3(0.2F, -0.2F, 0), vec3(0, -0.05F, 0), 4, as_rods, usual_joint);
    plaza_secondary *secondary = after_falling(rig);
    assert_near(tip_of(secondary, above).y, -0.09, 0.001);
    plaza_vec3 positions[256];
    for (int frame = 1; frame <= 120; frame++) {
        for (int i = 0; i < 256; i++) {
            const int row = i / 16;
            positions[i] =
                vec3_add_scaled(vec3_add_scaled(shape.corner, shape.across, (float)(i % 16)), shape.down, (float)row);
            positions[i].y += fminf((float)frame / 30, 1) * 0.07F;
        }
        assert_ok(plaza_secondary_deform(secondary, PUPPET, 0, positions, 256, NULL));
        advance(secondary, FRAME);
    }
    assert_near(tip_of(secondary, above).y, -0.02, 0.001);
    assert_at(tip_of(secondary, below), vec3(0.2F, -0.4F, 0), 0.001);
}

/* The front half of a ball of 10 cm about the origin, with a nose. */
static float face_radius(plaza_vec3 direction) {
    return 0.1F + 0.3F * fmaxf(direction.z - 0.9F, 0);
}

static uint32_t add_face(plaza_rig *rig) {
    enum { SIDE = 21 };
    plaza_rig_vertex vertices[SIDE * SIDE];
    uint32_t indices[6 * SIDE * SIDE], count = 0;
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        const uint32_t row = i / SIDE, column = i % SIDE, quad[6] = {i, i + SIDE, i + 1, i + 1, i + SIDE, i + SIDE + 1};
        const float yaw = 0.15F * ((float)column - 10), pitch = 0.15F * (10 - (float)row);
        const plaza_vec3 direction = {cosf(pitch) * sinf(yaw), sinf(pitch), cosf(pitch) * cosf(yaw)};
        vertices[i] = (plaza_rig_vertex){vec3_scale(direction, face_radius(direction)), {ROOT}, {1}, 0};
        for (int k = 0; row + 1 < SIDE && column + 1 < SIDE && k < 6; k++) indices[count++] = quad[k];
    }
    assert_ok(plaza_rig_add_mesh(rig, NULL, vertices, SIDE * SIDE, indices, count / 3, NULL));
    return 0;
}

TEST(a_fringe_that_starts_deep_in_a_face_comes_out_and_stays_out) {
    plaza_rig *rig = new_rig();
    add_surface(rig, PLAZA_RIG_FACE, add_face(rig));
    plaza_rig_joint fine = usual_joint;
    fine.radius = 0.003F;
    fine.rod_stiffness = vec3_splat(1e-5F);
    for (int i = -3; i <= 3; i++) {
        add_chain(rig, ROOT, vec3(0.012F * (float)i, 0.095F, 0.05F), vec3(0, -0.015F, 0), 10, as_rods, fine);
    }
    plaza_secondary *secondary = wearing(rig);
    float nearest = INFINITY;
    for (int frame = 1; frame <= 120; frame++) {
        place(secondary, PUPPET, (plaza_bone_pose){{0, 0, 0.1F * (1 - cosf((float)frame / 10))}, quat_identity(), 1});
        advance(secondary, FRAME);
        const figure all = figure_of(secondary, PUPPET);
        for (uint32_t i = 0; i < all.count; i++) {
            if (all.points[i].z > 0.03F) {
                nearest = fminf(nearest, vec3_length(all.points[i]) - face_radius(vec3_unit(all.points[i])));
            }
        }
    }
    assert_between(nearest, 0, 0.004);
}

TEST(a_higher_layer_that_starts_behind_a_lower_one_ends_in_front_of_it) {
    for (uint32_t layered = 0; layered < 2; layered++) {
        plaza_rig *rig = new_rig();
        plaza_rig_strand strand = as_sheet;
        /* Both face +Z. The first slants forward and is held so; the second hangs straight down through it. */
        strand.layer = layered;
        add_sheet(rig, (swatch){{-0.2F, 0, 0}, {0.05F, 0, 0}, {0, -0.05F, 0.012F}, 9, ROOT, 0.002F}, strand, rigid_tie);
        strand.layer = 2 * layered;
        add_sheet(rig, (swatch){{-0.12F, 0, 0.025F}, {0.04F, 0, 0}, {0, -0.05F, 0}, 7, ROOT, INFINITY}, strand,
                  rigid_tie);
        const plaza_vec3 tip = tip_of(after_falling(rig), 1);
        assert_near(tip.z, layered ? -tip.y * 0.24 + 0.02 : 0.025, 0.005);
    }
}

TEST(an_attached_bone_follows_its_triangle_and_falls_back_on_its_parent_when_that_has_no_area) {
    plaza_rig *rig = new_rig();
    uint32_t other = add_bone(rig, ROOT, vec3(0, 0, 0)), clip = add_bone(rig, ROOT, vec3(0.025F, 0.05F, 0.01F));
    const plaza_rig_vertex vertices[] = {
        {{0, 0, 0}, {ROOT}, {1}, 0}, {{0.1F, 0, 0}, {ROOT}, {1}, 0}, {{0, 0.1F, 0}, {other}, {1}, 0}};
    assert_ok(plaza_rig_add_mesh(rig, NULL, vertices, 3, (const uint32_t[]){0, 1, 2}, 1, NULL));
    assert_ok(plaza_rig_attach(rig, clip, 0, NULL));
    add_chain(rig, clip, vec3(0, 0, 0), vec3(0, -0.05F, 0), 2, as_rods, usual_joint);
    plaza_secondary *secondary = wearing(rig);
    plaza_joint joints[3];

    move_bone(secondary, other, standing_at(vec3(0, -0.1F, -0.1F))); /* The triangle lies flat, facing up. */
    advance(secondary, FRAME);
    assert_int_equal(plaza_secondary_get_joints(secondary, PUPPET, joints, 3), 3);
    assert_int_equal(joints[2].bone, clip);
    assert_at(joints[2].position, vec3(0.025F, 0.01F, -0.05F), 1e-6);
    assert_at(quat_rotate(joints[2].rotation, vec3(0, 0, 1)), UP, 1e-5);
    assert_at(point_of(secondary, PUPPET, 0, 0), joints[2].position, 1e-6);

    plaza_quat last = joints[2].rotation;
    for (int frame = 199; frame >= 0; frame--) { /* It shrinks to a line. */
        move_bone(secondary, other, standing_at(vec3(0, -0.1F, -0.0005F * (float)frame)));
        advance(secondary, FRAME);
        plaza_secondary_get_joints(secondary, PUPPET, joints, 3);
        assert_between(quat_distance(joints[2].rotation, last), 0, 0.06);
        last = joints[2].rotation;
    }
    assert_between(quat_distance(last, quat_identity()), 0, 1e-5);
    assert_at(joints[2].position, vec3(0.025F, 0, 0.01F), 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        THEATRE_TEST(a_sheet_hangs_from_its_pins_at_its_own_length),
        THEATRE_TEST(a_sheet_stays_within_its_painted_distance_of_the_skin),
        THEATRE_TEST(a_sheet_drapes_over_a_bar_that_is_thinner_than_its_mesh),
        THEATRE_TEST(a_cape_keeps_its_length_and_stays_off_the_body_through_a_pirouette_and_then_sleeps),
        THEATRE_TEST(a_fine_cape_keeps_its_length_and_stays_off_the_body_through_a_pirouette),
        THEATRE_TEST(a_banner_that_hangs_by_two_corners_keeps_its_length_as_it_falls_and_sways),
        THEATRE_TEST(a_pleated_banner_unfolds_to_its_whole_length),
        THEATRE_TEST(a_banner_whose_corners_are_drawn_apart_is_not_hauled_up_by_its_tethers),
        THEATRE_TEST(a_sheet_that_is_lowered_into_a_heap_keeps_clear_of_itself),
        THEATRE_TEST(a_sheet_tears_under_too_much_load_and_its_seams_hold_otherwise),
        THEATRE_TEST(rods_and_sheets_lie_on_an_open_mesh_and_hang_over_its_border),
        THEATRE_TEST(a_heavy_sheet_keeps_its_length_over_a_mesh_and_a_soft_one_stretches),
        THEATRE_TEST(a_mesh_that_deforms_lifts_what_lies_on_it_and_leaves_what_is_far_behind_it),
        THEATRE_TEST(a_fringe_that_starts_deep_in_a_face_comes_out_and_stays_out),
        THEATRE_TEST(a_higher_layer_that_starts_behind_a_lower_one_ends_in_front_of_it),
        THEATRE_TEST(an_attached_bone_follows_its_triangle_and_falls_back_on_its_parent_when_that_has_no_area),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
