/* A plaza_transport over the functions of src/transport.js. */
#include <stdlib.h>
#include <string.h>

#include "client-sdk/bindings/web/glue/glue.h"
#include "sim/base/status.h"

#define IMPORT(name) __attribute__((import_module("transport"), import_name(name)))

IMPORT("receive") int32_t host_receive(uint32_t handle, plaza_web_connection *connection);
IMPORT("send") void host_send(uint32_t handle, int32_t reliable, const uint8_t *data, uint32_t size);
IMPORT("redial") void host_redial(uint32_t handle, const char *address, int32_t hang_up);
IMPORT("close") void host_close(uint32_t handle);

struct plaza_web_connection {
    uint32_t handle;
    uint8_t *received;
    uint32_t size;
    char address[];
};

uint8_t *plaza_web_reserve(plaza_web_connection *connection, uint32_t size) {
    free(connection->received);
    connection->received = malloc(size ? size : 1);
    connection->size = connection->received ? size : 0;
    return connection->received;
}

static int32_t receive(void *context, const uint8_t **data, uint32_t *size, plaza_error *error) {
    plaza_web_connection *connection = context;
    int32_t found = host_receive(connection->handle, connection);
    *data = connection->received;
    *size = connection->size;
    if (found == PLAZA_TRANSPORT_CLOSED) {
        plaza_error_set(error, PLAZA_ERR_NETWORK, "%.*s", (int)*size, *data ? (const char *)*data : "");
    }
    return found;
}

static void send(void *context, uint32_t channel, const uint8_t *data, uint32_t size) {
    host_send(((plaza_web_connection *)context)->handle, channel == PLAZA_CHANNEL_RELIABLE, data, size);
}

/* A browser sends when it likes. */
static void flush(void *context) {
    (void)context;
}

static void redial(void *context, const char *address, uint32_t flags) {
    host_redial(((plaza_web_connection *)context)->handle, address, (flags & PLAZA_REDIAL_HANG_UP) != 0);
}

static void hang_up(void *context) {
    plaza_web_connection *connection = context;
    host_close(connection->handle);
    free(connection->received);
    free(connection);
}

plaza_status plaza_web_connect(plaza_client *client, uint32_t handle, const char *address, plaza_error *error) {
    size_t size = strlen(address) + 1;
    plaza_web_connection *connection = calloc(1, sizeof *connection + size);
    if (!connection) {
        host_close(handle);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    connection->handle = handle;
    memcpy(connection->address, address, size);
    const plaza_transport transport = {.size = sizeof transport,
                                       .context = connection,
                                       .address = connection->address,
                                       .receive = receive,
                                       .send = send,
                                       .flush = flush,
                                       .close = hang_up,
                                       .redial = redial};
    return plaza_client_connect(client, &transport, error);
}
