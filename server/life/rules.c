#include "server/life/rules.h"

#include <stdlib.h>

#include "server/life/attributes.h"
#include "server/life/feed.h"
#include "server/life/hosting.h"
#include "server/life/restoring.h"
#include "server/life/saving.h"
#include "server/life/staging.h"
#include "sim/base/bit_ops.h"

enum { LEAST_TASK_BYTES = 65536, MOST_HELD_LINES = 100 };

struct plaza_rules {
    plaza_life *life;
    json_t *script;
    plaza_sandbox *sandbox; /* NULL while its top level runs. */
    plaza_schema schema;    /* What that has defined, */
    json_t *printed;        /* and printed. It runs on the worker, which may not log. */
    plaza_staging *staging; /* While on.start runs. */
    size_t memory;          /* As of its last call, since the worker may have the sandbox. */
    bool defines;
    bool continues; /* It has the state of the last. */
    bool stuck;     /* A reload has failed because its state cannot be saved. */
    const char *functions[PLAZA_COMMANDS + 1];
};

/* New rules, from when the worker is given them until they start. */
struct plaza_rules_load {
    plaza_task task;
    uint64_t seed;
    struct plaza_rules *rules;
    plaza_error outcome;
};

/* ---- What the script calls */

/* A script's top level changes nothing, so one that turns out to be broken leaves no trace. */
static plaza_status define(struct plaza_rules *rules, const plaza_command *command, json_t *argument,
                           plaza_error *error) {
    if (command->run != plaza_command_define || rules->schema.source) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                          "outside a handler there may only be one plaza.define; see on.start");
    }
    plaza_json_document document = {.root = argument, .error = error};
    plaza_schema_read(&rules->schema, &(plaza_json){.document = &document, .value = argument});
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
    plaza_call call = {.life = rules->life, .error = error};
    plaza_status status = rules->staging ? plaza_staging_run(rules->staging, command, argument, &call.result, error)
                                         : plaza_command_run(command, argument, &call);
    if (status == PLAZA_OK) *result = call.result ? call.result : json_true();
    return status;
}

static void log_line(const plaza_life *life, const char *text) {
    plaza_life_log(life, PLAZA_LOG_INFO, "the rules say: %s", text);
}

static void on_print(void *context, const char *text) {
    enum { LONGEST_LINE = 768 };
    struct plaza_rules *rules = context;
    if (rules->sandbox) {
        log_line(rules->life, text);
    } else if (json_array_size(rules->printed) < MOST_HELD_LINES) {
        if (!rules->printed) rules->printed = json_array();
        json_array_append_new(rules->printed, json_stringn_nocheck(text, strnlen(text, LONGEST_LINE)));
    }
}

/* ---- Compiling, on the worker */

plaza_status plaza_rules_save(const plaza_life *life, plaza_script_state *state, plaza_error *error) {
    return plaza_sandbox_save(life->rules->sandbox, state, error);
}

/* A state that cannot be saved must not bar every reload for good. */
static plaza_status inherit(const plaza_life *life, plaza_script_state *state, plaza_error *error) {
    plaza_error cause;
    bool again = life->rules->stuck;
    life->rules->stuck = plaza_rules_save(life, state, &cause) != PLAZA_OK;
    if (again || !life->rules->stuck) return PLAZA_OK;
    *error = cause;
    plaza_error_prefix(error, "reload again to start over with an empty state; this one cannot be kept");
    return error->status;
}

static void compile(void *context) {
    struct plaza_rules_load *load = context;
    struct plaza_rules *rules = load->rules;
    const plaza_life *life = rules->life;
    for (size_t i = 0; i < PLAZA_COMMANDS; i++) rules->functions[i] = plaza_commands[i].name;
    const plaza_sandbox_config config = {.memory = (size_t)life->config.limits.memory_mb * 1000000,
                                         .instructions = life->config.limits.instructions,
                                         .seed = load->seed,
                                         .handlers = plaza_event_names,
                                         .functions = rules->functions,
                                         .context = rules,
                                         .call = on_call,
                                         .print = on_print,
                                         .steady_us = life->config.steady_us};
    plaza_script_state saved = {0};
    if (life->rules && inherit(life, &saved, &load->outcome) != PLAZA_OK) return;
    const plaza_script_state *state = life->rules ? &saved : &life->inherited;
    const json_t *source = json_object_get(rules->script, "source");
    plaza_sandbox *sandbox = NULL;
    rules->continues = state->data != NULL;
    plaza_sandbox_create(&config, json_string_value(json_object_get(rules->script, "name")), json_string_value(source),
                         json_string_length(source), rules->continues ? state : NULL, &sandbox, &load->outcome);
    rules->sandbox = sandbox;
    free(saved.data);
}

