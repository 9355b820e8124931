#include "server/game/staging.h"

#include <stdlib.h>

#include "server/game/actions.h"
#include "server/game/attributes.h"
#include "server/game/bodies.h"
#include "server/game/featured.h"
#include "server/game/queries.h"
#include "server/game/requests.h"
#include "server/game/shaping.h"
#include "server/game/tables.h"
#include "server/game/timers.h"
#include "server/game/travel.h"
#include "server/world/body_table.h"
#include "server/world/movement.h"

/* `to` is a shallow copy of a subject, and still points at the original's attributes. */
static bool duplicate_attributes(plaza_subject *to) {
    const plaza_field *original = to->attributes;
    to->attributes = to->count ? plaza_alloc(NULL, to->count, sizeof *original) : NULL;
    if (to->attributes) memcpy(to->attributes, original, to->count * sizeof *original);
    return to->attributes || !to->count;
}

static bool copy_npc(plaza_game *copy, plaza_npc *to, const plaza_game *game, const plaza_npc *from) {
    plaza_entities *entities = copy->entities;
    uint32_t slot = plaza_entities_add(entities, PLAZA_ENTITY_NPC, from->name, NULL, 0);
    *to = *from;
    plaza_avatar_state_init(copy, &to->avatar, slot, NULL);
    for (uint32_t look = 0; look < PLAZA_LOOKS; look++) {
        plaza_entities_set_look(entities, slot, look, plaza_entities_look(game->entities, from->avatar.slot, look));
    }
    plaza_entities_append(entities, slot, plaza_entities_latest(game->entities, from->avatar.slot));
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

static void copy_bodies(plaza_game *copy, const plaza_game *game) {
    for (uint32_t slot = 0; game->world->bodies && slot < game->world->bodies->used; slot++) {
        json_t *extras = NULL, *arguments = plaza_body_describe(game, slot, &extras);
        if (json_object_size(arguments)) plaza_replay(copy, plaza_command_body, arguments);
        if (arguments) plaza_body_restore(copy, arguments, extras);
        json_decref(arguments);
        json_decref(extras);
    }
}

static bool copy_world(plaza_game *copy, const plaza_game *game) {
    copy_bodies(copy, game);
    copy->park = game->park;
    copy->performer_count = game->performer_count;
    memcpy(copy->performers, game->performers, sizeof copy->performers);
    bool ok = duplicate_attributes(&copy->park) && plaza_shaping_copy(copy, game);
    for (; ok && copy->props_used < game->props_used; copy->props_used++) {
        plaza_game_prop *prop = &copy->props[copy->props_used];
        *prop = game->props[copy->props_used];
        prop->entry = (plaza_global_entry){0};
        ok = duplicate_attributes(&prop->subject);
    }
    for (; ok && copy->npcs_used < game->npcs_used; copy->npcs_used++) {
        const plaza_npc *npc = &game->npcs[copy->npcs_used];
        if (npc->avatar.subject.id) ok = copy_npc(copy, &copy->npcs[copy->npcs_used], game, npc);
    }
    for (uint32_t i = 0; ok && i < game->world->park->info.venue_count; i++) {
        ok = copy_venue(&copy->venues[i], &game->venues[i]);
    }
    return ok;
}

/* The stages beneath the copy. They are never stepped, so the store is never run. */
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
        staging->copy->schema = (plaza_schema){0}; /* The schema was borrowed. */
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

/* ---- Players. The copy has checked a command's arguments and found no player, so the rest is checked on the room. */

static const char *account_in(const json_t *object) {
    return json_string_value(json_object_get(object, "account"));
}

/* The staging keeps the result. NULL when out of memory. */
static json_t *describe_player(plaza_staging *staging, const char *account) {
    if (json_object_get(staging->players, account)) return json_object_get(staging->players, account);
    json_t *arguments = json_pack("{ss}", "account", account), *result = NULL;
    if (arguments) plaza_command_run(staging->game, plaza_command_named("get"), arguments, &result, NULL);
    json_decref(arguments);
    if (!staging->players) staging->players = json_object();
    return json_object_set_new(staging->players, account, result) == 0 ? result : NULL;
}

/* Returns whether the attributes have changed. */
static bool put_attribute(json_t *attributes, const plaza_field *field) {
    bool clears = field->type == PLAZA_FIELD_NONE || (plaza_look_of(field->key) != PLAZA_NO_LOOK && !*field->text);
    if (clears) return json_object_del(attributes, field->key) == 0;
    json_t *one = plaza_fields_to_json(field, 1);
    bool changes = !json_equal(json_object_get(attributes, field->key), json_object_get(one, field->key));
    json_object_update_new(attributes, one);
    return changes;
}

static plaza_status set_player(plaza_staging *staging, const plaza_player *player, json_t *arguments,
                               plaza_error *error) {
    plaza_json_document document = {.root = arguments, .error = error};
    plaza_fields changes;
    plaza_read_attributes(staging->copy, PLAZA_JSON_ROOT(document), &changes);
    plaza_status status = plaza_attributes_fit(staging->copy, &player->avatar.subject, &changes, error);
    if (status != PLAZA_OK) return status;
    json_t *description = describe_player(staging, plaza_player_account(player));
    if (!description) return PLAZA_OUT_OF_MEMORY(error);
    const json_t *expected = json_object_get(arguments, "version");
    json_int_t version = json_integer_value(json_object_get(description, "version"));
    if (expected && (json_int_t)json_number_value(expected) != version) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFLICT, "the attributes are at version %lld", (long long)version);
    }
    bool changed = false;
    for (const plaza_field *field = changes.list; field < changes.list + changes.count; field++) {
        if (!plaza_schema_attribute(staging->schema, field->key)->is_stored) {
            changed |= put_attribute(json_object_get(description, "attributes"), field);
        } else if (expected) {
            return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "version: cannot guard stored attributes");
        }
    }
    json_object_set_new(description, "version", json_integer(version + changed));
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

