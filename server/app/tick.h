#ifndef PLAZA_APP_TICK_H
#define PLAZA_APP_TICK_H

#include "server/app/server.h"

/* Call it every PLAZA_TICK_US. */
void plaza_server_tick(plaza_server *server);

#endif
