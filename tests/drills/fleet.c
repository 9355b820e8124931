/* Restarts, kills and rushes a fleet of real servers on a real Redis, and prints the figures of docs/benchmarks.md.
 *
 *     plaza-drill-fleet CLIENTS [restart|kill|failover|rush]    where the rush has two thirds more clients
 */
#include <sys/stat.h>

#include "server/base/file.h"
#include "tests/drills/traders.h"
#include "tests/support/fleet.h"

#define FESTIVAL_PARK ("--park=" PLAZA_SOURCE_DIR "/server/parks/festival.json")
#define SETTLING_S 7 /* The load tool's settling time, plus a margin. */
enum { SERVERS = 3, RUSH_ROOMS = 20 };

static long clients;
static test_redis redis;
static member *servers[SERVERS];
static bool trading, all_held = true;

typedef struct flag {
    char text[640];
} flag;

static flag number_flag(const char *name, long value) {
    flag made;
    snprintf(made.text, sizeof made.text, "--%s=%ld", name, value);
    return made;
}

static void expect(bool holds, const char *what) {
    if (!holds) printf("    FAILED: %s\n", what);
    all_held &= holds;
}

static double seconds_since(int64_t time_us) {
    return (double)(plaza_now_us() - time_us) * 1e-6;
}

/* ---- A crowd at the festival, and traders in a private room of another park */

static void step_traders(void) {
    traders_step(trading);
}

static void copy_to_scratch(const char *from, const char *name) {
    plaza_text_file file;
    assert_ok(plaza_read_text_file(from, 1 << 20, &file, NULL));
    scratch_text(name, file.text);
    free(file.text);
}

static member *start_server(const char *store, long replicas) {
    flag parks;
    snprintf(parks.text, sizeof parks.text, "--parks=%s", scratch_path("parks"));
    return MEMBER(
        store, FESTIVAL_PARK, ("--rules=" PLAZA_SOURCE_DIR "/server/parks/festival.lua"), parks.text, "--snapshot-hz=2",
        number_flag("room-size", clients / SERVERS).text, number_flag("private-room-size", TRADERS).text,
        number_flag("max-clients", clients / SERVERS + TRADERS).text, number_flag("store-replicas", replicas).text);
}

static plaza_child *start_crowd(const member *entry_server, long count) {
    return START("plaza-load", "--connect", entry_server->address, FESTIVAL_PARK, "--keys", scratch_path("keys.json"),
                 number_flag("clients", count).text, "--observers=2", "--duration=3600", "--json", "--quiet");
}

static void await_people(const member *asked, int64_t count) {
    FLEET_AWAIT((fleet_run(0.1), people_in(fleet_view(asked)) == count));
}

static plaza_child *open_festival(const char *store, long replicas) {
    for (size_t i = 0; i < SERVERS; i++) servers[i] = start_server(store, replicas);
    traders_endow();
    traders_connect(servers[0]->address);
    each_step = step_traders;
    FLEET_AWAIT(traders_ready() == TRADERS);
    plaza_child *crowd = start_crowd(servers[0], clients);
    await_people(servers[0], clients + TRADERS);
    trades = (trade_tally){0};
    trading = true;
    fleet_run(SETTLING_S);
    return crowd;
}

/* Stops the load tool, and leaves its report in `output`. */
static void dismiss(plaza_child *crowd) {
    plaza_child_signal(crowd, SIGINT);
    FLEET_AWAIT(!plaza_child_is_running(crowd));
    finish(crowd);
    printf("    %.0f clients: %.0f lost, %.0f moved, %.0f corrected; at most %.0f ms between two snapshots\n",
           figure("\"joins"), figure("\"disconnects") + figure("\"failed_joins"), figure("\"moves"),
           figure("\"corrections"), figure("\"snapshot_gap_ms_max"));
    expect(figure("\"disconnects") + figure("\"failed_joins") == 0, "nobody is lost");
}

static void close_festival(plaza_child *crowd, const member *asked) {
    uint64_t before = trades.acknowledged;
    FLEET_AWAIT(traders_ready() == TRADERS && trades.acknowledged > before);
    trading = false;
    FLEET_AWAIT(traders_waiting() == 0);
    http_aim(asked->http);
    traders_audit();
    printf("    %llu acknowledgements of swaps, all stored, and every item in exactly one account\n",
           (unsigned long long)trades.acknowledged);
    each_step = NULL;
    traders_vanish();
    dismiss(crowd);
    fleet_stop();
}

