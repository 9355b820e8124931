#include "server/game/commands.h"

#include "server/game/actions.h"
#include "server/game/attributes.h"
#include "server/game/bodies.h"
#include "server/game/event_queue.h"
#include "server/game/featured.h"
#include "server/game/granting.h"
#include "server/game/props.h"
#include "server/game/queries.h"
#include "server/game/requests.h"
#include "server/game/riding.h"
#include "server/game/shaping.h"
#include "server/game/subjects.h"
#include "server/game/timers.h"
#include "server/game/transactions.h"
#include "server/game/travel.h"

plaza_status plaza_command_park(plaza_call *call) {
    const plaza_park *park = call->game->world->park;
    plaza_json_expect_keys(&call->body, NULL, 0);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    json_t *venues = json_array();
    for (uint32_t i = 0; i < park->info.venue_count; i++) {
        const plaza_venue *venue = &park->venues[i];
        json_array_append_new(venues, json_pack("{ss so sf sI}", "name", venue->name, "position",
                                                plaza_vec3_to_json(venue->position), "yaw", (double)venue->yaw,
                                                "occupancy", (json_int_t)call->game->venues[i].occupancy));
    }
    call->result = json_pack("{ss ss* sI so so}", "name", park->info.name, "room", call->game->config.room_id, "people",
                             (json_int_t)call->game->sessions->count, "spawn",
                             plaza_vec3_to_json(plaza_level_original(call->game->world->level)->spawns->position),
                             "venues", venues);
    return PLAZA_OK;
}

plaza_status plaza_command_get(plaza_call *call) {
    plaza_game *game = call->game;
    if (json_object_get(call->body.value, "body")) return plaza_body_command_get(call);
    PLAZA_JSON_KEYS(&call->body, PLAZA_SUBJECT_KEYS);
    plaza_subject *subject;
    plaza_status status = plaza_read_subject(call, &call->body, &subject);
    if (status != PLAZA_OK) return status;
    uint32_t kind = PLAZA_ID_KIND(subject->id);
    const plaza_avatar_state *avatar = plaza_subject_avatar(subject);
    json_t *result = call->result = plaza_subject_to_json(game, subject);
    if (avatar && plaza_game_avatar(game, subject->id)) {
        json_object_set_new(result, "position", plaza_vec3_to_json(plaza_avatar_position(game, avatar)));
    } else if (kind == PLAZA_ID_PROP) {
        json_object_set_new(result, "position", plaza_vec3_to_json(((plaza_game_prop *)subject)->position));
    } else if (kind == PLAZA_ID_VENUE) {
        json_object_set_new(result, "occupancy", json_integer(game->venues[(uint32_t)subject->id].occupancy));
    }
    return PLAZA_OK;
}

plaza_status plaza_command_set(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, PLAZA_SUBJECT_KEYS, "attributes", "unset", "version");
    plaza_json version = plaza_json_optional(&call->body, "version");
    int64_t expected = plaza_read_integer(&version, 0, UINT32_MAX, 0);
    plaza_fields changes;
    plaza_read_attributes(call->game, &call->body, &changes);
    plaza_subject *subject;
    plaza_status status = plaza_read_subject(call, &call->body, &subject);
    if (status == PLAZA_OK) status = plaza_attributes_fit(call->game, subject, &changes, call->error);
    if (status != PLAZA_OK) return status;
    if (version.value && expected != subject->version) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_CONFLICT, "the attributes are at version %u", subject->version);
    }
    const plaza_avatar_state *avatar = plaza_subject_avatar(subject);
    plaza_change stored[PLAZA_MAX_FIELDS];
    uint32_t count =
        avatar && avatar->player ? plaza_split_off_stored(call->game, avatar->player, &changes, stored) : 0;
    if (count && version.value) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_ARGUMENT,
                          "version: cannot guard stored attributes; give a transaction a key");
    }
    if (count) status = plaza_store_for_call(call, (plaza_transaction){.changes = stored, .change_count = count});
    return status == PLAZA_OK ? plaza_attributes_set(call->game, subject, &changes, call->error) : status;
}

static plaza_status remove_thing(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "prop", "npc", "solid", "zone", "body");
    plaza_json solid = plaza_json_optional(&call->body, "solid"), zone = plaza_json_optional(&call->body, "zone");
    if (json_object_size(call->body.value) != 1) {
        plaza_json_fail(&call->body, "needs one of \"prop\", \"npc\", \"solid\", \"zone\" and \"body\"");
    }
    if (json_object_get(call->body.value, "body")) return plaza_body_command_remove(call);
    if (solid.value) return plaza_shaping_remove(call, &solid, PLAZA_FIXTURE_SOLID);
    return zone.value ? plaza_shaping_remove(call, &zone, PLAZA_FIXTURE_ZONE) : plaza_props_remove(call);
}

static plaza_status notify(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "account", "name", "fields");
    const char *account = plaza_read_required_text(&call->body, "account", PLAZA_MAX_ACCOUNT);
    plaza_json fields = plaza_json_optional(&call->body, "fields");
    Plaza__Notice notice = PLAZA__NOTICE__INIT;
    notice.name = (char *)plaza_read_required_text(&call->body, "name", PLAZA_KEY_MAX);
    notice.fields.data = (uint8_t[PLAZA_MAX_FIELD_BYTES]){0};
    plaza_read_packed_fields(&fields, &notice.fields);
    plaza_player *player;
    plaza_status status = plaza_find_player(call, account, &player);
    if (status == PLAZA_OK) plaza_session_send(player->session, &PLAZA_TO_CLIENT(NOTICE, notice, &notice));
    return status;
}

