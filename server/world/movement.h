/* The authoritative side of motion: validates each move segment, and corrects with a new epoch. */
#ifndef PLAZA_WORLD_MOVEMENT_H
#define PLAZA_WORLD_MOVEMENT_H

#include "server/world/state.h"

/* Whether an avatar fits at this position, once the position has been rounded for the wire. */
bool plaza_movement_has_room(const plaza_room_world *world, plaza_vec3 position);

/* A free pose near the given spawn point, or near a random spawn point of the park. */
plaza_pose plaza_movement_scatter(plaza_room_world *world, const plaza_spawn *spawn);
plaza_pose plaza_movement_choose_spawn(plaza_room_world *world);

/* Call it for every message up to and including the Enter. Only a silence between them excuses an old Enter. */
void plaza_movement_await_entry(const plaza_room_world *world, plaza_world_avatar *avatar);

/* These two return false if the path is malformed. */
bool plaza_movement_enter(plaza_room_world *world, plaza_world_avatar *avatar, ProtobufCBinaryData path);
bool plaza_movement_upload(plaza_room_world *world, plaza_world_avatar *avatar, const Plaza__Upload *upload);

/* For any worker. It changes only the avatar and its entity, and returns false if plaza_movement_upload must finish. */
bool plaza_movement_try_upload(plaza_room_world *world, plaza_world_avatar *avatar, const Plaza__Upload *upload);

/* Checks what no upload would reveal: a footing that has gone, and a client that stays in the air by not uploading. */
void plaza_movement_check_idle(plaza_room_world *world, plaza_world_avatar *avatar);

/* Seats the avatar, lays it down or stands it up. Unless it is on foot, its client's paths are ignored. */
void plaza_movement_set_posture(plaza_room_world *world, plaza_world_avatar *avatar, plaza_posture posture,
                                plaza_pose pose);

/* Takes an avatar that is not on foot along. It may be called as often as there is news. */
void plaza_movement_carry(plaza_room_world *world, plaza_world_avatar *avatar, plaza_pose pose, int64_t time_ms,
                          bool resting);

/* The avatar is on foot afterwards. */
void plaza_movement_teleport(plaza_room_world *world, plaza_world_avatar *avatar, plaza_vec3 position, float yaw,
                             Plaza__Placement__Reason reason);

#endif
