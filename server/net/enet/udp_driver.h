/* The one place where something else takes over ENet's sockets and clock: batched system calls in the server, and the
 * virtual network in the load tool and the tests.
 *
 * A program that links this defines the few C library functions that ENet calls. Defining ENet's own, such as
 * enet_socket_send, would not work on a static ENet, nor on one that is linked with -Bsymbolic-functions as Ubuntu's
 * is. Calls that concern no socket of the driver's go on to the C library. */
#ifndef PLAZA_NET_ENET_UDP_DRIVER_H
#define PLAZA_NET_ENET_UDP_DRIVER_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

typedef struct plaza_udp_driver {
    bool (*owns)(int socket);
    ssize_t (*send)(int socket, const struct msghdr *message); /* As sendmsg and recvmsg. */
    ssize_t (*receive)(int socket, struct msghdr *message);    /* NULL leaves that to the kernel. */
    void (*flush)(void);                                       /* Sends the datagrams that `send` has queued. */
    int64_t (*now_us)(void); /* Replaces the wall clock, a step of which would time out every peer. */
    /* NULL in a driver that works on the kernel's own sockets. */
    int (*open)(void);
    int (*bind)(int socket, const struct sockaddr_in *address);
    void (*close)(int socket);
} plaza_udp_driver;

/* Installs a driver for the calling thread, or none with NULL. A driver has no context, because ENet passes none. */
void plaza_udp_driver_install(const plaza_udp_driver *driver);

/* Gives the calling thread a driver that another has installed, and leaves ENet's clock as it is. */
void plaza_udp_driver_share(const plaza_udp_driver *driver);

/* Datagrams that have been read from a socket already. */
typedef struct plaza_udp_feed {
    int socket;
    ssize_t (*receive)(void *context, struct msghdr *message);
    void *context;
} plaza_udp_feed;

/* The calling thread reads that socket from the feed, with or without a driver, until this is called with NULL. */
void plaza_udp_feed_install(const plaza_udp_feed *feed);

/* NULL if the calling thread has no driver. */
const plaza_udp_driver *plaza_udp_driver_get(void);

#endif
