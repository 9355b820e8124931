#include "loadtest/network/virtual_server.h"

#include <string.h>

#include "loadtest/network/network.h"
#include "server/app/server.h"
#include "server/net/enet/transport.h"

/* The 32-bit microseconds of a snapshot wrap ten seconds into every run. */
#define CLOCK_OFFSET_US ((INT64_C(1) << 32) - 10000000)

#define START_UNIX_S INT64_C(1800000000)

int64_t plaza_virtual_server_now_us(void) {
    return plaza_network_now_us() + CLOCK_OFFSET_US;
}

int64_t plaza_virtual_server_unix_s(void) {
    return START_UNIX_S + plaza_network_now_us() / 1000000;
}

static plaza_status fill_catalog(plaza_virtual_server *server, plaza_park *park, plaza_error *error) {
    plaza_settings *settings = &server->settings;
    if (!park) return plaza_catalog_load(&server->catalog, settings->park, settings->rules, settings->parks, error);
    server->borrows_park = true;
    server->catalog = (plaza_catalog){1, {{.path = settings->park, .rules = settings->rules}}};
    return plaza_level_init(&server->catalog.list->level, park, error);
}

plaza_status plaza_virtual_server_listen(plaza_virtual_server *server, const plaza_virtual_setup *setup,
                                         const char *address, plaza_error *error) {
    *server = (plaza_virtual_server){*setup->settings, .next_tick_us = plaza_network_now_us()};
    server->settings.threads = PLAZA_MAX(server->settings.threads, 1); /* Only on request, as the result is the same. */
    plaza_server *core = &server->core;
    const plaza_runtime runtime = {plaza_virtual_server_now_us, plaza_virtual_server_unix_s,
                                   .logger = plaza_settings_logger(setup->settings),
                                   .epoch_us = START_UNIX_S * 1000000 - CLOCK_OFFSET_US};
    plaza_endpoint endpoint;
    plaza_status status = plaza_resolve(address, &endpoint, error);
    if (status == PLAZA_OK) status = fill_catalog(server, setup->park, error);
    if (status == PLAZA_OK) {
        status = plaza_server_open(core, &server->settings, &server->catalog, setup->keyring, runtime, error);
    }
    if (status != PLAZA_OK) return status;
    return plaza_enet_transport_open(&core->net, endpoint, core->context.authenticator.keyring.server_keys, error);
}

plaza_status plaza_virtual_server_start(plaza_virtual_server *server, const plaza_virtual_setup *setup,
                                        plaza_error *error) {
    plaza_stores *stores = &server->core.stores;
    plaza_status status = plaza_virtual_server_listen(server, setup, PLAZA_VIRTUAL_ADDRESS, error);
    if (status != PLAZA_OK) return status;
    status = setup->store ? plaza_store_create(setup->store, false, &stores->store, error)
                          : plaza_open_scratch_store(plaza_virtual_server_unix_s, &stores->store, error);
    if (status == PLAZA_OK && setup->stream) status = plaza_store_create(setup->stream, false, &stores->stream, error);
    return status == PLAZA_OK ? plaza_server_start(&server->core, error) : status;
}

void plaza_virtual_server_stop(plaza_virtual_server *server) {
    plaza_server_close(&server->core);
    if (server->borrows_park) {
        plaza_level_release(&server->catalog.list->level);
    } else {
        plaza_catalog_release(&server->catalog);
    }
    memset(server, 0, sizeof *server);
}

bool plaza_virtual_server_advance(plaza_virtual_server *server) {
    int64_t late_us = plaza_network_now_us() - server->next_tick_us;
    if (late_us < 0 || !server->core.fleet.rooms) return false;
    server->next_tick_us += (late_us / PLAZA_TICK_US + 1) * PLAZA_TICK_US;
    plaza_server_tick(&server->core);
    return true;
}
