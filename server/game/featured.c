#include "server/game/featured.h"

#include "server/game/subjects.h"

void plaza_performer_remove(plaza_game *game, const char *name, bool is_npc) {
    for (plaza_performer *at = game->performers; at < game->performers + game->performer_count; at++) {
        if (at->is_npc == is_npc && strcmp(at->name, name) == 0) *at = game->performers[--game->performer_count];
    }
}

plaza_status plaza_command_feature(plaza_call *call) {
    plaza_game *game = call->game;
    PLAZA_JSON_KEYS(&call->body, "account", "npc", "off");
    const char *account = plaza_read_optional_text(&call->body, "account", PLAZA_MAX_ACCOUNT);
    const char *npc = plaza_read_optional_text(&call->body, "npc", PLAZA_MAX_NAME);
    bool off = plaza_read_flag(&call->body, "off");
    if (!*account == !*npc) plaza_json_fail(&call->body, "needs one of \"account\" and \"npc\"");
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);

    plaza_performer named = {.is_npc = *npc != '\0'};
    plaza_text_copy(named.name, sizeof named.name, *npc ? npc : account);
    plaza_performer_remove(game, named.name, named.is_npc);
    if (off) return PLAZA_OK;
    if (game->performer_count == PLAZA_MAX_PERFORMERS) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_LIMIT, "a room may have %d performers", PLAZA_MAX_PERFORMERS);
    }
    game->performers[game->performer_count++] = named;
    return PLAZA_OK;
}

void plaza_performers_advance(plaza_game *game) {
    plaza_entities *entities = game->entities;
    entities->performer_count = 0;
    for (const plaza_performer *at = game->performers; at < game->performers + game->performer_count; at++) {
        const plaza_npc *npc = at->is_npc ? plaza_npc_named(game, at->name) : NULL;
        const plaza_player *player = at->is_npc ? NULL : plaza_player_named(game, at->name);
        if (npc || player) {
            entities->performers[entities->performer_count++] = npc ? npc->avatar.slot : player->avatar.slot;
        }
    }
}

void plaza_party_join(plaza_game *game, const plaza_player *player, uint64_t party) {
    uint32_t seat = (uint32_t)(player - game->players), member = player->avatar.slot;
    for (uint32_t other = 0; party && other < game->sessions->used; other++) {
        if (game->party_of[other] != party || other == seat) continue;
        member = game->players[other].avatar.slot;
        break;
    }
    game->party_of[seat] = party;
    plaza_entities_set_party(game->entities, player->avatar.slot, member);
}

plaza_status plaza_command_party(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "account", "members");
    plaza_json members = plaza_json_optional(&call->body, "members");
    const char *accounts[PLAZA_MAX_PARTY_MEMBERS] = {
        plaza_read_required_text(&call->body, "account", PLAZA_MAX_ACCOUNT)};
    size_t count = 1 + plaza_read_length(&members, PLAZA_MAX_PARTY_MEMBERS - 1);
    for (size_t i = 1; i < count; i++) {
        plaza_json member = plaza_json_element(&members, i - 1);
        accounts[i] = plaza_read_text(&member, PLAZA_MAX_ACCOUNT);
    }
    plaza_player *players[PLAZA_MAX_PARTY_MEMBERS];
    for (size_t i = 0; i < count; i++) {
        plaza_status status = plaza_find_player(call, accounts[i], &players[i]);
        if (status != PLAZA_OK) return status;
    }
    /* The id travels with the members when their room moves, so it is unlike any other room's. It fits a JSON integer.
     */
    uint64_t party = count > 1 ? plaza_random_next(&call->game->random) >> 12 | 1 : 0;
    for (size_t i = 0; i < count; i++) plaza_party_join(call->game, players[i], party);
    return PLAZA_OK;
}
