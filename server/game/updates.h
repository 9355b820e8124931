/* Sends clients the state of a subject: the public part to everyone, and the rest to the player's own client. */
#ifndef PLAZA_GAME_UPDATES_H
#define PLAZA_GAME_UPDATES_H

#include "server/game/state.h"

/* Packs the public attributes, or all, or fails if they are too large. `out->data` has PLAZA_MAX_FIELD_BYTES. */
plaza_status plaza_pack_attributes(const plaza_subject *subject, bool private_too, ProtobufCBinaryData *out,
                                   plaza_error *error);

/* Updates the global state for the park, a venue or a prop, or revises an avatar's profile. */
void plaza_subject_changed(plaza_game *game, plaza_subject *subject);

/* Rewrites the profile for viewers who have yet to request it, but does not resend it to viewers who have it. */
void plaza_rewrite_profile(plaza_game *game, const plaza_avatar_state *avatar);

void plaza_send_own(const plaza_player *player, Plaza__Own *own);
void plaza_send_own_attributes(const plaza_player *player);
/* `loaded` also tells the client that its account has been read. */
void plaza_send_own_look(plaza_game *game, const plaza_player *player, uint32_t look, bool loaded);
void plaza_send_own_timeline(const plaza_player *player);

/* Sends the holdings that differ. `before` may be NULL. */
void plaza_send_own_holdings(const plaza_player *player, const plaza_account *before, const plaza_account *after);

/* Tells viewers of a change to a player's size, which the rules or a zone may have made. */
void plaza_show_scale(plaza_game *game, plaza_player *player);

#endif
