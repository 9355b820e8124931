#include "server/net/net.h"

#include <stdio.h>
#include <string.h>

#include "protocol/enet/fast_path.h"

enum { HEADROOM = PLAZA_MTU - PLAZA_MAX_DATAGRAM };

/* ---- The room's sink. Its peers are berths. */

void plaza_usher_turn_to(plaza_gate *gate, ENetPeer *peer) {
    if (gate->unflushed && gate->unflushed != peer) plaza_fast_path_flush(gate->unflushed);
    gate->unflushed = peer;
}

static void send_message(void *context, void *handle, plaza_channel channel, const uint8_t *data, size_t size) {
    plaza_berth *berth = handle;
    ENetPeer *peer = berth->peer;
    if (!peer) {
        const plaza_streams *streams = &((plaza_gate *)context)->streams;
        streams->send(streams->context, berth, channel, data, size);
        return;
    }
    /* ENet queues without bound for a peer that acknowledges nothing. No Goodbye would reach it, so it is timed out. */
    if (channel == PLAZA_RELIABLE && peer->reliableDataInTransit > peer->windowSize / 2) {
        enet_peer_timeout(peer, 1, 1, 1);
    }
    if (channel == PLAZA_UNRELIABLE && plaza_fast_path_send(peer, &berth->seal, data, size)) return;
    plaza_usher_turn_to(context, peer);
    plaza_enet_send_sealed(peer, &berth->seal, channel, data, size);
}

void plaza_gate_hang_up(plaza_gate *gate, plaza_berth *berth) {
    if (berth->peer) {
        plaza_porch_hang_up(&gate->porch, berth, 0);
    } else {
        gate->streams.hang_up(gate->streams.context, berth);
    }
}

static void hang_up(void *gate, void *berth) {
    plaza_gate_hang_up(gate, berth);
}

static plaza_address_text address_of(const plaza_berth *berth) {
    if (berth->peer) return plaza_describe_address(&berth->peer->address);
    plaza_address_text address;
    snprintf(address.text, sizeof address.text, "%s", berth->host);
    return address;
}

static void log_line(void *context, void *handle, const plaza_identity *identity, plaza_log_level level,
                     const char *text) {
    const plaza_gate *gate = context;
    const plaza_berth *berth = handle;
    if (level < gate->config.logger->level) return;
    plaza_log_client(gate->config.logger, level, berth ? address_of(berth).text : NULL, identity, text);
}

plaza_address_text plaza_gate_host_of(const void *peer) {
    plaza_address_text address = address_of(peer);
    if (plaza_way_of(peer) == PLAZA_ENET) address.text[strcspn(address.text, ":")] = '\0';
    return address;
}

/* A room hears a Hello only while the lobby is showing someone in. */
static plaza_status identify(void *context, void *berth, const Plaza__Hello *hello, plaza_claim *claim,
                             plaza_error *error) {
    (void)berth;
    (void)hello;
    (void)error;
    *claim = *((const plaza_gate *)context)->vouched;
    return PLAZA_OK;
}

static void admit(void *context, void *handle) {
    plaza_gate *gate = context;
    plaza_berth *berth = handle;
    if (berth->peer) plaza_porch_move(&gate->porch, berth, PLAZA_BERTH_ADMITTED);
    berth->state = PLAZA_BERTH_ADMITTED;
}

static size_t vouch(void *context, const plaza_identity *identity, uint8_t token[PLAZA_MAX_TOKEN]) {
    const plaza_gate *gate = context;
    return plaza_authenticator_issue_token(&gate->authenticator, identity, gate->config.unix_s(), token);
}

static void depart(void *context, const plaza_identity *identity, plaza_status reason, const char *why) {
    const plaza_lobby *lobby = &((const plaza_gate *)context)->lobby;
    lobby->depart(lobby->context, identity, reason, why);
}

plaza_status plaza_gate_make_room(plaza_gate *gate, const plaza_room_config *config, plaza_park *park, plaza_room **out,
                                  plaza_error *error) {
    const plaza_room_sink sink = {gate, send_message, hang_up, log_line, identify, admit, vouch, depart};
    return plaza_room_create(NULL, config, park, &sink, out, error);
}

/* ---- For the lobby */

void plaza_gate_tell(plaza_gate *gate, plaza_berth *berth, const Plaza__ServerMessage *message) {
    uint8_t bytes[PLAZA_MAX_DATAGRAM];
    send_message(gate, berth, PLAZA_RELIABLE, bytes, plaza__server_message__pack(message, bytes));
}

void plaza_gate_refuse(plaza_gate *gate, plaza_berth *berth, const plaza_error *error) {
    char text[sizeof error->message + 16];
    snprintf(text, sizeof text, "was sent away: %s", error->message);
    log_line(gate, berth, NULL, PLAZA_LOG_WARN, text);
    (*(error->status == PLAZA_ERR_PROTOCOL ? &gate->bad_hellos : &gate->refusals))++;
    Plaza__Goodbye goodbye = PLAZA__GOODBYE__INIT;
    goodbye.reason = plaza_goodbye_reason(error->status);
    goodbye.message = (char *)error->message;
    plaza_gate_tell(gate, berth, &PLAZA_TO_CLIENT(GOODBYE, goodbye, &goodbye));
    hang_up(gate, berth);
}

void plaza_gate_show_in(plaza_gate *gate, plaza_berth *berth, plaza_room *room, const plaza_claim *claim,
                        const uint8_t *hello, size_t size) {
    berth->caller = NULL;
    gate->vouched = claim;
    berth->room = room;
    berth->connection = plaza_room_open(room, berth, berth->peer ? berth->peer->mtu - HEADROOM : PLAZA_MAX_DATAGRAM,
                                        gate->config.steady_us());
    if (berth->connection) plaza_room_receive(room, berth->connection, hello, size, gate->config.steady_us());
    gate->vouched = NULL;
}
