#include "server/net/enet/listener.h"

#include <errno.h>
#include <string.h>

#include "server/net/enet/udp_driver.h"
#include "sim/base/alloc.h"

static int share_port(const ENetHost *host) {
    return setsockopt(host->socket, SOL_SOCKET, SO_REUSEPORT, &(int){1}, sizeof(int));
}

/* The first socket binds before it agrees to share. Otherwise a second server could join a running one on its port,
 * without any error, and take half of its clients. */
static int bind_host(plaza_listener *listener, const ENetHost *host) {
    const plaza_udp_driver *driver = plaza_udp_driver_get();
    struct sockaddr *address = &listener->address.any;
    socklen_t size = sizeof listener->address.v4;
    if (driver && driver->bind) return driver->bind(host->socket, &listener->address.v4);
    if (host != listener->hosts[0]) return share_port(host) || bind(host->socket, address, size);
    return bind(host->socket, address, size) || getsockname(host->socket, address, &size) || share_port(host);
}

plaza_status plaza_listener_open(plaza_listener *listener, plaza_endpoint address, uint32_t peers, plaza_error *error) {
    uint32_t count = (peers + PLAZA_PEERS_PER_HOST - 1) / PLAZA_PEERS_PER_HOST;
    *listener = (plaza_listener){.hosts = plaza_alloc(NULL, count, sizeof(void *)), .address = address};
    if (!listener->hosts) return PLAZA_OUT_OF_MEMORY(error);
    while (listener->host_count < count) {
        ENetHost *host = enet_host_create(NULL, (peers + count - 1) / count, PLAZA_CHANNELS, 0, 0);
        if (!host) return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "cannot open a UDP socket: %s", strerror(errno));
        listener->hosts[listener->host_count++] = host;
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
