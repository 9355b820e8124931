/* Light clients. They speak the whole protocol through the SDK's own session layer, and ask for profiles as the SDK
 * does, but they decode no poses and draw nothing. A few share each socket, which costs far less than one socket
 * each. */
#ifndef PLAZA_BOTS_H
#define PLAZA_BOTS_H

#include "loadtest/load/population.h"
#include "loadtest/load/target.h"

typedef struct plaza_bots plaza_bots;

/* Returns NULL after setting the population's fatal error. */
plaza_bots *plaza_bots_create(plaza_population *population, const plaza_target *target, uint32_t count,
                              uint32_t per_socket);
void plaza_bots_destroy(plaza_bots *bots);

/* The bot must be offline. A failure sets the population's fatal error. */
void plaza_bots_join(plaza_bots *bots, uint32_t index);
/* Does nothing if the bot is offline or already leaving. */
void plaza_bots_leave(plaza_bots *bots, uint32_t index);
bool plaza_bots_is_inside(const plaza_bots *bots, uint32_t index);

/* While set, a bot that has left comes back as someone new. */
void plaza_bots_set_returning(plaza_bots *bots, bool returning);

enum { PLAZA_BOT_PHASE_US = 1000 };

/* Takes a few of the turns that are due, and returns when the next is. Each socket has its turn in every tenth phase.
 */
int64_t plaza_bots_work(plaza_bots *bots, int64_t now_us);

/* The time lost so far in rounds of turns that took far too long. */
int64_t plaza_bots_late_us(const plaza_bots *bots);

#endif
