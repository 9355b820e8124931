/* The names are those of the Noise specification, revision 34. */
#include "protocol/secure/noise.h"

#include <string.h>

#include <sodium.h>

enum { SEALED_KEY_SIZE = PLAZA_KEY_SIZE + PLAZA_TAG_SIZE };

static plaza_key hash_after(const plaza_key *hash, const void *data, size_t size) {
    crypto_hash_sha256_state state;
    plaza_key next;
    crypto_hash_sha256_init(&state);
    crypto_hash_sha256_update(&state, hash->bytes, sizeof *hash);
    crypto_hash_sha256_update(&state, data, size);
    crypto_hash_sha256_final(&state, next.bytes);
    return next;
}

static void mix_hash(plaza_noise *noise, const void *data, size_t size) {
    noise->hash = hash_after(&noise->hash, data, size);
}

/* `first` may be the chain itself. */
static void hkdf(const plaza_key *chain, const uint8_t *material, size_t size, plaza_key *first, plaza_key *second) {
    uint8_t key[PLAZA_KEY_SIZE], block[PLAZA_KEY_SIZE + 1];
    crypto_auth_hmacsha256(key, material, size, chain->bytes);
    crypto_auth_hmacsha256(block, (const uint8_t[]){1}, 1, key);
    block[PLAZA_KEY_SIZE] = 2;
    crypto_auth_hmacsha256(second->bytes, block, sizeof block, key);
    memcpy(first, block, sizeof *first);
    sodium_memzero(key, sizeof key);
    sodium_memzero(block, sizeof block);
}

/* Fails for a public key of low order, which would make the result known to anyone. */
static bool mix_key(plaza_noise *noise, const plaza_key *secret, const uint8_t *public, plaza_key *key) {
    uint8_t shared[PLAZA_KEY_SIZE];
    if (crypto_scalarmult(shared, secret->bytes, public) != 0) return false;
    hkdf(&noise->chain, shared, sizeof shared, &noise->chain, key);
    sodium_memzero(shared, sizeof shared);
    return true;
}

/* In this pattern each key of the handshake is used once, so the nonce is always 0. */
static void encrypt_and_hash(plaza_noise *noise, const plaza_key *key, const void *plain, size_t size,
                             uint8_t *cipher) {
    plaza_encrypt(key, 0, &noise->hash, plain, size, cipher);
    mix_hash(noise, cipher, size + PLAZA_TAG_SIZE);
}

static bool decrypt_and_hash(plaza_noise *noise, const plaza_key *key, const uint8_t *cipher, size_t size,
                             void *plain) {
    const plaza_key before = noise->hash;
    mix_hash(noise, cipher, size + PLAZA_TAG_SIZE);
    return plaza_decrypt(key, 0, &before, cipher, size, plain);
}

static bool split(plaza_noise *noise, plaza_key *key, bool sound, plaza_key *upward, plaza_key *downward) {
    if (sound) hkdf(&noise->chain, key->bytes, 0, upward, downward);
    sodium_memzero(key, sizeof *key);
    sodium_memzero(&noise->chain, sizeof noise->chain);
    sodium_memzero(&noise->ephemeral, sizeof noise->ephemeral);
    return sound;
}

void plaza_noise_start(plaza_noise *noise, const char *prologue, const plaza_key_pair *ephemeral) {
    static const char name[] = "Noise_NX_25519_ChaChaPoly_SHA256";
    static_assert(sizeof name - 1 == sizeof noise->hash, "a name of the hash's length stands for itself");
    memcpy(&noise->hash, name, sizeof noise->hash);
    noise->chain = noise->hash;
    noise->ephemeral = *ephemeral;
    mix_hash(noise, prologue, strlen(prologue));
}

static void hash_greeting(plaza_noise *noise, const uint8_t *greeting, size_t size) {
    mix_hash(noise, greeting, PLAZA_KEY_SIZE);
    mix_hash(noise, greeting + PLAZA_KEY_SIZE, size - PLAZA_KEY_SIZE);
}

void plaza_noise_greet(plaza_noise *noise, const char *payload, uint8_t *greeting) {
    size_t size = PLAZA_GREETING_SIZE;
    memcpy(greeting, &noise->ephemeral.public, size);
    while (*payload) greeting[size++] = (uint8_t)*payload++;
    hash_greeting(noise, greeting, size);
}

static bool write_answer(plaza_noise *noise, const plaza_key_pair *own, const uint8_t *theirs, const char *payload,
                         uint8_t *answer, plaza_key *key) {
    memcpy(answer, &noise->ephemeral.public, PLAZA_KEY_SIZE);
    mix_hash(noise, answer, PLAZA_KEY_SIZE);
    if (!mix_key(noise, &noise->ephemeral.secret, theirs, key)) return false;
    encrypt_and_hash(noise, key, &own->public, PLAZA_KEY_SIZE, answer + PLAZA_KEY_SIZE);
    if (!mix_key(noise, &own->secret, theirs, key)) return false;
    encrypt_and_hash(noise, key, payload, strlen(payload), answer + PLAZA_KEY_SIZE + SEALED_KEY_SIZE);
    return true;
}

bool plaza_noise_answer(plaza_noise *noise, const plaza_key_pair *own, const uint8_t *greeting, size_t size,
                        const char *payload, uint8_t *answer, plaza_seal *seal) {
    plaza_key key;
    *seal = (plaza_seal){0};
    if (size >= PLAZA_GREETING_SIZE) hash_greeting(noise, greeting, size);
    bool sound = size >= PLAZA_GREETING_SIZE && write_answer(noise, own, greeting, payload, answer, &key);
    return split(noise, &key, sound, &seal->in_key, &seal->out_key);
}

static bool read_answer(plaza_noise *noise, uint8_t *answer, size_t size, plaza_key *server, plaza_key *key) {
    uint8_t *payload = answer + PLAZA_KEY_SIZE + SEALED_KEY_SIZE;
    mix_hash(noise, answer, PLAZA_KEY_SIZE);
    return mix_key(noise, &noise->ephemeral.secret, answer, key) &&
           decrypt_and_hash(noise, key, answer + PLAZA_KEY_SIZE, PLAZA_KEY_SIZE, server) &&
           mix_key(noise, &noise->ephemeral.secret, server->bytes, key) &&
           decrypt_and_hash(noise, key, payload, size - PLAZA_ANSWER_SIZE, payload);
}

bool plaza_noise_finish(plaza_noise *noise, uint8_t *answer, size_t size, plaza_key *server, plaza_seal *seal) {
    plaza_key key;
    *seal = (plaza_seal){0};
    bool sound = size >= PLAZA_ANSWER_SIZE && read_answer(noise, answer, size, server, &key);
    return split(noise, &key, sound, &seal->out_key, &seal->in_key);
}
