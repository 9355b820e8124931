#ifndef PLAZA_PARK_MESSAGE_H
#define PLAZA_PARK_MESSAGE_H

#include "protocol/messages.h"
#include "sim/park/park.h"

/* Encodes the ServerMessage that carries the park, and hashes the park's own bytes. Its data is NULL when out of
 * memory; otherwise the caller frees it. */
ProtobufCBinaryData plaza_encode_park(const plaza_allocator *allocator, const plaza_park *park, uint64_t *hash);

#endif
