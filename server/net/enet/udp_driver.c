#include "server/net/enet/udp_driver.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include <enet/enet.h>

static _Thread_local const plaza_udp_driver *installed;
static _Thread_local const plaza_udp_feed *feeding;
static int64_t epoch_us; /* The wall clock less the driver's clock, at installation. */

void plaza_udp_driver_install(const plaza_udp_driver *driver) {
    installed = driver;
    if (!driver) return;
    epoch_us = (time(NULL) - driver->now_us() / 1000000) * 1000000;
    enet_time_set((enet_uint32)(driver->now_us() / 1000 + 1)); /* ENet takes 0 for "never". */
}

void plaza_udp_driver_share(const plaza_udp_driver *driver) {
    installed = driver;
}

void plaza_udp_feed_install(const plaza_udp_feed *feed) {
    feeding = feed;
}

const plaza_udp_driver *plaza_udp_driver_get(void) {
    return installed;
}

/* Declares `next` as the function of this name that the program would otherwise have called. */
#define FIND_NEXT(name)                                                                                                \
    static _Thread_local __typeof__(name) *next;                                                                       \
    if (!next) memcpy(&next, &(void *){dlsym(RTLD_NEXT, #name)}, sizeof next)

#pragma GCC visibility push(default)
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved names. */

/* Only ENet asks for exactly this type. Every other library adds SOCK_CLOEXEC. */
int socket(int domain, int type, int protocol) {
    if (installed && installed->open && domain == AF_INET && type == SOCK_DGRAM) return installed->open();
    FIND_NEXT(socket);
    return next(domain, type, protocol);
}

int close(int socket) {
    FIND_NEXT(close);
    if (!installed || !installed->close || !installed->owns(socket)) return next(socket);
    installed->close(socket);
    return 0;
}

ssize_t sendmsg(int socket, const struct msghdr *message, int flags) {
    if (installed && installed->owns(socket)) return installed->send(socket, message);
    FIND_NEXT(sendmsg);
    return next(socket, message, flags);
}

ssize_t recvmsg(int socket, struct msghdr *message, int flags) {
    if (feeding && feeding->socket == socket) return feeding->receive(feeding->context, message);
    if (installed && installed->receive && installed->owns(socket)) return installed->receive(socket, message);
    FIND_NEXT(recvmsg);
    return next(socket, message, flags);
}

/* Other libraries on the thread get this time too, so it starts from the wall clock. */
int gettimeofday(struct timeval *restrict time, void *restrict zone) {
    FIND_NEXT(gettimeofday);
    if (!installed) return next(time, zone);
    int64_t now_us = epoch_us + installed->now_us();
    *time = (struct timeval){now_us / 1000000, now_us % 1000000};
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
#pragma GCC visibility pop
