#include "client-sdk/core/tether.h"

#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"
#include "sim/base/text.h"
#include "sim/base/vec.h"

enum {
    /* Each of these doubles with every round of tries, up to the longest. */
    AFTER_REFUSAL_US = 250000,
    FOR_AN_ANSWER_US = 4000000,
    LONGEST_WAIT_US = 12000000,
    STRAY_HELLO_US = 15000000, /* A server waits no longer for a link's Hello. */
    /* Only a Reply confirms anything. What is on its way is at most the asks without one, and a few small messages. */
    KEPT_BYTES = PLAZA_MAX_ASKS * 1024,
};

/* From half of it to all of it, so that a crowd which was cut off at once does not come back at once. */
static int64_t back_off(plaza_tether *tether, int64_t first_us) {
    uint32_t rounds = tether->redials / (tether->whereabouts.count + 1);
    uint32_t wait_us = (uint32_t)PLAZA_MIN(first_us << PLAZA_MIN(rounds, 8), LONGEST_WAIT_US);
    return wait_us - plaza_random_below(&tether->random, wait_us / 2);
}

static void transmit(plaza_tether *tether, plaza_channel channel, const uint8_t *data, size_t size) {
    tether->transport.send(tether->transport.context, channel, data, (uint32_t)size);
    tether->unflushed = true;
}

void plaza_tether_open(plaza_tether *tether, plaza_papers papers, const plaza_transport *transport) {
    *tether = (plaza_tether){.papers = papers, .ticketed = *papers.ticket != '\0'};
    plaza_copy_struct(&tether->transport, sizeof tether->transport, transport, transport->size);
    plaza_login *login = papers.login;
    if (!login) return;
    plaza_login_begin(login, transport->address, tether->ticketed);
    tether->ticketed = login->holds_tickets;
    tether->attempt = login->token_size ? login->attempt : 0;
    tether->token_size = login->token_size;
    memcpy(tether->token, login->token, login->token_size);
}

void plaza_tether_start(plaza_tether *tether, int64_t now_us) {
    tether->random.state = (uint64_t)now_us;
    tether->redials = 1; /* A rush at the door may keep it waiting for a while. */
    tether->redial_us = now_us + back_off(tether, FOR_AN_ANSWER_US);
}

void plaza_tether_hello(plaza_tether *tether, int64_t now_us) {
    tether->joined = false;
    tether->interrupted = tether->welcomed;
    tether->owes_hello = plaza_tether_needs_ticket(tether);
    if (tether->owes_hello) return;
    if (tether->logging_in) tether->stray_login_us = now_us + STRAY_HELLO_US;
    tether->logging_in = false;

    const plaza_profile *profile = tether->papers.profile;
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
    resume.token = (ProtobufCBinaryData){tether->token_size, tether->token};
    Plaza__Vec3 position = plaza_vec3_to_wire(tether->pose.position);
    resume.position = tether->has_pose ? &position : NULL;
    resume.yaw = tether->pose.yaw;
    resume.welcome = tether->welcome;
    resume.heard = tether->heard;
    resume.attempt = ++tether->attempt;
    uint8_t secret[PLAZA_CREDENTIAL_SIZE];
    Plaza__Credential credential = PLAZA__CREDENTIAL__INIT;
    if (tether->token_size) {
        hello.resume = &resume;
    } else if (*tether->papers.ticket) {
        hello.ticket = tether->papers.ticket;
        tether->showings++;
        tether->ticketed = true;
    } else if (tether->papers.login) {
        credential.secret = (ProtobufCBinaryData){plaza_login_read_secret(tether->papers.login, secret), secret};
        hello.credential = &credential;
        tether->logging_in = credential.secret.len != 0;
    }
    tether->redial_us = now_us + back_off(tether, FOR_AN_ANSWER_US);
    uint8_t bytes[PLAZA_MAX_CLIENT_MESSAGE];
    transmit(tether, PLAZA_RELIABLE, bytes, plaza__client_message__pack(&PLAZA_TO_SERVER(HELLO, hello, &hello), bytes));
}

static void forget_ticket(plaza_tether *tether) {
    tether->spent_ticket = true;
    tether->showings = 0;
    memset(tether->papers.ticket, 0, strlen(tether->papers.ticket));
}

