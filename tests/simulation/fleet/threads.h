/* The threads of simulated servers, as coroutines that run one at a time in virtual time.
 *
 * The linker sends the program's calls of pthread_create, pthread_cond_wait, nanosleep and their kin here. So the
 * store's own thread runs unchanged, and blocks for as long as the seed says. */
#ifndef PLAZA_SIMULATION_THREADS_H
#define PLAZA_SIMULATION_THREADS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct fleet_server fleet_server;

/* The server whose code is running, which owns any thread that is created. While this is NULL, threads are real. */
extern fleet_server *running_server;

/* Runs each runnable thread of `running_server` until it blocks again. */
void threads_run(void);

/* False on the server's main loop, which cannot wait. */
bool thread_can_wait(void);

/* Blocks until `*done`, which may be NULL, or the network's time `until_us`. Joining the thread ends its wait too. */
void thread_wait(const bool *done, int64_t until_us);

#endif
