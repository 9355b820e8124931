/* The commands that seat people, put things in their hands and knock them down. */
#ifndef PLAZA_GAME_RIDING_H
#define PLAZA_GAME_RIDING_H

#include "server/game/state.h"

plaza_command_handler plaza_command_seat, plaza_command_hand, plaza_command_knock;

/* Whoever sits on a prop goes with it when it has moved, and stands up when it has gone. */
void plaza_riding_follow_prop(plaza_game *game, plaza_id prop);

/* The arguments of the `seat` or the `hand` command that would put the player as they are, or NULL. */
json_t *plaza_riding_describe_seat(const plaza_game *game, const plaza_player *player);
json_t *plaza_riding_describe_hand(const plaza_game *game, const plaza_player *player);

#endif
