/* Remembers a number for each of many keys, until a time. */
#ifndef PLAZA_LEDGER_H
#define PLAZA_LEDGER_H

#include <stdbool.h>
#include <stdint.h>

enum { PLAZA_LEDGER_LIMIT = 1 << 21 }; /* Entries that have yet to expire. Twice as many places take 64 MB. */

/* Zeroed, it is empty. */
typedef struct plaza_ledger {
    struct plaza_ledger_entry {
        uint64_t key;
        uint32_t expires_s; /* 0 in a free place. It lasts until 2106. */
        uint32_t value;
    } * entries;
    uint32_t capacity, used;
    int64_t full_until_s;
} plaza_ledger;

/* Keys must be such that nobody can choose them. It replaces any value that the key has, and otherwise returns
 * false if there is no room. */
bool plaza_ledger_add(plaza_ledger *ledger, uint64_t key, uint32_t value, int64_t expires_s, int64_t now_s);

/* 0 if the key is not there. */
uint32_t plaza_ledger_find(const plaza_ledger *ledger, uint64_t key, int64_t now_s);

void plaza_ledger_release(plaza_ledger *ledger);

#endif