static void destroy(void *context) {
    struct plaza_rules *rules = context;
    plaza_sandbox_destroy(rules->sandbox);
    plaza_schema_release(&rules->schema);
    json_decref(rules->printed);
    free(rules);
}

/* JSON that others hold too is released on this thread. */
static void dispose(plaza_life *life, struct plaza_rules *rules) {
    if (!rules) return;
    plaza_sandbox_release_shared(rules->sandbox);
    json_decref(rules->script);
    plaza_worker_dispose(plaza_life_worker(life), destroy, rules);
}

/* ---- Loading */

static plaza_status start(struct plaza_rules *rules, plaza_error *error) {
    plaza_life *life = rules->life;
    bool reloaded = rules->continues && (life->rules || life->has_saved_world);
    json_t *event = plaza_start_event(life, reloaded);
    if (!event) return PLAZA_OUT_OF_MEMORY(error);
    rules->defines = rules->schema.source != NULL;
    plaza_staging staging = {life, .schema = rules->defines ? &rules->schema : &life->schema};
    json_t *results[2] = {NULL, NULL};
    plaza_status status = PLAZA_OK;
    if (plaza_sandbox_handles(rules->sandbox, PLAZA_ON_START)) {
        rules->staging = &staging;
        status = plaza_sandbox_handle(rules->sandbox, PLAZA_ON_START, event, results, error);
        rules->staging = NULL;
    }
    if (status == PLAZA_OK) {
        struct plaza_rules *former = life->rules;
        life->rules = rules;
        if (!reloaded) life->built_by = plaza_script_hash(rules->script);
        if (rules->defines) plaza_attributes_redefine(life, &rules->schema);
        rules->schema = (plaza_schema){0};
        rules->memory = plaza_sandbox_memory(rules->sandbox);
        plaza_staging_commit(&staging);
        if (former) plaza_feed_add(life, "start", event);
        dispose(life, former);
        plaza_worker_dispose(plaza_life_worker(life), free, life->inherited.data);
        life->inherited = (plaza_script_state){0};
        life->changed = true;
    } else {
        plaza_staging_abort(&staging);
    }
    json_decref(results[0]);
    json_decref(results[1]);
    json_decref(event);
    return status;
}

static void begin_compiling(plaza_life *life) {
    struct plaza_rules_load *load = calloc(1, sizeof *load);
    struct plaza_rules *rules = load ? calloc(1, sizeof *rules) : NULL;
    json_t *script = life->loading.next_script;
    life->loading.next_script = NULL;
    if (!rules) {
        free(load);
        json_decref(script);
        (void)PLAZA_OUT_OF_MEMORY(&life->loading.outcome);
        life->loading.has_outcome = true;
        return;
    }
    size_t bytes =
        plaza_rules_memory(life) + life->inherited.size + json_string_length(json_object_get(script, "source"));
    *rules = (struct plaza_rules){.life = life, .script = script};
    *load = (struct plaza_rules_load){{compile, load, PLAZA_MAX(bytes, LEAST_TASK_BYTES), .next = NULL},
                                      plaza_random_next(&life->random),
                                      .rules = rules};
    life->loading.load = load;
    plaza_worker_submit(plaza_life_worker(life), &load->task);
}

static void end_load(plaza_life *life) {
    struct plaza_rules_load *load = life->loading.load;
    if (life->rules != load->rules) dispose(life, load->rules);
    free(load);
    life->loading.load = NULL;
}

static void start_compiled(plaza_life *life) {
    struct plaza_rules_load *load = life->loading.load;
    for (size_t i = 0; i < json_array_size(load->rules->printed); i++) {
        log_line(life, json_string_value(json_array_get(load->rules->printed, i)));
    }
    if (load->outcome.status == PLAZA_OK) start(load->rules, &load->outcome);
    life->loading.outcome = load->outcome;
    life->loading.has_outcome = true;
    end_load(life);
}

static bool may_compile(const plaza_life *life) {
    return life->loading.next_script && !life->loading.load && !life->retired && !plaza_saving_is_active(life) &&
           !plaza_restoring_is_active(life);
}

