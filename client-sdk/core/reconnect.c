#include "client-sdk/core/reconnect.h"

#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"
#include "sim/base/text.h"
#include "sim/base/vec.h"

enum {
    /* Waits before the next dial. Each doubles with every round of tries, up to LONGEST_WAIT_US. */
    AFTER_REFUSAL_US = 250000,
    FOR_AN_ANSWER_US = 4000000,
    LONGEST_WAIT_US = 12000000,
    STRAY_HELLO_US = 15000000, /* The longest that a server waits for a connection's Hello. */
    /* The outbox's size. Only a Reply confirms a message, so the outbox holds at most the unanswered requests and a few
     * small messages. */
    KEPT_BYTES = PLAZA_MAX_ASKS * 1024,
};

/* Exponential back-off, cut at random by up to half, so that a crowd which was cut off at once does not come back at
 * once. */
static int64_t back_off(plaza_reconnect *reconnect, int64_t first_us) {
    uint32_t rounds = reconnect->redials / (reconnect->fleet.count + 1);
    uint32_t wait_us = (uint32_t)PLAZA_MIN(first_us << PLAZA_MIN(rounds, 8), LONGEST_WAIT_US);
    return wait_us - plaza_random_below(&reconnect->random, wait_us / 2);
}

static void transmit(plaza_reconnect *reconnect, plaza_channel channel, const uint8_t *data, size_t size) {
    reconnect->transport.send(reconnect->transport.context, channel, data, (uint32_t)size);
    reconnect->unflushed = true;
}

void plaza_reconnect_open(plaza_reconnect *reconnect, plaza_client_identity identity,
                          const plaza_transport *transport) {
    *reconnect = (plaza_reconnect){.identity = identity, .ticketed = *identity.ticket != '\0'};
    plaza_copy_struct(&reconnect->transport, sizeof reconnect->transport, transport, transport->size);
    plaza_login *login = identity.login;
    if (!login) return;
    plaza_login_begin(login, transport->address, reconnect->ticketed);
    reconnect->ticketed = login->holds_tickets;
    reconnect->attempt = login->token_size ? login->attempt : 0;
    reconnect->token_size = login->token_size;
    memcpy(reconnect->token, login->token, login->token_size);
}

void plaza_reconnect_start(plaza_reconnect *reconnect, int64_t now_us) {
    reconnect->random.state = (uint64_t)now_us;
    reconnect->redials = 1; /* A rush of joins may keep the first dial waiting for a while. */
    reconnect->redial_us = now_us + back_off(reconnect, FOR_AN_ANSWER_US);
}

void plaza_reconnect_send_hello(plaza_reconnect *reconnect, int64_t now_us) {
    reconnect->joined = false;
    reconnect->interrupted = reconnect->welcomed;
    reconnect->owes_hello = plaza_reconnect_needs_ticket(reconnect);
    if (reconnect->owes_hello) return;
    if (reconnect->logging_in) reconnect->stray_login_us = now_us + STRAY_HELLO_US;
    reconnect->logging_in = false;

    const plaza_profile *profile = reconnect->identity.profile;
    char *outfit[PLAZA_OUTFIT_SLOTS];
    Plaza__Hello hello = PLAZA__HELLO__INIT;
    hello.protocol_version = PLAZA_PROTOCOL_VERSION;
    hello.name = (char *)profile->name;
    hello.outfit = outfit;
    for (size_t slot = 0; slot < PLAZA_OUTFIT_SLOTS; slot++) {
        outfit[slot] = (char *)profile->outfit[slot];
        if (*outfit[slot]) hello.n_outfit = slot + 1;
    }
    Plaza__Resume resume = PLAZA__RESUME__INIT;
    resume.token = (ProtobufCBinaryData){reconnect->token_size, reconnect->token};
    Plaza__Vec3 position = plaza_vec3_to_wire(reconnect->pose.position);
    resume.position = reconnect->has_pose ? &position : NULL;
    resume.yaw = reconnect->pose.yaw;
    resume.welcome = reconnect->welcome;
    resume.heard = reconnect->heard;
    resume.attempt = ++reconnect->attempt;
    uint8_t secret[PLAZA_CREDENTIAL_SIZE];
    Plaza__Credential credential = PLAZA__CREDENTIAL__INIT;
    if (reconnect->token_size) {
        hello.resume = &resume;
    } else if (*reconnect->identity.ticket) {
        hello.ticket = reconnect->identity.ticket;
        reconnect->ticket_sends++;
        reconnect->ticketed = true;
    } else if (reconnect->identity.login) {
        credential.secret = (ProtobufCBinaryData){plaza_login_read_secret(reconnect->identity.login, secret), secret};
        hello.credential = &credential;
        reconnect->logging_in = credential.secret.len != 0;
    }
    reconnect->redial_us = now_us + back_off(reconnect, FOR_AN_ANSWER_US);
    uint8_t bytes[PLAZA_MAX_CLIENT_MESSAGE];
    transmit(reconnect, PLAZA_RELIABLE, bytes,
             plaza__client_message__pack(&PLAZA_TO_SERVER(HELLO, hello, &hello), bytes));
}

