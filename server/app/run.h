#ifndef PLAZA_APP_RUN_H
#define PLAZA_APP_RUN_H

#include "server/app/settings.h"
#include "server/fleet/catalog.h"
#include "server/net/enet/listener.h"
#include "server/net/websocket/config.h"

/* What the settings name, loaded and looked up. */
typedef struct plaza_setup {
    plaza_catalog catalog; /* Outside a fleet there is one. */
    plaza_keyring keyring;
    ENetAddress address, http_address;
    bool serves_http;
    plaza_endpoint websocket_address;
} plaza_setup;

/* Runs until SIGTERM or SIGINT. */
plaza_status plaza_serve(const plaza_settings *settings, const plaza_setup *setup, plaza_error *error);

#endif
