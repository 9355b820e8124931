#include "server/game/staging.h"

#include <stdlib.h>

#include "server/game/actions.h"
#include "server/game/attribute_commands.h"
#include "server/game/attributes.h"
#include "server/game/portals.h"
#include "server/game/requests.h"
#include "server/game/tables.h"
#include "server/game/timers.h"
#include "server/game/travel.h"
#include "server/world/movement.h"

/* ---- The copy */

/* `to` has been copied from a holder, and still points at that one's attributes. */
static bool duplicate_attributes(plaza_subject *to) {
    const plaza_field *original = to->attributes;
    to->attributes = to->count ? plaza_alloc(NULL, to->count, sizeof *original) : NULL;
    if (to->attributes) memcpy(to->attributes, original, to->count * sizeof *original);
    return to->attributes || !to->count;
}

static bool copy_npc(plaza_game *copy, plaza_npc *to, const plaza_game *game, const plaza_npc *from) {
    plaza_entities *entities = &copy->world->entities;
    uint32_t slot = plaza_entities_add(entities, PLAZA_ENTITY_NPC, from->name, NULL, 0);
    *to = *from;
    plaza_avatar_state_init(copy, &to->avatar, slot, NULL);
    for (uint32_t look = 0; look < PLAZA_LOOKS; look++) {
        plaza_entities_set_look(entities, slot, look,
                                plaza_entities_look(&game->world->entities, from->avatar.slot, look));
    }
    plaza_entities_append(entities, slot, plaza_entities_latest(&game->world->entities, from->avatar.slot));
    to->avatar.subject = from->avatar.subject;
    to->avatar.subject.id = plaza_entities_id(entities, slot);
    return duplicate_attributes(&to->avatar.subject);
}

static bool copy_venue(plaza_game_venue *to, const plaza_game_venue *from) {
    const plaza_venue_setup *setup = from->setup;
    *to = (plaza_game_venue){from->occupancy, .setup = setup ? malloc(sizeof *setup) : NULL};
    if (!setup || !to->setup) return !setup;
    *to->setup = (plaza_venue_setup){setup->subject, .teleport = setup->teleport, .capacity = setup->capacity,
                                     .arrival = setup->arrival};
    return duplicate_attributes(&to->setup->subject);
}

static bool copy_world(plaza_game *copy, const plaza_game *game) {
    copy->park = game->park;
    bool whole = duplicate_attributes(&copy->park);
    for (; whole && copy->props_used < game->props_used; copy->props_used++) {
        plaza_game_prop *prop = &copy->props[copy->props_used];
        *prop = game->props[copy->props_used];
        prop->entry = (plaza_global_entry){0};
        whole = duplicate_attributes(&prop->subject);
    }
    for (; whole && copy->npcs_used < game->npcs_used; copy->npcs_used++) {
        const plaza_npc *npc = &game->npcs[copy->npcs_used];
        if (npc->avatar.subject.id) whole = copy_npc(copy, &copy->npcs[copy->npcs_used], game, npc);
    }
    for (uint32_t i = 0; whole && i < game->world->park->info.venue_count; i++) {
        whole = copy_venue(&copy->venues[i], &game->venues[i]);
    }
    return whole;
}

/* What a copy stands on. It is never stepped, so its store is never run. */
struct plaza_staged_room {
    plaza_runtime runtime;
    plaza_session_context context;
    plaza_sessions sessions;
    plaza_room_world world;
    plaza_store *store;
};

static void close_nothing(void *context) {
    (void)context;
}

static void destroy_copy(plaza_staging *staging) {
    struct plaza_staged_room *room = staging->room;
    if (staging->copy) {
        staging->copy->schema = (plaza_schema){0}; /* It was borrowed. */
        plaza_tables_destroy(staging->copy);
    }
    if (room) {
        plaza_room_world_release(&room->world);
        plaza_sessions_release(&room->sessions);
        plaza_store_destroy(room->store);
    }
    free(room);
    staging->copy = NULL;
    staging->room = NULL;
}

