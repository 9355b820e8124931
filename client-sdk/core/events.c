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

void plaza_events_push_with(plaza_events *events, plaza_event event, plaza_contents contents) {
    event.reserved = ++events->enclosed;
    plaza_enclosure *enclosure = &events->enclosures[event.reserved % PLAZA_EVENT_ENCLOSURES];
    copy_plain(enclosure->text, sizeof enclosure->text, contents.text);
    copy_plain(enclosure->name, sizeof enclosure->name, contents.name);
    copy_plain(enclosure->sender, sizeof enclosure->sender, contents.sender);
    enclosure->size = contents.fields.len <= sizeof enclosure->fields ? (uint16_t)contents.fields.len : 0;
    if (enclosure->size) memcpy(enclosure->fields, contents.fields.data, enclosure->size);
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

const plaza_enclosure *plaza_events_enclosure(const plaza_events *events) {
    static const plaza_enclosure empty;
    bool kept = events->polled && events->enclosed - events->polled < PLAZA_EVENT_ENCLOSURES;
    return kept ? &events->enclosures[events->polled % PLAZA_EVENT_ENCLOSURES] : &empty;
}
