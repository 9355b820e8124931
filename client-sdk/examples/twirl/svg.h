/* Draws a character to standard output, as the frames of one animated SVG. */
#ifndef PLAZA_TWIRL_SVG_H
#define PLAZA_TWIRL_SVG_H

#include <plaza/secondary.h>

enum { SVG_HZ = 20, SVG_FRAMES = 110 };

/* The first frame opens the SVG, and the last closes it. */
void svg_frame(int frame, const plaza_secondary *secondary, plaza_character_id id, const plaza_rig *rig);

#endif
