/* Whole runs of the load tool on the virtual network, where errors and byte counts are exact. */
#include "loadtest/process/child.h"
#include "tests/support/keys.h"
#include "tests/support/load.h"

static plaza_report report;
static plaza_error error;

/* Twelve people who come and go, swerve, stop dead and jump, at 25 rows a second. */
static const char *write_trace(void) {
    static char text[400000];
    size_t length = (size_t)snprintf(text, sizeof text, "id,t,x,y,z\n");
    plaza_random random = {14};
    for (int id = 0; id < 12; id++) {
        plaza_vec3 at = vec3_flat(random_point(&random, 8)), velocity = {0};
        for (int row = id * 20; row < 300 + id * 20; row++) {
            if (row % 20 == 0) {
                velocity = vec3_scale(vec3_flat(random_point(&random, 4)), plaza_random_below(&random, 4) ? 1 : 0);
            }
            at = vec3_add_scaled(at, velocity, 0.04F);
            double air = row % 100 * 0.04;
            length += (size_t)snprintf(text + length, sizeof text - length, "%d,%.2f,%.3f,%.3f,%.3f\n", id, row * 0.04,
                                       at.x, fmax(4 * air - 4.9 * air * air, 0), at.z);
        }
    }
    return scratch_text("swerving.csv", text);
}

TEST(at_the_festival_bots_do_all_that_it_offers_and_motion_stays_true) {
    assert_ok(RUN_LOAD(&report, &error, "--scenario=festival", "--park", FESTIVAL, "--rules", FESTIVAL_RULES,
                       "--clients=500", "--observers=1", "--duration=60", MOBILE_LINK));
    assert_sound(&report);
    assert_between(report.path_error_cm_p95, 0.1, 3);
    REQUIRE(report.greetings > 0 && report.chests_opened > 0 && report.cards_stuck > 0 && report.swaps > 0 &&
            report.prizes > 0);
    assert_ok(RUN_LOAD(&report, &error, "--scenario=market", "--park", FESTIVAL, "--rules",
                       scratch_text("none.lua", ""), "--clients=8", "--duration=1"));
    assert_near(report.swaps, 0, 0);
    assert_ok(RUN_LOAD(&report, &error, "--scenario=market", "--park", FESTIVAL, "--rules", FESTIVAL_RULES,
                       "--clients=44", "--duration=3"));
    assert_between(report.swaps_per_s, 20, 80);
}

/* The fairground's script, which also sends someone away if any attraction has not been used in time. */
static const char *write_watchful_fairground(void) {
    static char text[16384];
    FILE *file = fopen(PLAZA_SOURCE_DIR "/server/parks/fairground.lua", "r");
    REQUIRE(file);
    size_t length = fread(text, 1, sizeof text / 2, file);
    fclose(file);
    snprintf(text + length, sizeof text - length, "%s",
             "local used, someone = {}\n"
             "local function watch(name, what)\n"
             "  local handler = on[name]\n"
             "  on[name] = function(e) used[what(e) or ''] = true; if handler then return handler(e) end end\n"
             "end\n"
             "watch('enter', function(e) someone = e.account; return e.zone end)\n"
             "watch('body_enter', function(e) return e.by and (e.zone:match 'goal$' or e.zone) end)\n"
             "watch('broke', function(e) return e.by and 'broke' end)\n"
             "watch('start', function() plaza.timer { name = 'audit', seconds = 62 } end)\n"
             "local on_timer = on.timer\n"
             "function on.timer(e)\n"
             "  used.wheel = used.wheel or #plaza.people { near = { 78, 14, 42 }, radius = 11 }.accounts > 0\n"
             "  if e.name ~= 'audit' then return on_timer(e) end\n"
             "  for _, what in ipairs { 'goal', 'Lap 12', 'broke', 'Trampoline', 'Ladder', 'Pool', 'Moon room', "
             "'wheel' } do\n"
             "    if not used[what] then print(what .. ' is unused'); plaza.kick { account = someone } end\n"
             "  end\n"
             "end\n");
    return scratch_text("watchful.lua", text);
}

TEST(at_the_fair_bots_play_everything_and_bodies_stay_true) {
    assert_ok(RUN_LOAD(&report, &error, "--scenario=fair", "--park", (PLAZA_SOURCE_DIR "/server/parks/fairground.json"),
                       "--rules", write_watchful_fairground(), "--clients=100", "--observers=9", "--duration=60",
                       "--snapshot-hz=5", MOBILE_LINK));
    assert_sound(&report);
    assert_between(report.bodies_awake_mean, 20, 100);
    assert_between(report.body_error_cm_p95, 0.01, 5);
    assert_between(report.drive_correction_cm_p95, 0.01, 5);
    assert_between(report.contact_gap_ms_p95, 0, 60);
    assert_between(report.body_rest_error_cm_max, 0, 1);
}

