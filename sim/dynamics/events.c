#include "sim/dynamics/events.h"

#include <string.h>

plaza_body_event *plaza_report(plaza_dynamics *dynamics, uint32_t kind, const plaza_body *body, uint64_t other,
                               uint64_t other_user) {
    /* A host that never polls or steps could fill the queue. The entry past its end takes what does not fit. */
    plaza_body_event *event = &dynamics->events[dynamics->event_count];
    dynamics->event_count += dynamics->event_count < dynamics->event_capacity;
    *event = (plaza_body_event){.other = other, .other_user = other_user, .kind = kind};
    if (!body) return event;
    event->body = body->id;
    event->body_user = body->user;
    event->point = body->now.center;
    return event;
}

void plaza_events_begin_step(plaza_dynamics *dynamics) {
    uint32_t gone = PLAZA_MAX(dynamics->events_read, dynamics->events_stale);
    dynamics->event_count -= gone;
    memmove(dynamics->events, dynamics->events + gone, dynamics->event_count * sizeof *dynamics->events);
    dynamics->events_read = dynamics->events_stale = 0;
}

void plaza_events_end_step(plaza_dynamics *dynamics) {
    dynamics->events_stale = dynamics->event_count;
}

int32_t plaza_dynamics_poll(plaza_dynamics *dynamics, plaza_body_event *event, uint32_t size) {
    if (dynamics->events_read == dynamics->event_count) {
        dynamics->event_count = dynamics->events_read = dynamics->events_stale = 0;
        return 0;
    }
    plaza_copy_struct(event, size, &dynamics->events[dynamics->events_read++], sizeof *event);
    return 1;
}
