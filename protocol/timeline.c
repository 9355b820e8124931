#include "protocol/timeline.h"

#include <string.h>

#include "sim/base/text.h"
#include "sim/base/vec.h"

static plaza_status check(const plaza_action *action, plaza_error *error) {
    if (*action->name && !plaza_is_key(action->name)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                          "an action's name must be at most %d bytes of UTF-8 without control characters",
                          PLAZA_KEY_MAX);
    }
    if (action->flags & ~(uint32_t)(PLAZA_ACTION_FACE | PLAZA_ACTION_STILL)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "0x%x holds a flag that is unknown", action->flags);
    }
    if (action->duration_ms > PLAZA_LONGEST_ACTION_MS) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "an action may last a day, or with a duration of 0 for ever");
    }
    bool aimless = (action->flags & PLAZA_ACTION_FACE) && !action->target;
    return aimless ? PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "an action that faces its target needs one") : PLAZA_OK;
}

static plaza_booking schedule(const plaza_action *action, int64_t start_ms) {
    int64_t end_ms = action->duration_ms ? start_ms + plaza_turn_ms(action) + action->duration_ms : PLAZA_ENDLESS;
    return (plaza_booking){*action, start_ms, end_ms, false};
}

static void drop_first(plaza_timeline *timeline) {
    memmove(timeline->list, timeline->list + 1, --timeline->count * sizeof *timeline->list);
}

void plaza_timeline_interrupt(plaza_timeline *timeline, int64_t time_ms) {
    plaza_booking *present = (plaza_booking *)plaza_timeline_at(timeline, time_ms);
    if (!present) return;
    present->end_ms = PLAZA_MAX(time_ms, present->start_ms + 1);
    present->interrupted = true;
}

plaza_status plaza_timeline_add(plaza_timeline *timeline, const plaza_action *action, int64_t time_ms,
                                plaza_error *error) {
    plaza_status status = check(action, error);
    if (status != PLAZA_OK) return status;
    plaza_timeline next = *timeline;
    int64_t start_ms = time_ms;
    for (const plaza_booking *at = next.list; at < next.list + next.count; at++) {
        if (at->action.priority <= action->priority || at->end_ms <= start_ms) continue;
        if (at->end_ms == PLAZA_ENDLESS) {
            return PLAZA_FAIL(error, PLAZA_ERR_CONFLICT, "\"%s\" has a higher priority and no end", at->action.name);
        }
        start_ms = at->end_ms;
    }
    while (next.count && next.list[next.count - 1].start_ms >= start_ms) next.count--;
    plaza_timeline_interrupt(&next, start_ms);
    if (*action->name) {
        if (next.count == PLAZA_TIMELINE_SLOTS && next.list->end_ms > time_ms) {
            return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "%d actions are waiting already", PLAZA_TIMELINE_SLOTS - 1);
        }
        if (next.count == PLAZA_TIMELINE_SLOTS) drop_first(&next);
        next.list[next.count] = schedule(action, start_ms);
        next.list[next.count++].action.number = ++next.last_number;
    }
    *timeline = next;
    return PLAZA_OK;
}

void plaza_timeline_prune(plaza_timeline *timeline, int64_t now_ms) {
    while (timeline->count && timeline->list->end_ms <= now_ms - PLAZA_ACTION_LINGER_MS) drop_first(timeline);
}

const plaza_booking *plaza_timeline_at(const plaza_timeline *timeline, int64_t time_ms) {
    for (const plaza_booking *at = timeline->list; at < timeline->list + timeline->count; at++) {
        if (time_ms >= at->start_ms && time_ms < at->end_ms) return at;
    }
    return NULL;
}

Plaza__Action plaza_action_to_wire(const plaza_action *action, int64_t start_ms) {
    Plaza__Action wire = PLAZA__ACTION__INIT;
    wire.name = (char *)action->name;
    wire.target = action->target;
    wire.duration_ms = action->duration_ms;
    wire.priority = action->priority;
    wire.flags = action->flags;
    wire.number = action->number;
    wire.start_ms = start_ms;
    return wire;
}

void plaza_timeline_to_wire(const plaza_timeline *timeline, plaza_wire_timeline *wire) {
    for (uint32_t i = 0; i < timeline->count; i++) {
        const plaza_booking *booking = &timeline->list[i];
        wire->actions[i] = plaza_action_to_wire(&booking->action, booking->start_ms);
        if (booking->interrupted) wire->actions[i].cut_after_ms = (uint64_t)(booking->end_ms - booking->start_ms);
        wire->pointers[i] = &wire->actions[i];
    }
}

bool plaza_action_from_wire(const Plaza__Action *wire, plaza_action *action) {
    *action = (plaza_action){.target = wire->target,
                             .duration_ms = wire->duration_ms,
                             .priority = wire->priority,
                             .flags = wire->flags,
                             .number = wire->number};
    plaza_text_copy(action->name, sizeof action->name, wire->name);
    return plaza_text_is_plain(wire->name, PLAZA_KEY_MAX) && wire->start_ms >= 0 &&
           wire->start_ms <= PLAZA_MAX_TIME_US / 1000 && wire->cut_after_ms <= PLAZA_MAX_TIME_US / 1000;
}

bool plaza_timeline_from_wire(Plaza__Action *const *wire, size_t count, plaza_timeline *timeline) {
    for (timeline->count = 0; timeline->count < PLAZA_MIN(count, PLAZA_TIMELINE_SLOTS); timeline->count++) {
        const Plaza__Action *next = wire[timeline->count];
        plaza_booking *booking = &timeline->list[timeline->count];
        plaza_action action;
        if (!plaza_action_from_wire(next, &action)) return false;
        *booking = schedule(&action, next->start_ms);
        booking->interrupted = next->cut_after_ms != 0;
        if (booking->interrupted) booking->end_ms = next->start_ms + (int64_t)next->cut_after_ms;
        timeline->last_number = action.number;
    }
    return true;
}
