/* What the tests of a fleet share: one Redis, and servers of the parks in this folder. */
#ifndef PLAZA_TEST_FLEET_FIXTURE_H
#define PLAZA_TEST_FLEET_FIXTURE_H

#include "tests/support/visitors.h"

static test_redis redis;

#define SERVER(...) MEMBER(redis.url, ("--parks=" PLAZA_SOURCE_DIR "/tests/server/fleet/parks"), __VA_ARGS__)

static int open_fleet(void **state) {
    (void)state;
    test_redis_start(&redis, NULL);
    return 0;
}

static int close_fleet(void **state) {
    (void)state;
    visitors_vanish();
    fleet_stop();
    test_redis_stop(&redis);
    return 0;
}

#define FLEET_TEST(name) cmocka_unit_test_setup_teardown(name, open_fleet, close_fleet)

static inline int64_t coins_of(const visitor *self) {
    return plaza_client_count(self->client, PLAZA_HOLDING_ITEM, "coin");
}

static inline plaza_field attribute_of(const visitor *self, plaza_id id, const char *key) {
    plaza_field field = {0};
    plaza_client_get_attribute(self->client, id, key, &field);
    return field;
}

static inline void set_mood(const visitor *self, const char *mood) {
    const plaza_field field = plaza_field_text("mood", mood);
    uint64_t request = 0;
    assert_ok(plaza_client_set_attributes(self->client, &field, 1, &request, NULL));
    assert_ok(await_request(self, request));
}

#endif
