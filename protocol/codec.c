#include "protocol/codec.h"

#include <string.h>

#define CELLS_PER_METRE 100.0

enum {
    X,
    Y,
    Z,
    YAW_BITS = 10,
    YAW_STEPS = 1 << YAW_BITS,
    TELEPORT_BITS = 2,
    UPLOAD_TIME_BITS = 16,
    RECORD_TIME_BITS = 12,
    RECORD_LEAD_MS = 512, /* How far past its snapshot a record's time may lie. */
    MAX_CELL_DELTA = 1 << 23,
    SAMPLE_ROOM = 64, /* Bytes for the longest sample and the writer's overshoot. */
    /* Low bits that a coarse record drops. */
    COARSE_CELL_SHIFT = 3,
    COARSE_YAW_SHIFT = 5,
    COARSE_TIME_SHIFT = 4,
    /* Exp-Golomb orders: the bits that each kind of value usually needs. */
    GAP_ORDER = 5,
    FIRST_STEP_ORDER = 5,
    IRREGULAR_ORDER = 2,
};

plaza_codec plaza_codec_make(plaza_aabb boundary, uint32_t slot_bits, uint32_t step_ms) {
    plaza_codec codec = {.origin = boundary.min, .slot_bits = (uint8_t)slot_bits, .step_ms = (int32_t)step_ms};
    for (int axis = 0; axis < 3; axis++) {
        double size = (double)vec3_axis(boundary.max, axis) - vec3_axis(boundary.min, axis);
        unsigned bits = plaza_bit_width((uint64_t)ceil(size * CELLS_PER_METRE));
        codec.cell_bits[axis] = (uint8_t)PLAZA_MAX(bits, COARSE_CELL_SHIFT);
    }
    return codec;
}

plaza_sample plaza_codec_sample(const plaza_codec *codec, const plaza_pose *pose, int64_t time_ms) {
    plaza_sample sample = {
        .time_ms = time_ms, .user = pose->user, .platform = (uint16_t)pose->platform, .state = (uint8_t)pose->state};
    for (int axis = 0; axis < 3; axis++) {
        double cell = ((double)vec3_axis(pose->position, axis) - vec3_axis(codec->origin, axis)) * CELLS_PER_METRE;
        double last = (1 << codec->cell_bits[axis]) - 1;
        sample.cell[axis] = cell > 0 ? (int32_t)(PLAZA_MIN(cell, last) + 0.5) : 0;
    }
    float turns = plaza_wrap_angle(pose->yaw) / (2 * PLAZA_PI) + 1;
    sample.yaw = (uint16_t)((uint32_t)(turns * YAW_STEPS + 0.5F) % YAW_STEPS);
    return sample;
}

plaza_vec3 plaza_codec_position(const plaza_codec *codec, const plaza_sample *sample) {
    const double metres = 1 / CELLS_PER_METRE;
    return vec3((float)(codec->origin.x + sample->cell[X] * metres),
                (float)(codec->origin.y + sample->cell[Y] * metres),
                (float)(codec->origin.z + sample->cell[Z] * metres));
}

/* The same yaw, between minus and plus half a turn. */
static int32_t signed_yaw(int32_t steps) {
    return (int32_t)((uint32_t)(steps + YAW_STEPS / 2) % YAW_STEPS) - YAW_STEPS / 2;
}

float plaza_sample_yaw(const plaza_sample *sample) {
    return (float)signed_yaw(sample->yaw) * (2 * PLAZA_PI / YAW_STEPS);
}

plaza_pose plaza_codec_pose(const plaza_codec *codec, const plaza_sample *sample) {
    return (plaza_pose){.position = plaza_codec_position(codec, sample),
                        .yaw = plaza_sample_yaw(sample),
                        .state = sample->state,
                        .user = sample->user,
                        .platform = sample->platform};
}

static bool same_extras(const plaza_sample *a, const plaza_sample *b) {
    return a->state == b->state && a->user == b->user && a->platform == b->platform;
}

