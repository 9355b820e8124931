/* SDK clients on real sockets who swap unique items with each other as fast as they may, and the audit of their
 * accounts. The server runs tests/drills/traders.lua, with TEST_KEYS, on a park that is entered anywhere. */
#ifndef PLAZA_TRADERS_H
#define PLAZA_TRADERS_H

#include <plaza/life.h>

#include "tests/support/keys.h"

#define TRADERS_RULES (PLAZA_SOURCE_DIR "/tests/drills/traders.lua")

enum { TRADERS = 24, ITEMS_EACH = 4 };

typedef struct trade_tally {
    uint64_t acknowledged, in_doubt, stored_in_doubt; /* Each swap counts for both of its people. */
} trade_tally;

extern trade_tally trades;

/* Through the server that `http` asks. It also forgets the accounts of any earlier store. */
void traders_endow(void);

void traders_connect(const char *address);

/* As a crash of their own would. What they had asked for is in doubt. */
void traders_vanish(void);

/* One frame of each. They make offers only if told to. */
void traders_step(bool offering);

/* Those who are inside with their accounts, and the requests that have no reply yet. */
uint32_t traders_ready(void);
uint32_t traders_waiting(void);

/* Fails unless each item is in exactly one account, and each account has every swap that was acknowledged to it and
 * none that was refused. Nothing may be waiting. */
void traders_audit(void);

#endif