static plaza_status check_members(const plaza_game *game, const json_t *members, plaza_error *error) {
    for (size_t i = 0; i < json_array_size(members); i++) {
        const char *account = json_string_value(json_array_get(members, i));
        if (!plaza_player_named(game, account)) {
            return PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "the account \"%s\" is not here", account);
        }
    }
    return PLAZA_OK;
}

/* PLAZA_ERR_STALE_ID leaves the error as the copy has set it. */
static plaza_status run_for_player(plaza_staging *staging, const plaza_command *command, json_t *arguments,
                                   json_t **result, plaza_error *error) {
    const plaza_game *game = staging->game;
    if (command->run == plaza_command_reply) {
        uint64_t request = (uint64_t)json_number_value(json_object_get(arguments, "request"));
        return plaza_pending_find(game, request) ? PLAZA_OK : PLAZA_ERR_STALE_ID;
    }
    const char *account = account_in(account_in(arguments) ? arguments : json_object_get(arguments, "target"));
    const plaza_player *player = account ? plaza_player_named(game, account) : NULL;
    const char *body = json_string_value(json_object_get(arguments, "body"));
    if (!player || (body && !plaza_bodies_named(staging->copy->world->bodies, body))) return PLAZA_ERR_STALE_ID;
    if (command->run == plaza_command_set) return set_player(staging, player, arguments, error);
    if (command->run == plaza_command_teleport) return check_position(game, arguments, error);
    if (command->run == plaza_command_party) return check_members(game, json_object_get(arguments, "members"), error);
    if (command->run == plaza_command_portal) {
        return plaza_portal_check(game, json_string_value(json_object_get(arguments, "park")), error);
    }
    if (command->run != plaza_command_get) return PLAZA_OK;
    *result = json_incref(describe_player(staging, account));
    return *result ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

/* The copy has nobody in it, so what a query says of people comes from the room. */
static void add_people(plaza_staging *staging, const plaza_command *command, json_t *arguments, json_t **result) {
    static const char *const keys[] = {"accounts", "holder", "riders"};
    json_t *real = NULL;
    plaza_command_run(staging->game, command, arguments, &real, NULL);
    for (size_t i = 0; i < PLAZA_COUNT(keys); i++) {
        if (json_object_get(real, keys[i])) json_object_set(*result, keys[i], json_object_get(real, keys[i]));
    }
    const json_t *distance = json_object_get(*result, "distance");
    if (account_in(real) &&
        (!distance || json_number_value(json_object_get(real, "distance")) < json_number_value(distance))) {
        json_decref(*result);
        *result = json_incref(real);
    }
    json_decref(real);
}

/* ---- Running */

plaza_status plaza_staging_run(plaza_staging *staging, const plaza_command *command, json_t *arguments, json_t **result,
                               plaza_error *error) {
    plaza_game *game = staging->game;
    bool is_timer = command->run == plaza_command_timer || command->run == plaza_command_cancel;
    if (is_timer && !staging->timers.list && !plaza_timers_copy(&game->timers, &staging->timers)) {
        return PLAZA_OUT_OF_MEMORY(error);
    }
    if (is_timer || command->run == plaza_command_park || command->run == plaza_command_people) {
        return plaza_command_run(game, command, arguments, result, error);
    }

    plaza_status status = staging->copy ? PLAZA_OK : make_copy(staging, error);
    if (status == PLAZA_OK) status = plaza_command_run(staging->copy, command, arguments, result, error);
    if (status == PLAZA_ERR_STALE_ID) status = run_for_player(staging, command, arguments, result, error);
    bool is_query = command->run == plaza_command_cast || command->run == plaza_command_overlap ||
                    (command->run == plaza_command_get && json_object_get(arguments, "body"));
    if (status == PLAZA_OK && is_query) add_people(staging, command, arguments, result);
    /* Naming a venue sets it up, even in a `get`. */
    bool only_reads = is_query || (command->run == plaza_command_get && !json_object_get(arguments, "venue"));
    if (status != PLAZA_OK || only_reads) return status;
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
    json_decref(staging->players);
}

void plaza_staging_commit(plaza_staging *staging) {
    for (size_t i = 0; i < json_array_size(staging->commands); i++) {
        const json_t *pair = json_array_get(staging->commands, i);
        const plaza_command *command = &plaza_commands[json_integer_value(json_array_get(pair, 0))];
        json_t *arguments = json_array_get(pair, 1);
        /* The version has been checked, and new definitions may have raised it since. */
        if (command->run == plaza_command_set) json_object_del(arguments, "version");
        plaza_error error;
        if (plaza_command_run(staging->game, command, arguments, NULL, &error) == PLAZA_OK) continue;
        PLAZA_GAME_LOG(staging->game, PLAZA_LOG_WARN, "plaza.%s of on.start could not be carried out: %s",
                       command->name, error.message);
    }
    plaza_timers_release(&staging->timers);
    release(staging);
}

void plaza_staging_abort(plaza_staging *staging) {
    if (staging->timers.list) {
        plaza_timers_release(&staging->game->timers);
        staging->game->timers = staging->timers;
    }
    release(staging);
}
