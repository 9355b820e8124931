#include "server/shell/batched_io.h"

#include <assert.h>
#include <errno.h>
#include <netinet/udp.h>
#include <string.h>

#include "protocol/enet/host.h"
#include "server/shell/ticker.h"
#include "sim/base/prefetch.h"

enum {
    READ_BATCH = 64,
    READ_STRIDE = ENET_PROTOCOL_MAXIMUM_MTU + PLAZA_CACHE_LINE, /* Or the starts would compete for one cache set. */
    SEND_BATCH = 256,
    SEND_SPACE = 128 * 1024,
};
static_assert(PLAZA_ENET_BATCH % READ_BATCH == 0, "ENet must stop reading only where a batch ends");

static struct {
    const plaza_listener *listener;
    bool used;
    bool exhausted; /* The last batch was short, so the socket is empty. */
    int next, count;
    struct mmsghdr messages[READ_BATCH];
    struct iovec vectors[READ_BATCH];
    struct sockaddr_in senders[READ_BATCH];
    uint8_t space[READ_BATCH][READ_STRIDE];
} in;

/* One datagram, or two for the same peer. The kernel takes a pair through its stack as one, and cuts it up last. */
typedef struct parcel {
    struct sockaddr_in to;
    struct iovec parts[2];
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(uint16_t))];
} parcel;

static struct {
    bool cannot_segment;
    ENetSocket socket;
    unsigned count;
    size_t filled;
    struct mmsghdr messages[SEND_BATCH];
    parcel parcels[SEND_BATCH];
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
    for (int i = 0; i < (in.used ? in.count : READ_BATCH); i++) {
        in.vectors[i] = (struct iovec){in.space[i], ENET_PROTOCOL_MAXIMUM_MTU};
        in.messages[i].msg_hdr = (struct msghdr){
            .msg_name = &in.senders[i], .msg_namelen = sizeof *in.senders, .msg_iov = &in.vectors[i], .msg_iovlen = 1};
    }
    int count = recvmmsg(socket, in.messages, READ_BATCH, MSG_DONTWAIT, NULL);
    in.used = true;
    in.next = 0;
    in.count = count > 0 ? count : 0;
    in.exhausted = in.count < READ_BATCH;
    for (uint32_t i = 0; in.listener && i < in.listener->host_count; i++) {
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

/* Puts the datagram behind the last one, if that is for the same peer, single and no shorter. */
static bool pair_up(struct sockaddr_in to, struct iovec datagram) {
    if (out.cannot_segment || out.count == 0) return false;
    parcel *first = &out.parcels[out.count - 1];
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

void plaza_batched_io_serve(plaza_gate *gate) {
    in.listener = &gate->listener;
    gate->send_held = flush;
}

bool plaza_batched_io_is_used(void) {
    return in.used;
}

#pragma GCC visibility push(default)

int enet_socket_receive(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers, size_t count) {
    (void)count;
    if (in.next == in.count && !in.exhausted) read_batch(socket);
    if (in.next == in.count) {
        in.exhausted = false;
        return 0;
    }
    int at = in.next++;
    *address = (ENetAddress){in.senders[at].sin_addr.s_addr, ntohs(in.senders[at].sin_port)};
    size_t size = in.messages[at].msg_len;
    /* To ENet, 0 means that the socket is empty, and -1 ends the service. One byte is simply ignored. */
    if (size == 0 || size > buffers->dataLength || (in.messages[at].msg_hdr.msg_flags & MSG_TRUNC)) size = 1;
    memcpy(buffers->data, in.space[at], size);
    return (int)size;
}

int enet_socket_send(ENetSocket socket, const ENetAddress *address, const ENetBuffer *buffers, size_t count) {
    if (out.count == SEND_BATCH || out.filled + ENET_PROTOCOL_MAXIMUM_MTU > SEND_SPACE) flush();
    if (out.count == 0) out.socket = socket; /* All the hosts have one address, so any of them can send a batch. */
    struct iovec datagram = {out.space + out.filled, 0};
    for (size_t i = 0; i < count; i++) {
        memcpy(out.space + out.filled + datagram.iov_len, buffers[i].data, buffers[i].dataLength);
        datagram.iov_len += buffers[i].dataLength;
    }
    out.filled += datagram.iov_len;

    struct sockaddr_in to = {.sin_family = AF_INET, .sin_port = htons(address->port), .sin_addr.s_addr = address->host};
    if (!pair_up(to, datagram)) {
        parcel *next = &out.parcels[out.count];
        *next = (parcel){.to = to, .parts = {datagram}};
        out.messages[out.count++].msg_hdr = (struct msghdr){
            .msg_name = &next->to, .msg_namelen = sizeof next->to, .msg_iov = next->parts, .msg_iovlen = 1};
    }
    return (int)datagram.iov_len;
}

/* ENet's own reads the wall clock, and a step of that would time out every peer. */
enet_uint32 enet_time_get(void) {
    return (enet_uint32)(plaza_now_us() / 1000);
}

#pragma GCC visibility pop
