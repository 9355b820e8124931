#include "loadtest/network/network.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <arpa/inet.h>
#include <sodium.h>
#include <uv.h>

#include "loadtest/network/delay_queue.h"
#include "loadtest/network/lua_seed.h"
#include "server/net/enet/udp_driver.h"
#include "sim/base/status.h"
#include "sim/base/vec.h"

enum {
    INBOX_BYTES = 4 << 20, /* A socket's buffer. What does not fit is dropped. */
    MAX_SERVER_SOCKETS = 256,
    READ_BATCH = 8,
    SEND_BATCH = 16,
    LONGEST_DATAGRAM = 4096,
    /* ENet's socket handle is this plus an endpoint's number, so it is never a real descriptor. */
    FIRST_SOCKET = 1 << 30,
};

typedef struct endpoint {
    int number; /* Never reused, so that no datagram reaches a later socket by mistake. */
    plaza_link *link, own_link;
    plaza_datagram *inbox, **inbox_end;
    size_t inbox_bytes;
    int descriptor; /* -1 if virtual. */
    bool exhausted; /* The last read drained the socket, and ENet has yet to be told. */
    bool roams;
    uv_poll_t poll;
    plaza_udp_address address;   /* A server socket's address. For a client socket, the port is 0. */
    plaza_udp_address connected; /* The descriptor's peer, until the socket roams among a fleet's servers. */
} endpoint;

struct plaza_network {
    bool is_virtual, outage;
    /* Whether real sockets are polled. A simulated delay needs that, since it counts from a datagram's arrival.
     * Otherwise sockets are read on demand, because on loopback the kernel charges the waking of a poller to the
     * sender, which is the server under measurement. */
    bool watches;
    bool closing; /* A closing handle needs the loop to run. */
    plaza_link link, *shared_link;
    plaza_random random, key_random;
    uint32_t lua_seed;
    int64_t now_us;
    uint64_t bytes[PLAZA_DIRECTIONS];
    endpoint **endpoints;
    size_t endpoint_count, endpoint_capacity;
    int servers[MAX_SERVER_SOCKETS];
    size_t server_count;
    plaza_delay_queue queue;
    plaza_datagram *held[SEND_BATCH]; /* A batch that one real socket sends in one call. */
    unsigned held_count;
    uv_loop_t loop;
};

static plaza_network first_network;
static _Thread_local plaza_network *network = &first_network;

static endpoint *endpoint_of(int socket) {
    return socket >= 0 && (size_t)socket < network->endpoint_count ? network->endpoints[socket] : NULL;
}

/* A virtual client is 127.a.b.c:port, where the port and the low bits of `a` say which socket it is. */
enum { PORTS = 65535, OWN_ADDRESSES = 0x800000, SOCKET_SHIFT = 16, SOCKET_MASK = 0x7F };

static plaza_udp_address address_of(const endpoint *client) {
    uint32_t number = (uint32_t)client->number;
    uint32_t host = client->link->address ? client->link->address : OWN_ADDRESSES | number % PORTS;
    return (plaza_udp_address){htonl(0x7F000000U | number / PORTS << SOCKET_SHIFT | host),
                               (uint16_t)(1 + number % PORTS)};
}

static endpoint *client_at(plaza_udp_address address) {
    return endpoint_of((int)((ntohl(address.host) >> SOCKET_SHIFT & SOCKET_MASK) * PORTS + address.port - 1));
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

static struct sockaddr_in socket_address(plaza_udp_address address) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(address.port), .sin_addr.s_addr = address.host};
}

static plaza_udp_address udp_address(const struct sockaddr_in *address) {
    return (plaza_udp_address){address->sin_addr.s_addr, ntohs(address->sin_port)};
}

/* Disconnecting makes Linux release the port that it had chosen, so the socket is bound to that port again. */
static bool disconnect_descriptor(endpoint *client) {
    struct sockaddr_in own;
    client->roams = true;
    return getsockname(client->descriptor, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0 &&
           connect(client->descriptor, &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr)) == 0 &&
           bind(client->descriptor, (struct sockaddr *)&own, sizeof own) == 0;
}

/* A connected socket spares the kernel from looking up a route for each datagram, but hears only one server. */
static bool aim_descriptor(endpoint *client, plaza_udp_address server) {
    if (client->roams || (server.host == client->connected.host && server.port == client->connected.port)) return true;
    if (client->connected.port) return disconnect_descriptor(client);
    struct sockaddr_in to = socket_address(server);
    if (connect(client->descriptor, (struct sockaddr *)&to, sizeof to) != 0) return false;
    client->connected = server;
    return true;
}

