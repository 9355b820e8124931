/* Consent, messages, blocking and pinning. */
#include "tests/support/game.h"

static const char rules[] =
    "plaza.define { interactions = { dance = { consent = true, timeout_s = 5, fields = { bars = 'integer' } } } }\n"
    "function on.interaction(e) return { with = e.target.account, bars = e.fields.bars } end\n"
    "function on.message(e)\n"
    "  if e.text:find('spam') then return false, 'no spam' end\n"
    "  if e.text == 'crash' then error('oops') end\n"
    "  return (e.text:gsub('darn', '****'))\n"
    "end";
static actor *ada, *ben;

static void meet(void) {
    game_open(rules);
    ada = game_join("Ada", 0, 18);
    ben = game_join("Ben", 1, 18);
    stage_run(2);
}

static uint64_t invite(int64_t bars) {
    uint64_t request = ASK(ada, interact, ben->id, "dance", FIELDS(plaza_field_integer("bars", bars)));
    stage_run(0.2);
    return request;
}

static uint64_t offer_to_ben(void) {
    return last_event(ben, PLAZA_EVENT_OFFER).number;
}

TEST(an_accepted_offer_reaches_the_rules_and_both_get_their_reply) {
    meet();
    uint64_t request = invite(8);
    const received_event *offer = last_received(ben, PLAZA_EVENT_OFFER);
    REQUIRE(offer->event.subject == ada->id && field_of(offer, "bars").integer == 8);
    REQUIRE(strcmp(offer->name, "dance") == 0 && strcmp(offer->sender, "Ada") == 0);
    assert_reply(ada, ASK(ada, answer, offer_to_ben(), 1), PLAZA_ERR_STALE_ID, ""); /* It is not hers to accept. */
    assert_int_equal(field_of(await_reply(ben, ASK(ben, answer, offer_to_ben(), 1)), "bars").integer, 8);
    assert_string_equal(field_of(await_reply(ada, request), "with").text, "account-1");
    assert_ok(last_event(ben, PLAZA_EVENT_OFFER_ENDED).reason);
    assert_reply(ben, ASK(ben, answer, offer_to_ben(), 1), PLAZA_ERR_STALE_ID, "");
}

TEST(an_offer_ends_once_however_it_ends) {
    meet();
    uint64_t request = invite(1);
    assert_reply(ben, ASK(ben, answer, offer_to_ben(), 0), PLAZA_OK, "");
    assert_reply(ada, request, PLAZA_ERR_DECLINED, "has declined");
    assert_reply(ada, invite(2), PLAZA_ERR_TIMEOUT, "not answered in time");
    stage_run(0.1);
    assert_status(last_event(ben, PLAZA_EVENT_OFFER_ENDED).reason, PLAZA_ERR_TIMEOUT);
    request = invite(3);
    assert_reply(ada, ASK(ada, withdraw, request), PLAZA_OK, "");
    assert_reply(ada, request, PLAZA_ERR_STALE_ID, "withdrawn");
    request = invite(4);
    plaza_client_disconnect(ben->client);
    assert_reply(ada, request, PLAZA_ERR_STALE_ID, "has left");
    stage_run(1);
    assert_int_equal(count_events(ben, PLAZA_EVENT_OFFER_ENDED), 4);
}

TEST(an_offer_that_is_changed_just_before_it_is_accepted_is_refused) {
    meet();
    uint64_t first = invite(8);
    ASK(ada, interact, ben->id, "dance", FIELDS(plaza_field_integer("bars", 800)));
    stage_run(0.02);
    assert_int_equal(count_events(ben, PLAZA_EVENT_OFFER), 1);
    assert_reply(ben, ASK(ben, answer, offer_to_ben(), 1), PLAZA_ERR_STALE_ID, "has been changed");
    assert_reply(ada, first, PLAZA_ERR_STALE_ID, "replaced");
    assert_int_equal(field_of(last_received(ben, PLAZA_EVENT_OFFER), "bars").integer, 800);
}

TEST(each_scope_reaches_its_own_listeners) {
    meet();
    actor *outside = game_join("Cy", 0, 10), *far = game_join("Di", -150, 0);
    stage_run(1);
    ASK(ada, say, PLAZA_SAY_NEARBY, 0, "near");
    ASK(ada, say, PLAZA_SAY_VENUE, 0, "hall");
    ASK(ada, say, PLAZA_SAY_DIRECT, far->id, "psst");
    assert_reply(outside, ASK(outside, say, PLAZA_SAY_VENUE, 0, "hello?"), PLAZA_ERR_STATE, "in no venue");
    stage_run(0.2);
    const actor *all[] = {ada, ben, outside, far};
    static const char *const last[] = {NULL, "hall", "near", "psst"};
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(count_events(all[i], PLAZA_EVENT_MESSAGE), i == 1 ? 2 : i > 0);
        if (last[i]) assert_string_equal(last_received(all[i], PLAZA_EVENT_MESSAGE)->text, last[i]);
    }
    const received_event *heard = last_received(far, PLAZA_EVENT_MESSAGE);
    REQUIRE(heard->event.reason == PLAZA_SAY_DIRECT && heard->event.subject == ada->id &&
            strcmp(heard->sender, "Ada") == 0);
}

