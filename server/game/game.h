/* The game stage of one room: what players do there besides moving. It is mechanism only: the park's script and the
 * studio's backend get events, and act through the same commands (see docs/rules.md). The stage reads the world's
 * events, changes the world directly, and leaves what concerns other rooms in `outbound`. */
#ifndef PLAZA_GAME_GAME_H
#define PLAZA_GAME_GAME_H

#include "server/game/state.h"

/* For a room that nobody has joined yet. NULL when out of memory. Several games may share a store, but once a busy
 * game has been destroyed, the store may only be destroyed. */
plaza_game *plaza_game_create(plaza_room_world *world, plaza_replication *replication, const plaza_game_config *config);
void plaza_game_destroy(plaza_game *game);

void plaza_game_step(plaza_game *game);

/* Before a room moves or stops: the rules hear everyone leave, timers stop, and clients' requests are refused. */
void plaza_game_quiesce(plaza_game *game, bool moving);

/* Blocks until any restore, save or load that has begun is over. It is for a server that serves nobody yet. */
void plaza_game_finish_work(plaza_game *game);

/* Whether anything is on its way to the rules or the store. */
bool plaza_game_is_busy(const plaza_game *game);

typedef struct plaza_game_stats {
    uint32_t unsettled, waiting_events;
    size_t script_bytes;
    int64_t backlog_ms; /* See plaza_script_backlog_ms. */
} plaza_game_stats;

plaza_game_stats plaza_game_get_stats(const plaza_game *game);

#endif