void plaza_network_flush(void) {
    struct iovec vectors[SEND_BATCH];
    struct sockaddr_in addresses[SEND_BATCH];
    struct mmsghdr messages[SEND_BATCH];
    for (unsigned i = 0; i < network->held_count; i++) {
        vectors[i] = (struct iovec){network->held[i]->data, network->held[i]->size};
        messages[i].msg_hdr = (struct msghdr){.msg_iov = &vectors[i], .msg_iovlen = 1};
        if (!endpoint_of(network->held[i]->client)->roams) continue;
        addresses[i] = socket_address(network->held[i]->server);
        messages[i].msg_hdr.msg_name = &addresses[i];
        messages[i].msg_hdr.msg_namelen = sizeof addresses[i];
    }
    if (network->held_count) {
        sendmmsg(endpoint_of(network->held[0]->client)->descriptor, messages, network->held_count, 0);
    }
    while (network->held_count) free(network->held[--network->held_count]);
}

static void hold(plaza_datagram *datagram) {
    if (network->held_count == SEND_BATCH || (network->held_count && network->held[0]->client != datagram->client)) {
        plaza_network_flush();
    }
    network->held[network->held_count++] = datagram;
}

/* The server socket on this port, or NULL. As with SO_REUSEPORT, a client always reaches the same one of the sockets
 * that share a port. */
static endpoint *server_at(uint16_t port, size_t client_hash) {
    size_t count = 0;
    for (size_t i = 0; i < network->server_count; i++) count += endpoint_of(network->servers[i])->address.port == port;
    for (size_t i = 0, skipped = 0; count && i < network->server_count; i++) {
        endpoint *server = endpoint_of(network->servers[i]);
        if (server->address.port == port && skipped++ == client_hash % count) return server;
    }
    return NULL;
}

static void deliver(plaza_datagram *datagram) {
    endpoint *client = endpoint_of(datagram->client);
    if (datagram->direction == PLAZA_DOWN) {
        bool moved = client && network->is_virtual && address_of(client).host != datagram->client_address.host;
        put_in_inbox(moved ? NULL : client, datagram);
    } else if (network->is_virtual) {
        size_t mixed = datagram->client_address.port + (size_t)(client ? client->link->address : 0);
        put_in_inbox(server_at(datagram->server.port, mixed), datagram);
    } else if (client && aim_descriptor(client, datagram->server)) {
        hold(datagram);
    } else {
        free(datagram);
    }
}

static size_t total_size(const struct iovec *buffers, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += buffers[i].iov_len;
    return size;
}

static void launch(const plaza_datagram *envelope, const struct iovec *buffers, size_t count) {
    plaza_datagram *datagram = malloc(sizeof *datagram + total_size(buffers, count));
    if (!datagram) return;
    *datagram = *envelope;
    for (size_t i = 0; i < count; i++) {
        memcpy(datagram->data + datagram->size, buffers[i].iov_base, buffers[i].iov_len);
        datagram->size += buffers[i].iov_len;
    }
    if (datagram->arrival_us <= network->now_us) {
        deliver(datagram);
    } else if (!plaza_delay_queue_push(&network->queue, datagram)) {
        free(datagram);
    }
}

static void carry(endpoint *client, plaza_datagram envelope, const struct iovec *buffers, size_t count) {
    size_t size = total_size(buffers, count);
    if (!client) {
        network->bytes[envelope.direction] += size + PLAZA_IP_HEADERS;
        return;
    }
    plaza_link *link = client->link;
    envelope.client = client->number;
    int copies = link->duplication > 0 && plaza_random_range(&network->random, 0, 1) < link->duplication ? 2 : 1;
    uint64_t offered = network->bytes[envelope.direction] + size + PLAZA_IP_HEADERS;
    while (copies--) {
        if (plaza_network_carry(link, envelope.direction, size, network->now_us, &envelope.arrival_us)) {
            launch(&envelope, buffers, count);
        }
    }
    network->bytes[envelope.direction] = offered; /* A duplicate is the link's own doing. */
}