TEST(a_hard_trace_is_shown_faithfully_alone_and_in_a_crowd) {
    const char *path = write_trace();
    assert_ok(RUN_LOAD(&report, &error, "--trace", path, CLEAN_LINK));
    assert_faithful(&report);
    assert_true(report.joins == 12 && report.clients_connected == 12);
    assert_near(report.duration_s, 20.76, 0.01);
    assert_ok(RUN_LOAD(&report, &error, "--trace", path, "--clients=300", CLEAN_LINK));
    assert_faithful(&report);
    assert_near(report.clients_connected, 312, 0);
}

TEST(more_snapshots_are_never_worse_for_those_who_upload_seldom) {
    static const char *const rates[] = {"--snapshot-hz=1", "--snapshot-hz=2", "--snapshot-hz=5", "--snapshot-hz=10"};
    for (size_t i = 0; i < PLAZA_COUNT(rates); i++) {
        assert_ok(RUN_LOAD(&report, &error, "--trace", write_trace(), "--upload-hz=1", rates[i]));
        assert_sound(&report);
        assert_between(report.path_error_cm_p95, 0.1, 3);
    }
}

TEST(live_playback_is_nearer_to_the_present) {
    assert_ok(RUN_LOAD(&report, &error, "--clients=40", MOBILE_LINK));
    double faithful = report.live_error_cm_mean;
    assert_ok(RUN_LOAD(&report, &error, "--clients=40", "--playback=live", MOBILE_LINK));
    assert_sound(&report);
    assert_between(report.live_error_cm_mean, 1, faithful / 5);
    assert_true(isnan(report.path_error_cm_p99));
}

TEST(four_thousand_strollers_get_under_4_kb_a_second_each) {
    assert_ok(
        RUN_LOAD(&report, &error, "--park", FESTIVAL, "--clients=4000", "--duration=10", "--near-hz=0", CLEAN_LINK));
    assert_sound(&report);
    assert_near(report.clients_connected, 4000, 0);
    assert_between(report.down_bytes_per_s, 2000, 4000);
    assert_between(report.up_bytes_per_s, 400, 1000);
    assert_between(report.snapshots_received_percent, 99, 101);
    assert_near(report.visible_mean, 128, 128 * 0.05);
    assert_between(report.missing_percent, 0, 1);
    assert_between(report.named_percent, 95, 100);
    assert_true(report.trigger_events > 1000);
}

TEST(close_neighbours_are_drawn_soon_and_truly_for_few_bytes) {
    static const char *const seeds[] = {"--seed=1", "--seed=2"};
    for (size_t i = 0; i < PLAZA_COUNT(seeds); i++) {
        assert_ok(RUN_LOAD(&report, &error, "--clients=1000", "--observers=8", "--duration=4", "--snapshot-hz=5",
                           seeds[i], CLEAN_LINK));
        assert_sound(&report);
        assert_between(report.close_delay_ms_mean, 90, 140);
        assert_between(report.path_error_cm_p95, 0.1, 2);
        assert_between(report.down_bytes_per_s, 6000, 9000);
    }
}

TEST(a_concert_shows_its_performer_and_its_whole_crowd_on_a_mobile_link) {
    assert_ok(
        RUN_LOAD(&report, &error, "--scenario=concert", "--clients=1000", "--duration=4", "--near-hz=0", MOBILE_LINK));
    assert_sound(&report);
    assert_between(report.performer_seen_percent, 99.9, 100);
    assert_between(report.far_crowd_error_percent, 0.5, 10);
    assert_between(report.far_crowd_bytes_per_s, 100, 1000);
}

TEST(a_viewer_in_a_crush_keeps_its_neighbours) {
    assert_ok(
        RUN_LOAD(&report, &error, "--scenario=crush", "--clients=400", "--duration=3", "--near-hz=0", CLEAN_LINK));
    assert_between(report.near_kept_percent, 90, 100);
}

TEST(every_scenario_is_sound_on_a_mobile_link) {
    const char *scenarios[] = {"stroll", "hotspot", "idle", "churn"};
    double bytes[PLAZA_COUNT(scenarios)];
    for (size_t i = 0; i < PLAZA_COUNT(scenarios); i++) {
        assert_ok(
            RUN_LOAD(&report, &error, "--park", FESTIVAL, "--clients=300", "--scenario", scenarios[i], MOBILE_LINK));
        assert_sound(&report);
        assert_near(report.visible_mean / report.in_range_mean, 1, 0.05);
        /* Under churn six leave each second, and those of the last second or two are not back yet. */
        assert_between(report.joins - 300, i == 3 ? 6 * 18 : 0, i == 3 ? 6 * 20 : 0);
        bytes[i] = report.down_bytes_per_s;
    }
    assert_true(bytes[2] < bytes[0] / 3 && bytes[1] > bytes[0]);
}

