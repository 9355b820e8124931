#include "protocol/secure/seal.h"

#include <sodium.h>

enum { COUNT_SIZE = PLAZA_SEAL_OVERHEAD - PLAZA_TAG_SIZE };
static_assert(COUNT_SIZE == sizeof(uint16_t), "a count travels as 16 bits");
#define UNRELIABLE_NONCES (UINT64_C(1) << 63)

typedef struct nonce_bytes {
    uint8_t bytes[crypto_aead_chacha20poly1305_IETF_NPUBBYTES];
} nonce_bytes;

static nonce_bytes spell(uint64_t nonce) {
    nonce_bytes spelt = {0};
    for (size_t i = 0; i < sizeof nonce; i++) spelt.bytes[4 + i] = (uint8_t)(nonce >> 8 * i);
    return spelt;
}

void plaza_encrypt(const plaza_key *key, uint64_t nonce, const plaza_key *associated, const uint8_t *plain, size_t size,
                   uint8_t *cipher) {
    crypto_aead_chacha20poly1305_ietf_encrypt(cipher, NULL, plain, size, (const uint8_t *)associated,
                                              associated ? sizeof *associated : 0, NULL, spell(nonce).bytes,
                                              key->bytes);
}

bool plaza_decrypt(const plaza_key *key, uint64_t nonce, const plaza_key *associated, const uint8_t *cipher,
                   size_t size, uint8_t *plain) {
    return !crypto_aead_chacha20poly1305_ietf_decrypt(plain, NULL, NULL, cipher, size + PLAZA_TAG_SIZE,
                                                      (const uint8_t *)associated, associated ? sizeof *associated : 0,
                                                      spell(nonce).bytes, key->bytes);
}

void plaza_seal_wrap(plaza_seal *seal, plaza_channel channel, const uint8_t *data, size_t size, uint8_t *out) {
    uint64_t nonce = seal->out[channel]++;
    if (channel == PLAZA_UNRELIABLE) {
        *out++ = (uint8_t)nonce;
        *out++ = (uint8_t)(nonce >> 8);
        nonce |= UNRELIABLE_NONCES;
    }
    plaza_encrypt(&seal->out_key, nonce, NULL, data, size, out);
}

static bool unwrap_unreliable(plaza_seal *seal, uint8_t *data, size_t size) {
    uint64_t next = seal->in[PLAZA_UNRELIABLE], oldest = next > PLAZA_REPLAY_WINDOW ? next - PLAZA_REPLAY_WINDOW : 0;
    uint64_t count = oldest + (uint16_t)((uint64_t)(data[0] | data[1] << 8) - oldest), bit = UINT64_C(1) << count % 64;
    uint64_t *word = &seal->seen[count / 64 % PLAZA_REPLAY_WORDS];
    if (count < next && *word & bit) return false;
    data += COUNT_SIZE;
    if (!plaza_decrypt(&seal->in_key, count | UNRELIABLE_NONCES, NULL, data, size, data)) return false;

    for (uint64_t fresh = (next + 63) / 64; fresh <= count / 64; fresh++) seal->seen[fresh % PLAZA_REPLAY_WORDS] = 0;
    if (count >= next) seal->in[PLAZA_UNRELIABLE] = count + 1;
    *word |= bit;
    return true;
}

const uint8_t *plaza_seal_unwrap(plaza_seal *seal, plaza_channel channel, uint8_t *data, size_t *size) {
    if (*size < plaza_seal_overhead(channel)) return NULL;
    *size -= plaza_seal_overhead(channel);
    if (channel != PLAZA_RELIABLE) return unwrap_unreliable(seal, data, *size) ? data + COUNT_SIZE : NULL;
    if (!plaza_decrypt(&seal->in_key, seal->in[PLAZA_RELIABLE], NULL, data, *size, data)) return NULL;
    seal->in[PLAZA_RELIABLE]++;
    return data;
}
