/* Tells the rules, the backend and viewers what the room's bodies have done. */
#ifndef PLAZA_GAME_BODY_EVENTS_H
#define PLAZA_GAME_BODY_EVENTS_H

#include "server/game/state.h"

/* Call it before the world's own events, while those who have left in this tick are still known. */
void plaza_body_events_read(plaza_game *game);

#endif
