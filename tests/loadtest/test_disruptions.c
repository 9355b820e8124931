/* Whole runs of the load tool on the virtual network, against a server that pauses or reloads its park.
 * The linker puts this file's functions in front of the server's tick and of the links. */
#include "loadtest/network/network.h"
#include "loadtest/network/virtual_server.h"
#include "tests/support/levels.h"
#include "tests/support/load.h"

enum { PAUSE_US = 600000, RELOAD_US = 300000, CRATES = 100, SEEDS = 4 };

static plaza_report report;

static struct {
    void (*before_tick)(plaza_virtual_server *server);
    plaza_random random;
    int64_t next_us, running_until_us;
    int64_t pause_us;
    bool held[PLAZA_DIRECTIONS]; /* What is sent now waits out a pause as well. */
} disruption;

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker chooses these names. */
bool __real_plaza_virtual_server_advance(plaza_virtual_server *server);
bool __wrap_plaza_virtual_server_advance(plaza_virtual_server *server);
bool __real_plaza_link_carry(plaza_link *link, plaza_direction direction, size_t size, int64_t now_us,
                             plaza_random *random, int64_t *arrival_us);
bool __wrap_plaza_link_carry(plaza_link *link, plaza_direction direction, size_t size, int64_t now_us,
                             plaza_random *random, int64_t *arrival_us);

bool __wrap_plaza_virtual_server_advance(plaza_virtual_server *server) {
    if (plaza_network_now_us() >= disruption.next_us) disruption.before_tick(server);
    return plaza_network_now_us() < disruption.running_until_us && __real_plaza_virtual_server_advance(server);
}

bool __wrap_plaza_link_carry(plaza_link *link, plaza_direction direction, size_t size, int64_t now_us,
                             plaza_random *random, int64_t *arrival_us) {
    if (!__real_plaza_link_carry(link, direction, size, now_us, random, arrival_us)) return false;
    if (disruption.held[direction]) *arrival_us += disruption.pause_us;
    return true;
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

static const char *seed_flag(uint32_t seed, void (*before_tick)(plaza_virtual_server *server)) {
    static char flag[32];
    memset(&disruption, 0, sizeof disruption);
    disruption.before_tick = before_tick;
    disruption.random.state = seed;
    snprintf(flag, sizeof flag, "--seed=%u", seed);
    return flag;
}

static void assert_left_alone(uint32_t seed, uint32_t clients) {
    if (report.corrections == 0 && report.unpaired_trigger_events == 0 && report.clients_connected == clients) return;
    testing_fail(__FILE__, __LINE__, "seed %u: %.0f inside, %.0f corrections, %.0f unpaired zone events", seed,
                 report.clients_connected, report.corrections, report.unpaired_trigger_events);
}

/* A real server stops in the middle of a tick too: with datagrams unread, or with its answers unsent. */
static void run_briefly(plaza_virtual_server *server) {
    (void)server;
    int64_t now_us = plaza_network_now_us();
    disruption.pause_us = PAUSE_US;
    disruption.next_us = now_us + PAUSE_US;
    disruption.running_until_us = now_us + 2000 + plaza_random_below(&disruption.random, 18000);
    for (int i = 0; i < PLAZA_DIRECTIONS; i++) disruption.held[i] = plaza_random_below(&disruption.random, 2);
}

TEST(bots_that_join_a_server_which_hardly_runs_are_not_corrected_and_their_zone_events_pair) {
    static const uint32_t seeds[] = {1, 2, 3, 28}; /* In the last, a bot's clock steps while it rides a platform. */
    for (size_t i = 0; i < PLAZA_COUNT(seeds); i++) {
        uint32_t seed = seeds[i];
        assert_ok(RUN_LOAD(&report, NULL, "--park", seed % 2 ? FESTIVAL : PLAYGROUND, "--clients=100", "--duration=10",
                           seed % 4 < 2 ? "--snapshot-hz=5" : "--snapshot-hz=2", seed_flag(seed, run_briefly)));
        assert_left_alone(seed, 100);
        assert_true(report.trigger_events > 0);
    }
}

static const char *write_crates(void) {
    static char text[CRATES * 100 + 300];
    int length = snprintf(text, sizeof text,
                          "{'name': 'Yard', 'boundary': {'min': [-20, 0, -20], 'max': [20, 20, 20]}, 'enter_anywhere': "
                          "true, 'spawns': [{'position': [19, 0, 19]}], 'solids': [");
    for (int i = 0; i < CRATES; i++) {
        plaza_vec3 at = random_point(&disruption.random, 17);
        float side = 0.5F + (float)(i % 4) / 2;
        length += snprintf(text + length, sizeof text - (size_t)length,
                           "{'center': [%.2f, %.2f, %.2f], 'size': [%g, %g, %g], 'yaw_degrees': %d}%s", at.x, side / 2,
                           at.z, side, side, side, i % 3 * 25, i + 1 < CRATES ? "," : "]}");
    }
    return text;
}

static void move_crates(plaza_virtual_server *server) {
    disruption.next_us = plaza_network_now_us() + RELOAD_US;
    disruption.running_until_us = INT64_MAX;
    plaza_park *version = park_from(write_crates());
    assert_ok(revise_level(&server->catalog.list->level, version, &(plaza_diff_summary){0}, NULL));
    plaza_park_destroy(version);
}

TEST(bots_are_not_corrected_while_a_hundred_crates_move_under_them_three_times_a_second) {
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        const char *flag = seed_flag(seed, move_crates);
        assert_ok(RUN_LOAD(&report, NULL, "--park", scratch_text("crates.json", json(write_crates())), "--clients=80",
                           seed % 2 ? CLEAN_LINK : "--loss=5", flag));
        assert_left_alone(seed, 80);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bots_that_join_a_server_which_hardly_runs_are_not_corrected_and_their_zone_events_pair),
        cmocka_unit_test(bots_are_not_corrected_while_a_hundred_crates_move_under_them_three_times_a_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
