#include "client-sdk/transports/enet/connection.h"

#include <string.h>

#include <plaza/enet.h>
#include <sodium.h>

/* ---- Trusted keys */

plaza_status plaza_trusted_keys_parse(const char *text, plaza_trusted_keys *trusted, plaza_error *error) {
    static const char separators[] = ", \t\r\n";
    *trusted = (plaza_trusted_keys){.any = text && strcmp(text, PLAZA_ANY_SERVER) == 0};
    for (size_t length; text && !trusted->any && *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        if (trusted->count == PLAZA_MAX_TRUSTED_KEYS) {
            return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "at most %d server keys can be pinned", PLAZA_MAX_TRUSTED_KEYS);
        }
        if (plaza_key_parse(text, length, &trusted->keys[trusted->count++])) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                          "server key %u is not %d characters of base64url, as plaza-server --check prints it",
                          trusted->count, PLAZA_KEY_LENGTH);
    }
    return PLAZA_OK;
}

plaza_status plaza_trusted_keys_check_address(const plaza_trusted_keys *trusted, const ENetAddress *server,
                                              plaza_error *error) {
    if (trusted->any || trusted->count || plaza_enet_is_loopback(server)) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_SERVER_KEY,
                      "a server on another machine needs its public key pinned; plaza-server --check prints it");
}

static bool is_trusted(const plaza_trusted_keys *trusted, const plaza_key *key) {
    for (uint32_t i = 0; i < trusted->count; i++) {
        if (memcmp(&trusted->keys[i], key, sizeof *key) == 0) return true;
    }
    return trusted->count == 0;
}

/* ---- The cookie */

/* Applies the server's reply to the CONNECT that waits in ENet's queue: edits that command in place, and makes it due
 * to be sent again. */
static void apply_connect_reply(ENetHost *host, ENetPeer *peer, const plaza_connect_reply *reply) {
    if (enet_list_empty(&peer->sentReliableCommands)) return;
    ENetOutgoingCommand *waiting = enet_list_front(&peer->sentReliableCommands);
    if (reply->kind == PLAZA_CONNECT_REPLY_FULL) {
        ((plaza_client_connection *)peer->data)->server_full = true;
        enet_peer_timeout(peer, 1, 1, 1);
    } else if (reply->kind == PLAZA_CONNECT_REPLY_COOKIE && waiting->command.connect.data != reply->cookie) {
        waiting->command.connect.data = reply->cookie;
    } else {
        return;
    }
    waiting->roundTripTimeout = 0;
    peer->nextTimeout = host->serviceTime;
}

static bool read_connect_reply(ENetHost *host) {
    plaza_connect_reply reply;
    if (host->receivedDataLength != sizeof reply) return false;
    memcpy(&reply, host->receivedData, sizeof reply);
    if (memcmp(reply.mark, plaza_connect_reply_make(0, 0, 0).mark, sizeof reply.mark) != 0) return false;
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        if (peer->state == ENET_PEER_STATE_CONNECTING && peer->connectID == reply.connect_id) {
            apply_connect_reply(host, peer, &reply);
        }
    }
    return true;
}

