#include "server/life/rules.h"

#include <stdlib.h>

#include <sodium.h>

#include "server/life/attributes.h"
#include "server/life/commands.h"
#include "server/life/feed.h"
#include "server/life/timers.h"
#include "server/sandbox/sandbox.h"

struct plaza_rules {
    plaza_life *life;
    plaza_sandbox *sandbox; /* NULL while its top level runs. */
    plaza_schema schema;    /* What that has defined. */
    bool defines, started;
    bool continues; /* It has the state of the last. */
    bool stuck;     /* A reload has failed because its state cannot be saved. */
    const char *functions[PLAZA_COMMANDS + 1];
};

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
    if (!rules->sandbox) return define(rules, &plaza_commands[index], argument, error);
    if (!rules->started && plaza_commands[index].run == plaza_command_define) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "belongs at the top level, not in on.start");
    }
    plaza_call call = {.life = rules->life, .error = error};
    plaza_status status = plaza_command_run(&plaza_commands[index], argument, &call);
    if (status == PLAZA_OK) *result = call.result ? call.result : json_true();
    return status;
}

static void on_print(void *context, const char *text) {
    plaza_life_log(((struct plaza_rules *)context)->life, PLAZA_LOG_INFO, "the rules say: %s", text);
}

static void destroy(struct plaza_rules *rules) {
    if (!rules) return;
    plaza_sandbox_destroy(rules->sandbox);
    plaza_schema_release(&rules->schema);
    free(rules);
}

void plaza_rules_release(plaza_life *life) {
    destroy(life->rules);
}

json_t *plaza_rules_save(plaza_life *life, plaza_error *error) {
    plaza_script_state state;
    if (!life->rules) return json_incref(life->inherited);
    if (plaza_sandbox_save(life->rules->sandbox, &state, error) != PLAZA_OK) return NULL;
    size_t size = sodium_base64_encoded_len(state.size, sodium_base64_VARIANT_ORIGINAL);
    char *text = malloc(size);
    json_t *saved =
        text ? json_string(sodium_bin2base64(text, size, state.data, state.size, sodium_base64_VARIANT_ORIGINAL))
             : NULL;
    free(text);
    free(state.data);
    if (!saved) (void)PLAZA_OUT_OF_MEMORY(error);
    return saved;
}

static plaza_status decode_state(const json_t *saved, plaza_script_state *state, plaza_error *error) {
    size_t length = json_string_length(saved);
    state->data = malloc(length + 1);
    if (!state->data) return PLAZA_OUT_OF_MEMORY(error);
    bool sound = sodium_base642bin(state->data, length, json_string_value(saved), length, NULL, &state->size, NULL,
                                   sodium_base64_VARIANT_ORIGINAL) == 0;
    return sound ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "the saved state is damaged");
}

/* A state that cannot be saved must not bar every reload for good. */
static plaza_status inherit(plaza_life *life, plaza_script_state *state, plaza_error *error) {
    if (!life->rules) return json_is_string(life->inherited) ? decode_state(life->inherited, state, error) : PLAZA_OK;
    plaza_status status = plaza_sandbox_save(life->rules->sandbox, state, error);
    bool again = life->rules->stuck;
    life->rules->stuck = status != PLAZA_OK;
    if (status != PLAZA_OK) {
        plaza_error_prefix(error, "reload again to start over with an empty state; this one cannot be kept");
    }
    return again ? PLAZA_OK : status;
}

