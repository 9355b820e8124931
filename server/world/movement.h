/* The authoritative side of motion: validates each stretch, and corrects with a new epoch. */
#ifndef PLAZA_WORLD_MOVEMENT_H
#define PLAZA_WORLD_MOVEMENT_H

#include "server/world/state.h"

/* Whether an avatar fits there, once the place has been rounded for the wire. */
bool plaza_movement_has_room(const plaza_room_world *world, plaza_vec3 position);

/* A free place around this point, and around one of the park's spawn points. */
plaza_pose plaza_movement_scatter(plaza_room_world *world, const plaza_spawn *spawn);
plaza_pose plaza_movement_choose_spawn(plaza_room_world *world);

/* Call it for every message up to and including the Enter. Only a silence among them explains an old date on that. */
void plaza_movement_await_entry(const plaza_room_world *world, plaza_world_avatar *avatar);

/* These two return false if the path is malformed. */
bool plaza_movement_enter(plaza_room_world *world, plaza_world_avatar *avatar, ProtobufCBinaryData path);
bool plaza_movement_upload(plaza_room_world *world, plaza_world_avatar *avatar, const Plaza__Upload *upload);

/* Looks at what no upload brings up: a footing that has gone, and a client that stays in the air by not uploading. */
void plaza_movement_review(plaza_room_world *world, plaza_world_avatar *avatar);

void plaza_movement_teleport(plaza_room_world *world, plaza_world_avatar *avatar, plaza_vec3 position, float yaw,
                             Plaza__Placement__Reason reason);

#endif
