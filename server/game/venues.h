/* Who is in which zone and venue, and how many a venue holds. */
#ifndef PLAZA_GAME_VENUES_H
#define PLAZA_GAME_VENUES_H

#include "server/game/state.h"

/* The index of the venue that a node names, or 0 if it is absent or wrong. */
uint32_t plaza_read_venue(const plaza_game *game, const plaza_json *node);

/* From now on clients hear of it. NULL when out of memory. */
plaza_venue_setup *plaza_venue_set_up(plaza_game *game, uint32_t index);

/* The free place that is nearest to the middle of the venue's first zone, facing the venue. */
plaza_spawn plaza_venue_find_arrival(const plaza_room_world *world, uint32_t index);

bool plaza_venue_is_full_for(const plaza_game *game, const plaza_player *player, uint32_t index);

/* For a zone that has been entered or exited. One who walks into a full venue is not counted, and is put back. */
void plaza_venues_cross(plaza_game *game, const plaza_world_event *event);

/* Tells the rules of the zones that someone who has just joined is in. */
void plaza_venues_report_enters(plaza_game *game, const plaza_player *player);
/* Tells the rules that someone who is about to leave exits each of their zones. */
void plaza_venues_report_exits(plaza_game *game, const plaza_player *player);

/* Puts the occupancies that have changed into the global state. */
void plaza_venues_advance(plaza_game *game);
void plaza_venues_release(plaza_game *game);

#endif
