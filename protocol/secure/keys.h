/* Keys of 32 bytes, and their spelling in unpadded base64url. */
#ifndef PLAZA_KEYS_H
#define PLAZA_KEYS_H

#include <stdbool.h>
#include <stddef.h>

#include "sim/base/status.h"

enum { PLAZA_KEY_SIZE = 32, PLAZA_KEY_LENGTH = 43, PLAZA_TAG_SIZE = 16 };

typedef struct plaza_key {
    uint8_t bytes[PLAZA_KEY_SIZE];
} plaza_key;

/* For X25519. */
typedef struct plaza_key_pair {
    plaza_key secret, public;
} plaza_key_pair;

typedef struct plaza_key_text {
    char text[PLAZA_KEY_LENGTH + 1];
} plaza_key_text;

/* Must be called before any other function of this folder. May be called again. */
plaza_status plaza_secure_start(plaza_error *error);

plaza_key_pair plaza_key_pair_of(const plaza_key *secret);
plaza_key_pair plaza_key_pair_random(void);

plaza_key_text plaza_key_spell(const plaza_key *key);
bool plaza_key_parse(const char *text, size_t length, plaza_key *key);

/* Returns false unless all of the text is base64url that fits. */
bool plaza_base64_decode(const char *text, size_t length, void *bytes, size_t capacity, size_t *size);

#endif
