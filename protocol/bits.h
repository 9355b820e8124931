/* Bit streams, least significant bit first. Running off the end sets a flag that is checked once, afterwards. */
#ifndef PLAZA_BITS_H
#define PLAZA_BITS_H

#include <stdbool.h>

#include "sim/base/bit_ops.h"

typedef struct plaza_bit_writer {
    uint8_t *data;
    size_t capacity;
    size_t flushed; /* Counts on past the capacity, where nothing is stored. */
    uint64_t pending;
    unsigned pending_bits;
} plaza_bit_writer;

static inline plaza_bit_writer bits_writer(uint8_t *data, size_t capacity) {
    return (plaza_bit_writer){.data = data, .capacity = capacity};
}

static inline void bits_flush(plaza_bit_writer *writer, unsigned bytes) {
    if (writer->flushed + bytes <= writer->capacity) {
        for (unsigned i = 0; i < bytes; i++) writer->data[writer->flushed + i] = (uint8_t)(writer->pending >> 8 * i);
    }
    writer->flushed += bytes;
}

/* Writes the low `count` bits, at most 32. */
static inline void bits_write(plaza_bit_writer *writer, uint64_t value, unsigned count) {
    writer->pending |= (value & ((UINT64_C(1) << count) - 1)) << writer->pending_bits;
    writer->pending_bits += count;
    if (writer->pending_bits < 32) return;
    bits_flush(writer, 4);
    writer->pending >>= 32;
    writer->pending_bits -= 32;
}

static inline size_t bits_written(const plaza_bit_writer *writer) {
    return writer->flushed * 8 + writer->pending_bits;
}

/* Pads to a whole byte. Returns the size, or 0 if it did not fit. */
static inline size_t bits_finish(plaza_bit_writer *writer) {
    bits_flush(writer, (writer->pending_bits + 7) / 8);
    return writer->flushed <= writer->capacity ? writer->flushed : 0;
}

/* An Exp-Golomb code, for a value below 2^30. Values below 2^order take order + 1 bits, and each doubling two more. */
static inline void bits_write_golomb(plaza_bit_writer *writer, uint32_t value, unsigned order) {
    uint32_t shifted = value + (1U << order);
    unsigned width = plaza_bit_width(shifted >> 1), zeros = width - order;
    bits_write(writer, UINT64_C(1) << zeros, zeros + 1);
    bits_write(writer, shifted, width);
}

static inline void bits_write_signed(plaza_bit_writer *writer, int32_t value, unsigned order) {
    bits_write_golomb(writer, value < 0 ? ~((uint32_t)value << 1) : (uint32_t)value << 1, order);
}

typedef struct plaza_bit_reader {
    const uint8_t *next, *end;
    uint64_t pending;
    unsigned pending_bits;
    bool failed; /* Every read gives 0 from then on. */
} plaza_bit_reader;

static inline plaza_bit_reader bits_reader(const uint8_t *data, size_t size) {
    return (plaza_bit_reader){.next = data, .end = size ? data + size : data};
}

static inline void bits_fill(plaza_bit_reader *reader) {
    if (reader->pending_bits >= 32) return;
    for (; reader->pending_bits <= 56 && reader->next != reader->end; reader->pending_bits += 8) {
        reader->pending |= (uint64_t)*reader->next++ << reader->pending_bits;
    }
}

static inline uint32_t bits_fail(plaza_bit_reader *reader) {
    *reader = (plaza_bit_reader){.failed = true};
    return 0;
}

static inline uint32_t bits_read(plaza_bit_reader *reader, unsigned count) {
    bits_fill(reader);
    if (count > reader->pending_bits) return bits_fail(reader);
    uint32_t value = (uint32_t)(reader->pending & ((UINT64_C(1) << count) - 1));
    reader->pending >>= count;
    reader->pending_bits -= count;
    return value;
}

static inline uint32_t bits_read_golomb(plaza_bit_reader *reader, unsigned order) {
    bits_fill(reader);
    unsigned zeros = plaza_lowest_bit(reader->pending | UINT64_C(1) << 31), width = zeros + order;
    if (width > 30) return bits_fail(reader);
    bits_read(reader, zeros + 1);
    return (1U << width | bits_read(reader, width)) - (1U << order);
}

static inline int32_t bits_read_signed(plaza_bit_reader *reader, unsigned order) {
    uint32_t folded = bits_read_golomb(reader, order);
    return folded & 1 ? -(int32_t)(folded >> 1) - 1 : (int32_t)(folded >> 1);
}

static inline void bits_skip_padding(plaza_bit_reader *reader) {
    bits_read(reader, reader->pending_bits % 8);
}

static inline bool bits_at_end(const plaza_bit_reader *reader) {
    return reader->pending_bits == 0 && reader->next == reader->end;
}

#endif