bool plaza_samples_look_alike(const plaza_sample *a, const plaza_sample *b) {
    return memcmp(a->cell, b->cell, sizeof a->cell) == 0 && a->yaw == b->yaw && same_extras(a, b);
}

/* ---- Parts that both kinds of record share */

static inline void write_extras(plaza_bit_writer *writer, const plaza_sample *sample, const plaza_sample *assumed) {
    bool differ = !same_extras(sample, assumed);
    bits_write(writer, differ, 1);
    if (!differ) return;
    bits_write_golomb(writer, sample->state, 1);
    bits_write(writer, sample->user != assumed->user, 1);
    if (sample->user != assumed->user) bits_write(writer, sample->user, 32);
    bits_write(writer, sample->platform != assumed->platform, 1);
    if (sample->platform != assumed->platform) bits_write(writer, sample->platform, PLAZA_PLATFORM_BITS);
}

/* On entry, `sample` holds the values that are assumed where the stream gives none. */
static void read_extras(plaza_bit_reader *reader, plaza_sample *sample) {
    if (!bits_read(reader, 1)) return;
    sample->state = (uint8_t)bits_read_golomb(reader, 1);
    if (bits_read(reader, 1)) sample->user = bits_read(reader, 32);
    if (bits_read(reader, 1)) sample->platform = (uint16_t)bits_read(reader, PLAZA_PLATFORM_BITS);
}

static inline void write_whole(plaza_bit_writer *writer, const plaza_codec *codec, const plaza_sample *sample,
                               unsigned cell_shift, unsigned yaw_shift) {
    bits_write(writer, (uint32_t)sample->cell[X] >> cell_shift, codec->cell_bits[X] - cell_shift);
    bits_write(writer, (uint32_t)sample->cell[Z] >> cell_shift, codec->cell_bits[Z] - cell_shift);
    bits_write(writer, sample->cell[Y] != 0, 1);
    if (sample->cell[Y] != 0) bits_write(writer, (uint32_t)sample->cell[Y], codec->cell_bits[Y]);
    bits_write(writer, (sample->yaw + (1U << yaw_shift) / 2) >> yaw_shift, YAW_BITS - yaw_shift);
    bits_write(writer, sample->teleport_count, TELEPORT_BITS);
    write_extras(writer, sample, &(plaza_sample){0});
}

static plaza_sample read_whole(plaza_bit_reader *reader, const plaza_codec *codec, unsigned cell_shift,
                               unsigned yaw_shift) {
    plaza_sample sample = {0};
    uint32_t middle = (1U << cell_shift) / 2;
    sample.cell[X] = (int32_t)(bits_read(reader, codec->cell_bits[X] - cell_shift) << cell_shift | middle);
    sample.cell[Z] = (int32_t)(bits_read(reader, codec->cell_bits[Z] - cell_shift) << cell_shift | middle);
    if (bits_read(reader, 1)) sample.cell[Y] = (int32_t)bits_read(reader, codec->cell_bits[Y]);
    sample.yaw = (uint16_t)(bits_read(reader, YAW_BITS - yaw_shift) << yaw_shift);
    sample.teleport_count = (uint8_t)bits_read(reader, TELEPORT_BITS);
    read_extras(reader, &sample);
    return sample;
}

/* ---- Paths: the newest sample whole, then each older one as its difference from a straight continuation */

typedef struct stride {
    int32_t gap_ms, delta[3];
    bool known;
} stride;

/* Turns the last stride into the forecast for the next one. */
static void forecast(stride *last, int32_t gap_ms, bool no_teleport) {
    if (gap_ms == last->gap_ms && no_teleport) return;
    for (int axis = 0; axis < 3; axis++) {
        int64_t scaled = no_teleport ? (int64_t)last->delta[axis] * gap_ms / last->gap_ms : 0;
        last->delta[axis] = (int32_t)plaza_clamp(scaled, -MAX_CELL_DELTA, MAX_CELL_DELTA);
    }
    last->gap_ms = gap_ms;
}

static unsigned residual_order(const stride *last, bool regular, int axis) {
    if (axis == Y) return 0;
    if (!last->known) return FIRST_STEP_ORDER;
    return regular ? 0 : IRREGULAR_ORDER;
}

