/* Bodies on the network: what people and the rules do to them, and what everyone sees. */
#include "client-sdk/core/state.h"
#include "tests/support/play.h"

static const char grounds[] =
    "'solids': [{'name': 'wall', 'center': [20, 2, 0], 'size': [0.4, 4, 20]}],"
    "'zones': [{'name': 'goal', 'center': [18, 1, 0], 'size': [3, 2, 8]}],"
    "'bodies': [{'name': 'gate', 'center': [1, 1.1, -30], 'size': [2, 2, 0.1], 'mass': 20, 'angular_damping': 2}],"
    "'joints': [{'type': 'hinge', 'body': 'gate', 'anchor': [0, 1.1, -30], 'axis': [0, 1, 0]}]";

/* The park's attribute `log` has the latest events. */
static const char rules[] =
    "plaza.define { attributes = { log = 'text' } }\n"
    "local function note(text) state.log = ((state.log or '') .. text):sub(-95); plaza.set { park = true, attributes = "
    "{ log = state.log } } end\n"
    "function on.start() plaza.body { name = 'ball', shape = 'sphere', radius = 0.2, center = { 1, 0.2, 0 }, mass = "
    "0.45,"
    "  restitution = 0.5, rolling_resistance = 0.1, hit_speed = 4 } end\n"
    "function on.hit(e) if e.body == 'ball' then note(e.kicked and ('kick:' .. e.account .. ' ') or e.solid and "
    "('hit:' .. e.solid .. ' ') or '') end\n"
    "  if e.body == 'kart' and e.account then plaza.knock { account = e.account, velocity = { 0, 4, 5 } } end end\n"
    "function on.body_enter(e) note('in:' .. e.zone .. ':' .. (e.by or '') .. ' ') end\n"
    "function on.body_exit(e) note('out ') end\n"
    "function on.broke(e) note('broke:' .. e.body .. ' ') end\n"
    "function on.hold(e) note(e.held and 'held ' or 'free ') end\n"
    "function on.seat(e) note((e.seated and 'on:' or 'off:') .. (e.body or e.prop or '') .. e.seat .. ' ') end\n";

static stage *current;

static actor *open_with_ada(float x, float z) {
    plaza_room_config config = PLAZA_ROOM_DEFAULTS;
    config.max_clients = STAGE_MAX_ACTORS;
    current = stage_open(park_with(grounds), config);
    current->rules = scratch_text("rules.lua", rules);
    stage_restart_server();
    actor *ada = game_join("Ada", x, z);
    actor_walk(ada, vec3(0, 0, 0));
    stage_run(2);
    assert_string_equal(plaza_client_disconnect_reason(ada->client)->message, "");
    return ada;
}

static const char *logged(const actor *viewer) {
    static plaza_field log;
    log = attribute_of(viewer, PLAZA_PARK_ID, "log");
    return log.text;
}

/* How long after the kicker's moment of the kick the watcher sees the ball leave, in milliseconds. */
static double kick_and_watch(actor *kicker, actor *watcher) {
    plaza_id ball = body_id("ball");
    assert_ok(command("reset", "{'body': 'ball'}"));
    stage_run(3);
    assert_int_equal(plaza_client_body_in_reach(kicker->client, PLAZA_CAN_KICK), ball);
    assert_status(plaza_client_kick(watcher->client, ball, vec3(1, 0, 0), NULL), PLAZA_ERR_OUT_OF_REACH);
    stage_frame(kicker);
    int64_t kicked_us = actor_info(kicker).server_time_us;
    assert_ok(plaza_client_kick(kicker->client, ball, vec3(15, 3, 0), NULL));
    stage_run(0.1);
    assert_between(shown_body(kicker, ball).position.x, 1.8, 2.6);
    while (shown_body(watcher, ball).position.x < 1.01F) stage_frame(watcher);
    int64_t offset_us = actor_info(watcher).server_time_us - watcher->client->session.now_us;
    return (double)(actor_sees(watcher, kicker).source_time_us + offset_us - kicked_us) / 1000;
}