#define LOSSY_CHURN                                                                                                    \
    "--clients=500", "--scenario=churn", "--latency-ms=50", "--jitter-ms=20", "--max-visible=1", "--observers=1"

TEST(under_heavy_loss_everyone_downloads_the_park_and_gets_in) {
    assert_ok(RUN_LOAD(&report, &error, LOSSY_CHURN, "--park", FESTIVAL, "--loss=20", "--duration=5"));
    assert_between(report.joins, 500, 550);
    /* Bots share their sockets, so each dials from a slot that the server may still be answering for another. */
    assert_ok(RUN_LOAD(&report, &error, LOSSY_CHURN, "--loss=35", "--duration=60"));
    assert_int_equal(report.failed_joins, 0);
    assert_between(report.joins, 900, 1100);
    static const char *const seeds[] = {"--seed=2", "--seed=4", "--seed=5"};
    for (size_t i = 0; i < PLAZA_COUNT(seeds); i++) {
        assert_ok(RUN_LOAD(&report, &error, LOSSY_CHURN, "--loss=35", "--duration=1", seeds[i]));
        assert_between(report.joins, 500, 520);
    }
}

TEST(a_bad_link_costs_delay_and_nothing_else) {
    assert_ok(RUN_LOAD(&report, &error, "--park", FESTIVAL, "--clients=200", BAD_LINK));
    assert_sound(&report);
    assert_between(report.delay_ms_mean, 800, 1300);
    assert_between(report.snapshots_received_percent, 80, 92);
    assert_between(report.missing_percent, 0, 1);
}

TEST(a_seed_decides_the_whole_run) {
    plaza_report again;
    assert_ok(RUN_LOAD(&report, &error, "--clients=30", "--seed=5", BAD_LINK));
    assert_ok(RUN_LOAD(&again, &error, "--clients=30", "--seed=5", BAD_LINK));
    assert_true(again.path_error_cm_mean == report.path_error_cm_mean &&
                again.down_bytes_per_s == report.down_bytes_per_s);
    assert_ok(RUN_LOAD(&again, &error, "--clients=30", "--seed=6", BAD_LINK));
    assert_true(again.down_bytes_per_s != report.down_bytes_per_s);
}

/* All that the program prints. A process of its own has another id, other addresses and another time. */
static char *output_of(const char *scenario, const char *const extra[3]) {
    const char *arguments[] = {(PLAZA_BIN_DIR "/plaza-load"),
                               "--virtual",
                               "--quiet",
                               "--clients=24",
                               "--duration=12",
                               "--outage=2:4",
                               "--loss=10",
                               "--seed=1",
                               "--scenario",
                               scenario,
                               extra[0],
                               extra[1],
                               extra[2],
                               NULL};
    plaza_child child = {0};
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out);
    assert_ok(plaza_child_start(&child, plaza_child_exec, arguments, NULL));
    for (const char *line; (line = plaza_child_read_line(&child, 600000));) fprintf(out, "%s\n", line);
    plaza_child_stop(&child);
    fclose(out);
    return text;
}

static void assert_repeatable(const char *scenario, const char *const extra[3]) {
    char *first = output_of(scenario, extra), *second = output_of(scenario, extra);
    assert_contains(first, "snapshots received");
    assert_string_equal(first, second);
    free(first);
    free(second);
}

TEST(a_seed_gives_one_result_in_every_process_though_clients_reconnect) {
    const char *const scenarios[] = {"stroll", "hotspot", "idle", "churn", "crush", "festival", "market"};
    for (size_t i = 0; i < PLAZA_COUNT(scenarios); i++) assert_repeatable(scenarios[i], (const char *[3]){NULL});
    assert_repeatable("stroll", (const char *[3]){"--keys", scratch_text("keys.json", json(TEST_KEYS))});
}

TEST(a_seed_decides_the_order_of_a_scripts_tables) {
    const char *rules = scratch_text("order.lua", "function on.start()\n"
                                                  "  local set, order = {}, ''\n"
                                                  "  for i = 1, 40 do set['key' .. i] = i end\n"
                                                  "  for _, i in pairs(set) do order = order .. ' ' .. i end\n"
                                                  "  print('order:' .. order)\n"
                                                  "end\n");
    const char *const extra[3] = {"--rules", rules};
    char *first = output_of("idle", extra), *second = output_of("idle", extra);
    assert_contains(first, "order:");
    assert_string_equal(strstr(first, "order:"), strstr(second, "order:"));
    free(first);
    free(second);
}

