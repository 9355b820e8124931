#include "server/game/portals.h"

#include "server/game/attributes.h"
#include "server/game/players.h"
#include "server/game/requests.h"
#include "server/game/subjects.h"

enum { LONGEST_CODE = 63 };

json_t *plaza_pack_carried_state(plaza_game *game, const plaza_player *player) {
    json_t *carried = json_pack("{so}", "attributes", plaza_avatar_describe(game, &player->avatar));
    if (player->session->inside) {
        json_object_set_new(carried, "position", plaza_vec3_to_json(plaza_avatar_position(game, &player->avatar)));
    }
    return carried;
}

/* One at a time, so that one which this park does not define is all that is lost. */
void plaza_game_unpack(plaza_game *game, const char *account, const json_t *carried) {
    plaza_player *player = plaza_accounts_holder(game->accounts, account);
    json_t *attributes = json_object_get(carried, "attributes");
    for (void *at = json_object_iter(attributes); player && at; at = json_object_iter_next(attributes, at)) {
        plaza_json_document document = {
            .root = json_pack("{s{sO}}", "attributes", json_object_iter_key(at), json_object_iter_value(at))};
        plaza_fields change;
        plaza_read_attributes(game, &(plaza_json){.document = &document, .value = document.root}, &change);
        if (plaza_json_close(&document) == PLAZA_OK) {
            plaza_attributes_set(game, &player->avatar.subject, &change, NULL);
        }
    }
    if (player) player->has_moved = true;
}

plaza_status plaza_command_portal(plaza_call *call) {
    plaza_game *game = call->game;
    PLAZA_JSON_KEYS(&call->body, "account", "park", "room_code", "friend");
    const char *account = plaza_read_required_text(&call->body, "account", PLAZA_MAX_ACCOUNT);
    const char *park = plaza_read_required_text(&call->body, "park", PLAZA_PARK_NAME_MAX);
    const char *code = plaza_read_optional_text(&call->body, "room_code", LONGEST_CODE);
    const char *friend = plaza_read_optional_text(&call->body, "friend", PLAZA_MAX_ACCOUNT);
    plaza_player *player = NULL;
    plaza_status status = plaza_call_status(call);
    if (status == PLAZA_OK) status = plaza_find_player(game, account, &player, call->error);
    if (status != PLAZA_OK) return status;
    const plaza_game_neighbours *neighbours = game->config.neighbours;
    if (!neighbours) return PLAZA_FAIL(call->error, PLAZA_ERR_STATE, PLAZA_NO_FLEET_WHY);
    json_t *carried = plaza_pack_carried_state(game, player);
    json_t *way =
        json_pack("{ss ss* ss*}", "park", park, "code", *code ? code : NULL, "friend", *friend ? friend : NULL);
    status = neighbours->portal(neighbours->context, &player->session->identity, way, carried, call->error);
    json_decref(way);
    json_decref(carried);
    return status;
}

void plaza_game_quiesce(plaza_game *game) {
    game->quiesced = true;
    plaza_pending_cancel_all(game, PLAZA_ERR_SERVER_BUSY, PLAZA_MOVING_WHY);
    for (plaza_player *at = game->players; at < game->players + game->room->sessions_used; at++) {
        if (at->session) plaza_player_report_leave(game, at, true);
    }
}
