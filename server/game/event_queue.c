#include "server/game/event_queue.h"

#include <stdlib.h>

#include "server/game/backlog.h"
#include "server/game/causes.h"
#include "server/game/chat.h"
#include "server/game/event_stream.h"
#include "server/game/rules.h"
#include "server/game/timers.h"

enum { CAPACITY = 65536, LEAST_STALE_MS = 1000 };

const char *const plaza_event_names[PLAZA_EVENT_KINDS + 1] = {"start",       "join",    "leave",   "enter",  "exit",
                                                              "interaction", "request", "message", "stored", "timer"};

typedef struct entry {
    json_t *event;
    uint64_t pending;
    plaza_event_kind kind;
    plaza_status status; /* Of a transaction. */
    plaza_cause cause;
    int64_t added_ms;
    bool restored; /* It was saved with the room, and is for the script only. */
} entry;

struct plaza_event_queue {
    plaza_handler_times times;
    uint32_t first, count;
    entry ring[CAPACITY];
};

bool plaza_events_init(plaza_game *game) {
    game->events = calloc(1, sizeof *game->events);
    return game->events != NULL;
}

/* An emptied queue starts over, so only its first pages are ever touched. */
static entry take(struct plaza_event_queue *events) {
    entry oldest = events->ring[events->first];
    events->first = --events->count ? (events->first + 1) % CAPACITY : 0;
    return oldest;
}

