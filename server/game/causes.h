/* Makes a script's transactions count once although a crash has its handlers run twice.
 *
 * A checkpoint holds timers, waiting events and everyone's departure, and all of these happen again when the room comes
 * back from it. So each has a cause: a number that is saved with it. A transaction without a key gets one from the
 * cause of its handler. Once a later checkpoint is stored, nothing can repeat it, and the key is deleted. */
#ifndef PLAZA_GAME_CAUSES_H
#define PLAZA_GAME_CAUSES_H

#include "server/game/state.h"

typedef struct plaza_cause_key {
    char text[32];
} plaza_cause_key;

plaza_cause plaza_cause_create(plaza_game *game);

/* Around a handler. The cause may be 0. */
void plaza_causes_begin_handler(plaza_game *game, plaza_cause cause);
void plaza_causes_end_handler(plaza_game *game);

/* For something that the running handler does. It is the same in a second run of that handler, even if that does its
 * things in another order, as `pairs` may make it. It is 0 unless the handler has a cause. */
plaza_cause plaza_cause_derive(plaza_game *game, uint64_t subject_hash);

plaza_cause_key plaza_cause_to_key(plaza_cause cause);

/* The transaction with this cause's key has been settled. */
void plaza_causes_spend(plaza_game *game, plaza_cause cause);

void plaza_causes_begin_save(plaza_game *game);

/* The store has taken the last save that was begun. */
void plaza_game_confirm_save(plaza_game *game);

/* Deletes some of the keys that are no longer needed. */
void plaza_causes_advance(plaza_game *game);
void plaza_causes_release(plaza_game *game);

#endif
