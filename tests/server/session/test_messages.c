#include "sim/park/validator.h"
#include "tests/support/wire.h"

#define WALL "'solids': [{'center': [5, 2, 0], 'size': [0.1, 4, 20]}]"

static void assert_sent_away(const raw_client *self, Plaza__Goodbye__Reason reason, const char *why) {
    wire_tick(); /* A session that the world has ended gets its Goodbye a tick later. */
    assert_true(self->closed);
    assert_int_equal(self->goodbye, reason);
    assert_contains(self->why, why);
}

static void assert_unharmed(raw_client *bystander) {
    uint32_t before = bystander->snapshot;
    wire_move(bystander, vec3(0, 0, 0), wire_now_ms());
    wire_run(1000);
    assert_false(bystander->closed);
    assert_int_equal(bystander->placements, 0);
    assert_between(bystander->snapshot - before, 5, 6);
}

TEST(another_protocol_version_is_refused_by_name) {
    wire_open(park_with(""), 4, NULL);
    raw_client *newer = wire_dial(PLAZA_MAX_DATAGRAM);
    wire_hello(newer, 2, "Ada");
    assert_sent_away(newer, PLAZA__GOODBYE__REASON__WRONG_VERSION, "protocol version 1, and the client 2");
}

/* For the next tick. */
static void fetch(raw_client *self, uint32_t chunk, size_t times) {
    uint32_t chunks[500];
    Plaza__Fetch message = PLAZA__FETCH__INIT;
    message.chunks = chunks;
    while (message.n_chunks < times) chunks[message.n_chunks++] = chunk;
    uint8_t bytes[PLAZA_MAX_CLIENT_MESSAGE];
    wire_queue(self, bytes, plaza__client_message__pack(&PLAZA_TO_SERVER(FETCH, fetch, &message), bytes));
}

TEST(fetching_is_bounded_in_place_in_rate_and_in_total) {
    wire_open(park_with(""), 4, NULL);
    raw_client *bystander = wire_join(vec3(0, 0, 0)), *lost = wire_join(vec3(0, 0, 0)),
               *greedy = wire_join(vec3(0, 0, 0));
    fetch(lost, 1, 1);
    wire_run(1);
    assert_sent_away(lost, PLAZA__GOODBYE__REASON__BAD_MESSAGE, "a Fetch of chunk 1, of 1");
    fetch(greedy, 0, 500);
    fetch(greedy, 0, 500);
    wire_run(1);
    assert_int_equal(greedy->chunks, 3 * PLAZA_MAX_FETCH);
    for (int tick = 0; tick < 10; tick++) {
        fetch(greedy, 0, 500);
        wire_run(21);
    }
    assert_sent_away(greedy, PLAZA__GOODBYE__REASON__BAD_MESSAGE, "16 times over");
    assert_unharmed(bystander);
}

TEST(a_new_wall_binds_once_it_is_confirmed_or_after_five_seconds_and_must_be_confirmed) {
    plaza_room *room = wire_open(park_with(""), 4, NULL);
    raw_client *honest = wire_join(vec3(4, 0, 0)), *deaf = wire_join(vec3(4, 0, 0)), *liar = wire_join(vec3(4, 0, 0));
    plaza_fixture_spec wall = {"", transform_scaling(vec3(5, 2, 0), vec3(0.1F, 4, 20)), PLAZA_FIXTURE_SOLID,
                               PLAZA_UNIT_BOX, .venue = PLAZA_NO_VENUE};
    assert_ok(plaza_level_set_fixture(room->world.level, 0, &wall, NULL));
    wire_run(500);
    wire_confirm(liar, 2);
    assert_sent_away(liar, PLAZA__GOODBYE__REASON__BAD_MESSAGE, "revision 2, where it has been sent 1");
    wire_confirm(honest, 1);
    for (int second = 1; second <= 7; second++) {
        wire_run(1000);
        wire_move(honest, vec3(second == 2 ? 4 : 6, 0, 0), wire_now_ms());
        wire_move(deaf, vec3(second % 2 ? 6 : 4, 0, 0), wire_now_ms());
        assert_int_equal(honest->placements, second > 1);
        assert_int_equal(deaf->placements, second > 5);
    }
    for (int second = 0; second < 25; second++) {
        wire_run(1000);
        wire_move(deaf, vec3(6, 0, 0), wire_now_ms());
    }
    assert_sent_away(deaf, PLAZA__GOODBYE__REASON__TIMEOUT, "silent");
}

