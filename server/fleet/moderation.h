/* The operator's kicks and bans. Each is acknowledged once it is stored, through a promise as plaza_game_command's. */
#ifndef PLAZA_FLEET_MODERATION_H
#define PLAZA_FLEET_MODERATION_H

#include "server/fleet/state.h"

/* Someone on this server is expelled at once, whatever the store does. */
plaza_status plaza_moderation_kick(plaza_fleet *fleet, const char *account, const char *message, json_t **promise,
                                   plaza_error *error);

/* Adds the ban, or lifts the one of the same kind and `whom`. */
plaza_status plaza_moderation_edit_bans(plaza_fleet *fleet, const plaza_ban *ban, bool lifts, json_t **promise,
                                        plaza_error *error);

/* Also follows the bans in the store, and expels whoever they name. */
void plaza_moderation_advance(plaza_fleet *fleet);
void plaza_moderation_release(plaza_fleet *fleet);

#endif