static int ENET_CALLBACK before_datagram(ENetHost *host, ENetEvent *unused) {
    (void)unused;
    if (read_connect_reply(host)) return 1;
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

ENetHost *plaza_client_connection_host(size_t peers) {
    ENetHost *host = plaza_enet_client_host(peers);
    if (host) host->intercept = before_datagram;
    return host;
}

/* ---- Connecting */

static void drop(ENetPeer **peer) {
    if (!*peer) return;
    (*peer)->data = NULL;
    enet_peer_disconnect_now(*peer, 0);
    *peer = NULL;
}

void plaza_client_connection_stop_dialling(plaza_client_connection *connection) {
    drop(&connection->next);
}

bool plaza_client_connection_dial(plaza_client_connection *connection, ENetHost *host, const ENetAddress *server) {
    drop(&connection->next);
    connection->server_full = false;
    host->randomSeed =
        /* The seed gives the id that a connect reply must quote. ENet's own seed is the time of day. */
        randombytes_random();
    connection->next = plaza_enet_connect(host, server);
    if (connection->next) connection->next->data = connection;
    return connection->next != NULL;
}

void plaza_client_connection_hang_up(plaza_client_connection *connection) {
    drop(&connection->next);
    drop(&connection->peer);
    sodium_memzero(&connection->seal, sizeof connection->seal);
    sodium_memzero(&connection->noise, sizeof connection->noise);
}

void plaza_client_connection_send(plaza_client_connection *connection, plaza_channel channel, const uint8_t *data,
                                  size_t size) {
    if (connection->peer) plaza_enet_send_sealed(connection->peer, &connection->seal, channel, data, size);
}

static void greet(plaza_client_connection *connection) {
    uint8_t greeting[1 + PLAZA_GREETING_SIZE] = {PLAZA_SUITE};
    plaza_key_pair ephemeral = plaza_key_pair_random();
    plaza_noise_start(&connection->noise, PLAZA_PROLOGUE, &ephemeral);
    sodium_memzero(&ephemeral, sizeof ephemeral);
    plaza_noise_greet(&connection->noise, "", greeting + 1);
    plaza_enet_tune(connection->next);
    plaza_enet_send(connection->next, PLAZA_RELIABLE, plaza_enet_packet(PLAZA_RELIABLE, greeting, sizeof greeting));
    enet_host_flush(connection->next->host);
}

static plaza_status read_answer(plaza_client_connection *connection, ENetPacket *answer, plaza_error *error) {
    plaza_key key;
    plaza_seal seal;
    if (!plaza_noise_finish(&connection->noise, answer->data, answer->dataLength, &key, &seal)) {
        return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "the server's side of the handshake is not authentic");
    }
    if (!is_trusted(connection->trusted, &key)) {
        return PLAZA_FAIL(error, PLAZA_ERR_SERVER_KEY, "the server's key is %s, which is not pinned",
                          plaza_key_spell(&key).text);
    }
    drop(&connection->peer);
    connection->peer = connection->next;
    connection->next = NULL;
    connection->seal = seal;
    sodium_memzero(&seal, sizeof seal);
    return PLAZA_OK;
}

static void explain_hang_up(const plaza_client_connection *connection, const ENetEvent *event, plaza_error *error) {
    if (connection->server_full) {
        plaza_error_set(error, PLAZA_ERR_SERVER_FULL, "the server is full: it has no room for another connection");
    } else if (event->data == PLAZA_DISCONNECT_UNKNOWN_SUITE) {
        plaza_error_set(error, PLAZA_ERR_VERSION, "the server does not speak this version of the handshake");
    } else {
        plaza_error_set(error, PLAZA_ERR_NETWORK, "the server hung up during the handshake");
    }
}

static int32_t handle_next(plaza_client_connection *connection, const ENetEvent *event, plaza_error *error) {
    if (event->type == ENET_EVENT_TYPE_CONNECT) greet(connection);
    if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        explain_hang_up(connection, event, error);
    } else if (event->type == ENET_EVENT_TYPE_CONNECT || event->channelID != PLAZA_RELIABLE) {
        return PLAZA_TRANSPORT_IDLE;
    } else if (read_answer(connection, event->packet, error) == PLAZA_OK) {
        return PLAZA_TRANSPORT_OPENED;
    }
    plaza_client_connection_hang_up(connection);
    return PLAZA_TRANSPORT_CLOSED;
}

int32_t plaza_client_connection_handle(plaza_client_connection *connection, const ENetEvent *event,
                                       const uint8_t **data, uint32_t *size, plaza_error *error) {
    if (event->peer == connection->next) return handle_next(connection, event, error);
    if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        size_t length = event->packet->dataLength;
        *data = plaza_seal_unwrap(&connection->seal, event->channelID, event->packet->data, &length);
        *size = (uint32_t)length;
        if (*data) drop(&connection->next);
        if (*data || event->channelID != PLAZA_RELIABLE) return *data ? PLAZA_TRANSPORT_MESSAGE : PLAZA_TRANSPORT_IDLE;
    }
    drop(&connection->peer);
    plaza_error_set(error, PLAZA_ERR_NETWORK, "the connection was closed without a reason");
    return connection->next ? PLAZA_TRANSPORT_IDLE : PLAZA_TRANSPORT_CLOSED;
}