TEST(a_short_outage_is_survived_and_a_long_one_fails_the_run) {
    assert_ok(RUN_LOAD(&report, &error, "--clients=20", "--outage=5:2"));
    assert_true(plaza_report_passed(&report));
    assert_near(report.snapshots_received_percent, 90, 2);
    assert_ok(RUN_LOAD(&report, &error, "--clients=20", "--outage=1:40", "--duration=55"));
    assert_false(plaza_report_passed(&report));
    assert_contains(report.failure.message, "20 were disconnected");
}

TEST(the_delay_is_back_under_800_ms_within_five_seconds_of_an_outage) {
    const char *const outages[] = {"--outage=3:1", "--outage=3:2", "--outage=3:8"};
    for (size_t i = 0; i < PLAZA_COUNT(outages); i++) {
        assert_ok(RUN_LOAD(&report, &error, "--clients=100", outages[i], MOBILE_LINK));
        for (size_t second = 3 + strtoul(outages[i] + strlen("--outage=3:"), NULL, 10) + 4; second < 20; second++) {
            assert_between(plaza_ratio_value(report.recording.series[PLAZA_SERIES_DELAY_MS][second]), 600, 800);
            assert_between(plaza_ratio_value(report.recording.series[PLAZA_SERIES_ERROR_CM][second]), 0.1, 2);
        }
    }
}

TEST(a_trace_that_is_too_fast_fails_and_one_outside_the_park_is_refused) {
    assert_ok(RUN_LOAD(&report, &error, "--trace", scratch_text("fast.csv", "id,t,x,y,z\n1,0,0,0,0\n1,4,80,0,0\n")));
    assert_false(plaza_report_passed(&report));
    assert_contains(report.failure.message, "the park allows 10 m/s");
    assert_status(
        RUN_LOAD(&report, &error, "--trace", scratch_text("out.csv", "id,t,x,y,z\n1,0,99,0,0\n1,4,101,0,0\n")),
        PLAZA_ERR_CONFIG);
    assert_contains(error.message, "4.00 s into the trace, id 1 is at [101, 0, 0], outside the boundary");
}

TEST(a_park_with_spawn_points_only_is_entered_there) {
    const char *park = scratch_text(
        "small.json", json("{'name': 'Small', 'boundary': {'min': [0, 0, 0], 'max': [20, 5, 20]},"
                           " 'avatar': {'max_speed': 1}, 'spawns': [{'position': [1, 0, 1], 'radius': 5}]}"));
    assert_ok(RUN_LOAD(&report, &error, "--park", park, "--clients=30"));
    assert_sound(&report);
    assert_status(RUN_LOAD(&report, &error, "--park", park, "--scenario=hotspot"), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "30 x 30 m of open ground");
}

TEST(bots_wander_over_stairs_and_platforms_on_the_bad_link_without_corrections) {
    assert_ok(
        RUN_LOAD(&report, NULL, "--park", PLAYGROUND, "--clients=100", "--observers=2", "--duration=40", BAD_LINK));
    if (!plaza_report_passed(&report)) fail_msg("%s", report.failure.message);
    assert_true(report.trigger_events > 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_the_festival_bots_do_all_that_it_offers_and_motion_stays_true),
        cmocka_unit_test(at_the_fair_bots_play_everything_and_bodies_stay_true),
        cmocka_unit_test(a_hard_trace_is_shown_faithfully_alone_and_in_a_crowd),
        cmocka_unit_test(more_snapshots_are_never_worse_for_those_who_upload_seldom),
        cmocka_unit_test(live_playback_is_nearer_to_the_present),
        cmocka_unit_test(four_thousand_strollers_get_under_4_kb_a_second_each),
        cmocka_unit_test(close_neighbours_are_drawn_soon_and_truly_for_few_bytes),
        cmocka_unit_test(a_concert_shows_its_performer_and_its_whole_crowd_on_a_mobile_link),
        cmocka_unit_test(a_viewer_in_a_crush_keeps_its_neighbours),
        cmocka_unit_test(every_scenario_is_sound_on_a_mobile_link),
        cmocka_unit_test(under_heavy_loss_everyone_downloads_the_park_and_gets_in),
        cmocka_unit_test(a_bad_link_costs_delay_and_nothing_else),
        cmocka_unit_test(a_seed_decides_the_whole_run),
        cmocka_unit_test(a_seed_gives_one_result_in_every_process_though_clients_reconnect),
        cmocka_unit_test(a_seed_decides_the_order_of_a_scripts_tables),
        cmocka_unit_test(a_short_outage_is_survived_and_a_long_one_fails_the_run),
        cmocka_unit_test(the_delay_is_back_under_800_ms_within_five_seconds_of_an_outage),
        cmocka_unit_test(a_trace_that_is_too_fast_fails_and_one_outside_the_park_is_refused),
        cmocka_unit_test(a_park_with_spawn_points_only_is_entered_there),
        cmocka_unit_test(bots_wander_over_stairs_and_platforms_on_the_bad_link_without_corrections),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
