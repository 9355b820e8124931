/* Encrypts and authenticates the messages of one connection with ChaCha20-Poly1305, once its handshake has given the
 * keys.
 *
 * Each direction has a key, and each channel its own nonces. The reliable channel counts them on both ends, as Noise
 * does. An unreliable message carries the low bits of its count, and a window of recent counts refuses replays. */
#ifndef PLAZA_SEAL_H
#define PLAZA_SEAL_H

#include "protocol/messages.h"
#include "protocol/secure/keys.h"

/* A burst of the park's chunks can be overtaken by hundreds of other messages. */
enum { PLAZA_REPLAY_WORDS = 16, PLAZA_REPLAY_WINDOW = 64 * (PLAZA_REPLAY_WORDS - 1) };

typedef struct plaza_seal {
    plaza_key in_key;
    uint64_t in[PLAZA_CHANNELS]; /* One more than the highest count that has been accepted. */
    uint64_t seen[PLAZA_REPLAY_WORDS];
    plaza_key out_key;
    uint64_t out[PLAZA_CHANNELS];
} plaza_seal;

static inline size_t plaza_seal_overhead(plaza_channel channel) {
    return channel == PLAZA_RELIABLE ? PLAZA_TAG_SIZE : PLAZA_SEAL_OVERHEAD;
}

/* Writes `size` bytes and the overhead. */
void plaza_seal_wrap(plaza_seal *seal, plaza_channel channel, const uint8_t *data, size_t size, uint8_t *out);

/* Decrypts in place, and returns the message, or NULL for one that is forged, damaged, replayed or too late. */
const uint8_t *plaza_seal_unwrap(plaza_seal *seal, plaza_channel channel, uint8_t *data, size_t *size);

/* Noise's ENCRYPT and DECRYPT. `size` is the plain text's, and the tag follows the cipher text. */
void plaza_encrypt(const plaza_key *key, uint64_t nonce, const plaza_key *associated, const uint8_t *plain, size_t size,
                   uint8_t *cipher);
bool plaza_decrypt(const plaza_key *key, uint64_t nonce, const plaza_key *associated, const uint8_t *cipher,
                   size_t size, uint8_t *plain);

#endif