TEST(a_connection_that_says_nothing_is_closed) {
    wire_open(park_with(""), 4, NULL);
    raw_client *mute = wire_dial(PLAZA_MAX_DATAGRAM), *quiet = wire_join(vec3(0, 0, 0));
    wire_run(14900);
    assert_false(mute->closed);
    wire_run(1200);
    assert_true(mute->closed);
    wire_run(13800);
    assert_false(quiet->closed);
    wire_run(1200);
    assert_sent_away(quiet, PLAZA__GOODBYE__REASON__TIMEOUT, "silent");
}

TEST(more_connections_than_the_room_can_hold_are_told_that_it_is_full) {
    wire_open(park_with(""), 1, NULL);
    wire_join(vec3(0, 0, 0));
    raw_client *last = wire_join(vec3(0, 0, 0));
    assert_sent_away(last, PLAZA__GOODBYE__REASON__SERVER_FULL, "full");
    for (int i = 0; i < 100; i++) last = wire_dial(PLAZA_MAX_DATAGRAM);
    assert_null(last->connection);
}

TEST(a_bad_message_ends_its_senders_session_and_nobody_elses) {
    static const uint8_t oversized[PLAZA_MAX_CLIENT_MESSAGE + 1];
    static const struct {
        const void *bytes;
        size_t size;
        const char *why;
    } cases[] = {
        {"\xFF\xFF\xFF", 3, "not protobuf"}, {oversized, sizeof oversized, "4097 bytes"},
        {"\x0A\x00", 2, "a second Hello"},   {"\x1A\x00", 2, "a second Enter"},
        {"\x78\x02", 2, "out of turn"},      {"\x2A\x05\x08\x01\x1A\x01\x00", 7, "an Upload with a malformed path"},
    };
    plaza_room *room = wire_open(park_with(""), 2, NULL);
    raw_client *bystander = wire_join(vec3(0, 0, 0));
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        raw_client *sender = wire_join(vec3(1, 0, 0));
        wire_run(100);
        wire_say_bytes(sender, cases[i].bytes, cases[i].size);
        assert_sent_away(sender, PLAZA__GOODBYE__REASON__BAD_MESSAGE, cases[i].why);
        assert_unharmed(bystander);
    }
    assert_int_equal(room->fleet->runtime->counters.bad_messages, PLAZA_COUNT(cases));
}

TEST(a_flood_of_messages_ends_its_senders_session) {
    wire_open(park_with(""), 2, NULL);
    raw_client *bystander = wire_join(vec3(0, 0, 0)), *flooder = wire_join(vec3(1, 0, 0));
    int sent = 0;
    for (; !flooder->closed && sent < 100000; sent++) wire_say_bytes(flooder, "\x32\x00", 2);
    assert_between(sent, 3590, 3600); /* Half a minute of twice the close tier's 20 Hz, and 80 more. */
    assert_sent_away(flooder, PLAZA__GOODBYE__REASON__BAD_MESSAGE, "too many messages");
    assert_unharmed(bystander);
}

TEST(a_room_says_that_it_is_crowded_only_after_a_tick_with_very_many_messages) {
    wire_open(park_with(""), 2, NULL);
    raw_client *asker = wire_join(vec3(0, 0, 0)), *crowd = wire_join(vec3(1, 0, 0));
    const int messages[] = {900, 1100, 0};
    for (size_t i = 0; i < PLAZA_COUNT(messages); i++) {
        for (int sent = 0; sent < messages[i]; sent++) wire_queue(crowd, "", 0);
        wire_run(1);
        Plaza__Ping ping = PLAZA__PING__INIT;
        wire_say(asker, &PLAZA_TO_SERVER(PING, ping, &ping));
        assert_int_equal(asker->crowded, messages[i] > 1000);
    }
}

TEST(a_name_must_be_plain_text_and_come_first) {
    wire_open(park_with(""), 4, NULL);
    const char *names[] = {"", "a\033[2J", "\xFF\xFE", "a name that is far longer than any name may ever be"};
    for (size_t i = 0; i < PLAZA_COUNT(names); i++) {
        raw_client *sender = wire_dial(PLAZA_MAX_DATAGRAM);
        wire_hello(sender, PLAZA_PROTOCOL_VERSION, names[i]);
        assert_sent_away(sender, PLAZA__GOODBYE__REASON__BAD_MESSAGE, "a name must be");
    }
    raw_client *hasty = wire_dial(PLAZA_MAX_DATAGRAM);
    wire_say_bytes(hasty, "\x12\x00", 2);
    assert_sent_away(hasty, PLAZA__GOODBYE__REASON__BAD_MESSAGE, "before Hello");
}

TEST(unknown_kinds_and_fields_are_skipped) {
    wire_open(park_with(""), 4, NULL);
    raw_client *newer = wire_join(vec3(0, 0, 0));
    wire_say_bytes(newer, "\xF2\x01\x02hi", 5);
    wire_say_bytes(newer, "\x2A\x03\xF0\x01\x07", 5);
    assert_unharmed(newer);
}