static plaza_status announce(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "text");
    const char *text = plaza_read_required_text(&call->body, "text", PLAZA_MAX_TEXT);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    return plaza_sessions_announce(call->game->sessions, text, call->error);
}

/* A backend kicks through the admin API, which also reaches players who have just timed out. */
static plaza_status kick(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "account", "message");
    const char *account = plaza_read_required_text(&call->body, "account", PLAZA_MAX_ACCOUNT);
    const char *message = plaza_read_optional_text(&call->body, "message", PLAZA_MAX_TEXT);
    if (!*message) message = "the park's rules have ended this visit";
    plaza_player *player;
    plaza_status status = plaza_find_player(call, account, &player);
    if (status == PLAZA_OK) plaza_session_expel(player->session, PLAZA_ERR_KICKED, message);
    return status;
}

static plaza_status read_clock(plaza_call *call) {
    const plaza_runtime *runtime = call->game->runtime;
    plaza_json_expect_keys(&call->body, NULL, 0);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    call->result = json_pack("{sI}", "ms", (json_int_t)((runtime->steady_us() + runtime->epoch_us) / 1000));
    return PLAZA_OK;
}

const plaza_command plaza_commands[PLAZA_COMMANDS] = {
    {"define", plaza_command_define, .notable = true, .shapes_world = true},
    {"park", .run = plaza_command_park},
    {"get", .run = plaza_command_get},
    {"set", plaza_command_set, .shapes_world = true},
    {"act", .run = plaza_command_act},
    {"venue", plaza_command_venue, .shapes_world = true},
    {"prop", plaza_command_prop, .shapes_world = true},
    {"npc", plaza_command_npc, .shapes_world = true},
    {"remove", remove_thing, .shapes_world = true},
    {"solid", plaza_command_solid, .shapes_world = true},
    {"zone", plaza_command_zone, .shapes_world = true},
    {"platform", plaza_command_platform, .shapes_world = true},
    {"movement", .run = plaza_command_movement},
    {"launch", .run = plaza_command_launch},
    {"body", plaza_command_body, .shapes_world = true},
    {"push", .run = plaza_command_push},
    {"reset", plaza_command_reset, .shapes_world = true},
    {"seat", .run = plaza_command_seat},
    {"hand", .run = plaza_command_hand},
    {"knock", .run = plaza_command_knock},
    {"cast", .run = plaza_command_cast},
    {"overlap", .run = plaza_command_overlap},
    {"people", .run = plaza_command_people},
    {"feature", plaza_command_feature, .notable = true, .shapes_world = true},
    {"party", .run = plaza_command_party},
    {"clock", .run = read_clock},
    {"grant", plaza_command_grant, .roomless = true},
    {"spend", plaza_command_spend, .roomless = true},
    {"give", plaza_command_give, .roomless = true},
    {"swap", plaza_command_swap, .roomless = true},
    {"transact", plaza_command_transact, .roomless = true},
    {"read", plaza_command_read, .roomless = true},
    {"reply", .run = plaza_command_reply},
    {"notify", .run = notify},
    {"teleport", plaza_command_teleport, .notable = true},
    {"portal", plaza_command_portal, .notable = true},
    {"announce", announce, .notable = true},
    {"kick", kick, .script_only = true},
    {"emit", plaza_command_emit, .script_only = true},
    {"timer", plaza_command_timer, .script_only = true},
    {"cancel", plaza_command_cancel, .script_only = true},
};

static plaza_status execute(const plaza_command *command, json_t *arguments, plaza_call *call) {
    plaza_json_document document = {.root = arguments, .error = call->error};
    call->name = command->name;
    call->body = *PLAZA_JSON_ROOT(document);
    plaza_status status = command->run(call);
    call->body = (plaza_json){0};
    return status;
}

plaza_status plaza_command_run(plaza_game *game, const plaza_command *command, json_t *arguments, json_t **result,
                               plaza_error *error) {
    plaza_call call = {.game = game, .error = error};
    plaza_status status = execute(command, arguments, &call);
    if (result) *result = status == PLAZA_OK ? json_incref(call.result) : NULL;
    json_decref(call.result);
    return status;
}

const plaza_command *plaza_command_named(const char *name) {
    for (const plaza_command *command = plaza_commands; command < plaza_commands + PLAZA_COMMANDS; command++) {
        if (strcmp(command->name, name) == 0) return command;
    }
    return NULL;
}

const plaza_command *plaza_game_find_command(const char *name) {
    const plaza_command *command = plaza_command_named(name);
    return command && !command->script_only ? command : NULL;
}

plaza_status plaza_game_command(plaza_game *game, const plaza_command *command, json_t *arguments, json_t **promise,
                                plaza_error *error) {
    if ((game->quiesced || plaza_game_is_starting(game)) && !command->roomless) {
        return PLAZA_FAIL(error, PLAZA_ERR_SERVER_BUSY, PLAZA_MOVING_WHY);
    }
    plaza_call call = {.game = game, .promise = json_object(), .error = error};
    plaza_status status = call.promise ? execute(command, arguments, &call) : PLAZA_OUT_OF_MEMORY(error);
    if (status != PLAZA_OK) {
        json_decref(call.result);
        json_decref(call.promise);
        return status;
    }
    game->changed |= command->shapes_world;
    if (!call.deferred) json_object_set_new(call.promise, "result", call.result ? call.result : json_object());
    *promise = call.promise;
    return PLAZA_OK;
}
