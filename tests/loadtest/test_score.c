/* The judge is shown drawings with known faults, to prove that it sees them. */
#include "loadtest/load/score.h"
#include "tests/support/testing.h"

enum { DELAY_US = 500000, FRAMES = 600 };

typedef void fault(int frame, plaza_avatar *avatar, uint32_t *count);

static plaza_score score;

/* An observer at the origin draws someone who passes at 2 m/s. */
static void judge(fault *spoil) {
    static const plaza_waypoint standing[] = {{0}},
                                passing[] = {{.position = {-10, 0, 5}}, {20000000, .position = {30, 0, 5}}};
    plaza_traced people[] = {{"observer", standing, 1}, {"other", passing, 2}};
    static const plaza_plan plan;
    plaza_population population;
    plaza_scorer scorer;
    plaza_client *client = NULL;
    plaza_park *park = park_with("");
    plaza_trace trace = {.people = people, .count = 2};
    REQUIRE(plaza_population_init(&population, &plan, &trace) && plaza_scorer_init(&scorer, &population));
    assert_ok(plaza_client_create(NULL, NULL, &client, NULL));
    for (uint32_t i = 0; i < 2; i++) {
        plaza_person *person = plaza_population_add(&population, &(plaza_profile){0});
        plaza_route_follow(&person->route, &people[i], 0);
        plaza_population_ready(&population, person,
                               &(plaza_client_info){.avatar = i + 1, .max_visible = 9, .view_radius = 50}, park,
                               vec3(0, 0, 0), 0);
        plaza_population_entered(&population, person, 0);
    }
    score = (plaza_score){0};
    for (int frame = 0; frame < FRAMES; frame++) {
        int64_t now_us = 2000000 + (int64_t)frame * PLAZA_FRAME_US;
        plaza_avatar avatar = {.id = 2, .source_time_us = now_us - DELAY_US};
        avatar.pose = plaza_route_at(&population.people[1].route, avatar.source_time_us).pose;
        uint32_t count = 1;
        if (spoil) spoil(frame, &avatar, &count);
        plaza_score_frame(&score, &scorer, &population,
                          &(plaza_drawing){client, &population.people[0], &avatar, count, now_us, 0});
    }
    plaza_client_destroy(client);
    plaza_scorer_release(&scorer);
    plaza_population_release(&population);
    plaza_park_destroy(park);
}

static double mean(plaza_ratio ratio) {
    return ratio.part / ratio.whole;
}

TEST(a_true_drawing_has_no_fault_but_its_delay) {
    judge(NULL);
    assert_near(score.error_cm.max, 0, 0.001);
    assert_near(mean(score.delay_ms), 500, 0.001);
    assert_near(mean(score.live_error_cm), 100, 0.01);
    assert_true(score.pops == 0 && mean(score.missing) == 0 && mean(score.stalled) == 0 && mean(score.in_range) == 1);
}

static void lie_about_the_time(int frame, plaza_avatar *avatar, uint32_t *count) {
    avatar->source_time_us += 50000;
    *count = frame < FRAMES * 3 / 4;
}

TEST(a_wrong_time_is_a_path_error_and_an_absence_is_missed) {
    judge(lie_about_the_time);
    assert_near(plaza_histogram_mean(&score.error_cm), 10, 0.01);
    assert_near(mean(score.missing), 0.25, 0.001);
}

static void freeze_then_catch_up(int frame, plaza_avatar *avatar, uint32_t *count) {
    *count = 1;
    if (frame % 100 <= 10) avatar->pose.position.x -= 2 * (float)(frame % 100) * PLAZA_FRAME_US * 1e-6F;
    avatar->flags = PLAZA_AVATAR_JUMPED; /* The SDK's own word excuses nothing. */
}

TEST(a_freeze_is_a_stall_and_catching_up_is_a_pop) {
    judge(freeze_then_catch_up);
    assert_int_equal(score.pops, 6);
    assert_near(mean(score.stalled), 0.1, 0.001);
}

TEST(a_zone_event_without_its_partner_is_counted) {
    static const plaza_plan plan = {.clients = 1};
    static const plaza_trace trace;
    plaza_population population;
    REQUIRE(plaza_population_init(&population, &plan, &trace));
    plaza_person *person = plaza_population_add(&population, &(plaza_profile){0});
    plaza_population_entered(&population, person, 0);
    plaza_population_zone_event(&population, person, 1, true);
    plaza_population_zone_event(&population, person, 1, false);
    assert_int_equal(population.tally.unpaired_events, 0);
    plaza_population_zone_event(&population, person, 1, false);
    plaza_population_zone_event(&population, person, 2, true);
    plaza_population_zone_event(&population, person, 2, true);
    plaza_population_leaving(&population, person, 1000);
    plaza_population_ended(&population, person, &(plaza_error){0}, 2000);
    assert_int_equal(population.tally.unpaired_events, 3);
    plaza_population_release(&population);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_true_drawing_has_no_fault_but_its_delay),
        cmocka_unit_test(a_wrong_time_is_a_path_error_and_an_absence_is_missed),
        cmocka_unit_test(a_freeze_is_a_stall_and_catching_up_is_a_pop),
        cmocka_unit_test(a_zone_event_without_its_partner_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