static plaza_status make_copy(plaza_staging *staging, plaza_error *error) {
    const plaza_game *game = staging->game;
    struct plaza_staged_room *room = staging->room = calloc(1, sizeof *room);
    if (!room) return PLAZA_OUT_OF_MEMORY(error);
    plaza_room_config empty = game->sessions->config;
    empty.max_clients = 1;
    room->runtime = *game->runtime;
    room->context.runtime = &room->runtime;
    if (plaza_store_create(&(plaza_store_driver){.close = close_nothing}, false, &room->store, error) == PLAZA_OK &&
        plaza_sessions_init(&room->sessions, &room->context, &empty) &&
        plaza_room_world_init(&room->world, &room->sessions, game->world->level)) {
        room->world.now_us = game->world->now_us;
        staging->copy = plaza_tables_create(&room->world, &(plaza_game_config){.store = room->store});
    }
    if (staging->copy) staging->copy->schema = *staging->schema;
    if (staging->copy && copy_world(staging->copy, game)) return PLAZA_OK;
    destroy_copy(staging);
    return PLAZA_OUT_OF_MEMORY(error);
}

/* ---- People. The copy has checked a command's arguments and found nobody, so the rest is checked on the room. */

static const char *account_in(const json_t *object) {
    return json_string_value(json_object_get(object, "account"));
}

static const plaza_player *player_in(const plaza_game *game, const json_t *object) {
    return account_in(object) ? plaza_player_named(game, account_in(object)) : NULL;
}

/* The staging keeps the result. NULL when out of memory. */
static json_t *describe_person(plaza_staging *staging, const char *account) {
    if (json_object_get(staging->people, account)) return json_object_get(staging->people, account);
    json_t *subject = json_pack("{ss}", "account", account);
    plaza_call call = {.game = staging->game};
    if (subject) plaza_command_run(plaza_command_named("get"), subject, &call);
    json_decref(subject);
    if (!staging->people) staging->people = json_object();
    return json_object_set_new(staging->people, account, call.result) == 0 ? call.result : NULL;
}

/* Returns whether that changes them. */
static bool put_attribute(json_t *attributes, const plaza_field *field) {
    bool clears = field->type == PLAZA_FIELD_NONE || (plaza_look_of(field->key) != PLAZA_NO_LOOK && !*field->text);
    if (clears) return json_object_del(attributes, field->key) == 0;
    json_t *one = plaza_fields_to_json(field, 1);
    bool changes = !json_equal(json_object_get(attributes, field->key), json_object_get(one, field->key));
    json_object_update_new(attributes, one);
    return changes;
}

static plaza_status set_person(plaza_staging *staging, const plaza_player *player, json_t *arguments,
                               plaza_error *error) {
    plaza_json_document document = {.root = arguments, .error = error};
    plaza_fields changes;
    plaza_read_attributes(staging->copy, &(plaza_json){.document = &document, .value = arguments}, &changes);
    plaza_status status = plaza_attributes_fit(staging->copy, &player->avatar.subject, &changes, error);
    if (status != PLAZA_OK) return status;
    json_t *person = describe_person(staging, plaza_player_account(player));
    if (!person) return PLAZA_OUT_OF_MEMORY(error);
    const json_t *expected = json_object_get(arguments, "version");
    json_int_t version = json_integer_value(json_object_get(person, "version"));
    if (expected && (json_int_t)json_number_value(expected) != version) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFLICT, "the attributes are at version %lld", (long long)version);
    }
    bool changed = false;
    for (const plaza_field *field = changes.list; field < changes.list + changes.count; field++) {
        if (!plaza_schema_attribute(staging->schema, field->key)->is_stored) {
            changed |= put_attribute(json_object_get(person, "attributes"), field);
        } else if (expected) {
            return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "version: cannot guard stored attributes");
        }
    }
    json_object_set_new(person, "version", json_integer(version + changed));
    return PLAZA_OK;
}

static plaza_status check_position(const plaza_game *game, json_t *arguments, plaza_error *error) {
    double x, y, z;
    if (json_unpack(json_object_get(arguments, "position"), "[FFF]", &x, &y, &z) != 0 ||
        plaza_movement_has_room(game->world, vec3((float)x, (float)y, (float)z))) {
        return PLAZA_OK;
    }
    return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "[%g, %g, %g] is outside the park or inside a solid", x, y, z);
}

