/* Decides who someone is, and whether they may come in. Times are seconds since 1970. */
#ifndef PLAZA_WARDEN_H
#define PLAZA_WARDEN_H

#include "server/core/room.h"
#include "server/trust/bans.h"
#include "server/trust/keyring.h"
#include "server/trust/ledger.h"
#include "server/trust/ticket.h"

typedef struct plaza_warden {
    plaza_keyring keyring; /* It may be replaced at any time. */
    const char *audience, *park;
    bool admits_guests;
    bool in_fleet; /* It takes any park, and the directory remembers tickets and stays. Guests get `park`. */
    uint8_t hash_key[16];
    plaza_ledger ledger;
    plaza_bans bans;
} plaza_warden;

/* It copies the keyring and borrows the texts. */
void plaza_warden_init(plaza_warden *warden, const plaza_keyring *keyring, const char *audience, const char *park,
                       bool admits_guests);
void plaza_warden_release(plaza_warden *warden);

/* `address` has no port. */
plaza_status plaza_warden_check_bans(const plaza_warden *warden, const char *address, const char *account,
                                     int64_t now_s, plaza_error *error);

/* These serve plaza_room_sink. `ticket` stays zeroed unless the Hello has one. */
plaza_status plaza_warden_identify(const plaza_warden *warden, const char *address, const Plaza__Hello *hello,
                                   int64_t now_s, plaza_claim *claim, plaza_ticket *ticket, plaza_error *error);
plaza_status plaza_warden_admit(plaza_warden *warden, const plaza_claim *claim, int64_t now_s, plaza_error *error);
size_t plaza_warden_vouch(const plaza_warden *warden, const plaza_identity *identity, int64_t now_s,
                          uint8_t token[PLAZA_MAX_TOKEN]);
/* Makes all the account's tokens void. Returns false if there is no room to remember that. */
bool plaza_warden_revoke(plaza_warden *warden, const char *account, plaza_status reason, int64_t now_s);

#endif
