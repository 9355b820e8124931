/* Fuzz targets for gameplay: a client's requests, a script, and a stored account. */
#include "tests/support/game.h"

#include "protocol/timeline.h"
#include "server/accounts/account.h"
#include "tests/fuzz/fuzz.h"

static void open_festival(void) {
    game_open(NULL)->rules = FESTIVAL_RULES;
    stage_restart_server();
    game_join("Ada", 0, 20);
    game_join("Ben", 1, 20);
    stage_run(0.2);
}

static void send_request(const actor *sender, const Plaza__Ask *ask) {
    const plaza_session *session = stage_session(sender->account);
    Plaza__ClientMessage message = PLAZA_TO_SERVER(ASK, ask, (Plaza__Ask *)ask);
    message.number = session->heard + 1;
    uint8_t bytes[PLAZA_MAX_CLIENT_MESSAGE];
    if (plaza__client_message__get_packed_size(&message) > sizeof bytes) return;
    plaza_net_deliver(session->connection, PLAZA_RELIABLE, bytes, plaza__client_message__pack(&message, bytes));
}

/* The sender is suspended, since its SDK client would not expect replies to requests that it never made. */
void fuzz_asks(input bytes) {
    open_festival();
    actor *sender = game_join("Cy", 0, 21);
    stage_run(0.2); /* Its own numbered messages must have arrived. */
    sender->suspended = true;
    for (uint32_t number = 1; bytes.size && number < 40; number++) {
        input message = next_piece(&bytes);
        plaza_decoder decoder;
        const Plaza__Ask *ask = plaza_decode(&decoder, NULL, &plaza__ask__descriptor, message.data, message.size);
        if (ask) send_request(sender, ask);
        plaza_decoder_release(&decoder);
        stage_run(0.05);
    }
    stage_run(0.7);
    REQUIRE(stage_clients() == 3 && stage_counters().script_errors == 0);
    stage_close(NULL);
}

static void seed_ask(Plaza__Ask ask) {
    uint8_t piece[256];
    ask.deadline_ms = INT64_MAX;
    *piece = (uint8_t)plaza__ask__pack(&ask, piece + 1);
    seed_bytes(piece, 1 + *piece);
}

static ProtobufCBinaryData packed(const plaza_field *fields, uint32_t count) {
    static uint8_t bytes[PLAZA_MAX_FIELD_BYTES];
    ProtobufCBinaryData out = {0, bytes};
    assert_ok(plaza_fields_pack(fields, count, sizeof bytes, &out, NULL));
    return out;
}

void seed_asks(void) {
    const plaza_id ada = 1 << 9 | 1;
    const plaza_action bow = {"wave", ada, 500, 1, PLAZA_ACTION_FACE | PLAZA_ACTION_STILL, 0, 0};
    Plaza__Action action = plaza_action_to_wire(&bow, 0);
    Plaza__Ask__Say say = {PROTOBUF_C_MESSAGE_INIT(&plaza__ask__say__descriptor), 1, ada, (char *)"Hi"};
    Plaza__Ask__Relate relate = {PROTOBUF_C_MESSAGE_INIT(&plaza__ask__relate__descriptor), ada, 1};
    Plaza__Ask__Request request = {PROTOBUF_C_MESSAGE_INIT(&plaza__ask__request__descriptor),
                                   .name = (char *)"claim_prize"};
    Plaza__Ask__Interact interact = {
        PROTOBUF_C_MESSAGE_INIT(&plaza__ask__interact__descriptor), ada, (char *)"swap",
        .fields = packed(FIELDS(plaza_field_text("give", "fox"), plaza_field_text("take", "koi")))};
    seed_ask(PLAZA_ASK(INTERACT, interact, &interact));
    seed_ask(PLAZA_ASK(SET, set,
                       packed(FIELDS(plaza_field_text("expression", "blush"), plaza_field_text("outfit.1", "x")))));
    seed_ask(PLAZA_ASK(ACT, act, &action));
    seed_ask(PLAZA_ASK(SAY, say, &say));
    seed_ask(PLAZA_ASK(RELATE, relate, &relate));
    seed_ask(PLAZA_ASK(REQUEST, request, &request));
    seed_ask(PLAZA_ASK(TRAVEL, travel, 0));
}

void fuzz_script(input bytes) {
    game_open(NULL)->server.core.runtime.logger.level = PLAZA_LOG_OFF;
    for (int load = 0; load < 2; load++) {
        check_outcome(reload_rules((char *)bytes.data), &game_error);
        stage_connect("Ada");
        stage_run(0.3);
    }
    stage_close(NULL);
}

void seed_script(void) {
    seed_file("server/parks/festival.lua");
    seed_file("tests/drills/traders.lua");
    seed_text(
        "state.a = { 1, [2.5] = 'x' } function on.start() plaza.timer { name = 't', seconds = 0, data = { 1 } } end\n"
        "function on.timer(e) print(('a b'):match('^(%a+)%s*(.-)$'), pcall(plaza.remove, { npc = 'x' })) end");
}

void fuzz_account(input bytes) {
    static plaza_account account, again;
    uint8_t *data = NULL;
    size_t size = 0;
    if (!plaza_account_open(&account, bytes.data, bytes.size) || plaza_account_encode(&account, &data, &size, NULL)) {
        return;
    }
    REQUIRE(plaza_account_open(&again, data, size) && again.holding_count == account.holding_count);
    free(data);
}

void seed_account(void) {
    static plaza_account account;
    const plaza_change changes[] = {{.kind = PLAZA_CHANGE_HOLDING, .most = 9, .holding = {"fox", 2, false}},
                                    {.kind = PLAZA_CHANGE_CONTACT, .contact = {"ben", "Ben", 2, 0}},
                                    {.kind = PLAZA_CHANGE_ATTRIBUTE, .attribute = plaza_field_text("outfit.1", "hat")}};
    uint8_t *data = NULL;
    size_t size = 0;
    for (size_t i = 0; i < PLAZA_COUNT(changes); i++) assert_ok(plaza_account_apply(&account, &changes[i], NULL));
    assert_ok(plaza_account_encode(&account, &data, &size, NULL));
    seed_bytes(data, size);
    free(data);
}
