#include "server/accounts/account.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sim/base/bit_ops.h"
#include "sim/base/random.h"

enum { SHORT_SIZE = 8 };

static void put_little_endian(uint8_t bytes[8], uint64_t value) {
    for (size_t i = 0; i < 8; i++) bytes[i] = (uint8_t)(value >> 8 * i);
}

static void add_integer(crypto_generichash_state *hash, uint64_t value) {
    uint8_t bytes[8];
    put_little_endian(bytes, value);
    crypto_generichash_update(hash, bytes, sizeof bytes);
}

static void add_number(crypto_generichash_state *hash, double value) {
    uint64_t bits = 0;
    if (value != 0) memcpy(&bits, &value, sizeof bits); /* JSON encoders disagree on the sign of zero. */
    add_integer(hash, bits);
}

static void add_text(crypto_generichash_state *hash, const char *text) {
    crypto_generichash_update(hash, (const uint8_t *)text, strlen(text) + 1);
}

static void add_field(crypto_generichash_state *hash, const plaza_field *field) {
    add_text(hash, field->key);
    add_integer(hash, field->type);
    add_integer(hash, (uint64_t)field->integer);
    add_number(hash, field->number);
    add_number(hash, field->vector.x);
    add_number(hash, field->vector.y);
    add_number(hash, field->vector.z);
    add_text(hash, field->text);
}

/* How many earlier changes of the transaction set the same attribute. */
static uint32_t overwrites(const plaza_change *changes, const plaza_change *change) {
    uint32_t count = 0;
    for (const plaza_change *earlier = changes; earlier < change; earlier++) {
        count += earlier->kind == PLAZA_CHANGE_ATTRIBUTE && strcmp(earlier->account, change->account) == 0 &&
                 strcmp(earlier->attribute.key, change->attribute.key) == 0;
    }
    return count;
}

static void hash_change(const plaza_change *changes, const plaza_change *change, uint8_t out[PLAZA_FINGERPRINT_SIZE]) {
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, NULL, 0, PLAZA_FINGERPRINT_SIZE);
    add_text(&hash, change->account);
    add_integer(&hash, change->kind);
    switch (change->kind) {
    case PLAZA_CHANGE_HOLDING:
        add_text(&hash, change->holding.name);
        add_integer(&hash, change->holding.is_counter);
        add_integer(&hash, (uint64_t)change->holding.count);
        add_integer(&hash, (uint64_t)change->most);
        break;
    case PLAZA_CHANGE_ATTRIBUTE:
        add_field(&hash, &change->attribute);
        add_integer(&hash, overwrites(changes, change));
        break;
    case PLAZA_CHANGE_CONTACT:
        add_text(&hash, change->contact.account);
        add_text(&hash, change->contact.name);
        add_integer(&hash, (uint64_t)change->contact.relation);
        break;
    }
    crypto_generichash_final(&hash, out, PLAZA_FINGERPRINT_SIZE);
}

static int compare_hashes(const void *a, const void *b) {
    return memcmp(a, b, PLAZA_FINGERPRINT_SIZE);
}

void plaza_fingerprint(const plaza_change *changes, uint32_t count, uint8_t out[PLAZA_FINGERPRINT_SIZE]) {
    uint8_t hashes[PLAZA_MAX_CHANGES][PLAZA_FINGERPRINT_SIZE];
    for (uint32_t i = 0; i < count; i++) hash_change(changes, &changes[i], hashes[i]);
    qsort(hashes, count, sizeof *hashes, compare_hashes);
    crypto_generichash(out, PLAZA_FINGERPRINT_SIZE, (const uint8_t *)hashes, count * sizeof *hashes, NULL, 0);
}

/* The store's format also has records of eight bytes, which leave out flags and caps. None is written, but a key may
 * be kept for ten years. */
static void short_fingerprint(const plaza_change *changes, uint32_t count, uint8_t out[SHORT_SIZE]) {
    uint64_t sum = 0;
    for (const plaza_change *change = changes; change < changes + count; change++) {
        char text[512];
        const plaza_field *field = &change->attribute;
        int length =
            change->kind == PLAZA_CHANGE_ATTRIBUTE
                ? snprintf(text, sizeof text, "%s\n%s\n%u %a %a %a %a %s", change->account, field->key, field->type,
                           field->number, field->vector.x, field->vector.y, field->vector.z, field->text)
                : snprintf(text, sizeof text, "%s\n%s\n%d %lld", change->account, change->holding.name,
                           change->holding.is_counter, (long long)change->holding.count);
        sum += plaza_random_next(&(plaza_random){plaza_hash(text, (size_t)length)});
    }
    put_little_endian(out, sum);
}

bool plaza_fingerprint_matches(const plaza_change *changes, uint32_t count, const uint8_t *record, size_t size) {
    uint8_t expected[PLAZA_FINGERPRINT_SIZE];
    if (size != SHORT_SIZE && size != PLAZA_FINGERPRINT_SIZE) return false;
    (size == SHORT_SIZE ? short_fingerprint : plaza_fingerprint)(changes, count, expected);
    return memcmp(record, expected, size) == 0;
}