TEST(messages_are_moderated_and_rate_limited_and_a_broken_filter_lets_nothing_through) {
    meet();
    assert_reply(ada, ASK(ada, say, PLAZA_SAY_NEARBY, 0, "buy spam"), PLAZA_ERR_REFUSED, "no spam");
    assert_reply(ada, ASK(ada, say, PLAZA_SAY_NEARBY, 0, "crash"), PLAZA_ERR_REFUSED, "rules have failed");
    for (int i = 0; i < 3; i++) ASK(ada, say, PLAZA_SAY_NEARBY, 0, "oh darn");
    assert_reply(ada, ASK(ada, say, PLAZA_SAY_NEARBY, 0, "more"), PLAZA_ERR_LIMIT, "too many messages");
    stage_run(0.2);
    assert_int_equal(count_events(ben, PLAZA_EVENT_MESSAGE), 3);
    assert_string_equal(last_received(ben, PLAZA_EVENT_MESSAGE)->text, "oh ****");
}

TEST(a_block_stops_messages_and_offers_and_outlasts_both_sessions) {
    meet();
    uint64_t request = invite(1);
    assert_reply(ben, ASK(ben, relate, ada->id, PLAZA_RELATION_BLOCKED), PLAZA_OK, "");
    assert_reply(ada, request, PLAZA_ERR_DECLINED, "");
    stage_restart_server();
    while (count_events(ada, PLAZA_EVENT_READY) + count_events(ben, PLAZA_EVENT_READY) < 4) stage_run(0.1);
    actor_enter(ada, &ada->home);
    actor_enter(ben, &ben->home);
    stage_run(2);
    assert_reply(ada, invite(2), PLAZA_ERR_DECLINED, "has declined");
    assert_reply(ada, ASK(ada, say, PLAZA_SAY_DIRECT, ben->id, "hey"), PLAZA_OK, "");
    plaza_relation relation;
    assert_int_equal(plaza_client_get_relations(ben->client, &relation, 1, sizeof relation), 1);
    REQUIRE(relation.relation == PLAZA_RELATION_BLOCKED && strcmp(relation.name, "Ada") == 0);
    assert_reply(ben, ASK(ben, relate, relation.contact, PLAZA_RELATION_NONE), PLAZA_OK, "");
    assert_int_equal(plaza_client_get_relations(ben->client, NULL, 0, sizeof relation), 0);
    ASK(ada, say, PLAZA_SAY_DIRECT, ben->id, "sorry");
    stage_run(0.2);
    REQUIRE(count_events(ben, PLAZA_EVENT_MESSAGE) == 1 && count_events(ben, PLAZA_EVENT_OFFER) == 1);
}

TEST(an_offer_cannot_be_accepted_once_its_maker_has_blocked) {
    meet();
    uint64_t request = invite(1);
    assert_reply(ada, ASK(ada, relate, ben->id, PLAZA_RELATION_BLOCKED), PLAZA_OK, "");
    assert_reply(ben, ASK(ben, answer, offer_to_ben(), 1), PLAZA_ERR_DECLINED, "");
    assert_reply(ada, request, PLAZA_ERR_DECLINED, "");
}

static void relate(actor *self, const actor *other, uint32_t relation) {
    assert_reply(self, ASK(self, relate, other->id, relation), PLAZA_OK, "");
}

static plaza_relation relation_of(const actor *self) {
    plaza_relation relation;
    assert_int_equal(plaza_client_get_relations(self->client, &relation, 1, sizeof relation), 1);
    return relation;
}

TEST(friends_who_have_pinned_each_other_stay_in_view_until_either_ends_that) {
    static const uint32_t endings[] = {PLAZA_RELATION_NONE, PLAZA_RELATION_BLOCKED};
    meet();
    relate(ada, ben, PLAZA_RELATION_PINNED);
    stage_teleport(ben, vec3(-150, 0, 150));
    stage_run(1);
    actor_follow(ben, circling);
    for (size_t i = 0; i < PLAZA_COUNT(endings); i++) {
        relate(ben, ada, PLAZA_RELATION_PINNED);
        stage_run(8);
        viewing seen = stage_watch(ada, ben, 5);
        REQUIRE(seen.drawn == seen.frames && seen.worst_error < 0.03 && actor_can_see(ben, ada));
        assert_int_equal(relation_of(ada).avatar, ben->id);
        relate(ben, ada, endings[i]);
        stage_run(4);
        REQUIRE(!actor_can_see(ada, ben) && !actor_can_see(ben, ada));
    }
}

TEST(a_pin_that_is_not_returned_tells_nothing_beyond_the_view) {
    meet();
    relate(ada, ben, PLAZA_RELATION_PINNED);
    stage_run(2);
    REQUIRE(relation_of(ada).avatar == ben->id && relation_of(ada).online);
    stage_teleport(ben, vec3(-127, 0, 18));
    stage_run(8);
    REQUIRE(!actor_can_see(ada, ben) && !actor_can_see(ben, ada));
    REQUIRE(relation_of(ada).avatar == 0 && !relation_of(ada).online);
    stage_teleport(ben, ben->home);
    stage_run(3);
    REQUIRE(actor_can_see(ada, ben) && relation_of(ada).avatar == ben->id);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(an_accepted_offer_reaches_the_rules_and_both_get_their_reply),
        STAGE_TEST(an_offer_ends_once_however_it_ends),
        STAGE_TEST(an_offer_that_is_changed_just_before_it_is_accepted_is_refused),
        STAGE_TEST(each_scope_reaches_its_own_listeners),
        STAGE_TEST(messages_are_moderated_and_rate_limited_and_a_broken_filter_lets_nothing_through),
        STAGE_TEST(a_block_stops_messages_and_offers_and_outlasts_both_sessions),
        STAGE_TEST(an_offer_cannot_be_accepted_once_its_maker_has_blocked),
        STAGE_TEST(friends_who_have_pinned_each_other_stay_in_view_until_either_ends_that),
        STAGE_TEST(a_pin_that_is_not_returned_tells_nothing_beyond_the_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
