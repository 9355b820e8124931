/* Accounts and addresses that the operator keeps out. */
#ifndef PLAZA_SESSION_BANS_H
#define PLAZA_SESSION_BANS_H

#include <jansson.h>

#include "protocol/messages.h"

enum { PLAZA_MAX_BANS = 10000, PLAZA_MAX_BAN_MESSAGE = 200 };

#define PLAZA_FOR_EVER INT64_MAX

typedef enum plaza_ban_kind { PLAZA_BAN_ACCOUNT, PLAZA_BAN_ADDRESS } plaza_ban_kind;

typedef struct plaza_ban {
    plaza_ban_kind kind;
    char whom[PLAZA_MAX_ACCOUNT + 1], message[PLAZA_MAX_BAN_MESSAGE + 1];
    int64_t until_s;
} plaza_ban;

/* Writes what a ban of this IP address names: an IPv4 address, or the /64 of an IPv6 address, since a host may use all
 * of its /64. Also accepts its own output, and returns false for any other text. */
bool plaza_ban_spell_address(const char *address, char whom[PLAZA_MAX_ACCOUNT + 1]);

/* The stored form. plaza_ban_to_json returns NULL when out of memory. */
json_t *plaza_ban_to_json(const plaza_ban *ban);
bool plaza_ban_from_json(json_t *stored, plaza_ban *ban);

/* Sorted. Zeroed, it is empty. */
typedef struct plaza_bans {
    plaza_ban *list;
    uint32_t count, capacity;
} plaza_bans;

/* Replaces any ban of the same account or address. */
plaza_status plaza_bans_add(plaza_bans *bans, const plaza_ban *ban, int64_t now_s, plaza_error *error);

/* NULL unless a ban is in force. The pointer is valid until the bans change. */
const plaza_ban *plaza_bans_find(const plaza_bans *bans, plaza_ban_kind kind, const char *whom, int64_t now_s);

/* PLAZA_ERR_BANNED, with the ban's message, if the address or the account is banned. `address` has no port. */
plaza_status plaza_bans_check(const plaza_bans *bans, const char *address, const char *account, int64_t now_s,
                              plaza_error *error);

/* Appending leaves the list unsorted until plaza_bans_sort. */
plaza_status plaza_bans_append(plaza_bans *bans, const plaza_ban *ban, plaza_error *error);
void plaza_bans_sort(plaza_bans *bans);

/* Drops the expired bans, and also `lifted`, which is an element of the list or NULL. */
void plaza_bans_prune(plaza_bans *bans, const plaza_ban *lifted, int64_t now_s);

void plaza_bans_release(plaza_bans *bans);

#endif
