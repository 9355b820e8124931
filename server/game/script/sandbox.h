/* One Lua 5.4 script, kept from the machine and within limits that it can neither catch nor evade. The sandbox knows
 * nothing of parks: values pass in and out as JSON. Any thread may use a sandbox, but only one at a time.
 *
 * The script has three globals of ours. It puts its handlers in `on`, keeps what must outlive it in `state`, and calls
 * the host's functions in `plaza`, each with one table or none. */
#ifndef PLAZA_GAME_SCRIPT_SANDBOX_H
#define PLAZA_GAME_SCRIPT_SANDBOX_H

#include "server/game/script/types.h"

/* Restores `state`, which may be NULL, and runs the script's top level. Errors begin with "NAME:LINE: ". The config is
 * copied, but not its lists. */
plaza_status plaza_sandbox_create(const plaza_sandbox_config *config, const char *name, const char *source, size_t size,
                                  const plaza_script_state *state, plaza_sandbox **out, plaza_error *error);
/* Accepts NULL. */
void plaza_sandbox_destroy(plaza_sandbox *sandbox);

/* Releases the JSON that is shared with the host, so that another thread may destroy the sandbox. */
void plaza_sandbox_release_shared(plaza_sandbox *sandbox);

/* Whether the script's top level set on[handlers[index]]. */
bool plaza_sandbox_handles(const plaza_sandbox *sandbox, size_t index);

/* Calls on[handlers[index]] with the event as a table. `results` get the first two values, with NULL for nil, and the
 * caller frees them. After a failure, which names its line, the sandbox is as usable as before. */
plaza_status plaza_sandbox_handle(plaza_sandbox *sandbox, size_t index, const json_t *event, json_t *results[2],
                                  plaza_error *error);

/* Fails, naming the value's path, if `state` holds anything but tables, strings, numbers and booleans. */
plaza_status plaza_sandbox_save(plaza_sandbox *sandbox, plaza_script_state *state, plaza_error *error);

size_t plaza_sandbox_memory(const plaza_sandbox *sandbox);

#endif
