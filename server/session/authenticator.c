#include "server/session/authenticator.h"

#include <string.h>

#include <sodium.h>

#include "server/session/guest.h"
#include "server/session/token.h"
#include "sim/base/text.h"

void plaza_authenticator_init(plaza_authenticator *authenticator, const plaza_keyring *keyring, const char *audience,
                              const char *park, bool admits_guests) {
    *authenticator =
        (plaza_authenticator){.keyring = *keyring, .audience = audience, .park = park, .admits_guests = admits_guests};
}

void plaza_authenticator_release(plaza_authenticator *authenticator) {
    plaza_keyring_wipe(&authenticator->keyring);
}

static plaza_ticket_terms terms_at(const plaza_authenticator *authenticator, int64_t now_s) {
    return (plaza_ticket_terms){authenticator->audience, authenticator->takes_any_park ? NULL : authenticator->park,
                                now_s};
}

static plaza_status check_guest(const plaza_authenticator *authenticator, plaza_error *error) {
    return authenticator->admits_guests ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_TICKET, "this server needs a ticket");
}

static plaza_status identify_by_token(const plaza_authenticator *authenticator, ProtobufCBinaryData token,
                                      int64_t now_s, plaza_identity *identity, plaza_error *error) {
    const plaza_ticket_terms terms = terms_at(authenticator, now_s);
    plaza_status status = plaza_token_verify(&authenticator->keyring, &terms, token.data, token.len, identity, error);
    return status == PLAZA_OK && plaza_is_guest(identity->account) ? check_guest(authenticator, error) : status;
}

static plaza_status identify_by_ticket(const plaza_authenticator *authenticator, const char *text, int64_t now_s,
                                       plaza_claim *claim, plaza_ticket *ticket, plaza_error *error) {
    const plaza_ticket_terms terms = terms_at(authenticator, now_s);
    plaza_status status = plaza_ticket_verify(&authenticator->keyring, &terms, text, ticket, error);
    if (status != PLAZA_OK) return status;
    plaza_text_copy(claim->identity.account, sizeof claim->identity.account, ticket->account);
    plaza_text_copy(claim->identity.park, sizeof claim->identity.park, ticket->park);
    plaza_text_copy(claim->identity.name, sizeof claim->identity.name, ticket->name);
    return PLAZA_OK;
}

plaza_status plaza_authenticator_identify(const plaza_authenticator *authenticator, const Plaza__Hello *hello,
                                          int64_t now_s, plaza_claim *claim, plaza_ticket *ticket, plaza_error *error) {
    plaza_identity *identity = &claim->identity;
    *claim = (plaza_claim){0};
    randombytes_buf(&identity->session_id, sizeof identity->session_id);
    if (hello->resume) return identify_by_token(authenticator, hello->resume->token, now_s, identity, error);
    if (*hello->ticket) return identify_by_ticket(authenticator, hello->ticket, now_s, claim, ticket, error);
    plaza_text_copy(identity->park, sizeof identity->park, authenticator->park);
    plaza_guest_identify(hello, claim);
    return check_guest(authenticator, error);
}

size_t plaza_authenticator_issue_token(const plaza_authenticator *authenticator, const plaza_identity *identity,
                                       int64_t now_s, uint8_t token[PLAZA_MAX_TOKEN]) {
    const plaza_ticket_terms terms = terms_at(authenticator, now_s);
    return plaza_token_make(&authenticator->keyring, &terms, identity, token);
}