TEST(random_uploads_never_harm_a_bystander) {
    plaza_room *room = wire_open(park_with(WALL), 2, NULL);
    plaza_random random = {9};
    raw_client *bystander = wire_join(vec3(0, 0, 0));
    for (int sender_count = 0; sender_count < 300; sender_count++) {
        raw_client *sender = wire_join(vec3(1, 0, 0));
        for (uint32_t sequence = 1; sequence < 50 && !sender->closed; sequence++) {
            uint64_t noise[8];
            for (size_t i = 0; i < PLAZA_COUNT(noise); i++) {
                noise[i] = plaza_random_next(&random) >> plaza_random_below(&random, 8) * 8;
            }
            Plaza__Upload upload = {PROTOBUF_C_MESSAGE_INIT(&plaza__upload__descriptor),
                                    .sequence = sequence,
                                    .epoch = sender->epoch,
                                    .path = {sizeof noise, (uint8_t *)noise},
                                    .snapshot = (uint32_t)noise[1],
                                    .overdue = 1,
                                    .n_want_profiles = 8,
                                    .want_profiles = (uint32_t *)noise,
                                    .n_want_strings = 8,
                                    .want_strings = noise};
            wire_say(sender, &PLAZA_TO_SERVER(UPLOAD, upload, &upload));
            wire_move(bystander, vec3(0, 0, 0), wire_now_ms());
            wire_run(50);
        }
        wire_say_bytes(sender, "\xFF", 1);
    }
    assert_unharmed(bystander);
    assert_true(room->fleet->runtime->counters.corrections > 100);
}

TEST(a_move_through_a_wall_or_out_of_the_park_is_corrected) {
    wire_open(park_with(WALL), 4, NULL);
    raw_client *ghost = wire_join(vec3(4, 0, 0)), *leaver = wire_join(vec3(199, 0, 0)),
               *bystander = wire_join(vec3(0, 0, 0));
    wire_run(500);
    wire_move(ghost, vec3(6, 0, 0), wire_now_ms());
    wire_move(leaver, vec3(201, 0, 0), wire_now_ms());
    assert_true(ghost->placed_for == PLAZA__PLACEMENT__REASON__BLOCKED && ghost->epoch == 1);
    assert_at(ghost->placed_at, vec3(4, 0, 0), 0.001);
    assert_at(leaver->placed_at, vec3(199, 0, 0), 0.001);
    assert_unharmed(bystander);
}

TEST(entering_where_it_is_not_allowed_leads_to_the_spawn_point) {
    wire_open(park_with(WALL), 4, NULL);
    assert_at(wire_join(vec3(5, 0, 0))->placed_at, vec3(-150, 0, -150), 0.001);
    wire_close(NULL);
    wire_open(
        park_from(
            "{'name': 'P', 'boundary': {'min': [-9, 0, -9], 'max': [9, 5, 9]}, 'spawns': [{'position': [1, 0, 2]}]}"),
        4, NULL);
    assert_at(wire_join(vec3(5, 0, 0))->placed_at, vec3(1, 0, 2), 0.001);
    assert_int_equal(wire_join(vec3(1, 0, 2))->placements, 0);
}

TEST(a_clock_at_twice_the_true_speed_gains_no_more_than_the_allowance) {
    wire_open(park_with(""), 4, NULL);
    raw_client *cheat = wire_join(vec3(-190, 0, 0));
    int64_t start_ms = wire_now_ms(), own_ms = start_ms;
    float x = -190;
    for (int step = 1; step <= 600; step++) {
        wire_run(50);
        uint32_t placements = cheat->placements;
        own_ms += 100;
        wire_move(cheat, vec3(x + 1, 0, 0), own_ms);
        x = cheat->placements == placements ? x + 1 : cheat->placed_at.x;
        if (cheat->placements != placements) own_ms = wire_now_ms() + (step % 2 ? PLAZA_MAX_LEAD_MS : 0);
        float seconds = (float)(wire_now_ms() - start_ms + PLAZA_MAX_LEAD_MS) / 1000;
        assert_between(x + 190, 0, 10 * PLAZA_SPEED_TOLERANCE * seconds + PLAZA_DISTANCE_SLACK);
    }
    assert_true(cheat->placements > 0 && cheat->placed_for == PLAZA__PLACEMENT__REASON__TOO_FAST);
}

