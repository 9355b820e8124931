/* Bit streams, least significant bit first. */
#ifndef PLAZA_BITS_H
#define PLAZA_BITS_H

#include <stdbool.h>
#include <string.h>

#include "sim/base/bit_ops.h"

/* The writer stores eight bytes at a time and checks nothing, so its buffer needs eight bytes more than it will
 * fill. */
typedef struct plaza_bit_writer {
    uint8_t *start, *next;
    uint64_t pending;
    unsigned pending_bits; /* Fewer than 8. */
} plaza_bit_writer;

static inline plaza_bit_writer bits_writer(uint8_t *data) {
    return (plaza_bit_writer){.start = data, .next = data};
}

/* Writes the low `count` bits, at most 56. */
static inline void bits_write(plaza_bit_writer *writer, uint64_t value, unsigned count) {
    uint64_t bits = writer->pending | (value & ((UINT64_C(1) << count) - 1)) << writer->pending_bits;
    unsigned total = writer->pending_bits + count;
    const uint8_t bytes[8] = {(uint8_t)bits,         (uint8_t)(bits >> 8),  (uint8_t)(bits >> 16),
                              (uint8_t)(bits >> 24), (uint8_t)(bits >> 32), (uint8_t)(bits >> 40),
                              (uint8_t)(bits >> 48), (uint8_t)(bits >> 56)};
    uint8_t *next = writer->next;
    *writer = (plaza_bit_writer){writer->start, next + total / 8, bits >> (total & ~7U), total % 8};
    memcpy(next, bytes, sizeof bytes);
}

static inline size_t bits_written(const plaza_bit_writer *writer) {
    return (size_t)(writer->next - writer->start) * 8 + writer->pending_bits;
}

/* An Exp-Golomb code, for a value below 2^27. Values below 2^order take order + 1 bits, and each doubling two more. */
static inline void bits_write_golomb(plaza_bit_writer *writer, uint32_t value, unsigned order) {
    uint64_t shifted = value + (1U << order);
    unsigned zeros = plaza_bit_width(shifted >> (order + 1)), width = zeros + order;
    bits_write(writer, (shifted << 1 | 1) << zeros, zeros + 1 + width);
}

static inline void bits_write_signed(plaza_bit_writer *writer, int32_t value, unsigned order) {
    bits_write_golomb(writer, (uint32_t)value << 1 ^ (0U - (value < 0)), order);
}

/* Running off the end sets a flag that is checked once, afterwards. */
typedef struct plaza_bit_reader {
    const uint8_t *next, *end;
    uint64_t pending;
    unsigned pending_bits;
    bool failed; /* Once this is set, every read gives 0. */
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