/* PLAZA_ERR_STALE_ID leaves the error as the copy has set it. */
static plaza_status run_for_person(plaza_staging *staging, const plaza_command *command, json_t *arguments,
                                   json_t **result, plaza_error *error) {
    const plaza_game *game = staging->game;
    if (command->run == plaza_command_reply) {
        uint64_t request = (uint64_t)json_number_value(json_object_get(arguments, "request"));
        return plaza_pending_find(game, request) ? PLAZA_OK : PLAZA_ERR_STALE_ID;
    }
    const plaza_player *player =
        player_in(game, account_in(arguments) ? arguments : json_object_get(arguments, "target"));
    if (!player) return PLAZA_ERR_STALE_ID;
    if (command->run == plaza_command_set) return set_person(staging, player, arguments, error);
    if (command->run == plaza_command_teleport) return check_position(game, arguments, error);
    if (command->run == plaza_command_portal) {
        return plaza_portal_check(game, json_string_value(json_object_get(arguments, "park")), error);
    }
    if (command->run != plaza_command_get) return PLAZA_OK;
    *result = json_incref(describe_person(staging, plaza_player_account(player)));
    return *result ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

/* ---- Running */

static plaza_status run_on(plaza_game *game, const plaza_command *command, json_t *arguments, json_t **result,
                           plaza_error *error) {
    plaza_call call = {.game = game, .error = error};
    plaza_status status = plaza_command_run(command, arguments, &call);
    *result = call.result;
    return status;
}

static bool keep_timers(plaza_staging *staging) {
    if (staging->has_timers) return true;
    staging->has_timers = plaza_timers_copy(&staging->game->timers, &staging->timers);
    if (!staging->has_timers) plaza_timers_release(&staging->timers);
    return staging->has_timers;
}

plaza_status plaza_staging_run(plaza_staging *staging, const plaza_command *command, json_t *arguments, json_t **result,
                               plaza_error *error) {
    bool is_timer = command->run == plaza_command_timer || command->run == plaza_command_cancel;
    if (is_timer && !keep_timers(staging)) return PLAZA_OUT_OF_MEMORY(error);
    if (is_timer || command->run == plaza_command_park) return run_on(staging->game, command, arguments, result, error);

    plaza_status status = staging->copy ? PLAZA_OK : make_copy(staging, error);
    if (status == PLAZA_OK) status = run_on(staging->copy, command, arguments, result, error);
    if (status == PLAZA_ERR_STALE_ID) status = run_for_person(staging, command, arguments, result, error);
    /* Naming a venue sets it up, even in a `get`. */
    if (status != PLAZA_OK || (command->run == plaza_command_get && !json_object_get(arguments, "venue"))) {
        return status;
    }
    if (!staging->commands) staging->commands = json_array();
    json_t *pair = json_pack("[iO]", (int)(command - plaza_commands), arguments);
    if (json_array_append_new(staging->commands, pair) == 0) return PLAZA_OK;
    json_decref(*result);
    *result = NULL;
    return PLAZA_OUT_OF_MEMORY(error);
}

static void release(plaza_staging *staging) {
    destroy_copy(staging);
    json_decref(staging->commands);
    json_decref(staging->people);
}

void plaza_staging_commit(plaza_staging *staging) {
    for (size_t i = 0; i < json_array_size(staging->commands); i++) {
        const json_t *pair = json_array_get(staging->commands, i);
        const plaza_command *command = &plaza_commands[json_integer_value(json_array_get(pair, 0))];
        json_t *arguments = json_array_get(pair, 1), *result = NULL;
        /* The version has been checked, and new definitions may have raised it since. */
        if (command->run == plaza_command_set) json_object_del(arguments, "version");
        plaza_error error;
        if (run_on(staging->game, command, arguments, &result, &error) != PLAZA_OK) {
            plaza_log_rules(&staging->game->runtime->logger, PLAZA_LOG_WARN,
                            "plaza.%s of on.start could not be carried out: %s", command->name, error.message);
        }
        json_decref(result);
    }
    if (staging->has_timers) plaza_timers_release(&staging->timers);
    release(staging);
}

void plaza_staging_abort(plaza_staging *staging) {
    if (staging->has_timers) {
        plaza_timers_release(&staging->game->timers);
        staging->game->timers = staging->timers;
    }
    release(staging);
}
