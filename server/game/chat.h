/* Messages between people. Each passes the script, which may change or refuse it, before anyone gets it. */
#ifndef PLAZA_GAME_CHAT_H
#define PLAZA_GAME_CHAT_H

#include "server/game/requests.h"

plaza_status plaza_ask_say(plaza_request_context *request, const Plaza__Ask__Say *say);

/* Delivers a message with this text, which is plain, and ends its matter. Returns whether it went out. */
bool plaza_chat_deliver(plaza_game *game, plaza_pending_request *pending, const char *text);

#endif
