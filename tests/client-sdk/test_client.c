/* The SDK's checks of its host and of its server. */
#include <plaza/enet.h>

#include "tests/support/fake_server.h"

static void assert_ended(plaza_status status, const char *why) {
    assert_int_equal(run(3), PLAZA_CLIENT_OFFLINE);
    assert_true(fake.closed);
    assert_status(plaza_client_disconnect_reason(fake.client)->status, status);
    assert_contains(plaza_client_disconnect_reason(fake.client)->message, why);
}

TEST(a_config_must_be_one_that_the_library_knows) {
    plaza_client_config config;
    plaza_error error;
    plaza_client_config_defaults(&config, sizeof config);
    config.playback = 7;
    assert_status(plaza_client_create(&config, NULL, &fake.client, &error), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "playback");
    assert_status(plaza_client_create(&(plaza_client_config){0}, NULL, &fake.client, &error), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "plaza_client_config_defaults");
    assert_null(fake.client);

    plaza_client *older;
    config.size = offsetof(plaza_client_config, playback);
    assert_ok(plaza_client_create(&config, NULL, &older, NULL));
    plaza_client_destroy(older);
}

TEST(structs_are_filled_to_the_size_that_the_caller_knows) {
    get_inside();
    uint8_t bytes[sizeof(plaza_client_info) + 16];
    memset(bytes, 0xAA, sizeof bytes);
    plaza_client_get_info(fake.client, (void *)bytes, 8);
    assert_true(bytes[0] == 16 && bytes[8] == 0xAA);
    plaza_client_get_info(fake.client, (void *)bytes, sizeof bytes);
    assert_int_equal(bytes[sizeof bytes - 1], 0);
}

TEST(calls_out_of_turn_are_refused) {
    assert_ok(start(NULL));
    assert_status(plaza_client_enter(fake.client, NULL, NULL), PLAZA_ERR_STATE);
    assert_status(plaza_client_set_pose(fake.client, &(plaza_pose){0}, NULL), PLAZA_ERR_STATE);
    assert_status(plaza_client_set_profile(fake.client, "Ada", NULL, 0, NULL), PLAZA_ERR_STATE);
    assert_status(plaza_client_set_playback(fake.client, 99, PLAZA_PLAYBACK_LIVE, NULL), PLAZA_ERR_STALE_ID);
    assert_null(plaza_client_park(fake.client));
    assert_null(plaza_client_avatar_name(fake.client, 99));
    assert_status(plaza_client_connect(fake.client, &transport, NULL), PLAZA_ERR_STATE);
    assert_true(fake.closed);
}

TEST(a_pose_that_is_not_finite_or_not_in_the_park_changes_nothing) {
    assert_ok(start(NULL));
    run(30);
    plaza_error error;
    assert_status(plaza_client_enter(fake.client, &(plaza_pose){.position = {5, 0, 0}}, &error), PLAZA_ERR_ARGUMENT);
    assert_contains(error.message, "inside a solid");
    assert_ok(plaza_client_enter(fake.client, &(plaza_pose){.position = {1, 0, 2}}, NULL));
    const plaza_pose bad[] = {{.position = {NAN, 0, 0}}, {.yaw = INFINITY}, {.position = {201, 0, 0}}, {.state = 256}};
    for (size_t i = 0; i < PLAZA_COUNT(bad); i++) {
        assert_status(plaza_client_set_pose(fake.client, &bad[i], NULL), PLAZA_ERR_ARGUMENT);
    }
    assert_status(plaza_client_set_input(fake.client, &(plaza_input){.velocity.x = NAN}, sizeof(plaza_input), NULL),
                  PLAZA_ERR_ARGUMENT);
    assert_int_equal(run(10), PLAZA_CLIENT_INSIDE);
    plaza_pose pose;
    plaza_client_get_pose(fake.client, &pose);
    assert_at(pose.position, vec3(1, 0, 2), 0);
}

