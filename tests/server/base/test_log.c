/* The log of a real server, with readers that keep up, stop or go away. */
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "server/base/log.h"
#include "tests/support/visitors.h"

enum { FILLER = 700, BURST = 500 };

/* Prints numbered lines, slowly enough for the rules' rate limit. */
static const char chatter[] = "function on.start() plaza.timer { name = 'talk', seconds = 0.1, repeats = true } end\n"
                              "local count = 0\n"
                              "function on.timer()\n"
                              "  for _ = 1, 80 do count = count + 1; print('line', count, ('x'):rep(700)) end\n"
                              "end";
static member server;

static int stop(void **state) {
    visitors_vanish();
    fleet_stop();
    return stop_all(state);
}

/* It is not among the fleet's members, whose logs are read all the time. */
static void start_chattering(void) {
    server = (member){.child = START("plaza-server", "--listen=127.0.0.1:0", "--log-level=debug",
                                     "--store=:memory:", "--rules", scratch_text("chatter.lua", chatter))};
    assert_ok(plaza_resolve(await(server.child, "serving HTTP on "), &server.http, NULL));
    snprintf(server.address, sizeof server.address, "%s", await(server.child, "listening on "));
}

static int64_t await_drops(void) {
    FLEET_AWAIT(metric(&server, "plaza_dropped_log_lines_total") > 0);
    return metric(&server, "plaza_dropped_log_lines_total");
}

/* The number of a numbered line, which must be whole, or 0 for any other line. */
static long number_of(const char *line) {
    REQUIRE(line && strncmp(line, "20", 2) == 0);
    const char *start = strstr(line, " line ");
    char *rest = NULL;
    long number = start ? strtol(start + strlen(" line "), &rest, 10) : 0;
    if (number) REQUIRE(strspn(rest + 1, "x") == FILLER && !rest[1 + FILLER]);
    return number;
}

static void assert_descriptor_still_blocks(void) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fdinfo/2", server.child->pid);
    FILE *info = fopen(path, "r");
    REQUIRE(info);
    output[fread(output, 1, sizeof output - 1, info)] = '\0';
    fclose(info);
    assert_contains(output, "flags:");
    unsigned long flags = strtoul(strstr(output, "flags:") + strlen("flags:"), NULL, 8);
    assert_int_equal(flags & O_NONBLOCK, 0);
}

TEST(a_server_whose_log_is_not_read_goes_on_and_later_says_what_it_dropped) {
    start_chattering();
    await_drops();
    const visitor *ada = visitor_connect_with(&server, "ada", "");
    FLEET_AWAIT(ada->settled);
    assert_between(metric(&server, "plaza_log_queue_bytes"), PLAZA_LOG_QUEUE_BYTES / 2.0, PLAZA_LOG_QUEUE_BYTES);
    assert_descriptor_still_blocks();

    long last = 0;
    const char *line;
    while ((line = plaza_child_read_line(server.child, 60000)) && !strstr(line, "WARN  dropped ")) {
        long number = number_of(line);
        if (number && last) assert_int_equal(number, last + 1);
        if (number) last = number;
    }
    REQUIRE(line);
    long said = strtol(strstr(line, "dropped ") + strlen("dropped "), NULL, 10), next = 0;
    while (!next) next = number_of(plaza_child_read_line(server.child, 60000));
    assert_between(next - last - 1, 1, said); /* Lines about Ada were dropped too. */
    assert_int_equal(metric(&server, "plaza_dropped_log_lines_total"), said);
}

TEST(sigterm_ends_a_server_whose_log_is_not_read) {
    start_chattering();
    await_drops();
    plaza_child_signal(server.child, SIGTERM);
    FLEET_AWAIT(!plaza_child_is_running(server.child));
    assert_int_equal(server.child->exit_code, 0);
    for (const char *line; (line = plaza_child_read_line(server.child, 0));) number_of(line);
    assert_int_equal(server.child->buffered, 0); /* No line is left without its end. */
}