TEST(a_kick_shows_at_once_and_others_see_it_meet_the_ball_on_every_link) {
    enum { KICKS = 40 };
    for (size_t link = 0; link < LINK_KINDS; link++) {
        actor *ada = open_with_ada(0, 0), *ben = game_join("Ben", 3, 8);
        set_link(ada, link);
        set_link(ben, link);
        stage_run(30); /* They joined on a perfect link, and their delays have to follow the change. */
        uint32_t late = 0;
        for (int i = 0; i < KICKS; i++) {
            double gap = kick_and_watch(ada, ben);
            assert_between(gap, -20, 1000);
            late += gap > (link == BAD_LINK ? 240 : 60);
        }
        assert_between(late, 0, 0.05 * KICKS);
        stage_run(20);
        assert_contains(logged(ada), "kick:account-0 ");
        assert_contains(logged(ada), "in:goal:account-0 out hit:wall ");
        assert_bodies_agree(ada);
        assert_bodies_agree(ben);
        actor *cy = game_join("Cy", -150, -150);
        stage_run(1);
        assert_bodies_agree(cy);
        stage_run(20);
        assert_int_equal(stage_room()->world.bodies->news.count, 0);
        stage_close(NULL);
    }
}

TEST(walking_pushes_what_is_light_and_is_stopped_by_what_is_heavy_and_can_stand_on_it) {
    actor *ada = open_with_ada(0, 10), *ben = game_join("Ben", 0, 15), *cy = game_join("Cy", 1.5F, -32);
    set_link(ada, BAD_LINK);
    assert_ok(command("body", "{'name': 'crate', 'center': [3, 0.4, 10], 'size': [0.8, 0.8, 0.8], 'mass': 20}"));
    assert_ok(command("body", "{'name': 'block', 'center': [4, 0.5, 15], 'size': [4, 1, 2], 'mass': 2000}"));
    stage_run(5);
    actor_walk(ada, vec3(2, 0, 0));
    actor_walk(ben, vec3(2, 0, 0));
    actor_walk(cy, vec3(0, 0, 2));
    stage_run(3);
    actor_walk(ada, vec3(0, 0, 0));
    actor_walk(cy, vec3(0, 0, 0));
    assert_between(actor_position(ben).x, 1.6, 1.72);
    assert_ok(plaza_client_set_input(ben->client, &(plaza_input){{2, 0, 0}, .jump = 1}, sizeof(plaza_input), NULL));
    stage_run(1);
    actor_walk(ben, vec3(0, 0, 0));
    stage_run(15);
    assert_between(actor_position(ben).y, 0.98, 1.02);
    assert_between(true_position(true_body("crate")).x - actor_position(ada).x, 0.6, 1.6);
    REQUIRE(actor_position(ada).x > 4 && actor_position(cy).z > -28 && true_position(true_body("gate")).z > -29.5F);
    assert_ok(command("remove", "{'body': 'block'}"));
    stage_run(10);
    assert_between(actor_position(ben).y, 0, 0.01);
    assert_int_equal(stage_counters().corrections, 0);
    assert_bodies_agree(ada);
}

TEST(someone_who_cannot_jump_is_not_corrected_for_being_put_inside_a_body) {
    actor *ada = open_with_ada(0, 10);
    assert_ok(command("movement", "{'account': 'account-0', 'mode': 'still'}"));
    for (int i = 1; i < 6; i++) {
        assert_ok(command("body", "{'name': 'b', 'center': [%d, %g, 20], 'size': [3, %g, 3], 'mass': 900}", 5 * -i,
                          0.2 * i, 0.4 * i));
        stage_run(1);
        stage_teleport(ada, vec3(5.0F * (float)-i, 0, 20));
        stage_run(8);
    }
    assert_int_equal(stage_counters().corrections, 0);
}

