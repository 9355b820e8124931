/* The commands that ask the world what is where. */
#ifndef PLAZA_GAME_QUERIES_H
#define PLAZA_GAME_QUERIES_H

#include "server/game/state.h"

plaza_command_handler plaza_command_cast, plaza_command_overlap, plaza_command_people;

#endif