TEST(lines_for_a_reader_that_has_gone_are_counted) {
    start_chattering();
    int nothing = open("/dev/null", O_RDONLY);
    REQUIRE(dup2(nothing, server.child->output) >= 0 && close(nothing) == 0);
    await_drops();
    assert_int_equal(plaza_child_stop(server.child), 0);
}

TEST(what_is_queued_at_exit_reaches_a_reader_that_keeps_up) {
    start_chattering();
    FLEET_AWAIT(metric(&server, "plaza_log_queue_bytes") > 0);
    plaza_child_signal(server.child, SIGTERM);
    bool stopped = false;
    for (const char *line; (line = plaza_child_read_line(server.child, 60000));) {
        number_of(line);
        stopped = strstr(line, "INFO  stopped");
    }
    REQUIRE(stopped);
}

TEST(a_fatal_error_is_the_last_line_in_either_format) {
    const char *rules = scratch_text("broken.lua", "print('first'); error('second')");
    assert_exits(START("plaza-server", "--listen=127.0.0.1:0", "--store=:memory:", "--rules", rules), 1,
                 "first\nplaza-server: ");
    assert_contains(output, "second");
    assert_exits(
        START("plaza-server", "--listen=127.0.0.1:0", "--store=:memory:", "--rules", rules, "--log-format=json"), 1,
        "first\"}\n{");
    assert_contains(output, "second");
}

TEST(a_script_that_falls_behind_is_named_and_shows_in_the_metrics_and_the_overload_level) {
    const char *rules = scratch_text("slow.lua", "function on.start() for i = 1, 4000 do plaza.timer { name = 't' .. "
                                                 "i, seconds = 0.1, repeats = true } end end\n"
                                                 "function on.timer() for _ = 1, 900000 do end end");
    const member *slow = MEMBER(NULL, "--rules", rules, "--script-instructions=100000000");
    assert_contains(await(slow->child, "s behind, and "), "on.timer takes");
    assert_true(metric(slow, "plaza_script_backlog_seconds") >= 1);
    FLEET_AWAIT((fleet_run(0.2), admin(slow, NULL, "/readyz"), admin_status == 503));
    assert_true(metric(slow, "plaza_overload_level") >= 3);
}

static int log_and_crash(void *unused) {
    (void)unused;
    static plaza_logger logger;
    char filler[FILLER + 1] = "";
    memset(filler, 'x', FILLER);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    fcntl(STDERR_FILENO, F_SETFL, O_NONBLOCK); /* As Node.js leaves a pipe that it shares. */
    if (plaza_log_start(&logger, NULL) != PLAZA_OK) return 1;
    for (int i = 1; i <= BURST; i++) plaza_log(&logger, PLAZA_LOG_INFO, "line %d %s", i, filler);
    abort();
}

TEST(the_lines_before_a_crash_are_written) {
    plaza_child child;
    assert_ok(plaza_child_start(&child, log_and_crash, NULL, NULL));
    for (int i = 1; i <= BURST; i++) assert_int_equal(number_of(plaza_child_read_line(&child, 60000)), i);
    FLEET_AWAIT(!plaza_child_is_running(&child));
    assert_int_equal(plaza_child_stop(&child), 128 + SIGABRT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_server_whose_log_is_not_read_goes_on_and_later_says_what_it_dropped, stop),
        cmocka_unit_test_teardown(sigterm_ends_a_server_whose_log_is_not_read, stop),
        cmocka_unit_test_teardown(lines_for_a_reader_that_has_gone_are_counted, stop),
        cmocka_unit_test_teardown(what_is_queued_at_exit_reaches_a_reader_that_keeps_up, stop),
        cmocka_unit_test_teardown(a_fatal_error_is_the_last_line_in_either_format, stop),
        cmocka_unit_test_teardown(a_script_that_falls_behind_is_named_and_shows_in_the_metrics_and_the_overload_level,
                                  stop),
        cmocka_unit_test_teardown(the_lines_before_a_crash_are_written, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
