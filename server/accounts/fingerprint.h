/* What an idempotency record holds: a hash that tells its transaction's changes from any others. It is the same on any
 * machine, and for any order of the changes, except for two changes of one attribute, where the last wins. */
#ifndef PLAZA_ACCOUNTS_FINGERPRINT_H
#define PLAZA_ACCOUNTS_FINGERPRINT_H

#include "server/accounts/account.h"

enum { PLAZA_FINGERPRINT_SIZE = 16 };

/* Of at most PLAZA_MAX_CHANGES. */
void plaza_fingerprint(const plaza_change *changes, uint32_t count, uint8_t out[PLAZA_FINGERPRINT_SIZE]);

/* Whether a stored record is that of these changes. */
bool plaza_fingerprint_matches(const plaza_change *changes, uint32_t count, const uint8_t *record, size_t size);

#endif
