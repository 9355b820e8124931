#include "server/session/keyring.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <sodium.h>

#include "server/base/file.h"
#include "sim/base/text.h"
#include "sim/json/reader.h"

enum { MAX_FILE_SIZE = 65536, FORMAT = 1, MIN_TOKEN_LENGTH = 16, MAX_TOKEN_LENGTH = 256 };

static plaza_key read_key(const plaza_json *node) {
    plaza_key key = {0};
    const char *text = plaza_json_string(node, NULL);
    if (text && !plaza_key_parse(text, strlen(text), &key)) {
        plaza_json_fail(node, "must be 32 bytes in base64url, which is %d characters without padding",
                        PLAZA_KEY_LENGTH);
    }
    return key;
}

/* Some libraries export the members that a key lacks as null. */
static plaza_json optional_member(const plaza_json *jwk, const char *name) {
    plaza_json member = plaza_json_optional(jwk, name);
    if (json_is_null(member.value)) member.value = NULL;
    return member;
}

static void read_shared_secret(const plaza_json *jwk, plaza_ticket_key *key) {
    plaza_json k = plaza_json_required(jwk, "k");
    const char *text = plaza_json_string(&k, "");
    if (!plaza_base64_decode(text, strlen(text), key->secret, sizeof key->secret, &key->secret_size) ||
        key->secret_size < PLAZA_KEY_SIZE) {
        plaza_json_fail(&k, "must be %d to %zu bytes in base64url without padding", PLAZA_KEY_SIZE, sizeof key->secret);
    }
}

static void read_edwards_key(const plaza_json *jwk, plaza_ticket_key *key) {
    plaza_json curve = plaza_json_required(jwk, "crv"), x = plaza_json_required(jwk, "x");
    plaza_json d = optional_member(jwk, "d");
    if (strcmp(plaza_json_string(&curve, ""), "Ed25519") != 0) plaza_json_fail(&curve, "must be \"Ed25519\"");
    key->algorithm = PLAZA_EDDSA;
    key->public = read_key(&x);
    if (!d.value) return;
    plaza_key seed = read_key(&d), public;
    crypto_sign_seed_keypair(public.bytes, key->secret, seed.bytes);
    key->secret_size = crypto_sign_SECRETKEYBYTES;
    if (memcmp(&public, &key->public, sizeof public) != 0) plaza_json_fail(&d, "is not the private key of \"x\"");
}

/* A JSON Web Key, whose other members are ignored as RFC 7517 asks. */
static void read_ticket_key(const plaza_json *jwk, plaza_ticket_key *key) {
    if (!plaza_json_is_object(jwk)) return;
    plaza_json type = plaza_json_required(jwk, "kty"), id = optional_member(jwk, "kid");
    if (!plaza_text_is_plain(plaza_json_string(&id, ""), PLAZA_MAX_KEY_ID)) {
        plaza_json_fail(&id, "must be at most %d bytes without control characters", PLAZA_MAX_KEY_ID);
    }
    plaza_text_copy(key->id, sizeof key->id, plaza_json_string(&id, ""));
    if (strcmp(plaza_json_string(&type, ""), "oct") == 0) {
        read_shared_secret(jwk, key);
    } else if (strcmp(plaza_json_string(&type, ""), "OKP") == 0) {
        read_edwards_key(jwk, key);
    } else {
        plaza_json_fail(&type, "must be \"oct\" for HS256 or \"OKP\" for EdDSA");
    }
}

/* Hashes have one length, so comparing them takes the same time for any guess. */
static plaza_key hash_token(const char *token) {
    plaza_key hash;
    crypto_hash_sha256(hash.bytes, (const uint8_t *)token, strlen(token));
    return hash;
}

static plaza_key read_admin_token(const plaza_json *node) {
    const char *token = plaza_json_string(node, "");
    if (strlen(token) < MIN_TOKEN_LENGTH || !plaza_text_is_plain(token, MAX_TOKEN_LENGTH) || strchr(token, ' ')) {
        plaza_json_fail(node, "must be %d to %d characters without spaces", MIN_TOKEN_LENGTH, MAX_TOKEN_LENGTH);
    }
    return hash_token(token);
}

static uint32_t count_keys(const plaza_json *list) {
    size_t count = plaza_json_length(list);
    if (count > PLAZA_MAX_KEYS) plaza_json_fail(list, "may hold at most %d", PLAZA_MAX_KEYS);
    return count > PLAZA_MAX_KEYS ? 0 : (uint32_t)count;
}

