#include "server/net/enet/batched_io.h"

#include <assert.h>
#include <errno.h>
#include <netinet/udp.h>
#include <string.h>

#include "server/base/ticker.h"
#include "server/net/enet/udp_driver.h"
#include "sim/base/prefetch.h"

enum {
    READ_BATCH = 64,
    READ_STRIDE = ENET_PROTOCOL_MAXIMUM_MTU + PLAZA_CACHE_LINE, /* Padded, or the buffers would share a cache set. */
    SEND_BATCH = 256,
    SEND_SPACE = 128 * 1024,
};
static_assert(PLAZA_ENET_BATCH % READ_BATCH == 0, "ENet must stop reading only where a batch ends");

static struct {
    const plaza_listener *listener;
    bool exhausted; /* The last batch was short, so the socket is empty. */
    int last_owned, next, count;
    struct mmsghdr messages[READ_BATCH];
    struct iovec vectors[READ_BATCH];
    struct sockaddr_in senders[READ_BATCH];
    uint8_t space[READ_BATCH][READ_STRIDE];
} in;

/* One datagram, or two for the same peer. The kernel passes a pair through its stack whole, and segments it last. */
typedef struct send_entry {
    struct sockaddr_in to;
    struct iovec parts[2];
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(uint16_t))];
} send_entry;

static struct {
    bool cannot_segment;
    ENetSocket socket;
    unsigned count;
    size_t filled;
    struct mmsghdr messages[SEND_BATCH];
    send_entry entries[SEND_BATCH];
    uint8_t space[SEND_SPACE];
} out;

static void prefetch_peers(const ENetHost *host) {
    for (int i = 0; i < in.count; i++) {
        const ENetPeer *peer = plaza_enet_addressee(host, in.space[i], in.messages[i].msg_len);
        if (!peer) continue;
        plaza_prefetch(peer, offsetof(ENetPeer, channels));
        plaza_prefetch(&peer->sentReliableCommands,
                       offsetof(ENetPeer, eventData) - offsetof(ENetPeer, sentReliableCommands));
    }
}

static void read_batch(ENetSocket socket) {
    for (int i = 0; i < in.count; i++) { /* The last recvmmsg has overwritten only these headers. */
        in.vectors[i] = (struct iovec){in.space[i], ENET_PROTOCOL_MAXIMUM_MTU};
        in.messages[i].msg_hdr = (struct msghdr){
            .msg_name = &in.senders[i], .msg_namelen = sizeof *in.senders, .msg_iov = &in.vectors[i], .msg_iovlen = 1};
    }
    int count = recvmmsg(socket, in.messages, READ_BATCH, MSG_DONTWAIT, NULL);
    in.next = 0;
    in.count = count > 0 ? count : 0;
    in.exhausted = in.count < READ_BATCH;
    for (uint32_t i = 0; i < in.listener->host_count; i++) {
        if (in.listener->hosts[i]->socket == socket) prefetch_peers(in.listener->hosts[i]);
    }
}

/* Not every network device can segment. Any other failure is one peer's loss, which UDP allows. */
static void recover(struct msghdr *failed, int cause) {
    if (failed->msg_iovlen == 1 || cause == EAGAIN) return;
    out.cannot_segment |= cause == EIO || cause == EINVAL || cause == ENOPROTOOPT;
    for (size_t i = 0; i < 2; i++) {
        sendto(out.socket, failed->msg_iov[i].iov_base, failed->msg_iov[i].iov_len, 0, failed->msg_name,
               failed->msg_namelen);
    }
}

static void flush(void) {
    for (unsigned done = 0; done < out.count;) {
        int sent = sendmmsg(out.socket, &out.messages[done], out.count - done, 0);
        if (sent <= 0) recover(&out.messages[done].msg_hdr, errno);
        done += sent > 0 ? (unsigned)sent : 1;
    }
    out.count = 0;
    out.filled = 0;
}

/* Appends the datagram to the last entry, if that entry is for the same peer, unpaired and no shorter. */
static bool pair_up(struct sockaddr_in to, struct iovec datagram) {
    if (out.cannot_segment || out.count == 0) return false;
    send_entry *first = &out.entries[out.count - 1];
    struct msghdr *message = &out.messages[out.count - 1].msg_hdr;
    if (first->to.sin_port != to.sin_port || first->to.sin_addr.s_addr != to.sin_addr.s_addr ||
        message->msg_iovlen == 2 || first->parts[0].iov_len < datagram.iov_len) {
        return false;
    }
    first->parts[message->msg_iovlen++] = datagram;
    message->msg_control = first->control;
    message->msg_controllen = sizeof first->control;
    struct cmsghdr *header = CMSG_FIRSTHDR(message);
    *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(uint16_t)), .cmsg_level = SOL_UDP, .cmsg_type = UDP_SEGMENT};
    memcpy(CMSG_DATA(header), &(uint16_t){(uint16_t)first->parts[0].iov_len}, sizeof(uint16_t));
    return true;
}

static bool owns(int socket) {
    if (socket == in.last_owned) return true;
    for (uint32_t i = 0; i < in.listener->host_count; i++) {
        if (in.listener->hosts[i]->socket == socket) in.last_owned = socket;
    }
    return socket == in.last_owned;
}

static ssize_t receive(int socket, struct msghdr *message) {
    if (in.next == in.count && !in.exhausted) read_batch(socket);
    if (in.next == in.count) {
        in.exhausted = false;
        errno = EAGAIN;
        return -1;
    }
    int at = in.next++;
    *(struct sockaddr_in *)message->msg_name = in.senders[at];
    size_t size = in.messages[at].msg_len;
    /* To ENet, 0 means that the socket is empty, and -1 ends the service. One byte is simply ignored. */
    if (size == 0 || size > message->msg_iov->iov_len || (in.messages[at].msg_hdr.msg_flags & MSG_TRUNC)) size = 1;
    memcpy(message->msg_iov->iov_base, in.space[at], size);
    return (ssize_t)size;
}

static ssize_t enqueue(int socket, const struct msghdr *message) {
    if (out.count == SEND_BATCH || out.filled + ENET_PROTOCOL_MAXIMUM_MTU > SEND_SPACE) flush();
    if (out.count == 0) out.socket = socket; /* The hosts share an address, so any socket can send the batch. */
    struct iovec datagram = {out.space + out.filled, 0};
    for (const struct iovec *part = message->msg_iov; part < message->msg_iov + message->msg_iovlen; part++) {
        memcpy(out.space + out.filled + datagram.iov_len, part->iov_base, part->iov_len);
        datagram.iov_len += part->iov_len;
    }
    out.filled += datagram.iov_len;
    const struct sockaddr_in to = *(const struct sockaddr_in *)message->msg_name;
    if (!pair_up(to, datagram)) {
        send_entry *next = &out.entries[out.count];
        *next = (send_entry){.to = to, .parts = {datagram}};
        out.messages[out.count++].msg_hdr = (struct msghdr){
            .msg_name = &next->to, .msg_namelen = sizeof next->to, .msg_iov = next->parts, .msg_iovlen = 1};
    }
    return (ssize_t)datagram.iov_len;
}

void plaza_batched_io_install(const plaza_listener *listener) {
    static const plaza_udp_driver driver = {owns, enqueue, receive, flush, .now_us = plaza_now_us};
    in.listener = listener;
    in.last_owned = listener->hosts[0]->socket;
    in.next = in.count = READ_BATCH;
    plaza_udp_driver_install(&driver);
}

void plaza_batched_io_uninstall(const plaza_listener *listener) {
    if (in.listener != listener) return;
    in.listener = NULL;
    plaza_udp_driver_install(NULL);
}
