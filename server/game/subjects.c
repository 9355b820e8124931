#include "server/game/subjects.h"

#include "server/game/venues.h"

plaza_status plaza_find_player(const plaza_call *call, const char *account, plaza_player **player) {
    *player = plaza_player_named(call->game, account);
    if (plaza_call_status(call) != PLAZA_OK || *player) return plaza_call_status(call);
    return PLAZA_FAIL(call->error, PLAZA_ERR_STALE_ID, "the account \"%s\" is not here", account);
}

const plaza_game_prop *plaza_find_prop(const plaza_game *game, plaza_id id) {
    const plaza_game_prop *prop = &game->props[id % PLAZA_MAX_PROPS];
    return id && prop->subject.id == id ? prop : NULL;
}

plaza_game_prop *plaza_prop_named(plaza_game *game, const char *name) {
    for (plaza_game_prop *prop = game->props; prop < game->props + game->props_used; prop++) {
        if (prop->subject.id && strcmp(prop->name, name) == 0) return prop;
    }
    return NULL;
}

plaza_npc *plaza_npc_named(plaza_game *game, const char *name) {
    for (plaza_npc *npc = game->npcs; npc < game->npcs + game->npcs_used; npc++) {
        if (npc->avatar.subject.id && strcmp(npc->name, name) == 0) return npc;
    }
    return NULL;
}

plaza_status plaza_read_subject(plaza_call *call, const plaza_json *object, plaza_subject **subject) {
    plaza_game *game = call->game;
    const char *account = plaza_read_optional_text(object, "account", PLAZA_MAX_ACCOUNT);
    const char *npc = plaza_read_optional_text(object, "npc", PLAZA_PARK_NAME_MAX);
    const char *prop = plaza_read_optional_text(object, "prop", PLAZA_PARK_NAME_MAX);
    plaza_json venue = plaza_json_optional(object, "venue");
    uint32_t index = plaza_read_venue(game, &venue);
    int named = (*account != '\0') + (*npc != '\0') + (*prop != '\0') + !!venue.value + plaza_read_flag(object, "park");
    if (named != 1) plaza_json_fail(object, "needs one of \"account\", \"npc\", \"prop\", \"venue\" and \"park\"");
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    if (venue.value) {
        *subject = (plaza_subject *)plaza_venue_set_up(game, index);
        return *subject ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(call->error);
    }
    *subject = &game->park;
    if (*account) *subject = (plaza_subject *)plaza_player_named(game, account);
    if (*npc) *subject = (plaza_subject *)plaza_npc_named(game, npc);
    if (*prop) *subject = (plaza_subject *)plaza_prop_named(game, prop);
    if (*subject) return PLAZA_OK;
    const char *kind = *account ? "account" : *npc ? "NPC" : "prop";
    return PLAZA_FAIL(call->error, PLAZA_ERR_STALE_ID, "the %s \"%s%s%s\" is not here", kind, account, npc, prop);
}

json_t *plaza_describe_subject(const plaza_game *game, plaza_id id) {
    const plaza_game_prop *prop = plaza_find_prop(game, id);
    const plaza_avatar_state *avatar = plaza_game_avatar(game, id);
    if (prop) return json_pack("{ss}", "prop", prop->name);
    if (!avatar) return NULL;
    return avatar->player ? json_pack("{ss}", "account", plaza_player_account(avatar->player))
                          : json_pack("{ss}", "npc", ((const plaza_npc *)avatar)->name);
}

void plaza_add_holdings(json_t *object, const plaza_account *account) {
    json_t *items = json_object(), *counters = json_object();
    for (const plaza_account_holding *at = account->holdings; at < account->holdings + account->holding_count; at++) {
        json_object_set_new(at->is_counter ? counters : items, at->name, json_integer(at->count));
    }
    json_object_set_new(object, "items", items);
    json_object_set_new(object, "counters", counters);
}

json_t *plaza_avatar_describe(const plaza_game *game, const plaza_avatar_state *avatar) {
    json_t *attributes = plaza_fields_to_json(avatar->subject.attributes, avatar->subject.count);
    for (uint32_t look = 0; look < PLAZA_LOOKS; look++) {
        const char *text = plaza_entities_look(game->entities, avatar->slot, look);
        if (*text) json_object_set_new(attributes, plaza_look_keys[look], json_string(text));
    }
    return attributes;
}

json_t *plaza_subject_to_json(plaza_game *game, const plaza_subject *subject) {
    const plaza_avatar_state *avatar = plaza_subject_avatar(subject);
    const plaza_player *player = avatar ? avatar->player : NULL;
    json_t *attributes =
        player ? plaza_avatar_describe(game, avatar) : plaza_fields_to_json(subject->attributes, subject->count);
    json_t *json = json_pack("{ss* sI so}", "account", player ? plaza_player_account(player) : NULL, "version",
                             (json_int_t)subject->version, "attributes", attributes);
    if (player && player->loaded) plaza_add_holdings(json, plaza_accounts_read(game->accounts, player->account_entry));
    return json;
}
