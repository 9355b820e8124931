/* What bots do at the festival besides strolling: they greet, open chests, stick and swap cards, and claim the prize.
 * They find each other by where the tool knows them to be, since they decode no poses. All else goes over the wire. */
#ifndef PLAZA_REVELS_H
#define PLAZA_REVELS_H

#include "loadtest/load/cast.h"

typedef struct plaza_revels plaza_revels;

/* For bots that are numbered from 0. NULL when out of memory. */
plaza_revels *plaza_revels_create(plaza_cast *cast, uint32_t count);
void plaza_revels_destroy(plaza_revels *revels);

/* At the end of each of a bot's turns. */
void plaza_revels_turn(plaza_revels *revels, uint32_t index, plaza_visit *visit);

void plaza_revels_receive(plaza_revels *revels, uint32_t index, plaza_visit *visit,
                          const Plaza__ServerMessage *message);

#endif
