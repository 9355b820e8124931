/* Who is in which zone and venue, how many a venue holds, and travel to one. */
#ifndef PLAZA_LIFE_VENUES_H
#define PLAZA_LIFE_VENUES_H

#include "server/life/state.h"

/* The index of the venue that a node names, or 0 if it is absent or wrong. */
uint32_t plaza_read_venue(const plaza_life *life, const plaza_json *node);

/* From now on clients hear of it. NULL when out of memory. */
plaza_place *plaza_venue_set_up(plaza_life *life, uint32_t index);

/* As plaza_room_hooks has it. One who walks into a full venue is not counted, and is put back. */
void plaza_venues_cross(plaza_life *life, plaza_resident *resident, uint32_t zone, bool entered,
                        const plaza_vec3 *from);

/* Tells the rules of the zones that someone who has just joined is in. */
void plaza_venues_catch_up(plaza_life *life, const plaza_resident *resident);
/* And the opposite. */
void plaza_venues_wind_up(plaza_life *life, const plaza_resident *resident);

/* Makes the moves that are due for one person. Returns when to call it again. */
int64_t plaza_venues_attend(plaza_life *life, plaza_resident *resident);

/* Posts occupancies. */
void plaza_venues_advance(plaza_life *life);
void plaza_venues_release(plaza_life *life);

plaza_status plaza_ask_travel(plaza_asking *asking, uint32_t index);
plaza_command_handler plaza_command_venue, plaza_command_teleport;

#endif
