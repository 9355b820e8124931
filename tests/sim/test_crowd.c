/* Many characters: detail, the budget, sleep, instructions, threads and memory. */
#include <pthread.h>
#include <stdatomic.h>

#include "sim/secondary/secondary.h"
#include "tests/support/puppet.h"

enum { CROWD = 6 };

static void sway_in_line(plaza_secondary *secondary, int frame, float spacing) {
    for (plaza_character_id id = 1; id <= CROWD; id++) {
        plaza_bone_pose pose = swaying(frame / 60.0 + 0.05 * (double)id);
        pose.position.z += spacing * (float)id;
        place(secondary, id, pose);
    }
}

static plaza_secondary *crowd_in(plaza_rig *rig) {
    plaza_secondary *secondary = new_simulation();
    for (plaza_character_id id = CROWD; id > 0; id--) dress(secondary, id, rig);
    return secondary;
}

/* As decimal digits, the first character's first. */
static uint32_t details_of(const plaza_secondary *secondary) {
    uint32_t digits = 0;
    for (plaza_character_id id = 1; id <= CROWD; id++) digits = 10 * digits + info_of(secondary, id).detail;
    return digits;
}

static void assert_same(const plaza_secondary *a, const plaza_secondary *b) {
    for (plaza_character_id id = 1; id <= CROWD; id++) {
        const figure first = figure_of(a, id), second = figure_of(b, id);
        assert_between(figure_distance(&first, &second), 0, 0);
    }
}

TEST(detail_falls_with_distance_and_out_of_view_and_can_be_limited) {
    plaza_secondary *secondary = crowd_in(pigtail(as_rods));
    sway_in_line(secondary, 0, 9);
    assert_ok(plaza_secondary_set_view(secondary, vec3(0, 1.5F, 8), vec3(0, 0, 1), 0.5F, NULL));
    advance(secondary, FRAME);
    assert_int_equal(details_of(secondary), 221110);
    assert_ok(plaza_secondary_limit_detail(secondary, 2, PLAZA_DETAIL_SPRINGS, NULL));
    assert_ok(plaza_secondary_set_view(secondary, vec3(0, 1.5F, 22), vec3(0, 0, -1), 0.5F, NULL));
    advance(secondary, 1);
    assert_int_equal(details_of(secondary), 210000);
    assert_at(point_of(secondary, 3, 0, 6), vec3(0, 1.3F, -0.1F), 1e-6);
}

TEST(one_who_paces_along_a_border_of_detail_does_not_flicker) {
    plaza_secondary *secondary = wearing(pigtail(as_rods));
    assert_ok(plaza_secondary_set_view(secondary, vec3(0, 1, 0), vec3(0, 0, 1), 0.5F, NULL));
    for (int frame = 0; frame < 200; frame++) {
        place(secondary, PUPPET, standing_at(vec3(0, 0, 15 - cosf((float)frame / 10))));
        advance(secondary, FRAME);
        assert_int_equal(info_of(secondary, PUPPET).detail, PLAZA_DETAIL_FULL);
    }
}

TEST(a_shrinking_budget_takes_the_furthest_from_rods_to_springs_to_rest_and_is_never_exceeded) {
    plaza_secondary *secondary = crowd_in(pigtail(as_rods));
    assert_ok(plaza_secondary_set_view(secondary, vec3(0, 1.5F, 0), vec3(0, 0, 1), 1, NULL));
    for (int frame = 0; frame < 2; frame++) {
        sway_in_line(secondary, frame, 2);
        advance(secondary, FRAME);
    }
    const uint32_t full = info_of(secondary, 1).work, springs = 6;
    const uint32_t stages[][2] = {
        {6 * full, 222222}, {3 * full + 3 * springs, 222111}, {6 * springs, 111111}, {2 * springs, 110000}, {0, 0},
        {7 * full, 222222}};
    for (int stage = 0; stage < 6; stage++) {
        set_budget(secondary, stages[stage][0]);
        for (int frame = 0; frame < 80; frame++) {
            sway_in_line(secondary, 80 * stage + frame + 2, 2);
            assert_ok(plaza_secondary_update(secondary, frame == 5 ? 10 : FRAME, NULL));
            uint32_t work = 0;
            for (plaza_character_id id = 1; id <= CROWD; id++) work += info_of(secondary, id).work;
            assert_between(work, 0, stages[stage][0]);
        }
        assert_int_equal(details_of(secondary), stages[stage][1]);
    }
}

