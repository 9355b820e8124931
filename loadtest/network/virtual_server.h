/* The server's own room and gate, on the virtual network. */
#ifndef PLAZA_VIRTUAL_SERVER_H
#define PLAZA_VIRTUAL_SERVER_H

#include "server/shell/gate.h"

#define PLAZA_VIRTUAL_ADDRESS "127.0.0.1:7777"

typedef struct plaza_virtual_server {
    plaza_logger logger;
    plaza_gate gate;
    int64_t next_tick_us;
} plaza_virtual_server;

/* The server must stay where it is. Whatever this returns, plaza_virtual_server_stop must follow. */
plaza_status plaza_virtual_server_start(plaza_virtual_server *server, const plaza_room_config *config, plaza_park *park,
                                        plaza_error *error);
void plaza_virtual_server_stop(plaza_virtual_server *server);

/* Ticks if the network's time calls for it. */
void plaza_virtual_server_advance(plaza_virtual_server *server);

/* The server's clock. It differs from the network's, so that clients have something to synchronise. */
int64_t plaza_virtual_server_now_us(void);

#endif