static void read_descriptor(endpoint *client) {
    uint8_t space[READ_BATCH][LONGEST_DATAGRAM];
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
        carry(client, (plaza_datagram){.direction = PLAZA_DOWN, .server = udp_address(&from[i])},
              &(struct iovec){space[i], messages[i].msg_len}, 1);
    }
}

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)events;
    read_descriptor(poll->data);
    /* libuv stops polling at an error, such as a port that was closed for a moment. The read has cleared the error. */
    if (status < 0) uv_poll_start(poll, UV_READABLE, on_readable);
}

/* ---- The UDP driver */

static bool open_descriptor(endpoint *opened) {
    opened->descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (opened->descriptor < 0) return false;
    uv_poll_init(&network->loop, &opened->poll, opened->descriptor);
    opened->poll.data = opened;
    if (network->watches) uv_poll_start(&opened->poll, UV_READABLE, on_readable);
    return true;
}

static int open_socket(void) {
    if (network->endpoint_count == network->endpoint_capacity) {
        size_t capacity = network->endpoint_capacity * 2 + 64;
        endpoint **grown = realloc(network->endpoints, capacity * sizeof(void *));
        if (!grown) return -1;
        network->endpoints = grown;
        network->endpoint_capacity = capacity;
    }
    endpoint *opened = malloc(sizeof *opened);
    if (!opened) return -1;
    *opened = (endpoint){.number = (int)network->endpoint_count,
                         .link = network->shared_link ? network->shared_link : &opened->own_link,
                         .own_link = network->link,
                         .inbox_end = &opened->inbox,
                         .descriptor = -1};
    if (!network->is_virtual && !open_descriptor(opened)) {
        free(opened);
        return -1;
    }
    network->endpoints[network->endpoint_count++] = opened;
    return FIRST_SOCKET + opened->number;
}

static void on_closed(uv_handle_t *poll) {
    free(poll->data);
}

static void unbind(int socket) {
    size_t kept = 0;
    for (size_t i = 0; i < network->server_count; i++) {
        if (network->servers[i] != socket) network->servers[kept++] = network->servers[i];
    }
    network->server_count = kept;
}

static void close_socket(int socket) {
    endpoint *closing = endpoint_of(socket - FIRST_SOCKET);
    if (!closing) return;
    plaza_network_flush();
    network->endpoints[closing->number] = NULL;
    while (closing->inbox) {
        plaza_datagram *unread = closing->inbox;
        closing->inbox = unread->next;
        free(unread);
    }
    if (closing->address.port) unbind(closing->number);
    if (closing->descriptor < 0) {
        free(closing);
        return;
    }
    uv_close((uv_handle_t *)&closing->poll, on_closed);
    close(closing->descriptor);
    network->closing = true;
}

static bool owns(int socket) {
    return socket >= FIRST_SOCKET && endpoint_of(socket - FIRST_SOCKET);
}

static int bind_socket(int socket, const struct sockaddr_in *address) {
    if (!network->is_virtual || network->server_count == MAX_SERVER_SOCKETS) {
        errno = network->is_virtual ? EMFILE : EOPNOTSUPP;
        return -1;
    }
    endpoint_of(socket - FIRST_SOCKET)->address = udp_address(address);
    network->servers[network->server_count++] = socket - FIRST_SOCKET;
    return 0;
}

static ssize_t send_datagram(int socket, const struct msghdr *message) {
    endpoint *from = endpoint_of(socket - FIRST_SOCKET);
    const plaza_udp_address to = udp_address(message->msg_name);
    if (from->address.port) {
        carry(client_at(to), (plaza_datagram){.direction = PLAZA_DOWN, .server = from->address, .client_address = to},
              message->msg_iov, message->msg_iovlen);
    } else {
        carry(from, (plaza_datagram){.direction = PLAZA_UP, .server = to, .client_address = address_of(from)},
              message->msg_iov, message->msg_iovlen);
    }
    return (ssize_t)total_size(message->msg_iov, message->msg_iovlen);
}

static ssize_t receive_datagram(int socket, struct msghdr *message) {
    endpoint *reader = endpoint_of(socket - FIRST_SOCKET);
    if (!reader->inbox && reader->descriptor >= 0 && !network->watches && !reader->exhausted) read_descriptor(reader);
    plaza_datagram *datagram = reader->inbox;
    reader->exhausted &= datagram != NULL;
    if (!datagram) {
        errno = EAGAIN;
        return -1;
    }
    reader->inbox = datagram->next;
    if (!reader->inbox) reader->inbox_end = &reader->inbox;
    reader->inbox_bytes -= datagram->size;
    *(struct sockaddr_in *)message->msg_name =
        socket_address(datagram->direction == PLAZA_DOWN ? datagram->server : datagram->client_address);
    size_t size = PLAZA_MIN(datagram->size, message->msg_iov->iov_len);
    message->msg_flags = size < datagram->size ? MSG_TRUNC : 0;
    memcpy(message->msg_iov->iov_base, datagram->data, size);
    free(datagram);
    return (ssize_t)size;
}

