#include "server/game/portals.h"

#include "server/game/attributes.h"
#include "server/game/subjects.h"

enum { LONGEST_CODE = 63 };

json_t *plaza_pack_carried_state(plaza_game *game, const plaza_player *player) {
    json_t *carried = json_pack("{so}", "attributes", plaza_avatar_describe(game, &player->avatar));
    if (player->has_entered) {
        json_object_set_new(carried, "position", plaza_vec3_to_json(plaza_avatar_position(game, &player->avatar)));
    }
    return carried;
}

void plaza_game_expect(plaza_game *game, const char *account, json_t *carried) {
    json_object_set(game->arrivals, account, carried);
}

/* One attribute at a time, so that one which this park does not define is all that is lost. */
void plaza_portals_unpack(plaza_game *game, plaza_player *player) {
    const json_t *carried = json_object_get(game->arrivals, plaza_player_account(player));
    json_t *attributes = json_object_get(carried, "attributes");
    for (void *at = json_object_iter(attributes); at; at = json_object_iter_next(attributes, at)) {
        plaza_json_document document = {
            .root = json_pack("{s{sO}}", "attributes", json_object_iter_key(at), json_object_iter_value(at))};
        plaza_fields change;
        plaza_read_attributes(game, &(plaza_json){.document = &document, .value = document.root}, &change);
        if (plaza_json_close(&document) == PLAZA_OK) {
            plaza_attributes_set(game, &player->avatar.subject, &change, NULL);
        }
    }
    player->has_moved = carried != NULL;
    json_object_del(game->arrivals, plaza_player_account(player));
}

plaza_status plaza_portal_check(const plaza_game *game, const char *park, plaza_error *error) {
    const plaza_portal_terms *terms = game->config.portals;
    if (terms->is_directory_down) return PLAZA_FAIL(error, PLAZA_ERR_STORE, "the fleet's Redis cannot be reached");
    if (!terms->parks || json_object_get(terms->parks, park)) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_STATE, "this server has no park \"%s\"; see --parks and --fleet", park);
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
    if (status == PLAZA_OK) status = plaza_portal_check(game, park, call->error);
    if (status != PLAZA_OK) return status;
    json_t *portal =
        json_pack("{ss s{ss ss* ss*} so}", "account", account, "portal", "park", park, "code", *code ? code : NULL,
                  "friend", *friend ? friend : NULL, "carried", plaza_pack_carried_state(game, player));
    return json_array_append_new(game->outbound, portal) == 0 ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(call->error);
}
