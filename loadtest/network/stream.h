/* A link's faults as a TCP stream suffers them, around a transport that has a real socket. Nothing is lost or
 * reordered: a message that the link drops is sent again after a time-out, and those behind it wait. The network counts
 * the bytes, with the headers of IP, TCP, WebSocket and any TLS, but without TCP's bare acknowledgements. */
#ifndef PLAZA_NETWORK_STREAM_H
#define PLAZA_NETWORK_STREAM_H

#include <plaza/transport.h>

#include <stdbool.h>

/* Replaces the transport with one that goes over a copy of the network's link. A failure closes the transport.
 * Delayed messages leave in `flush`, so call that every few milliseconds. */
plaza_status plaza_stream_wrap(plaza_transport *transport, bool has_tls, plaza_error *error);

#endif