TEST(two_who_grab_one_thing_get_one_winner_who_carries_and_throws_it) {
    actor *ada = open_with_ada(0, 0), *ben = game_join("Ben", 2, 0);
    set_link(ben, MOBILE_LINK);
    stage_run(5);
    plaza_id ball = body_id("ball");
    assert_ok(plaza_client_grab(ben->client, ball, NULL));
    assert_ok(plaza_client_grab(ada->client, ball, NULL));
    REQUIRE(stance_of(ada, ada).held == ball && stance_of(ben, ben).held == ball);
    stage_run(1);
    REQUIRE(stance_of(ada, ada).held == ball && stance_of(ben, ada).held == ball && !stance_of(ben, ben).held);
    assert_status(plaza_client_throw(ben->client, vec3(0, 0, 0), NULL), PLAZA_ERR_STATE);
    actor_walk(ada, vec3(0, 0, 4));
    stage_run(2);
    assert_between(vec3_distance(shown_body(ada, ball).position, vec3_add(actor_position(ada), vec3(0, 1.08F, 0.65F))),
                   0, 0.15);
    assert_between(vec3_distance(shown_body(ben, ball).position,
                                 vec3_add(actor_sees(ben, ada).pose.position, vec3(0, 1.08F, 0.65F))),
                   0, 0.3);
    actor_walk(ada, vec3(0, 0, 0));
    assert_ok(plaza_client_throw(ada->client, vec3(-6, 4, 0), NULL));
    stage_run(15);
    assert_string_equal(logged(ada), "held free ");
    REQUIRE(true_position(true_body("ball")).x < -6);
    assert_bodies_agree(ada);
    assert_bodies_agree(ben);
}

TEST(a_kart_is_predicted_carries_a_passenger_and_knocks_someone_down) {
    for (size_t link = 0; link < LINK_KINDS; link++) {
        actor *ada = open_with_ada(-51.5F, 0), *ben = game_join("Ben", -48.5F, 0), *cy = game_join("Cy", -50, 12);
        assert_ok(command("body", "{'name': 'kart', 'shape': 'kart', 'center': [-50, 0, 0]}"));
        set_link(ada, link);
        actor_walk(cy, vec3(0, 0, 0));
        stage_run(3);
        plaza_id kart = body_id("kart");
        assert_ok(plaza_client_board(ada->client, kart, NULL));
        stage_run(2);
        assert_ok(plaza_client_board(ben->client, kart, NULL));
        stage_run(3);
        REQUIRE(stance_of(cy, ada).seat_of == kart && stance_of(ada, ben).seat == 1);
        assert_ok(plaza_client_set_controls(ada->client, &(plaza_vehicle_input){.throttle = 1}, NULL));
        stage_run(0.2);
        REQUIRE(shown_body(ada, kart).velocity.z > 0.3F);
        stage_run(3);
        REQUIRE(stance_of(cy, cy).kind == PLAZA_STANCE_DOWN && stance_of(ben, cy).kind == PLAZA_STANCE_DOWN);
        uint32_t corrections = 0, large = 0;
        for (int frame = 0; frame < 600; frame++) {
            assert_ok(plaza_client_set_controls(
                ada->client, &(plaza_vehicle_input){0.6F, .steer = 0.4F + 0.4F * sinf((float)frame / 20)}, NULL));
            stage_frame(ada);
            corrections += shown_body(ada, kart).correction > 0;
            large += shown_body(ada, kart).correction > (link == BAD_LINK ? 0.2F : 0.05F);
            assert_between(vec3_distance(actor_position(ben), shown_body(ben, kart).position), 0.7, 0.75);
        }
        REQUIRE(corrections > 50 && large <= corrections / 20);
        REQUIRE(stance_of(cy, cy).kind == PLAZA_STANCE_ON_FOOT && actor_position(cy).z > 14 &&
                actor_position(cy).y < 0.01F);
        assert_ok(plaza_client_leave_seat(ada->client, NULL));
        stage_teleport(ben, vec3(0, 0, 5));
        stage_run(8);
        assert_contains(logged(ada), "on:kart1 on:kart2 off:kart2 off:kart1 ");
        REQUIRE(stance_of(ada, ada).kind == PLAZA_STANCE_ON_FOOT && true_body("kart")->key.is_asleep);
        assert_int_equal(stage_counters().corrections, 0);
        assert_bodies_agree(ada);
        stage_close(NULL);
    }
}

