#include "server/game/event_queue.h"

#include <stdlib.h>

#include "server/game/causes.h"
#include "server/game/event_stream.h"

enum { CAPACITY = 65536 };

const char *const plaza_event_names[PLAZA_EVENT_KINDS + 1] = {"start",       "join",    "leave",   "enter",  "exit",
                                                              "interaction", "request", "message", "stored", "timer"};

struct plaza_event_queue {
    uint32_t first, count;
    plaza_queued_event ring[CAPACITY];
};

bool plaza_events_init(plaza_game *game) {
    game->events = calloc(1, sizeof *game->events);
    return game->events != NULL;
}

/* An emptied queue starts over, so only its first pages are ever touched. */
plaza_queued_event plaza_events_take(plaza_game *game) {
    struct plaza_event_queue *events = game->events;
    plaza_queued_event oldest = events->ring[events->first];
    events->first = --events->count ? (events->first + 1) % CAPACITY : 0;
    return oldest;
}

void plaza_events_release(plaza_game *game) {
    while (game->events && game->events->count) {
        plaza_queued_event unhandled =
            plaza_events_take(game); /* The publisher counts it as lost, if it comes too late. */
        if (!unhandled.restored) plaza_event_stream_add(game, plaza_event_names[unhandled.kind], unhandled.event);
        json_decref(unhandled.event);
    }
    free(game->events);
}

bool plaza_events_wanted(const plaza_game *game, plaza_event_kind kind) {
    return game->config.stream || plaza_rules_handle(game, kind);
}

bool plaza_events_are_waiting(const plaza_game *game) {
    return game->events->count > 0;
}

uint32_t plaza_events_count(const plaza_game *game) {
    return game->events->count;
}

int64_t plaza_events_waiting_since_ms(const plaza_game *game) {
    return game->events->count ? game->events->ring[game->events->first].added_ms : INT64_MAX;
}

json_t *plaza_start_event(const plaza_game *game, bool reloaded) {
    return json_pack("{sb sI}", "reloaded", reloaded, "time", (json_int_t)game->runtime->unix_s());
}

static void add(plaza_game *game, plaza_queued_event next) {
    struct plaza_event_queue *events = game->events;
    if (next.event && events->count < CAPACITY) {
        if (!json_object_get(next.event, "time")) { /* An event from the outbox or a save has its time already. */
            json_object_set_new(next.event, "time", json_integer(game->runtime->unix_s()));
        }
        next.added_ms = plaza_game_now_ms(game);
        events->ring[(events->first + events->count++) % CAPACITY] = next;
        return;
    }
    json_decref(next.event);
    game->runtime->counters.dropped_events++;
    plaza_log_rules(&game->runtime->logger, PLAZA_LOG_ERROR,
                    "the rules have fallen too far behind, and miss a \"%s\" event", plaza_event_names[next.kind]);
}

void plaza_events_add(plaza_game *game, plaza_event_kind kind, uint64_t pending, json_t *event) {
    add(game, (plaza_queued_event){event, pending, .kind = kind});
}

void plaza_events_add_caused(plaza_game *game, plaza_event_kind kind, plaza_cause cause, json_t *event) {
    add(game, (plaza_queued_event){event, .kind = kind, .cause = cause});
}

void plaza_events_add_stored(plaza_game *game, uint64_t pending, plaza_cause cause, const plaza_error *outcome,
                             json_t *event) {
    add(game, (plaza_queued_event){event, pending, PLAZA_ON_STORED, outcome->status, .cause = cause});
    if (!game->retired || !plaza_rules_have_handler(game, PLAZA_ON_STORED)) return;
    game->runtime->counters.dropped_events++;
    plaza_log_rules(&game->runtime->logger, PLAZA_LOG_ERROR,
                    "the rules miss a \"stored\" event, which came after the room's last save");
}

/* ---- Saving */

json_t *plaza_events_describe(plaza_game *game) {
    struct plaza_event_queue *events = game->events;
    json_t *list = json_array();
    for (uint32_t i = 0; game->rules && i < events->count; i++) {
        plaza_queued_event *waiting = &events->ring[(events->first + i) % CAPACITY];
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
        add(game, (plaza_queued_event){json_incref(json_array_get(saved, 1)), .kind = kind, .cause = cause,
                                       .restored = true});
    }
}
