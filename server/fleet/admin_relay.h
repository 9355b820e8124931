/* Runs the admin API's commands in the right room. A command for a room on another server goes there as a message, and
 * its outcome comes back as one. JSON travels as text inside those, since Redis's Lua would round its numbers. Each
 * promise is as plaza_game_command's. */
#ifndef PLAZA_FLEET_ADMIN_RELAY_H
#define PLAZA_FLEET_ADMIN_RELAY_H

#include "server/fleet/state.h"

/* Takes over an operation of the directory's script, and gives a promise of its reply. */
plaza_status plaza_relay_ask(plaza_fleet *fleet, json_t *operation, json_t **promise, plaza_error *error);

/* Runs a command in the room with this id or, with "", in the room of the arguments' "account", on whichever server
 * that is. On a single server, the main room takes what names neither. */
plaza_status plaza_relay_command(plaza_fleet *fleet, const char *room, const char *name, json_t *arguments,
                                 json_t **promise, plaza_error *error);

/* Ends the account's session on any server, and resolves the promise with how many were `expelled`. */
void plaza_relay_kick(plaza_fleet *fleet, const char *account, const char *message, bool expelled, json_t *promise);

/* Takes a message from another server, if it is a command or an outcome. */
void plaza_relay_read(plaza_fleet *fleet, const char *kind, const json_t *message);
void plaza_relay_advance(plaza_fleet *fleet);

#endif
