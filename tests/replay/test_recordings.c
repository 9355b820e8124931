/* Replays the recorded conversations of released clients. No change may require editing a recording: see
 * docs/building.md. */
#include <glob.h>

#include <sodium.h>

#include "tests/replay/facts.h"

typedef struct message {
    int64_t time_ms;
    uint32_t visitor;
    bool from_visitor;
    size_t size;
    uint8_t bytes[PLAZA_MAX_CLIENT_MESSAGE];
} message;

static void parse_message(const char *line, message *out) {
    char *at;
    out->time_ms = strtoll(line, &at, 10);
    out->visitor = (uint32_t)strtoul(at, &at, 10);
    out->from_visitor = strncmp(at, " > ", 3) == 0;
    REQUIRE(out->from_visitor || strncmp(at, " < ", 3) == 0);
    REQUIRE(sodium_hex2bin(out->bytes, sizeof out->bytes, at + 3, strlen(at + 3), NULL, &out->size, NULL) == 0);
}

/* Passes each recorded message to `play`, and then checks that every fact of the recording was observed. */
static void go_through(const char *path, void (*play)(const message *)) {
    static char line[2 * PLAZA_MAX_CLIENT_MESSAGE + 64];
    static message recorded;
    size_t facts = 0, missing = 0;
    FILE *file = fopen(path, "r");
    REQUIRE(file);
    facts_forget();
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\r\n")] = '\0';
        if (strncmp(line, "= ", 2) != 0) {
            parse_message(line, &recorded);
            play(&recorded);
            continue;
        }
        facts++;
        if (facts_include(line + 2)) continue;
        missing++;
        fprintf(stderr, "It is no longer so that visitor %s\n", line + 2);
    }
    fclose(file);
    REQUIRE(facts > 0);
    if (missing == 0) return;
    fputs("This was heard:\n", stderr);
    facts_print(stderr);
    testing_fail(__FILE__, __LINE__, "%zu facts of %s are missing", missing, path);
}

static glob_t recordings;
static int64_t start_ms;

static void read_answer(const message *recorded) {
    if (!recorded->from_visitor) facts_hear(recorded->visitor, recorded->bytes, recorded->size);
}

static void say_again(const message *recorded) {
    while (wire_now_ms() - start_ms < recorded->time_ms) wire_run(REPLAY_FRAME_MS);
    if (recorded->from_visitor) {
        wire_say_bytes(replay_server_visitor(recorded->visitor), recorded->bytes, recorded->size);
    }
}

/* Without this test, a change to the schema or the codec would pass by changing the server and its reader alike. */
TEST(the_recorded_answers_still_mean_what_they_meant) {
    for (size_t i = 0; i < recordings.gl_pathc; i++) go_through(recordings.gl_pathv[i], read_answer);
}

TEST(the_server_gives_a_recorded_client_answers_that_mean_the_same) {
    for (size_t i = 0; i < recordings.gl_pathc; i++) {
        replay_server_open(facts_hear);
        start_ms = wire_now_ms();
        go_through(recordings.gl_pathv[i], say_again);
        replay_server_close(NULL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_recorded_answers_still_mean_what_they_meant),
        cmocka_unit_test_teardown(the_server_gives_a_recorded_client_answers_that_mean_the_same, replay_server_close),
    };
    REQUIRE(glob(REPLAY_FOLDER "/recordings/*.txt", 0, NULL, &recordings) == 0);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    globfree(&recordings);
    return failures;
}
