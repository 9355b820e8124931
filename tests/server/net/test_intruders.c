/* What strangers and misbehaving clients can and cannot make the server do. */
#include "server/net/enet/packet_filter.h"
#include "tests/support/rogue.h"
#include "tests/support/stage.h"

static void pump(rogue *rogues, size_t count, double seconds) {
    for (int frame = 0; frame < seconds * 100; frame++) {
        for (size_t i = 0; i < count; i++) rogue_pump(&rogues[i]);
        stage_run(0.01);
    }
}

static void get_in(rogue *self) {
    rogue_dial(self, PLAZA_VIRTUAL_ADDRESS);
    pump(self, 1, 0.5);
    rogue_hello(self, stage_ticket("rogue"));
    pump(self, 1, 0.2);
    REQUIRE(self->welcomed);
}

static size_t slots_taken(void) {
    const ENetHost *host = stage_enet_host();
    size_t count = 0;
    for (size_t i = 0; i < host->peerCount; i++) count += host->peers[i].state != ENET_PEER_STATE_DISCONNECTED;
    return count;
}

static ENetAddress server_address(void) {
    plaza_endpoint server;
    assert_ok(plaza_resolve(PLAZA_VIRTUAL_ADDRESS, &server, NULL));
    return (ENetAddress){server.v4.sin_addr.s_addr, ntohs(server.v4.sin_port)};
}

static ENetSocket socket_on(plaza_link *link) {
    plaza_network_use_link(link);
    ENetSocket socket = enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM);
    plaza_network_use_link(NULL);
    return socket;
}

/* The last notice that has arrived. */
static plaza_connect_reply visitor_connect(ENetSocket socket, uint32_t connect_id, uint32_t cookie) {
    ENetAddress server = server_address(), from;
    rogue_connect(socket, &server, connect_id, cookie);
    stage_run(0.025);
    plaza_connect_reply notice = {0};
    uint8_t bytes[PLAZA_MTU];
    for (int size;
         (size = enet_socket_receive(socket, &from, &(ENetBuffer){.data = bytes, .dataLength = sizeof bytes}, 1));) {
        if (size == sizeof notice) memcpy(&notice, bytes, sizeof notice);
    }
    return notice;
}

TEST(an_unproven_address_holds_no_slot_causes_no_key_exchange_and_gets_fewer_bytes_than_it_sent) {
    stage_open(park_with(""), stage_config());
    static plaza_link link;
    ENetSocket socket = socket_on(&link);
    ENetAddress server = server_address();
    plaza_random random = {3};
    for (uint32_t i = 0; i < 5000; i++) {
        uint64_t junk[32];
        for (size_t k = 0; k < PLAZA_COUNT(junk); k++) junk[k] = plaza_random_next(&random) | (i % 2 ? 0xFF8F : 0);
        enet_socket_send(socket, &server, &(ENetBuffer){.data = junk, .dataLength = i % sizeof junk}, 1);
        rogue_connect(socket, &server, i, (uint32_t)junk[1]);
    }
    stage_run(40);
    assert_int_equal(slots_taken() + stage_counters().handshakes, 0);
    assert_between(stage_counters().cookies, 5000, 5010);
    assert_int_equal(link.bytes[PLAZA_DOWN],
                     stage_counters().cookies * (sizeof(plaza_connect_reply) + PLAZA_IP_HEADERS));
}

TEST(a_cookie_is_good_for_one_slot_from_one_address_for_a_short_time) {
    stage_open(park_with(""), stage_config());
    static plaza_link link = {.address = 1};
    ENetSocket socket = socket_on(&link), other_port = socket_on(&link);
    uint32_t cookie = visitor_connect(socket, 7, 0).cookie;
    visitor_connect(other_port, 7, cookie);
    visitor_connect(socket, 8, cookie);
    link.address = 2;
    visitor_connect(socket, 7, cookie);
    assert_int_equal(slots_taken(), 0);
    link.address = 1;
    visitor_connect(socket, 7, cookie);
    visitor_connect(socket, 7, cookie);
    assert_int_equal(slots_taken(), 1);
    stage_run(20);
    assert_int_equal(visitor_connect(socket, 7, cookie).kind, PLAZA_CONNECT_REPLY_COOKIE);
    assert_int_equal(slots_taken() + stage_server()->net.unsettled_count, 0);
}

