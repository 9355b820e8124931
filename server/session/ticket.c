#include "server/session/ticket.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sim/base/text.h"

#define REFUSE(error, ...) PLAZA_FAIL(error, PLAZA_ERR_TICKET, "the ticket " __VA_ARGS__)

/* ---- Signatures */

static void hmac(const plaza_ticket_key *key, const char *text, size_t length, uint8_t *tag) {
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, key->secret, key->secret_size);
    crypto_auth_hmacsha256_update(&state, (const uint8_t *)text, length);
    crypto_auth_hmacsha256_final(&state, tag);
}

static bool has_signed(const plaza_ticket_key *key, const char *text, size_t length, const uint8_t *signature,
                       size_t size) {
    if (key->algorithm == PLAZA_EDDSA) {
        return size == crypto_sign_BYTES &&
               crypto_sign_verify_detached(signature, (const uint8_t *)text, length, key->public.bytes) == 0;
    }
    uint8_t expected[crypto_auth_hmacsha256_BYTES];
    hmac(key, text, length, expected);
    return size == sizeof expected && sodium_memcmp(signature, expected, size) == 0;
}

/* NULL unless the part is an object. */
static json_t *decode_part(const char *start, const char *end) {
    char bytes[PLAZA_MAX_TICKET];
    size_t size;
    if (!plaza_base64_decode(start, (size_t)(end - start), bytes, sizeof bytes, &size)) return NULL;
    json_t *value = json_loadb(bytes, size, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, NULL);
    if (json_is_object(value)) return value;
    json_decref(value);
    return NULL;
}

static bool equals(const json_t *value, const char *text) {
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

/* NULL if the member is absent, null or "", since backends write a missing value in all three ways. */
static const json_t *optional_member(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) || equals(value, "") ? NULL : value;
}

/* The header only chooses among keys. Each key has one algorithm, so a public key never serves as a shared secret. */
static plaza_status check_signature(const plaza_keyring *keyring, const json_t *header, const char *text,
                                    const char *last_dot, plaza_error *error) {
    const json_t *name = json_object_get(header, "alg"), *id = optional_member(header, "kid");
    plaza_algorithm algorithm = equals(name, "HS256") ? PLAZA_HS256 : PLAZA_EDDSA;
    if (algorithm == PLAZA_EDDSA && !equals(name, "EdDSA") && !equals(name, "Ed25519")) {
        return REFUSE(error, "must be signed with HS256 or EdDSA");
    }
    if (json_object_get(header, "crit")) return REFUSE(error, "has a \"crit\" header, which is not supported");
    uint8_t signature[crypto_sign_BYTES];
    size_t size = 0;
    bool tried = false;
    bool decoded = plaza_base64_decode(last_dot + 1, strlen(last_dot + 1), signature, sizeof signature, &size);
    for (uint32_t i = 0; i < keyring->ticket_key_count; i++) {
        const plaza_ticket_key *key = &keyring->ticket_keys[i];
        if (key->algorithm != algorithm || (id && *key->id && !equals(id, key->id))) continue;
        if (decoded && has_signed(key, text, (size_t)(last_dot - text), signature, size)) return PLAZA_OK;
        tried = true;
    }
    return tried ? REFUSE(error, "has a wrong signature") : REFUSE(error, "is signed with a key that the server lacks");
}

/* ---- Claims */

static plaza_status read_text(const json_t *claims, const char *key, char *text, size_t capacity, plaza_error *error) {
    const char *value = json_string_value(json_object_get(claims, key));
    if (!value || !*value || !plaza_text_is_plain(value, capacity - 1)) {
        return REFUSE(error, "needs \"%s\" to be a string of 1 to %zu bytes without control characters", key,
                      capacity - 1);
    }
    plaza_text_copy(text, capacity, value);
    return PLAZA_OK;
}

static plaza_status read_optional_text(const json_t *claims, const char *key, char *text, size_t capacity,
                                       plaza_error *error) {
    return optional_member(claims, key) ? read_text(claims, key, text, capacity, error) : PLAZA_OK;
}

