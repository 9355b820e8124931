/* An avatar's actions, laid end to end on the server's clock. The server and the actor's own client sequence them with
 * the same code, so the client can begin at once. A viewer looks up the moment that it shows. */
#ifndef PLAZA_TIMELINE_H
#define PLAZA_TIMELINE_H

#include "protocol/fields.h"

enum {
    PLAZA_TIMELINE_SLOTS = 4,
    PLAZA_TURN_MS = 400,
    PLAZA_LONGEST_ACTION_MS = 86400000,
    PLAZA_ACTION_LINGER_MS = 3000, /* Viewers who are this far behind still see an action that is over. */
};

#define PLAZA_ENDLESS INT64_MAX

typedef struct plaza_booking {
    plaza_action action;
    int64_t start_ms, end_ms; /* They include the turn to the target. */
    bool interrupted;
} plaza_booking;

/* Zeroed, it is empty. */
typedef struct plaza_timeline {
    uint32_t count, last_number;
    plaza_booking list[PLAZA_TIMELINE_SLOTS];
} plaza_timeline;

static inline int64_t plaza_turn_ms(const plaza_action *action) {
    return action->flags & PLAZA_ACTION_FACE ? PLAZA_TURN_MS : 0;
}

/* An action without a name only interrupts. A failure changes nothing. */
plaza_status plaza_timeline_add(plaza_timeline *timeline, const plaza_action *action, int64_t time_ms,
                                plaza_error *error);

/* Interrupts the action that is under way, if there is one. Waiting actions keep their times. */
void plaza_timeline_interrupt(plaza_timeline *timeline, int64_t time_ms);

/* Drops the actions that no viewer can still be showing. */
void plaza_timeline_prune(plaza_timeline *timeline, int64_t now_ms);

/* NULL between actions. */
const plaza_booking *plaza_timeline_at(const plaza_timeline *timeline, int64_t time_ms);

typedef struct plaza_wire_timeline {
    Plaza__Action actions[PLAZA_TIMELINE_SLOTS], *pointers[PLAZA_TIMELINE_SLOTS];
} plaza_wire_timeline;

/* The wire forms borrow the actions' names. */
Plaza__Action plaza_action_to_wire(const plaza_action *action, int64_t start_ms);
void plaza_timeline_to_wire(const plaza_timeline *timeline, plaza_wire_timeline *wire);

/* These return false for an invalid action or timeline. Of a timeline that is too long, the first actions are kept. */
bool plaza_action_from_wire(const Plaza__Action *wire, plaza_action *action);
bool plaza_timeline_from_wire(Plaza__Action *const *wire, size_t count, plaza_timeline *timeline);

#endif
