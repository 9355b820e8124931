/* Rods and sheets against triangles: those of meshes, of faces, and of lower layers of cloth.
 *
 * Each probe looks up a triangle near it now and then, in a spatial hash or in a face's cube map. In the substeps
 * between, it walks from that triangle over its neighbours to the nearest. */
#ifndef PLAZA_SURFACES_H
#define PLAZA_SURFACES_H

#include "sim/secondary/character.h"

/* Looks up each probe's triangle from the goals, with the skin as it is at that moment. */
void plaza_surfaces_look_up(plaza_character *self, float moment);

void plaza_surfaces_press(plaza_character *self, const plaza_step *step);

/* Presses only the goals of sheets, and only out of meshes and faces. */
void plaza_surfaces_press_sheets(plaza_character *self, const plaza_step *step);

#endif
