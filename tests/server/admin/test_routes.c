/* The admin API, as far as the clients that it acts on. */
#include <sodium.h>

#include "tests/support/admin.h"

static stage *scene;

static void open_park(void) {
    scene = stage_open(park_with("'venues': [{'name': 'Stage', 'position': [20, 0, 20]}],"
                                 "'solids': [{'center': [9, 1, 9], 'size': [2, 2, 2]}]"),
                       stage_config());
}

TEST(only_health_metrics_and_the_console_need_no_token) {
    open_park();
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    const char *wrong[] = {"", "Bearer ", ("Bearer " ADMIN_TOKEN "x"), ("Basic " ADMIN_TOKEN), ADMIN_TOKEN};
    for (size_t i = 0; i < PLAZA_COUNT(wrong); i++) {
        assert_int_equal(request("GET", "/v1/people", wrong[i], ""), 401);
        assert_int_equal(request("POST", "/v1/kick", wrong[i], "{'account': 'account-0'}"), 401);
        assert_int_equal(request("GET", "/v1/crowd", wrong[i], ""), 401);
        assert_int_equal(request("GET", "/v1/layout", wrong[i], ""), 401);
        assert_int_equal(request("GET", "/console", wrong[i], ""), 200);
        assert_contains(answer, "</html>");
        assert_int_equal(request("GET", "/healthz", wrong[i], ""), 200);
        assert_int_equal(request("GET", "/metrics", wrong[i], ""), 200);
    }
    assert_contains(answer, "\nplaza_clients 1\n");
    assert_null(strstr(answer, "Ada"));
    stage_run(1);
    assert_int_equal(count_events(ada, PLAZA_EVENT_DISCONNECTED), 0);
    stage_server()->context.authenticator.keyring.admin_token_count = 0;
    assert_answers("/v1/people", NULL, 401, "no admin_tokens");
}

TEST(a_bad_request_is_refused_with_its_cause_and_changes_nothing) {
    static const struct {
        const char *path, *body;
        unsigned status;
        const char *why;
    } cases[] = {
        {"/v2/people", NULL, 404, "no route /v2/people"},
        {"/v1/kick", NULL, 405, "takes POST"},
        {"/metrics", "{}", 405, "takes GET"},
        {"/v1/people?cursor=-1", NULL, 400, "cursor"},
        {"/v1/layout?cursor=x", NULL, 400, "cursor"},
        {"/v1/layout?room=7", NULL, 404, "no such room"},
        {"/v1/crowd?room=7", NULL, 404, "no such room"},
        {"/console/other.js", NULL, 404, "no route"},
        {"/console", "{}", 405, "takes GET"},
        {"/v1/kick", "", 400, "send a JSON object"},
        {"/v1/kick", "{", 400, "line 1"},
        {"/v1/kick", "[]", 400, "must be an object"},
        {"/v1/kick", "{'acount': 'account-0'}", 400, "did you mean"},
        {"/v1/kick", "{'account': 'account-0', 'message': 'a\\u001b[2J'}", 400, "message: must be"},
        {"/v1/teleport", "{'account': 'nobody', 'venue': 'Stage'}", 404, "is not here"},
        {"/v1/ban", "{'account': 'account-0', 'address': '192.0.2.1'}", 400, "either"},
        {"/v1/ban", "{'address': '192.0.2.1:7'}", 400, "address: must be an IP address"},
        {"/v1/ban", "{'account': 'account-0', 'seconds': 0}", 400, "seconds"},
        {"/v1/unban", "{'account': 'account-0'}", 404, "is not banned"},
        {"/v1/teleport", "{'account': 'account-0', 'position': [9, 0, 9]}", 400, "inside a solid"},
        {"/v1/teleport", "{'account': 'account-0', 'venue': 'Bar'}", 400, "no venue"},
        {"/v1/announce", "{'text': ''}", 400, "text: must be"},
        {"/v1/rates", "{'upload_hz': 5, 'snapshot_hz': 31}", 400, "snapshot_hz"},
        {"/v1/rates", "{'upload_hz': 5, 'max_visible': 129}", 400, "may not exceed the 128"},
    };
    open_park();
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    stage_run(1);
    size_t events = ada->event_count;
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        assert_answers(cases[i].path, cases[i].body, cases[i].status, cases[i].why);
    }
    stage_run(2);
    assert_true(ada->event_count == events && actor_info(ada).upload_interval_ms == 100);
    assert_answers("/v1/bans", NULL, 200, "{'bans':[],'next':null}");
}