static bool keep_token(plaza_tether *tether, ProtobufCBinaryData token) {
    if (token.len > sizeof tether->token) return false;
    tether->token_size = (uint32_t)token.len;
    if (token.len) memcpy(tether->token, token.data, token.len);
    tether->random.state ^= plaza_hash(token.data, token.len);
    return true;
}

/* The first token takes the ticket's place. */
static bool trade_ticket(plaza_tether *tether, ProtobufCBinaryData token) {
    if (tether->token_size == 0 && tether->showings) forget_ticket(tether);
    tether->logging_in = false;
    return keep_token(tether, token);
}

static bool is_address(const char *text) {
    return *text && plaza_text_is_plain(text, PLAZA_MAX_ADDRESS);
}

static void keep_addresses(plaza_tether *tether, uint32_t from, char *const *addresses, size_t count) {
    plaza_whereabouts *known = &tether->whereabouts;
    known->count = from;
    for (size_t i = 0; i < count && known->count < PLAZA_MAX_ADDRESSES; i++) {
        if (is_address(addresses[i])) {
            plaza_text_copy(known->addresses[known->count++], sizeof *known->addresses, addresses[i]);
        }
    }
}

bool plaza_tether_renew(plaza_tether *tether, const Plaza__Token *token) {
    keep_addresses(tether, 0, token->addresses, token->n_addresses);
    return keep_token(tether, token->token);
}

bool plaza_tether_credential(plaza_tether *tether, const Plaza__Credential *credential) {
    return tether->papers.login && plaza_login_keep_secret(tether->papers.login, credential->secret);
}

bool plaza_tether_welcome(plaza_tether *tether, const Plaza__Welcome *welcome) {
    plaza_outbox_release(&tether->outbox, tether->papers.allocator);
    keep_addresses(tether, 0, welcome->addresses, welcome->n_addresses);
    tether->welcome = welcome->id;
    tether->heard = 0;
    tether->joined = tether->welcomed = true;
    return welcome->avatar_id && trade_ticket(tether, welcome->token) && plaza_tether_hear(tether, 0);
}

bool plaza_tether_queue(plaza_tether *tether, const Plaza__Queued *queued, int64_t now_us) {
    keep_addresses(tether, 0, queued->addresses, queued->n_addresses);
    tether->redials = tether->turn = 0;
    tether->redial_us = now_us + FOR_AN_ANSWER_US;
    if (queued->position) tether->queue_position = queued->position;
    return !queued->position || trade_ticket(tether, queued->token);
}

bool plaza_tether_redirect(plaza_tether *tether, const Plaza__Redirect *redirect, int64_t now_us) {
    if (!is_address(redirect->address) || !trade_ticket(tether, redirect->token)) return false;
    plaza_whereabouts *known = &tether->whereabouts;
    plaza_text_copy(known->addresses[0], sizeof *known->addresses, redirect->address);
    known->count = PLAZA_MAX(known->count, 1);
    if (redirect->n_addresses) keep_addresses(tether, 1, redirect->addresses, redirect->n_addresses);
    tether->turn = 1;
    tether->joined = false;
    tether->interrupted = tether->welcomed;
    tether->redial_us = now_us + back_off(tether, FOR_AN_ANSWER_US);
    tether->transport.redial(tether->transport.context, known->addresses[0], PLAZA_REDIAL_HANG_UP);
    return true;
}

bool plaza_tether_resume(plaza_tether *tether, const Plaza__Resumed *resumed) {
    if (tether->token_size == 0 || !plaza_outbox_continues(&tether->outbox, resumed->heard)) return false;
    plaza_outbox_confirm(&tether->outbox, tether->papers.allocator, resumed->heard);
    uint32_t cursor = 0, size;
    for (const uint8_t *missed; (missed = plaza_outbox_next(&tether->outbox, &cursor, &size));) {
        transmit(tether, PLAZA_RELIABLE, missed, size);
    }
    tether->joined = true;
    return plaza_tether_hear(tether, 0);
}

bool plaza_tether_hear(plaza_tether *tether, uint32_t number) {
    tether->interrupted = false;
    tether->redials = tether->turn = tether->queue_position = 0;
    return number == 0 || number == ++tether->heard;
}

