/* Those who are seen at any distance and whatever the crowd: performers by everyone, and a party by its members. */
#ifndef PLAZA_GAME_FEATURED_H
#define PLAZA_GAME_FEATURED_H

#include "server/game/state.h"

plaza_command_handler plaza_command_feature, plaza_command_party;

/* Does nothing to someone who is no performer. */
void plaza_performer_remove(plaza_game *game, const char *name, bool is_npc);

/* Once a tick. Tells the world which of the performers are here. */
void plaza_performers_advance(plaza_game *game);

/* Puts the player into the party with this id, or into none with 0. */
void plaza_party_join(plaza_game *game, const plaza_player *player, uint64_t party);

#endif
