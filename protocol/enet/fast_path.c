#include "protocol/enet/fast_path.h"

#include <string.h>

enum { COMMAND = ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED };

static enet_uint16 header_for(enet_uint16 peer_id, enet_uint8 session_id) {
    return ENET_HOST_TO_NET_16((enet_uint16)(peer_id | session_id << ENET_PROTOCOL_HEADER_SESSION_SHIFT));
}

size_t plaza_fast_path_write(ENetPeer *peer, plaza_seal *seal, const uint8_t *data, size_t size, uint8_t *datagram) {
    size_t sealed = size + PLAZA_SEAL_OVERHEAD, whole = PLAZA_FAST_PATH_HEADER + sealed;
    if (peer->state != ENET_PEER_STATE_CONNECTED || plaza_enet_has_unsent(peer) || whole > peer->mtu) return 0;
    peer->outgoingUnsequencedGroup++;
    enet_uint16 header = header_for(peer->outgoingPeerID, peer->outgoingSessionID);
    ENetProtocolSendUnsequenced command = {.header = {.command = COMMAND, .channelID = PLAZA_UNRELIABLE},
                                           .unsequencedGroup = ENET_HOST_TO_NET_16(peer->outgoingUnsequencedGroup),
                                           .dataLength = ENET_HOST_TO_NET_16((enet_uint16)sealed)};
    memcpy(datagram, &header, sizeof header);
    memcpy(datagram + sizeof header, &command, sizeof command);
    plaza_seal_wrap(seal, PLAZA_UNRELIABLE, data, size, datagram + PLAZA_FAST_PATH_HEADER);
    return whole;
}

bool plaza_fast_path_send(ENetPeer *peer, plaza_seal *seal, const uint8_t *data, size_t size) {
    uint8_t datagram[ENET_PROTOCOL_MAXIMUM_MTU];
    size_t whole = plaza_fast_path_write(peer, seal, data, size, datagram);
    if (!whole) return false;
    enet_socket_send(peer->host->socket, &peer->address, &(ENetBuffer){.data = datagram, .dataLength = whole}, 1);
    peer->host->totalSentData += (enet_uint32)whole;
    return true;
}

bool plaza_fast_path_accept(ENetPeer *peer, const uint8_t *datagram, size_t size) {
    enet_uint16 header = header_for(peer->incomingPeerID, peer->incomingSessionID);
    ENetProtocolSendUnsequenced command;
    if (size < PLAZA_FAST_PATH_HEADER || memcmp(datagram, &header, sizeof header) != 0) return false;
    memcpy(&command, datagram + sizeof header, sizeof command);
    if (peer->state != ENET_PEER_STATE_CONNECTED || command.header.command != COMMAND ||
        command.header.channelID != PLAZA_UNRELIABLE ||
        ENET_NET_TO_HOST_16(command.dataLength) != size - PLAZA_FAST_PATH_HEADER) {
        return false;
    }
    /* ENet keeps a window of the unsequenced messages that it has seen. A message that would move the window is left to
     * ENet. */
    enet_uint16 place = (enet_uint16)(ENET_NET_TO_HOST_16(command.unsequencedGroup) - peer->incomingUnsequencedGroup);
    enet_uint32 bit = 1U << place % 32;
    if (place >= ENET_PEER_UNSEQUENCED_WINDOW_SIZE || peer->unsequencedWindow[place / 32] & bit) return false;
    peer->unsequencedWindow[place / 32] |= bit;
    return true;
}

void plaza_fast_path_flush(ENetPeer *peer) {
    ENetHost *host = peer->host;
    ENetPeer *peers = host->peers;
    size_t count = host->peerCount;
    host->peers = peer;
    host->peerCount = 1;
    enet_host_flush(host);
    host->peers = peers;
    host->peerCount = count;
}