TEST(everyone_sees_the_same_pieces_which_go_in_time_and_a_reset_mends_the_whole) {
    actor *ada = open_with_ada(0, 10), *ben = game_join("Ben", 10, 5);
    set_link(ben, BAD_LINK);
    assert_ok(command("body", "{'name': 'vase', 'center': [15, 0.3, 5], 'size': [0.4, 0.6, 0.4], 'break_speed': 4, "
                              "'pieces': 8, 'model': 'china'}"));
    stage_run(2);
    plaza_id vase = body_id("vase");
    assert_ok(command("push", "{'body': 'vase', 'velocity': [10, 3, 0]}"));
    stage_run(10);
    assert_contains(logged(ada), "broke:vase ");
    plaza_event gone = last_event(ben, PLAZA_EVENT_BODY_REMOVED);
    REQUIRE(gone.subject == vase && gone.reason == 1);
    assert_bodies_agree(ada);
    assert_bodies_agree(ben);
    plaza_shown_body all[16];
    assert_int_equal(plaza_client_get_bodies(ben->client, all, 16, sizeof *all), 10);
    float volume = 0;
    for (size_t i = 2; i < 10; i++) {
        plaza_vec3 corners[600], others[600];
        uint32_t count = plaza_client_get_body_triangles(ada->client, all[i].id, corners, 600);
        assert_int_equal(plaza_client_get_body_triangles(ben->client, all[i].id, others, 600), count);
        assert_memory_equal(corners, others, count * sizeof *corners);
        for (uint32_t at = 0; at < count; at += 3) {
            volume += vec3_dot(corners[at], vec3_cross(corners[at + 1], corners[at + 2])) / 6;
        }
    }
    assert_between(volume, 0.09, 0.0961);
    assert_status(command("push", "{'body': 'vase', 'velocity': [1, 0, 0]}"), PLAZA_ERR_STALE_ID);
    assert_ok(command("reset", "{'body': 'vase'}"));
    stage_run(14);
    assert_int_equal(plaza_client_get_bodies(ben->client, all, 16, sizeof *all), 3);
    assert_bodies_agree(ben);
}

TEST(the_rules_seat_someone_on_a_prop_and_put_a_thing_in_their_hand) {
    actor *ada = open_with_ada(5, 5), *ben = game_join("Ben", 8, 5);
    assert_ok(command("prop", "{'name': 'throne', 'position': [20, 1, 0], 'yaw': 1}"));
    assert_ok(command("seat", "{'account': 'account-0', 'prop': 'throne', 'locked': true}"));
    stage_run(1);
    assert_status(command("seat", "{'account': 'account-1', 'prop': 'throne'}"), PLAZA_ERR_CONFLICT);
    assert_ok(command("hand", "{'account': 'account-1', 'body': 'ball'}"));
    assert_ok(plaza_client_leave_seat(ada->client, NULL));
    actor_walk(ada, vec3(3, 0, 0));
    stage_run(2);
    REQUIRE(vec3_distance(actor_sees(ben, ada).pose.position, vec3(20, 1, 0)) < 0.02F &&
            actor_position(ada).x < 20.02F);
    REQUIRE(stance_of(ben, ada).seat_of == prop_named(ben, "throne").id && stance_of(ada, ben).held == body_id("ball"));
    assert_between(vec3_distance(shown_body(ada, body_id("ball")).position, vec3(8, 1.08F, 5.65F)), 0, 0.05);
    actor_walk(ada, vec3(0, 0, 0));
    assert_ok(command("remove", "{'prop': 'throne'}"));
    plaza_client_disconnect(ben->client);
    stage_run(5);
    REQUIRE(vec3_distance(actor_position(ada), vec3(5, 0, 5)) < 0.02F && true_position(true_body("ball")).y < 0.21F);
    assert_contains(logged(ada), "off:throne1 ");
    assert_int_equal(stage_counters().corrections, 0);
}

TEST(a_thing_is_not_handed_through_a_wall) {
    open_with_ada(0, 5);
    assert_ok(command("solid", "{'name': 'pane', 'center': [0, 2, 5.36], 'size': [4, 4, 0.05]}"));
    assert_ok(command("hand", "{'account': 'account-0', 'body': 'ball'}"));
    stage_run(2);
    assert_between(true_position(true_body("ball")).z, 4.5, 5.2);
}