void plaza_events_release(plaza_game *game) {
    while (game->events && game->events->count) {
        entry unhandled = take(game->events); /* The publisher counts it as lost, if it comes too late. */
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
    return json_pack("{sb sI}", "reloaded", reloaded, "time", (json_int_t)game->config.unix_s());
}

static void add(plaza_game *game, entry next) {
    struct plaza_event_queue *events = game->events;
    if (next.event && events->count < CAPACITY) {
        if (!json_object_get(next.event, "time")) { /* An event from the outbox or a save has its time already. */
            json_object_set_new(next.event, "time", json_integer(game->config.unix_s()));
        }
        next.added_ms = plaza_game_now_ms(game);
        events->ring[(events->first + events->count++) % CAPACITY] = next;
        return;
    }
    json_decref(next.event);
    game->stats.dropped_events++;
    plaza_game_log(game, PLAZA_LOG_ERROR, "the rules have fallen too far behind, and miss a \"%s\" event",
                   plaza_event_names[next.kind]);
}

void plaza_events_add(plaza_game *game, plaza_event_kind kind, uint64_t pending, json_t *event) {
    add(game, (entry){event, pending, .kind = kind});
}

void plaza_events_add_caused(plaza_game *game, plaza_event_kind kind, plaza_cause cause, json_t *event) {
    add(game, (entry){event, .kind = kind, .cause = cause});
}

void plaza_events_add_stored(plaza_game *game, uint64_t pending, plaza_cause cause, const plaza_error *outcome,
                             json_t *event) {
    add(game, (entry){event, pending, PLAZA_ON_STORED, outcome->status, .cause = cause});
    if (!game->retired || !plaza_rules_have_handler(game, PLAZA_ON_STORED)) return;
    game->stats.dropped_events++;
    plaza_game_log(game, PLAZA_LOG_ERROR, "the rules miss a \"stored\" event, which came after the room's last save");
}

/* ---- Saving */

json_t *plaza_events_describe(plaza_game *game) {
    struct plaza_event_queue *events = game->events;
    json_t *list = json_array();
    for (uint32_t i = 0; game->rules && i < events->count; i++) {
        entry *waiting = &events->ring[(events->first + i) % CAPACITY];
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
        add(game, (entry){json_incref(json_array_get(saved, 1)), .kind = kind, .cause = cause, .restored = true});
    }
}

/* ---- What a handler's results mean */

static void fail_for_script_error(plaza_game *game, plaza_pending_request *pending) {
    plaza_pending_fail(game, pending, PLAZA_ERR_REFUSED, "the park's rules have failed; the server's log says why");
}

/* A transaction that is under way cannot be called off, so it still gives the reply. */
static void reject_result(plaza_game *game, plaza_pending_request *pending, plaza_event_kind kind, const char *why) {
    game->stats.script_errors++;
    plaza_game_log(game, PLAZA_LOG_ERROR, "the rules failed: what on.%s returned: %s", plaza_event_names[kind], why);
    if (!pending->storing) fail_for_script_error(game, pending);
}

static void refuse(plaza_game *game, plaza_pending_request *pending, plaza_status status, const json_t *reason) {
    char why[PLAZA_MAX_TEXT + 1];
    plaza_text_copy(why, sizeof why,
                    json_is_string(reason) ? json_string_value(reason) : "the park's rules do not allow it");
    plaza_text_clean(why);
    plaza_pending_fail(game, pending, status == PLAZA_OK ? PLAZA_ERR_REFUSED : status, why);
}

static void reply_with(plaza_game *game, plaza_pending_request *pending, plaza_event_kind kind, json_t *table) {
    plaza_error error;
    plaza_json_document document = {.error = &error};
    ProtobufCBinaryData fields = {0, (uint8_t[PLAZA_MAX_FIELD_BYTES]){0}};
    plaza_read_packed_fields(&(plaza_json){.document = &document, .value = table}, &fields);
    if (document.status != PLAZA_OK) {
        reject_result(game, pending, kind, error.message);
    } else if (pending->storing) {
        plaza_pending_hold(pending, fields);
    } else {
        plaza_pending_succeed(game, pending, &fields);
    }
}

static bool is_later(const json_t *value) {
    return json_is_string(value) && strcmp(json_string_value(value), "later") == 0;
}

static void moderate(plaza_game *game, plaza_pending_request *pending, json_t *event, const json_t *verdict) {
    if (is_later(verdict) || (verdict && !json_is_string(verdict) && !json_is_true(verdict))) {
        reject_result(game, pending, PLAZA_ON_MESSAGE, "it must be nothing, another text or false");
        return;
    }
    const char *text = json_is_string(verdict) ? json_string_value(verdict) : (const char *)pending->bytes;
    if (!*text || !plaza_text_is_plain(text, PLAZA_MAX_TEXT)) {
        reject_result(game, pending, PLAZA_ON_MESSAGE, "a message must be 1 to 500 bytes without control characters");
        return;
    }
    json_t *delivered = json_string(text);
    if (plaza_chat_deliver(game, pending, text)) json_object_set(event, "delivered", delivered);
    json_decref(delivered);
}

/* The handler has returned nothing, or there is none. */
static void conclude(plaza_game *game, plaza_pending_request *pending, const entry *happened, bool handled) {
    bool left_to_backend = !handled && game->config.stream && happened->kind != PLAZA_ON_STORED;
    if (pending->storing || left_to_backend) return;
    if (happened->status != PLAZA_OK) {
        plaza_pending_fail(game, pending, happened->status,
                           json_string_value(json_object_get(happened->event, "message")));
    } else if (happened->kind == PLAZA_ON_REQUEST && !handled) {
        plaza_pending_fail(game, pending, PLAZA_ERR_REFUSED, "the park has no rules or backend to answer that");
    } else {
        plaza_pending_succeed(game, pending, NULL);
    }
}

static void decide(plaza_game *game, plaza_pending_request *pending, const entry *happened, bool handled,
                   json_t *results[2]) {
    bool refuses = json_is_false(results[0]) || (!results[0] && results[1]);
    if (refuses && pending->storing) {
        reject_result(game, pending, happened->kind, "it cannot refuse a request that it has passed to a transaction");
    } else if (refuses) {
        refuse(game, pending, happened->status, results[1]);
    } else if (happened->kind == PLAZA_ON_MESSAGE) {
        moderate(game, pending, happened->event, results[0]);
    } else if (json_is_object(results[0])) {
        reply_with(game, pending, happened->kind, results[0]);
    } else if (!results[0] || json_is_true(results[0])) {
        conclude(game, pending, happened, handled);
    } else if (!is_later(results[0])) {
        reject_result(game, pending, happened->kind, "it must be nothing, a table of fields, false or \"later\"");
    }
}

static bool run_handler(plaza_game *game, const entry *happened, json_t *results[2]) {
    plaza_handler_times *times = &game->events->times;
    int64_t start_us = game->config.steady_us();
    plaza_causes_begin_handler(game, happened->cause);
    bool succeeded = plaza_rules_run(game, happened->kind, happened->event, results);
    plaza_causes_end_handler(game);
    int64_t spent_us = game->config.steady_us() - start_us;
    times->spent_us[happened->kind] += spent_us;
    times->calls[happened->kind]++;
    return succeeded;
}

/* Under a backlog, a handler that begins just before its request's deadline is wasted, and so is the next. Refusing
 * the requests that have waited for half of their time lets the rest be answered. */
static bool is_stale(const plaza_game *game, const entry *happened, const plaza_pending_request *pending) {
    int64_t waited_ms = plaza_game_now_ms(game) - happened->added_ms;
    return waited_ms >= LEAST_STALE_MS && 2 * waited_ms > pending->deadline_ms - happened->added_ms;
}

static void dispatch(plaza_game *game, const entry *happened) {
    plaza_pending_request *pending = plaza_pending_find(game, happened->pending);
    if (happened->pending && !pending && happened->kind != PLAZA_ON_STORED) {
        return; /* Its asker was told that it is off. */
    }
    if (pending && happened->kind != PLAZA_ON_STORED && is_stale(game, happened, pending)) {
        game->stats.shed_requests++;
        plaza_pending_fail(game, pending, PLAZA_ERR_SERVER_BUSY, "the park's rules are overloaded; try again later");
        return;
    }
    if (pending && happened->kind == PLAZA_ON_STORED) pending->storing = false;
    json_t *results[2] = {NULL, NULL};
    bool handled = plaza_rules_handle(game, happened->kind);
    bool failed = handled && !run_handler(game, happened, results);
    pending = plaza_pending_find(game, happened->pending);
    /* After a transaction, the client must hear what the store did, whatever the handler made of it. */
    if (pending && failed && !pending->storing && happened->kind != PLAZA_ON_STORED) {
        fail_for_script_error(game, pending);
    } else if (pending) {
        decide(game, pending, happened, handled, results);
    }
    if (happened->kind != PLAZA_ON_TIMER && !happened->restored) {
        plaza_event_stream_add(game, plaza_event_names[happened->kind], happened->event);
    }
    json_decref(results[0]);
    json_decref(results[1]);
}

/* Events and timers take turns by their age, so that neither starves the other. A timer's event is handled at once, so
 * a timer that has been cancelled never fires, and one that repeats cannot fill the queue. */
void plaza_events_advance(plaza_game *game, int64_t until_us) {
    uint32_t left = game->events->count;
    uint64_t newest_timer = game->timers.serial;
    for (;;) {
        int64_t event_ms = left ? plaza_events_waiting_since_ms(game) : INT64_MAX;
        int64_t timer_by_ms = plaza_game_now_ms(game);
        if (left) timer_by_ms = event_ms < timer_by_ms ? event_ms - 1 : INT64_MIN;
        if (!left && plaza_timers_due_ms(game) > timer_by_ms) return;
        if (game->config.steady_us() >= until_us) return;
        entry happened = {.kind = PLAZA_ON_TIMER};
        if (!plaza_timers_fire(game, timer_by_ms, newest_timer, &happened.event, &happened.cause)) {
            if (!left) return;
            left--;
            happened = take(game->events);
        }
        if (happened.event) dispatch(game, &happened);
        json_decref(happened.event);
    }
}

void plaza_events_watch_backlog(plaza_game *game) {
    plaza_backlog_watch(game, &game->events->times);
}