static plaza_status compile(struct plaza_rules *rules, const char *name, const char *source, size_t size,
                            plaza_error *error) {
    plaza_life *life = rules->life;
    for (size_t i = 0; i < PLAZA_COMMANDS; i++) rules->functions[i] = plaza_commands[i].name;
    const plaza_sandbox_config config = {.memory = (size_t)life->config.limits.memory_mb * 1000000,
                                         .instructions = life->config.limits.instructions,
                                         .seed = plaza_random_next(&life->random),
                                         .handlers = plaza_event_names,
                                         .functions = rules->functions,
                                         .context = rules,
                                         .call = on_call,
                                         .print = on_print,
                                         .steady_us = life->config.steady_us};
    plaza_script_state state = {0};
    plaza_sandbox *sandbox = NULL;
    plaza_status status = inherit(life, &state, error);
    rules->continues = state.data != NULL;
    if (status == PLAZA_OK) {
        status = plaza_sandbox_create(&config, name, source, size, rules->continues ? &state : NULL, &sandbox, error);
    }
    rules->sandbox = sandbox;
    free(state.data);
    return status;
}

static void swap_schemas(plaza_life *life, plaza_schema *other) {
    plaza_schema former = life->schema;
    life->schema = *other;
    *other = former;
    life->former_schema = life->former_schema || !life->rules ? NULL : other;
}

/* It runs under the new schema, but attributes that only the old one allows are kept until it has succeeded. */
static plaza_status start(struct plaza_rules *rules, plaza_error *error) {
    plaza_life *life = rules->life;
    json_t *event = json_pack("{sb sI}", "reloaded", rules->continues, "time", (json_int_t)life->config.unix_s());
    json_t *results[2] = {NULL, NULL};
    bool defines = rules->defines = rules->schema.source != NULL;
    struct plaza_timers timers;
    bool copied = plaza_timers_copy(&life->timers, &timers);
    plaza_status status = event && copied ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
    if (defines) swap_schemas(life, &rules->schema);
    if (status == PLAZA_OK && plaza_sandbox_handles(rules->sandbox, PLAZA_ON_START)) {
        status = plaza_sandbox_handle(rules->sandbox, PLAZA_ON_START, event, results, error);
    }
    if (defines) swap_schemas(life, &rules->schema);
    rules->started = true;
    plaza_timers_release(status == PLAZA_OK || !copied ? &timers : &life->timers);
    if (status != PLAZA_OK && copied) life->timers = timers;
    if (status == PLAZA_OK && defines) {
        plaza_attributes_redefine(life, &rules->schema);
        rules->schema = (plaza_schema){0};
    }
    if (status == PLAZA_OK && life->rules) plaza_feed_add(life, "start", event);
    json_decref(results[0]);
    json_decref(results[1]);
    json_decref(event);
    return status;
}

plaza_status plaza_life_load_rules(plaza_life *life, const char *name, const char *source, size_t size,
                                   plaza_error *error) {
    struct plaza_rules *rules = calloc(1, sizeof *rules);
    if (!rules) return PLAZA_OUT_OF_MEMORY(error);
    rules->life = life;
    plaza_status status = compile(rules, name, source, size, error);
    if (status == PLAZA_OK) status = start(rules, error);
    destroy(status == PLAZA_OK ? life->rules : rules);
    if (status != PLAZA_OK) return status;
    life->rules = rules;
    json_decref(life->inherited);
    life->inherited = NULL;
    return PLAZA_OK;
}

bool plaza_rules_handle(const plaza_life *life, plaza_event_kind kind) {
    return life->rules && plaza_sandbox_handles(life->rules->sandbox, kind);
}

bool plaza_rules_run(plaza_life *life, plaza_event_kind kind, const json_t *event, json_t *results[2]) {
    plaza_error error;
    if (plaza_sandbox_handle(life->rules->sandbox, kind, event, results, &error) == PLAZA_OK) return true;
    life->stats.script_errors++;
    plaza_life_log(life, PLAZA_LOG_ERROR, "the rules failed in on.%s: %s", plaza_event_names[kind], error.message);
    return false;
}

bool plaza_rules_define(const plaza_life *life) {
    return life->rules && life->rules->defines;
}

size_t plaza_rules_memory(const plaza_life *life) {
    return life->rules ? plaza_sandbox_memory(life->rules->sandbox) : 0;
}
