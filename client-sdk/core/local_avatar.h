/* The client's own avatar, moved by the built-in controller or by the host's poses. */
#ifndef PLAZA_CLIENT_LOCAL_AVATAR_H
#define PLAZA_CLIENT_LOCAL_AVATAR_H

#include "client-sdk/core/session.h"
#include "sim/controller/controller.h"

typedef struct plaza_local_avatar {
    plaza_pose pose;      /* As of the last update. */
    plaza_pose next_pose; /* Set by the host, for the next update. */
    bool follows_input;
    bool placed, held; /* The controller has yet to be put at `pose`; the avatar is waiting for geometry. */
    plaza_input input;
    plaza_controller controller;
    plaza_movement movement; /* As of the last update, with the scale that the controller has. */
    bool launch_is_due, was_launched;
    bool is_in_launcher; /* Of a host that sets poses, which is told once for each time that it enters. */
    plaza_vec3 launch;   /* The rules' launch that is due, or the last that happened. */
} plaza_local_avatar;

void plaza_local_avatar_set_input(plaza_local_avatar *local, const plaza_input *input);
void plaza_local_avatar_set_pose(plaza_local_avatar *local, const plaza_pose *pose);

/* Puts the avatar at a pose, at rest, and ends any launch. The host's input stays in force. */
void plaza_local_avatar_place(plaza_local_avatar *local, plaza_pose pose);

/* The controller is launched in its next step. */
void plaza_local_avatar_launch(plaza_local_avatar *local, plaza_vec3 velocity);

/* For an update in which the server moves the avatar. */
void plaza_local_avatar_sit(plaza_local_avatar *local, plaza_client_session *session);

/* Moves the avatar through this update, and gives the session each step. No mesh is missing within `known_radius` of
 * the avatar. */
void plaza_local_avatar_advance(plaza_local_avatar *local, plaza_client_session *session, float known_radius);

#endif