TEST(the_avatar_moves_in_the_very_next_update) {
    get_inside();
    assert_ok(
        plaza_client_set_input(fake.client, &(plaza_input){.velocity.x = 6, .jump = 1}, sizeof(plaza_input), NULL));
    run(1);
    plaza_pose pose;
    plaza_client_get_pose(fake.client, &pose);
    assert_near(pose.position.x, 0.1, 1e-4);
    assert_true(pose.position.y > 0 && pose.state == PLAZA_STATE_AIRBORNE);
}

TEST(a_refusal_reaches_the_host_by_name) {
    assert_ok(start(NULL));
    Plaza__Goodbye goodbye = {PROTOBUF_C_MESSAGE_INIT(&plaza__goodbye__descriptor),
                              PLAZA__GOODBYE__REASON__WRONG_VERSION, (char *)"too \033old"};
    queue(&PLAZA_TO_CLIENT(GOODBYE, goodbye, &goodbye));
    assert_ended(PLAZA_ERR_VERSION, "fake: too ?old");
}

TEST(nonsense_from_the_server_ends_the_connection_with_its_cause) {
    static const struct {
        const char *bytes;
        size_t size;
        const char *why;
    } cases[] = {
        {"\xFF\xFF", 2, "not protobuf"},
        {"\x12\x00", 2, "a second Welcome"},
        {"\x52\x00", 2, "Rates"},
        {"\x78\x02", 2, "out of turn"},
        {"\x2A\x02\x08\x05", 4, "a ZoneEvent"},
        {"\x2A\x00", 2, "an unpaired event"},
        {"\x1A\x00", 2, "Changes"},
        {"\x1A\x06\x0A\x04\x08\x01\x40\x01", 8, "the server's park: its transform"},
        {"\x22\x07\x22\x05\x0D\x00\x00\xC0\x7F", 9, "a Placement"},
        {"\x32\x05\x08\x01\x52\x01\xFF", 7, "a malformed Snapshot"},
    };
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        get_inside();
        queue_bytes(cases[i].bytes, cases[i].size);
        assert_ended(PLAZA_ERR_PROTOCOL, cases[i].why);
    }
    assert_ok(start(NULL));
    fake.content.park_hash++;
    assert_ended(PLAZA_ERR_PROTOCOL, "does not match its hash");
}

TEST(unknown_messages_from_a_newer_server_are_skipped) {
    get_inside();
    queue_bytes("\xF2\x01\x02hi", 5);
    assert_int_equal(run(5), PLAZA_CLIENT_INSIDE);
}

TEST(random_snapshots_give_finite_poses_or_a_protocol_error) {
    plaza_random random = {10};
    uint32_t drawn = 0;
    for (uint32_t sequence = 1; sequence < 20000; sequence++) {
        if (!fake.client || fake.closed) get_inside();
        uint64_t noise[2] = {plaza_random_next(&random), plaza_random_next(&random) >> 40},
                 id = 16 + plaza_random_below(&random, 20);
        uint32_t slot = plaza_random_below(&random, 40);
        Plaza__Snapshot snapshot = {PROTOBUF_C_MESSAGE_INIT(&plaza__snapshot__descriptor),
                                    .sequence = sequence,
                                    .time_us = (uint32_t)fake.now_us + 5000000,
                                    .n_arrivals = 1,
                                    .arrivals = &id,
                                    .poses = {7 + plaza_random_below(&random, 4), (uint8_t *)noise},
                                    .n_departures = 1,
                                    .departures = &slot};
        noise[0] = noise[0] << 4 | id % 16;
        queue(&PLAZA_TO_CLIENT(SNAPSHOT, snapshot, &snapshot));
        run(4);
        plaza_avatar avatars[16];
        uint32_t count = plaza_client_get_avatars(fake.client, avatars, 16, sizeof *avatars);
        for (uint32_t i = 0; i < count; i++) {
            assert_true(vec3_is_finite(avatars[i].pose.position) && vec3_is_finite(avatars[i].velocity));
        }
        drawn += count;
        if (fake.closed) assert_status(plaza_client_disconnect_reason(fake.client)->status, PLAZA_ERR_PROTOCOL);
        if (drawn > 500) break;
    }
    assert_true(drawn > 500);
}

