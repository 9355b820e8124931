/* The actions that avatars play. They are part of profiles, so a new viewer gets the actions that are under way. */
#ifndef PLAZA_GAME_ACTIONS_H
#define PLAZA_GAME_ACTIONS_H

#include "server/game/state.h"

plaza_status plaza_actions_play(plaza_game *game, plaza_avatar_state *avatar, const plaza_action *action,
                                int64_t time_ms, plaza_error *error);

/* Interrupts an action that the avatar has walked away from, and drops old actions. Returns when to call again. */
int64_t plaza_actions_advance(plaza_game *game, plaza_avatar_state *avatar);

/* For an entity that has just been added in this slot. */
void plaza_avatar_state_init(plaza_game *game, plaza_avatar_state *avatar, uint32_t slot, plaza_player *player);
void plaza_avatar_state_release(plaza_game *game, plaza_avatar_state *avatar);

plaza_status plaza_request_act(plaza_request_context *request, const Plaza__Action *wire);
plaza_command_handler plaza_command_act;

#endif
