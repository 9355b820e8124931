/* Level of detail: shares a frame's budget of work among the characters. */
#ifndef PLAZA_DETAIL_H
#define PLAZA_DETAIL_H

#include "sim/secondary/simulation.h"

/* Gives each character that has begun the frame its detail, and lists the jobs, nearest first.
 *
 * The budget goes first to springs for everyone, then to full detail, then to settling, each time nearest first. So as
 * the budget shrinks, far characters go from rods to springs before anybody goes to rest. */
void plaza_choose_details(plaza_secondary *secondary, float seconds);

#endif
