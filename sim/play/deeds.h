/* What people do to bodies. The server and a predicting client make the same calls before the same step. */
#ifndef PLAZA_PLAY_DEEDS_H
#define PLAZA_PLAY_DEEDS_H

#include "sim/play/playfield.h"

/* Makes the person's stand-in among the bodies follow them, and adds it if *walker is 0 and there is room. */
void plaza_play_walk(plaza_playfield *field, const plaza_park *park, plaza_body_id *walker, uint32_t number,
                     const plaza_walk *walk, float scale);

/* Gives a body as much of this velocity as a kick can, or a throw. */
void plaza_play_kick(plaza_playfield *field, plaza_body_id id, plaza_vec3 velocity);
void plaza_play_throw(plaza_playfield *field, plaza_body_id id, plaza_vec3 velocity);

/* A body that is held passes through people. */
void plaza_play_set_held(plaza_playfield *field, plaza_body_id id, bool is_held);

/* Where someone holds a body. */
plaza_vec3 plaza_play_hand(const plaza_park *park, const plaza_body_extent *extent, const plaza_walk *walk,
                           float scale);

/* Pulls a held body toward the hand. Returns false if it is caught so far away that it must be let go. */
bool plaza_play_carry(plaza_playfield *field, const plaza_park *park, plaza_body_id id, const plaza_walk *walk,
                      float scale);

/* A kart without a driver has NULL controls, and brakes. */
void plaza_play_drive(plaza_playfield *field, plaza_body_id id, const plaza_vehicle_input *controls);

#endif
