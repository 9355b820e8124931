/* The real programs, on real sockets on loopback. */
#include "server/net/enet/listener.h"
#include "tests/support/programs.h"

TEST(the_server_describes_itself_and_checks_its_files) {
    assert_exits(START("plaza-server", "--help"), 0, "--snapshot-hz N");
    assert_exits(START("plaza-server", "--version"), 0, plaza_version());
    assert_exits(START("plaza-server", "--check", "--park", FESTIVAL), 0, "venues: 30");
    assert_exits(START("plaza-server", "--check", "--park", scratch_text("bad.json", "{\n,")), 1, "bad.json: line 2");
    assert_exits(START("plaza-server", "--check", "--listen=0.0.0.0:7777"), 1, "--allow-guests");
}

TEST(a_designer_learns_what_becomes_of_a_parks_bodies) {
    const char *park = PLAZA_SOURCE_DIR "/tests/fuzz/seeds/bodies.json";
    /* A kinematic body that stands still is a solid to the server. */
    assert_exits(START("plaza-server", "--check", "--park", park), 0, "Physics   bodies: 5, joints: 4");
    assert_exits(START("plaza-settle", park), 0, "Broken    Glue after");
    assert_contains(output, "Lost      Stray at [12, ");
    assert_contains(output, "Resting   bodies[5] at [0, 0.5, 5]");
    assert_exits(START("plaza-settle", "--seconds", "0.1", park, "--json"), 0, "\"state\": \"awake\"");
    assert_exits(START("plaza-settle", "missing.json"), 1, "(PLAZA_ERR_FILE)");
    assert_exits(START("plaza-settle", "--json"), 2, "Usage");
}

TEST(a_second_server_cannot_take_the_same_port) {
    const char *address = address_of(START("plaza-server", "--listen=127.0.0.1:0"));
    assert_exits(START("plaza-server", "--listen", address), 1, "(PLAZA_ERR_ADDRESS_IN_USE)");
}

TEST(example_clients_meet_are_refused_when_full_and_are_told_of_a_stop) {
    plaza_child *server = START("plaza-server", "--listen=127.0.0.1:0", "--max-clients=2");
    const char *address = address_of(server);
    char by_name[64];
    snprintf(by_name, sizeof by_name, "localhost%s", strchr(address, ':'));
    plaza_child *first = START("plaza-walker", address, "60"), *second = START("plaza-walker", by_name, "60");
    assert_contains(await(first, "I see Walker"), "hats/straw");
    await(second, "I see Walker");
    assert_exits(START("plaza-walker", address), 1, "(PLAZA_ERR_SERVER_FULL)");

    plaza_child_signal(server, SIGUSR1);
    assert_contains(await(server, "stats "), "clients=2");
    plaza_child_signal(server, SIGTERM);
    assert_exits(first, 1, "the server is shutting down (PLAZA_ERR_SERVER_STOPPED)");
    assert_exits(second, 1, "(PLAZA_ERR_SERVER_STOPPED)");
    assert_exits(server, 0, "stopped");
}

#define YARD(more)                                                                                                     \
    json("{'name': 'Yard', 'boundary': {'min': [-20, 0, -20], 'max': [20, 5, 20]}, 'spawns': [{'position': [0, 0, "    \
         "0]}]" more "}")

TEST(a_hangup_reloads_the_park_under_a_visitor_and_a_broken_file_changes_nothing) {
    plaza_child *server = START("plaza-server", "--listen=127.0.0.1:0", "--park", scratch_text("yard.json", YARD("")));
    plaza_child *walker = START("plaza-walker", address_of(server), "60");
    await(walker, "Entering Yard");
    scratch_text("yard.json", YARD(", 'zones': [{'name': 'Rain', 'center': [0, 2, 0], 'size': [40, 4, 40]}]"));
    plaza_child_signal(server, SIGHUP);
    assert_contains(await(server, "reloaded the park"), "1 added, 0 changed, 0 removed");
    await(walker, "Now in Rain");
    scratch_text("yard.json", YARD(", 'zone': []"));
    plaza_child_signal(server, SIGHUP);
    assert_contains(await(server, "the park stays as it was"), "did you mean \"zones\"");
    scratch_text("yard.json", YARD(""));
    plaza_child_signal(server, SIGHUP);
    await(walker, "No longer in Rain");
}

TEST(junk_and_oversized_datagrams_disturb_nobody) {
    plaza_child *server = START("plaza-server", "--listen=127.0.0.1:0", "--max-clients=2");
    const char *address = address_of(server);
    plaza_child *walker = START("plaza-walker", address, "3");
    await(walker, "Entering");
    plaza_endpoint to;
    assert_ok(plaza_resolve(address, &to, NULL));
    int sender = socket(AF_INET, SOCK_DGRAM, 0);
    plaza_random random = {15};
    for (size_t i = 0; i < 200; i++) {
        uint64_t junk[1024];
        for (size_t j = 0; j < PLAZA_COUNT(junk); j++) junk[j] = plaza_random_next(&random);
        assert_true(sendto(sender, junk, i % 10 ? i : i * 40, 0, &to.any, sizeof to.v4) >= 0);
    }
    close(sender);
    assert_exits(walker, 0, "");
    plaza_child_signal(server, SIGUSR1);
    assert_true(strtol(await(server, " uploads="), NULL, 10) > 10);
}

