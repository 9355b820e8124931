/* Particles against the solids of a collision world, whatever their shapes. Once in a frame each particle asks the
 * world's BVH for the faces near it, and the steps press it onto their planes. */
#ifndef PLAZA_SCENERY_H
#define PLAZA_SCENERY_H

#include "sim/secondary/simulation.h"

/* Whether any solid is within reach. The places of such solids go into the character's input hash. */
bool plaza_scenery_is_near(const plaza_scenery *scenery, plaza_character *self);

/* Finds the planes for the particles of these bundles, whose positions are `behind` seconds older than the frame's
 * start. */
void plaza_scenery_find_planes(const plaza_scenery *scenery, plaza_character *self, rig_span bundles, float behind);

void plaza_scenery_press(plaza_character *self, const plaza_step *step);

#endif
