/* Changing attributes. A person's stored ones go through the store, and show only once they are stored. */
#ifndef PLAZA_GAME_ATTRIBUTES_H
#define PLAZA_GAME_ATTRIBUTES_H

#include "server/game/state.h"

/* Reads "attributes" and "unset", and checks them against the schema. */
void plaza_read_attributes(const plaza_game *game, const plaza_json *object, plaza_fields *changes);

/* Whether the changes, which have been checked, would leave the holder within its bounds. */
plaza_status plaza_attributes_fit(const plaza_game *game, const plaza_subject *subject, const plaza_fields *changes,
                                  plaza_error *error);

/* Makes them, and publishes what is new. A failure changes nothing. */
plaza_status plaza_attributes_set(plaza_game *game, plaza_subject *subject, const plaza_fields *changes,
                                  plaza_error *error);

/* What is stored must be fit to be shown. Its context is the game. */
plaza_attribute_check plaza_attributes_check_stored;

bool plaza_attribute_is_stored(const plaza_game *game, const char *key);

/* Against the schema. A whole number becomes the kind of number that is wanted. */
plaza_status plaza_attribute_check_change(const plaza_game *game, plaza_field *field, bool by_client,
                                          plaza_error *error);

/* Shows what is new in a person's account. `before` may be NULL. */
void plaza_attributes_restore(plaza_game *game, plaza_player *player, const plaza_account *before,
                              const plaza_account *after);

/* Takes over the schema. Attributes that it does not allow are dropped. */
void plaza_attributes_redefine(plaza_game *game, const plaza_schema *schema);

void plaza_subject_release(plaza_subject *subject);

#endif
