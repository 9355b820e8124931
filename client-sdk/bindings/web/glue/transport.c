/* A plaza_transport over the functions of src/transport.js. */
#include <stdlib.h>
#include <string.h>

#include "client-sdk/bindings/web/glue/glue.h"
#include "sim/base/status.h"

#define IMPORT(name) __attribute__((import_module("transport"), import_name(name)))

IMPORT("receive") int32_t host_receive(uint32_t handle, plaza_web_link *link);
IMPORT("send") void host_send(uint32_t handle, int32_t reliable, const uint8_t *data, uint32_t size);
IMPORT("redial") void host_redial(uint32_t handle, const char *address, int32_t hang_up);
IMPORT("close") void host_close(uint32_t handle);

struct plaza_web_link {
    uint32_t handle;
    uint8_t *received;
    uint32_t size;
    char address[];
};

uint8_t *plaza_web_reserve(plaza_web_link *link, uint32_t size) {
    free(link->received);
    link->received = malloc(size ? size : 1);
    link->size = link->received ? size : 0;
    return link->received;
}

static int32_t receive(void *context, const uint8_t **data, uint32_t *size, plaza_error *error) {
    plaza_web_link *link = context;
    int32_t found = host_receive(link->handle, link);
    *data = link->received;
    *size = link->size;
    if (found == PLAZA_TRANSPORT_CLOSED) {
        plaza_error_set(error, PLAZA_ERR_NETWORK, "%.*s", (int)*size, *data ? (const char *)*data : "");
    }
    return found;
}

static void send(void *context, uint32_t channel, const uint8_t *data, uint32_t size) {
    host_send(((plaza_web_link *)context)->handle, channel == PLAZA_CHANNEL_RELIABLE, data, size);
}

/* A browser sends when it likes. */
static void flush(void *context) {
    (void)context;
}

static void redial(void *context, const char *address, uint32_t flags) {
    host_redial(((plaza_web_link *)context)->handle, address, (flags & PLAZA_REDIAL_HANG_UP) != 0);
}

static void hang_up(void *context) {
    plaza_web_link *link = context;
    host_close(link->handle);
    free(link->received);
    free(link);
}

plaza_status plaza_web_connect(plaza_client *client, uint32_t handle, const char *address, plaza_error *error) {
    size_t size = strlen(address) + 1;
    plaza_web_link *link = calloc(1, sizeof *link + size);
    if (!link) {
        host_close(handle);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    link->handle = handle;
    memcpy(link->address, address, size);
    const plaza_transport transport = {.size = sizeof transport,
                                       .context = link,
                                       .address = link->address,
                                       .receive = receive,
                                       .send = send,
                                       .flush = flush,
                                       .close = hang_up,
                                       .redial = redial};
    return plaza_client_connect(client, &transport, error);
}
