/* Each person's part in park life, from the beginning of a stay to its end, and the asks of their client. */
#ifndef PLAZA_GAME_PLAYERS_H
#define PLAZA_GAME_PLAYERS_H

#include "server/game/state.h"

/* All but `advance`. Their context is the life. */
void plaza_player_begin(void *context, plaza_session *session);
void plaza_player_enter(void *context, plaza_session *session);
void plaza_player_end(void *context, plaza_session *session);
void plaza_player_cross(void *context, plaza_session *session, uint32_t zone, bool entered, const plaza_vec3 *from);
void plaza_player_ask(void *context, plaza_session *session, uint32_t number, const Plaza__Ask *ask);

/* For the vault's sink. */
void plaza_player_changed(void *context, void *subject, const plaza_account *before, const plaza_account *after);
void plaza_player_unreadable(void *context, void *subject, const plaza_error *error);

void plaza_players_advance(plaza_game *game);
void plaza_players_release(plaza_game *game);

/* The rules hear it leave, if they have heard it join. */
void plaza_player_report_leave(plaza_game *game, plaza_player *player, bool moving);

/* Its attributes, with its name and outfit. */
json_t *plaza_avatar_describe(const plaza_game *game, const plaza_avatar_state *avatar);

/* Its name, version, attributes and holdings, as commands and events give them. */
json_t *plaza_player_describe(plaza_game *game, const plaza_player *player);

plaza_status plaza_request_unpack(const plaza_request_context *request, ProtobufCBinaryData bytes,
                                  plaza_fields *fields);

/* For an ask that everyone in view would be sent. */
plaza_status plaza_request_limit_visible(const plaza_request_context *request);

#endif
