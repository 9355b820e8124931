#ifndef PLAZA_BIT_OPS_H
#define PLAZA_BIT_OPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The number of bits that the value needs; 0 for 0. */
static inline unsigned plaza_bit_width(uint64_t value) {
#ifdef __GNUC__
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
#else
    unsigned width = 0;
    for (; value; value >>= 1) width++;
    return width;
#endif
}

/* The position of the lowest set bit, of which there must be one. */
static inline unsigned plaza_lowest_bit(uint64_t value) {
#ifdef __GNUC__
    return (unsigned)__builtin_ctzll(value);
#else
    return plaza_bit_width(value & (0 - value)) - 1;
#endif
}

/* ---- Sets of numbers, as a bit for each in an array of words */

static inline size_t plaza_bit_words(size_t count) {
    return (count + 63) / 64;
}

static inline bool plaza_bit_get(const uint64_t *set, uint32_t number) {
    return set[number / 64] >> number % 64 & 1;
}

static inline void plaza_bit_set(uint64_t *set, uint32_t number) {
    set[number / 64] |= (uint64_t)1 << number % 64;
}

static inline void plaza_bit_clear(uint64_t *set, uint32_t number) {
    set[number / 64] &= ~((uint64_t)1 << number % 64);
}

/* The lowest member that is at least `from`, or `end` if there is none. All members are below `end`. */
static inline uint32_t plaza_bit_next(const uint64_t *set, uint32_t from, uint32_t end) {
    for (; from < end; from = (from | 63) + 1) {
        uint64_t rest = set[from / 64] >> from % 64;
        if (rest) return from + plaza_lowest_bit(rest);
    }
    return end;
}

#define FOR_EACH_BIT(i, set, end)                                                                                      \
    for (uint32_t i = plaza_bit_next(set, 0, end); (i) < (end); (i) = plaza_bit_next(set, (i) + 1, end))

/* 64-bit FNV-1a. It tells contents apart, and does not resist an adversary. */
static inline uint64_t plaza_hash(const void *data, size_t size) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001B3U;
    return hash;
}

#endif
