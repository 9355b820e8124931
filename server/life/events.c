#include "server/life/events.h"

#include <stdlib.h>

#include "server/life/backlog.h"
#include "server/life/causes.h"
#include "server/life/chat.h"
#include "server/life/feed.h"
#include "server/life/rules.h"
#include "server/life/timers.h"

enum { CAPACITY = 65536, LEAST_STALE_MS = 1000 };

const char *const plaza_event_names[PLAZA_EVENT_KINDS + 1] = {"start",       "join",    "leave",   "enter",  "exit",
                                                              "interaction", "request", "message", "stored", "timer"};

typedef struct entry {
    json_t *event;
    uint64_t matter;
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

bool plaza_events_init(plaza_life *life) {
    life->events = calloc(1, sizeof *life->events);
    return life->events != NULL;
}

/* An emptied queue starts over, so only its first pages are ever touched. */
static entry take(struct plaza_event_queue *events) {
    entry oldest = events->ring[events->first];
    events->first = --events->count ? (events->first + 1) % CAPACITY : 0;
    return oldest;
}

void plaza_events_release(plaza_life *life) {
    while (life->events && life->events->count) {
        entry unhandled = take(life->events); /* The publisher counts it as lost, if it comes too late. */
        if (!unhandled.restored) plaza_feed_add(life, plaza_event_names[unhandled.kind], unhandled.event);
        json_decref(unhandled.event);
    }
    free(life->events);
}

bool plaza_events_wanted(const plaza_life *life, plaza_event_kind kind) {
    return life->config.stream || plaza_rules_handle(life, kind);
}

bool plaza_events_are_waiting(const plaza_life *life) {
    return life->events->count > 0;
}

uint32_t plaza_events_count(const plaza_life *life) {
    return life->events->count;
}

int64_t plaza_events_waiting_since_ms(const plaza_life *life) {
    return life->events->count ? life->events->ring[life->events->first].added_ms : INT64_MAX;
}

json_t *plaza_start_event(const plaza_life *life, bool reloaded) {
    return json_pack("{sb sI}", "reloaded", reloaded, "time", (json_int_t)life->config.unix_s());
}

static void add(plaza_life *life, entry next) {
    struct plaza_event_queue *events = life->events;
    if (next.event && events->count < CAPACITY) {
        if (!json_object_get(next.event, "time")) { /* An event from the outbox or a save has its time already. */
            json_object_set_new(next.event, "time", json_integer(life->config.unix_s()));
        }
        next.added_ms = plaza_life_now_ms(life);
        events->ring[(events->first + events->count++) % CAPACITY] = next;
        return;
    }
    json_decref(next.event);
    life->stats.dropped_events++;
    plaza_life_log(life, PLAZA_LOG_ERROR, "the rules have fallen too far behind, and miss a \"%s\" event",
                   plaza_event_names[next.kind]);
}

void plaza_events_add(plaza_life *life, plaza_event_kind kind, uint64_t matter, json_t *event) {
    add(life, (entry){event, matter, .kind = kind});
}

void plaza_events_add_caused(plaza_life *life, plaza_event_kind kind, plaza_cause cause, json_t *event) {
    add(life, (entry){event, .kind = kind, .cause = cause});
}

void plaza_events_add_stored(plaza_life *life, uint64_t matter, plaza_cause cause, const plaza_error *outcome,
                             json_t *event) {
    add(life, (entry){event, matter, PLAZA_ON_STORED, outcome->status, .cause = cause});
    if (!life->retired || !plaza_rules_have_handler(life, PLAZA_ON_STORED)) return;
    life->stats.dropped_events++;
    plaza_life_log(life, PLAZA_LOG_ERROR, "the rules miss a \"stored\" event, which came after the room's last save");
}

/* ---- Saving */

json_t *plaza_events_describe(plaza_life *life) {
    struct plaza_event_queue *events = life->events;
    json_t *list = json_array();
    for (uint32_t i = 0; life->rules && i < events->count; i++) {
        entry *waiting = &events->ring[(events->first + i) % CAPACITY];
        if (waiting->matter && waiting->kind != PLAZA_ON_STORED) continue;
        if (!waiting->cause) waiting->cause = plaza_cause_create(life);
        json_t *saved =
            json_pack("[sOI]", plaza_event_names[waiting->kind], waiting->event, (json_int_t)waiting->cause);
        if (json_array_append_new(list, saved) == 0) continue;
        json_decref(list);
        return NULL;
    }
    return list;
}

void plaza_events_restore(plaza_life *life, const json_t *saved) {
    const char *name = json_string_value(json_array_get(saved, 0));
    for (plaza_event_kind kind = PLAZA_ON_JOIN; name && kind < PLAZA_EVENT_KINDS; kind++) {
        if (strcmp(plaza_event_names[kind], name) != 0) continue;
        plaza_cause cause = (plaza_cause)json_integer_value(json_array_get(saved, 2));
        add(life, (entry){json_incref(json_array_get(saved, 1)), .kind = kind, .cause = cause, .restored = true});
    }
}

/* ---- What a handler's results mean */

static void blame_rules(plaza_life *life, plaza_matter *matter) {
    plaza_matter_fail(life, matter, PLAZA_ERR_REFUSED, "the park's rules have failed; the server's log says why");
}

/* A transaction that is under way cannot be called off, so it still gives the reply. */
static void complain(plaza_life *life, plaza_matter *matter, plaza_event_kind kind, const char *why) {
    life->stats.script_errors++;
    plaza_life_log(life, PLAZA_LOG_ERROR, "the rules failed: what on.%s returned: %s", plaza_event_names[kind], why);
    if (!matter->storing) blame_rules(life, matter);
}

static void refuse(plaza_life *life, plaza_matter *matter, plaza_status status, const json_t *reason) {
    char why[PLAZA_MAX_TEXT + 1];
    plaza_text_copy(why, sizeof why,
                    json_is_string(reason) ? json_string_value(reason) : "the park's rules do not allow it");
    plaza_text_clean(why);
    plaza_matter_fail(life, matter, status == PLAZA_OK ? PLAZA_ERR_REFUSED : status, why);
}

static void reply_with(plaza_life *life, plaza_matter *matter, plaza_event_kind kind, json_t *table) {
    plaza_error error;
    plaza_json_document document = {.error = &error};
    ProtobufCBinaryData fields = {0, (uint8_t[PLAZA_MAX_FIELD_BYTES]){0}};
    plaza_read_packed_fields(&(plaza_json){.document = &document, .value = table}, &fields);
    if (document.status != PLAZA_OK) {
        complain(life, matter, kind, error.message);
    } else if (matter->storing) {
        plaza_matter_hold(matter, fields);
    } else {
        plaza_matter_succeed(life, matter, &fields);
    }
}

static bool is_later(const json_t *result) {
    return json_is_string(result) && strcmp(json_string_value(result), "later") == 0;
}

static void moderate(plaza_life *life, plaza_matter *matter, json_t *event, const json_t *verdict) {
    if (is_later(verdict) || (verdict && !json_is_string(verdict) && !json_is_true(verdict))) {
        complain(life, matter, PLAZA_ON_MESSAGE, "it must be nothing, another text or false");
        return;
    }
    const char *text = json_is_string(verdict) ? json_string_value(verdict) : (const char *)matter->bytes;
    if (!*text || !plaza_text_is_plain(text, PLAZA_MAX_TEXT)) {
        complain(life, matter, PLAZA_ON_MESSAGE, "a message must be 1 to 500 bytes without control characters");
        return;
    }
    json_t *delivered = json_string(text);
    if (plaza_chat_deliver(life, matter, text)) json_object_set(event, "delivered", delivered);
    json_decref(delivered);
}

/* The handler has returned nothing, or there is none. */
static void conclude(plaza_life *life, plaza_matter *matter, const entry *happened, bool handled) {
    bool left_to_backend = !handled && life->config.stream && happened->kind != PLAZA_ON_STORED;
    if (matter->storing || left_to_backend) return;
    if (happened->status != PLAZA_OK) {
        plaza_matter_fail(life, matter, happened->status,
                          json_string_value(json_object_get(happened->event, "message")));
    } else if (happened->kind == PLAZA_ON_REQUEST && !handled) {
        plaza_matter_fail(life, matter, PLAZA_ERR_REFUSED, "the park has no rules or backend to answer that");
    } else {
        plaza_matter_succeed(life, matter, NULL);
    }
}

static void decide(plaza_life *life, plaza_matter *matter, const entry *happened, bool handled, json_t *results[2]) {
    bool refuses = json_is_false(results[0]) || (!results[0] && results[1]);
    if (refuses && matter->storing) {
        complain(life, matter, happened->kind, "it cannot refuse a request that it has passed to a transaction");
    } else if (refuses) {
        refuse(life, matter, happened->status, results[1]);
    } else if (happened->kind == PLAZA_ON_MESSAGE) {
        moderate(life, matter, happened->event, results[0]);
    } else if (json_is_object(results[0])) {
        reply_with(life, matter, happened->kind, results[0]);
    } else if (!results[0] || json_is_true(results[0])) {
        conclude(life, matter, happened, handled);
    } else if (!is_later(results[0])) {
        complain(life, matter, happened->kind, "it must be nothing, a table of fields, false or \"later\"");
    }
}

static bool run_handler(plaza_life *life, const entry *happened, json_t *results[2]) {
    plaza_handler_times *times = &life->events->times;
    int64_t start_us = life->config.steady_us();
    plaza_causes_begin_handler(life, happened->cause);
    bool succeeded = plaza_rules_run(life, happened->kind, happened->event, results);
    plaza_causes_end_handler(life);
    int64_t spent_us = life->config.steady_us() - start_us;
    times->spent_us[happened->kind] += spent_us;
    times->calls[happened->kind]++;
    return succeeded;
}

/* Under a backlog, a handler that begins just before its request's deadline is wasted, and so is the next. Refusing
 * the requests that have waited for half of their time lets the rest be answered. */
static bool is_stale(const plaza_life *life, const entry *happened, const plaza_matter *matter) {
    int64_t waited_ms = plaza_life_now_ms(life) - happened->added_ms;
    return waited_ms >= LEAST_STALE_MS && 2 * waited_ms > matter->deadline_ms - happened->added_ms;
}

static void dispatch(plaza_life *life, const entry *happened) {
    plaza_matter *matter = plaza_matter_find(life, happened->matter);
    if (happened->matter && !matter && happened->kind != PLAZA_ON_STORED) {
        return; /* Its asker was told that it is off. */
    }
    if (matter && happened->kind != PLAZA_ON_STORED && is_stale(life, happened, matter)) {
        life->stats.shed_requests++;
        plaza_matter_fail(life, matter, PLAZA_ERR_SERVER_BUSY, "the park's rules are overloaded; try again later");
        return;
    }
    if (matter && happened->kind == PLAZA_ON_STORED) matter->storing = false;
    json_t *results[2] = {NULL, NULL};
    bool handled = plaza_rules_handle(life, happened->kind);
    bool failed = handled && !run_handler(life, happened, results);
    matter = plaza_matter_find(life, happened->matter);
    /* After a transaction, the client must hear what the store did, whatever the handler made of it. */
    if (matter && failed && !matter->storing && happened->kind != PLAZA_ON_STORED) {
        blame_rules(life, matter);
    } else if (matter) {
        decide(life, matter, happened, handled, results);
    }
    if (happened->kind != PLAZA_ON_TIMER && !happened->restored) {
        plaza_feed_add(life, plaza_event_names[happened->kind], happened->event);
    }
    json_decref(results[0]);
    json_decref(results[1]);
}

/* Events and timers take turns by their age, so that neither starves the other. A timer's event is handled at once, so
 * a timer that has been cancelled never fires, and one that repeats cannot fill the queue. */
void plaza_events_advance(plaza_life *life, int64_t until_us) {
    uint32_t left = life->events->count;
    uint64_t newest_timer = life->timers.serial;
    for (;;) {
        int64_t event_ms = left ? plaza_events_waiting_since_ms(life) : INT64_MAX;
        int64_t timer_by_ms = plaza_life_now_ms(life);
        if (left) timer_by_ms = event_ms < timer_by_ms ? event_ms - 1 : INT64_MIN;
        if (!left && plaza_timers_due_ms(life) > timer_by_ms) return;
        if (life->config.steady_us() >= until_us) return;
        entry happened = {.kind = PLAZA_ON_TIMER};
        if (!plaza_timers_fire(life, timer_by_ms, newest_timer, &happened.event, &happened.cause)) {
            if (!left) return;
            left--;
            happened = take(life->events);
        }
        if (happened.event) dispatch(life, &happened);
        json_decref(happened.event);
    }
}

void plaza_events_watch_backlog(plaza_life *life) {
    plaza_backlog_watch(life, &life->events->times);
}
