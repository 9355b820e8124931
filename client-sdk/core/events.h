/* The events that wait to be polled. A zeroed queue is empty. */
#ifndef PLAZA_EVENTS_H
#define PLAZA_EVENTS_H

#include <stdbool.h>

#include <plaza/client.h>

#include "protocol/fields.h"

/* Enough for the fullest view to be replaced within one update. */
enum { PLAZA_EVENT_CAPACITY = 8192, PLAZA_EVENT_PAYLOADS = 256 };

/* The texts and fields of a new event, to be copied. Any of them may be NULL. */
typedef struct plaza_event_contents {
    const char *text, *name, *sender;
    ProtobufCBinaryData fields;
} plaza_event_contents;

typedef struct plaza_event_payload {
    char name[PLAZA_KEY_MAX + 1], sender[PLAZA_MAX_NAME + 1], text[PLAZA_MAX_TEXT + 1];
    uint16_t size;
    uint8_t fields[PLAZA_MAX_FIELD_BYTES];
} plaza_event_payload;

typedef struct plaza_events {
    uint32_t first, count;
    bool overflowed;
    /* Payloads are numbered from 1. A queued event holds its payload's number in `reserved`. */
    uint32_t payload_count, polled;
    plaza_event ring[PLAZA_EVENT_CAPACITY];
    plaza_event_payload payloads[PLAZA_EVENT_PAYLOADS];
} plaza_events;

void plaza_events_push(plaza_events *events, plaza_event event);
void plaza_events_push_with(plaza_events *events, plaza_event event, plaza_event_contents contents);
bool plaza_events_pop(plaza_events *events, plaza_event *event);

/* The payload of the event that was last popped. Never NULL. */
const plaza_event_payload *plaza_events_payload(const plaza_events *events);

static inline void plaza_events_report(plaza_events *events, uint32_t kind, plaza_id subject, int64_t time_us) {
    plaza_events_push(events, (plaza_event){.kind = kind, .subject = subject, .time_us = time_us});
}

#endif
