#include "protocol/secure/keys.h"

#include <sodium.h>

plaza_status plaza_secure_start(plaza_error *error) {
    return sodium_init() >= 0 ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_STATE, "libsodium cannot start");
}

plaza_key_pair plaza_key_pair_of(const plaza_key *secret) {
    plaza_key_pair pair = {.secret = *secret};
    crypto_scalarmult_base(pair.public.bytes, secret->bytes);
    return pair;
}

plaza_key_pair plaza_key_pair_random(void) {
    plaza_key secret;
    randombytes_buf(&secret, sizeof secret);
    return plaza_key_pair_of(&secret);
}

plaza_key_text plaza_key_spell(const plaza_key *key) {
    plaza_key_text spelt;
    sodium_bin2base64(spelt.text, sizeof spelt.text, key->bytes, sizeof *key, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    return spelt;
}

bool plaza_base64_decode(const char *text, size_t length, void *bytes, size_t capacity, size_t *size) {
    /* libsodium 1.0.18 takes any byte above 127 for an underscore. */
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)text[i] > 127) return false;
    }
    return !sodium_base642bin(bytes, capacity, text, length, NULL, size, NULL,
                              sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

bool plaza_key_parse(const char *text, size_t length, plaza_key *key) {
    size_t size;
    return plaza_base64_decode(text, length, key, sizeof *key, &size) && size == sizeof *key;
}
