/* The events that wait to be polled. A zeroed queue is empty. */
#ifndef PLAZA_EVENTS_H
#define PLAZA_EVENTS_H

#include <stdbool.h>

#include <plaza/client.h>

/* Enough for the fullest view to be replaced within one update. */
enum { PLAZA_EVENT_CAPACITY = 8192 };

typedef struct plaza_events {
    uint32_t first, count;
    bool overflowed;
    plaza_event ring[PLAZA_EVENT_CAPACITY];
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

static inline bool plaza_events_pop(plaza_events *events, plaza_event *event) {
    if (events->count == 0) return false;
    *event = events->ring[events->first];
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
