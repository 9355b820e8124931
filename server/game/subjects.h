/* How commands and events name subjects: by "account", "npc", "prop" or "venue", or as {"park": true}. */
#ifndef PLAZA_GAME_SUBJECTS_H
#define PLAZA_GAME_SUBJECTS_H

#include "server/game/state.h"

#define PLAZA_SUBJECT_KEYS "account", "npc", "prop", "venue", "park"

/* Finds the subject that the object names. PLAZA_ERR_STALE_ID if it is not here. Naming a venue sets it up. */
plaza_status plaza_read_subject(plaza_call *call, const plaza_json *object, plaza_subject **subject);

/* Fails if reading the call's body has failed, or with PLAZA_ERR_STALE_ID if the account is not here. */
plaza_status plaza_find_player(const plaza_call *call, const char *account, plaza_player **player);

/* The object that names a player, an NPC or a prop, or NULL if none that is here has the id. */
json_t *plaza_describe_subject(const plaza_game *game, plaza_id id);

/* These return NULL if there is no such prop or NPC. */
const plaza_game_prop *plaza_find_prop(const plaza_game *game, plaza_id id);
plaza_game_prop *plaza_prop_named(plaza_game *game, const char *name);
plaza_npc *plaza_npc_named(plaza_game *game, const char *name);

/* Sets "items" and "counters". */
void plaza_add_holdings(json_t *object, const plaza_account *account);

/* The avatar's attributes, with its name and outfit. */
json_t *plaza_avatar_describe(const plaza_game *game, const plaza_avatar_state *avatar);

/* The subject's version and attributes. For a player also the account, the name, the outfit and the holdings. */
json_t *plaza_subject_to_json(plaza_game *game, const plaza_subject *subject);

#endif