TEST(a_slow_frame_or_uneven_ones_change_nobodys_detail) {
    plaza_secondary *secondary = crowd_in(pigtail(as_rods));
    for (int frame = 0; frame < 100; frame++) {
        if (frame == 2) set_budget(secondary, CROWD * info_of(secondary, 1).work);
        sway_in_line(secondary, frame, 2);
        assert_ok(plaza_secondary_update(secondary, frame % 10 == 9 ? 0.1F : FRAME + (float)(frame % 2) * 1e-4F, NULL));
        assert_int_equal(details_of(secondary), 222222);
    }
}

TEST(a_sleeper_wakes_when_its_platform_tilts) {
    plaza_secondary *secondary = wearing(pigtail(as_rods));
    plaza_bone_pose platform = pose_identity();
    for (int frame = 0; frame < 600; frame++) {
        assert_true(frame != 590 || info_of(secondary, PUPPET).asleep);
        if (frame > 590) platform.rotation = quat_about(vec3(1, 0, 0), (float)(frame - 590) * 0.002F);
        assert_ok(plaza_secondary_place(secondary, PUPPET, &platform, &platform, NULL));
        assert_ok(plaza_secondary_update(secondary, FRAME, NULL));
    }
    assert_false(info_of(secondary, PUPPET).asleep);
}

TEST(sheets_and_faces_cannot_multiply_a_mesh_beyond_the_limits) {

    const plaza_rig_vertex vertices[3] = {{.weights = {1}}, {{1, 0, 0}, .weights = {1}}, {{0, 1, 0}, .weights = {1}}};
    plaza_rig *rig = new_rig();
    static uint32_t corners[3 * 5000];
    for (uint32_t i = 0; i < PLAZA_COUNT(corners); i++) corners[i] = i % 3;
    assert_ok(plaza_rig_add_mesh(rig, NULL, vertices, 3, corners, 5000, NULL));
    const plaza_rig_collider face = {.kind = PLAZA_RIG_FACE};
    for (int i = 0; i < 4; i++) {
        assert_status(plaza_rig_add_sheet(rig, NULL, &as_sheet, sizeof as_sheet, 0, &rigid_tie, sizeof rigid_tie, NULL),
                      i < 3 ? PLAZA_OK : PLAZA_ERR_LIMIT);
        assert_status(plaza_rig_add_collider(rig, NULL, &face, sizeof face, NULL), i < 1 ? PLAZA_OK : PLAZA_ERR_LIMIT);
    }
}

TEST(no_change_of_detail_shows_a_jump) {
    static const uint32_t details[] = {2, 1, 0, 1, 2, 0, 2, 1, 2};
    plaza_rig *rig = motley();
    plaza_secondary *secondary = wearing(rig);
    figure last = figure_of(secondary, PUPPET);
    plaza_joint joints[2][128];
    uint32_t count = plaza_secondary_get_joints(secondary, PUPPET, joints[1], 128);
    float usual = 0;
    for (int frame = 0; frame < 9 * 71; frame++) {
        assert_ok(plaza_secondary_limit_detail(secondary, PUPPET, details[frame / 71], NULL));
        place(secondary, PUPPET, standing_at(vec3(0, 0, 3 * (float)frame / 70)));
        assert_ok(plaza_secondary_update(secondary, 1.0F / 70, NULL));
        const figure now = figure_of(secondary, PUPPET);
        plaza_secondary_get_joints(secondary, PUPPET, joints[frame % 2], 128);
        if (frame > 50) {
            usual = fmaxf(usual, figure_distance(&now, &last));
            assert_between(figure_distance(&now, &last), 0, frame % 71 < 2 ? 0.004 : 0.03);
            for (uint32_t i = 0; i < count; i++) {
                assert_between(quat_distance(joints[0][i].rotation, joints[1][i].rotation), 0, 0.25);
            }
        }
        last = now;
    }
    assert_between(usual, 0.005, 1);
}

