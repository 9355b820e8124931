#include "server/game/handlers.h"

#include <stdio.h>

#include "server/game/causes.h"
#include "server/game/chat.h"
#include "server/game/rules.h"
#include "server/game/timers.h"

enum { MIN_STALE_MS = 1000, WARNING_MS = 1000, WARNING_INTERVAL_MS = 10000 };

static void fail_for_script_error(plaza_game *game, plaza_pending_request *pending) {
    plaza_pending_fail(game, pending, PLAZA_ERR_REFUSED, "the park's rules have failed; the server's log says why");
}

/* A transaction that is under way cannot be called off, so it still gives the reply. */
static void reject_result(plaza_game *game, plaza_pending_request *pending, plaza_event_kind kind, const char *why) {
    game->runtime->counters.script_errors++;
    PLAZA_GAME_LOG(game, PLAZA_LOG_ERROR, "the rules failed: what on.%s returned: %s", plaza_event_names[kind], why);
    if (!pending->storing) fail_for_script_error(game, pending);
}

static void refuse(plaza_game *game, plaza_pending_request *pending, plaza_status status, const json_t *reason) {
    char why[PLAZA_MAX_TEXT + 1] = "the park's rules do not allow it";
    if (json_is_string(reason)) plaza_text_copy(why, sizeof why, json_string_value(reason));
    plaza_text_clean(why);
    plaza_pending_fail(game, pending, status == PLAZA_OK ? PLAZA_ERR_REFUSED : status, why);
}

static void reply_with(plaza_game *game, plaza_pending_request *pending, plaza_event_kind kind, json_t *table) {
    plaza_error error;
    plaza_json_document document = {.root = table, .error = &error};
    ProtobufCBinaryData fields = {0, (uint8_t[PLAZA_MAX_FIELD_BYTES]){0}};
    plaza_read_packed_fields(PLAZA_JSON_ROOT(document), &fields);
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
    const char *text = json_is_string(verdict) ? json_string_value(verdict) : (const char *)pending->bytes;
    if (is_later(verdict) || (verdict && !json_is_string(verdict) && !json_is_true(verdict))) {
        reject_result(game, pending, PLAZA_ON_MESSAGE, "it must be nothing, another text or false");
    } else if (!*text || !plaza_text_is_plain(text, PLAZA_MAX_TEXT)) {
        reject_result(game, pending, PLAZA_ON_MESSAGE, "a message must be 1 to 500 bytes without control characters");
    } else {
        if (pending->requesters->player) {
            json_object_set_new(event, "delivered", json_string(text));
            plaza_chat_deliver(game, pending, text);
        }
        plaza_pending_succeed(game, pending, NULL);
    }
}

/* For a handler that has returned nothing or true, or does not exist. */
static void apply_default(plaza_game *game, plaza_pending_request *pending, const plaza_queued_event *queued,
                          bool handled) {
    bool left_to_backend = !handled && game->config.stream && queued->kind != PLAZA_ON_STORED;
    if (pending->storing || left_to_backend) return;
    if (queued->status != PLAZA_OK) {
        plaza_pending_fail(game, pending, queued->status, json_string_value(json_object_get(queued->event, "message")));
    } else if (queued->kind == PLAZA_ON_REQUEST && !handled) {
        plaza_pending_fail(game, pending, PLAZA_ERR_REFUSED, "the park has no rules or backend to answer that");
    } else {
        plaza_pending_succeed(game, pending, NULL);
    }
}

static void apply_results(plaza_game *game, plaza_pending_request *pending, const plaza_queued_event *queued,
                          bool handled, json_t *results[2]) {
    bool refuses = json_is_false(results[0]) || (!results[0] && results[1]);
    if (refuses && pending->storing) {
        reject_result(game, pending, queued->kind, "it cannot refuse a request that it has passed to a transaction");
    } else if (refuses) {
        refuse(game, pending, queued->status, results[1]);
    } else if (queued->kind == PLAZA_ON_MESSAGE) {
        moderate(game, pending, queued->event, results[0]);
    } else if (json_is_object(results[0])) {
        reply_with(game, pending, queued->kind, results[0]);
    } else if (!results[0] || json_is_true(results[0])) {
        apply_default(game, pending, queued, handled);
    } else if (!is_later(results[0])) {
        reject_result(game, pending, queued->kind, "it must be nothing, a table of fields, false or \"later\"");
    }
}

static bool run_handler(plaza_game *game, const plaza_queued_event *queued, json_t *results[2]) {
    plaza_handler_times *times = &game->handler_times;
    int64_t start_us = game->runtime->steady_us();
    plaza_causes_set_current(game, queued->cause);
    bool succeeded = plaza_rules_run(game, queued->kind, queued->event, results);
    plaza_causes_set_current(game, 0);
    times->spent_us[queued->kind] += game->runtime->steady_us() - start_us;
    times->calls[queued->kind]++;
    return succeeded;
}

/* Under a backlog, a handler that begins just before its request's deadline is wasted, and so is the next. Refusing
 * the requests that have waited for half of their time lets the rest be answered. */
