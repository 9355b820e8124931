#include "server/net/enet/listener.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "protocol/address.h"
#include "server/net/enet/udp_driver.h"
#include "sim/base/alloc.h"

plaza_status plaza_resolve(const char *text, ENetAddress *address, plaza_error *error) {
    plaza_address parsed;
    plaza_status status = plaza_address_parse(text, &parsed, error);
    if (status != PLAZA_OK) return status;
    address->port = parsed.port;
    if (enet_address_set_host(address, parsed.host) == 0) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "no IPv4 address was found for \"%s\"", parsed.host);
}

plaza_address_text plaza_describe_address(const ENetAddress *address) {
    plaza_address_text result;
    const uint8_t *bytes = (const uint8_t *)&address->host;
    snprintf(result.text, sizeof result.text, "%u.%u.%u.%u:%u", bytes[0], bytes[1], bytes[2], bytes[3], address->port);
    return result;
}

plaza_status plaza_listener_create(plaza_listener *listener, uint32_t peers, plaza_error *error) {
    uint32_t count = (peers + PLAZA_PEERS_PER_HOST - 1) / PLAZA_PEERS_PER_HOST;
    *listener = (plaza_listener){.hosts = plaza_alloc(NULL, count, sizeof(void *))};
    if (!listener->hosts) return PLAZA_OUT_OF_MEMORY(error);
    while (listener->host_count < count) {
        ENetHost *host = enet_host_create(NULL, (peers + count - 1) / count, PLAZA_CHANNELS, 0, 0);
        if (!host) return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "cannot open a UDP socket: %s", strerror(errno));
        listener->hosts[listener->host_count++] = host;
    }
    return PLAZA_OK;
}

plaza_status plaza_cannot_listen(const ENetAddress *address, int cause, plaza_error *error) {
    plaza_status status = cause == EADDRINUSE ? PLAZA_ERR_ADDRESS_IN_USE : PLAZA_ERR_NETWORK;
    plaza_error_set(error, status, "cannot listen on %s: %s", plaza_describe_address(address).text, strerror(cause));
    if (error) error->cause = cause;
    return status;
}

static int share_port(const ENetHost *host) {
    return setsockopt(host->socket, SOL_SOCKET, SO_REUSEPORT, &(int){1}, sizeof(int));
}

/* The first socket binds before it agrees to share. Otherwise a second server could join a running one on its port,
 * without any error, and take half of its clients. */
static int bind_host(plaza_listener *listener, ENetHost *host) {
    const plaza_udp_driver *driver = plaza_udp_driver_get();
    const struct sockaddr_in address = {AF_INET, htons(listener->address.port), {listener->address.host}, {0}};
    if (driver && driver->bind) return driver->bind(host->socket, &address);
    if (host != listener->hosts[0]) return share_port(host) || enet_socket_bind(host->socket, &listener->address);
    return enet_socket_bind(host->socket, &listener->address) ||
           enet_socket_get_address(host->socket, &listener->address) || share_port(host);
}

plaza_status plaza_listener_bind(plaza_listener *listener, ENetAddress address, plaza_error *error) {
    listener->address = address;
    for (uint32_t i = 0; i < listener->host_count; i++) {
        ENetHost *host = listener->hosts[i];
        if (bind_host(listener, host)) return plaza_cannot_listen(&address, errno, error);
        enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, PLAZA_SOCKET_BUFFER);
        enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, PLAZA_SOCKET_BUFFER);
    }
    getsockopt(listener->hosts[0]->socket, SOL_SOCKET, SO_RCVBUF, &listener->granted_buffer, &(socklen_t){sizeof(int)});
    listener->granted_buffer /= 2; /* Linux reports twice the size, to count its own overhead. */
    return PLAZA_OK;
}

void plaza_listener_close(plaza_listener *listener) {
    for (uint32_t i = 0; i < listener->host_count; i++) enet_host_destroy(listener->hosts[i]);
    plaza_free(NULL, listener->hosts);
    *listener = (plaza_listener){0};
}
