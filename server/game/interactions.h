/* Clients' requests to the rules: the park's own requests, and interactions, which need reach and may need consent. */
#ifndef PLAZA_GAME_INTERACTIONS_H
#define PLAZA_GAME_INTERACTIONS_H

#include "server/game/state.h"

plaza_status plaza_request_custom(plaza_request_context *request, const Plaza__Ask__Request *wire);
plaza_status plaza_request_interact(plaza_request_context *request, const Plaza__Ask__Interact *interact);
plaza_status plaza_request_answer(plaza_request_context *request, const Plaza__Ask__Answer *answer);
plaza_status plaza_request_withdraw(plaza_request_context *request, uint32_t number);

#endif
