#include "protocol/address.h"
#include "protocol/codec.h"
#include "tests/support/testing.h"

enum { NOW_MS = 1000000 };

static plaza_codec field_codec(void) {
    return plaza_codec_make((plaza_aabb){{-100, 0, -100}, {100, 20, 100}}, 14, 100);
}

static void assert_same_samples(const plaza_sample *a, const plaza_sample *b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        assert_true(plaza_samples_look_alike(&a[i], &b[i]));
        assert_int_equal(a[i].time_ms, b[i].time_ms);
        assert_int_equal(a[i].teleport_count, b[i].teleport_count);
        assert_int_equal(a[i].resting, b[i].resting);
    }
}

static plaza_path wild_path(plaza_random *random, const plaza_codec *codec, float reach) {
    plaza_path path = {.count = 1 + plaza_random_below(random, PLAZA_PATH_MAX_SAMPLES)};
    plaza_pose pose = {.position = random_point(random, reach)};
    int64_t time_ms = NOW_MS - plaza_random_below(random, PLAZA_RECORD_MAX_AGE_MS);
    uint8_t teleport_count = 0;
    for (uint32_t i = path.count; i > 0; i--) {
        uint32_t event = plaza_random_below(random, 16);
        pose.position = event == 0 ? random_point(random, reach) : vec3_add(pose.position, random_point(random, 0.5F));
        pose.yaw = plaza_random_range(random, -10, 10);
        if (event == 1) pose.user = (uint32_t)plaza_random_next(random);
        if (event == 2) pose.state = plaza_random_below(random, 256);
        if (event == 1 || event == 6) pose.platform = plaza_random_below(random, 1 << PLAZA_PLATFORM_BITS);
        if (event == 3) teleport_count = (uint8_t)plaza_random_below(random, PLAZA_TELEPORT_COUNTS);
        path.samples[i - 1] = plaza_codec_sample(codec, &pose, time_ms);
        path.samples[i - 1].teleport_count = teleport_count;
        path.samples[i - 1].resting = event == 4;
        time_ms -= event < 8 ? 1 + plaza_random_below(random, event == 5 ? PLAZA_PATH_MAX_GAP_MS : 200) : 100;
    }
    return path;
}

TEST(any_path_comes_back_exactly_as_far_as_it_fits) {
    plaza_random random = {6};
    for (int trial = 0; trial < 4000; trial++) {
        float reach = trial % 2 ? 100 : PLAZA_PARK_REACH;
        plaza_codec codec =
            plaza_codec_make(aabb_around(vec3(0, 0, 0), vec3(reach, reach, reach)), PLAZA_MAX_SLOT_BITS, 100);
        plaza_path path = wild_path(&random, &codec, reach), back;
        uint32_t capacity =
                     PLAZA_PATH_MIN_SIZE + plaza_random_below(&random, PLAZA_PATH_MAX_SIZE - PLAZA_PATH_MIN_SIZE),
                 slot;
        uint8_t *bytes = malloc(capacity);
        plaza_written written = plaza_write_path_record(&codec, 654321, path.samples, path.count, bytes, capacity);
        plaza_bit_reader reader = bits_reader(bytes, written.size);
        assert_true(plaza_read_record(&codec, &reader, NOW_MS, &slot, &back));
        assert_true(bits_at_end(&reader) && written.size <= capacity && slot == 654321);
        assert_int_equal(back.samples[0].time_ms, written.oldest_ms);
        assert_same_samples(back.samples, path.samples + (path.count - back.count), back.count);
        assert_true(back.count == path.count || written.size + 32 > capacity);

        plaza_write_upload(&codec, path.samples, path.count, bytes, capacity);
        assert_true(plaza_read_upload(&codec, bytes, capacity, NOW_MS, INT64_MIN, &back));
        assert_same_samples(back.samples, path.samples + (path.count - back.count), back.count);
        free(bytes);
    }
}

