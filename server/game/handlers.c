#include "server/game/handlers.h"

#include <string.h>

#include "server/game/causes.h"
#include "server/game/chat.h"
#include "server/game/event_stream.h"
#include "server/game/rules.h"
#include "server/game/timers.h"

enum { LEAST_STALE_MS = 1000 };

/* ---- What a handler's results mean */

static void fail_for_script_error(plaza_game *game, plaza_pending_request *pending) {
    plaza_pending_fail(game, pending, PLAZA_ERR_REFUSED, "the park's rules have failed; the server's log says why");
}

/* A transaction that is under way cannot be called off, so it still gives the reply. */
static void reject_result(plaza_game *game, plaza_pending_request *pending, plaza_event_kind kind, const char *why) {
    game->runtime->counters.script_errors++;
    plaza_log_rules(&game->runtime->logger, PLAZA_LOG_ERROR, "the rules failed: what on.%s returned: %s",
                    plaza_event_names[kind], why);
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
static void conclude(plaza_game *game, plaza_pending_request *pending, const plaza_queued_event *happened,
                     bool handled) {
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

static void decide(plaza_game *game, plaza_pending_request *pending, const plaza_queued_event *happened, bool handled,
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

static bool run_handler(plaza_game *game, const plaza_queued_event *happened, json_t *results[2]) {
    plaza_handler_times *times = &game->handler_times;
    int64_t start_us = game->runtime->steady_us();
    plaza_causes_begin_handler(game, happened->cause);
    bool succeeded = plaza_rules_run(game, happened->kind, happened->event, results);
    plaza_causes_end_handler(game);
    int64_t spent_us = game->runtime->steady_us() - start_us;
    times->spent_us[happened->kind] += spent_us;
    times->calls[happened->kind]++;
    return succeeded;
}

/* Under a backlog, a handler that begins just before its request's deadline is wasted, and so is the next. Refusing
 * the requests that have waited for half of their time lets the rest be answered. */
static bool is_stale(const plaza_game *game, const plaza_queued_event *happened, const plaza_pending_request *pending) {
    int64_t waited_ms = plaza_game_now_ms(game) - happened->added_ms;
    return waited_ms >= LEAST_STALE_MS && 2 * waited_ms > pending->deadline_ms - happened->added_ms;
}

static void dispatch(plaza_game *game, const plaza_queued_event *happened) {
    plaza_pending_request *pending = plaza_pending_find(game, happened->pending);
    if (happened->pending && !pending && happened->kind != PLAZA_ON_STORED) {
        return; /* Its asker was told that it is off. */
    }
    if (pending && happened->kind != PLAZA_ON_STORED && is_stale(game, happened, pending)) {
        game->runtime->counters.shed_requests++;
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
void plaza_handlers_run(plaza_game *game, int64_t until_us) {
    uint32_t left = plaza_events_count(game);
    uint64_t newest_timer = game->timers.serial;
    for (;;) {
        int64_t event_ms = left ? plaza_events_waiting_since_ms(game) : INT64_MAX;
        int64_t timer_by_ms = plaza_game_now_ms(game);
        if (left) timer_by_ms = event_ms < timer_by_ms ? event_ms - 1 : INT64_MIN;
        if (!left && plaza_timers_due_ms(game) > timer_by_ms) return;
        if (game->runtime->steady_us() >= until_us) return;
        plaza_queued_event happened = {.kind = PLAZA_ON_TIMER};
        if (!plaza_timers_fire(game, timer_by_ms, newest_timer, &happened.event, &happened.cause)) {
            if (!left) return;
            left--;
            happened = plaza_events_take(game);
        }
        if (happened.event) dispatch(game, &happened);
        json_decref(happened.event);
    }
}
