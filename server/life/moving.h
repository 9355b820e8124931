/* What a room and its people take along to another server, and a person through a portal. */
#ifndef PLAZA_LIFE_MOVING_H
#define PLAZA_LIFE_MOVING_H

#include "server/life/state.h"

#define PLAZA_MOVING_WHY "the room is moving to another server; try again in a moment"

plaza_command_handler plaza_command_portal;

#endif
