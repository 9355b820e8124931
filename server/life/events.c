#include "server/life/events.h"

#include <stdlib.h>

#include "server/life/chat.h"
#include "server/life/feed.h"
#include "server/life/rules.h"

enum { CAPACITY = 65536 };

const char *const plaza_event_names[PLAZA_EVENT_KINDS + 1] = {"start",       "join",    "leave",   "enter",  "exit",
                                                              "interaction", "request", "message", "stored", "timer"};

typedef struct entry {
    json_t *event;
    uint64_t matter;
    plaza_event_kind kind;
    plaza_status status; /* Of a transaction. */
} entry;

struct plaza_event_queue {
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
        if (unhandled.kind != PLAZA_ON_TIMER) plaza_feed_add(life, plaza_event_names[unhandled.kind], unhandled.event);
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

static void add(plaza_life *life, entry next) {
    struct plaza_event_queue *events = life->events;
    if (next.event && events->count < CAPACITY) {
        if (!json_object_get(next.event, "time")) { /* An event that is in the outbox has its time already. */
            json_object_set_new(next.event, "time", json_integer(life->config.unix_s()));
        }
        events->ring[(events->first + events->count++) % CAPACITY] = next;
        return;
    }
    json_decref(next.event);
    life->stats.dropped_events++;
    plaza_life_log(life, PLAZA_LOG_ERROR, "the rules have fallen too far behind, and miss a \"%s\" event",
                   plaza_event_names[next.kind]);
}

void plaza_events_add(plaza_life *life, plaza_event_kind kind, uint64_t matter, json_t *event) {
    add(life, (entry){event, matter, kind, PLAZA_OK});
}

void plaza_events_add_stored(plaza_life *life, uint64_t matter, const plaza_error *outcome, json_t *event) {
    add(life, (entry){event, matter, PLAZA_ON_STORED, outcome->status});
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

static void dispatch(plaza_life *life, const entry *happened) {
    plaza_matter *matter = plaza_matter_find(life, happened->matter);
    if (happened->matter && !matter && happened->kind != PLAZA_ON_STORED) {
        return; /* Its asker was told that it is off. */
    }
    if (matter && happened->kind == PLAZA_ON_STORED) matter->storing = false;
    json_t *results[2] = {NULL, NULL};
    bool handled = plaza_rules_handle(life, happened->kind);
    bool failed = handled && !plaza_rules_run(life, happened->kind, happened->event, results);
    matter = plaza_matter_find(life, happened->matter);
    /* After a transaction, the client must hear what the store did, whatever the handler made of it. */
    if (matter && failed && !matter->storing && happened->kind != PLAZA_ON_STORED) {
        blame_rules(life, matter);
    } else if (matter) {
        decide(life, matter, happened, handled, results);
    }
    if (happened->kind != PLAZA_ON_TIMER) plaza_feed_add(life, plaza_event_names[happened->kind], happened->event);
    json_decref(results[0]);
    json_decref(results[1]);
}

void plaza_events_advance(plaza_life *life, int64_t until_us) {
    for (uint32_t left = life->events->count; left > 0 && life->config.steady_us() < until_us; left--) {
        entry happened = take(life->events);
        dispatch(life, &happened);
        json_decref(happened.event);
    }
}