TEST(a_reloaded_script_finds_the_people_who_are_there) {
    open_with_ada(5, 0);
    assert_ok(command("hand", "{'account': 'account-0', 'body': 'ball'}"));
    assert_ok(reload_rules("function on.start()\n"
                           "  assert(plaza.overlap { center = { 5, 1, 0 }, size = { 1, 1, 1 } }.accounts[1])\n"
                           "  assert(plaza.cast { from = { 0, 1, 0 }, to = { 30, 1, 0 }, people = true }.account)\n"
                           "  assert(plaza.get { body = 'ball' }.holder)\n"
                           "end"));
}

TEST(the_fairground_has_its_karts_again_after_its_script_is_edited) {
    static char text[8192];
    FILE *file = fopen(PLAZA_SOURCE_DIR "/server/parks/fairground.lua", "r");
    REQUIRE(file);
    size_t length = fread(text, 1, sizeof text - 64, file);
    fclose(file);
    current = stage_open(park_file(PLAZA_SOURCE_DIR "/server/parks/fairground.json"), stage_config());
    for (int edit = 0; edit < 2; edit++) {
        snprintf(text + length, sizeof text - length, "local edit = %d", edit);
        current->rules = scratch_text("rules.lua", text);
        stage_restart_server();
        stage_run(5);
        assert_ok(command("overlap", "{'center': [-3, 1, -3], 'size': [2, 2, 2]}"));
        assert_contains(command_result, "'bodies':['Kart ");
    }
}

TEST(the_rules_ask_what_is_where) {
    open_with_ada(18, 0);
    game_join("Ben", 10, 0);
    stage_run(1);
    assert_ok(command("cast", "{'from': [5, 1, 0], 'to': [30, 1, 0]}"));
    assert_contains(command_result, "'normal':[-1.0,");
    assert_contains(command_result, "'solid':'wall'");
    assert_ok(command("cast", "{'from': [5, 1, 0], 'to': [30, 1, 0], 'people': true}"));
    assert_contains(command_result, "'account':'account-1'");
    assert_ok(command("cast", "{'from': [1, 5, 0], 'to': [1, -5, 0], 'radius': 0.1}"));
    assert_contains(command_result, "'body':'ball'");
    assert_ok(command("cast", "{'from': [5, 9, 0], 'to': [300, 9, 0]}"));
    assert_string_equal(command_result, "{'hit':false}");
    assert_ok(command("overlap", "{'shape': 'sphere', 'center': [19, 0.5, 0], 'radius': 1}"));
    assert_string_equal(command_result, "{'accounts':['account-0'],'bodies':[],'solids':['wall'],'zones':['goal']}");
    assert_ok(command("people", "{'near': [0, 0, 0]}"));
    assert_string_equal(command_result, "{'accounts':['account-1','account-0']}");
    assert_ok(command("people", "{'near': [0, 0, 0], 'radius': 12}"));
    assert_string_equal(command_result, "{'accounts':['account-1']}");
    assert_ok(command("people", "{'zone': 'goal'}"));
    assert_string_equal(command_result, "{'accounts':['account-0']}");
}

/* As a client would that is not the SDK. */
static void send_play(const actor *sender, Plaza__Play *play) {
    uint8_t bytes[PLAZA_MAX_CLIENT_MESSAGE];
    plaza_net_deliver(stage_session(sender->account)->connection, PLAZA_UNRELIABLE, bytes,
                      plaza__client_message__pack(&PLAZA_TO_SERVER(PLAY, play, play), bytes));
}

static void force_deed(const actor *self, plaza_deed_kind kind, const char *body, plaza_vec3 velocity) {
    plaza_play_sender_add(&self->client->play.sender, (plaza_deed){.kind = kind, .body = body_id(body), velocity});
}

