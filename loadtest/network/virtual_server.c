#include "loadtest/network/virtual_server.h"

#include "loadtest/network/network.h"
#include "server/app/stores.h"

/* The 32-bit microseconds of a snapshot wrap ten seconds into every run. */
#define CLOCK_OFFSET_US ((INT64_C(1) << 32) - 10000000)

int64_t plaza_virtual_server_now_us(void) {
    return plaza_network_now_us() + CLOCK_OFFSET_US;
}

int64_t plaza_virtual_server_unix_s(void) {
    return 1800000000 + plaza_network_now_us() / 1000000;
}

static plaza_status start_service(plaza_service *service, const plaza_virtual_setup *setup, plaza_error *error) {
    plaza_service_config config = {PLAZA_OVERLOAD_PERCENT, .script = PLAZA_SCRIPT_DEFAULTS, .rules = setup->rules};
    plaza_status status = setup->store ? plaza_store_create(setup->store, false, &config.store, error)
                                       : plaza_open_scratch_store(plaza_virtual_server_unix_s, &config.store, error);
    if (status == PLAZA_OK && setup->stream) status = plaza_store_create(setup->stream, false, &config.stream, error);
    service->config = config;
    return status == PLAZA_OK ? plaza_service_start(service, &config, error) : status;
}

plaza_status plaza_virtual_server_listen(plaza_virtual_server *server, const plaza_virtual_setup *setup,
                                         const char *where, plaza_error *error) {
    *server = (plaza_virtual_server){.logger.level = PLAZA_LOG_INFO, .next_tick_us = plaza_network_now_us()};
    const plaza_gate_config whole = {.room = setup->room,
                                     .park = setup->park,
                                     .keyring = setup->keyring,
                                     .audience = setup->audience,
                                     .admits_guests = setup->allows_guests || setup->keyring->ticket_key_count == 0,
                                     .handshakes_per_tick = PLAZA_HANDSHAKES_PER_TICK,
                                     .logger = &server->logger,
                                     .steady_us = plaza_virtual_server_now_us,
                                     .unix_s = plaza_virtual_server_unix_s};
    plaza_gate *gate = &server->service.gate;
    ENetAddress address;
    plaza_status status = plaza_resolve(where, &address, error);
    if (status == PLAZA_OK) status = plaza_gate_open(gate, &whole, error);
    return status == PLAZA_OK ? plaza_listener_bind(&gate->listener, address, error) : status;
}

plaza_status plaza_virtual_server_start(plaza_virtual_server *server, const plaza_virtual_setup *setup,
                                        plaza_error *error) {
    plaza_status status = plaza_virtual_server_listen(server, setup, PLAZA_VIRTUAL_ADDRESS, error);
    return status == PLAZA_OK ? start_service(&server->service, setup, error) : status;
}

void plaza_virtual_server_stop(plaza_virtual_server *server) {
    plaza_service_close(&server->service);
}

bool plaza_virtual_server_advance(plaza_virtual_server *server) {
    int64_t late_us = plaza_network_now_us() - server->next_tick_us;
    if (late_us < 0 || !server->service.gate.room) return false;
    server->next_tick_us += (late_us / PLAZA_TICK_US + 1) * PLAZA_TICK_US;
    plaza_service_tick(&server->service);
    return true;
}
