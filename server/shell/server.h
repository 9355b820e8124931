#ifndef PLAZA_SERVER_H
#define PLAZA_SERVER_H

#include "server/shell/listener.h"
#include "server/shell/settings.h"

/* Serves the park on a libuv loop, and returns after SIGTERM or SIGINT once the clients have been told. */
plaza_status plaza_serve(const plaza_settings *settings, plaza_park *park, ENetAddress address, plaza_error *error);

#endif