static const plaza_udp_driver driver = {
    owns,        send_datagram, receive_datagram, plaza_network_flush, plaza_network_now_us,
    open_socket, bind_socket,   close_socket};

/* ---- What libsodium calls */

static const char *name_generator(void) {
    return "seeded";
}

static uint32_t draw_number(void) {
    return (uint32_t)plaza_random_next(&network->key_random);
}

static void draw_bytes(void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) ((uint8_t *)bytes)[i] = (uint8_t)draw_number();
}

static randombytes_implementation seeded = {
    .implementation_name = name_generator, .random = draw_number, .buf = draw_bytes};

/* ---- What the program calls */

static plaza_status open_network(plaza_network *self, bool is_virtual, const plaza_link *link, uint64_t seed,
                                 plaza_error *error) {
    *self = (plaza_network){is_virtual, .link = *link, .random.state = seed, .key_random.state = ~seed,
                            .lua_seed = (uint32_t)seed};
    self->watches = !is_virtual && (link->latency_us || link->jitter_us || link->bytes_per_s);
    int failure = uv_loop_init(&self->loop);
    return failure ? PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "cannot start an event loop: %s", uv_strerror(failure))
                   : PLAZA_OK;
}

static void close_network(void) {
    for (size_t i = 0; i < network->endpoint_count; i++) close_socket(FIRST_SOCKET + (int)i);
    uv_run(&network->loop, UV_RUN_DEFAULT);
    uv_loop_close(&network->loop);
    plaza_delay_queue_release(&network->queue);
    free(network->endpoints);
    memset(network, 0, sizeof *network);
}

plaza_status plaza_network_start(bool is_virtual, const plaza_link *link, uint64_t seed, plaza_error *error) {
    plaza_status status = open_network(network, is_virtual, link, seed, error);
    if (status != PLAZA_OK) return status;
    if (sodium_init() >= 0 && is_virtual) randombytes_set_implementation(&seeded);
    if (is_virtual) plaza_lua_use_seed(&network->lua_seed);
    plaza_udp_driver_install(&driver);
    return PLAZA_OK;
}

void plaza_network_stop(void) {
    plaza_udp_driver_install(NULL);
    close_network();
    randombytes_set_implementation(&randombytes_sysrandom_implementation);
    plaza_lua_use_seed(NULL);
}

plaza_status plaza_network_add(plaza_network **out, plaza_error *error) {
    plaza_network *added = malloc(sizeof *added);
    plaza_status status = added ? open_network(added, false, &network->link, plaza_random_next(&network->random), error)
                                : PLAZA_OUT_OF_MEMORY(error);
    if (status != PLAZA_OK) free(added);
    *out = status == PLAZA_OK ? added : NULL;
    return status;
}

void plaza_network_remove(plaza_network *added) {
    plaza_network_select(added);
    close_network();
    plaza_network_select(NULL);
    free(added);
}

void plaza_network_select(plaza_network *added) {
    network = added ? added : &first_network;
    plaza_udp_driver_share(&driver);
}

void plaza_network_advance(int64_t now_us) {
    network->now_us = now_us;
    if (network->watches || network->closing) uv_run(&network->loop, UV_RUN_NOWAIT);
    network->closing = false;
    for (plaza_datagram *datagram; (datagram = plaza_delay_queue_pop(&network->queue, now_us));) deliver(datagram);
    plaza_network_flush();
}

int64_t plaza_network_now_us(void) {
    return network->now_us;
}

void plaza_network_use_link(plaza_link *link) {
    network->shared_link = link;
}

void plaza_network_set_outage(bool outage) {
    network->outage = outage;
}

uint64_t plaza_network_bytes(plaza_direction direction) {
    return network->bytes[direction];
}

plaza_link plaza_network_default_link(void) {
    return network->link;
}

bool plaza_network_carry(plaza_link *link, plaza_direction direction, size_t size, int64_t sent_us,
                         int64_t *arrival_us) {
    network->bytes[direction] += size + PLAZA_IP_HEADERS;
    return plaza_link_carry(link, direction, size, sent_us, &network->random, arrival_us) && !network->outage;
}
