/* The request and the commands that set attributes or define them. */
#ifndef PLAZA_GAME_ATTRIBUTE_COMMANDS_H
#define PLAZA_GAME_ATTRIBUTE_COMMANDS_H

#include "server/game/state.h"

plaza_status plaza_ask_set(plaza_request_context *request, ProtobufCBinaryData fields);
plaza_command_handler plaza_command_set, plaza_command_define;

#endif
