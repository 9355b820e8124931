/* Accounts and addresses that the operator keeps out. */
#ifndef PLAZA_SESSION_BANS_H
#define PLAZA_SESSION_BANS_H

#include <stdbool.h>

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

/* What a ban of this IP address names: an IPv4 address, or the /64 of an IPv6 one, since a host may use any address in
 * that. It takes its own result too. Returns false for anything else. */
bool plaza_ban_spell_address(const char *address, char whom[PLAZA_MAX_ACCOUNT + 1]);

/* As it is stored. NULL when out of memory. */
json_t *plaza_ban_to_json(const plaza_ban *ban);
bool plaza_ban_from_json(json_t *stored, plaza_ban *ban);

/* Sorted. Zeroed, it is empty. */
typedef struct plaza_bans {
    plaza_ban *list;
    uint32_t count, capacity;
} plaza_bans;

/* Replaces any ban of the same. */
plaza_status plaza_bans_add(plaza_bans *bans, const plaza_ban *ban, int64_t now_s, plaza_error *error);

/* NULL unless there is one in force. Valid until the bans change. */
const plaza_ban *plaza_bans_find(const plaza_bans *bans, plaza_ban_kind kind, const char *whom, int64_t now_s);

/* PLAZA_ERR_BANNED with the ban's message if either is banned. `address` has no port. */
plaza_status plaza_bans_check(const plaza_bans *bans, const char *address, const char *account, int64_t now_s,
                              plaza_error *error);

/* For a list that has been filled by hand. */
void plaza_bans_sort(plaza_bans *bans);

/* Drops those that have run out, and also `lifted`, which is one of the list or NULL. */
void plaza_bans_prune(plaza_bans *bans, const plaza_ban *lifted, int64_t now_s);

void plaza_bans_release(plaza_bans *bans);

#endif