/* A name is only shown, so a long name is cut. The other texts are identifiers, which could collide if cut. */
static plaza_status read_name(const json_t *claims, plaza_ticket *ticket, plaza_error *error) {
    const json_t *name = optional_member(claims, "name");
    if (!name) return PLAZA_OK;
    if (!json_is_string(name) || !plaza_text_is_plain(json_string_value(name), PLAZA_MAX_TICKET)) {
        return REFUSE(error, "needs \"name\" to be a string without control characters");
    }
    plaza_text_copy(ticket->name, sizeof ticket->name, json_string_value(name));
    return PLAZA_OK;
}

static plaza_status read_preferences(const json_t *claims, plaza_seat_preferences *out, plaza_error *error) {
    const json_t *size = optional_member(claims, "party_size");
    double count = size ? json_number_value(size) : 1;
    if (count < 1 || count > PLAZA_MAX_PARTY || count != (uint32_t)count) {
        return REFUSE(error, "needs \"party_size\" to be a whole number from 1 to %d", PLAZA_MAX_PARTY);
    }
    out->party_size = (uint32_t)count;
    plaza_status status = read_optional_text(claims, "party", out->party, sizeof out->party, error);
    if (status == PLAZA_OK) status = read_optional_text(claims, "room_code", out->code, sizeof out->code, error);
    if (status == PLAZA_OK) status = read_optional_text(claims, "friend", out->friend, sizeof out->friend, error);
    return status;
}

static bool is_for(const json_t *audience, const char *name) {
    for (size_t i = 0; i < json_array_size(audience); i++) {
        if (equals(json_array_get(audience, i), name)) return true;
    }
    return equals(audience, name);
}

static plaza_status check_times(const json_t *claims, int64_t now_s, int64_t *expires_s, plaza_error *error) {
    const json_t *expiry = json_object_get(claims, "exp"), *start = optional_member(claims, "nbf");
    if (!json_is_number(expiry) || (start && !json_is_number(start))) {
        return REFUSE(error, "needs \"exp\", and any \"nbf\", to be seconds since 1970");
    }
    double left_s = json_number_value(expiry) - (double)now_s;
    if (left_s <= -PLAZA_TICKET_LEEWAY_S) return REFUSE(error, "expired %.6g s ago", -left_s);
    if (left_s > PLAZA_TICKET_LONGEST_S + PLAZA_TICKET_LEEWAY_S) return REFUSE(error, "must expire within a day");
    if (json_number_value(start) > (double)(now_s + PLAZA_TICKET_LEEWAY_S)) return REFUSE(error, "is not valid yet");
    *expires_s = now_s + (int64_t)left_s + 1 + PLAZA_TICKET_LEEWAY_S;
    return PLAZA_OK;
}

static plaza_status read_claims(const json_t *claims, const plaza_ticket_terms *terms, plaza_ticket *ticket,
                                plaza_error *error) {
    if (!is_for(json_object_get(claims, "aud"), terms->audience)) {
        return REFUSE(error, "needs \"aud\" to be \"%s\"", terms->audience);
    }
    if (terms->park && !equals(json_object_get(claims, "park"), terms->park)) {
        return REFUSE(error, "needs \"park\" to be \"%s\"", terms->park);
    }
    plaza_status status = check_times(claims, terms->now_s, &ticket->expires_s, error);
    if (status == PLAZA_OK) status = read_text(claims, "jti", ticket->id, sizeof ticket->id, error);
    if (status == PLAZA_OK) status = read_text(claims, "sub", ticket->account, sizeof ticket->account, error);
    if (status == PLAZA_OK) status = read_text(claims, "park", ticket->park, sizeof ticket->park, error);
    if (status == PLAZA_OK) status = read_name(claims, ticket, error);
    if (status == PLAZA_OK) status = read_preferences(claims, &ticket->preferences, error);
    if (status != PLAZA_OK || !plaza_is_guest(ticket->account)) return status;
    return REFUSE(error, "may not have a \"sub\" that starts with \"" PLAZA_GUEST_PREFIX "\"");
}

