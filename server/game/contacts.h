/* A player's pinned and blocked contacts. The account holds them, and clients never learn each other's accounts. */
#ifndef PLAZA_GAME_CONTACTS_H
#define PLAZA_GAME_CONTACTS_H

#include "server/game/state.h"

/* A blocked player gets the same reply as a player whose offer is declined. */
#define PLAZA_DECLINED_WHY "the other person has declined"

/* Whether both accounts have been read, and neither player has blocked the other. */
bool plaza_may_address(const plaza_player *from, const plaza_player *to);

/* Applies what is new in the account's contacts. `before` may be NULL. */
void plaza_contacts_sync(plaza_game *game, plaza_player *player, const plaza_account *before,
                         const plaza_account *after);

/* Pins mutual friends who are here in the player's interest set. Returns when to call again. */
int64_t plaza_contacts_advance(plaza_game *game, plaza_player *player);
void plaza_contacts_release(plaza_player *player);

plaza_status plaza_request_relate(plaza_request_context *request, const Plaza__Ask__Relate *relate);

/* Finds a friend by `account` or, if that is NULL, by the contact's id. NULL if the player has not pinned them. */
struct plaza_friend *plaza_friend_of(const plaza_player *player, plaza_id contact, const char *account);

/* Has the room that holds the account read it again. */
void plaza_friends_note_account_change(const plaza_game *game, const char *account);

/* For friends in other rooms. The news is "came", which requests an answer, "here" or "gone". */
void plaza_friends_send_presence(const plaza_game *game, const plaza_player *player, const char *news);
void plaza_friends_send_chat(plaza_game *game, const plaza_player *speaker, const char *account, const char *text);

/* Takes a message from another room, for an account that may be here. */
void plaza_game_deliver(plaza_game *game, const char *account, const json_t *message);

/* A server that dies sends no departures, so friends in other rooms must answer afresh to stay online. */
void plaza_game_recheck_friends(plaza_game *game);

#endif