TEST(one_address_cannot_take_the_last_slots_and_a_server_without_any_says_that_it_is_full) {
    plaza_room_config config = stage_config();
    config.max_clients = 8; /* And so 74 slots. */
    stage_open(park_with(""), config);
    static plaza_link links[4] = {{.address = 1}, {.address = 2}, {.address = 3}, {.address = 4}};
    for (uint32_t i = 0; i < 100; i++) {
        ENetSocket socket = socket_on(links);
        visitor_connect(socket, i, visitor_connect(socket, i, 0).cookie);
    }
    assert_int_equal(slots_taken(), 67);
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    for (uint32_t i = 0; i < 6; i++) {
        ENetSocket socket = socket_on(&links[1 + i % 3]);
        visitor_connect(socket, i, visitor_connect(socket, i, 0).cookie);
    }
    actor *ben = stage_connect("Ben");
    stage_run(1);
    assert_ended(ben, PLAZA_ERR_SERVER_FULL, "no room for another connection");
    assert_int_equal(count_events(ada, PLAZA_EVENT_INTERRUPTED), 0);
}

static uint64_t handshakes_so_far;

static void check_rate_limit(void) {
    assert_between(stage_counters().handshakes - handshakes_so_far, 0, stage_server()->net.limits.handshakes_per_tick);
    handshakes_so_far = stage_counters().handshakes;
}

TEST(key_exchanges_are_rate_limited_and_a_rush_from_one_address_waits_behind_others_but_gets_in) {
    static rogue rush[200];
    static plaza_link gateway = {.latency_us = 20000, .address = 1};
    stage *scene = stage_open(park_with(""), stage_config());
    scene->after_tick = check_rate_limit;
    plaza_network_use_link(&gateway);
    for (size_t i = 0; i < PLAZA_COUNT(rush); i++) rogue_dial(&rush[i], PLAZA_VIRTUAL_ADDRESS);
    plaza_network_use_link(NULL);
    while (slots_taken() < 100) pump(rush, PLAZA_COUNT(rush), 0.01);
    stage_server()->net.limits.handshakes_per_tick = 1;
    actor *ada = stage_connect("Ada");
    pump(rush, PLAZA_COUNT(rush), 0.8);
    assert_int_equal(actor_info(ada).state, PLAZA_CLIENT_READY);
    assert_between(handshakes_so_far, 1, 150);
    stage_server()->net.limits.handshakes_per_tick = PLAZA_HANDSHAKES_PER_TICK;
    pump(rush, PLAZA_COUNT(rush), 1);
    for (size_t i = 0; i < PLAZA_COUNT(rush); i++) assert_true(rush[i].opened);
    pump(rush, PLAZA_COUNT(rush), 16); /* None of them says Hello. */
    assert_int_equal(slots_taken(), 1);
    for (size_t i = 0; i < PLAZA_COUNT(rush); i++) rogue_release(&rush[i]);
}

TEST(a_greeting_of_another_suite_gets_a_named_refusal) {
    stage_open(park_with(""), stage_config());
    rogue newer;
    rogue_dial(&newer, PLAZA_VIRTUAL_ADDRESS);
    for (ENetEvent event; enet_host_service(newer.host, &event, 0) <= 0;) stage_run(0.01);
    plaza_enet_send(newer.line.next, PLAZA_RELIABLE, plaza_enet_packet(PLAZA_RELIABLE, (const uint8_t[33]){2}, 33));
    pump(&newer, 1, 0.5);
    assert_status(newer.ending.status, PLAZA_ERR_VERSION);
    assert_int_equal(stage_counters().handshakes, 0);
    rogue_release(&newer);
}

TEST(replayed_and_damaged_messages_are_dropped_and_only_many_end_the_connection) {
    stage_open(park_with(""), stage_config());
    rogue self;
    get_in(&self);
    rogue_ping(&self, 5, false);
    rogue_ping(&self, 3, true);
    rogue_ping(&self, 1, false);
    pump(&self, 1, 0.5);
    assert_true(self.pongs == 2 && !self.closed);
    assert_int_equal(stage_counters().unsealed_messages, 7);
    rogue_ping(&self, 300, true);
    pump(&self, 1, 0.5);
    assert_true(self.closed && stage_clients() == 1);
    rogue_release(&self);
}

TEST(a_new_connection_brings_no_new_allowance_of_messages) {
    stage_open(park_with(""), stage_config());
    for (int connection = 0; connection < 2; connection++) {
        rogue self;
        get_in(&self);
        for (int i = 0; i < 2000; i++) {
            rogue_ping(&self, 1, false);
            if (i % 100 == 0) pump(&self, 1, 0.01);
        }
        pump(&self, 1, 0.5);
        assert_status(self.ending.status, connection ? PLAZA_ERR_PROTOCOL : PLAZA_OK);
        rogue_release(&self);
    }
}

