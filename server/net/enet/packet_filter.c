#include "server/net/enet/packet_filter.h"

#include <string.h>

static bool is_in_window(uint16_t sequence, uint16_t delivered) {
    return (int16_t)(sequence - delivered) <= PLAZA_MAX_AHEAD;
}

/* Returns the size of the command's payload, or SIZE_MAX if the command is not allowed. */
static size_t filter_command(const ENetProtocol *command, uint16_t delivered) {
    const ENetProtocolCommandHeader *header = &command->header;
    bool in_window = header->channelID == PLAZA_RELIABLE &&
                     is_in_window(ENET_NET_TO_HOST_16(header->reliableSequenceNumber), delivered);
    switch (header->command & ENET_PROTOCOL_COMMAND_MASK) {
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
        if (header->channelID != PLAZA_UNRELIABLE) return SIZE_MAX;
        return ENET_NET_TO_HOST_16(command->sendUnsequenced.dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        return in_window ? ENET_NET_TO_HOST_16(command->sendReliable.dataLength) : SIZE_MAX;
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
        in_window &= is_in_window(ENET_NET_TO_HOST_16(command->sendFragment.startSequenceNumber), delivered) &&
                     ENET_NET_TO_HOST_32(command->sendFragment.fragmentCount) <= PLAZA_MAX_FRAGMENTS;
        return in_window ? ENET_NET_TO_HOST_16(command->sendFragment.dataLength) : SIZE_MAX;
    case ENET_PROTOCOL_COMMAND_ACKNOWLEDGE:
    case ENET_PROTOCOL_COMMAND_PING:
    case ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE:
    case ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT:
    case ENET_PROTOCOL_COMMAND_DISCONNECT: return 0;
    default: return SIZE_MAX;
    }
}

static size_t header_size(const uint8_t *datagram) {
    return datagram[0] << 8 & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME ? sizeof(ENetProtocolHeader) : sizeof(enet_uint16);
}

plaza_filter_verdict plaza_filter_datagram(const uint8_t *datagram, size_t size, uint16_t delivered) {
    if (size < sizeof(ENetProtocolHeader)) return PLAZA_FILTER_DROP;
    plaza_filter_verdict result = PLAZA_FILTER_PASS;
    size_t at = header_size(datagram);
    for (int count = 0; at < size; count++) {
        size_t kind = datagram[at] & ENET_PROTOCOL_COMMAND_MASK;
        size_t length = kind < ENET_PROTOCOL_COMMAND_COUNT ? enet_protocol_command_size((enet_uint8)kind) : 0;
        if (length == 0 || length > size - at || count == ENET_PROTOCOL_MAXIMUM_PACKET_COMMANDS) {
            return PLAZA_FILTER_DROP;
        }
        ENetProtocol command;
        memcpy(&command, datagram + at, length);
        size_t payload = filter_command(&command, delivered);
        if (payload > size - at - length) return PLAZA_FILTER_DROP;
        if (kind == ENET_PROTOCOL_COMMAND_DISCONNECT) result = PLAZA_FILTER_DISCONNECT;
        at += length + payload;
    }
    return result;
}

bool plaza_read_connect(const uint8_t *datagram, size_t size, ENetProtocolConnect *connect) {
    const size_t header = sizeof(ENetProtocolHeader);
    if (size != header + sizeof *connect || header_size(datagram) != header ||
        ((datagram[0] << 8 | datagram[1]) & ENET_PROTOCOL_MAXIMUM_PEER_ID) != ENET_PROTOCOL_MAXIMUM_PEER_ID) {
        return false;
    }
    memcpy(connect, datagram + header, sizeof *connect);
    return (connect->header.command & ENET_PROTOCOL_COMMAND_MASK) == ENET_PROTOCOL_COMMAND_CONNECT;
}
