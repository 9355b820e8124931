/* What clients say that they do among the bodies, and how much of it the server lets happen. */
#ifndef PLAZA_BODIES_INPUT_H
#define PLAZA_BODIES_INPUT_H

#include "server/world/body_state.h"

/* Fails only for a malformed message. What is too fast or out of reach is passed over. */
plaza_status plaza_input_take(plaza_room_bodies *bodies, uint32_t seat, const Plaza__Play *play, plaza_error *error);

/* Before each step: carries out what is due in it. */
void plaza_input_act(plaza_room_bodies *bodies);

/* Once in a tick, after its steps. */
void plaza_input_follow(plaza_room_bodies *bodies);

/* For a session that has ended. */
void plaza_input_forget(plaza_room_bodies *bodies, uint32_t seat);

#endif