TEST(people_are_listed_teleported_and_told) {
    open_park();
    actor *ada = stage_join("Ada \"<b>", vec3(1, 0, 2)), *ben = stage_connect("Ben");
    stage_run(1);
    assert_answers("/v1/people", "{'near': [0, 0, 0]}", 200, "'accounts':['account-");
    assert_answers("/v1/people", NULL, 200, "'account':'account-0','name':'Ada \\'<b>'");
    assert_contains(answer, "\"position\":[1.0,0.0,2.0]");
    assert_answers("/v1/people?account=account-1", NULL, 200, "'inside':false");
    assert_null(strstr(answer, "Ada"));
    assert_answers("/v1/teleport", "{'account': 'account-1', 'venue': 'Stage'}", 409, "yet to enter");
    assert_answers("/v1/teleport", "{'account': 'account-0', 'venue': 'Stage'}", 200, "{}");
    for (int i = 0; i < 8; i++) assert_answers("/v1/announce", "{'text': 'Fireworks at nine 🎆'}", 200, "{}");
    assert_answers("/v1/announce", "{'text': 'More'}", 429, "8 announcements");
    actor *late = stage_connect("Late");
    stage_run(2.1);
    assert_at(actor_position(ada), vec3(20, 0, 20), 0.01);
    assert_string_equal(ben->announcement, "Fireworks at nine 🎆");
    assert_true(count_events(ada, PLAZA_EVENT_ANNOUNCEMENT) == 8 && count_events(late, PLAZA_EVENT_ANNOUNCEMENT) == 0);
    assert_answers("/v1/announce", "{'text': 'More'}", 200, "{}");
}

TEST(the_crowd_has_the_place_and_the_cursor_of_each_who_is_inside) {
    open_park();
    assert_answers("/v1/crowd", NULL, 200, "{'rooms':[],'revision':0,'crowd':''}");
    stage_connect("Outside");
    stage_run(1);
    stage_join("Ada", vec3(-12, 0, 34));
    stage_run(1);
    assert_answers("/v1/crowd", NULL, 200, "'crowd':'");
    const char *text = strrchr(answer, ':') + 2;
    uint8_t record[16];
    size_t size;
    REQUIRE(sodium_base642bin(record, sizeof record, text, strcspn(text, "\""), NULL, &size, NULL,
                              sodium_base64_VARIANT_ORIGINAL) == 0);
    assert_int_equal(size, 8);
    assert_memory_equal(record, "\1\0\0\0", 4);
    const plaza_park_info *park = &scene->park->info;
    assert_near(park->min.x + (park->max.x - park->min.x) * (record[4] + 256.0 * record[5]) / 65535, -12, 0.02);
    assert_near(park->min.z + (park->max.z - park->min.z) * (record[6] + 256.0 * record[7]) / 65535, 34, 0.02);
    assert_answers("/v1/people?cursor=1", NULL, 200, "{'people':[{'account':'account-1','name':'Ada'");
}

TEST(the_layout_has_the_park_from_above_in_pages) {
    open_park();
    assert_answers("/v1/layout", NULL, 200,
                   "'venues':[{'name':'Stage','center':[20.0,20.0]}],'fixtures':[{'zone':false,'round':false,"
                   "'center':[9.0,9.0],'axes':[[1.0,");
    stage_close(NULL);
    plaza_park *park = park_with("'solids': [{'center': [0, 9, 0], 'size': [1, 1, 1]}]");
    plaza_fixture_spec spec = park->fixtures[0].spec;
    for (uint32_t i = 1; i <= 500; i++) {
        spec.transform.position.z = (float)i / 25;
        assert_int_equal(plaza_park_set_fixture(park, i, &spec, i, NULL), PLAZA_OK);
    }
    scene = stage_open(park, stage_config());
    assert_answers("/v1/layout", NULL, 200, "'next':500}");
    assert_null(strstr(answer, "[0.0,20.0]"));
    assert_answers("/v1/layout?cursor=500", NULL, 200, "'fixtures':[{'zone':false,'round':false,'center':[0.0,20.0]");
    assert_contains(answer, "\"next\":null}");
}

TEST(a_kick_ends_a_session_and_a_ban_keeps_it_out_until_it_runs_out_or_is_lifted) {
    open_park();
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    assert_answers("/v1/kick", "{'account': 'account-0', 'message': 'cool off'}", 200, "{'expelled':1}");
    stage_run(1);
    assert_ended(ada, PLAZA_ERR_KICKED, "cool off");
    actor_reconnect(ada);
    actor_enter(ada, NULL);
    assert_answers("/v1/ban", "{'account': 'account-0', 'seconds': 10, 'message': 'spam'}", 200, "{'expelled':1}");
    stage_run(1);
    assert_ended(ada, PLAZA_ERR_BANNED, "spam");
    actor_reconnect(ada);
    stage_run(1);
    assert_ended(ada, PLAZA_ERR_BANNED, "spam");
    assert_answers("/v1/bans", NULL, 200, "[{'account':'account-0','message':'spam','seconds':");
    stage_run(9);
    ada->link->address = 5;
    actor_reconnect(ada);
    actor_enter(ada, NULL);

    actor *ben = stage_join("Ben", vec3(0, 0, 0));
    assert_answers("/v1/ban", "{'address': '127.0.0.5'}", 200, "{'expelled':1}");
    stage_run(1);
    actor_reconnect(ada);
    stage_run(1);
    assert_ended(ada, PLAZA_ERR_BANNED, "banned");
    assert_int_equal(actor_info(ben).state, PLAZA_CLIENT_INSIDE);
    assert_answers("/v1/unban", "{'address': '127.0.0.5'}", 200, "{}");
    actor_reconnect(ada);
    actor_enter(ada, NULL);
}

