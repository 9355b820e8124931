#include "protocol/timeline.h"
#include "tests/support/testing.h"

static plaza_error error;

static plaza_status pack(const plaza_field *fields, uint32_t count, plaza_fields *back) {
    ProtobufCBinaryData bytes = {0, (uint8_t[PLAZA_MAX_FIELD_BYTES]){0}};
    plaza_status status = plaza_fields_pack(fields, count, PLAZA_MAX_FIELD_BYTES, &bytes, &error);
    REQUIRE(status != PLAZA_OK || plaza_fields_unpack(bytes, back));
    return status;
}

TEST(each_type_of_field_travels_as_it_is) {
    const plaza_field fields[] = {
        plaza_field_none("a"),        plaza_field_flag("b", 0),  plaza_field_integer("c", -PLAZA_MAX_INTEGER),
        plaza_field_number("d", 0.1), plaza_field_text("é", ""), plaza_field_vector("f", vec3(0, -2, 3))};
    plaza_fields back = {0};
    assert_ok(pack(fields, PLAZA_COUNT(fields), &back));
    assert_int_equal(back.count, PLAZA_COUNT(fields));
    for (size_t i = 0; i < PLAZA_COUNT(fields); i++) {
        REQUIRE(plaza_fields_equal(plaza_field_find(back.list, back.count, fields[i].key), &fields[i]));
    }
}

TEST(a_field_that_is_out_of_bounds_is_refused_and_not_cut) {
    char long_text[97] = "";
    memset(long_text, 'x', 96);
    const plaza_field faulty[] = {plaza_field_text("a", long_text),
                                  plaza_field_flag(long_text + 64, 1),
                                  plaza_field_none(""),
                                  plaza_field_text("a", "\n"),
                                  plaza_field_number("a", NAN),
                                  plaza_field_none("b"),
                                  plaza_field_integer("a", PLAZA_MAX_INTEGER + 1),
                                  {.key = "a", .type = 99}};
    plaza_fields back;
    for (size_t i = 0; i < PLAZA_COUNT(faulty); i++) {
        assert_status(pack((plaza_field[]){plaza_field_none("b"), faulty[i]}, 2, &back), PLAZA_ERR_ARGUMENT);
    }
    plaza_field many[9];
    for (size_t i = 0; i < 9; i++) many[i] = plaza_field_text(long_text + 70 + i, long_text + 1);
    assert_status(pack(many, 9, &back), PLAZA_ERR_LIMIT);
}

static plaza_timeline timeline;

static plaza_status play(const char *name, int64_t time_ms, uint32_t duration_ms, uint32_t priority) {
    plaza_action action = {.duration_ms = duration_ms, .priority = priority};
    snprintf(action.name, sizeof action.name, "%s", name);
    return plaza_timeline_add(&timeline, &action, time_ms, &error);
}

/* As a viewer has it. */
static const char *playing_at(int64_t time_ms) {
    static plaza_timeline received;
    plaza_wire_timeline wire;
    plaza_timeline_to_wire(&timeline, &wire);
    REQUIRE(plaza_timeline_from_wire(wire.pointers, timeline.count, &received));
    const plaza_booking *booking = plaza_timeline_at(&received, time_ms);
    return booking ? booking->action.name : "";
}

TEST(an_action_of_equal_priority_interrupts_and_a_lower_one_waits) {
    timeline = (plaza_timeline){0};
    assert_ok(play("dance", 1000, 0, 1));
    assert_ok(play("bow", 2000, 1500, 50));
    assert_ok(play("wave", 2100, 500, 1));
    static const char *const expected[] = {"", "", "dance", "dance", "bow", "bow", "bow", "wave", ""};
    for (int64_t i = 0; i < 9; i++) assert_string_equal(playing_at(i * 500), expected[i]);
    assert_ok(play("clap", 2200, 100, 1));
    assert_string_equal(playing_at(3500), "clap");
    assert_ok(play("", 2300, 0, 50));
    REQUIRE(*playing_at(2299) && !*playing_at(2300) && !*playing_at(3500));
}

TEST(no_action_waits_for_an_endless_action_or_in_an_endless_queue) {
    timeline = (plaza_timeline){0};
    assert_ok(play("statue", 0, 0, 9));
    assert_status(play("wave", 5, 10, 1), PLAZA_ERR_CONFLICT);
    timeline = (plaza_timeline){0};
    for (uint32_t i = 0; i < PLAZA_TIMELINE_SLOTS; i++) assert_ok(play("step", 0, 100, 9 - i));
    assert_status(play("more", 50, 100, 0), PLAZA_ERR_LIMIT);
    assert_ok(play("more", 100, 100, 0));
    assert_string_equal(playing_at(450), "more");
    plaza_timeline_prune(&timeline, 400 + PLAZA_ACTION_LINGER_MS);
    assert_int_equal(timeline.count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_of_field_travels_as_it_is),
        cmocka_unit_test(a_field_that_is_out_of_bounds_is_refused_and_not_cut),
        cmocka_unit_test(an_action_of_equal_priority_interrupts_and_a_lower_one_waits),
        cmocka_unit_test(no_action_waits_for_an_endless_action_or_in_an_endless_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
