/* Who is in which zone and venue, how many a venue holds, and travel to one. */
#ifndef PLAZA_GAME_VENUES_H
#define PLAZA_GAME_VENUES_H

#include "server/game/state.h"

/* The index of the venue that a node names, or 0 if it is absent or wrong. */
uint32_t plaza_read_venue(const plaza_game *game, const plaza_json *node);

/* From now on clients hear of it. NULL when out of memory. */
plaza_venue_setup *plaza_venue_set_up(plaza_game *game, uint32_t index);

/* As plaza_room_hooks has it. One who walks into a full venue is not counted, and is put back. */
void plaza_venues_cross(plaza_game *game, plaza_player *player, uint32_t zone, bool entered, const plaza_vec3 *from);

/* Tells the rules of the zones that someone who has just joined is in. */
void plaza_venues_report_enters(plaza_game *game, const plaza_player *player);
/* And the opposite. */
void plaza_venues_report_exits(plaza_game *game, const plaza_player *player);

/* Makes the moves that are due for one person. Returns when to call it again. */
int64_t plaza_travel_advance(plaza_game *game, plaza_player *player);

/* Posts occupancies. */
void plaza_venues_advance(plaza_game *game);
void plaza_venues_release(plaza_game *game);

plaza_status plaza_ask_travel(plaza_request_context *request, uint32_t index);
plaza_command_handler plaza_command_venue, plaza_command_teleport;

#endif
