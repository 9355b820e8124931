#include "server/session/guest.h"

#include <sodium.h>

#include "sim/base/text.h"

enum { HASH_SIZE = 16, PREFIX_LENGTH = sizeof PLAZA_GUEST_PREFIX - 1 };

/* Stored accounts are found by this hash, so it can never change. */
static void name_account(const uint8_t secret[PLAZA_CREDENTIAL_SIZE], char account[PLAZA_MAX_ACCOUNT + 1]) {
    static const uint8_t purpose[crypto_generichash_blake2b_PERSONALBYTES] = "PlazaGuest";
    uint8_t hash[HASH_SIZE];
    crypto_generichash_blake2b_salt_personal(hash, sizeof hash, secret, PLAZA_CREDENTIAL_SIZE, NULL, 0, NULL, purpose);
    plaza_text_copy(account, PLAZA_MAX_ACCOUNT + 1, PLAZA_GUEST_PREFIX);
    sodium_bin2hex(account + PREFIX_LENGTH, 2 * sizeof hash + 1, hash, sizeof hash);
}

void plaza_guest_identify(const Plaza__Hello *hello, plaza_claim *claim) {
    const Plaza__Credential *given = hello->credential;
    bool has_one = given && given->secret.len == PLAZA_CREDENTIAL_SIZE;
    if (!has_one) randombytes_buf(claim->credential, sizeof claim->credential);
    name_account(has_one ? given->secret.data : claim->credential, claim->identity.account);
    claim->is_new_account = !has_one;
}

Plaza__ServerMessage plaza_guest_credential(const plaza_claim *claim, Plaza__Credential *wire) {
    *wire = (Plaza__Credential)PLAZA__CREDENTIAL__INIT;
    wire->secret = (ProtobufCBinaryData){sizeof claim->credential, (uint8_t *)claim->credential};
    return PLAZA_TO_CLIENT(CREDENTIAL, credential, wire);
}
