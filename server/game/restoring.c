#include "server/game/restoring.h"

#include <stdlib.h>

#include "server/game/bodies.h"
#include "server/game/commands.h"
#include "server/game/rules.h"
#include "server/game/subjects.h"
#include "server/game/timers.h"
#include "server/game/travel.h"
#include "server/game/venues.h"

enum { CARRIED_KEEP_S = 120 }; /* After this long, the players whose state was saved have gone elsewhere. */

struct plaza_restoring {
    plaza_task task;
    plaza_saved_room saved;
    json_t *world;
    plaza_script_state state;
    size_t replayed; /* Entries so far: the commands first, and then the events. */
    bool has_omissions, done;
    plaza_restore_result result;
};

static void emit_start(plaza_game *game, bool reloaded) {
    json_t *start = plaza_start_event(game, reloaded);
    if (start) plaza_event_stream_add(game, "start", start);
    json_decref(start);
}

void plaza_game_await_save(plaza_game *game) {
    game->opening = true;
}

void plaza_game_open(plaza_game *game) {
    game->opening = false;
    emit_start(game, false);
}

/* On the worker. */
static void decode(void *context) {
    struct plaza_restoring *restoring = context;
    plaza_save_decode(restoring->saved, &restoring->world, &restoring->state, &restoring->result.outcome);
}

plaza_status plaza_game_begin_restore(plaza_game *game, plaza_saved_room saved, plaza_error *error) {
    struct plaza_restoring *restoring = game->restoring = malloc(sizeof *restoring);
    if (!restoring) return PLAZA_OUT_OF_MEMORY(error);
    *restoring = (struct plaza_restoring){{decode, restoring, saved.size, .next = NULL}, .saved = saved};
    plaza_worker_submit(plaza_game_worker(game), &restoring->task);
    return PLAZA_OK;
}

/* The clock counts whole seconds, so one second is left out: a timer may be late, but not early. */
static double seconds_since_save(const plaza_game *game) {
    const json_t *saved_s = json_object_get(game->restoring->world, "time");
    return saved_s ? (double)PLAZA_MAX(game->runtime->unix_s() - json_integer_value(saved_s) - 1, 0) : 0;
}

/* The park's file may have been edited since, and a venue that has been moved needs a new arrival. */
static void check_arrival(const plaza_game *game, json_t *arguments, const json_t *former_position) {
    plaza_json_document document = {.root = json_object_get(arguments, "name")};
    uint32_t index = plaza_read_venue(game, PLAZA_JSON_ROOT(document));
    if (document.status != PLAZA_OK || index >= game->world->park->info.venue_count) return;
    json_t *position = plaza_vec3_to_json(game->world->park->venues[index].position);
    if (!json_equal(position, former_position)) json_object_del(arguments, "arrival");
    json_decref(position);
}

static plaza_subject *subject_made_by(plaza_game *game, const char *command, const json_t *arguments) {
    if (strcmp(command, "set") == 0) return &game->park;
    plaza_json_document document = {.root = json_pack("{sO*}", command, json_object_get(arguments, "name"))};
    plaza_call call = {.game = game, .body = *PLAZA_JSON_ROOT(document)};
    plaza_subject *subject = NULL;
    plaza_read_subject(&call, &call.body, &subject);
    json_decref(document.root);
    return subject;
}

static void restore_extras(plaza_game *game, const char *command, const json_t *arguments, const json_t *extras) {
    const json_t *version = json_object_get(extras, "version"), *cause = json_object_get(extras, "cause");
    const char *name = json_string_value(json_object_get(arguments, "name"));
    plaza_subject *subject = version ? subject_made_by(game, command, arguments) : NULL;
    plaza_timer *timer = cause && name ? plaza_timer_named(game, name) : NULL;
    if (subject) subject->version = (uint32_t)json_integer_value(version);
    if (timer) timer->cause = (plaza_cause)json_integer_value(cause);
}

