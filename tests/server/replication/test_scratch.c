/* A snapshot is a function of the frame and its viewer, so any worker could make it. */
#include "sim/base/bit_ops.h"
#include "tests/support/stage.h"

static uint64_t digest;

/* As if each tick's snapshots went to a worker that had never made any. */
static void wipe_scratch(void) {
    plaza_replication_scratch *scratch = stage_room()->replication.scratch;
    size_t slots = stage_room()->world.entities.capacity;
    memset(scratch->long_paths, 0, sizeof scratch->long_paths);
    memset(scratch->list.entry_of_slot, 0, slots * sizeof *scratch->list.entry_of_slot);
    memset(&scratch->packer, 0, sizeof scratch->packer);
}

static void digest_drawing(actor *self) {
    plaza_avatar drawn[16];
    for (uint32_t i = plaza_client_get_avatars(self->client, drawn, PLAZA_COUNT(drawn), sizeof *drawn); i-- > 0;) {
        digest = digest * 1000003 + plaza_hash(&drawn[i].pose.position, sizeof(plaza_vec3));
    }
    digest += self->link->bytes[PLAZA_DOWN];
}

static uint64_t run(uint64_t seed, void (*after_tick)(void)) {
    plaza_room_config config = stage_config();
    config.rates.max_visible = 6;
    stage *scene = stage_open_seeded(park_with(""), config, seed);
    scene->after_tick = after_tick;
    scene->after_frame = digest_drawing;
    digest = 0;
    for (int i = 0; i < 12; i++) {
        actor *self = stage_join("Walker", vec3((float)i * 3, 0, 0));
        actor_follow(self, circling);
        self->link->loss = 0.1;
    }
    stage_run(10);
    REQUIRE(stage_counters().repairs > 10); /* Those have the long paths, which the scratch caches. */
    stage_close(NULL);
    return digest;
}

TEST(what_viewers_get_does_not_depend_on_what_earlier_snapshots_left_in_the_scratch) {
    for (uint64_t seed = 1; seed <= 3; seed++) assert_int_equal(run(seed, wipe_scratch), run(seed, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(what_viewers_get_does_not_depend_on_what_earlier_snapshots_left_in_the_scratch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
