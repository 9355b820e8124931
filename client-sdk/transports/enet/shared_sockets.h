/* An ENet transport for a program that runs thousands of clients. A few clients share each UDP socket, which costs far
 * fewer system calls than a socket each. It is not part of the public library.
 *
 * A client's `receive` and `flush` do no I/O. The owner does that for a whole socket at once:
 *
 *     plaza_shared_sockets_read, plaza_shared_sockets_next until false, plaza_shared_sockets_flush
 */
#ifndef PLAZA_SHARED_SOCKETS_H
#define PLAZA_SHARED_SOCKETS_H

#include <stdbool.h>

#include <plaza/transport.h>

typedef struct plaza_shared_sockets plaza_shared_sockets;

/* Clients and sockets are numbered from 0, and a client uses socket `client / per_socket`. `address` and `server_keys`
 * are as plaza_enet_open takes them, but a host name blocks while it is resolved, here and in `redial`. */
plaza_status plaza_shared_sockets_create(const char *address, const char *server_keys, uint32_t clients,
                                         uint32_t per_socket, plaza_shared_sockets **out, plaza_error *error);

/* Close every transport first. Accepts NULL. */
void plaza_shared_sockets_destroy(plaza_shared_sockets *sockets);

/* Starts to connect a client that has no open transport. Its socket is opened on first use. */
plaza_status plaza_shared_sockets_open(plaza_shared_sockets *sockets, uint32_t client, plaza_transport *transport,
                                       plaza_error *error);

/* Reads one batch of datagrams. One of the socket's clients must have been opened. */
void plaza_shared_sockets_read(plaza_shared_sockets *sockets, uint32_t socket);

/* Hands the socket's next event to its client, whose `receive` reports it until the next call. Returns false if there
 * is none left. */
bool plaza_shared_sockets_next(plaza_shared_sockets *sockets, uint32_t socket, uint32_t *client);

/* Sends what the socket's clients have flushed. */
void plaza_shared_sockets_flush(plaza_shared_sockets *sockets, uint32_t socket);

/* Prefetch what a client needs to send. The second stage follows pointers that the first has fetched. */
void plaza_shared_sockets_prefetch_first(const plaza_shared_sockets *sockets, uint32_t client);
void plaza_shared_sockets_prefetch_second(const plaza_shared_sockets *sockets, uint32_t client);

#endif
