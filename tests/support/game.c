#include "tests/support/game.h"

#include "server/game/commands.h"

enum { PATIENCE_TICKS = 10000 };

plaza_error game_error;
char command_result[8192];
uint64_t last_request;
static stage *current;

stage *game_open(const char *rules) {
    current =
        stage_open(park_with("'solids': [{'center': [20, 2, 0], 'size': [0.2, 4, 20]}], 'venues': [{'name': 'Hall', "
                             "'position': [0, 0, 20], 'zones': [{'center': [0, 2, 0], 'size': [6, 4, 6]}]}]"),
                   stage_config());
    current->rules = rules ? scratch_text("rules.lua", rules) : NULL;
    stage_restart_server();
    return current;
}

plaza_game *stage_game(void) {
    return stage_room()->game;
}

plaza_status reload_rules(const char *rules) {
    return load_source(stage_game(), rules, &game_error);
}

actor *game_join(const char *name, float x, float z) {
    actor *self = stage_join(name, vec3(x, 0, z));
    for (int i = 0; count_events(self, PLAZA_EVENT_ACCOUNT_READY) == 0; i++) {
        REQUIRE(i < PATIENCE_TICKS);
        stage_frame(self);
    }
    return self;
}

plaza_status command(const char *name, const char *format, ...) {
    char text[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    json_t *arguments = json_loads(json(text), JSON_DECODE_INT_AS_REAL, NULL), *promise = NULL;
    REQUIRE(arguments && plaza_game_find_command(name));
    plaza_status status =
        plaza_game_command(stage_game(), plaza_game_find_command(name), arguments, &promise, &game_error);
    json_decref(arguments);
    for (int i = 0; status == PLAZA_OK && json_object_size(promise) == 0; i++) {
        REQUIRE(i < PATIENCE_TICKS);
        stage_run(0.02);
    }
    if (json_object_get(promise, "status")) {
        status = PLAZA_FAIL(&game_error, (plaza_status)json_integer_value(json_object_get(promise, "status")), "%s",
                            json_string_value(json_object_get(promise, "message")));
    }
    command_result[json_dumpb(json_object_get(promise, "result"), command_result, sizeof command_result - 1,
                              JSON_COMPACT | JSON_SORT_KEYS | JSON_REAL_PRECISION(6))] = '\0';
    for (char *at = command_result; (at = strchr(at, '"'));) *at = '\'';
    json_decref(promise);
    return status;
}

uint64_t check_asked(plaza_status status) {
    assert_ok(status);
    return last_request;
}

/* The latest matching event, or NULL. A number of 0 matches any. */
static const received_event *find_received(const actor *self, uint32_t kind, uint64_t number) {
    for (size_t age = 1; age <= PLAZA_MIN(self->parcel_count, ACTOR_PARCELS); age++) {
        const received_event *kept = &self->parcels[(self->parcel_count - age) % ACTOR_PARCELS];
        if (kept->event.kind == kind && (!number || kept->event.number == number)) return kept;
    }
    return NULL;
}

const received_event *await_reply(const actor *self, uint64_t request) {
    for (int i = 0; i < PATIENCE_TICKS && !find_received(self, PLAZA_EVENT_REPLY, request); i++) stage_frame(self);
    const received_event *reply = find_received(self, PLAZA_EVENT_REPLY, request);
    REQUIRE(reply);
    return reply;
}

void check_reply(const received_event *reply, plaza_status status, const char *part, const char *file, int line) {
    if (reply->event.reason == status && strstr(reply->text, part)) return;
    testing_fail(file, line, "the reply is %s \"%s\", not %s \"%s\"", plaza_status_name(reply->event.reason),
                 reply->text, plaza_status_name(status), part);
}

const received_event *last_received(const actor *self, uint32_t kind) {
    const received_event *kept = find_received(self, kind, 0);
    REQUIRE(kept);
    return kept;
}

plaza_field attribute_of(const actor *viewer, plaza_id id, const char *key) {
    plaza_field field = {0};
    plaza_client_get_attribute(viewer->client, id, key, &field);
    return field;
}

plaza_field field_of(const received_event *carrier, const char *key) {
    const plaza_field *field = plaza_field_find(carrier->fields.list, carrier->fields.count, key);
    return field ? *field : (plaza_field){0};
}

plaza_action action_of(const actor *viewer, plaza_id id) {
    plaza_action action = {0};
    plaza_client_get_action(viewer->client, id, &action, sizeof action);
    return action;
}

int64_t items_of(const actor *self, const char *name) {
    return plaza_client_count(self->client, PLAZA_HOLDING_ITEM, name);
}

plaza_prop prop_named(const actor *viewer, const char *name) {
    static plaza_prop props[PLAZA_MAX_PROPS];
    for (uint32_t i = plaza_client_get_props(viewer->client, props, PLAZA_MAX_PROPS, sizeof *props); i > 0; i--) {
        if (strcmp(props[i - 1].name, name) == 0) return props[i - 1];
    }
    testing_fail(__FILE__, __LINE__, "%s has no prop \"%s\"", viewer->account, name);
}
