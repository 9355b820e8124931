/* What bots do at the festival besides strolling: they greet, open chests, stick and swap cards, and claim the prize.
 * They find each other by where the tool knows them to be, since they decode no poses. All else goes over the wire. */
#ifndef PLAZA_LOAD_GAMEPLAY_BOT_H
#define PLAZA_LOAD_GAMEPLAY_BOT_H

#include "loadtest/load/population.h"

typedef struct plaza_gameplay_bots plaza_gameplay_bots;

/* For bots that are numbered from 0. NULL when out of memory. */
plaza_gameplay_bots *plaza_gameplay_bots_create(plaza_population *population, uint32_t count);
void plaza_gameplay_bots_destroy(plaza_gameplay_bots *gameplay);

/* Call it at the end of each of a bot's turns. */
void plaza_gameplay_bots_turn(plaza_gameplay_bots *gameplay, uint32_t index, plaza_client_session *session);

void plaza_gameplay_bots_receive(plaza_gameplay_bots *gameplay, uint32_t index, plaza_client_session *session,
                                 const Plaza__ServerMessage *message);

#endif
