/* The client's own avatar, moved by the built-in controller or by the host's poses. */
#ifndef PLAZA_CLIENT_LOCAL_AVATAR_H
#define PLAZA_CLIENT_LOCAL_AVATAR_H

#include "client-sdk/core/session.h"
#include "sim/controller/controller.h"

typedef struct plaza_local_avatar {
    plaza_pose pose;      /* As of the last update. */
    plaza_pose next_pose; /* The host's, for the next one. */
    bool follows_input;
    bool placed, held; /* The controller has yet to be put at the pose; it is waiting for geometry. */
    plaza_input input;
    plaza_controller controller;
} plaza_local_avatar;

void plaza_local_avatar_set_input(plaza_local_avatar *local, const plaza_input *input);
void plaza_local_avatar_set_pose(plaza_local_avatar *local, const plaza_pose *pose);

/* Puts it somewhere at rest. Input stays in force. */
void plaza_local_avatar_place(plaza_local_avatar *local, plaza_pose pose);

/* Moves it through this update, and tells the visit of each step. The park is complete within `known_radius` of it. */
void plaza_local_avatar_advance(plaza_local_avatar *local, plaza_client_session *session, float known_radius);

#endif
