#ifndef PLAZA_CLIENT_PARK_MESSAGE_H
#define PLAZA_CLIENT_PARK_MESSAGE_H

#include "protocol/messages.h"
#include "sim/park/park.h"

/* Builds the park that a server sent, after checking it against the hash that the server promised. */
plaza_status plaza_decode_park(const plaza_allocator *allocator, ProtobufCBinaryData content, uint64_t hash,
                               plaza_park **out, plaza_error *error);

#endif