static void forget_ticket(plaza_reconnect *reconnect) {
    reconnect->spent_ticket = true;
    reconnect->ticket_sends = 0;
    memset(reconnect->identity.ticket, 0, strlen(reconnect->identity.ticket));
}

static bool keep_token(plaza_reconnect *reconnect, ProtobufCBinaryData token) {
    if (token.len > sizeof reconnect->token) return false;
    reconnect->token_size = (uint32_t)token.len;
    if (token.len) memcpy(reconnect->token, token.data, token.len);
    reconnect->random.state ^= plaza_hash(token.data, token.len);
    return true;
}

/* Keeps a resume token. The first token means that the ticket is spent. */
static bool trade_ticket(plaza_reconnect *reconnect, ProtobufCBinaryData token) {
    if (reconnect->token_size == 0 && reconnect->ticket_sends) forget_ticket(reconnect);
    reconnect->logging_in = false;
    return keep_token(reconnect, token);
}

static bool is_address(const char *text) {
    return *text && plaza_text_is_plain(text, PLAZA_MAX_ADDRESS);
}

static void keep_addresses(plaza_reconnect *reconnect, uint32_t from, char *const *addresses, size_t count) {
    plaza_redial_addresses *known = &reconnect->fleet;
    known->count = from;
    for (size_t i = 0; i < count && known->count < PLAZA_MAX_ADDRESSES; i++) {
        if (is_address(addresses[i])) {
            plaza_text_copy(known->addresses[known->count++], sizeof *known->addresses, addresses[i]);
        }
    }
}

bool plaza_reconnect_on_token(plaza_reconnect *reconnect, const Plaza__Token *token) {
    keep_addresses(reconnect, 0, token->addresses, token->n_addresses);
    return keep_token(reconnect, token->token);
}

bool plaza_reconnect_on_credential(plaza_reconnect *reconnect, const Plaza__Credential *credential) {
    return reconnect->identity.login && plaza_login_keep_secret(reconnect->identity.login, credential->secret);
}

bool plaza_reconnect_on_welcome(plaza_reconnect *reconnect, const Plaza__Welcome *welcome) {
    plaza_outbox_release(&reconnect->outbox, reconnect->identity.allocator);
    keep_addresses(reconnect, 0, welcome->addresses, welcome->n_addresses);
    reconnect->welcome = welcome->id;
    reconnect->heard = 0;
    reconnect->joined = reconnect->welcomed = true;
    return welcome->avatar_id && trade_ticket(reconnect, welcome->token) && plaza_reconnect_on_message(reconnect, 0);
}

bool plaza_reconnect_on_queued(plaza_reconnect *reconnect, const Plaza__Queued *queued, int64_t now_us) {
    keep_addresses(reconnect, 0, queued->addresses, queued->n_addresses);
    reconnect->redials = reconnect->turn = 0;
    reconnect->redial_us = now_us + FOR_AN_ANSWER_US;
    if (queued->position) reconnect->queue_position = queued->position;
    return !queued->position || trade_ticket(reconnect, queued->token);
}

bool plaza_reconnect_on_redirect(plaza_reconnect *reconnect, const Plaza__Redirect *redirect, int64_t now_us) {
    if (!is_address(redirect->address) || !trade_ticket(reconnect, redirect->token)) return false;
    plaza_redial_addresses *known = &reconnect->fleet;
    plaza_text_copy(known->addresses[0], sizeof *known->addresses, redirect->address);
    known->count = PLAZA_MAX(known->count, 1);
    if (redirect->n_addresses) keep_addresses(reconnect, 1, redirect->addresses, redirect->n_addresses);
    reconnect->turn = 1;
    reconnect->joined = false;
    reconnect->interrupted = reconnect->welcomed;
    reconnect->redial_us = now_us + back_off(reconnect, FOR_AN_ANSWER_US);
    reconnect->transport.redial(reconnect->transport.context, known->addresses[0], PLAZA_REDIAL_HANG_UP);
    return true;
}

bool plaza_reconnect_on_resumed(plaza_reconnect *reconnect, const Plaza__Resumed *resumed) {
    if (reconnect->token_size == 0 || !plaza_outbox_continues(&reconnect->outbox, resumed->heard)) return false;
    plaza_outbox_confirm(&reconnect->outbox, reconnect->identity.allocator, resumed->heard);
    uint32_t cursor = 0, size;
    for (const uint8_t *missed; (missed = plaza_outbox_next(&reconnect->outbox, &cursor, &size));) {
        transmit(reconnect, PLAZA_RELIABLE, missed, size);
    }
    reconnect->joined = true;
    return plaza_reconnect_on_message(reconnect, 0);
}

bool plaza_reconnect_on_message(plaza_reconnect *reconnect, uint32_t number) {
    reconnect->interrupted = false;
    reconnect->redials = reconnect->turn = reconnect->queue_position = 0;
    return number == 0 || number == ++reconnect->heard;
}

