/* The transport for native clients: ENet over UDP and IPv4, encrypted and authenticated with Noise. */
#ifndef PLAZA_ENET_H
#define PLAZA_ENET_H

#include <plaza/transport.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For `server_keys`. Anyone on the way can then pose as the server, and read the ticket. */
#define PLAZA_ANY_SERVER "*"

/* Starts to reach "HOST:PORT", or "HOST" on port 7777, and never blocks: a name is looked up on a thread of its own.
 * Hand the result to plaza_client_connect, which closes it in the end. `size` is sizeof *transport.
 *
 * `server_keys` has up to eight public keys as plaza-server prints them, separated by commas. Nothing of the client's
 * is sent before the server has proved one of them. NULL trusts any server on this machine, and none elsewhere. */
PLAZA_API plaza_status plaza_enet_open(const char *address, const char *server_keys, plaza_transport *transport,
                                       uint32_t size, plaza_error *error);

#ifdef __cplusplus
}
#endif

#endif
