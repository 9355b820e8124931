/* What passes between rooms about one person: that an account has changed, that a friend is there, or a message.
 * The last two count only between people who have pinned each other, since nobody could block a stranger from afar. */
#ifndef PLAZA_GAME_FRIENDS_H
#define PLAZA_GAME_FRIENDS_H

#include "server/game/state.h"

/* One whom the player has pinned, by the account or, if that is NULL, by the id of the contact. Or NULL. */
struct plaza_friend *plaza_friend_of(const plaza_player *player, plaza_id contact, const char *account);

/* Has the room that holds the account read it again. */
void plaza_friends_note_account_change(const plaza_game *game, const char *account);

/* To its friends in other rooms. The first does so only when that is due. */
void plaza_friends_send_presence(plaza_game *game, plaza_player *player);
void plaza_friends_send_departure(plaza_game *game, const plaza_player *player);

void plaza_friends_send_chat(plaza_game *game, const plaza_player *speaker, const char *account, const char *text);

/* Takes one of those messages, for an account that may be here. */
void plaza_game_deliver(plaza_game *game, const char *account, const json_t *message);

/* A server that dies says no goodbyes, so friends in other rooms must answer afresh to stay online. */
void plaza_game_doubt_friends(plaza_game *game);

#endif
