/* Idempotency keys, which make a script's transactions count once although a crash has its handlers run twice.
 *
 * A checkpoint holds timers, queued events and each player's departure, all of which happen again after a restore. So
 * each has a cause: a number that is saved with it. A transaction without a key derives one from its handler's cause.
 * Once a later checkpoint is stored, nothing can repeat the transaction, and its key is deleted. */
#ifndef PLAZA_GAME_CAUSES_H
#define PLAZA_GAME_CAUSES_H

#include "server/game/state.h"

typedef struct plaza_cause_key {
    char text[32];
} plaza_cause_key;

plaza_cause plaza_cause_create(plaza_game *game);

/* Call it before a handler with that handler's cause, which may be 0, and afterwards with 0. */
void plaza_causes_set_current(plaza_game *game, plaza_cause cause);

/* The cause of a transaction or a timer that the running handler starts, or 0 if the handler has no cause. A second
 * run of the handler derives the same causes, even if `pairs` has it act in another order. */
plaza_cause plaza_cause_derive(plaza_game *game, uint64_t subject_hash);

plaza_cause_key plaza_cause_to_key(plaza_cause cause);

/* The transaction with this cause's key has been settled. */
void plaza_causes_mark_used(plaza_game *game, plaza_cause cause);

/* The store has taken the last save that was begun. */
void plaza_game_confirm_save(plaza_game *game);

/* Deletes some of the keys that are no longer needed. */
void plaza_causes_advance(plaza_game *game);
void plaza_causes_release(plaza_game *game);

#endif
