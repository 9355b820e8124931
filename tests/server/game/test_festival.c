/* The festival's own script, as a visitor meets it. */
#include "server/game/state.h"
#include "server/world/movement.h"
#include "tests/support/game.h"

static const char *const cards[] = {"fox", "koi", "crane", "lantern", "moon"};
static actor *ada, *ben;

static void open_festival(void) {
    stage_open(park_file(FESTIVAL), stage_config())->rules = FESTIVAL_RULES;
    stage_restart_server();
    ada = game_join("Ada", 0, 0);
    ben = game_join("Ben", 1, 0);
    stage_run(6);
}

static int64_t cards_of(const actor *self) {
    int64_t count = 0;
    for (size_t i = 0; i < PLAZA_COUNT(cards); i++) count += items_of(self, cards[i]);
    return count;
}

static int64_t points_of(const actor *self) {
    return plaza_client_count(self->client, PLAZA_HOLDING_COUNTER, "points");
}

static int close_without_errors(void **state) {
    uint64_t errors = stage_counters().script_errors;
    return stage_close(state) + (errors != 0);
}

TEST(the_first_session_and_each_venue_pay_once) {
    open_festival();
    assert_string_equal(plaza_client_avatar_outfit(ben->client, ada->id, 6), "outfits/festival/happi");
    REQUIRE(attribute_of(ada, PLAZA_VENUE_ID(9), "eye").type == PLAZA_FIELD_VECTOR);
    for (size_t session = 1; session <= 2; session++) {
        for (uint32_t venue = 0; venue < 30; venue++) {
            assert_reply(ada, ASK(ada, travel, venue), PLAZA_OK, "");
        }
        stage_run(1);
        REQUIRE(cards_of(ada) == 3 && points_of(ada) == 300);
        stage_restart_server();
        while (count_events(ada, PLAZA_EVENT_READY) == session) stage_frame(ada);
        actor_enter(ada, NULL);
    }
}

TEST(a_chest_is_opened_once_and_fills_again) {
    open_festival();
    plaza_prop chest = prop_named(ada, "Ring Toss");
    stage_teleport(ada, chest.position);
    stage_run(1);
    const received_event *reply = await_reply(ada, ASK(ada, interact, chest.id, "open", NO_FIELDS));
    REQUIRE(reply->fields.count > 0 && cards_of(ada) == 5 && points_of(ada) == 60);
    assert_reply(ada, ASK(ada, interact, chest.id, "open", NO_FIELDS), PLAZA_ERR_REFUSED, "nothing inside");
    stage_run(1);
    REQUIRE(attribute_of(ben, chest.id, "open").integer);
    stage_run(31);
    REQUIRE(!attribute_of(ben, chest.id, "open").integer);
    assert_reply(ada, ASK(ada, interact, chest.id, "open", NO_FIELDS), PLAZA_OK, "");
}

TEST(one_may_greet_anyone_and_stick_one_card_a_day) {
    open_festival();
    assert_reply(ada, ASK(ada, interact, ben->id, "greet", NO_FIELDS), PLAZA_OK, "");
    stage_run(1.2);
    assert_string_equal(action_of(ben, ada->id).name, "bow");
    plaza_field card = field_of(await_reply(ada, ASK(ada, interact, ben->id, "stick", NO_FIELDS)), "card");
    REQUIRE(items_of(ben, card.text) > 0 && cards_of(ada) == 4 && cards_of(ben) == 3);
    assert_contains(attribute_of(ada, ben->id, "cards").text, card.text);
    for (int i = 0; i < 5; i++) {
        await_reply(ada, ASK(ada, interact, ben->id, "stick", NO_FIELDS));
        assert_contains(last_received(ada, PLAZA_EVENT_REPLY)->text, "stuck a card today");
    }
    assert_int_equal(cards_of(ada), 4);
}

TEST(a_swap_completes_the_set_that_wins_the_prize) {
    open_festival();
    assert_reply(ada, ASK(ada, request, "claim_prize", NO_FIELDS), PLAZA_ERR_LACKING, "not enough");
    assert_ok(command("grant",
                      "{'account': 'account-0', 'items': {'fox': 2, 'koi': 1, 'crane': 1, 'lantern': 1}, 'key': 'a'}"));
    assert_ok(command("grant", "{'account': 'account-1', 'items': {'moon': 1}, 'key': 'b'}"));
    ASK(ada, interact, ben->id, "swap", FIELDS(plaza_field_text("give", "fox"), plaza_field_text("take", "moon")));
    stage_run(0.2);
    assert_reply(ben, ASK(ben, answer, last_event(ben, PLAZA_EVENT_OFFER).number, 1), PLAZA_OK, "");
    assert_reply(ada, ASK(ada, request, "claim_prize", NO_FIELDS), PLAZA_OK, "");
    stage_run(2);
    REQUIRE(cards_of(ada) == 3 && points_of(ada) == 500);
    assert_string_equal(plaza_client_avatar_outfit(ben->client, ada->id, 7), "outfits/festival/crown");
}

TEST(nobody_is_scattered_so_near_a_wall_that_rounding_puts_them_inside) {
    open_festival();
    plaza_game *game = stage_game();
    for (uint32_t i = 0; i < 30 * 2000; i++) {
        plaza_pose pose = plaza_movement_scatter(&stage_room()->world, &game->venues[i % 30].setup->arrival);
        REQUIRE(plaza_movement_has_room(&stage_room()->world, pose.position));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_first_session_and_each_venue_pay_once, close_without_errors),
        cmocka_unit_test_teardown(nobody_is_scattered_so_near_a_wall_that_rounding_puts_them_inside,
                                  close_without_errors),
        cmocka_unit_test_teardown(a_chest_is_opened_once_and_fills_again, close_without_errors),
        cmocka_unit_test_teardown(one_may_greet_anyone_and_stick_one_card_a_day, close_without_errors),
        cmocka_unit_test_teardown(a_swap_completes_the_set_that_wins_the_prize, close_without_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
