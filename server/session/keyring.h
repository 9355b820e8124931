/* The server's secrets, and the JSON file that holds them. docs/deployment.md gives its format. */
#ifndef PLAZA_SESSION_KEYRING_H
#define PLAZA_SESSION_KEYRING_H

#include "protocol/secure/keys.h"

enum { PLAZA_MAX_KEYS = 8, PLAZA_MAX_KEY_ID = 255, PLAZA_MAX_SHARED_SECRET = 256 };

typedef enum plaza_algorithm { PLAZA_HS256, PLAZA_EDDSA } plaza_algorithm;

typedef struct plaza_ticket_key {
    plaza_algorithm algorithm;
    char id[PLAZA_MAX_KEY_ID + 1];
    plaza_key public;   /* Of EdDSA. */
    size_t secret_size; /* 0 if the key can only verify. */
    uint8_t secret[PLAZA_MAX_SHARED_SECRET];
} plaza_ticket_key;

typedef struct plaza_keyring {
    uint32_t server_key_count, ticket_key_count, admin_token_count;
    plaza_key_pair server_keys[PLAZA_MAX_KEYS]; /* The first is in use. The others verify older tokens. */
    plaza_ticket_key ticket_keys[PLAZA_MAX_KEYS];
    plaza_key admin_tokens[PLAZA_MAX_KEYS]; /* Hashed. */
} plaza_keyring;

/* No error quotes a secret. A failure leaves the keyring empty. */
plaza_status plaza_keyring_parse(plaza_keyring *keyring, const char *text, size_t size, plaza_error *error);

/* A path of "" gives a random server key and nothing else. */
plaza_status plaza_keyring_load(plaza_keyring *keyring, const char *path, plaza_error *error);

/* Writes a file with one new secret of each kind, which only its owner may read. It overwrites nothing. */
plaza_status plaza_keyring_generate(const char *path, plaza_error *error);

bool plaza_keyring_has_admin_token(const plaza_keyring *keyring, const char *token);

void plaza_keyring_wipe(plaza_keyring *keyring);

#endif
