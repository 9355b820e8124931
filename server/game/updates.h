/* Tells clients the present state of a holder: everyone what is public, and a person's own client the rest. */
#ifndef PLAZA_GAME_UPDATES_H
#define PLAZA_GAME_UPDATES_H

#include "server/game/state.h"

/* Its public attributes, or all of them. `out->data` has room for PLAZA_MAX_FIELD_BYTES. Fails if they are
 * too large. */
plaza_status plaza_pack_attributes(const plaza_subject *subject, bool private_too, ProtobufCBinaryData *out,
                                   plaza_error *error);

/* Posts the park, a venue or a prop, or revises an avatar's profile. */
void plaza_subject_changed(plaza_game *game, plaza_subject *subject);

/* Rewrites the profile for those who have yet to ask for it, but does not trouble those who have it. */
void plaza_rewrite_profile(plaza_game *game, const plaza_avatar_state *avatar);

void plaza_send_own(const plaza_player *player, Plaza__Own *own);
void plaza_send_own_attributes(const plaza_player *player);
void plaza_send_own_look(plaza_game *game, const plaza_player *player, uint32_t look);
void plaza_send_own_timeline(const plaza_player *player);

/* The holdings that differ. `before` may be NULL. */
void plaza_send_own_holdings(const plaza_player *player, const plaza_account *before, const plaza_account *after);

#endif
