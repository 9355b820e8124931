/* Draws what a client sees from above, with north (-Z) at the top and its own avatar in the middle. */
#ifndef MAP_DRAW_H
#define MAP_DRAW_H

#include <plaza/life.h>

#include "screen.h"

/* `scale` is metres to a column. `place` is the zone that the avatar is in, and `news` what has last happened. */
void draw_map(screen *frame, const plaza_client *client, float scale, const char *place, const char *news);

#endif