static plaza_status replay_command(plaza_game *game, const json_t *entry, plaza_error *error) {
    const char *name = json_string_value(json_array_get(entry, 0));
    json_t *arguments = json_array_get(entry, 1), *extras = json_array_get(entry, 2);
    const plaza_command *command = name ? plaza_command_named(name) : NULL;
    if (!command) return PLAZA_FAIL(error, PLAZA_ERR_VERSION, "it has a command that this version lacks");
    bool is_venue = command->run == plaza_command_venue;
    if (is_venue) check_arrival(game, arguments, json_object_get(extras, "position"));
    if (command->run == plaza_command_timer) {
        double left_s = json_number_value(json_object_get(arguments, "first_s")) - seconds_since_save(game);
        json_object_set_new(arguments, "first_s", json_real(PLAZA_MAX(left_s, 0)));
    }
    bool is_made = command->run == plaza_command_body && json_object_size(arguments) == 0;
    plaza_status status = is_made ? PLAZA_OK : plaza_command_run(game, command, arguments, NULL, error);
    if (status != PLAZA_OK && is_venue && json_object_del(arguments, "arrival") == 0) { /* A solid may be there now. */
        status = plaza_command_run(game, command, arguments, NULL, error);
    }
    if (status == PLAZA_OK && command->run == plaza_command_body) plaza_body_restore(game, arguments, extras);
    if (status == PLAZA_OK) restore_extras(game, name, arguments, extras);
    const char *subject = json_string_value(json_object_get(arguments, "name"));
    if (status != PLAZA_OK && subject) plaza_error_prefix(error, subject);
    if (status != PLAZA_OK) plaza_error_prefix(error, name);
    return status;
}

/* Returns false when no entry is left. */
static bool replay_next(plaza_game *game) {
    struct plaza_restoring *restoring = game->restoring;
    const json_t *commands = restoring->result.is_rebuilt ? NULL : json_object_get(restoring->world, "commands");
    size_t index = restoring->replayed++;
    if (index >= json_array_size(commands)) {
        const json_t *entry =
            json_array_get(json_object_get(restoring->world, "events"), index - json_array_size(commands));
        if (entry) plaza_events_restore(game, entry);
        return entry != NULL;
    }
    plaza_error error;
    if (replay_command(game, json_array_get(commands, index), &error) == PLAZA_OK) return true;
    restoring->has_omissions = true;
    PLAZA_GAME_LOG(game, PLAZA_LOG_WARN, "the park has no place for a part of the saved room: %s", error.message);
    return true;
}

static void free_json(void *json) {
    json_decref(json);
}

bool plaza_restoring_advance(plaza_game *game, int64_t until_us) {
    struct plaza_restoring *restoring = game->restoring;
    if (!plaza_restoring_is_active(game) || !plaza_task_is_done(&restoring->task)) return false;
    if (!game->config.is_movable && restoring->replayed == 0) {
        game->built_by = plaza_script_hash(game->loading.next_script);
        json_t *origin = plaza_rules_origin(game, game->built_by);
        restoring->result.is_rebuilt = !json_equal(origin, json_object_get(restoring->world, "origin"));
        json_decref(origin);
    }
    do {
        if (game->runtime->steady_us() >= until_us) return true;
    } while (replay_next(game));
    if (seconds_since_save(game) < CARRIED_KEEP_S) {
        restoring->result.people = json_incref(json_object_get(restoring->world, "people"));
    }
    game->opening = false;
    game->has_saved_world = restoring->world && !restoring->result.is_rebuilt && !restoring->has_omissions;
    emit_start(game, game->has_saved_world);
    game->inherited = restoring->state;
    game->changed = true; /* The save has carried state or departures that must not be restored twice. */
    plaza_worker_dispose(plaza_game_worker(game), free_json, restoring->world);
    restoring->world = NULL;
    restoring->state.data = NULL;
    restoring->done = true;
    return false;
}

bool plaza_restoring_is_active(const plaza_game *game) {
    return game->restoring && !game->restoring->done;
}

bool plaza_game_poll_restore(plaza_game *game, plaza_restore_result *result) {
    if (!game->restoring || !game->restoring->done) return false;
    *result = game->restoring->result;
    game->restoring->result.people = NULL;
    plaza_restoring_release(game);
    return true;
}

void plaza_game_finish_restoring(plaza_game *game) {
    if (game->restoring) plaza_worker_wait(plaza_game_worker(game), &game->restoring->task);
    plaza_restoring_advance(game, INT64_MAX);
}

void plaza_restoring_release(plaza_game *game) {
    if (!game->restoring) return;
    plaza_worker_wait(plaza_game_worker(game), &game->restoring->task);
    json_decref(game->restoring->world);
    json_decref(game->restoring->result.people);
    free(game->restoring->state.data);
    free(game->restoring);
    game->restoring = NULL;
}
