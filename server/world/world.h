/* The authoritative world of one room: its entities, over a level that rooms share. It reads the sessions' events, and
 * leaves events for the game. Like every stage it opens nothing and reads no clock. */
#ifndef PLAZA_WORLD_WORLD_H
#define PLAZA_WORLD_WORLD_H

#include "server/world/state.h"

/* The world must not move. Returns false when out of memory. Either way, plaza_room_world_release must follow. */
bool plaza_room_world_init(plaza_room_world *world, plaza_sessions *sessions, plaza_level *level);
void plaza_room_world_release(plaza_room_world *world);

/* Gives the room a level of its own, unless it has one. `level` and `park` change. */
plaza_status plaza_room_world_fork(plaza_room_world *world, plaza_error *error);

void plaza_room_world_step(plaza_room_world *world);

/* Takes the oldest event. All of a step's events must be taken before the frame is published. */
bool plaza_room_world_poll(plaza_room_world *world, plaza_world_event *event);

/* Brings `frame` up to date. */
void plaza_room_world_publish(plaza_room_world *world);

/* The pose of a session's avatar, or its spawn point until it is inside. */
plaza_pose plaza_room_world_pose(const plaza_room_world *world, const plaza_session *session);

/* The zones that the avatar leaves and enters become events. */
plaza_status plaza_room_world_teleport(plaza_room_world *world, const plaza_session *session, plaza_vec3 position,
                                       float yaw, plaza_error *error);

#endif
