/* The server's own room and gate, on the virtual network. */
#ifndef PLAZA_VIRTUAL_SERVER_H
#define PLAZA_VIRTUAL_SERVER_H

#include "server/app/server.h"

#define PLAZA_VIRTUAL_ADDRESS "127.0.0.1:7777"

typedef struct plaza_virtual_server {
    plaza_logger logger;
    plaza_service service;
    int64_t next_tick_us;
} plaza_virtual_server;

typedef struct plaza_virtual_setup {
    plaza_room_config room;
    plaza_park *park;
    const plaza_keyring *keyring;
    const char *audience;
    const char *rules;                        /* A path, or NULL. */
    const plaza_store_driver *store, *stream; /* They are taken over. Without the first, accounts are kept in memory. */
    bool allows_guests;                       /* Even though the keyring has ticket keys. */
} plaza_virtual_setup;

/* It admits guests unless the keyring has ticket keys. It must stay where it is. Whatever this returns,
 * plaza_virtual_server_stop must follow. */
plaza_status plaza_virtual_server_start(plaza_virtual_server *server, const plaza_virtual_setup *setup,
                                        plaza_error *error);

/* The first half of that, at any HOST:PORT. It opens the gate, and the caller starts the service. */
plaza_status plaza_virtual_server_listen(plaza_virtual_server *server, const plaza_virtual_setup *setup,
                                         const char *where, plaza_error *error);

/* As a crash would. */
void plaza_virtual_server_stop(plaza_virtual_server *server);

/* Ticks if the network's time calls for it, and returns whether it did. Missed ticks are not made up for. */
bool plaza_virtual_server_advance(plaza_virtual_server *server);

/* The server's clocks. The steady one differs from the network's, so that clients have something to synchronise. */
int64_t plaza_virtual_server_now_us(void);
int64_t plaza_virtual_server_unix_s(void);

#endif
