/* SDK clients on real sockets who swap unique items with each other as fast as they may, and the audit of their
 * accounts. The server runs tests/drills/traders.lua, with TEST_KEYS, on a park that is entered anywhere. */
#ifndef PLAZA_TRADERS_H
#define PLAZA_TRADERS_H

#include <plaza/life.h>

#include "tests/support/keys.h"

#define TRADERS_RULES (PLAZA_SOURCE_DIR "/tests/drills/traders.lua")

enum { TRADERS = 24, ITEMS_EACH = 4 };

typedef struct trade_tally {
    uint64_t acknowledged, in_doubt, stored_in_doubt; /* Each swap counts once for each of its two traders. */
} trade_tally;

extern trade_tally trades;

/* Grants the starting items through the server that `http` is directed to, and forgets the accounts of any earlier
 * store. */
void traders_endow(void);

void traders_connect(const char *address);

/* Drops every trader, as a client crash would. Their pending requests become in doubt. */
void traders_vanish(void);

/* Runs one frame of each trader. They make offers only if `offering` is set. */
void traders_step(bool offering);

/* How many traders are in the park with their accounts loaded, and how many requests have no reply yet. */
uint32_t traders_ready(void);
uint32_t traders_waiting(void);

/* Fails unless each item is in exactly one account, and each account has every swap that was acknowledged to it and
 * none that was refused. No request may be pending. */
void traders_audit(void);

#endif
