/* All the bots of a run, shared out among threads by socket. Each thread has a network of its own.
 *
 * The observers stay on the run's own thread, so that no backlog of the bots makes their frames late. That thread
 * pauses the bots whenever it is awake, which takes at most a few turns, and may then use the population and every
 * function here. In virtual time there are no threads. */
#ifndef PLAZA_LOAD_BOT_THREADS_H
#define PLAZA_LOAD_BOT_THREADS_H

#include "loadtest/load/bots.h"
#include "loadtest/network/link.h"

typedef struct plaza_bot_threads plaza_bot_threads;

/* The bots start paused. Returns NULL after setting the population's fatal error. */
plaza_bot_threads *plaza_bot_threads_create(plaza_population *population, const plaza_target *target, uint32_t count,
                                            uint32_t per_socket);
void plaza_bot_threads_destroy(plaza_bot_threads *threads);

void plaza_bot_threads_resume(plaza_bot_threads *threads);
void plaza_bot_threads_pause(plaza_bot_threads *threads);

/* In virtual time, takes the turns that are due. */
void plaza_bot_threads_step(plaza_bot_threads *threads, int64_t now_us);

/* As in bots.h. */
void plaza_bot_threads_join(plaza_bot_threads *threads, uint32_t index);
void plaza_bot_threads_leave(plaza_bot_threads *threads, uint32_t index);
bool plaza_bot_threads_is_inside(const plaza_bot_threads *threads, uint32_t index);
void plaza_bot_threads_set_returning(plaza_bot_threads *threads, bool returning);

/* These two take in the run's own network too. */
void plaza_bot_threads_set_outage(plaza_bot_threads *threads, bool outage);
uint64_t plaza_bot_threads_bytes(const plaza_bot_threads *threads, plaza_direction direction);

/* For how long the slowest thread has been behind with its turns so far. */
double plaza_bot_threads_late_seconds(const plaza_bot_threads *threads);

#endif
