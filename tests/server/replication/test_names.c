/* Whoever is drawn is soon named, whatever the viewer and its link have been through. */
#include "tests/support/game.h"

enum { OTHERS = 6, FRAME_US = 16667 };

static stage *scene;

/* Everyone but the viewer, who is the first, walks in circles. */
static void enter_when_ready(actor *self) {
    if (actor_info(self).state != PLAZA_CLIENT_READY) return;
    size_t index = 0;
    while (scene->actors[index] != self) index++;
    self->home = vec3((float)index / 4, 0, 0);
    self->script = index ? circling : NULL;
    self->script_us = plaza_network_now_us();
    assert_ok(plaza_client_enter(self->client, &(plaza_pose){.position = self->home}, NULL));
}

/* Returns the viewer. The server has the default rates. */
static actor *open_park(uint32_t max_visible, uint64_t seed) {
    plaza_room_config config = PLAZA_ROOM_DEFAULTS;
    config.max_clients = STAGE_MAX_ACTORS;
    config.rates.max_visible = max_visible;
    scene = stage_open_seeded(park_with(""), config, seed);
    scene->after_frame = enter_when_ready;
    return stage_connect("Viewer");
}

static void add_others(int count) {
    for (int i = 0; i < count; i++) {
        char name[PLAZA_NAME_MAX + 1];
        snprintf(name, sizeof name, "Someone with a rather long name, number %zu", scene->actor_count);
        stage_connect(name);
    }
}

static uint32_t count_drawn(const actor *viewer) {
    return plaza_client_get_avatars(viewer->client, NULL, 0, 0);
}

/* Runs for a while, and returns the longest time for which any one avatar was drawn without a name. */
static double longest_unnamed_s(const actor *viewer, double seconds) {
    double unnamed_s[STAGE_MAX_ACTORS] = {0}, longest_s = 0;
    for (int step = 0; step < seconds * 50; step++) {
        stage_run(0.02);
        for (size_t i = 1; i < scene->actor_count; i++) {
            actor *other = scene->actors[i];
            other->id = actor_info(other).avatar;
            bool unnamed = actor_can_see(viewer, other) && !plaza_client_avatar_name(viewer->client, other->id);
            unnamed_s[i] = unnamed ? unnamed_s[i] + 0.02 : 0;
            longest_s = fmax(longest_s, unnamed_s[i]);
        }
    }
    return longest_s;
}

TEST(a_viewer_with_slow_frames_learns_the_names_of_those_who_return_after_a_crash) {
    static const uint32_t views[] = {128, 32, 8};
    for (uint64_t seed = 0; seed < 12; seed++) {
        actor *viewer = open_park(views[seed % PLAZA_COUNT(views)], seed + 1);
        add_others(OTHERS);
        stage_run(2 + 0.13 * (double)seed);
        stage_restart_server();
        for (size_t i = 2; i <= OTHERS; i++) scene->actors[i]->suspended = true;
        while (count_events(viewer, PLAZA_EVENT_READY) < 2) stage_run(0.1);
        double frame_s = 0.6 + 0.1 * (double)seed;
        viewer->frame_us = (int64_t)(frame_s * 1e6);
        stage_run(10);
        for (size_t i = 2; i <= OTHERS; i++) scene->actors[i]->suspended = false;
        /* One frame asks for a profile, the next for its strings, and the third has them. */
        assert_between(longest_unnamed_s(viewer, 20), 0, 3 * frame_s + 0.1);
        assert_int_equal(count_drawn(viewer), OTHERS);

        viewer->frame_us = FRAME_US;
        stage_frame(viewer);
        add_others(1);
        assert_between(longest_unnamed_s(viewer, 4), 0, 1);
        assert_int_equal(count_drawn(viewer), OTHERS + 1);
        stage_close(NULL);
    }
}

TEST(a_viewer_whose_host_stalls_now_and_then_keeps_its_whole_view) {
    enum { CROWD = 40 };
    actor *viewer = open_park(128, 1);
    add_others(CROWD);
    stage_run(5);
    for (int stall = 0; stall < 8; stall++) {
        viewer->suspended = true;
        stage_run(1.6);
        viewer->suspended = false;
        stage_run(1);
    }
    assert_true(count_drawn(viewer) == CROWD && count_events(viewer, PLAZA_EVENT_AVATAR_LEFT) == 0);
}

TEST(everyone_in_view_is_named_within_a_second_of_a_narrow_links_return) {
    for (uint64_t seed = 1; seed <= 6; seed++) {
        actor *viewer = open_park(seed % 2 ? 128 : 32, seed);
        add_others(OTHERS);
        stage_run(3);
        viewer->link->bytes_per_s = 400 + 100 * (uint32_t)seed;
        stage_run(20);
        for (size_t i = 1; i < OTHERS; i++) plaza_client_disconnect(scene->actors[i]->client);
        add_others(OTHERS);
        stage_run(5);
        viewer->link->bytes_per_s = 0;
        stage_run(1); /* The link's queue empties. */
        assert_between(longest_unnamed_s(viewer, 40), 0, 1);
        assert_int_equal(count_drawn(viewer), OTHERS + 1);
        stage_close(NULL);
    }
}

TEST(one_who_takes_off_an_item_that_the_viewer_has_yet_to_fetch_is_still_named) {
    for (int moment = 0; moment < 20; moment++) {
        scene = game_open(NULL);
        actor *viewer = game_join("Viewer", 0, 0), *ada = game_join("Ada", 1, 0);
        stage_run(0.05 * moment);
        viewer->link->loss = 1;
        assert_reply(ada, ASK(ada, set_attributes, FIELDS(plaza_field_text("outfit.2", "badges/new"))), PLAZA_OK, "");
        stage_run(3);
        viewer->link->loss = 0;
        stage_run(3);
        const char *item = plaza_client_avatar_outfit(viewer->client, ada->id, 2);
        assert_string_equal(item ? item : "no profile", "badges/new");
        stage_close(NULL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_viewer_with_slow_frames_learns_the_names_of_those_who_return_after_a_crash),
        STAGE_TEST(a_viewer_whose_host_stalls_now_and_then_keeps_its_whole_view),
        STAGE_TEST(everyone_in_view_is_named_within_a_second_of_a_narrow_links_return),
        STAGE_TEST(one_who_takes_off_an_item_that_the_viewer_has_yet_to_fetch_is_still_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
