/* Clients that backdate their samples or stay in the air, against a room with no network. */
#include "sim/park/validator.h"
#include "tests/support/wire.h"

#define MAX_SPEED 10.0F
#define JUMP_HEIGHT 1.2F
#define START vec3(-190, 0, 0)
/* A door across x = 0. It is open for the first 10 s of every 100. */
#define DOOR                                                                                                           \
    "'platforms': [{'name': 'Door', 'position': [0, 0, 0], 'solids': [{'center': [0, 2, 0], 'size': [0.2, 4, 4]}],"    \
    " 'path': [{'time_s': 0, 'offset': [0, 0, 9]}, {'time_s': 10, 'offset': [0, 0, 9]}, {'time_s': 11},"               \
    " {'time_s': 99}, {'time_s': 100, 'offset': [0, 0, 9]}]}]"

static raw_client *greet(void) {
    raw_client *self = wire_dial(PLAZA_MAX_DATAGRAM);
    wire_hello(self, PLAZA_PROTOCOL_VERSION, "Caller");
    wire_confirm(self, 0);
    return self;
}

static void enter_at(raw_client *self, plaza_vec3 position, int64_t time_ms) {
    uint8_t bytes[PLAZA_PATH_MIN_SIZE];
    plaza_sample sample = plaza_codec_sample(&self->codec, &(plaza_pose){.position = position}, time_ms);
    Plaza__Enter enter = PLAZA__ENTER__INIT;
    enter.path = (ProtobufCBinaryData){plaza_write_upload(&self->codec, &sample, 1, bytes, sizeof bytes).size, bytes};
    wire_say(self, &PLAZA_TO_SERVER(ENTER, enter, &enter));
}

static void ping(raw_client *self) {
    Plaza__Ping message = PLAZA__PING__INIT;
    wire_say(self, &PLAZA_TO_SERVER(PING, ping, &message));
}

static void upload_nothing(raw_client *self) {
    Plaza__Upload upload = PLAZA__UPLOAD__INIT;
    upload.sequence = ++self->upload;
    upload.epoch = self->epoch;
    upload.snapshot = self->snapshot;
    wire_say(self, &PLAZA_TO_SERVER(UPLOAD, upload, &upload));
}

static void wait_saying(raw_client *self, int seconds, void (*say)(raw_client *self)) {
    for (int i = 0; i < seconds; i++) {
        wire_run(1000);
        say(self);
    }
}

/* Uploads at once a run at full speed from START, dated from `since_ms` to now. Returns the metres that are accepted.
 */
static float dash(raw_client *self, int64_t since_ms) {
    float metres = 0;
    for (int64_t ms = since_ms + 100; ms <= wire_now_ms(); ms += 100) {
        wire_move(self, vec3_add(START, vec3(metres + MAX_SPEED / 10, 0, 0)), ms);
        if (self->placements) break;
        metres += MAX_SPEED / 10;
    }
    return metres;
}

TEST(an_enter_that_is_dated_before_the_hello_earns_no_travel) {
    wire_open(park_with(""), 4, NULL);
    raw_client *cheat = greet();
    enter_at(cheat, START, wire_now_ms() - 40000);
    assert_between(dash(cheat, wire_now_ms() - 40000), 0, MAX_SPEED * PLAZA_MAX_LEAD_MS / 1000 + PLAZA_DISTANCE_SLACK);
    assert_int_equal(cheat->placed_for, PLAZA__PLACEMENT__REASON__TOO_FAST);
}

TEST(waiting_outside_and_backdating_the_enter_earns_what_standing_inside_does) {
    wire_open(park_with(""), 4, NULL);
    raw_client *inside = wire_join(START), *outside = greet();
    int64_t since_ms = wire_now_ms();
    for (int second = 0; second < 40; second++) {
        wait_saying(inside, 1, upload_nothing);
        ping(outside);
    }
    enter_at(outside, START, since_ms);
    float usual = dash(inside, since_ms);
    assert_near(usual, MAX_SPEED * PLAZA_BURST_SECONDS, 1);
    assert_between(dash(outside, since_ms), 0, usual);
}

TEST(an_enter_that_an_outage_held_up_is_followed_by_all_the_travel_since) {
    wire_open(park_with(""), 4, NULL);
    raw_client *honest = greet();
    int64_t since_ms = wire_now_ms();
    wire_run(20000);
    enter_at(honest, START, since_ms);
    assert_near(dash(honest, since_ms), MAX_SPEED * 20, 0.01);
}

TEST(an_old_date_does_not_reopen_a_door) {
    wire_open(park_with(DOOR), 4, NULL);
    int64_t opened_ms = wire_now_ms();
    REQUIRE(opened_ms % 100000 == 0);
    raw_client *prompt = wire_join(vec3(-1, 0, 0)), *late = wire_join(vec3(-1, 0, 0));
    wait_saying(late, 3, upload_nothing);
    wire_move(prompt, vec3(1, 0, 0), opened_ms + 2000);
    assert_int_equal(prompt->placements, 0);
    wait_saying(late, 25, upload_nothing);
    wire_move(late, vec3(1, 0, 0), opened_ms + 2000);
    assert_int_equal(late->placed_for, PLAZA__PLACEMENT__REASON__BLOCKED);
}

static raw_client *jump(void) {
    raw_client *self = wire_join(vec3(0, 0, 0));
    for (int step = 1; step <= 5; step++) {
        wire_run(100);
        float left = 1 - (float)step / 5;
        wire_move(self, vec3(0, JUMP_HEIGHT * (1 - left * left), 0), wire_now_ms());
    }
    return self;
}