static void write_step(plaza_bit_writer *writer, const plaza_sample *newer, const plaza_sample *sample, stride *last) {
    int32_t gap_ms = (int32_t)(newer->time_ms - sample->time_ms);
    bool regular = gap_ms == last->gap_ms && !sample->resting && sample->teleport_count == newer->teleport_count &&
                   same_extras(sample, newer);
    bits_write(writer, regular, 1);
    if (!regular) {
        bits_write(writer, 1, 1);
        bits_write_golomb(writer, (uint32_t)gap_ms - 1, GAP_ORDER);
        bits_write(writer, sample->resting, 1);
        bits_write(writer, sample->teleport_count, TELEPORT_BITS);
        write_extras(writer, sample, newer);
        forecast(last, gap_ms, sample->teleport_count == newer->teleport_count);
    }
    for (int axis = 0; axis < 3; axis++) {
        int32_t delta = sample->cell[axis] - newer->cell[axis];
        bits_write_signed(writer, delta - last->delta[axis], residual_order(last, regular, axis));
        last->delta[axis] = sample->teleport_count == newer->teleport_count ? delta : 0;
    }
    bits_write_signed(writer, signed_yaw(sample->yaw - newer->yaw), 0);
    last->known = true;
}

/* Returns false at the end of the path. */
static bool read_step(plaza_bit_reader *reader, const plaza_codec *codec, const plaza_sample *newer,
                      plaza_sample *sample, stride *last) {
    bool regular = bits_read(reader, 1);
    if (!regular && !bits_read(reader, 1)) return false;
    *sample = *newer;
    sample->resting = false;
    if (!regular) {
        uint32_t gap_ms = bits_read_golomb(reader, GAP_ORDER) + 1;
        if (gap_ms > PLAZA_PATH_MAX_GAP_MS) return bits_fail(reader);
        sample->resting = bits_read(reader, 1);
        sample->teleport_count = (uint8_t)bits_read(reader, TELEPORT_BITS);
        read_extras(reader, sample);
        forecast(last, (int32_t)gap_ms, sample->teleport_count == newer->teleport_count);
    }
    sample->time_ms -= last->gap_ms;
    for (int axis = 0; axis < 3; axis++) {
        int32_t delta = last->delta[axis] + bits_read_signed(reader, residual_order(last, regular, axis));
        sample->cell[axis] += delta;
        if ((uint32_t)sample->cell[axis] >> codec->cell_bits[axis]) return bits_fail(reader);
        last->delta[axis] = sample->teleport_count == newer->teleport_count ? delta : 0;
    }
    sample->yaw = (uint16_t)((uint32_t)(newer->yaw + bits_read_signed(reader, 0)) % YAW_STEPS);
    last->known = true;
    return true;
}

static uint32_t copy_out(const plaza_bit_writer *writer, uint8_t *out) {
    size_t size = (bits_written(writer) + 7) / 8;
    memcpy(out, writer->start, size);
    return (uint32_t)size;
}

static plaza_written write_path(const plaza_codec *codec, uint64_t prefix, unsigned prefix_bits, unsigned time_bits,
                                const plaza_sample *samples, uint32_t count, uint8_t *out, size_t capacity) {
    enum { END_BITS = 2 };
    uint8_t space[PLAZA_PATH_MAX_SIZE + SAMPLE_ROOM];
    plaza_bit_writer writer = bits_writer(space);
    const plaza_sample *at = &samples[count - 1], *first = &samples[count - PLAZA_MIN(count, PLAZA_PATH_MAX_SAMPLES)];
    bits_write(&writer, prefix, prefix_bits);
    bits_write(&writer, (uint64_t)at->time_ms, time_bits);
    write_whole(&writer, codec, at, 0, 0);
    bits_write(&writer, at->resting, 1);
    stride last = {.gap_ms = codec->step_ms};
    for (; at > first && at->time_ms - at[-1].time_ms <= PLAZA_PATH_MAX_GAP_MS; at--) {
        plaza_bit_writer before = writer;
        write_step(&writer, at, at - 1, &last);
        if (bits_written(&writer) + END_BITS <= capacity * 8) continue;
        writer = before;
        break;
    }
    bits_write(&writer, 0, END_BITS);
    return (plaza_written){copy_out(&writer, out), at->time_ms};
}

