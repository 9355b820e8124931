/* The game stage of one room: what people do there besides moving. It is mechanism only. What happens is told as events
 * to the park's script and to the studio's backend, and both act through the same commands. docs/rules.md describes
 * those. It reads the world's events, changes the world directly, and leaves what concerns other rooms in `outbound`.
 */
#ifndef PLAZA_GAME_GAME_H
#define PLAZA_GAME_GAME_H

#include "server/game/state.h"

/* For a room that nobody has joined yet. NULL when out of memory. Several games may share a store, but once one has
 * been destroyed while it was busy, the store may only be destroyed. */
plaza_game *plaza_game_create(plaza_room_world *world, plaza_replication *replication, const plaza_game_config *config);
void plaza_game_destroy(plaza_game *game);

void plaza_game_step(plaza_game *game);

/* Before a room moves or stops: the rules hear everyone leave, timers stop, and clients' requests are refused. */
void plaza_game_quiesce(plaza_game *game, bool moving);

/* These block until a restore, or all the work that has been begun, is over. They are for a server that has yet to
 * serve anyone. */
void plaza_game_finish_restoring(plaza_game *game);
void plaza_game_finish_work(plaza_game *game);

/* Whether anything is on its way to the rules or the store. */
bool plaza_game_is_busy(const plaza_game *game);

typedef struct plaza_game_stats {
    uint32_t unsettled, waiting_events;
    size_t script_bytes;
    int64_t backlog_ms; /* For how long the oldest event, or the most overdue timer, has waited. */
} plaza_game_stats;

plaza_game_stats plaza_game_get_stats(const plaza_game *game);

#endif