plaza_status plaza_ticket_verify(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const char *text,
                                 plaza_ticket *ticket, plaza_error *error) {
    *ticket = (plaza_ticket){0};
    if (strlen(text) > PLAZA_MAX_TICKET) return REFUSE(error, "is over %d bytes long", PLAZA_MAX_TICKET);
    const char *first_dot = strchr(text, '.'), *last_dot = strrchr(text, '.');
    json_t *header = first_dot != last_dot ? decode_part(text, first_dot) : NULL;
    if (!header) return REFUSE(error, "is not a JWT");
    plaza_status status = check_signature(keyring, header, text, last_dot, error);
    json_decref(header);
    if (status != PLAZA_OK) return status;
    json_t *claims = decode_part(first_dot + 1, last_dot);
    status = claims ? read_claims(claims, terms, ticket, error) : REFUSE(error, "has claims that are no JSON object");
    json_decref(claims);
    return status;
}

/* ---- Minting */

static bool append(char *text, const char *before, const void *bytes, size_t size) {
    size_t length = strlen(text) + strlen(before);
    if (length + sodium_base64_encoded_len(size, sodium_base64_VARIANT_URLSAFE_NO_PADDING) > PLAZA_MAX_TICKET + 1) {
        return false;
    }
    memcpy(text + strlen(text), before, strlen(before) + 1);
    sodium_bin2base64(text + length, PLAZA_MAX_TICKET + 1 - length, bytes, size,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    return true;
}

bool plaza_ticket_sign(const plaza_ticket_key *key, const char *header, const char *claims,
                       char text[PLAZA_MAX_TICKET + 1]) {
    uint8_t signature[crypto_sign_BYTES];
    *text = '\0';
    if (!append(text, "", header, strlen(header)) || !append(text, ".", claims, strlen(claims))) return false;
    if (key->algorithm == PLAZA_HS256) {
        hmac(key, text, strlen(text), signature);
        return append(text, ".", signature, crypto_auth_hmacsha256_BYTES);
    }
    crypto_sign_detached(signature, NULL, (const uint8_t *)text, strlen(text), key->secret);
    return append(text, ".", signature, sizeof signature);
}

static char *dump(json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT);
    json_decref(value);
    return text;
}

plaza_status plaza_ticket_mint(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const char *account,
                               int64_t lifetime_s, char text[PLAZA_MAX_TICKET + 1], plaza_error *error) {
    return plaza_ticket_mint_with(keyring, terms, account, lifetime_s, NULL, text, error);
}

plaza_status plaza_ticket_mint_with(const plaza_keyring *keyring, const plaza_ticket_terms *terms, const char *account,
                                    int64_t lifetime_s, json_t *more, char text[PLAZA_MAX_TICKET + 1],
                                    plaza_error *error) {
    const plaza_ticket_key *key = keyring->ticket_keys, *end = key + keyring->ticket_key_count;
    while (key < end && key->secret_size == 0) key++;
    if (key == end) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "there is no ticket key with a \"d\" or a \"k\" to sign with");
    }
    plaza_key id;
    randombytes_buf(&id, sizeof id);
    char *header = dump(json_pack("{ssss*}", "alg", key->algorithm == PLAZA_HS256 ? "HS256" : "EdDSA", "kid",
                                  *key->id ? key->id : NULL));
    json_t *all = json_pack("{sssssssIss%}", "sub", account, "park", terms->park, "aud", terms->audience, "exp",
                            (json_int_t)terms->now_s + lifetime_s, "jti", plaza_key_spell(&id).text, (size_t)22);
    json_object_update(all, more);
    char *claims = dump(all);
    bool made = header && claims && plaza_ticket_sign(key, header, claims, text);
    free(header);
    free(claims);
    return made ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the account is too long, or is not UTF-8");
}
