#include "server/trust/warden.h"

#include <stdio.h>
#include <string.h>

#include <sodium.h>

#include "server/trust/token.h"
#include "sim/base/text.h"

void plaza_warden_init(plaza_warden *warden, const plaza_keyring *keyring, const char *audience, const char *park,
                       bool admits_guests) {
    *warden = (plaza_warden){.keyring = *keyring, .audience = audience, .park = park, .admits_guests = admits_guests};
    crypto_shorthash_keygen(warden->hash_key);
}

void plaza_warden_release(plaza_warden *warden) {
    plaza_keyring_wipe(&warden->keyring);
    plaza_ledger_release(&warden->ledger);
    plaza_bans_release(&warden->bans);
}

static plaza_ticket_terms terms_at(const plaza_warden *warden, int64_t now_s) {
    return (plaza_ticket_terms){warden->audience, warden->in_fleet ? NULL : warden->park, now_s};
}

static uint64_t ledger_key(const plaza_warden *warden, const char *account, const char *ticket_id) {
    char both[2 * sizeof(plaza_identity)];
    int length = snprintf(both, sizeof both, "%s\n%s", account, ticket_id);
    uint64_t key;
    crypto_shorthash((uint8_t *)&key, (const uint8_t *)both, (unsigned)length, warden->hash_key);
    return key;
}

/* For as long as an earlier token could be good, the ledger has for each account either the one stay whose tokens
 * count, or the status with which all of them are refused. */
static uint32_t mark_of(uint64_t stay) {
    return (uint32_t)stay | 1U << 31;
}

static bool note_account(plaza_warden *warden, const char *account, uint32_t value, int64_t now_s) {
    return plaza_ledger_add(&warden->ledger, ledger_key(warden, account, ""), value, now_s + PLAZA_TOKEN_LIFETIME_S,
                            now_s);
}

static plaza_status check_guest(const plaza_warden *warden, plaza_error *error) {
    return warden->admits_guests ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_TICKET, "this server needs a ticket");
}

static plaza_status identify_by_token(const plaza_warden *warden, ProtobufCBinaryData token, int64_t now_s,
                                      plaza_identity *identity, plaza_error *error) {
    const plaza_ticket_terms terms = terms_at(warden, now_s);
    plaza_status status = plaza_token_verify(&warden->keyring, &terms, token.data, token.len, identity, error);
    if (status == PLAZA_OK && plaza_is_guest(identity->account)) status = check_guest(warden, error);
    if (status != PLAZA_OK) return status;
    uint32_t noted = plaza_ledger_find(&warden->ledger, ledger_key(warden, identity->account, ""), now_s);
    if (noted == 0 || noted == mark_of(identity->stay)) return PLAZA_OK;
    if (noted == mark_of(noted)) {
        return PLAZA_FAIL(error, PLAZA_ERR_REPLACED, "this account has joined from somewhere else");
    }
    return PLAZA_FAIL(error, (plaza_status)noted, "the server ended this stay while the client was away");
}

static plaza_status identify_by_ticket(const plaza_warden *warden, const char *text, int64_t now_s, plaza_claim *claim,
                                       plaza_ticket *ticket, plaza_error *error) {
    const plaza_ticket_terms terms = terms_at(warden, now_s);
    plaza_status status = plaza_ticket_verify(&warden->keyring, &terms, text, ticket, error);
    if (status != PLAZA_OK) return status;
    claim->ticket = ledger_key(warden, ticket->account, ticket->id);
    if (plaza_ledger_find(&warden->ledger, claim->ticket, now_s)) {
        return PLAZA_FAIL(error, PLAZA_ERR_TICKET, "the ticket has been used already");
    }
    claim->expires_s = ticket->expires_s;
    plaza_text_copy(claim->identity.account, sizeof claim->identity.account, ticket->account);
    plaza_text_copy(claim->identity.park, sizeof claim->identity.park, ticket->park);
    plaza_text_copy(claim->identity.name, sizeof claim->identity.name, ticket->name);
    return PLAZA_OK;
}

static plaza_status check_ban(const plaza_warden *warden, plaza_ban_kind kind, const char *whom, int64_t now_s,
                              plaza_error *error) {
    const plaza_ban *ban = plaza_bans_find(&warden->bans, kind, whom, now_s);
    return ban ? PLAZA_FAIL(error, PLAZA_ERR_BANNED, "%s", ban->message) : PLAZA_OK;
}

plaza_status plaza_warden_check_bans(const plaza_warden *warden, const char *address, const char *account,
                                     int64_t now_s, plaza_error *error) {
    plaza_status status = check_ban(warden, PLAZA_BAN_ADDRESS, address, now_s, error);
    return status == PLAZA_OK ? check_ban(warden, PLAZA_BAN_ACCOUNT, account, now_s, error) : status;
}

plaza_status plaza_warden_identify(const plaza_warden *warden, const char *address, const Plaza__Hello *hello,
                                   int64_t now_s, plaza_claim *claim, plaza_ticket *ticket, plaza_error *error) {
    plaza_identity *identity = &claim->identity;
    plaza_status status = check_ban(warden, PLAZA_BAN_ADDRESS, address, now_s, error);
    if (status != PLAZA_OK) return status;
    uint64_t random[2];
    randombytes_buf(random, sizeof random);
    *claim = (plaza_claim){.identity.stay = random[0]};
    if (hello->resume) {
        status = identify_by_token(warden, hello->resume->token, now_s, identity, error);
    } else if (*hello->ticket) {
        status = identify_by_ticket(warden, hello->ticket, now_s, claim, ticket, error);
    } else {
        plaza_text_copy(identity->park, sizeof identity->park, warden->park);
        snprintf(identity->account, sizeof identity->account, PLAZA_GUEST_PREFIX "%016llx",
                 (unsigned long long)random[1]);
        status = check_guest(warden, error);
    }
    return status == PLAZA_OK ? check_ban(warden, PLAZA_BAN_ACCOUNT, identity->account, now_s, error) : status;
}

plaza_status plaza_warden_admit(plaza_warden *warden, const plaza_claim *claim, int64_t now_s, plaza_error *error) {
    if (!claim->expires_s || warden->in_fleet ||
        (plaza_ledger_add(&warden->ledger, claim->ticket, 1, claim->expires_s, now_s) &&
         note_account(warden, claim->identity.account, mark_of(claim->identity.stay), now_s))) {
        return PLAZA_OK;
    }
    return PLAZA_FAIL(error, PLAZA_ERR_SERVER_BUSY,
                      "the server cannot remember any more spent tickets; try again later");
}

size_t plaza_warden_vouch(const plaza_warden *warden, const plaza_identity *identity, int64_t now_s,
                          uint8_t token[PLAZA_MAX_TOKEN]) {
    const plaza_ticket_terms terms = terms_at(warden, now_s);
    return plaza_token_make(&warden->keyring, &terms, identity, token);
}

bool plaza_warden_revoke(plaza_warden *warden, const char *account, plaza_status reason, int64_t now_s) {
    /* A guest can come back as another, and must not be able to fill the ledger by coming and going. */
    if (plaza_is_guest(account) && (reason == PLAZA_OK || reason == PLAZA_ERR_PROTOCOL)) return true;
    return note_account(warden, account, (uint32_t)(reason == PLAZA_OK ? PLAZA_ERR_TICKET : reason), now_s);
}
