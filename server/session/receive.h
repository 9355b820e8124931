/* The start of the sessions stage. Decodes the net's events, holds each client to the protocol's order and rate,
 * answers Pings, and leaves each message as an event of its sender's room. A first message becomes a join. */
#ifndef PLAZA_SESSION_RECEIVE_H
#define PLAZA_SESSION_RECEIVE_H

#include "server/session/join.h"

typedef struct plaza_receiver {
    plaza_session_context *context;
    plaza_decoder *decoders; /* By worker. */
    char *space;             /* For the decoded messages of a tick: `space_size` bytes for each worker. */
    size_t space_size;
    Plaza__ClientMessage **messages; /* One for each of the net's events. NULL for what is no sound message. */
} plaza_receiver;

/* Returns false when out of memory. Either way, plaza_receiver_release must follow. */
bool plaza_receiver_init(plaza_receiver *receiver, plaza_session_context *context, uint32_t max_clients);
void plaza_receiver_release(plaza_receiver *receiver);

/* Returns the new joins in order of arrival. The caller owns them. */
plaza_join *plaza_receive(plaza_receiver *receiver);

#endif
