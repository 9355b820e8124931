/* The park's script: loading it, running its handlers, and giving it the commands. */
#ifndef PLAZA_GAME_RULES_H
#define PLAZA_GAME_RULES_H

#include "server/game/event_queue.h"

/* A copy of a script that many rooms can share. NULL when out of memory. */
json_t *plaza_script_create(const char *name, const char *source, size_t size);

/* Runs this script from now on, with the previous script's state and timers. A failure changes nothing. The script is
 * borrowed, and replaces any script that has yet to begin loading. */
void plaza_game_begin_load(plaza_game *game, json_t *script);

/* Returns true once for each load, when the load is over. */
bool plaza_game_poll_load(plaza_game *game, plaza_error *outcome);

/* As plaza_sandbox_handle. Returns false after logging an error. */
bool plaza_rules_run(plaza_game *game, plaza_event_kind kind, const json_t *event, json_t *results[2]);

/* As plaza_sandbox_save. There must be rules. The worker may call it while the handlers are paused. */
plaza_status plaza_rules_save(const plaza_game *game, plaza_script_state *state, plaza_error *error);

/* The hash of the script's source, or 0 for NULL. */
uint64_t plaza_script_hash(const json_t *script);

/* A hash of what on.start builds the park from: the script with this hash, the venues and the spawn point. */
json_t *plaza_rules_origin(const plaza_game *game, uint64_t script_hash);

/* Neither of these may be called during a save or a restore. They load the next script, if there is one.
 * plaza_rules_advance begins no work after `until_us`, and returns whether it needs more of the tick's time. */
bool plaza_rules_advance(plaza_game *game, int64_t until_us);
/* Blocks until the script has started or failed. */
void plaza_rules_finish_loading(plaza_game *game);

size_t plaza_rules_memory(const plaza_game *game);
void plaza_rules_release(plaza_game *game);

#endif
