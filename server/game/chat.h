/* Chat between players. Each message passes the script, which may change or refuse it, before anyone gets it. */
#ifndef PLAZA_GAME_CHAT_H
#define PLAZA_GAME_CHAT_H

#include "server/game/requests.h"

plaza_status plaza_request_say(plaza_request_context *request, const Plaza__Ask__Say *say);

/* Sends a pending message with this text, which must be plain. The speaker must still be here. */
void plaza_chat_deliver(plaza_game *game, plaza_pending_request *pending, const char *text);

#endif