void plaza_reconnect_send(plaza_reconnect *reconnect, plaza_channel channel, Plaza__ClientMessage *message) {
    uint8_t bytes[PLAZA_MAX_CLIENT_MESSAGE];
    if (channel == PLAZA_RELIABLE) message->number = reconnect->outbox.sent + 1;
    size_t size = plaza__client_message__pack(message, bytes);
    if (channel == PLAZA_RELIABLE) {
        plaza_outbox_keep(&reconnect->outbox, reconnect->identity.allocator, bytes, size, KEPT_BYTES + size);
    }
    if (reconnect->joined) transmit(reconnect, channel, bytes, size);
}

void plaza_reconnect_on_silence(plaza_reconnect *reconnect, int64_t now_us) {
    if (!reconnect->interrupted) reconnect->redial_us = now_us;
    reconnect->interrupted = true;
}

static bool is_temporary(plaza_status reason) {
    return reason == PLAZA_ERR_NETWORK || reason == PLAZA_ERR_TIMEOUT || reason == PLAZA_ERR_SERVER_FULL ||
           reason == PLAZA_ERR_SERVER_BUSY;
}

bool plaza_reconnect_on_closed(plaza_reconnect *reconnect, plaza_status reason, int64_t now_us) {
    bool token_refused = reason == PLAZA_ERR_TICKET && reconnect->token_size;
    /* A ticket that has been sent before may have been spent on a Welcome that never arrived. */
    bool spent = reason == PLAZA_ERR_TICKET && reconnect->ticket_sends > 1;
    /* A credential admits any number of times, so the client's own late Hello looks like a login from elsewhere. */
    bool by_own_hello = reason == PLAZA_ERR_REPLACED && reconnect->stray_login_us && now_us < reconnect->stray_login_us;
    if (by_own_hello) reconnect->stray_login_us = 0;
    if (token_refused || by_own_hello) reconnect->token_size = 0;
    if (spent) forget_ticket(reconnect);
    reconnect->joined = reconnect->owes_hello = false;
    reconnect->interrupted = reconnect->welcomed;
    reconnect->redial_us = now_us + back_off(reconnect, AFTER_REFUSAL_US);
    /* A first join reports a refusal at once. A connection that merely broke is tried again, as a silent one is. */
    bool persists = reconnect->welcomed || reconnect->queue_position || reconnect->spent_ticket ||
                    plaza_reconnect_needs_ticket(reconnect) || reason == PLAZA_ERR_NETWORK;
    return reconnect->transport.redial &&
           (token_refused || spent || by_own_hello || (is_temporary(reason) && persists));
}

static void flush(plaza_reconnect *reconnect) {
    if (reconnect->unflushed) reconnect->transport.flush(reconnect->transport.context);
    reconnect->unflushed = false;
}

void plaza_reconnect_finish(plaza_reconnect *reconnect, int64_t now_us) {
    if (reconnect->owes_hello) plaza_reconnect_send_hello(reconnect, now_us);
    bool wants_connection = reconnect->interrupted || !reconnect->joined;
    if (wants_connection && now_us >= reconnect->redial_us && reconnect->transport.redial &&
        !plaza_reconnect_needs_ticket(reconnect)) {
        reconnect->redial_us = now_us + back_off(reconnect, FOR_AN_ANSWER_US);
        reconnect->redials++;
        uint32_t turn = reconnect->turn++ % (reconnect->fleet.count + 1);
        reconnect->transport.redial(reconnect->transport.context,
                                    turn < reconnect->fleet.count ? reconnect->fleet.addresses[turn] : NULL, 0);
    }
    flush(reconnect);
}

/* A ticket holder keeps its resume token unless the session ended through a decision about the account. A guest needs
 * no token, since it has its credential. */
static void save_login(const plaza_reconnect *reconnect, plaza_status reason) {
    plaza_login *login = reconnect->identity.login;
    bool still_good = reason == PLAZA_ERR_SERVER_STOPPED || reason == PLAZA_ERR_SERVER_KEY || is_temporary(reason);
    login->holds_tickets = reconnect->ticketed;
    login->attempt = reconnect->attempt;
    login->token_size = reconnect->ticketed && still_good ? reconnect->token_size : 0;
    memcpy(login->token, reconnect->token, login->token_size);
}

void plaza_reconnect_close(plaza_reconnect *reconnect, bool leave_was_sent, plaza_status reason) {
    if (reconnect->identity.login) save_login(reconnect, reason);
    Plaza__Leave leave = PLAZA__LEAVE__INIT;
    if (reconnect->joined && !leave_was_sent) {
        plaza_reconnect_send(reconnect, PLAZA_RELIABLE, &PLAZA_TO_SERVER(LEAVE, leave, &leave));
    }
    flush(reconnect);
    plaza_outbox_release(&reconnect->outbox, reconnect->identity.allocator);
    reconnect->transport.close(reconnect->transport.context);
    *reconnect = (plaza_reconnect){0};
}
