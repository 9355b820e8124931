/* Each player's part in the game, from the beginning of the session to its end, and the requests of their client. */
#ifndef PLAZA_GAME_PLAYERS_H
#define PLAZA_GAME_PLAYERS_H

#include "server/game/state.h"

/* These take all the events that the world, or the accounts, have for the game. */
void plaza_players_read_world(plaza_game *game);
void plaza_players_read_accounts(plaza_game *game);

void plaza_players_advance(plaza_game *game);
void plaza_players_release(plaza_game *game);

/* Queues the player's exit and leave events, if the rules have heard the player join. */
void plaza_player_report_leave(plaza_game *game, plaza_player *player, bool moving);

#endif
