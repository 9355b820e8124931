/* The codec of tracked poses. docs/protocol.md gives the layout. */
#ifndef PLAZA_PROTOCOL_TRACKING_H
#define PLAZA_PROTOCOL_TRACKING_H

#include <plaza/tracking.h>

#include "protocol/bits.h"

enum {
    PLAZA_TRACKED_PARTS = 3,
    PLAZA_ALL_TRACKED = 15,
    PLAZA_TRACKED_MAX_SIZE = 35,
    PLAZA_TRACKED_CURVE_LENGTH = 24, /* The samples that a client keeps of each avatar. */
    PLAZA_TRACKED_SLOT_SIZE = 3,     /* Bytes of the slot before each tracked pose in a Motion. */
};

/* A tracked pose as it travels. Positions are in steps of the avatar's height, about 4 mm for an adult. */
typedef struct plaza_tracked_sample {
    int64_t time_ms; /* On the server's clock. */
    struct plaza_packed_part {
        int16_t cell[3];
        uint32_t rotation;
    } part[PLAZA_TRACKED_PARTS];
    uint8_t parts;
    uint8_t expression[PLAZA_EXPRESSION_WEIGHTS];
} plaza_tracked_sample;

/* The parts that are given must be finite. The result is within the body's reach. */
plaza_tracked_sample plaza_tracking_pack(const plaza_tracking *tracking, float avatar_height, int64_t time_ms);
plaza_tracking plaza_tracking_unpack(const plaza_tracked_sample *sample, float avatar_height);

/* A part that `to` lacks stays as in `from`. */
plaza_tracking plaza_tracking_blend(const plaza_tracking *from, const plaza_tracking *to, float fraction);

/* Returns the size. */
size_t plaza_write_tracked(const plaza_tracked_sample *sample, uint8_t out[PLAZA_TRACKED_MAX_SIZE]);

/* Returns false for malformed bytes. Parts that are beyond the body's reach are drawn in. */
bool plaza_read_tracked(plaza_bit_reader *reader, int64_t now_ms, plaza_tracked_sample *sample);

#endif