TEST(a_departed_avatars_id_cannot_move_the_next_visitor) {
    plaza_room *room = wire_open(park_with(""), 1, NULL);
    raw_client *ada = wire_join(vec3(0, 0, 0));
    const plaza_identity departed = ((plaza_session *)ada->connection->session)->identity;
    wire_say_bytes(ada, "\x22\x00", 2);
    assert_sent_away(ada, PLAZA__GOODBYE__REASON__ASKED, "");
    wire_run(5000);
    raw_client *ben = wire_join(vec3(0, 0, 0));
    uint64_t slot_mask = (1U << ben->codec.slot_bits) - 1;
    assert_int_equal(ada->id & slot_mask, ben->id & slot_mask);
    assert_null(plaza_sessions_find(&room->sessions, departed.account));
    assert_int_not_equal(ada->id, ben->id);
    assert_status(plaza_room_world_teleport(&room->world, ben->connection->session, vec3(NAN, 0, 0), 0, NULL),
                  PLAZA_ERR_ARGUMENT);
    assert_unharmed(ben);
}

TEST(a_snapshot_is_cut_to_the_connections_datagrams) {
    wire_open(park_with(""), 200, NULL);
    for (int i = 0; i < 150; i++) wire_join(vec3((float)i / 5, 0, 0));
    wire_run(200);
    raw_client *narrow = wire_dial(548);
    wire_hello(narrow, PLAZA_PROTOCOL_VERSION, "Narrow");
    wire_enter(narrow, vec3(0, 0, 0));
    wire_run(1);
    assert_true(narrow->snapshot == 1 && narrow->datagrams >= 3);
    assert_between(narrow->largest_datagram, 500, 548);
}

TEST(only_those_in_view_can_be_asked_about) {
    wire_open(park_with(""), 4, NULL);
    raw_client *asker = wire_join(vec3(0, 0, 0));
    wire_join(vec3(5, 0, 0));
    wire_join(vec3(150, 0, 0));
    wire_run(500);
    Plaza__Upload upload = {PROTOBUF_C_MESSAGE_INIT(&plaza__upload__descriptor), .sequence = 1, .n_want_profiles = 4,
                            .want_profiles = (uint32_t[]){1, 2, 3, UINT32_MAX}};
    wire_say(asker, &PLAZA_TO_SERVER(UPLOAD, upload, &upload));
    wire_run(500);
    assert_int_equal(asker->profiles, 1);
}

TEST(a_room_allocates_only_when_it_is_created_or_joined_and_survives_each_failure) {
    counting_allocator counter;
    for (int64_t failing = 1;; failing++) {
        counting_allocator_init(&counter, failing);
        if (wire_open(park_with(WALL), 4, &counter.allocator)) break;
        wire_close(NULL);
        assert_int_equal(counter.live, 0);
    }
    wire_join(vec3(1, 0, 0));
    raw_client *ada = wire_join(vec3(0, 0, 0));
    wire_run(100); /* Each outbox is allocated for its first message, which is the account. */
    int64_t calls = counter.calls;
    assert_unharmed(ada);
    assert_true(calls > 10 && counter.calls == calls);
    wire_close(NULL);
    assert_int_equal(counter.live, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WIRE_TEST(another_protocol_version_is_refused_by_name),
        WIRE_TEST(fetching_is_bounded_in_place_in_rate_and_in_total),
        WIRE_TEST(a_new_wall_binds_once_it_is_confirmed_or_after_five_seconds_and_must_be_confirmed),
        WIRE_TEST(a_connection_that_says_nothing_is_closed),
        WIRE_TEST(more_connections_than_the_room_can_hold_are_told_that_it_is_full),
        WIRE_TEST(a_bad_message_ends_its_senders_session_and_nobody_elses),
        WIRE_TEST(a_flood_of_messages_ends_its_senders_session),
        WIRE_TEST(a_room_says_that_it_is_crowded_only_after_a_tick_with_very_many_messages),
        WIRE_TEST(a_name_must_be_plain_text_and_come_first),
        WIRE_TEST(unknown_kinds_and_fields_are_skipped),
        WIRE_TEST(random_uploads_never_harm_a_bystander),
        WIRE_TEST(a_move_through_a_wall_or_out_of_the_park_is_corrected),
        WIRE_TEST(entering_where_it_is_not_allowed_leads_to_the_spawn_point),
        WIRE_TEST(a_clock_at_twice_the_true_speed_gains_no_more_than_the_allowance),
        WIRE_TEST(a_departed_avatars_id_cannot_move_the_next_visitor),
        WIRE_TEST(a_snapshot_is_cut_to_the_connections_datagrams),
        WIRE_TEST(only_those_in_view_can_be_asked_about),
        WIRE_TEST(a_room_allocates_only_when_it_is_created_or_joined_and_survives_each_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
