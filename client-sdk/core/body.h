/* The client's own avatar, moved by the built-in controller or by the host's poses. */
#ifndef PLAZA_BODY_H
#define PLAZA_BODY_H

#include "client-sdk/core/visit.h"
#include "sim/controller/controller.h"

typedef struct plaza_body {
    plaza_pose pose;      /* As of the last update. */
    plaza_pose next_pose; /* The host's, for the next one. */
    bool follows_input;
    bool placed, held; /* The controller has yet to be put at the pose; it is waiting for geometry. */
    plaza_input input;
    plaza_controller controller;
} plaza_body;

void plaza_body_set_input(plaza_body *body, const plaza_input *input);
void plaza_body_set_pose(plaza_body *body, const plaza_pose *pose);

/* Puts it somewhere at rest. Input stays in force. */
void plaza_body_place(plaza_body *body, plaza_pose pose);

/* Moves it through this update, and tells the visit of each step. The park is complete within `known_radius` of it. */
void plaza_body_advance(plaza_body *body, plaza_visit *visit, float known_radius);

#endif
