#include "loadtest/network/network.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <uv.h>

#include "loadtest/network/flight.h"
#include "sim/base/status.h"

enum {
    INBOX_BYTES = 4 << 20, /* A socket's buffer. What does not fit is dropped. */
    MAX_SERVER_SOCKETS = 256,
    READ_BATCH = 8,
};
#define FIRST_VIRTUAL_HOST 0x7F010000U /* 127.1.0.0. A virtual client's address is this plus its socket. */

typedef struct endpoint {
    ENetSocket number; /* Never reused, so that no datagram reaches a later socket by mistake. */
    plaza_link link;
    plaza_datagram *inbox, **inbox_end;
    size_t inbox_bytes;
    int descriptor; /* -1 if virtual. */
    bool exhausted; /* The last read emptied it, and ENet has yet to hear so. */
    uv_poll_t poll;
    ENetAddress address; /* Of a server's socket. Otherwise its port is 0. */
} endpoint;

static struct {
    bool is_virtual, outage;
    /* A delay must count from a real datagram's arrival, so then sockets are watched. Otherwise they are read on
     * demand, because on loopback the kernel charges the waking of a watcher to the sender: the server under
     * measurement. */
    bool watches;
    bool closing; /* A handle waits for the loop. */
    plaza_link link;
    plaza_random random;
    int64_t now_us;
    uint64_t bytes[PLAZA_DIRECTIONS];
    endpoint **endpoints;
    size_t endpoint_count, endpoint_capacity;
    ENetSocket servers[MAX_SERVER_SOCKETS];
    size_t server_count;
    plaza_flight flight;
    uv_loop_t loop;
} network;

static endpoint *endpoint_of(ENetSocket socket) {
    return socket >= 0 && (size_t)socket < network.endpoint_count ? network.endpoints[socket] : NULL;
}

/* ---- Carrying datagrams */

static void put_in_inbox(endpoint *to, plaza_datagram *datagram) {
    if (!to || to->inbox_bytes + datagram->size > INBOX_BYTES) {
        free(datagram);
        return;
    }
    datagram->next = NULL;
    *to->inbox_end = datagram;
    to->inbox_end = &datagram->next;
    to->inbox_bytes += datagram->size;
}

static struct sockaddr_in to_system(ENetAddress address) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(address.port), .sin_addr.s_addr = address.host};
}

static void deliver(plaza_datagram *datagram) {
    endpoint *client = endpoint_of(datagram->client);
    if (datagram->direction == PLAZA_DOWN) {
        put_in_inbox(client, datagram);
    } else if (network.is_virtual) {
        /* As with SO_REUSEPORT, a client always reaches the same one of the server's sockets. */
        endpoint *server =
            network.server_count ? endpoint_of(network.servers[(size_t)datagram->client % network.server_count]) : NULL;
        put_in_inbox(server && server->address.port == datagram->server.port ? server : NULL, datagram);
    } else {
        struct sockaddr_in to = to_system(datagram->server);
        if (client) sendto(client->descriptor, datagram->data, datagram->size, 0, (struct sockaddr *)&to, sizeof to);
        free(datagram);
    }
}

static size_t total_size(const ENetBuffer *buffers, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += buffers[i].dataLength;
    return size;
}

static void carry(endpoint *client, plaza_direction direction, ENetAddress server, const ENetBuffer *buffers,
                  size_t count) {
    size_t size = total_size(buffers, count);
    int64_t arrival_us;
    network.bytes[direction] += size + PLAZA_IP_HEADERS;
    if (!client || !plaza_link_carry(&client->link, direction, size, network.now_us, &network.random, &arrival_us)) {
        return;
    }
    plaza_datagram *datagram = network.outage ? NULL : malloc(sizeof *datagram + size);
    if (!datagram) return;
    *datagram =
        (plaza_datagram){.arrival_us = arrival_us, .direction = direction, .client = client->number, .server = server};
    for (size_t i = 0; i < count; i++) {
        memcpy(datagram->data + datagram->size, buffers[i].data, buffers[i].dataLength);
        datagram->size += buffers[i].dataLength;
    }
    if (arrival_us <= network.now_us) {
        deliver(datagram);
    } else if (!plaza_flight_push(&network.flight, datagram)) {
        free(datagram);
    }
}

