/* How commands and events name things: {"account": ...}, {"npc": ...}, {"prop": ...}, {"venue": ...} or
 * {"park": true}. */
#ifndef PLAZA_GAME_SUBJECTS_H
#define PLAZA_GAME_SUBJECTS_H

#include "server/game/state.h"

#define PLAZA_SUBJECT_KEYS "account", "npc", "prop", "venue", "park"

/* The one that the object names. PLAZA_ERR_STALE_ID if it is not here. Naming a venue sets it up. */
plaza_status plaza_read_subject(plaza_call *call, const plaza_json *object, plaza_subject **subject);

/* PLAZA_ERR_STALE_ID if the account is not here. */
plaza_status plaza_find_player(const plaza_game *game, const char *account, plaza_player **player, plaza_error *error);

/* NULL if it is not a person, an NPC or a prop that is here. */
json_t *plaza_describe_subject(const plaza_game *game, plaza_id id);

/* NULL if it has gone. */
const plaza_game_prop *plaza_find_prop(const plaza_game *game, plaza_id id);

/* NULL if there is none of that name. */
plaza_game_prop *plaza_prop_named(plaza_game *game, const char *name);
plaza_npc *plaza_npc_named(plaza_game *game, const char *name);

/* Sets "items" and "counters". */
void plaza_add_holdings(json_t *object, const plaza_account *account);

/* Its attributes, with its name and outfit. */
json_t *plaza_avatar_describe(const plaza_game *game, const plaza_avatar_state *avatar);

/* Its name, version, attributes and holdings, as commands and events give them. */
json_t *plaza_player_describe(plaza_game *game, const plaza_player *player);

#endif
