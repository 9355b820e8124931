/* A token is a format byte, the expiry, the session id, the account, the name, the park, the room's code if it has
 * one, and an authentication tag. */
#include "server/session/token.h"

#include <string.h>

#include <sodium.h>

#include "sim/base/text.h"

enum { FORMAT = 1, EXPIRY_AT = 1, SESSION_ID_AT = 9, ACCOUNT_AT = 17 };
enum { MAX_TEXTS = PLAZA_MAX_ACCOUNT + PLAZA_MAX_NAME + PLAZA_PARK_NAME_MAX + PLAZA_MAX_CODE + 4 };
static_assert(ACCOUNT_AT + MAX_TEXTS + PLAZA_TAG_SIZE <= PLAZA_MAX_TOKEN, "the longest token fits");

/* Keyed BLAKE2b. It covers the audience, so that a token is accepted only where its ticket was. */
static void make_tag(const plaza_key_pair *server, const plaza_ticket_terms *terms, const uint8_t *body, size_t size,
                     uint8_t tag[PLAZA_TAG_SIZE]) {
    plaza_key key;
    crypto_kdf_derive_from_key(key.bytes, sizeof key, FORMAT, "PlazaTok", server->secret.bytes);
    crypto_generichash_state state;
    crypto_generichash_init(&state, key.bytes, sizeof key, PLAZA_TAG_SIZE);
    crypto_generichash_update(&state, (const uint8_t *)terms->audience, strlen(terms->audience) + 1);
    crypto_generichash_update(&state, body, size);
    crypto_generichash_final(&state, tag, PLAZA_TAG_SIZE);
}

static void put_number(uint8_t *at, uint64_t value) {
    for (size_t i = 0; i < sizeof value; i++) at[i] = (uint8_t)(value >> 8 * i);
}

static uint64_t get_number(const uint8_t *at) {
    uint64_t value = 0;
    for (size_t i = 0; i < sizeof value; i++) value |= (uint64_t)at[i] << 8 * i;
    return value;
}

size_t plaza_token_make(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const plaza_identity *identity,
                        uint8_t token[PLAZA_MAX_TOKEN]) {
    token[0] = FORMAT;
    put_number(token + EXPIRY_AT, (uint64_t)terms->now_s + PLAZA_TOKEN_LIFETIME_S);
    put_number(token + SESSION_ID_AT, identity->session_id);
    char *name = stpcpy((char *)token + ACCOUNT_AT, identity->account) + 1;
    char *park = stpcpy(name, identity->name) + 1;
    char *code = stpcpy(park, identity->park) + 1;
    size_t size = (size_t)((*identity->code ? stpcpy(code, identity->code) + 1 : code) - (char *)token);
    make_tag(keyring->server_keys, terms, token, size, token + size);
    return size + PLAZA_TAG_SIZE;
}

static bool is_genuine(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const uint8_t *token,
                       size_t size) {
    for (uint32_t i = 0; size > ACCOUNT_AT + PLAZA_TAG_SIZE && i < keyring->server_key_count; i++) {
        uint8_t tag[PLAZA_TAG_SIZE];
        make_tag(&keyring->server_keys[i], terms, token, size - sizeof tag, tag);
        if (sodium_memcmp(tag, token + size - sizeof tag, sizeof tag) == 0) return token[0] == FORMAT;
    }
    return false;
}

plaza_status plaza_token_verify(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const uint8_t *token,
                                size_t size, plaza_identity *identity, plaza_error *error) {
    if (!is_genuine(keyring, terms, token, size)) {
        return PLAZA_FAIL(error, PLAZA_ERR_TICKET, "the resume token was not made with this server's keys");
    }
    if ((int64_t)get_number(token + EXPIRY_AT) <= terms->now_s) {
        return PLAZA_FAIL(error, PLAZA_ERR_TICKET, "the resume token has expired");
    }
    const char *account = (const char *)token + ACCOUNT_AT, *name = account + strlen(account) + 1,
               *park = name + strlen(name) + 1, *code = park + strlen(park) + 1;
    if (terms->park && strcmp(park, terms->park) != 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_TICKET, "the resume token is for another park");
    }
    identity->session_id = get_number(token + SESSION_ID_AT);
    plaza_text_copy(identity->account, sizeof identity->account, account);
    plaza_text_copy(identity->name, sizeof identity->name, name);
    plaza_text_copy(identity->park, sizeof identity->park, park);
    plaza_text_copy(identity->code, sizeof identity->code,
                    code < (const char *)token + size - PLAZA_TAG_SIZE ? code : "");
    return PLAZA_OK;
}