TEST(a_character_sleeps_when_all_is_still_and_wakes_at_once) {
    plaza_secondary *secondary = wearing(motley());
    for (int cause = 0; cause < 4; cause++) {
        advance(secondary, 6);
        const figure sleeping = figure_of(secondary, PUPPET);
        move_bone(secondary, 1, standing_at(vec3(0, cause > 1 ? 1.02F : 1, 0))); /* As it is already. */
        advance(secondary, 1);
        figure now = figure_of(secondary, PUPPET);
        assert_true(info_of(secondary, PUPPET).asleep && info_of(secondary, PUPPET).work == 0);
        assert_between(figure_distance(&now, &sleeping), 0, 0);
        if (cause == 0) place(secondary, PUPPET, standing_at(vec3(0.02F, 0, 0)));
        if (cause == 1) move_bone(secondary, 1, standing_at(vec3(0, 1.02F, 0)));
        if (cause == 2) {
            set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_WIND}, (plaza_cue_key){.velocity = {0.5F, 0, 0}});
        }
        if (cause == 3) assert_ok(plaza_secondary_set_cue(secondary, 1, NULL, 0, NULL, 0, NULL));
        advance(secondary, FRAME);
        now = figure_of(secondary, PUPPET);
        assert_false(info_of(secondary, PUPPET).asleep);
        assert_between(figure_distance(&now, &sleeping), 1e-3, 0.05);
    }
}

static plaza_secondary *jostling_crowd(plaza_rig *rig) {
    plaza_secondary *secondary = crowd_in(rig);
    set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_WIND},
            (plaza_cue_key){.value = 2, .volume = {PLAZA_VOLUME_SPHERE, {0, 1, 0}, .radius = 1}});
    set_cue(secondary, 2, (plaza_cue){2, .parts = 3, .kind = PLAZA_CUE_WEIGHT}, (plaza_cue_key){.value = 0.5F});
    return secondary;
}

TEST(every_set_of_instructions_gives_the_same_result_to_the_bit) {
    plaza_rig *rig = motley();
    plaza_secondary *all[3];
    uint32_t count = 0;
    for (; count < 3 && plaza_secondary_use_instructions(all[count] = jostling_crowd(rig), count); count++) {
        print_message("%s\n", plaza_secondary_use_instructions(all[count], count));
        for (int frame = 0; frame < 40; frame++) {
            sway_in_line(all[count], frame, 0.25F);
            assert_ok(plaza_secondary_update(all[count], frame < 20 ? FRAME : 0.019F, NULL));
        }
        assert_same(all[0], all[count]);
    }
    assert_string_equal(plaza_secondary_use_instructions(all[0], count - 1), "scalar");
}

typedef struct shift {
    plaza_secondary *secondary;
    uint32_t job_count;
    atomic_uint next;
} shift;

static void *work(void *context) {
    shift *jobs = context;
    for (uint32_t job; (job = atomic_fetch_add(&jobs->next, 1)) < jobs->job_count;) {
        plaza_secondary_run_job(jobs->secondary, jobs->job_count - 1 - job);
    }
    return NULL;
}

TEST(jobs_give_the_same_result_on_any_number_of_threads) {
    plaza_rig *rig = motley();
    plaza_secondary *alone = jostling_crowd(rig), *shared = jostling_crowd(rig);
    for (int frame = 0; frame < 40; frame++) {
        pthread_t threads[4];
        shift jobs = {shared, 0, 0};
        sway_in_line(alone, frame, 0.25F);
        sway_in_line(shared, frame, 0.25F);
        advance(alone, FRAME);
        assert_ok(plaza_secondary_begin(shared, FRAME, &jobs.job_count, NULL));
        assert_int_equal(jobs.job_count, CROWD);
        for (int i = 0; i <= frame % 4; i++) REQUIRE(pthread_create(&threads[i], NULL, work, &jobs) == 0);
        for (int i = 0; i <= frame % 4; i++) pthread_join(threads[i], NULL);
    }
    assert_same(alone, shared);
}

