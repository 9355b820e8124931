/* A whole server on the virtual network. */
#ifndef PLAZA_NETWORK_VIRTUAL_SERVER_H
#define PLAZA_NETWORK_VIRTUAL_SERVER_H

#include "server/app/server.h"

#define PLAZA_VIRTUAL_ADDRESS "127.0.0.1:7777"

typedef struct plaza_virtual_server {
    plaza_settings settings;
    plaza_catalog catalog;
    bool borrows_park;
    plaza_server core;
    int64_t next_tick_us;
} plaza_virtual_server;

typedef struct plaza_virtual_setup {
    const plaza_settings *settings;
    plaza_park *park; /* Borrowed. With NULL, the settings name the parks. */
    const plaza_keyring *keyring;
    /* The server takes ownership of both drivers. Without `store`, accounts are kept in memory. */
    const plaza_store_driver *store, *stream;
} plaza_virtual_setup;

/* `server` must not move in memory. Call plaza_virtual_server_stop afterwards, even on failure. */
plaza_status plaza_virtual_server_start(plaza_virtual_server *server, const plaza_virtual_setup *setup,
                                        plaza_error *error);

/* The first half of plaza_virtual_server_start, at any HOST:PORT. The caller adds the stores to `core`, and starts
 * it. */
plaza_status plaza_virtual_server_listen(plaza_virtual_server *server, const plaza_virtual_setup *setup,
                                         const char *address, plaza_error *error);

/* Stops the server abruptly, as a crash would. */
void plaza_virtual_server_stop(plaza_virtual_server *server);

/* Ticks if the network's time calls for it, and returns whether it did. Missed ticks are not made up for. */
bool plaza_virtual_server_advance(plaza_virtual_server *server);

/* The server's clocks. The steady one differs from the network's, so that clients have something to synchronise. */
int64_t plaza_virtual_server_now_us(void);
int64_t plaza_virtual_server_unix_s(void);

#endif
