#include "tests/support/rogue.h"

#include "server/net/enet/listener.h"

void rogue_dial(rogue *self, const char *address) {
    static const plaza_trusted_keys loopback;
    assert_ok(plaza_secure_start(NULL));
    *self = (rogue){.host = plaza_client_connection_host(1), .line.trusted = &loopback};
    plaza_endpoint server;
    assert_ok(plaza_resolve(address, &server, NULL));
    self->server = (ENetAddress){server.v4.sin_addr.s_addr, ntohs(server.v4.sin_port)};
    REQUIRE(self->host && plaza_client_connection_dial(&self->line, self->host, &self->server));
}

void rogue_release(rogue *self) {
    plaza_client_connection_hang_up(&self->line);
    enet_host_destroy(self->host);
}

static void hear(rogue *self, const uint8_t *data, size_t size) {
    Plaza__ServerMessage *message = plaza__server_message__unpack(NULL, size, data);
    REQUIRE(message);
    self->welcomed |= message->kind_case == PLAZA__SERVER_MESSAGE__KIND_WELCOME;
    self->pongs += message->kind_case == PLAZA__SERVER_MESSAGE__KIND_PONG;
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_GOODBYE) {
        plaza_error_set(&self->ending, plaza_goodbye_status(message->goodbye->reason), "%s", message->goodbye->message);
    }
    plaza__server_message__free_unpacked(message, NULL);
}

void rogue_pump(rogue *self) {
    plaza_enet_service_client(self->host);
    for (ENetEvent event; enet_host_check_events(self->host, &event) > 0;) {
        const uint8_t *data;
        uint32_t size;
        plaza_error error;
        int32_t found = plaza_client_connection_handle(&self->line, &event, &data, &size, &error);
        self->opened |= found == PLAZA_TRANSPORT_OPENED;
        self->closed |= found == PLAZA_TRANSPORT_CLOSED;
        if (found == PLAZA_TRANSPORT_CLOSED && self->ending.status == PLAZA_OK) self->ending = error;
        if (found == PLAZA_TRANSPORT_MESSAGE) hear(self, data, size);
        if (event.packet) enet_packet_destroy(event.packet);
    }
}

void rogue_say(rogue *self, plaza_channel channel, const void *data, size_t size) {
    plaza_client_connection_send(&self->line, channel, data, size);
}

void rogue_hello(rogue *self, const char *ticket) {
    uint8_t bytes[PLAZA_MAX_CLIENT_MESSAGE];
    Plaza__Hello hello = PLAZA__HELLO__INIT;
    hello.protocol_version = PLAZA_PROTOCOL_VERSION;
    hello.name = (char *)"Rogue";
    hello.ticket = (char *)ticket;
    rogue_say(self, PLAZA_RELIABLE, bytes, plaza__client_message__pack(&PLAZA_TO_SERVER(HELLO, hello, &hello), bytes));
}

void rogue_ping(rogue *self, int copies, bool damaged) {
    uint8_t sealed[2 + PLAZA_SEAL_OVERHEAD];
    plaza_seal_wrap(&self->line.seal, PLAZA_UNRELIABLE, (const uint8_t *)"\x32\x00", 2, sealed);
    sealed[3] ^= damaged;
    while (self->line.peer && copies--) {
        plaza_enet_send(self->line.peer, PLAZA_UNRELIABLE, plaza_enet_packet(PLAZA_UNRELIABLE, sealed, sizeof sealed));
    }
}

void rogue_forge(rogue *self, const void *commands, size_t size) {
    const ENetPeer *peer = self->line.peer;
    ENetProtocolHeader header = {
        ENET_HOST_TO_NET_16((uint16_t)(peer->outgoingPeerID |
                                       peer->outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT |
                                       ENET_PROTOCOL_HEADER_FLAG_SENT_TIME)),
        0};
    const ENetBuffer parts[] = {{.data = &header, .dataLength = sizeof header},
                                {.data = (void *)commands, .dataLength = size}};
    enet_socket_send(self->host->socket, &self->server, parts, 2);
}

void rogue_connect(ENetSocket socket, const ENetAddress *server, uint32_t connect_id, uint32_t cookie) {
    ENetProtocolHeader header = {
        ENET_HOST_TO_NET_16(ENET_PROTOCOL_MAXIMUM_PEER_ID | ENET_PROTOCOL_HEADER_FLAG_SENT_TIME), 0};
    ENetProtocolConnect connect = {.header = {ENET_PROTOCOL_COMMAND_CONNECT | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE,
                                              0xFF, ENET_HOST_TO_NET_16(1)},
                                   .mtu = ENET_HOST_TO_NET_32(PLAZA_MTU),
                                   .channelCount = ENET_HOST_TO_NET_32(PLAZA_CHANNELS),
                                   .connectID = connect_id,
                                   .data = cookie};
    const ENetBuffer parts[] = {{.data = &header, .dataLength = sizeof header},
                                {.data = &connect, .dataLength = sizeof connect}};
    enet_socket_send(socket, server, parts, 2);
}
