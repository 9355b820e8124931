/* Changing attributes. A player's stored attributes go through the store, and show only once they are stored. */
#ifndef PLAZA_GAME_ATTRIBUTES_H
#define PLAZA_GAME_ATTRIBUTES_H

#include "server/game/state.h"

/* Reads "attributes" and "unset", and checks them against the schema. */
void plaza_read_attributes(const plaza_game *game, const plaza_json *object, plaza_fields *changes);

/* Whether the changes, which have been checked, would leave the subject within its size limits. */
plaza_status plaza_attributes_fit(const plaza_game *game, const plaza_subject *subject, const plaza_fields *changes,
                                  plaza_error *error);

/* Applies the changes, and sends clients what is new. A failure changes nothing. */
plaza_status plaza_attributes_set(plaza_game *game, plaza_subject *subject, const plaza_fields *changes,
                                  plaza_error *error);

/* Checks that an account's stored attributes fit the size limits. The context is the game. */
plaza_attribute_check plaza_attributes_check_stored;

bool plaza_attribute_is_stored(const plaza_game *game, const char *key);

/* Checks a change against the schema, and converts a whole number to the defined numeric type. */
plaza_status plaza_attribute_check_change(const plaza_game *game, plaza_field *field, bool by_client,
                                          plaza_error *error);

/* Applies what is new in a player's account to the avatar. `before` may be NULL. */
void plaza_attributes_sync(plaza_game *game, plaza_player *player, const plaza_account *before,
                           const plaza_account *after);

/* Takes over the schema. Attributes that it does not allow are dropped. */
void plaza_attributes_redefine(plaza_game *game, const plaza_schema *schema);

void plaza_subject_release(plaza_subject *subject);
plaza_command_handler plaza_command_define;

#endif
