/* Links, and the other constraints of sheets. They move goals one constraint at a time. */
#ifndef PLAZA_CLOTH_H
#define PLAZA_CLOTH_H

#include "sim/secondary/character.h"

/* Finds the vertices of each sheet that may soon touch each other, by their goals. */
void plaza_cloth_find_neighbours(plaza_character *self);

/* Pins, links, tethers, distances from the skin, and self-collision. */
void plaza_cloth_constrain(plaza_character *self, const plaza_step *step);

/* For a step that only shows: draws the goals of sheets toward the skin as their weights say. */
void plaza_cloth_blend(plaza_character *self);

/* For what is shown at the end of a frame: shortens the overstretched edges of sheets, by sliding their goals along
 * their contact planes. Returns whether it moved any, and then leaves the sheets without contact planes. */
bool plaza_cloth_limit_strain(plaza_character *self);

/* Makes the goals of sheets what is shown, and if the step commits, their positions. */
void plaza_cloth_conclude(plaza_character *self, const plaza_step *step);

#endif
