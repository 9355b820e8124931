/* What has happened, on its way to the script and to the backend's stream. Events wait in a queue, so no handler runs
 * inside another, or while the room is in the middle of something. */
#ifndef PLAZA_LIFE_EVENTS_H
#define PLAZA_LIFE_EVENTS_H

#include "server/life/state.h"

typedef enum plaza_event_kind {
    PLAZA_ON_START,
    PLAZA_ON_JOIN,
    PLAZA_ON_LEAVE,
    PLAZA_ON_ENTER,
    PLAZA_ON_EXIT,
    PLAZA_ON_INTERACTION,
    PLAZA_ON_REQUEST,
    PLAZA_ON_MESSAGE,
    PLAZA_ON_STORED,
    PLAZA_ON_TIMER,
    PLAZA_EVENT_KINDS
} plaza_event_kind;

/* Up to a NULL. */
extern const char *const plaza_event_names[PLAZA_EVENT_KINDS + 1];

/* Returns false when out of memory. Either way, plaza_events_release must follow. */
bool plaza_events_init(plaza_life *life);
void plaza_events_release(plaza_life *life);

/* Whether anyone would hear of it. */
bool plaza_events_wanted(const plaza_life *life, plaza_event_kind kind);

/* Takes over the event, which may be NULL for want of memory. What its handler returns decides the matter, if any. */
void plaza_events_add(plaza_life *life, plaza_event_kind kind, uint64_t matter, json_t *event);
/* Here the matter ends with this outcome, unless the handler decides otherwise. */
void plaza_events_add_stored(plaza_life *life, uint64_t matter, const plaza_error *outcome, json_t *event);

/* Handles those that are waiting, but begins none after this time. */
void plaza_events_advance(plaza_life *life, int64_t until_us);

bool plaza_events_are_waiting(const plaza_life *life);

#endif
