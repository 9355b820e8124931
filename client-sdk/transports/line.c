#include "client-sdk/transports/line.h"

#include <string.h>

#include <plaza/enet.h>
#include <sodium.h>

/* ---- Pins */

plaza_status plaza_pins_parse(const char *text, plaza_pins *pins, plaza_error *error) {
    static const char separators[] = ", \t\r\n";
    *pins = (plaza_pins){.any = text && strcmp(text, PLAZA_ANY_SERVER) == 0};
    for (size_t length; text && !pins->any && *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        if (pins->count == PLAZA_MAX_PINS) {
            return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "at most %d server keys can be pinned", PLAZA_MAX_PINS);
        }
        if (plaza_key_parse(text, length, &pins->keys[pins->count++])) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                          "server key %u is not %d characters of base64url, as plaza-server --check prints it",
                          pins->count, PLAZA_KEY_LENGTH);
    }
    return PLAZA_OK;
}

plaza_status plaza_pins_check_address(const plaza_pins *pins, const ENetAddress *server, plaza_error *error) {
    if (pins->any || pins->count || plaza_enet_is_loopback(server)) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_SERVER_KEY,
                      "a server on another machine needs its public key pinned; plaza-server --check prints it");
}

static bool is_pinned(const plaza_pins *pins, const plaza_key *key) {
    for (uint32_t i = 0; i < pins->count; i++) {
        if (memcmp(&pins->keys[i], key, sizeof *key) == 0) return true;
    }
    return pins->count == 0;
}

/* ---- The cookie */

/* The CONNECT that is waiting for its answer is changed where it lies, and made due again. */
static void heed(ENetHost *host, ENetPeer *peer, const plaza_connect_reply *notice) {
    if (enet_list_empty(&peer->sentReliableCommands)) return;
    ENetOutgoingCommand *waiting = enet_list_front(&peer->sentReliableCommands);
    if (notice->kind == PLAZA_CONNECT_REPLY_FULL) {
        ((plaza_line *)peer->data)->turned_away = true;
        enet_peer_timeout(peer, 1, 1, 1);
    } else if (notice->kind == PLAZA_CONNECT_REPLY_COOKIE && waiting->command.connect.data != notice->cookie) {
        waiting->command.connect.data = notice->cookie;
    } else {
        return;
    }
    waiting->roundTripTimeout = 0;
    peer->nextTimeout = host->serviceTime;
}

static bool read_notice(ENetHost *host) {
    plaza_connect_reply notice;
    if (host->receivedDataLength != sizeof notice) return false;
    memcpy(&notice, host->receivedData, sizeof notice);
    if (memcmp(notice.mark, plaza_connect_reply_make(0, 0, 0).mark, sizeof notice.mark) != 0) return false;
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        if (peer->state == ENET_PEER_STATE_CONNECTING && peer->connectID == notice.connect_id) {
            heed(host, peer, &notice);
        }
    }
    return true;
}

static int ENET_CALLBACK before_datagram(ENetHost *host, ENetEvent *unused) {
    (void)unused;
    if (read_notice(host)) return 1;
    /* Until a peer is connected, ENet cannot tell it from an earlier one in its slot. A late DISCONNECT for that must
     * not reach it, and nor must the answer to its CONNECT, which the server repeats and ENet takes for a refusal. */
    const ENetPeer *peer = plaza_enet_addressee(host, host->receivedData, host->receivedDataLength);
    if (!peer || peer->state != ENET_PEER_STATE_CONNECTING) return 0;
    ENetProtocolVerifyConnect answer;
    if (host->receivedDataLength < sizeof(ENetProtocolHeader) + sizeof answer) return 1;
    memcpy(&answer, host->receivedData + sizeof(ENetProtocolHeader), sizeof answer);
    return (answer.header.command & ENET_PROTOCOL_COMMAND_MASK) != ENET_PROTOCOL_COMMAND_VERIFY_CONNECT ||
           answer.connectID != peer->connectID;
}

ENetHost *plaza_line_host(size_t peers) {
    ENetHost *host = plaza_enet_client_host(peers);
    if (host) host->intercept = before_datagram;
    return host;
}

/* ---- Links */

static void drop(ENetPeer **peer) {
    if (!*peer) return;
    (*peer)->data = NULL;
    enet_peer_disconnect_now(*peer, 0);
    *peer = NULL;
}

void plaza_line_stop_dialling(plaza_line *line) {
    drop(&line->next);
}

