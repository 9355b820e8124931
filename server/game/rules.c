#include "server/game/rules.h"

#include <stdlib.h>

#include "server/game/attributes.h"
#include "server/game/staging.h"

enum { MIN_TASK_BYTES = 65536, MAX_HELD_LINES = 100 };

struct plaza_rules {
    plaza_game *game;
    json_t *script;
    plaza_sandbox *sandbox; /* NULL while the script's top level runs. */
    plaza_schema schema;    /* What the top level has defined. */
    json_t *printed;        /* What the top level has printed. It runs on the worker, which may not log. */
    plaza_staging *staging; /* While on.start runs. */
    size_t memory;          /* As of the last handler, since the worker may have the sandbox. */
    bool continues;         /* The script has inherited a state. */
    bool unsavable;         /* A reload has failed because the script's state cannot be saved. */
    const char *functions[PLAZA_COMMANDS + 1];
    plaza_task task; /* Compiles the script. */
    uint64_t seed;
    plaza_error outcome;
};

/* ---- What the script calls */

/* A script's top level changes nothing, so a script that turns out to be broken leaves no trace. */
static plaza_status define(struct plaza_rules *rules, const plaza_command *command, json_t *argument,
                           plaza_error *error) {
    if (command->run != plaza_command_define || rules->schema.source) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                          "outside a handler there may only be one plaza.define; see on.start");
    }
    plaza_json_document document = {.root = argument, .error = error};
    plaza_schema_read(&rules->schema, PLAZA_JSON_ROOT(document));
    if (document.status != PLAZA_OK) plaza_schema_release(&rules->schema);
    return document.status;
}

static plaza_status on_call(void *context, size_t index, json_t *argument, json_t **result, plaza_error *error) {
    struct plaza_rules *rules = context;
    const plaza_command *command = &plaza_commands[index];
    if (!rules->sandbox) return define(rules, command, argument, error);
    if (rules->staging && command->run == plaza_command_define) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "belongs at the top level, not in on.start");
    }
    plaza_status status = rules->staging ? plaza_staging_run(rules->staging, command, argument, result, error)
                                         : plaza_command_run(rules->game, command, argument, result, error);
    if (status == PLAZA_OK && !*result) *result = json_true();
    return status;
}

static void log_line(const plaza_game *game, const char *text) {
    PLAZA_GAME_LOG(game, PLAZA_LOG_INFO, "the rules say: %s", text);
}

static void on_print(void *context, const char *text) {
    enum { MAX_LINE = 768 };
    struct plaza_rules *rules = context;
    if (rules->sandbox) {
        log_line(rules->game, text);
    } else if (json_array_size(rules->printed) < MAX_HELD_LINES) {
        if (!rules->printed) rules->printed = json_array();
        json_array_append_new(rules->printed, json_stringn_nocheck(text, strnlen(text, MAX_LINE)));
    }
}

/* ---- Compiling, on the worker */

plaza_status plaza_rules_save(const plaza_game *game, plaza_script_state *state, plaza_error *error) {
    return plaza_sandbox_save(game->rules->sandbox, state, error);
}

/* A state that cannot be saved must not bar every reload for good. */
static plaza_status inherit(const plaza_game *game, plaza_script_state *state, plaza_error *error) {
    plaza_error reason;
    bool again = game->rules->unsavable;
    game->rules->unsavable = plaza_rules_save(game, state, &reason) != PLAZA_OK;
    if (again || !game->rules->unsavable) return PLAZA_OK;
    *error = reason;
    plaza_error_prefix(error, "reload again to start over with an empty state; this one cannot be kept");
    return error->status;
}

