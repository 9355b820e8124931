#include "server/trust/bans.h"

#include <string.h>

#include "sim/base/alloc.h"

static int compare(const plaza_ban *ban, plaza_ban_kind kind, const char *whom) {
    return ban->kind != kind ? (int)ban->kind - (int)kind : strcmp(ban->whom, whom);
}

/* Where it is, or would go. */
static uint32_t place_of(const plaza_bans *bans, plaza_ban_kind kind, const char *whom) {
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
    uint32_t at = place_of(bans, kind, whom);
    bool found = at < bans->count && compare(&bans->list[at], kind, whom) == 0 && bans->list[at].until_s > now_s;
    return found ? &bans->list[at] : NULL;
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

plaza_status plaza_bans_add(plaza_bans *bans, const plaza_ban *ban, int64_t now_s, plaza_error *error) {
    plaza_bans_prune(bans, plaza_bans_find(bans, ban->kind, ban->whom, now_s), now_s);
    if (bans->count == PLAZA_MAX_BANS) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "there are %d bans already", PLAZA_MAX_BANS);
    }
    plaza_ban *list = plaza_reserve(NULL, bans->list, &bans->capacity, bans->count + 1, sizeof *list);
    if (!list) return PLAZA_OUT_OF_MEMORY(error);
    bans->list = list;
    uint32_t at = place_of(bans, ban->kind, ban->whom);
    memmove(&list[at + 1], &list[at], (bans->count++ - at) * sizeof *list);
    list[at] = *ban;
    return PLAZA_OK;
}

void plaza_bans_release(plaza_bans *bans) {
    plaza_free(NULL, bans->list);
    *bans = (plaza_bans){0};
}
