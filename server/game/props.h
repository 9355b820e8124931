/* Props, which stay where they are put, and NPCs, which are entities that walk a route. */
#ifndef PLAZA_GAME_PROPS_H
#define PLAZA_GAME_PROPS_H

#include "server/game/state.h"

void plaza_npcs_advance(plaza_game *game);
void plaza_props_release(plaza_game *game);

plaza_command_handler plaza_command_prop, plaza_command_npc;

/* For the `remove` command, when it names a prop or an NPC. */
plaza_status plaza_props_remove(plaza_call *call);

#endif
