/* Whom a person has pinned or blocked. Both are kept in the account, and clients never learn each other's accounts. */
#ifndef PLAZA_GAME_CONTACTS_H
#define PLAZA_GAME_CONTACTS_H

#include "server/game/state.h"

/* One who is blocked is told the same as one who is turned down. */
#define PLAZA_DECLINED_WHY "the other person has declined"

/* Neither has blocked the other, and both accounts have been read, so that this is known. */
bool plaza_may_address(const plaza_player *from, const plaza_player *to);

/* Follows what is new in the account. `before` may be NULL. */
void plaza_contacts_restore(plaza_game *game, plaza_player *player, const plaza_account *before,
                            const plaza_account *after);

/* Keeps in its view the friends who are here and have pinned it too. Returns when to call it again. */
int64_t plaza_contacts_advance(plaza_game *game, plaza_player *player);
void plaza_contacts_release(plaza_player *player);

plaza_status plaza_ask_relate(plaza_request_context *request, const Plaza__Ask__Relate *relate);

#endif
