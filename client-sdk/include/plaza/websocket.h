/* A transport for networks that block UDP or have only IPv6: WebSocket over TLS. It is a library of its own,
 * plaza::websocket, since it needs libwebsockets. That makes the process ignore SIGPIPE, and its log is turned off. */
#ifndef PLAZA_WEBSOCKET_H
#define PLAZA_WEBSOCKET_H

#include <plaza/transport.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Starts to reach "wss://HOST[:PORT][/PATH]", and never blocks. "ws://" is for this machine only. Hand the result to
 * plaza_client_connect, which closes it in the end. `size` is sizeof *transport.
 *
 * `authorities` is the path of a PEM file with the certificates to trust, or NULL for the system's. */
PLAZA_API plaza_status plaza_websocket_open(const char *url, const char *authorities, plaza_transport *transport,
                                            uint32_t size, plaza_error *error);

#ifdef __cplusplus
}
#endif

#endif