static void read_descriptor(endpoint *client) {
    uint8_t space[READ_BATCH][ENET_PROTOCOL_MAXIMUM_MTU];
    struct sockaddr_in from[READ_BATCH];
    struct iovec vectors[READ_BATCH];
    struct mmsghdr messages[READ_BATCH];
    for (int i = 0; i < READ_BATCH; i++) {
        vectors[i] = (struct iovec){space[i], sizeof space[i]};
        messages[i].msg_hdr = (struct msghdr){
            .msg_name = &from[i], .msg_namelen = sizeof from[i], .msg_iov = &vectors[i], .msg_iovlen = 1};
    }
    int count = recvmmsg(client->descriptor, messages, READ_BATCH, 0, NULL);
    client->exhausted = count < READ_BATCH;
    for (int i = 0; i < count; i++) {
        ENetAddress server = {from[i].sin_addr.s_addr, ntohs(from[i].sin_port)};
        carry(client, PLAZA_DOWN, server, &(ENetBuffer){.data = space[i], .dataLength = messages[i].msg_len}, 1);
    }
}

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    read_descriptor(poll->data);
}

/* ---- What ENet calls. The program must export these, or ENet silently uses its own. */

#pragma GCC visibility push(default)

static bool open_descriptor(endpoint *opened) {
    opened->descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (opened->descriptor < 0) return false;
    uv_poll_init(&network.loop, &opened->poll, opened->descriptor);
    opened->poll.data = opened;
    if (network.watches) uv_poll_start(&opened->poll, UV_READABLE, on_readable);
    return true;
}

ENetSocket enet_socket_create(ENetSocketType type) {
    (void)type;
    if (network.endpoint_count == network.endpoint_capacity) {
        size_t capacity = network.endpoint_capacity * 2 + 64;
        endpoint **grown = realloc(network.endpoints, capacity * sizeof(void *));
        if (!grown) return ENET_SOCKET_NULL;
        network.endpoints = grown;
        network.endpoint_capacity = capacity;
    }
    endpoint *opened = malloc(sizeof *opened);
    if (!opened) return ENET_SOCKET_NULL;
    *opened = (endpoint){.number = (ENetSocket)network.endpoint_count,
                         .link = network.link,
                         .inbox_end = &opened->inbox,
                         .descriptor = -1};
    if (!network.is_virtual && !open_descriptor(opened)) {
        free(opened);
        return ENET_SOCKET_NULL;
    }
    network.endpoints[network.endpoint_count++] = opened;
    return opened->number;
}

static void on_closed(uv_handle_t *poll) {
    free(poll->data);
}

void enet_socket_destroy(ENetSocket socket) {
    endpoint *closing = endpoint_of(socket);
    if (!closing) return;
    network.endpoints[socket] = NULL;
    while (closing->inbox) {
        plaza_datagram *unread = closing->inbox;
        closing->inbox = unread->next;
        free(unread);
    }
    if (closing->address.port) network.server_count = 0;
    if (closing->descriptor < 0) {
        free(closing);
        return;
    }
    uv_close((uv_handle_t *)&closing->poll, on_closed);
    close(closing->descriptor);
    network.closing = true;
}

int enet_socket_bind(ENetSocket socket, const ENetAddress *address) {
    if (!network.is_virtual || network.server_count == MAX_SERVER_SOCKETS) {
        errno = EOPNOTSUPP;
        return -1;
    }
    endpoint_of(socket)->address = *address;
    network.servers[network.server_count++] = socket;
    return 0;
}