TEST(real_sockets_carry_the_same_bytes_as_the_virtual_network) {
    /* Whether the tool kept up depends on the machine, so its exit status is not looked at. */
    finish(START("plaza-load", "--spawn", "--park", FESTIVAL, "--clients=200", "--observers=2", "--duration=6",
                 "--latency-ms=20", "--loss=1", "--json"));
    double down = figure("down_bytes_per_s"), up = figure("up_bytes_per_s");
    assert_near(figure("clients_connected"), 200, 0);
    assert_near(figure("\"disconnects") + figure("\"corrections") + figure("unpaired_trigger_events"), 0, 0);
    assert_true(figure("server_cores") > 0 && figure("server_rss_mb") > 0 && figure("tick_ms_p99") > 0);
    assert_exits(START("plaza-load", "--virtual", "--park", FESTIVAL, "--clients=200", "--observers=2", "--duration=6",
                       "--latency-ms=20", "--loss=1", "--json"),
                 0, "Passed");
    assert_near(figure("down_bytes_per_s") / down, 1, 0.05);
    assert_near(figure("up_bytes_per_s") / up, 1, 0.05);
}

TEST(the_load_tool_fails_when_people_cannot_get_in) {
    const char *address = address_of(START("plaza-server", "--listen=127.0.0.1:0", "--max-clients=5"));
    assert_exits(START("plaza-load", "--connect", address, "--clients=8", "--duration=0.5"), 1,
                 "FAILED: 3 could not join");
    assert_exits(START("plaza-load", "--clients=8"), 2, "choose one of");
}

TEST(the_floor_is_measured) {
    assert_exits(START("plaza-bench", "floor", "--clients=50", "--duration=1", "--json"), 0, "{\"clients\":50,");
    assert_true(figure("server_cores") > 0 && figure("snapshots_received_percent") > 0);
    assert_exits(START("plaza-bench", "ceiling"), 1, "name a benchmark");
}

TEST(the_benchmarks_report_their_figures_and_agree_with_any_peers) {
    assert_exits(START("plaza-bench", "bvh", "--clients=1000", "--steps=30", "--json"), 0, "\"bullet_ray_ns\":");
    assert_between(figure("sah_ratio_worst"), 0.9, 1.2);
    assert_between(figure("bytes_per_proxy"), 24, 100);
    assert_exits(START("plaza-bench", "controller", "--clients=100", "--steps=60", "--json"), 0, "\"jolt_step_ns\":");
    assert_between(figure("plaza_walked_m"), 1.4, 5);
}

TEST(the_benchmarks_of_hair_and_cloth_report_their_figures) {
    assert_exits(START("plaza-bench", "bodies", "--percent=10", "--steps=90", "--scene=ragdolls", "--json"), 0,
                 "\"escaped\":0.0000,");
    assert_exits(START("plaza-bench", "bodies", "--percent=5", "--steps=60", "--scene=cars"), 0, "rewind_bytes");
    assert_exits(START("plaza-bench", "springs", "--clients=2", "--steps=1", "--json"), 0, "\"scalar_frame_us\":");
    assert_exits(START("plaza-bench", "rods", "--clients=1", "--steps=1", "--json"), 0, "\"penetration_mm_p99\":null");
    assert_between(figure("sag_240_hz_mm"), 24, 26);
    assert_exits(START("plaza-bench", "rods", "--motion=nowhere.bvh"), 1, "nowhere.bvh: cannot be opened");
}

#define EXAMPLE_RIG(name) (PLAZA_SOURCE_DIR "/client-sdk/rigs/" name ".json")

TEST(the_twirl_example_draws_every_frame_of_another_clients_dance) {
    const char *address = address_of(START("plaza-server", "--listen=127.0.0.1:0"));
    assert_exits(START("plaza-twirl", address, EXAMPLE_RIG("skirt")), 1,
                 "skirt.json: chains[0].parent: there is no bone \"Hips\"");
    plaza_child *twirl = START("plaza-twirl", address, EXAMPLE_RIG("body"), EXAMPLE_RIG("ponytail"));
    char first[4096];
    snprintf(first, sizeof first, "%s", await(twirl, "animation-delay:0s"));
    assert_string_not_equal(first, await(twirl, "animation-delay:1.2s"));
    await(twirl, "animation-delay:5.45s");
    assert_exits(twirl, 0, "</svg>");
}

TEST(the_collision_example_tells_its_story) {
    assert_exits(
        START("plaza-courtyard", ""), 0,
        "The hero enters the gate\nThe hero exits the gate\nIt stands 0.20 m up, and sees the wall 0.32 m ahead");
}

TEST(the_example_of_bodies_tells_its_story) {
    assert_exits(START("plaza-skittles", ""), 0,
                 "The kart hits a crate at 10 m/s\nAfter 4 s it has gone 37 m, and broken ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(the_server_describes_itself_and_checks_its_files),
        PROGRAM_TEST(a_designer_learns_what_becomes_of_a_parks_bodies),
        PROGRAM_TEST(a_second_server_cannot_take_the_same_port),
        PROGRAM_TEST(example_clients_meet_are_refused_when_full_and_are_told_of_a_stop),
        PROGRAM_TEST(a_hangup_reloads_the_park_under_a_visitor_and_a_broken_file_changes_nothing),
        PROGRAM_TEST(junk_and_oversized_datagrams_disturb_nobody),
        PROGRAM_TEST(real_sockets_carry_the_same_bytes_as_the_virtual_network),
        PROGRAM_TEST(the_load_tool_fails_when_people_cannot_get_in),
        PROGRAM_TEST(the_floor_is_measured),
        PROGRAM_TEST(the_benchmarks_report_their_figures_and_agree_with_any_peers),
        PROGRAM_TEST(the_benchmarks_of_hair_and_cloth_report_their_figures),
        PROGRAM_TEST(the_twirl_example_draws_every_frame_of_another_clients_dance),
        PROGRAM_TEST(the_collision_example_tells_its_story),
        PROGRAM_TEST(the_example_of_bodies_tells_its_story),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
