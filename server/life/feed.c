#include "server/life/feed.h"

#include <stdio.h>

static void give_id(plaza_life *life, json_t *event) {
    char id[PLAZA_MAX_EVENT_ID + 1];
    snprintf(id, sizeof id, "%016llx-%llu", (unsigned long long)life->config.seed,
             (unsigned long long)++life->event_serial);
    json_object_set_new(event, "id", json_string(id));
}

/* NULL when out of memory. */
static char *encode(const plaza_life *life, const char *type, json_t *event) {
    json_t *labels =
        json_pack("{ss ss ss*}", "type", type, "park", life->room->park->info.name, "room", life->config.room_id);
    if (json_object_update_new(event, labels) != 0 || !json_object_get(event, "id")) return NULL;
    return json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(16));
}

void plaza_feed_add(plaza_life *life, const char *type, json_t *event) {
    if (!life->config.stream) return;
    bool prepared = json_object_get(event, "id") != NULL;
    if (!prepared) give_id(life, event);
    /* A transaction that has failed or was a repeat has committed nothing, and so has nothing in the outbox. */
    bool in_outbox = prepared && json_is_false(json_object_get(event, "repeated"));
    char *text = encode(life, type, event);
    plaza_publisher_add(life->config.stream, json_string_value(json_object_get(event, "id")), text, in_outbox);
}

plaza_status plaza_feed_prepare(plaza_life *life, json_t *event, char **text, plaza_error *error) {
    if (plaza_publisher_get_stats(life->config.stream).outbox_size >= PLAZA_MAX_OUTBOX) {
        return PLAZA_FAIL(error, PLAZA_ERR_STORE, "the events of %d transactions are waiting for the stream",
                          PLAZA_MAX_OUTBOX);
    }
    give_id(life, event);
    json_object_set_new(event, "time", json_integer(life->config.unix_s()));
    json_t *copy = json_copy(event);
    *text = encode(life, "stored", copy);
    json_decref(copy);
    return *text ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

plaza_status plaza_command_emit(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "name", "data");
    const char *name = plaza_read_required_text(&call->body, "name", PLAZA_KEY_MAX);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    json_t *event = json_pack("{ss sO* sI}", "name", name, "data", json_object_get(call->body.value, "data"), "time",
                              (json_int_t)call->life->config.unix_s());
    if (!event) return PLAZA_OUT_OF_MEMORY(call->error);
    plaza_feed_add(call->life, "custom", event);
    json_decref(event);
    return PLAZA_OK;
}