static void compile(void *context) {
    struct plaza_rules *rules = context;
    const plaza_game *game = rules->game;
    for (size_t i = 0; i < PLAZA_COMMANDS; i++) rules->functions[i] = plaza_commands[i].name;
    const plaza_sandbox_config config = {.memory = (size_t)game->config.limits.memory_mb * 1000000,
                                         .instructions = game->config.limits.instructions,
                                         .seed = rules->seed,
                                         .handlers = plaza_event_names,
                                         .functions = rules->functions,
                                         .context = rules,
                                         .call = on_call,
                                         .print = on_print,
                                         .steady_us = game->runtime->steady_us};
    plaza_script_state saved = {0};
    if (game->rules && inherit(game, &saved, &rules->outcome) != PLAZA_OK) return;
    const plaza_script_state *state = game->rules ? &saved : &game->inherited;
    const json_t *source = json_object_get(rules->script, "source");
    rules->continues = state->data != NULL;
    plaza_sandbox_create(&config, json_string_value(json_object_get(rules->script, "name")), json_string_value(source),
                         json_string_length(source), rules->continues ? state : NULL, &rules->sandbox, &rules->outcome);
    free(saved.data);
}

static void destroy(void *context) {
    struct plaza_rules *rules = context;
    plaza_sandbox_destroy(rules->sandbox);
    plaza_schema_release(&rules->schema);
    json_decref(rules->printed);
    free(rules);
}

/* Shared JSON is released on this thread, and the rest on the worker. */
static void dispose(plaza_game *game, struct plaza_rules *rules) {
    if (!rules) return;
    plaza_sandbox_release_shared(rules->sandbox);
    json_decref(rules->script);
    plaza_worker_dispose(plaza_game_worker(game), destroy, rules);
}

/* ---- Loading */

static plaza_status start(struct plaza_rules *rules, plaza_error *error) {
    plaza_game *game = rules->game;
    bool reloaded = rules->continues && (game->rules || game->has_saved_world);
    json_t *event = plaza_start_event(game, reloaded);
    if (!event) return PLAZA_OUT_OF_MEMORY(error);
    bool defines = rules->schema.source != NULL;
    plaza_staging staging = {game, .schema = defines ? &rules->schema : &game->schema};
    json_t *results[2] = {NULL, NULL};
    plaza_status status = PLAZA_OK;
    if (plaza_sandbox_handles(rules->sandbox, PLAZA_ON_START)) {
        rules->staging = &staging;
        status = plaza_sandbox_handle(rules->sandbox, PLAZA_ON_START, event, results, error);
        rules->staging = NULL;
    }
    if (status == PLAZA_OK) {
        struct plaza_rules *former = game->rules;
        game->rules = rules;
        if (!reloaded) game->built_by = plaza_script_hash(rules->script);
        game->has_script_schema = defines;
        game->handlers = 0;
        for (unsigned kind = 0; kind < PLAZA_EVENT_KINDS; kind++) {
            game->handlers |= (uint32_t)plaza_sandbox_handles(rules->sandbox, kind) << kind;
        }
        if (defines) plaza_attributes_redefine(game, &rules->schema);
        rules->schema = (plaza_schema){0};
        rules->memory = plaza_sandbox_memory(rules->sandbox);
        plaza_staging_commit(&staging);
        if (former) plaza_event_stream_add(game, "start", event);
        dispose(game, former);
        plaza_worker_dispose(plaza_game_worker(game), free, game->inherited.data);
        game->inherited = (plaza_script_state){0};
        game->changed = true;
    } else {
        plaza_staging_abort(&staging);
    }
    json_decref(results[0]);
    json_decref(results[1]);
    json_decref(event);
    return status;
}

static void begin_compiling(plaza_game *game) {
    struct plaza_rules *rules = game->loading.rules = calloc(1, sizeof *rules);
    json_t *script = game->loading.next_script;
    game->loading.next_script = NULL;
    if (!rules) {
        json_decref(script);
        (void)PLAZA_OUT_OF_MEMORY(&game->loading.outcome);
        game->loading.has_outcome = true;
        return;
    }
    size_t bytes =
        plaza_rules_memory(game) + game->inherited.size + json_string_length(json_object_get(script, "source"));
    *rules = (struct plaza_rules){.game = game, .script = script, .seed = plaza_random_next(&game->random)};
    rules->task = (plaza_task){compile, rules, PLAZA_MAX(bytes, MIN_TASK_BYTES), .next = NULL};
    plaza_worker_submit(plaza_game_worker(game), &rules->task);
}