static void stay_on_top(raw_client *self) {
    wire_move(self, vec3(0, JUMP_HEIGHT, 0), wire_now_ms());
}

static void tremble_on_top(raw_client *self) {
    wire_move(self, vec3(self->upload % 2 ? 0.01F : 0, JUMP_HEIGHT, 0), wire_now_ms());
}

static void stop_the_clock_on_top(raw_client *self) {
    static int64_t time_ms;
    time_ms = self->upload == 5 ? wire_now_ms() : time_ms + 1;
    wire_move(self, vec3(0, JUMP_HEIGHT, 0), time_ms);
}

static void upload_in_another_epoch(raw_client *self) {
    self->epoch = 7;
    stay_on_top(self);
}

static void assert_brought_down(const raw_client *self) {
    assert_int_equal(self->placements, 1);
    assert_int_equal(self->placed_for, PLAZA__PLACEMENT__REASON__FLYING);
    assert_near(self->placed_at.y, 0, 0.02);
}

TEST(a_client_that_goes_on_uploading_from_the_top_of_a_jump_is_brought_down_within_two_seconds) {
    void (*const ways[])(raw_client *) = {stay_on_top, tremble_on_top, stop_the_clock_on_top, upload_nothing,
                                          upload_in_another_epoch};
    const int64_t intervals_ms[] = {20, 100, 200, 250, 500, 1000};
    wire_open(park_with(""), 64, NULL);
    for (size_t way = 0; way < PLAZA_COUNT(ways); way++) {
        for (size_t i = 0; i < PLAZA_COUNT(intervals_ms); i++) {
            raw_client *cheat = jump();
            for (int64_t ms = 0; ms < 2000 && !cheat->placements; ms += intervals_ms[i]) {
                wire_run(intervals_ms[i]);
                ways[way](cheat);
            }
            assert_brought_down(cheat);
        }
    }
}

TEST(a_client_that_is_silent_at_the_top_of_a_jump_may_finish_it) {
    wire_open(park_with(""), 4, NULL);
    raw_client *suspended = jump();
    wire_run(25000);
    stay_on_top(suspended);
    for (int step = 1; step <= 5; step++) {
        wire_run(100);
        wire_move(suspended, vec3(0, JUMP_HEIGHT * (1 - (float)(step * step) / 25), 0), wire_now_ms());
    }
    wait_saying(suspended, 10, upload_nothing);
    assert_int_equal(suspended->placements, 0);
}

TEST(a_client_that_stays_in_the_air_by_sending_only_pings_is_brought_down_when_a_silent_one_would_time_out) {
    wire_open(park_with(""), 4, NULL);
    raw_client *cheat = jump();
    wait_saying(cheat, 32, ping);
    assert_brought_down(cheat);
}

TEST(a_client_may_stay_in_the_air_where_the_server_put_it_but_not_where_it_chose_to_enter) {
    plaza_room *room = wire_open(park_with(""), 4, NULL);
    raw_client *cheat = wire_join(vec3(0, 9, 0)), *put = wire_join(vec3(0, 0, 0));
    assert_ok(plaza_room_world_teleport(&room->world, put->connection->session, vec3(0, 9, 0), 0, NULL));
    for (int second = 0; second < 12; second++) {
        wait_saying(cheat, 1, upload_nothing);
        upload_nothing(put);
    }
    assert_brought_down(cheat);
    assert_int_equal(put->placed_for, PLAZA__PLACEMENT__REASON__TELEPORT);
}

TEST(a_client_that_stays_where_its_footing_has_gone_is_brought_down) {
    plaza_room *room = wire_open(park_with("'solids': [{'center': [0, 2, 0], 'size': [4, 4, 4]}]"), 4, NULL);
    raw_client *cheat = wire_join(vec3(0, 4, 0));
    plaza_fixture_spec moved = {"", transform_scaling(vec3(50, 2, 0), vec3(4, 4, 4)), PLAZA_FIXTURE_SOLID,
                                PLAZA_UNIT_BOX, .venue = PLAZA_NO_VENUE};
    assert_ok(plaza_level_set_fixture(room->world.level, 0, &moved, NULL));
    wire_run(100);
    wire_confirm(cheat, 1);
    wait_saying(cheat, 12, upload_nothing);
    assert_brought_down(cheat);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WIRE_TEST(an_enter_that_is_dated_before_the_hello_earns_no_travel),
        WIRE_TEST(waiting_outside_and_backdating_the_enter_earns_what_standing_inside_does),
        WIRE_TEST(an_enter_that_an_outage_held_up_is_followed_by_all_the_travel_since),
        WIRE_TEST(an_old_date_does_not_reopen_a_door),
        WIRE_TEST(a_client_that_goes_on_uploading_from_the_top_of_a_jump_is_brought_down_within_two_seconds),
        WIRE_TEST(a_client_that_is_silent_at_the_top_of_a_jump_may_finish_it),
        WIRE_TEST(
            a_client_that_stays_in_the_air_by_sending_only_pings_is_brought_down_when_a_silent_one_would_time_out),
        WIRE_TEST(a_client_may_stay_in_the_air_where_the_server_put_it_but_not_where_it_chose_to_enter),
        WIRE_TEST(a_client_that_stays_where_its_footing_has_gone_is_brought_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
