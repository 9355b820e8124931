#include "loadtest/network/virtual_server.h"

#include "loadtest/network/network.h"

/* The 32-bit microseconds of a snapshot wrap ten seconds into every run. */
#define CLOCK_OFFSET_US ((INT64_C(1) << 32) - 10000000)

int64_t plaza_virtual_server_now_us(void) {
    return plaza_network_now_us() + CLOCK_OFFSET_US;
}

plaza_status plaza_virtual_server_start(plaza_virtual_server *server, const plaza_room_config *config, plaza_park *park,
                                        plaza_error *error) {
    *server = (plaza_virtual_server){.logger.level = PLAZA_LOG_INFO, .next_tick_us = plaza_network_now_us()};
    ENetAddress address;
    plaza_status status = plaza_resolve(PLAZA_VIRTUAL_ADDRESS, &address, error);
    if (status != PLAZA_OK) return status;
    status = plaza_gate_open(&server->gate, config, park, &server->logger, plaza_virtual_server_now_us, error);
    for (uint32_t i = 0; status == PLAZA_OK && i < server->gate.listener.host_count; i++) {
        if (enet_socket_bind(server->gate.listener.hosts[i]->socket, &address) == 0) continue;
        status = PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the virtual network has too few sockets for this server");
    }
    return status;
}

void plaza_virtual_server_stop(plaza_virtual_server *server) {
    plaza_gate_close(&server->gate);
}

void plaza_virtual_server_advance(plaza_virtual_server *server) {
    if (plaza_network_now_us() < server->next_tick_us) return;
    server->next_tick_us += PLAZA_TICK_US;
    plaza_gate_tick(&server->gate);
}
