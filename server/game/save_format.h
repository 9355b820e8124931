/* The bytes of a saved room. These functions touch no game, so they can run on the worker. */
#ifndef PLAZA_GAME_SAVE_FORMAT_H
#define PLAZA_GAME_SAVE_FORMAT_H

#include "server/game/script/sandbox.h"

/* A room's definitions, attributes, props, NPCs, venues, timers and `state`, with a checksum. */
typedef struct plaza_saved_room {
    uint8_t *data; /* From malloc. */
    size_t size;
    bool is_json; /* The data is in the JSON format that version 0.1.0 leaves in a fleet's directory. */
} plaza_saved_room;

/* `world` is an object:
 *   "time"      When the room was saved, in seconds since 1970.
 *   "origin"    See plaza_rules_origin.
 *   "commands"  The commands that would make the room again, each as [name, arguments, extras].
 *   "events"    The events that the script has yet to handle, each as [name, event, cause].
 *   "people"    Carried state by account, in a room's last save on a server.
 * The script's state may be empty. */
plaza_status plaza_save_encode(const json_t *world, const plaza_script_state *state, plaza_saved_room *saved,
                               plaza_error *error);

/* Takes over the data, even on failure. The results are the caller's. */
plaza_status plaza_save_decode(plaza_saved_room saved, json_t **world, plaza_script_state *state, plaza_error *error);

#endif
