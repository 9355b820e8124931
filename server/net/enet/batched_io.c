#include "server/net/enet/batched_io.h"

#include <errno.h>
#include <netinet/udp.h>
#include <stdlib.h>
#include <string.h>

#include "server/base/ticker.h"
#include "server/net/enet/udp_driver.h"

enum { SEND_BATCH = 256, SEND_SPACE = 128 * 1024 };

/* One datagram, or two for the same peer. The kernel passes a pair through its stack whole, and segments it last. */
typedef struct send_entry {
    struct sockaddr_in to;
    struct iovec parts[2];
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(uint16_t))];
} send_entry;

struct plaza_send_batch {
    bool cannot_segment;
    ENetSocket socket;
    unsigned count;
    size_t filled;
    uint64_t committed_bytes;
    struct mmsghdr messages[SEND_BATCH];
    send_entry entries[SEND_BATCH];
    uint8_t space[SEND_SPACE];
};

/* Not every network device can segment. Any other failure is one peer's loss, which UDP allows. */
static void recover(plaza_send_batch *batch, struct msghdr *failed, int cause) {
    if (failed->msg_iovlen == 1 || cause == EAGAIN) return;
    batch->cannot_segment |= cause == EIO || cause == EINVAL || cause == ENOPROTOOPT;
    for (size_t i = 0; i < 2; i++) {
        sendto(batch->socket, failed->msg_iov[i].iov_base, failed->msg_iov[i].iov_len, 0, failed->msg_name,
               failed->msg_namelen);
    }
}

void plaza_batched_io_flush(plaza_send_batch *batches, uint32_t worker) {
    plaza_send_batch *batch = &batches[worker];
    for (unsigned done = 0; done < batch->count;) {
        int sent = sendmmsg(batch->socket, &batch->messages[done], batch->count - done, 0);
        if (sent <= 0) recover(batch, &batch->messages[done].msg_hdr, errno);
        done += sent > 0 ? (unsigned)sent : 1;
    }
    batch->count = 0;
    batch->filled = 0;
}

/* Appends the datagram to the last entry, if that entry is for the same peer, unpaired and no shorter. */
static bool pair_up(plaza_send_batch *batch, struct sockaddr_in to, struct iovec datagram) {
    if (batch->cannot_segment || batch->count == 0) return false;
    send_entry *first = &batch->entries[batch->count - 1];
    struct msghdr *message = &batch->messages[batch->count - 1].msg_hdr;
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

static void add_datagram(plaza_send_batch *batch, struct sockaddr_in to, size_t size) {
    const struct iovec datagram = {batch->space + batch->filled, size};
    batch->filled += size;
    if (pair_up(batch, to, datagram)) return;
    send_entry *next = &batch->entries[batch->count];
    *next = (send_entry){.to = to, .parts = {datagram}};
    batch->messages[batch->count++].msg_hdr =
        (struct msghdr){.msg_name = &next->to, .msg_namelen = sizeof next->to, .msg_iov = next->parts, .msg_iovlen = 1};
}

uint8_t *plaza_batched_io_reserve(plaza_send_batch *batches, uint32_t worker) {
    plaza_send_batch *batch = &batches[worker];
    if (batch->count == SEND_BATCH || batch->filled + ENET_PROTOCOL_MAXIMUM_MTU > SEND_SPACE) {
        plaza_batched_io_flush(batches, worker);
    }
    return batch->space + batch->filled;
}

void plaza_batched_io_commit(plaza_send_batch *batches, uint32_t worker, const ENetAddress *to, size_t size) {
    add_datagram(&batches[worker], (struct sockaddr_in){AF_INET, htons(to->port), .sin_addr = {to->host}}, size);
    batches[worker].committed_bytes += size;
}

uint64_t plaza_batched_io_take_bytes(plaza_send_batch *batches, uint32_t worker) {
    uint64_t bytes = batches[worker].committed_bytes;
    batches[worker].committed_bytes = 0;
    return bytes;
}

/* ---- The driver */

static _Thread_local struct {
    const plaza_listener *listener;
    plaza_send_batch *batches;
} driven;

static bool owns(int socket) {
    for (uint32_t i = 0; i < driven.listener->host_count; i++) {
        if (driven.listener->hosts[i]->socket == socket) return true;
    }
    return false;
}

static ssize_t enqueue(int socket, const struct msghdr *message) {
    (void)socket;
    uint8_t *datagram = plaza_batched_io_reserve(driven.batches, 0);
    size_t size = 0;
    for (const struct iovec *part = message->msg_iov; part < message->msg_iov + message->msg_iovlen; part++) {
        memcpy(datagram + size, part->iov_base, part->iov_len);
        size += part->iov_len;
    }
    add_datagram(driven.batches, *(const struct sockaddr_in *)message->msg_name, size);
    return (ssize_t)size;
}

static void flush(void) {
    plaza_batched_io_flush(driven.batches, 0);
}

plaza_send_batch *plaza_batched_io_install(const plaza_listener *listener, uint32_t workers) {
    static const plaza_udp_driver driver = {owns, enqueue, .flush = flush, .now_us = plaza_now_us};
    plaza_send_batch *batches = calloc(workers, sizeof *batches);
    if (!batches) return NULL;
    /* The hosts share an address, so any socket can send to any peer. */
    for (uint32_t i = 0; i < workers; i++) batches[i].socket = listener->hosts[i % listener->host_count]->socket;
    driven.listener = listener;
    driven.batches = batches;
    plaza_udp_driver_install(&driver);
    return batches;
}

void plaza_batched_io_uninstall(plaza_send_batch *batches) {
    if (batches) plaza_udp_driver_install(NULL);
    free(batches);
}
