/* The events that wait to be polled. A zeroed queue is empty. */
#ifndef PLAZA_EVENTS_H
#define PLAZA_EVENTS_H

#include <stdbool.h>

#include <plaza/client.h>

#include "protocol/messages.h"
#include "sim/base/text.h"

/* Enough for the fullest view to be replaced within one update. */
enum { PLAZA_EVENT_CAPACITY = 8192, PLAZA_EVENT_TEXTS = 16 };

typedef struct plaza_events {
    uint32_t first, count;
    bool overflowed;
    uint32_t text_count, polled_text; /* While an event waits, its `reserved` is the number of its text, from 1. */
    plaza_event ring[PLAZA_EVENT_CAPACITY];
    char texts[PLAZA_EVENT_TEXTS][PLAZA_MAX_TEXT + 1];
} plaza_events;

/* A full queue drops its oldest event, because the newest may be the one that says why the connection ended. */
static inline void plaza_events_push(plaza_events *events, plaza_event event) {
    if (events->count == PLAZA_EVENT_CAPACITY) {
        events->first = (events->first + 1) % PLAZA_EVENT_CAPACITY;
        events->count--;
        events->overflowed = true;
    }
    events->ring[(events->first + events->count++) % PLAZA_EVENT_CAPACITY] = event;
}

static inline void plaza_events_push_text(plaza_events *events, plaza_event event, const char *text) {
    event.reserved = ++events->text_count;
    plaza_text_copy(events->texts[event.reserved % PLAZA_EVENT_TEXTS], sizeof *events->texts, text);
    plaza_text_clean(events->texts[event.reserved % PLAZA_EVENT_TEXTS]);
    plaza_events_push(events, event);
}

static inline const char *plaza_events_polled_text(const plaza_events *events) {
    bool kept = events->polled_text && events->text_count - events->polled_text < PLAZA_EVENT_TEXTS;
    return kept ? events->texts[events->polled_text % PLAZA_EVENT_TEXTS] : "";
}

static inline bool plaza_events_pop(plaza_events *events, plaza_event *event) {
    if (events->count == 0) return false;
    *event = events->ring[events->first];
    events->polled_text = events->overflowed ? 0 : event->reserved;
    event->reserved = 0;
    if (events->overflowed) {
        *event = (plaza_event){.kind = PLAZA_EVENT_OVERFLOW, .time_us = event->time_us};
        events->overflowed = false;
        return true;
    }
    /* An emptied queue starts over, so a host that polls touches only its first page. */
    events->first = --events->count ? (events->first + 1) % PLAZA_EVENT_CAPACITY : 0;
    return true;
}

#endif
