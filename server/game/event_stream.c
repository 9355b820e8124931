#include "server/game/event_stream.h"

#include <stdio.h>

static void give_id(plaza_game *game, json_t *event) {
    char id[PLAZA_MAX_EVENT_ID + 1];
    snprintf(id, sizeof id, "%016llx-%llu", (unsigned long long)game->config.seed,
             (unsigned long long)++game->event_serial);
    json_object_set_new(event, "id", json_string(id));
}

/* NULL when out of memory. */
static char *encode(const plaza_game *game, const char *type, json_t *event) {
    json_t *labels =
        json_pack("{ss ss ss*}", "type", type, "park", game->world->park->info.name, "room", game->config.room_id);
    if (json_object_update_new(event, labels) != 0 || !json_object_get(event, "id")) return NULL;
    return json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(16));
}

void plaza_event_stream_add(plaza_game *game, const char *type, json_t *event) {
    if (!game->config.stream) return;
    bool prepared = json_object_get(event, "id") != NULL;
    if (!prepared) give_id(game, event);
    /* A transaction that has failed or was a repeat has committed nothing, and so has nothing in the outbox. */
    bool in_outbox = prepared && json_is_false(json_object_get(event, "repeated"));
    char *text = encode(game, type, event);
    plaza_publisher_add(game->config.stream, json_string_value(json_object_get(event, "id")), text, in_outbox);
}

plaza_status plaza_event_stream_prepare(plaza_game *game, json_t *event, char **text, plaza_error *error) {
    if (plaza_publisher_get_stats(game->config.stream).outbox_size >= PLAZA_MAX_OUTBOX) {
        return PLAZA_FAIL(error, PLAZA_ERR_STORE, "the events of %d transactions are waiting for the stream",
                          PLAZA_MAX_OUTBOX);
    }
    give_id(game, event);
    json_object_set_new(event, "time", json_integer(game->runtime->unix_s()));
    json_t *copy = json_copy(event);
    *text = encode(game, "stored", copy);
    json_decref(copy);
    return *text ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

plaza_status plaza_command_emit(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "name", "data");
    const char *name = plaza_read_required_text(&call->body, "name", PLAZA_KEY_MAX);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    json_t *event = json_pack("{ss sO* sI}", "name", name, "data", json_object_get(call->body.value, "data"), "time",
                              (json_int_t)call->game->runtime->unix_s());
    if (!event) return PLAZA_OUT_OF_MEMORY(call->error);
    plaza_event_stream_add(call->game, "custom", event);
    json_decref(event);
    return PLAZA_OK;
}
