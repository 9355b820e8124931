/* Inertia: how a character's body has moved since the last frame, and how much of that its hair and cloth are to
 * feel. */
#ifndef PLAZA_SECONDARY_INERTIA_H
#define PLAZA_SECONDARY_INERTIA_H

#include "sim/secondary/character.h"

/* A shorter frame counts as none, and a longer one is not simulated. */
#define SHORTEST_FRAME 1e-6F
#define LONGEST_FRAME 0.25F

/* Starts the character's frame: reads its place, its pose and its flags, and moves its carriers' history on. */
void plaza_inertia_begin(plaza_character *self, float seconds);

/* Where a carrier is at a moment of the frame. */
plaza_bone_pose plaza_inertia_carrier(const plaza_character *self, uint32_t carrier, float moment);

#endif