static void read_keyring(plaza_keyring *keyring, const plaza_json *root) {
    plaza_json format = plaza_json_required(root, "plaza_keys"), servers = plaza_json_required(root, "server_keys");
    plaza_json tickets = plaza_json_optional(root, "ticket_keys"), admins = plaza_json_optional(root, "admin_tokens");
    plaza_json_count(&format, FORMAT, FORMAT, FORMAT);
    PLAZA_JSON_KEYS(root, "plaza_keys", "server_keys", "ticket_keys", "admin_tokens");
    for (uint32_t count = count_keys(&servers); keyring->server_key_count < count; keyring->server_key_count++) {
        plaza_json node = plaza_json_element(&servers, keyring->server_key_count);
        plaza_key secret = read_key(&node);
        keyring->server_keys[keyring->server_key_count] = plaza_key_pair_of(&secret);
    }
    if (keyring->server_key_count == 0) plaza_json_fail(&servers, "needs at least one key");
    for (uint32_t count = count_keys(&tickets); keyring->ticket_key_count < count; keyring->ticket_key_count++) {
        plaza_json node = plaza_json_element(&tickets, keyring->ticket_key_count);
        read_ticket_key(&node, &keyring->ticket_keys[keyring->ticket_key_count]);
    }
    for (uint32_t count = count_keys(&admins); keyring->admin_token_count < count; keyring->admin_token_count++) {
        plaza_json node = plaza_json_element(&admins, keyring->admin_token_count);
        keyring->admin_tokens[keyring->admin_token_count] = read_admin_token(&node);
    }
}

plaza_status plaza_keyring_parse(plaza_keyring *keyring, const char *text, size_t size, plaza_error *error) {
    *keyring = (plaza_keyring){0};
    plaza_status status = plaza_secure_start(error);
    if (status != PLAZA_OK) return status;
    plaza_json_document document;
    plaza_json root = plaza_json_open(&document, text, size, error);
    char *quote = !root.value && error ? strstr(error->message, " near ") : NULL;
    if (quote) *quote = '\0';
    read_keyring(keyring, &root);
    status = plaza_json_close(&document);
    if (status != PLAZA_OK) plaza_keyring_wipe(keyring);
    return status;
}

plaza_status plaza_keyring_load(plaza_keyring *keyring, const char *path, plaza_error *error) {
    *keyring = (plaza_keyring){0};
    plaza_status status = plaza_secure_start(error);
    if (status == PLAZA_OK && !*path) keyring->server_keys[keyring->server_key_count++] = plaza_key_pair_random();
    if (status != PLAZA_OK || !*path) return status;
    if (strchr(path, '{')) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "keys: must be the path of a file, and not its JSON");
    }
    plaza_text_file file;
    status = plaza_read_text_file(path, MAX_FILE_SIZE, &file, error);
    if (status != PLAZA_OK) return status;
    status = plaza_keyring_parse(keyring, file.text, file.size, error);
    sodium_memzero(file.text, file.size);
    free(file.text);
    if (status != PLAZA_OK) plaza_error_prefix(error, path);
    return status;
}

plaza_status plaza_keyring_generate(const char *path, plaza_error *error) {
    plaza_status status = plaza_secure_start(error);
    if (status != PLAZA_OK) return status;
    struct {
        plaza_key server, seed, admin, public;
        uint8_t signing[crypto_sign_SECRETKEYBYTES];
    } fresh;
    randombytes_buf(&fresh, sizeof fresh);
    crypto_sign_seed_keypair(fresh.public.bytes, fresh.signing, fresh.seed.bytes);

    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool written = file >= 0 &&
                   dprintf(file,
                           "{\n  \"plaza_keys\": %d,\n  \"server_keys\": [\"%s\"],\n  \"ticket_keys\": [\n"
                           "    {\n      \"kid\": \"%.8s\",\n      \"kty\": \"OKP\",\n      \"crv\": \"Ed25519\",\n"
                           "      \"x\": \"%s\",\n      \"d\": \"%s\"\n    }\n  ],\n  \"admin_tokens\": [\"%s\"]\n}\n",
                           FORMAT, plaza_key_spell(&fresh.server).text, plaza_key_spell(&fresh.public).text,
                           plaza_key_spell(&fresh.public).text, plaza_key_spell(&fresh.seed).text,
                           plaza_key_spell(&fresh.admin).text) > 0;
    int cause = errno;
    sodium_memzero(&fresh, sizeof fresh);
    if (file >= 0) close(file);
    if (file >= 0 && !written) unlink(path);
    return written ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_FILE, "%s: cannot be created: %s", path, strerror(cause));
}

bool plaza_keyring_has_admin_token(const plaza_keyring *keyring, const char *token) {
    plaza_key hash = hash_token(token);
    bool found = false;
    for (uint32_t i = 0; i < keyring->admin_token_count; i++) {
        found |= sodium_memcmp(&hash, &keyring->admin_tokens[i], sizeof hash) == 0;
    }
    return found;
}

void plaza_keyring_wipe(plaza_keyring *keyring) {
    sodium_memzero(keyring, sizeof *keyring);
}