TEST(floods_of_junk_replays_and_pings_leave_the_paths_of_others_true) {
    stage_open(park_with(""), stage_config());
    actor *mover = stage_join("Mover", vec3(0, 0, 0)), *viewer = stage_join("Viewer", vec3(0, 0, -5));
    stage_run(2);
    actor_follow(mover, circling);
    rogue self;
    get_in(&self);
    plaza_random random = {21};
    for (int burst = 0; burst < 100; burst++) {
        for (uint32_t i = 0; i < 50 && !self.closed; i++) {
            uint64_t junk[8];
            for (size_t k = 0; k < PLAZA_COUNT(junk); k++) junk[k] = plaza_random_next(&random) | 0x0F;
            rogue_forge(&self, junk, 4 + i);
            rogue_connect(self.host->socket, &self.server, i, (uint32_t)junk[1]);
            rogue_ping(&self, i == 0 ? 3 : 1, false);
        }
        rogue_pump(&self);
        viewing seen = stage_watch(viewer, mover, 0.05);
        assert_true(seen.frames > 0 && seen.drawn == seen.frames && seen.jumps == 0);
        assert_between(seen.worst_error, 0, 0.02);
    }
    assert_contains(self.ending.message, "too many messages");
    assert_true(stage_counters().unsealed_messages > 0);
    assert_int_equal(count_events(mover, PLAZA_EVENT_PLACED), 0);
    rogue_release(&self);
}

TEST(a_forged_disconnect_or_reliable_message_costs_the_connection_but_not_the_session) {
    for (int disconnects = 0; disconnects < 2; disconnects++) {
        stage_open(park_with(""), stage_config());
        rogue self;
        get_in(&self);
        if (disconnects) {
            enet_peer_disconnect(self.line.peer, 0);
        } else {
            plaza_enet_send(self.line.peer, PLAZA_RELIABLE,
                            plaza_enet_packet(PLAZA_RELIABLE, (const uint8_t[20]){0}, 20));
        }
        pump(&self, 1, 1);
        assert_true(self.closed);
        assert_int_equal(slots_taken(), 0);
        assert_int_equal(stage_clients(), 1);
        rogue_release(&self);
        stage_close(NULL);
    }
}

TEST(a_peer_cannot_make_enet_hoard_messages_or_fragments) {
    stage_open(park_with(""), stage_config());
    rogue self;
    get_in(&self);
    for (uint16_t number = 10; number < 20000; number++) {
        ENetProtocolCommandHeader header = {ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE, PLAZA_RELIABLE,
                                            ENET_HOST_TO_NET_16(number)};
        struct ENET_PACKED {
            ENetProtocolSendFragment command;
            uint8_t payload;
        } fragment = {{header, header.reliableSequenceNumber, ENET_HOST_TO_NET_16(1), ENET_HOST_TO_NET_32(1 << 20), 0,
                       ENET_HOST_TO_NET_32(2), 0},
                      0};
        ENetProtocolSendReliable empty = {header, 0};
        fragment.command.header.command |= ENET_PROTOCOL_COMMAND_SEND_FRAGMENT;
        empty.header.command |= ENET_PROTOCOL_COMMAND_SEND_RELIABLE;
        rogue_forge(&self, &fragment, sizeof fragment);
        rogue_forge(&self, &empty, sizeof empty);
    }
    stage_run(1);
    ENetList *waiting = &stage_enet_host()->peers->channels[PLAZA_RELIABLE].incomingReliableCommands;
    assert_between(enet_list_size(waiting), 1, PLAZA_MAX_AHEAD);
    for (ENetListIterator at = enet_list_begin(waiting); at != enet_list_end(waiting); at = enet_list_next(at)) {
        assert_int_equal(((ENetIncomingCommand *)at)->fragmentCount, 0);
    }
    rogue_release(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(an_unproven_address_holds_no_slot_causes_no_key_exchange_and_gets_fewer_bytes_than_it_sent),
        STAGE_TEST(a_cookie_is_good_for_one_slot_from_one_address_for_a_short_time),
        STAGE_TEST(one_address_cannot_take_the_last_slots_and_a_server_without_any_says_that_it_is_full),
        STAGE_TEST(key_exchanges_are_rate_limited_and_a_rush_from_one_address_waits_behind_others_but_gets_in),
        STAGE_TEST(a_greeting_of_another_suite_gets_a_named_refusal),
        STAGE_TEST(replayed_and_damaged_messages_are_dropped_and_only_many_end_the_connection),
        STAGE_TEST(a_new_connection_brings_no_new_allowance_of_messages),
        STAGE_TEST(floods_of_junk_replays_and_pings_leave_the_paths_of_others_true),
        STAGE_TEST(a_forged_disconnect_or_reliable_message_costs_the_connection_but_not_the_session),
        STAGE_TEST(a_peer_cannot_make_enet_hoard_messages_or_fragments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
