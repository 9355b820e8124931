/* What a client asks of the rules: a request, or an interaction with something in reach, which may need consent. */
#ifndef PLAZA_GAME_INTERACTIONS_H
#define PLAZA_GAME_INTERACTIONS_H

#include "server/game/state.h"

plaza_status plaza_ask_request(plaza_request_context *request, const Plaza__Ask__Request *wire);
plaza_status plaza_ask_interact(plaza_request_context *request, const Plaza__Ask__Interact *interact);
plaza_status plaza_ask_answer(plaza_request_context *request, const Plaza__Ask__Answer *answer);
plaza_status plaza_ask_withdraw(plaza_request_context *request, uint32_t number);

#endif
