/* Who is in which zone and venue, and how many a venue holds. */
#ifndef PLAZA_GAME_VENUES_H
#define PLAZA_GAME_VENUES_H

#include "server/game/state.h"

/* The index of the venue that a node names, or 0 if it is absent or wrong. */
uint32_t plaza_read_venue(const plaza_game *game, const plaza_json *node);

/* Returns the venue's setup, making it if need be; from then on clients hear of the venue. NULL when out of memory. */
plaza_venue_setup *plaza_venue_set_up(plaza_game *game, uint32_t index);

/* The free place that is nearest to the middle of the venue's first zone, facing the venue. */
plaza_spawn plaza_venue_find_arrival(const plaza_room_world *world, uint32_t index);

/* The venue's name, or NULL for PLAZA_NO_VENUE or if one of the player's first `others` zones is in that venue. */
const char *plaza_venue_crossed(const plaza_game *game, const plaza_player *player, uint32_t venue, uint32_t others);

bool plaza_venue_is_full_for(const plaza_game *game, const plaza_player *player, uint32_t index);

/* Takes a zone's enter or exit event. A player who walks into a full venue is not counted, and is put back. */
void plaza_venues_cross(plaza_game *game, const plaza_world_event *event);

/* These queue an event for each zone of a player who has just joined, or is about to leave. */
void plaza_venues_report_enters(plaza_game *game, const plaza_player *player);
void plaza_venues_report_exits(plaza_game *game, const plaza_player *player);

/* Puts the occupancies that have changed into the global state. */
void plaza_venues_advance(plaza_game *game);
void plaza_venues_release(plaza_game *game);

#endif
