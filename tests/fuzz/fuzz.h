/* One target for each decoder and reader. A target fails by crashing, by leaking, or through an assertion. */
#ifndef PLAZA_FUZZ_H
#define PLAZA_FUZZ_H

#include "tests/support/testing.h"

/* The bytes are followed by a NUL, and may be changed. */
typedef struct input {
    uint8_t *data;
    size_t size;
} input;

// clang-format off
#define FUZZ_TARGETS(X) \
    X(poses) X(room) X(client) X(content) X(datagram) X(handshake) X(ticket) X(token) X(keys) X(address) X(admin) \
    X(settings) X(park) X(model) X(rig) X(trace) X(mocap) X(report) X(asks) X(script) X(account)
// clang-format on

/* `seed_NAME` passes inputs that are valid, or nearly, to the three functions below. */
#define FUZZ_DECLARE(name) void fuzz_##name(input bytes), seed_##name(void);
FUZZ_TARGETS(FUZZ_DECLARE)
#undef FUZZ_DECLARE

void seed_bytes(const void *data, size_t size);
void seed_text(const char *text); /* Written as for json(). */
void seed_file(const char *path); /* From the project's root. */

/* Takes a piece off the front: a byte for its size, and then that many bytes, or as many as there are. */
input next_piece(input *rest);

/* A refusal must say why, in plain text. */
void check_outcome(plaza_status status, const plaza_error *error);

#endif