TEST(what_is_out_of_reach_too_fast_or_malformed_affects_only_its_sender) {
    actor *ada = open_with_ada(5, 0), *ben = game_join("Ben", 19.4F, 5), *cy = game_join("Cy", 0, 40);
    assert_ok(command("body", "{'name': 'safe', 'center': [20.5, 0.2, 5], 'size': [0.4, 0.4, 0.4], 'mass': 1}"));
    assert_ok(command("body", "{'name': 'anvil', 'center': [1, 0.4, 40], 'size': [0.8, 0.8, 0.8], 'mass': 600}"));
    assert_ok(command("body", "{'name': 'pea', 'center': [0, 0.1, 41], 'size': [0.2, 0.2, 0.2], 'mass': 0.1}"));
    stage_run(2);
    force_deed(ada, PLAZA_KICK, "ball", vec3(9, 0, 0));
    force_deed(ben, PLAZA_GRAB, "safe", vec3(0, 0, 0));
    force_deed(cy, PLAZA_GRAB, "anvil", vec3(0, 0, 0));
    force_deed(cy, PLAZA_BOARD, "anvil", vec3(0, 0, 0));
    force_deed(cy, PLAZA_KICK, "pea", vec3(0, 200, 0));
    stage_run(0.3);
    assert_between(true_body("pea")->key.velocity.y, 15, PLAZA_KICK_SPEED);
    REQUIRE(true_body("ball")->key.is_asleep && !true_body("safe")->holder && !true_body("anvil")->holder);
    assert_int_equal(stance_of(cy, cy).kind, PLAZA_STANCE_ON_FOOT);

    uint32_t kicks = 0;
    for (int64_t until_us = plaza_network_now_us() + 5000000, last = 0; plaza_network_now_us() < until_us;) {
        force_deed(cy, PLAZA_KICK, "anvil", vec3(0, 1, 0));
        stage_frame(cy);
        kicks += true_body("anvil")->kick.step != last;
        last = true_body("anvil")->kick.step;
    }
    assert_between(kicks, 25, 6 + 5 * 6);

    send_play(ben, &(Plaza__Play){PROTOBUF_C_MESSAGE_INIT(&plaza__play__descriptor),
                                  .inputs = {3, (uint8_t[]){255, 255, 255}}});
    stage_run(10);
    assert_ended(ben, PLAZA_ERR_PROTOCOL, "a malformed Play");
    assert_int_equal(stage_clients(), 2);
    assert_bodies_agree(ada);
    assert_bodies_agree(cy);
}

TEST(bodies_and_what_the_rules_shaped_outlive_a_crash_and_a_reload) {
    actor *ada = open_with_ada(0, 0);
    assert_ok(command("body", "{'name': 'crate', 'center': [5, 0.4, 5], 'size': [0.8, 0.8, 0.8], 'model': 'oak'}"));
    assert_ok(command("body", "{'name': 'gate', 'model': 'iron', 'seats': [[0, 1, 0]]}"));
    assert_ok(command("body", "{'name': 'gate', 'kick': false}"));
    assert_status(command("body", "{'index': 0, 'kick': true}"), PLAZA_ERR_CONFIG);
    assert_ok(command("solid", "{'name': 'wall', 'enabled': false}"));
    assert_ok(command("solid", "{'name': 'step', 'center': [9, 0.5, 5], 'size': [2, 1, 2]}"));
    assert_ok(command("reset", "{'body': 'crate', 'center': [9, 2, 5]}"));
    assert_ok(command("push", "{'body': 'ball', 'velocity': [0, 0, -3]}"));
    assert_ok(command("push", "{'body': 'gate', 'spin': [0, 2, 0]}"));
    stage_run(40);
    const plaza_vec3 ball = true_position(true_body("ball")), gate = true_position(true_body("gate"));
    REQUIRE(ball.z < -1 && fabsf(gate.z + 30) > 0.1F);
    ada->suspended = true;
    stage_restart_server();
    ada = game_join("Ben", 0, 0);
    stage_run(5);
    assert_ok(reload_rules(rules));
    stage_run(3);
    assert_at(true_position(true_body("ball")), ball, 0.01);
    assert_at(true_position(true_body("gate")), gate, 0.01);
    assert_at(true_position(true_body("crate")), vec3(9, 1.4F, 5), 0.02);
    assert_bodies_agree(ada);
    plaza_body_info info;
    REQUIRE(plaza_client_get_body_info(ada->client, body_id("gate"), &info, sizeof info));
    REQUIRE(strcmp(info.model, "iron") == 0 && info.seat_count == 1 && info.uses == PLAZA_CAN_BOARD);
    assert_ok(command("cast", "{'from': [15, 1, 0], 'to': [30, 1, 0]}"));
    assert_string_equal(command_result, "{'hit':false}");
}