int enet_socket_get_address(ENetSocket socket, ENetAddress *address) {
    *address = endpoint_of(socket)->address;
    return 0;
}

int enet_socket_set_option(ENetSocket socket, ENetSocketOption option, int value) {
    (void)socket;
    (void)option;
    (void)value;
    return 0;
}

int enet_socket_send(ENetSocket socket, const ENetAddress *address, const ENetBuffer *buffers, size_t count) {
    endpoint *from = endpoint_of(socket);
    if (from->address.port) {
        carry(endpoint_of((ENetSocket)(ntohl(address->host) - FIRST_VIRTUAL_HOST)), PLAZA_DOWN, from->address, buffers,
              count);
    } else {
        carry(from, PLAZA_UP, *address, buffers, count);
    }
    return (int)total_size(buffers, count);
}

int enet_socket_receive(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers, size_t count) {
    (void)count;
    endpoint *reader = endpoint_of(socket);
    if (!reader->inbox && reader->descriptor >= 0 && !network.watches && !reader->exhausted) read_descriptor(reader);
    plaza_datagram *datagram = reader->inbox;
    reader->exhausted &= datagram != NULL;
    if (!datagram) return 0;
    reader->inbox = datagram->next;
    if (!reader->inbox) reader->inbox_end = &reader->inbox;
    reader->inbox_bytes -= datagram->size;

    ENetAddress client = {htonl(FIRST_VIRTUAL_HOST + (uint32_t)datagram->client), 1};
    *address = datagram->direction == PLAZA_DOWN ? datagram->server : client;
    int size = datagram->size <= buffers->dataLength ? (int)datagram->size : -1;
    if (size > 0) memcpy(buffers->data, datagram->data, datagram->size);
    free(datagram);
    return size;
}

enet_uint32 enet_time_get(void) {
    return (enet_uint32)(network.now_us / 1000 + 1); /* ENet takes 0 for "never". */
}

#pragma GCC visibility pop

/* ---- What the program calls */

plaza_status plaza_network_start(bool is_virtual, const plaza_link *link, uint64_t seed, plaza_error *error) {
    memset(&network, 0, sizeof network);
    network.is_virtual = is_virtual;
    network.watches = !is_virtual && (link->latency_us || link->jitter_us || link->bytes_per_s);
    network.link = *link;
    network.random.state = seed;
    int failure = uv_loop_init(&network.loop);
    if (failure) return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "cannot start an event loop: %s", uv_strerror(failure));

    ENetHost *probe = enet_host_create(NULL, 1, 1, 0, 0);
    if (probe) enet_host_destroy(probe);
    if (network.endpoint_count == 1) return PLAZA_OK;
    plaza_network_stop();
    return PLAZA_FAIL(error, PLAZA_ERR_NETWORK,
                      "ENet does not call this program's socket functions; it must be a shared library built without "
                      "-Bsymbolic");
}

void plaza_network_stop(void) {
    for (size_t i = 0; i < network.endpoint_count; i++) enet_socket_destroy((ENetSocket)i);
    uv_run(&network.loop, UV_RUN_DEFAULT);
    uv_loop_close(&network.loop);
    plaza_flight_release(&network.flight);
    free(network.endpoints);
    memset(&network, 0, sizeof network);
}

void plaza_network_advance(int64_t now_us) {
    network.now_us = now_us;
    if (network.watches || network.closing) uv_run(&network.loop, UV_RUN_NOWAIT);
    network.closing = false;
    for (plaza_datagram *datagram; (datagram = plaza_flight_pop(&network.flight, now_us));) deliver(datagram);
}

int64_t plaza_network_now_us(void) {
    return network.now_us;
}

plaza_link *plaza_network_newest_link(void) {
    return &network.endpoints[network.endpoint_count - 1]->link;
}

void plaza_network_set_outage(bool outage) {
    network.outage = outage;
}

uint64_t plaza_network_bytes(plaza_direction direction) {
    return network.bytes[direction];
}
