/* The transport for native clients: ENet over UDP and IPv4. */
#ifndef PLAZA_ENET_H
#define PLAZA_ENET_H

#include <plaza/transport.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Starts to reach "HOST:PORT", or "HOST" on port 7777, and never blocks: a name is looked up on a thread of its own.
 * Hand the result to plaza_client_connect, which closes it in the end. `size` is sizeof *transport. */
PLAZA_API plaza_status plaza_enet_open(const char *address, plaza_transport *transport, uint32_t size,
                                       plaza_error *error);

#ifdef __cplusplus
}
#endif

#endif
