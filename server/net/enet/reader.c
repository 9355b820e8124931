#include "server/net/enet/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/enet/fast_path.h"
#include "sim/base/prefetch.h"
#include "sim/base/vec.h"

enum {
    READ_BATCH = 64,
    READ_STRIDE = ENET_PROTOCOL_MAXIMUM_MTU + PLAZA_CACHE_LINE, /* Padded, or the buffers would share a cache set. */
};

struct plaza_read_batch {
    struct mmsghdr messages[READ_BATCH];
    struct iovec vectors[READ_BATCH];
    struct sockaddr_in senders[READ_BATCH];
    uint8_t space[READ_BATCH][READ_STRIDE];
};

/* In an inbox's `others`, before each datagram. */
typedef struct other_header {
    struct sockaddr_in sender;
    size_t size;
} other_header;

plaza_host_inbox *plaza_host_inboxes_create(uint32_t hosts) {
    return calloc(hosts, sizeof(plaza_host_inbox));
}

static void reset_header(plaza_read_batch *batch, size_t i) {
    batch->vectors[i] = (struct iovec){batch->space[i], ENET_PROTOCOL_MAXIMUM_MTU};
    batch->messages[i].msg_hdr = (struct msghdr){.msg_name = &batch->senders[i],
                                                 .msg_namelen = sizeof *batch->senders,
                                                 .msg_iov = &batch->vectors[i],
                                                 .msg_iovlen = 1};
}

plaza_read_batch *plaza_read_batches_create(uint32_t workers) {
    plaza_read_batch *batches = calloc(workers, sizeof *batches);
    for (size_t i = 0; batches && i < (size_t)workers * READ_BATCH; i++) {
        reset_header(&batches[i / READ_BATCH], i % READ_BATCH);
    }
    return batches;
}

static size_t read_batch(const plaza_enet_transport *transport, ENetSocket socket, plaza_read_batch *batch) {
    if (transport->send_batches) {
        return (size_t)plaza_clamp(recvmmsg(socket, batch->messages, READ_BATCH, MSG_DONTWAIT, NULL), 0, READ_BATCH);
    }
    size_t count = 0;
    for (ssize_t size; count < READ_BATCH && (size = recvmsg(socket, &batch->messages[count].msg_hdr, 0)) >= 0;) {
        batch->messages[count++].msg_len = (unsigned)size;
    }
    return count;
}

/* The batch's peers are fetched together, and then their keys. */
static void find_peers(const ENetHost *host, const plaza_read_batch *batch, size_t count, ENetPeer **peers) {
    for (size_t i = 0; i < count; i++) {
        const ENetPeer *peer = peers[i] = plaza_enet_addressee(host, batch->space[i], batch->messages[i].msg_len);
        if (!peer) continue;
        plaza_prefetch(peer, offsetof(ENetPeer, channels));
        plaza_prefetch(&peer->sentReliableCommands,
                       offsetof(ENetPeer, eventData) - offsetof(ENetPeer, sentReliableCommands));
    }
    for (size_t i = 0; i < count; i++) {
        if (peers[i] &&
            !plaza_enet_is_at(peers[i], batch->senders[i].sin_addr.s_addr, ntohs(batch->senders[i].sin_port))) {
            peers[i] = NULL;
        }
        if (!peers[i] || !peers[i]->data) continue;
        plaza_prefetch(peers[i]->data,
                       offsetof(plaza_connection, transport_state) + offsetof(plaza_enet_peer_state, seal.out_key));
    }
}

/* Returns whether the datagram was one short message on an open connection, which needs nothing of ENet. */
static bool take_upload(plaza_host_inbox *inbox, ENetPeer *peer, uint8_t *datagram, size_t size, int64_t now_us) {
    plaza_connection *connection = peer->data;
    if (!connection || !plaza_connection_is_open(connection) ||
        size > PLAZA_FAST_PATH_HEADER + PLAZA_LONGEST_FAST_UPLOAD || !plaza_fast_path_accept(peer, datagram, size)) {
        return false;
    }
    plaza_enet_nudge(peer);
    plaza_enet_peer_state *state = plaza_enet_state_of(connection);
    inbox->upload_bytes += size;
    size -= PLAZA_FAST_PATH_HEADER;
    const uint8_t *message =
        plaza_seal_unwrap(&state->seal, PLAZA_UNRELIABLE, datagram + PLAZA_FAST_PATH_HEADER, &size);
    if (!message) {
        inbox->forged[inbox->forged_count++] = connection;
        return true;
    }
    state->auth_failures -= state->auth_failures > 0;
    const uint8_t *kept = memcpy(inbox->messages + inbox->messages_size, message, size);
    inbox->messages_size += size;
    inbox->uploads[inbox->upload_count++] =
        (plaza_net_event){connection, PLAZA_NET_MESSAGE, (uint32_t)size, kept, now_us};
    return true;
}

static void keep_for_enet(plaza_host_inbox *inbox, const struct mmsghdr *message) {
    other_header header = {*(const struct sockaddr_in *)message->msg_hdr.msg_name, message->msg_len};
    /* To ENet, 0 means that the socket is empty. One byte is simply ignored. */
    if (header.size == 0 || (message->msg_hdr.msg_flags & MSG_TRUNC)) header.size = 1;
    memcpy(inbox->others + inbox->others_size, &header, sizeof header);
    memcpy(inbox->others + inbox->others_size + sizeof header, message->msg_hdr.msg_iov->iov_base, header.size);
    inbox->others_size += sizeof header + header.size;
}

void plaza_host_read(plaza_enet_transport *transport, uint32_t host, uint32_t worker) {
    const size_t most_per_batch = READ_BATCH * (sizeof(other_header) + ENET_PROTOCOL_MAXIMUM_MTU);
    const ENetHost *enet = transport->listener.hosts[host];
    plaza_host_inbox *inbox = &transport->inboxes[host];
    plaza_read_batch *batch = &transport->read_batches[worker];
    memset(inbox, 0, offsetof(plaza_host_inbox, uploads));
    size_t count = READ_BATCH;
    for (size_t read = 0; count == READ_BATCH && read < PLAZA_HOST_DATAGRAMS &&
                          inbox->others_size + most_per_batch <= sizeof inbox->others;
         read += count) {
        count = read_batch(transport, enet->socket, batch);
        int64_t now_us = transport->base.net->runtime->steady_us();
        ENetPeer *peers[READ_BATCH];
        find_peers(enet, batch, count, peers);
        for (size_t i = 0; i < count; i++) {
            if (!peers[i] || !take_upload(inbox, peers[i], batch->space[i], batch->messages[i].msg_len, now_us)) {
                keep_for_enet(inbox, &batch->messages[i]);
            }
            reset_header(batch, i);
        }
    }
}

ssize_t plaza_host_inbox_feed(void *inbox, struct msghdr *message) {
    plaza_host_inbox *self = inbox;
    if (self->others_fed == self->others_size) {
        errno = EAGAIN;
        return -1;
    }
    other_header header;
    memcpy(&header, self->others + self->others_fed, sizeof header);
    *(struct sockaddr_in *)message->msg_name = header.sender;
    memcpy(message->msg_iov->iov_base, self->others + self->others_fed + sizeof header, header.size);
    self->others_fed += sizeof header + header.size;
    return (ssize_t)header.size;
}
