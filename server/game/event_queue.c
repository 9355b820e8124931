#include "server/game/event_queue.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/game/causes.h"

const char *const plaza_event_names[PLAZA_EVENT_KINDS + 1] = {
    "start", "join", "leave", "enter", "exit",       "interaction", "request", "message", "stored",
    "timer", "hit",  "broke", "lost",  "body_enter", "body_exit",   "hold",    "seat"};

/* An emptied queue starts over, so only its first pages are ever touched. */
plaza_queued_event plaza_events_take(plaza_game *game) {
    struct plaza_event_queue *events = &game->events;
    plaza_queued_event oldest = events->ring[events->first];
    events->first = --events->count ? (events->first + 1) % PLAZA_MAX_EVENTS : 0;
    return oldest;
}

void plaza_events_release(plaza_game *game) {
    while (game->events.count) {
        plaza_queued_event unhandled = plaza_events_take(game); /* If it is too late, the publisher counts a loss. */
        if (!unhandled.restored) plaza_event_stream_add(game, plaza_event_names[unhandled.kind], unhandled.event);
        json_decref(unhandled.event);
    }
    free(game->events.ring);
}

bool plaza_events_wanted(const plaza_game *game, plaza_event_kind kind) {
    return game->config.stream || plaza_rules_handle(game, kind);
}

int64_t plaza_events_waiting_since_ms(const plaza_game *game) {
    return game->events.count ? game->events.ring[game->events.first].added_ms : INT64_MAX;
}

json_t *plaza_start_event(const plaza_game *game, bool reloaded) {
    return json_pack("{sb sI}", "reloaded", reloaded, "time", (json_int_t)game->runtime->unix_s());
}

void plaza_events_add(plaza_game *game, plaza_queued_event next) {
    struct plaza_event_queue *events = &game->events;
    if (next.kind == PLAZA_ON_STORED && game->retired && plaza_rules_have_handler(game, PLAZA_ON_STORED)) {
        game->runtime->counters.dropped_events++;
        PLAZA_GAME_LOG(game, PLAZA_LOG_ERROR,
                       "the rules miss a \"stored\" event, which came after the room's last save");
    }
    if (!next.event || events->count == PLAZA_MAX_EVENTS) {
        json_decref(next.event);
        game->runtime->counters.dropped_events++;
        PLAZA_GAME_LOG(game, PLAZA_LOG_ERROR, "the rules have fallen too far behind, and miss a \"%s\" event",
                       plaza_event_names[next.kind]);
        return;
    }
    if (!json_object_get(next.event, "time")) { /* An event from the outbox or a save has its time already. */
        json_object_set_new(next.event, "time", json_integer(game->runtime->unix_s()));
    }
    next.added_ms = plaza_game_now_ms(game);
    events->ring[(events->first + events->count++) % PLAZA_MAX_EVENTS] = next;
}

/* ---- Saving */

json_t *plaza_events_describe(plaza_game *game) {
    struct plaza_event_queue *events = &game->events;
    json_t *list = json_array();
    for (uint32_t i = 0; game->rules && i < events->count; i++) {
        plaza_queued_event *waiting = &events->ring[(events->first + i) % PLAZA_MAX_EVENTS];
        if (waiting->pending && waiting->kind != PLAZA_ON_STORED) continue;
        if (!waiting->cause) waiting->cause = plaza_cause_create(game);
        json_t *saved =
            json_pack("[sOI]", plaza_event_names[waiting->kind], waiting->event, (json_int_t)waiting->cause);
        if (json_array_append_new(list, saved) == 0) continue;
        json_decref(list);
        return NULL;
    }
    return list;
}

void plaza_events_restore(plaza_game *game, const json_t *saved) {
    const char *name = json_string_value(json_array_get(saved, 0));
    for (plaza_event_kind kind = PLAZA_ON_JOIN; name && kind < PLAZA_EVENT_KINDS; kind++) {
        if (strcmp(plaza_event_names[kind], name) != 0) continue;
        plaza_cause cause = (plaza_cause)json_integer_value(json_array_get(saved, 2));
        json_t *event = json_incref(json_array_get(saved, 1));
        plaza_events_add(game, (plaza_queued_event){event, .kind = kind, .cause = cause, .restored = true});
    }
}

/* ---- The backend's stream */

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