static void read_path(plaza_bit_reader *reader, const plaza_codec *codec, unsigned time_bits, int64_t latest_ms,
                      int64_t known_ms, plaza_path *path) {
    int64_t time_ms = plaza_restore_time(bits_read(reader, time_bits), time_bits, latest_ms);
    plaza_sample *end = path->samples + PLAZA_PATH_MAX_SAMPLES, *at = end - 1, older;
    *at = read_whole(reader, codec, 0, 0);
    at->time_ms = time_ms;
    at->resting = bits_read(reader, 1);
    stride last = {.gap_ms = codec->step_ms};
    while (at->time_ms > known_ms && read_step(reader, codec, at, &older, &last)) {
        if (at == path->samples) {
            bits_fail(reader);
            break;
        }
        *--at = older;
    }
    path->count = (uint32_t)(end - at);
    memmove(path->samples, at, path->count * sizeof *at);
}

/* ---- Uploads and records */

plaza_written plaza_write_upload(const plaza_codec *codec, const plaza_sample *samples, uint32_t count, uint8_t *out,
                                 size_t capacity) {
    return write_path(codec, 0, 0, UPLOAD_TIME_BITS, samples, count, out, capacity);
}

bool plaza_read_upload(const plaza_codec *codec, const uint8_t *data, size_t size, int64_t now_ms, int64_t known_ms,
                       plaza_path *path) {
    plaza_bit_reader reader = bits_reader(data, size);
    read_path(&reader, codec, UPLOAD_TIME_BITS, now_ms + (1 << UPLOAD_TIME_BITS) / 4, known_ms, path);
    return !reader.failed;
}

plaza_written plaza_write_path_record(const plaza_codec *codec, uint32_t slot, const plaza_sample *samples,
                                      uint32_t count, uint8_t *out, size_t capacity) {
    uint32_t slot_and_kind = slot | 1U << codec->slot_bits;
    return write_path(codec, slot_and_kind, codec->slot_bits + 1U, RECORD_TIME_BITS, samples, count, out, capacity);
}

uint32_t plaza_write_coarse_record(const plaza_codec *codec, uint32_t slot, const plaza_sample *sample,
                                   uint8_t out[PLAZA_COARSE_MAX_SIZE]) {
    uint8_t space[SAMPLE_ROOM];
    plaza_bit_writer writer = bits_writer(space);
    bits_write(&writer, slot, codec->slot_bits);
    bits_write(&writer, 0, 1);
    bits_write(&writer, (uint64_t)sample->time_ms >> COARSE_TIME_SHIFT, RECORD_TIME_BITS - COARSE_TIME_SHIFT);
    write_whole(&writer, codec, sample, COARSE_CELL_SHIFT, COARSE_YAW_SHIFT);
    return copy_out(&writer, out);
}

bool plaza_read_record(const plaza_codec *codec, plaza_bit_reader *reader, int64_t now_ms, uint32_t *slot,
                       plaza_path *path) {
    *slot = bits_read(reader, codec->slot_bits);
    if (bits_read(reader, 1)) {
        read_path(reader, codec, RECORD_TIME_BITS, now_ms + RECORD_LEAD_MS, INT64_MIN, path);
    } else {
        uint32_t time = bits_read(reader, RECORD_TIME_BITS - COARSE_TIME_SHIFT) << COARSE_TIME_SHIFT;
        time |= (1U << COARSE_TIME_SHIFT) / 2;
        path->count = 1;
        path->samples[0] = read_whole(reader, codec, COARSE_CELL_SHIFT, COARSE_YAW_SHIFT);
        path->samples[0].time_ms = plaza_restore_time(time, RECORD_TIME_BITS, now_ms + RECORD_LEAD_MS);
        path->samples[0].coarse = true;
    }
    bits_skip_padding(reader);
    return !reader->failed;
}
