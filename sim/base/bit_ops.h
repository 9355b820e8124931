#ifndef PLAZA_BIT_OPS_H
#define PLAZA_BIT_OPS_H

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

/* 64-bit FNV-1a. It tells contents apart, and does not resist an adversary. */
static inline uint64_t plaza_hash(const void *data, size_t size) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001B3U;
    return hash;
}

#endif