TEST(a_host_that_never_polls_is_told_of_the_overflow_and_the_ending) {
    get_inside();
    for (int i = 0; i < 9000; i++) {
        queue_bytes(i % 2 ? "\x2A\x02\x10\x00" : "\x2A\x02\x10\x01", 4);
        plaza_client_update(fake.client, fake.now_us);
    }
    run(4000);
    plaza_event event, last = {0};
    assert_true(plaza_client_poll(fake.client, &event, sizeof event) && event.kind == PLAZA_EVENT_OVERFLOW);
    while (plaza_client_poll(fake.client, &event, sizeof event)) last = event;
    assert_true(last.kind == PLAZA_EVENT_DISCONNECTED && last.reason == PLAZA_ERR_TIMEOUT);
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing) {
    counting_allocator counter;
    for (int64_t failing = 1;; failing++) {
        counting_allocator_init(&counter, failing);
        plaza_status status = start(&counter.allocator);
        bool ready = status == PLAZA_OK && run(30) == PLAZA_CLIENT_READY; /* It can do without its outbox. */
        if (ready && counter.calls < failing) break;
        if (!ready) {
            assert_status(fake.client ? plaza_client_disconnect_reason(fake.client)->status : status, PLAZA_ERR_MEMORY);
        }
        clean_up(NULL);
        assert_int_equal(counter.live, 0);
    }
    int64_t calls = counter.calls;
    assert_ok(plaza_client_enter(fake.client, NULL, NULL));
    run(100);
    assert_true(calls > 10 && counter.calls == calls);
    clean_up(NULL);
    assert_int_equal(counter.live, 0);
}

TEST(a_bad_address_is_refused_at_once) {
    plaza_transport unused;
    plaza_error error;
    assert_status(plaza_enet_open("127.0.0.1:0", NULL, &unused, sizeof unused, &error), PLAZA_ERR_ARGUMENT);
    assert_status(plaza_enet_open("[::1]:7777", NULL, &unused, sizeof unused, &error), PLAZA_ERR_ARGUMENT);
    assert_contains(error.message, "IPv6");
    assert_status(plaza_enet_open("127.0.0.1", "c2hvcnQ", &unused, sizeof unused, &error), PLAZA_ERR_ARGUMENT);
    assert_contains(error.message, "server key 1 is not 43 characters");
}

TEST(an_encoded_profile_gives_its_id_without_being_decoded) {
    const uint64_t ids[] = {0, 1, 127, 128, UINT32_MAX, UINT64_MAX};
    for (size_t i = 0; i < PLAZA_COUNT(ids); i++) {
        uint8_t bytes[32];
        Plaza__Profile profile = PLAZA__PROFILE__INIT;
        profile.avatar_id = ids[i];
        profile.name = (char *)"Ada";
        size_t size = plaza__profile__pack(&profile, bytes);
        assert_int_equal(plaza_encoded_profile_id((ProtobufCBinaryData){size, bytes}), ids[i]);
        assert_int_equal(plaza_encoded_profile_id((ProtobufCBinaryData){1, bytes}), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FAKE_TEST(a_config_must_be_one_that_the_library_knows),
        FAKE_TEST(structs_are_filled_to_the_size_that_the_caller_knows),
        FAKE_TEST(calls_out_of_turn_are_refused),
        FAKE_TEST(a_pose_that_is_not_finite_or_not_in_the_park_changes_nothing),
        FAKE_TEST(the_avatar_moves_in_the_very_next_update),
        FAKE_TEST(a_refusal_reaches_the_host_by_name),
        FAKE_TEST(nonsense_from_the_server_ends_the_connection_with_its_cause),
        FAKE_TEST(unknown_messages_from_a_newer_server_are_skipped),
        FAKE_TEST(random_snapshots_give_finite_poses_or_a_protocol_error),
        FAKE_TEST(a_host_that_never_polls_is_told_of_the_overflow_and_the_ending),
        FAKE_TEST(each_failed_allocation_is_reported_and_leaks_nothing),
        FAKE_TEST(a_bad_address_is_refused_at_once),
        cmocka_unit_test(an_encoded_profile_gives_its_id_without_being_decoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
