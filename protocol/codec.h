/* The pose codec: samples, and the bit-packed paths and records that carry them. None needs a baseline.
 * docs/protocol.md gives the layouts. */
#ifndef PLAZA_CODEC_H
#define PLAZA_CODEC_H

#include "protocol/bits.h"
#include "sim/base/vec.h"

enum {
    PLAZA_PATH_MAX_SAMPLES = 64,
    PLAZA_PATH_MAX_GAP_MS = 60000,  /* The longest gap between two samples of one path. */
    PLAZA_RECORD_MAX_AGE_MS = 3500, /* A record's time is ambiguous if its snapshot is later than this. */
    PLAZA_COARSE_MAX_SIZE = 20,
    PLAZA_PATH_MIN_SIZE = 24, /* Bytes that hold any one sample. */
    PLAZA_PATH_MAX_SIZE = 512,
    PLAZA_MAX_SLOT_BITS = 20,
    PLAZA_TELEPORT_COUNTS = 4,
    PLAZA_PLATFORM_BITS = 10,
};

/* A pose as it travels: in centimetres from the park's lowest corner, and in 1,024ths of a turn. */
typedef struct plaza_sample {
    int64_t time_ms; /* On the server's clock. */
    int32_t cell[3];
    uint32_t user;
    uint16_t yaw;
    uint16_t platform; /* If not 0, the cell and the yaw are those with this platform at rest. */
    uint8_t state;
    /* Teleports so far, modulo PLAZA_TELEPORT_COUNTS. Nothing is drawn between samples whose counts differ. */
    uint8_t teleport_count;
    bool resting; /* The avatar stays like this until a later sample says otherwise. */
    bool coarse;  /* The sample came from a coarse record, so it is only good to 4 cm and 8 ms. */
} plaza_sample;

/* The codec's parameters, which both ends must agree on. */
typedef struct plaza_codec {
    plaza_vec3 origin;
    uint8_t cell_bits[3];
    uint8_t slot_bits;
    int32_t step_ms; /* The usual time between samples, which costs no bits. */
} plaza_codec;

/* Samples in order of time. */
typedef struct plaza_path {
    uint32_t count;
    plaza_sample samples[PLAZA_PATH_MAX_SAMPLES];
} plaza_path;

plaza_codec plaza_codec_make(plaza_aabb boundary, uint32_t slot_bits, uint32_t step_ms);

static inline bool plaza_slots_contain(const uint32_t *slots, size_t count, uint32_t slot) {
    for (size_t i = 0; i < count; i++) {
        if (slots[i] == slot) return true;
    }
    return false;
}

/* The pose must be finite. A position that the cells cannot hold is clamped. */
plaza_sample plaza_codec_sample(const plaza_codec *codec, const plaza_pose *pose, int64_t time_ms);
plaza_vec3 plaza_codec_position(const plaza_codec *codec, const plaza_sample *sample);
float plaza_sample_yaw(const plaza_sample *sample);
plaza_pose plaza_codec_pose(const plaza_codec *codec, const plaza_sample *sample);

bool plaza_samples_look_alike(const plaza_sample *a, const plaza_sample *b);

/* The writers take at least one sample, in order of time. They keep as many of the newest as fit in a capacity from
 * PLAZA_PATH_MIN_SIZE to PLAZA_PATH_MAX_SIZE. */

typedef struct plaza_written {
    uint32_t size;
    int64_t oldest_ms; /* The time of the oldest sample that was kept. */
} plaza_written;

plaza_written plaza_write_upload(const plaza_codec *codec, const plaza_sample *samples, uint32_t count, uint8_t *out,
                                 size_t capacity);
plaza_written plaza_write_path_record(const plaza_codec *codec, uint32_t slot, const plaza_sample *samples,
                                      uint32_t count, uint8_t *out, size_t capacity);
uint32_t plaza_write_coarse_record(const plaza_codec *codec, uint32_t slot, const plaza_sample *sample,
                                   uint8_t out[PLAZA_COARSE_MAX_SIZE]);

/* The readers return false for malformed bytes. Times travel as their low bits, and are restored near `now_ms`. */

/* Stops at the first sample that is no later than `known_ms`, since most of an upload is repetition. */
bool plaza_read_upload(const plaza_codec *codec, const uint8_t *data, size_t size, int64_t now_ms, int64_t known_ms,
                       plaza_path *path);

/* Reads the next record of either kind. */
bool plaza_read_record(const plaza_codec *codec, plaza_bit_reader *reader, int64_t now_ms, uint32_t *slot,
                       plaza_path *path);

/* The latest time, no later than `latest`, whose low `bits` bits are `low`. */
static inline int64_t plaza_restore_time(uint64_t low, unsigned bits, int64_t latest) {
    return latest - (int64_t)(((uint64_t)latest - low) & ((UINT64_C(1) << bits) - 1));
}

#endif
