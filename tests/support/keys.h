/* Keys for tests. None of them is secret. */
#ifndef PLAZA_TEST_KEYS_H
#define PLAZA_TEST_KEYS_H

#include "server/session/ticket.h"
#include "tests/support/testing.h"

#define SERVER_SECRET "c2VydmVyIGtleSBmb3IgdGVzdHMsIG5vdCBzZWNyZXQ"
#define OTHER_SECRET "YW5vdGhlciBrZXkgZm9yIHRlc3RzLCBubyBzZWNyZXQ"
#define SHARED_SECRET "dGlja2V0IGtleSBmb3IgdGVzdHMsIG5vdCBzZWNyZXQ"
#define ADMIN_TOKEN "an-admin-token-for-tests"

/* The keys use single quotes, as json() expects. */
#define HS256_KEY "{'kty': 'oct', 'kid': 'shared', 'k': '" SHARED_SECRET "'}"
#define OTHER_HS256_KEY "{'kty': 'oct', 'kid': 'other', 'k': '" OTHER_SECRET "'}"
#define KEYS_WITH(server_keys, ticket_keys)                                                                            \
    "{'plaza_keys': 1, 'server_keys': ['" server_keys "'], 'ticket_keys': [" ticket_keys                               \
    "], 'admin_tokens': ['" ADMIN_TOKEN "']}"
#define TEST_KEYS KEYS_WITH(SERVER_SECRET, HS256_KEY)

plaza_keyring keyring_from(const char *text);

/* The public key of a secret key, as text. */
plaza_key_text public_key_of(const char *secret);

#endif
