#include "client-sdk/core/events.h"

#include "sim/base/text.h"

/* A full queue drops its oldest event, because the newest may be the one that says why the connection ended. */
void plaza_events_push(plaza_events *events, plaza_event event) {
    if (events->count == PLAZA_EVENT_CAPACITY) {
        events->first = (events->first + 1) % PLAZA_EVENT_CAPACITY;
        events->count--;
        events->overflowed = true;
    }
    events->ring[(events->first + events->count++) % PLAZA_EVENT_CAPACITY] = event;
}

static void copy_plain(char *to, size_t capacity, const char *text) {
    plaza_text_copy(to, capacity, text ? text : "");
    plaza_text_clean(to);
}

void plaza_events_push_with(plaza_events *events, plaza_event event, plaza_event_contents contents) {
    event.reserved = ++events->payload_count;
    plaza_event_payload *payload = &events->payloads[event.reserved % PLAZA_EVENT_PAYLOADS];
    copy_plain(payload->text, sizeof payload->text, contents.text);
    copy_plain(payload->name, sizeof payload->name, contents.name);
    copy_plain(payload->sender, sizeof payload->sender, contents.sender);
    payload->size = contents.fields.len <= sizeof payload->fields ? (uint16_t)contents.fields.len : 0;
    if (payload->size) memcpy(payload->fields, contents.fields.data, payload->size);
    plaza_events_push(events, event);
}

bool plaza_events_pop(plaza_events *events, plaza_event *event) {
    if (events->count == 0) return false;
    *event = events->ring[events->first];
    events->polled = events->overflowed ? 0 : event->reserved;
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

const plaza_event_payload *plaza_events_payload(const plaza_events *events) {
    static const plaza_event_payload empty;
    bool kept = events->polled && events->payload_count - events->polled < PLAZA_EVENT_PAYLOADS;
    return kept ? &events->payloads[events->polled % PLAZA_EVENT_PAYLOADS] : &empty;
}