static plaza_status dress_and_cue(const plaza_allocator *allocator, plaza_rig *rig, plaza_secondary **secondary) {
    const plaza_cue wind = {.kind = PLAZA_CUE_WIND};
    plaza_status status = plaza_secondary_create(NULL, allocator, secondary, NULL);
    for (plaza_character_id id = 1; status == PLAZA_OK && id <= CROWD; id++) {
        status = plaza_secondary_dress(*secondary, id, rig, NULL);
    }
    return status == PLAZA_OK
               ? plaza_secondary_set_cue(*secondary, 1, &wind, sizeof wind, &(plaza_cue_key){.value = 1}, 1, NULL)
               : status;
}

TEST(each_allocation_may_fail_and_a_frame_makes_none) {
    plaza_rig *rig = motley();
    assert_ok(plaza_rig_finish(rig, NULL));
    for (plaza_status status = PLAZA_ERR_MEMORY, fail_at = 1; status != PLAZA_OK; fail_at++) {
        counting_allocator counter;
        plaza_secondary *secondary;
        counting_allocator_init(&counter, fail_at);
        status = dress_and_cue(&counter.allocator, rig, &secondary);
        assert_true(status == PLAZA_OK || status == PLAZA_ERR_MEMORY);
        const int64_t calls = counter.calls;
        for (int frame = 0; status == PLAZA_OK && frame < 10; frame++) {
            sway_in_line(secondary, frame, 0.25F);
            advance(secondary, FRAME);
        }
        assert_int_equal(counter.calls, calls);
        plaza_secondary_destroy(secondary);
        assert_int_equal(counter.live, 0);
    }
}

TEST(a_simulation_refuses_what_it_cannot_hold_or_does_not_know) {
    plaza_secondary_config config;
    plaza_secondary *secondary;
    plaza_error error;
    plaza_secondary_config_defaults(&config, sizeof config);
    config.substep_hz = 60;
    assert_status(plaza_secondary_create(&config, NULL, &secondary, &error), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "substep_hz must be from 200 to 300, not 60");
    config = (plaza_secondary_config){.size = 8, .capacity = 1}; /* As an older host would have it. */
    assert_ok(plaza_secondary_create(&config, NULL, &secondary, NULL));
    plaza_rig *rig = pigtail(as_rods);
    assert_status(plaza_secondary_dress(secondary, 1, rig, NULL), PLAZA_ERR_STATE);
    dress(secondary, 1, rig);
    assert_status(plaza_secondary_dress(secondary, 2, rig, NULL), PLAZA_ERR_LIMIT);
    assert_status(plaza_secondary_update(secondary, NAN, NULL), PLAZA_ERR_ARGUMENT);
    assert_status(plaza_secondary_update(secondary, -1, NULL), PLAZA_ERR_ARGUMENT);
    assert_status(plaza_secondary_notify(secondary, 2, 0, NULL), PLAZA_ERR_STALE_ID);
    assert_status(plaza_secondary_animate(secondary, 1, &(uint32_t){8}, &(plaza_bone_pose){.scale = 1}, 1, &error),
                  PLAZA_ERR_ARGUMENT);
    assert_contains(error.message, "there is no bone 8: its rig has 8");
    plaza_secondary_remove(secondary, 1);
    dress(secondary, 2, rig);
    plaza_secondary_destroy(secondary);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        THEATRE_TEST(detail_falls_with_distance_and_out_of_view_and_can_be_limited),
        THEATRE_TEST(one_who_paces_along_a_border_of_detail_does_not_flicker),
        THEATRE_TEST(a_shrinking_budget_takes_the_furthest_from_rods_to_springs_to_rest_and_is_never_exceeded),
        THEATRE_TEST(a_slow_frame_or_uneven_ones_change_nobodys_detail),
        THEATRE_TEST(a_sleeper_wakes_when_its_platform_tilts),
        THEATRE_TEST(sheets_and_faces_cannot_multiply_a_mesh_beyond_the_limits),
        THEATRE_TEST(no_change_of_detail_shows_a_jump),
        THEATRE_TEST(a_character_sleeps_when_all_is_still_and_wakes_at_once),
        THEATRE_TEST(every_set_of_instructions_gives_the_same_result_to_the_bit),
        THEATRE_TEST(jobs_give_the_same_result_on_any_number_of_threads),
        THEATRE_TEST(each_allocation_may_fail_and_a_frame_makes_none),
        THEATRE_TEST(a_simulation_refuses_what_it_cannot_hold_or_does_not_know),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
