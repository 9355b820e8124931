/* What passes between rooms about one person: that an account has changed, that a friend is there, or a message.
 * The last two count only between people who have pinned each other, since nobody could block a stranger from afar. */
#ifndef PLAZA_GAME_FRIENDS_H
#define PLAZA_GAME_FRIENDS_H

#include "server/game/state.h"

/* For the vault's sink. */
void plaza_friends_note_account_change(void *context, const char *account);

/* To its friends in other rooms. The first does so only when that is due. */
void plaza_friends_send_presence(plaza_game *game, plaza_player *player);
void plaza_friends_send_departure(plaza_game *game, const plaza_player *player);

void plaza_friends_send_chat(plaza_game *game, const plaza_player *speaker, const char *account, const char *text);

#endif
