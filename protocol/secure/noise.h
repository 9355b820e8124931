/* The handshake Noise_NX_25519_ChaChaPoly_SHA256. The server proves its key, and the client stays anonymous.
 *
 *     greeting  -> e
 *     answer    <- e, ee, s, es
 *
 * Each message may end with a payload. Plaza sends none, and skips any that a later version sends. */
#ifndef PLAZA_NOISE_H
#define PLAZA_NOISE_H

#include "protocol/secure/seal.h"

/* Without payloads. */
enum { PLAZA_GREETING_SIZE = PLAZA_KEY_SIZE, PLAZA_ANSWER_SIZE = 2 * (PLAZA_KEY_SIZE + PLAZA_TAG_SIZE) };

#define PLAZA_PROLOGUE "Plaza"

typedef struct plaza_noise {
    plaza_key chain, hash;
    plaza_key_pair ephemeral;
} plaza_noise;

void plaza_noise_start(plaza_noise *noise, const char *prologue, const plaza_key_pair *ephemeral);

/* The client's first step. Writes the greeting, with the payload. */
void plaza_noise_greet(plaza_noise *noise, const char *payload, uint8_t *greeting);

/* The server's only step. Returns false if the greeting is invalid. Either way the secrets in `noise` are wiped. */
bool plaza_noise_answer(plaza_noise *noise, const plaza_key_pair *own, const uint8_t *greeting, size_t size,
                        const char *payload, uint8_t *answer, plaza_seal *seal);

/* The client's last step. Decrypts the payload in place, and gives the key that the server has proved. Returns false if
 * the answer is invalid. Either way the secrets in `noise` are wiped. */
bool plaza_noise_finish(plaza_noise *noise, uint8_t *answer, size_t size, plaza_key *server, plaza_seal *seal);

#endif
