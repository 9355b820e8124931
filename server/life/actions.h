/* The actions that avatars play. They travel in profiles, so whoever comes into view gets those under way. */
#ifndef PLAZA_LIFE_ACTIONS_H
#define PLAZA_LIFE_ACTIONS_H

#include "server/life/state.h"

plaza_status plaza_persona_act(plaza_life *life, plaza_persona *persona, const plaza_action *action, int64_t time_ms,
                               plaza_error *error);

/* Interrupts an action that the avatar has walked away from, and forgets old ones. Returns when to call it again. */
int64_t plaza_persona_advance(plaza_life *life, plaza_persona *persona);

/* For one that the crowd has just been given. */
void plaza_persona_init(plaza_life *life, plaza_persona *persona, uint32_t slot, plaza_resident *resident);
void plaza_persona_release(plaza_life *life, plaza_persona *persona);

plaza_status plaza_ask_act(plaza_asking *asking, const Plaza__Action *wire);
plaza_command_handler plaza_command_act;

#endif