TEST(bodies_and_debris_have_limits_and_mistakes_are_named) {
    actor *ada = open_with_ada(0, 0);
    static const char *const mistakes[][3] = {
        {"body", "{'name': 'b', 'center': [0, 1, 0], 'shape': 'cone'}",
         "shape: must be box, sphere, capsule, cylinder or kart"},
        {"body", "{'name': 'b', 'center': [0, 1, 0], 'size': [90, 1, 1]}", "0.02 to 50 m"},
        {"body", "{'name': 'b', 'center': [900, 1, 0], 'size': [1, 1, 1]}", "center: is outside the park"},
        {"body", "{'name': 'b', 'center': [0, 1, 0], 'size': [1, 1, 1], 'pieces': 4}", "break_speed"},
        {"body", "{'name': 'gate', 'center': [0, 1, 0]}", "the park's file has this body"},
        {"push", "{'body': 'bal', 'impulse': [1, 0, 0]}", "no body is named"},
        {"seat", "{'account': 'account-0', 'body': 'ball'}", "has 0 seats"}};
    for (size_t i = 0; i < PLAZA_COUNT(mistakes); i++) {
        REQUIRE(command(mistakes[i][0], "%s", mistakes[i][1]) != PLAZA_OK);
        assert_contains(game_error.message, mistakes[i][2]);
    }
    for (int i = 0; i < 30; i++) {
        assert_ok(command(
            "body", "{'name': 'v%d', 'center': [%d, 3, 30], 'size': [0.5, 0.5, 0.5], 'break_speed': 2, 'pieces': 16}",
            i, 2 * i - 30));
    }
    stage_run(2);
    assert_int_equal(stage_room()->world.bodies->debris_count, PLAZA_MOST_DEBRIS);
    int made = 0;
    while (command("body", "{'name': 'b%d', 'center': [%d, 0.25, %d], 'size': [0.5, 0.5, 0.5]}", made, -100 + made % 50,
                   50 + made / 50) == PLAZA_OK) {
        made++;
    }
    assert_contains(game_error.message, "a room may have 2048 bodies");
    stage_run(70);
    assert_bodies_agree(ada);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_kick_shows_at_once_and_others_see_it_meet_the_ball_on_every_link),
        STAGE_TEST(walking_pushes_what_is_light_and_is_stopped_by_what_is_heavy_and_can_stand_on_it),
        STAGE_TEST(someone_who_cannot_jump_is_not_corrected_for_being_put_inside_a_body),
        STAGE_TEST(two_who_grab_one_thing_get_one_winner_who_carries_and_throws_it),
        STAGE_TEST(a_kart_is_predicted_carries_a_passenger_and_knocks_someone_down),
        STAGE_TEST(everyone_sees_the_same_pieces_which_go_in_time_and_a_reset_mends_the_whole),
        STAGE_TEST(the_rules_seat_someone_on_a_prop_and_put_a_thing_in_their_hand),
        STAGE_TEST(a_thing_is_not_handed_through_a_wall),
        STAGE_TEST(a_reloaded_script_finds_the_people_who_are_there),
        STAGE_TEST(the_fairground_has_its_karts_again_after_its_script_is_edited),
        STAGE_TEST(the_rules_ask_what_is_where),
        STAGE_TEST(what_is_out_of_reach_too_fast_or_malformed_affects_only_its_sender),
        STAGE_TEST(bodies_and_what_the_rules_shaped_outlive_a_crash_and_a_reload),
        STAGE_TEST(bodies_and_debris_have_limits_and_mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