TEST(a_stroller_costs_7_bytes_far_away_and_about_15_nearby) {
    plaza_codec codec = field_codec();
    plaza_sample samples[6];
    for (int i = 0; i < 6; i++) {
        plaza_pose pose = {.position = {12.345F + 0.213F * (float)i, 0, -67.891F + 0.117F * (float)i}, .yaw = 1};
        samples[i] = plaza_codec_sample(&codec, &pose, NOW_MS - 500 + 100 * i);
    }
    uint8_t bytes[64];
    assert_between(plaza_write_path_record(&codec, 9999, samples, 6, bytes, sizeof bytes).size, 14, 16);
    assert_int_equal(plaza_write_coarse_record(&codec, 9999, &samples[5], bytes), 7);

    plaza_bit_reader reader = bits_reader(bytes, 7);
    plaza_path back;
    uint32_t slot;
    assert_true(plaza_read_record(&codec, &reader, NOW_MS, &slot, &back));
    assert_true(slot == 9999 && back.count == 1 && back.samples[0].coarse);
    assert_at(plaza_codec_position(&codec, back.samples), plaza_codec_position(&codec, &samples[5]), 0.057);
    assert_near(plaza_codec_pose(&codec, back.samples).yaw, 1, 0.1);
    assert_near(back.samples[0].time_ms, NOW_MS, 8);
}

/* docs/protocol.md works through this example. A change to these bytes is a change of protocol. */
TEST(the_documented_upload_has_the_documented_bytes) {
    plaza_codec codec = field_codec();
    plaza_sample samples[] = {plaza_codec_sample(&codec, &(plaza_pose){.position = {0, 0, 0}}, 1000),
                              plaza_codec_sample(&codec, &(plaza_pose){.position = {0, 0, 0.14F}}, 1100)};
    const uint8_t expected[] = {0x4C, 0x04, 0x10, 0x27, 0x8F, 0x13, 0x00, 0x60, 0xF0, 0x0E};
    uint8_t bytes[64];
    assert_int_equal(plaza_write_upload(&codec, samples, 2, bytes, sizeof bytes).size, sizeof expected);
    assert_memory_equal(bytes, expected, sizeof expected);
}

TEST(random_bytes_are_refused_or_give_an_ordered_path_within_the_cells) {
    plaza_random random = {7};
    plaza_codec codec = field_codec();
    int refused = 0;
    for (int trial = 0; trial < 30000; trial++) {
        size_t size = plaza_random_below(&random, 80);
        uint8_t *bytes = malloc(size + 1);
        for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)(plaza_random_next(&random) | (trial % 3 ? 0 : 0xF7));
        plaza_path path;
        bool read = plaza_read_upload(&codec, bytes, size, NOW_MS, INT64_MIN, &path);
        free(bytes);
        refused += !read;
        for (uint32_t i = 0; read && i < path.count; i++) {
            assert_true(i == 0 || path.samples[i].time_ms > path.samples[i - 1].time_ms);
            assert_between(path.samples[i].cell[0], 0, 32767);
            assert_between(path.samples[i].cell[1], 0, 2047);
        }
    }
    assert_between(refused, 3000, 27000);
}

TEST(an_address_is_a_host_and_perhaps_a_port) {
    plaza_address address;
    assert_ok(plaza_address_parse("park.example:80", &address, NULL));
    assert_string_equal(address.host, "park.example");
    assert_int_equal(address.port, 80);
    assert_ok(plaza_address_parse("localhost", &address, NULL));
    assert_int_equal(address.port, 7777);
    const char *bad[] = {"", ":80", "a:", "a:65536", "a:-1", "a:8o", "[::1]:80"};
    for (size_t i = 0; i < PLAZA_COUNT(bad); i++) {
        assert_status(plaza_address_parse(bad[i], &address, NULL), PLAZA_ERR_ARGUMENT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_path_comes_back_exactly_as_far_as_it_fits),
        cmocka_unit_test(a_stroller_costs_7_bytes_far_away_and_about_15_nearby),
        cmocka_unit_test(the_documented_upload_has_the_documented_bytes),
        cmocka_unit_test(random_bytes_are_refused_or_give_an_ordered_path_within_the_cells),
        cmocka_unit_test(an_address_is_a_host_and_perhaps_a_port),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
