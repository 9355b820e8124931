/* The way that each body has lately gone: what viewers are sent of it, the zones that it crosses, and where someone may
 * be standing on it. */
#ifndef PLAZA_BODIES_TRACKS_H
#define PLAZA_BODIES_TRACKS_H

#include "server/world/body_state.h"

/* Starts a body's track afresh, where the playfield has it now. */
void plaza_tracks_restart(plaza_room_bodies *bodies, plaza_room_body *body);

/* Everyone is sent the body's description again. */
void plaza_tracks_repost(plaza_room_bodies *bodies, plaza_room_body *body);

/* For a body that has just gone. It leaves its zones. */
void plaza_tracks_end(plaza_room_bodies *bodies, plaza_room_body *body);

/* After each step. */
void plaza_tracks_follow(plaza_room_bodies *bodies);

/* Checks a body that has not moved, since zones may have. */
void plaza_tracks_check_zones(plaza_room_bodies *bodies, plaza_room_body *body);

/* Brings the news and the Posts up to date. */
void plaza_tracks_publish(plaza_room_bodies *bodies);

#endif
