/* Open addressing. Nothing is ever removed: a table that is three quarters used is rebuilt without what has expired. */
#include "server/trust/ledger.h"

#include "sim/base/alloc.h"

enum { LEAST_CAPACITY = 1024, FULL_RETRY_S = 10 };

typedef struct plaza_ledger_entry entry;

static entry *place_of(const plaza_ledger *ledger, uint64_t key) {
    uint32_t mask = ledger->capacity - 1, at = (uint32_t)key & mask;
    while (ledger->entries[at].expires_s && ledger->entries[at].key != key) at = (at + 1) & mask;
    return &ledger->entries[at];
}

static bool rebuild(plaza_ledger *ledger, int64_t now_s) {
    plaza_ledger next = {.capacity = LEAST_CAPACITY};
    for (uint32_t i = 0; i < ledger->capacity; i++) next.used += ledger->entries[i].expires_s > now_s;
    while (next.capacity <= 2 * next.used) next.capacity *= 2;
    if (next.used >= PLAZA_LEDGER_LIMIT) {
        ledger->full_until_s = now_s + FULL_RETRY_S;
        return false;
    }
    next.entries = plaza_alloc(NULL, next.capacity, sizeof *next.entries);
    if (!next.entries) return false;
    for (uint32_t i = 0; i < ledger->capacity; i++) {
        if (ledger->entries[i].expires_s > now_s) *place_of(&next, ledger->entries[i].key) = ledger->entries[i];
    }
    plaza_ledger_release(ledger);
    *ledger = next;
    return true;
}

bool plaza_ledger_add(plaza_ledger *ledger, uint64_t key, uint32_t value, int64_t expires_s, int64_t now_s) {
    bool is_new = ledger->capacity == 0 || !place_of(ledger, key)->expires_s;
    bool is_full = ledger->used >= ledger->capacity / 4 * 3;
    if (is_new && is_full && (now_s < ledger->full_until_s || !rebuild(ledger, now_s))) {
        return false;
    }
    entry *place = place_of(ledger, key);
    ledger->used += !place->expires_s;
    *place = (entry){key, (uint32_t)expires_s, value};
    return true;
}

uint32_t plaza_ledger_find(const plaza_ledger *ledger, uint64_t key, int64_t now_s) {
    const entry *place = ledger->entries ? place_of(ledger, key) : NULL;
    return place && place->expires_s > now_s ? place->value : 0;
}

void plaza_ledger_release(plaza_ledger *ledger) {
    plaza_free(NULL, ledger->entries);
    *ledger = (plaza_ledger){0};
}