static void judge_moves(long least, double most_gap_ms) {
    printf("    Each was put at most %.2f m from where it had got to\n", figure("\"move_error_m_max"));
    expect(figure("\"moves") >= (double)least, "they all move");
    expect(figure("\"move_error_m_max") <= 5 && figure("\"corrections") == 0, "positions are kept");
    expect(figure("\"snapshot_gap_ms_max") <= most_gap_ms, "snapshots come again in time");
}

static void restart(void) {
    puts("A rolling restart of three servers");
    plaza_child *crowd = open_festival(redis.url, 0);
    double longest_s = 0;
    for (size_t i = 0; i < SERVERS; i++) {
        plaza_child *old = servers[i]->child;
        servers[i] = start_server(redis.url, 0);
        int64_t began_us = plaza_now_us();
        plaza_child_signal(old, SIGTERM);
        FLEET_AWAIT(!plaza_child_is_running(old));
        longest_s = fmax(longest_s, seconds_since(began_us));
        expect(old->exit_code == 0, "a drained server exits with 0");
        await_people(servers[i], clients + TRADERS);
        fleet_run(2);
    }
    printf("    The longest drain took %.1f s\n", longest_s);
    close_festival(crowd, servers[0]);
    judge_moves(clients, 2000);
}

static void kill_one(void) {
    puts("SIGKILL of the traders' server, beside a spare one");
    plaza_child *crowd = open_festival(redis.url, 0);
    const member *spare = start_server(redis.url, 0);
    fleet_run(2);
    const member *victim =
        member_named(json_string_value(json_object_get(admin(spare, NULL, "/v1/presence?account=trader-0"), "server")));
    long there = metric(victim, "plaza_clients") - TRADERS;
    plaza_child_signal(victim->child, SIGKILL);
    FLEET_AWAIT((fleet_run(0.1), !json_object_get(json_object_get(fleet_view(spare), "servers"), victim->id)));
    await_people(spare, clients + TRADERS);
    fleet_run(2);
    close_festival(crowd, spare);
    judge_moves(PLAZA_MAX(there, 1), 15000);
}

static void fail_over(void) {
    static test_cluster cluster;
    puts("SIGKILL of the master under Sentinel, with --store-replicas 1");
    cluster_start(&cluster);
    plaza_child *crowd = open_festival(cluster.url, 1);
    int64_t began_us = plaza_now_us();
    test_redis_kill(cluster.nodes);
    fleet_run(0.5);
    uint64_t before = trades.acknowledged;
    FLEET_AWAIT(trades.acknowledged > before);
    printf("    Trades went through again after %.1f s\n", seconds_since(began_us));
    fleet_run(8); /* Longer than a lease. */
    expect(people_in(fleet_view(servers[0])) == clients + TRADERS, "the directory has everyone");
    close_festival(crowd, servers[0]);
    expect(figure("\"moves") == 0 && figure("\"snapshot_gap_ms_max") <= 2000, "the rooms carry on");
    cluster_stop(&cluster);
}

/* ---- A rush, and what it costs Redis */

typedef struct traffic {
    double seconds, commands, calls, script_us; /* `commands` includes those that scripts run. */
} traffic;

static traffic read_traffic(void) {
    traffic now = {(double)plaza_now_us() * 1e-6, .commands = 0};
    snprintf(output, sizeof output, "%s", test_redis_ask(&redis, "INFO everything"));
    now.commands = figure("total_commands_processed");
    now.calls = figure("cmdstat_evalsha:calls=");
    now.script_us = strtod(strstr(strstr(output, "cmdstat_evalsha:"), "usec=") + strlen("usec="), NULL);
    return now;
}

/* The traffic since `then`, less the `usual` background traffic for that time, divided by `count`. */
static traffic traffic_since(traffic then, traffic usual, double count) {
    traffic now = read_traffic();
    double seconds = now.seconds - then.seconds, share = count > 0 ? count : seconds;
    return (traffic){seconds, (now.commands - then.commands - usual.commands * seconds) / share,
                     (now.calls - then.calls - usual.calls * seconds) / share,
                     (now.script_us - then.script_us - usual.script_us * seconds) / share};
}

static traffic traffic_a_second(void) {
    traffic then = read_traffic();
    fleet_run(4);
    return traffic_since(then, (traffic){0}, 0);
}

