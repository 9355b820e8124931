#include "server/trust/warden.h"

#include <string.h>

#include <sodium.h>

#include "server/trust/guest.h"
#include "server/trust/token.h"
#include "sim/base/text.h"

void plaza_warden_init(plaza_warden *warden, const plaza_keyring *keyring, const char *audience, const char *park,
                       bool admits_guests) {
    *warden = (plaza_warden){.keyring = *keyring, .audience = audience, .park = park, .admits_guests = admits_guests};
}

void plaza_warden_release(plaza_warden *warden) {
    plaza_keyring_wipe(&warden->keyring);
}

static plaza_ticket_terms terms_at(const plaza_warden *warden, int64_t now_s) {
    return (plaza_ticket_terms){warden->audience, warden->in_fleet ? NULL : warden->park, now_s};
}

static plaza_status check_guest(const plaza_warden *warden, plaza_error *error) {
    return warden->admits_guests ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_TICKET, "this server needs a ticket");
}

static plaza_status identify_by_token(const plaza_warden *warden, ProtobufCBinaryData token, int64_t now_s,
                                      plaza_identity *identity, plaza_error *error) {
    const plaza_ticket_terms terms = terms_at(warden, now_s);
    plaza_status status = plaza_token_verify(&warden->keyring, &terms, token.data, token.len, identity, error);
    return status == PLAZA_OK && plaza_is_guest(identity->account) ? check_guest(warden, error) : status;
}

static plaza_status identify_by_ticket(const plaza_warden *warden, const char *text, int64_t now_s, plaza_claim *claim,
                                       plaza_ticket *ticket, plaza_error *error) {
    const plaza_ticket_terms terms = terms_at(warden, now_s);
    plaza_status status = plaza_ticket_verify(&warden->keyring, &terms, text, ticket, error);
    if (status != PLAZA_OK) return status;
    plaza_text_copy(claim->identity.account, sizeof claim->identity.account, ticket->account);
    plaza_text_copy(claim->identity.park, sizeof claim->identity.park, ticket->park);
    plaza_text_copy(claim->identity.name, sizeof claim->identity.name, ticket->name);
    return PLAZA_OK;
}

plaza_status plaza_warden_identify(const plaza_warden *warden, const Plaza__Hello *hello, int64_t now_s,
                                   plaza_claim *claim, plaza_ticket *ticket, plaza_error *error) {
    plaza_identity *identity = &claim->identity;
    *claim = (plaza_claim){0};
    randombytes_buf(&identity->stay, sizeof identity->stay);
    if (hello->resume) return identify_by_token(warden, hello->resume->token, now_s, identity, error);
    if (*hello->ticket) return identify_by_ticket(warden, hello->ticket, now_s, claim, ticket, error);
    plaza_text_copy(identity->park, sizeof identity->park, warden->park);
    plaza_guest_identify(hello, claim);
    return check_guest(warden, error);
}

size_t plaza_warden_vouch(const plaza_warden *warden, const plaza_identity *identity, int64_t now_s,
                          uint8_t token[PLAZA_MAX_TOKEN]) {
    const plaza_ticket_terms terms = terms_at(warden, now_s);
    return plaza_token_make(&warden->keyring, &terms, identity, token);
}