static void start_compiled(plaza_game *game) {
    struct plaza_rules *rules = game->loading.rules;
    for (size_t i = 0; i < json_array_size(rules->printed); i++) {
        log_line(game, json_string_value(json_array_get(rules->printed, i)));
    }
    if (rules->outcome.status == PLAZA_OK) start(rules, &rules->outcome);
    game->loading.outcome = rules->outcome;
    game->loading.has_outcome = true;
    game->loading.rules = NULL;
    if (game->rules != rules) dispose(game, rules);
}

static bool may_compile(const plaza_game *game) {
    return game->loading.next_script && !game->loading.rules && !game->retired;
}

bool plaza_rules_advance(plaza_game *game, int64_t until_us) {
    if (may_compile(game) && plaza_worker_is_available(plaza_game_worker(game))) begin_compiling(game);
    if (!game->loading.rules || !plaza_task_is_done(&game->loading.rules->task)) return false;
    if (game->runtime->steady_us() >= until_us) return true;
    start_compiled(game);
    return false;
}

void plaza_rules_finish_loading(plaza_game *game) {
    while (game->loading.rules || may_compile(game)) {
        if (!game->loading.rules) begin_compiling(game);
        if (!game->loading.rules) return;
        plaza_worker_wait(plaza_game_worker(game), &game->loading.rules->task);
        start_compiled(game);
    }
}

void plaza_game_begin_load(plaza_game *game, json_t *script) {
    json_decref(game->loading.next_script);
    game->loading.next_script = json_incref(script);
}

bool plaza_game_poll_load(plaza_game *game, plaza_error *outcome) {
    if (!game->loading.has_outcome) return false;
    game->loading.has_outcome = false;
    *outcome = game->loading.outcome;
    return true;
}

json_t *plaza_script_create(const char *name, const char *source, size_t size) {
    return json_pack("{so so sI}", "name", json_string_nocheck(name), "source", json_stringn_nocheck(source, size),
                     "hash", (json_int_t)(plaza_hash(source, size) >> 1));
}

uint64_t plaza_script_hash(const json_t *script) {
    return (uint64_t)json_integer_value(json_object_get(script, "hash"));
}

json_t *plaza_rules_origin(const plaza_game *game, uint64_t script_hash) {
    const plaza_park *park = plaza_level_original(game->world->level);
    uint64_t hash = (script_hash ^ plaza_hash(&park->spawns->position, sizeof park->spawns->position)) >> 1;
    for (const plaza_venue *venue = park->venues; venue < park->venues + park->info.venue_count; venue++) {
        const uint64_t parts[] = {hash, plaza_hash_text(venue->name),
                                  plaza_hash(&venue->position, sizeof venue->position),
                                  plaza_hash(&venue->yaw, sizeof venue->yaw)};
        hash = plaza_hash(parts, sizeof parts) >> 1;
    }
    return json_integer((json_int_t)hash);
}

void plaza_rules_release(plaza_game *game) {
    if (game->loading.rules) plaza_worker_wait(plaza_game_worker(game), &game->loading.rules->task);
    dispose(game, game->loading.rules);
    json_decref(game->loading.next_script);
    dispose(game, game->rules);
    plaza_worker_dispose(plaza_game_worker(game), free, game->inherited.data);
}

bool plaza_rules_run(plaza_game *game, plaza_event_kind kind, const json_t *event, json_t *results[2]) {
    plaza_error error;
    plaza_status status = plaza_sandbox_handle(game->rules->sandbox, kind, event, results, &error);
    game->rules->memory = plaza_sandbox_memory(game->rules->sandbox);
    game->changed = true;
    if (status == PLAZA_OK) return true;
    game->runtime->counters.script_errors++;
    PLAZA_GAME_LOG(game, PLAZA_LOG_ERROR, "the rules failed in on.%s: %s", plaza_event_names[kind], error.message);
    return false;
}

size_t plaza_rules_memory(const plaza_game *game) {
    return game->rules ? game->rules->memory : 0;
}
