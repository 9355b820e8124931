#include "server/session/bans.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/net/address.h"
#include "sim/base/alloc.h"
#include "sim/base/text.h"

bool plaza_ban_spell_address(const char *address, char whom[PLAZA_MAX_ACCOUNT + 1]) {
    enum { SUBNET_BYTES = 8, MAPPED_AT = 12 };
    char text[INET6_ADDRSTRLEN];
    struct in6_addr ip;
    size_t length = strcspn(address, "/");
    if (length >= sizeof text) return false;
    snprintf(text, sizeof text, "%.*s", (int)length, address);
    if (!plaza_ip_parse(text, &ip)) return false;
    bool is_four = IN6_IS_ADDR_V4MAPPED(&ip);
    if (address[length] && (is_four || strcmp(address + length, "/64") != 0)) return false;
    if (!is_four) memset(&ip.s6_addr[SUBNET_BYTES], 0, sizeof ip - SUBNET_BYTES);
    inet_ntop(is_four ? AF_INET : AF_INET6, &ip.s6_addr[is_four ? MAPPED_AT : 0], text, sizeof text);
    snprintf(whom, PLAZA_MAX_ACCOUNT + 1, "%s%s", text, is_four ? "" : "/64");
    return true;
}

json_t *plaza_ban_to_json(const plaza_ban *ban) {
    return json_pack("{sb ss ss sI}", "is_address", ban->kind == PLAZA_BAN_ADDRESS, "whom", ban->whom, "message",
                     ban->message, "until_s", (json_int_t)ban->until_s);
}

bool plaza_ban_from_json(json_t *stored, plaza_ban *ban) {
    int is_address;
    const char *whom, *message;
    json_int_t until_s;
    if (json_unpack(stored, "{sb ss ss sI}", "is_address", &is_address, "whom", &whom, "message", &message, "until_s",
                    &until_s) != 0) {
        return false;
    }
    *ban = (plaza_ban){.kind = is_address ? PLAZA_BAN_ADDRESS : PLAZA_BAN_ACCOUNT, .until_s = until_s};
    plaza_text_copy(ban->whom, sizeof ban->whom, whom);
    plaza_text_copy(ban->message, sizeof ban->message, message);
    return true;
}

static int compare(const plaza_ban *ban, plaza_ban_kind kind, const char *whom) {
    return ban->kind != kind ? (int)ban->kind - (int)kind : strcmp(ban->whom, whom);
}

static int compare_bans(const void *first, const void *second) {
    const plaza_ban *other = second;
    return compare(first, other->kind, other->whom);
}

void plaza_bans_sort(plaza_bans *bans) {
    if (bans->count) qsort(bans->list, bans->count, sizeof *bans->list, compare_bans);
}

static uint32_t lower_bound(const plaza_bans *bans, plaza_ban_kind kind, const char *whom) {
    uint32_t low = 0, high = bans->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (compare(&bans->list[middle], kind, whom) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const plaza_ban *plaza_bans_find(const plaza_bans *bans, plaza_ban_kind kind, const char *whom, int64_t now_s) {
    uint32_t at = lower_bound(bans, kind, whom);
    bool found = at < bans->count && compare(&bans->list[at], kind, whom) == 0 && bans->list[at].until_s > now_s;
    return found ? &bans->list[at] : NULL;
}

plaza_status plaza_bans_check(const plaza_bans *bans, const char *address, const char *account, int64_t now_s,
                              plaza_error *error) {
    char subnet[PLAZA_MAX_ACCOUNT + 1];
    bool has_address = bans->count && plaza_ban_spell_address(address, subnet);
    const plaza_ban *ban = has_address ? plaza_bans_find(bans, PLAZA_BAN_ADDRESS, subnet, now_s) : NULL;
    if (!ban) ban = plaza_bans_find(bans, PLAZA_BAN_ACCOUNT, account, now_s);
    return ban ? PLAZA_FAIL(error, PLAZA_ERR_BANNED, "%s", ban->message) : PLAZA_OK;
}

void plaza_bans_prune(plaza_bans *bans, const plaza_ban *lifted, int64_t now_s) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < bans->count; i++) {
        if (bans->list[i].until_s <= now_s || &bans->list[i] == lifted) continue;
        if (kept != i) bans->list[kept] = bans->list[i];
        kept++;
    }
    bans->count = kept;
}

plaza_status plaza_bans_append(plaza_bans *bans, const plaza_ban *ban, plaza_error *error) {
    plaza_ban *list = plaza_reserve(NULL, bans->list, &bans->capacity, bans->count + 1, sizeof *list);
    if (!list) return PLAZA_OUT_OF_MEMORY(error);
    bans->list = list;
    list[bans->count++] = *ban;
    return PLAZA_OK;
}

plaza_status plaza_bans_add(plaza_bans *bans, const plaza_ban *ban, int64_t now_s, plaza_error *error) {
    plaza_bans_prune(bans, plaza_bans_find(bans, ban->kind, ban->whom, now_s), now_s);
    if (bans->count == PLAZA_MAX_BANS) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "there are %d bans already", PLAZA_MAX_BANS);
    }
    uint32_t at = lower_bound(bans, ban->kind, ban->whom);
    if (plaza_bans_append(bans, ban, error) != PLAZA_OK) return PLAZA_ERR_MEMORY;
    memmove(&bans->list[at + 1], &bans->list[at], (bans->count - 1 - at) * sizeof *ban);
    bans->list[at] = *ban;
    return PLAZA_OK;
}

void plaza_bans_release(plaza_bans *bans) {
    plaza_free(NULL, bans->list);
    *bans = (plaza_bans){0};
}