bool plaza_rules_advance(plaza_life *life, int64_t until_us) {
    if (may_compile(life) && plaza_worker_is_available(plaza_life_worker(life))) begin_compiling(life);
    if (!life->loading.load || !plaza_task_is_done(&life->loading.load->task)) return false;
    if (life->config.steady_us() >= until_us) return true;
    start_compiled(life);
    return false;
}

void plaza_rules_finish_loading(plaza_life *life) {
    while (life->loading.load || may_compile(life)) {
        if (!life->loading.load) begin_compiling(life);
        if (!life->loading.load) return;
        plaza_worker_wait(plaza_life_worker(life), &life->loading.load->task);
        start_compiled(life);
    }
}

bool plaza_rules_are_loading(const plaza_life *life) {
    return life->loading.load || (life->loading.next_script && !life->rules && !life->retired);
}

void plaza_life_begin_load(plaza_life *life, json_t *script) {
    json_decref(life->loading.next_script);
    life->loading.next_script = json_incref(script);
}

bool plaza_life_poll_load(plaza_life *life, plaza_error *outcome) {
    if (!life->loading.has_outcome) return false;
    life->loading.has_outcome = false;
    *outcome = life->loading.outcome;
    return true;
}

json_t *plaza_script_create(const char *name, const char *source, size_t size) {
    return json_pack("{so so sI}", "name", json_string_nocheck(name), "source", json_stringn_nocheck(source, size),
                     "hash", (json_int_t)(plaza_hash(source, size) >> 1));
}

uint64_t plaza_script_hash(const json_t *script) {
    return (uint64_t)json_integer_value(json_object_get(script, "hash"));
}

json_t *plaza_rules_origin(const plaza_life *life, uint64_t script_hash) {
    const plaza_park *park = life->room->park;
    uint64_t hash = (script_hash ^ plaza_hash(&park->spawns->position, sizeof park->spawns->position)) >> 1;
    for (const plaza_venue *venue = park->venues; venue < park->venues + park->info.venue_count; venue++) {
        const uint64_t parts[] = {hash, plaza_hash(venue->name, strlen(venue->name)),
                                  plaza_hash(&venue->position, sizeof venue->position),
                                  plaza_hash(&venue->yaw, sizeof venue->yaw)};
        hash = plaza_hash(parts, sizeof parts) >> 1;
    }
    return json_integer((json_int_t)hash);
}

plaza_status plaza_life_load_script(plaza_life *life, json_t *script, plaza_error *error) {
    plaza_life_begin_load(life, script);
    plaza_life_finish_work(life);
    plaza_error outcome;
    if (!plaza_life_poll_load(life, &outcome)) return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the room is closing");
    if (error && outcome.status != PLAZA_OK) *error = outcome;
    return outcome.status;
}

void plaza_rules_release(plaza_life *life) {
    if (life->loading.load) {
        plaza_worker_wait(plaza_life_worker(life), &life->loading.load->task);
        end_load(life);
    }
    json_decref(life->loading.next_script);
    dispose(life, life->rules);
    plaza_worker_dispose(plaza_life_worker(life), free, life->inherited.data);
}

/* ---- Running */

bool plaza_rules_have_handler(const plaza_life *life, plaza_event_kind kind) {
    return life->rules && plaza_sandbox_handles(life->rules->sandbox, kind);
}

bool plaza_rules_handle(const plaza_life *life, plaza_event_kind kind) {
    return !life->retired && plaza_rules_have_handler(life, kind);
}

bool plaza_rules_run(plaza_life *life, plaza_event_kind kind, const json_t *event, json_t *results[2]) {
    plaza_error error;
    plaza_status status = plaza_sandbox_handle(life->rules->sandbox, kind, event, results, &error);
    life->rules->memory = plaza_sandbox_memory(life->rules->sandbox);
    life->changed = true;
    if (status == PLAZA_OK) return true;
    life->stats.script_errors++;
    plaza_life_log(life, PLAZA_LOG_ERROR, "the rules failed in on.%s: %s", plaza_event_names[kind], error.message);
    return false;
}

bool plaza_rules_define(const plaza_life *life) {
    return life->rules && life->rules->defines;
}

size_t plaza_rules_memory(const plaza_life *life) {
    return life->rules ? life->rules->memory : 0;
}