static bool is_stale(const plaza_game *game, const plaza_queued_event *queued, const plaza_pending_request *pending) {
    int64_t waited_ms = plaza_game_now_ms(game) - queued->added_ms;
    return waited_ms >= MIN_STALE_MS && 2 * waited_ms > pending->deadline_ms - queued->added_ms;
}

static void dispatch(plaza_game *game, const plaza_queued_event *queued) {
    plaza_pending_request *pending = plaza_pending_find(game, queued->pending);
    bool is_outcome = queued->kind == PLAZA_ON_STORED;
    if (queued->pending && !pending && !is_outcome) return; /* Its client has been told that the request failed. */
    if (pending && !is_outcome && is_stale(game, queued, pending)) {
        game->runtime->counters.shed_requests++;
        plaza_pending_fail(game, pending, PLAZA_ERR_SERVER_BUSY, "the park's rules are overloaded; try again later");
        return;
    }
    if (pending && is_outcome) pending->storing = false;
    json_t *results[2] = {NULL, NULL};
    bool handled = plaza_rules_handle(game, queued->kind);
    bool failed = handled && !run_handler(game, queued, results);
    pending = plaza_pending_find(game, queued->pending);
    /* After a transaction, the client must hear what the store did, whatever the handler made of it. */
    if (pending && failed && !pending->storing && !is_outcome) {
        fail_for_script_error(game, pending);
    } else if (pending) {
        apply_results(game, pending, queued, handled, results);
    }
    if (queued->kind != PLAZA_ON_TIMER && !queued->restored) {
        plaza_event_stream_add(game, plaza_event_names[queued->kind], queued->event);
    }
    json_decref(results[0]);
    json_decref(results[1]);
}

/* Events and timers take turns by their age, so that neither starves the other. A timer's event is handled at once, so
 * a timer that has been cancelled never fires, and one that repeats cannot fill the queue. */
void plaza_handlers_run(plaza_game *game, int64_t until_us) {
    uint32_t left = game->events.count;
    uint64_t newest_timer = game->timers.serial;
    for (;;) {
        int64_t event_ms = left ? plaza_events_waiting_since_ms(game) : INT64_MAX;
        int64_t timer_by_ms = plaza_game_now_ms(game);
        if (left) timer_by_ms = event_ms < timer_by_ms ? event_ms - 1 : INT64_MIN;
        if (!left && plaza_timers_due_ms(game) > timer_by_ms) return;
        if (game->runtime->steady_us() >= until_us) return;
        plaza_queued_event queued = {.kind = PLAZA_ON_TIMER};
        if (!plaza_timers_fire(game, timer_by_ms, newest_timer, &queued.event, &queued.cause)) {
            if (!left) return;
            left--;
            queued = plaza_events_take(game);
        }
        if (queued.event) dispatch(game, &queued);
        json_decref(queued.event);
    }
}

int64_t plaza_script_backlog_ms(const plaza_game *game) {
    int64_t since_ms = PLAZA_MIN(plaza_events_waiting_since_ms(game), plaza_timers_due_ms(game));
    return since_ms < plaza_game_now_ms(game) ? plaza_game_now_ms(game) - since_ms : 0;
}

static void warn(const plaza_game *game, const plaza_handler_times *times, const char *of, const char *room) {
    size_t slowest = 0;
    int64_t total_us = 0;
    for (size_t kind = 0; kind < PLAZA_EVENT_KINDS; kind++) {
        total_us += times->spent_us[kind];
        if (times->spent_us[kind] > times->spent_us[slowest]) slowest = kind;
    }
    char reason[128] = "they have been paused, or other rooms have had the time";
    if (total_us > 0) {
        snprintf(reason, sizeof reason, "on.%s takes %.1f ms a call, and %.0f%% of their time",
                 plaza_event_names[slowest], (double)times->spent_us[slowest] / times->calls[slowest] / 1000,
                 100 * (double)times->spent_us[slowest] / (double)total_us);
    }
    PLAZA_GAME_LOG(game, PLAZA_LOG_WARN, "the rules%s%s are %.1f s behind, and %u events wait: %s", of, room,
                   (double)plaza_script_backlog_ms(game) / 1000, game->events.count, reason);
}

void plaza_script_backlog_watch(plaza_game *game) {
    plaza_handler_times *times = &game->handler_times;
    const char *of = game->config.room_id ? " of room " : "", *room = game->config.room_id ? game->config.room_id : "";
    int64_t backlog_ms = plaza_script_backlog_ms(game), now_ms = plaza_game_now_ms(game);
    if (backlog_ms == 0) {
        if (times->warned) PLAZA_GAME_LOG(game, PLAZA_LOG_INFO, "the rules%s%s have caught up", of, room);
        *times = (plaza_handler_times){.next_warning_ms = times->next_warning_ms};
    } else if (backlog_ms >= WARNING_MS && now_ms >= times->next_warning_ms) {
        warn(game, times, of, room);
        *times = (plaza_handler_times){.next_warning_ms = now_ms + WARNING_INTERVAL_MS, .warned = true};
    }
}
