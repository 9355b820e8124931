/* Whom a person has pinned or blocked. Both are kept in the account, and clients never learn each other's accounts. */
#ifndef PLAZA_LIFE_CONTACTS_H
#define PLAZA_LIFE_CONTACTS_H

#include "server/life/state.h"

/* One who is blocked is told the same as one who is turned down. */
#define PLAZA_DECLINED_WHY "the other person has declined"

/* Neither has blocked the other, and both accounts have been read, so that this is known. */
bool plaza_may_address(const plaza_resident *from, const plaza_resident *to);

/* Follows what is new in the account. `before` may be NULL. */
void plaza_contacts_restore(plaza_life *life, plaza_resident *resident, const plaza_account *before,
                            const plaza_account *after);

/* One whom it has pinned, by the account or, if that is NULL, by the id of the contact. Or NULL. */
struct plaza_friend *plaza_friend_of(const plaza_resident *resident, plaza_id contact, const char *account);

/* Keeps in its view the friends who are here and have pinned it too. Returns when to call it again. */
int64_t plaza_contacts_attend(plaza_life *life, plaza_resident *resident);
void plaza_contacts_release(plaza_resident *resident);

plaza_status plaza_ask_relate(plaza_asking *asking, const Plaza__Ask__Relate *relate);

#endif