bool plaza_line_dial(plaza_line *line, ENetHost *host, const ENetAddress *server) {
    drop(&line->next);
    line->turned_away = false;
    host->randomSeed =
        randombytes_random(); /* It gives the id that a notice must quote. ENet's own is the time of day. */
    line->next = plaza_enet_connect(host, server);
    if (line->next) line->next->data = line;
    return line->next != NULL;
}

void plaza_line_hang_up(plaza_line *line) {
    drop(&line->next);
    drop(&line->peer);
    sodium_memzero(&line->seal, sizeof line->seal);
    sodium_memzero(&line->noise, sizeof line->noise);
}

void plaza_line_send(plaza_line *line, plaza_channel channel, const uint8_t *data, size_t size) {
    if (line->peer) plaza_enet_send_sealed(line->peer, &line->seal, channel, data, size);
}

static void greet(plaza_line *line) {
    uint8_t greeting[1 + PLAZA_GREETING_SIZE] = {PLAZA_SUITE};
    plaza_key_pair ephemeral = plaza_key_pair_random();
    plaza_noise_start(&line->noise, PLAZA_PROLOGUE, &ephemeral);
    sodium_memzero(&ephemeral, sizeof ephemeral);
    plaza_noise_greet(&line->noise, "", greeting + 1);
    plaza_enet_tune(line->next);
    plaza_enet_send(line->next, PLAZA_RELIABLE, plaza_enet_packet(PLAZA_RELIABLE, greeting, sizeof greeting));
    enet_host_flush(line->next->host);
}

static plaza_status read_answer(plaza_line *line, ENetPacket *answer, plaza_error *error) {
    plaza_key key;
    plaza_seal seal;
    if (!plaza_noise_finish(&line->noise, answer->data, answer->dataLength, &key, &seal)) {
        return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "the server's side of the handshake is not authentic");
    }
    if (!is_pinned(line->pins, &key)) {
        return PLAZA_FAIL(error, PLAZA_ERR_SERVER_KEY, "the server's key is %s, which is not pinned",
                          plaza_key_spell(&key).text);
    }
    drop(&line->peer);
    line->peer = line->next;
    line->next = NULL;
    line->seal = seal;
    sodium_memzero(&seal, sizeof seal);
    return PLAZA_OK;
}

static void explain_hang_up(const plaza_line *line, const ENetEvent *event, plaza_error *error) {
    if (line->turned_away) {
        plaza_error_set(error, PLAZA_ERR_SERVER_FULL, "the server is full: it has no room for another link");
    } else if (event->data == PLAZA_HANG_UP_UNKNOWN_SUITE) {
        plaza_error_set(error, PLAZA_ERR_VERSION, "the server does not speak this version of the handshake");
    } else {
        plaza_error_set(error, PLAZA_ERR_NETWORK, "the server hung up during the handshake");
    }
}

static int32_t handle_next(plaza_line *line, const ENetEvent *event, plaza_error *error) {
    if (event->type == ENET_EVENT_TYPE_CONNECT) greet(line);
    if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        explain_hang_up(line, event, error);
    } else if (event->type == ENET_EVENT_TYPE_CONNECT || event->channelID != PLAZA_RELIABLE) {
        return PLAZA_TRANSPORT_IDLE;
    } else if (read_answer(line, event->packet, error) == PLAZA_OK) {
        return PLAZA_TRANSPORT_OPENED;
    }
    plaza_line_hang_up(line);
    return PLAZA_TRANSPORT_CLOSED;
}

int32_t plaza_line_handle(plaza_line *line, const ENetEvent *event, const uint8_t **data, uint32_t *size,
                          plaza_error *error) {
    if (event->peer == line->next) return handle_next(line, event, error);
    if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        size_t length = event->packet->dataLength;
        *data = plaza_seal_unwrap(&line->seal, event->channelID, event->packet->data, &length);
        *size = (uint32_t)length;
        if (*data) drop(&line->next);
        if (*data || event->channelID != PLAZA_RELIABLE) return *data ? PLAZA_TRANSPORT_MESSAGE : PLAZA_TRANSPORT_IDLE;
    }
    drop(&line->peer);
    plaza_error_set(error, PLAZA_ERR_NETWORK, "the link was closed without a reason");
    return line->next ? PLAZA_TRANSPORT_IDLE : PLAZA_TRANSPORT_CLOSED;
}