static traffic at_upload_rate(const char *rates) {
    for (size_t i = 0; i < SERVERS; i++) admin(servers[i], rates, "/v1/rates");
    fleet_run(1);
    return traffic_a_second();
}

static void print_traffic(const char *what, traffic more, traffic less, double count) {
    printf("    %-34s %6.1f commands, %5.2f calls, %5.0f us in scripts\n", what,
           (more.commands - less.commands) / count, (more.calls - less.calls) / count,
           (more.script_us - less.script_us) / count);
}

static void check_seats(json_t *view, int64_t size) {
    json_t *rooms = json_object_get(view, "rooms");
    for (void *at = json_object_iter(rooms); at; at = json_object_iter_next(rooms, at)) {
        const json_t *room = json_object_iter_value(at);
        expect(json_integer_value(json_object_get(room, "people")) +
                       json_integer_value(json_object_get(room, "reserved")) <=
                   size,
               "no room is overfilled");
    }
}

static void rush(void) {
    const long size = clients * 5 / 3 / RUSH_ROOMS, count = size * RUSH_ROOMS;
    const traffic none = {0};
    printf("A rush of %ld at one server, for rooms of %ld\n", count, size);
    for (size_t i = 0; i < SERVERS; i++) {
        servers[i] = MEMBER(redis.url, FESTIVAL_PARK, "--snapshot-hz=2", "--upload-hz=5",
                            number_flag("room-size", size).text, number_flag("max-clients", count / 2).text);
    }
    traffic empty = traffic_a_second(), before = read_traffic();
    plaza_child *crowd = start_crowd(servers[0], count);
    int64_t inside = 0, refused = 0;
    for (int64_t began_us = plaza_now_us(); inside < count; REQUIRE(seconds_since(began_us) < 60)) {
        fleet_run(0.5);
        check_seats(fleet_view(servers[1]), size);
        inside = 0;
        for (size_t i = 0; i < SERVERS; i++) inside += metric(servers[i], "plaza_clients");
    }
    traffic joins = traffic_since(before, empty, (double)count);
    for (size_t i = 0; i < SERVERS; i++) refused += metric(servers[i], "plaza_refusals_total");
    size_t rooms = json_object_size(json_object_get(fleet_view(servers[1]), "rooms"));
    expect(rooms == RUSH_ROOMS && refused == 0, "they fill just enough rooms, and no room has to refuse anyone");
    fleet_run(2);
    traffic slow = at_upload_rate("{'upload_hz': 2}"), fast = at_upload_rate("{'upload_hz': 10}");
    before = read_traffic();
    dismiss(crowd);
    printf("    All were inside after %.1f s, in %zu rooms\n", figure("\"joining_s"), rooms);
    expect(figure("\"joining_s") <= 10, "they are all inside within 10 s");
    traffic leaves = traffic_since(before, fast, (double)count);
    fleet_stop();
    print_traffic("For each join", joins, none, 1);
    print_traffic("For each leave", leaves, none, 1);
    print_traffic("For each server, a second", empty, none, SERVERS);
    print_traffic("For each room, a second", fast, empty, RUSH_ROOMS);
    print_traffic("In all, a second, at 2 Hz up", slow, none, 1);
    print_traffic("In all, a second, at 10 Hz up", fast, none, 1);
    expect(fast.commands < 1.3 * slow.commands, "Redis's traffic does not follow the pose rate");
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"restart", restart}, {"kill", kill_one}, {"failover", fail_over}, {"rush", rush}};
    clients = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    if (argc > 3 || clients < 120 || clients % SERVERS) {
        fputs("Usage: plaza-drill-fleet CLIENTS [restart|kill|failover|rush]    from 120 up, and a multiple of 3\n",
              stderr);
        return 2;
    }
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    setvbuf(stdout, NULL, _IOLBF, 0);
    REQUIRE(mkdir(scratch_path("parks"), 0700) == 0);
    copy_to_scratch(PLAZA_SOURCE_DIR "/server/parks/field.json", "parks/field.json");
    copy_to_scratch(TRADERS_RULES, "parks/field.lua");
    size_t ran = 0;
    for (size_t i = 0; i < PLAZA_COUNT(parts); i++) {
        if (argc == 3 && strcmp(argv[2], parts[i].name) != 0) continue;
        test_redis_start(&redis, NULL);
        parts[i].run();
        test_redis_stop(&redis);
        ran++;
    }
    return ran && all_held ? EXIT_SUCCESS : EXIT_FAILURE;
}
