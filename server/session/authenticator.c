#include "server/session/authenticator.h"

#include <sodium.h>

#include "sim/base/text.h"

static plaza_ticket_terms terms_at(const plaza_authenticator *authenticator, int64_t now_s) {
    const char *park = authenticator->takes_any_park ? NULL : authenticator->park;
    return (plaza_ticket_terms){authenticator->audience, park, now_s};
}

enum { HASH_SIZE = 16, PREFIX_LENGTH = sizeof PLAZA_GUEST_PREFIX - 1 };

/* A guest's credential is a random secret, and the account is named after its hash. So any server recognises the guest
 * without a key or a record, and the name does not reveal the secret. Stored accounts are found by this hash, so it can
 * never change. */
static void name_account(const uint8_t secret[PLAZA_CREDENTIAL_SIZE], char account[PLAZA_MAX_ACCOUNT + 1]) {
    static const uint8_t purpose[crypto_generichash_blake2b_PERSONALBYTES] = "PlazaGuest";
    uint8_t hash[HASH_SIZE];
    crypto_generichash_blake2b_salt_personal(hash, sizeof hash, secret, PLAZA_CREDENTIAL_SIZE, NULL, 0, NULL, purpose);
    plaza_text_copy(account, PLAZA_MAX_ACCOUNT + 1, PLAZA_GUEST_PREFIX);
    sodium_bin2hex(account + PREFIX_LENGTH, 2 * sizeof hash + 1, hash, sizeof hash);
}

static void identify_guest(const Plaza__Hello *hello, plaza_claim *claim) {
    const Plaza__Credential *given = hello->credential;
    bool has_one = given && given->secret.len == PLAZA_CREDENTIAL_SIZE;
    if (!has_one) randombytes_buf(claim->credential, sizeof claim->credential);
    name_account(has_one ? given->secret.data : claim->credential, claim->identity.account);
    claim->is_new_account = !has_one;
}

plaza_status plaza_authenticator_identify(const plaza_authenticator *authenticator, const Plaza__Hello *hello,
                                          int64_t now_s, plaza_claim *claim, plaza_ticket *ticket, plaza_error *error) {
    const plaza_keyring *keyring = &authenticator->keyring;
    const plaza_ticket_terms terms = terms_at(authenticator, now_s);
    plaza_identity *identity = &claim->identity;
    plaza_status status = PLAZA_OK;
    *claim = (plaza_claim){0};
    randombytes_buf(&identity->session_id, sizeof identity->session_id);
    if (hello->resume) {
        const ProtobufCBinaryData *token = &hello->resume->token;
        status = plaza_token_verify(keyring, &terms, token->data, token->len, identity, error);
    } else if (*hello->ticket) {
        status = plaza_ticket_verify(keyring, &terms, hello->ticket, ticket, error);
        if (status != PLAZA_OK) return status;
        plaza_text_copy(identity->account, sizeof identity->account, ticket->account);
        plaza_text_copy(identity->park, sizeof identity->park, ticket->park);
        plaza_text_copy(identity->name, sizeof identity->name, ticket->name);
    } else {
        plaza_text_copy(identity->park, sizeof identity->park, authenticator->park);
        identify_guest(hello, claim);
    }
    if (status != PLAZA_OK || authenticator->admits_guests || !plaza_is_guest(identity->account)) return status;
    return PLAZA_FAIL(error, PLAZA_ERR_TICKET, "this server needs a ticket");
}

size_t plaza_authenticator_issue_token(const plaza_authenticator *authenticator, const plaza_identity *identity,
                                       int64_t now_s, uint8_t token[PLAZA_MAX_TOKEN]) {
    const plaza_ticket_terms terms = terms_at(authenticator, now_s);
    return plaza_token_make(&authenticator->keyring, &terms, identity, token);
}