void plaza_tether_send(plaza_tether *tether, plaza_channel channel, Plaza__ClientMessage *message) {
    uint8_t bytes[PLAZA_MAX_CLIENT_MESSAGE];
    if (channel == PLAZA_RELIABLE) message->number = tether->outbox.sent + 1;
    size_t size = plaza__client_message__pack(message, bytes);
    if (channel == PLAZA_RELIABLE) {
        plaza_outbox_keep(&tether->outbox, tether->papers.allocator, bytes, size, KEPT_BYTES + size);
    }
    if (tether->joined) transmit(tether, channel, bytes, size);
}

void plaza_tether_doubt(plaza_tether *tether, int64_t now_us) {
    if (!tether->interrupted) tether->redial_us = now_us;
    tether->interrupted = true;
}

static bool is_temporary(plaza_status reason) {
    return reason == PLAZA_ERR_NETWORK || reason == PLAZA_ERR_TIMEOUT || reason == PLAZA_ERR_SERVER_FULL ||
           reason == PLAZA_ERR_SERVER_BUSY;
}

bool plaza_tether_lose(plaza_tether *tether, plaza_status reason, int64_t now_us) {
    bool token_refused = reason == PLAZA_ERR_TICKET && tether->token_size;
    /* A ticket that has been shown before may have been spent on a Welcome that never arrived. */
    bool spent = reason == PLAZA_ERR_TICKET && tether->showings > 1;
    /* A credential admits any number of times, so the client's own late Hello looks like a login from elsewhere. */
    bool by_own_hello = reason == PLAZA_ERR_REPLACED && tether->stray_login_us && now_us < tether->stray_login_us;
    if (by_own_hello) tether->stray_login_us = 0;
    if (token_refused || by_own_hello) tether->token_size = 0;
    if (spent) forget_ticket(tether);
    tether->joined = tether->owes_hello = false;
    tether->interrupted = tether->welcomed;
    tether->redial_us = now_us + back_off(tether, AFTER_REFUSAL_US);
    /* A first join is told of a refusal at once. A link that merely broke is tried again, as a silent one is. */
    bool persists = tether->welcomed || tether->queue_position || tether->spent_ticket ||
                    plaza_tether_needs_ticket(tether) || reason == PLAZA_ERR_NETWORK;
    return tether->transport.redial && (token_refused || spent || by_own_hello || (is_temporary(reason) && persists));
}

static void flush(plaza_tether *tether) {
    if (tether->unflushed) tether->transport.flush(tether->transport.context);
    tether->unflushed = false;
}

void plaza_tether_finish(plaza_tether *tether, int64_t now_us) {
    if (tether->owes_hello) plaza_tether_hello(tether, now_us);
    bool wants_link = tether->interrupted || !tether->joined;
    if (wants_link && now_us >= tether->redial_us && tether->transport.redial && !plaza_tether_needs_ticket(tether)) {
        tether->redial_us = now_us + back_off(tether, FOR_AN_ANSWER_US);
        tether->redials++;
        uint32_t turn = tether->turn++ % (tether->whereabouts.count + 1);
        tether->transport.redial(tether->transport.context,
                                 turn < tether->whereabouts.count ? tether->whereabouts.addresses[turn] : NULL, 0);
    }
    flush(tether);
}

/* A ticket holder's token outlasts a visit that ended through no decision about the account. A guest needs none. */
static void save_login(const plaza_tether *tether, plaza_status reason) {
    plaza_login *login = tether->papers.login;
    bool still_good = reason == PLAZA_ERR_SERVER_STOPPED || reason == PLAZA_ERR_SERVER_KEY || is_temporary(reason);
    login->holds_tickets = tether->ticketed;
    login->attempt = tether->attempt;
    login->token_size = tether->ticketed && still_good ? tether->token_size : 0;
    memcpy(login->token, tether->token, login->token_size);
}

void plaza_tether_cut(plaza_tether *tether, bool has_said_so, plaza_status reason) {
    if (tether->papers.login) save_login(tether, reason);
    Plaza__Leave leave = PLAZA__LEAVE__INIT;
    if (tether->joined && !has_said_so) {
        plaza_tether_send(tether, PLAZA_RELIABLE, &PLAZA_TO_SERVER(LEAVE, leave, &leave));
    }
    flush(tether);
    plaza_outbox_release(&tether->outbox, tether->papers.allocator);
    tether->transport.close(tether->transport.context);
    *tether = (plaza_tether){0};
}