TEST(a_kick_also_voids_the_tokens_of_sessions_that_had_timed_out) {
    for (int logs_in_again = 0; logs_in_again < 2; logs_in_again++) {
        open_park();
        actor *spare = stage_join("Ada", vec3(0, 0, 0)), *other = stage_add_actor("Ada");
        spare->suspended = true;
        stage_run(40);
        if (logs_in_again) actor_dial(other, stage_ticket(spare->account), NULL);
        stage_run(1);
        assert_answers("/v1/kick", "{'account': 'account-0'}", 200, logs_in_again ? "'expelled':1" : "'expelled':0");
        spare->suspended = false;
        stage_run(5);
        assert_ended(spare, PLAZA_ERR_KICKED, "the operator has ended this visit");
        stage_close(NULL);
    }
}

TEST(a_long_list_comes_in_pages) {
    open_park();
    for (int i = 0; i < 501; i++) {
        char body[64];
        snprintf(body, sizeof body, "{'account': 'b%03d'}", 500 - i);
        assert_answers("/v1/ban", body, 200, "expelled");
    }
    assert_answers("/v1/bans", NULL, 200, "'next':500}");
    assert_answers("/v1/bans?cursor=500", NULL, 200,
                   "{'bans':[{'account':'b500','message':'you are banned from this park'}],'next':null}");
}

TEST(the_rates_change_under_people_who_keep_moving_truly) {
    static const uint32_t rates[][3] = {{30, 10, 2}, {5, 1, 1}, {60, 30, 128}, {10, 2, 128}};
    open_park();
    actor *viewer = stage_join("Viewer", vec3(-30, 0, -30)), *runner = stage_join("Runner", vec3(-40, 0, -30));
    actor *far = stage_join("Far", vec3(-30, 0, 10));
    actor_follow(runner, circling);
    for (size_t i = 0; i < PLAZA_COUNT(rates); i++) {
        char body[96];
        snprintf(body, sizeof body, "{'upload_hz': %u, 'snapshot_hz': %u, 'max_visible': %u}", rates[i][0], rates[i][1],
                 rates[i][2]);
        assert_answers("/v1/rates", body, 200, "'in_force'");
        assert_between(stage_watch(viewer, runner, 25).longest_step, 0, 0.25);
        uint64_t snapshots = actor_info(viewer).snapshots, uploads = stage_counters().uploads;
        assert_between(stage_watch(viewer, runner, 4).worst_error, 0, 0.04);
        assert_near(actor_info(viewer).snapshots - snapshots, 4.0 * rates[i][1], 2);
        assert_between(stage_counters().uploads - uploads, 3.8 * rates[i][0],
                       4.2 * (rates[i][0] + 2 * rates[i][1] + 2));
        assert_int_equal(actor_info(far).max_visible, rates[i][2]);
        assert_int_equal(actor_can_see(viewer, far), rates[i][2] > 1);
    }
    assert_int_equal(count_events(runner, PLAZA_EVENT_PLACED) + count_events(viewer, PLAZA_EVENT_INTERRUPTED), 0);
}

TEST(a_server_that_is_full_or_overloaded_is_not_ready) {
    plaza_room_config config = stage_config();
    config.max_clients = 1;
    scene = stage_open(park_with(""), config);
    assert_answers("/readyz", NULL, 200, "ready");
    stage_join("Ada", vec3(0, 0, 0));
    assert_answers("/readyz", NULL, 503, "full");
    stage_set_busy(true);
    assert_answers("/readyz", NULL, 503, "overloaded");
    assert_answers("/healthz", NULL, 200, "ok");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(only_health_metrics_and_the_console_need_no_token),
        STAGE_TEST(a_bad_request_is_refused_with_its_cause_and_changes_nothing),
        STAGE_TEST(people_are_listed_teleported_and_told),
        STAGE_TEST(the_crowd_has_the_place_and_the_cursor_of_each_who_is_inside),
        STAGE_TEST(the_layout_has_the_park_from_above_in_pages),
        STAGE_TEST(a_kick_ends_a_session_and_a_ban_keeps_it_out_until_it_runs_out_or_is_lifted),
        STAGE_TEST(a_kick_also_voids_the_tokens_of_sessions_that_had_timed_out),
        STAGE_TEST(a_long_list_comes_in_pages),
        STAGE_TEST(the_rates_change_under_people_who_keep_moving_truly),
        STAGE_TEST(a_server_that_is_full_or_overloaded_is_not_ready),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
