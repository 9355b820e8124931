#ifndef PLAZA_APP_RUN_H
#define PLAZA_APP_RUN_H

#include "server/app/settings.h"
#include "server/fleet/catalog.h"
#include "server/net/address.h"

/* What the settings name, loaded and looked up. */
typedef struct plaza_setup {
    plaza_catalog catalog;
    plaza_keyring keyring;
    plaza_endpoint address, http_address, websocket_address;
    bool serves_http;
} plaza_setup;

/* Runs until SIGTERM or SIGINT. */
plaza_status plaza_serve(const plaza_settings *settings, plaza_setup *setup, plaza_error *error);

/* Loads and starts each park's rules in an empty room, which changes nothing. */
plaza_status plaza_try_rules(const plaza_settings *settings, plaza_setup *setup, plaza_error *error);

#endif
