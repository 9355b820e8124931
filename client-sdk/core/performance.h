/* Plays one avatar's timeline at the moment that is shown of it. */
#ifndef PLAZA_PERFORMANCE_H
#define PLAZA_PERFORMANCE_H

#include "client-sdk/core/events.h"
#include "protocol/timeline.h"

/* Zeroed, it plays nothing. */
typedef struct plaza_performance {
    bool playing;
    plaza_booking booking; /* That is playing. */
    float turn, heading;   /* How far the avatar is turned, from 0 to 1, and to which yaw. */
} plaza_performance;

typedef struct plaza_performer {
    plaza_events *events;
    plaza_id id;
    int64_t shown_us; /* On the server's clock. */
    int64_t now_us, elapsed_us;
} plaza_performer;

/* Starts and ends actions. */
void plaza_performance_advance(plaza_performance *performance, const plaza_timeline *timeline,
                               const plaza_performer *performer);

/* After that. `target` is where the action's target is, or NULL if that is not known. Returns the yaw to draw. */
float plaza_performance_face(plaza_performance *performance, const plaza_performer *performer, const plaza_pose *pose,
                             const plaza_vec3 *target);

/* Interrupts what is playing. */
void plaza_performance_end(plaza_performance *performance, plaza_events *events, plaza_id id, int64_t now_us);

static inline bool plaza_performance_is_idle(const plaza_performance *performance, const plaza_timeline *timeline) {
    return timeline->count == 0 && !performance->playing && performance->turn == 0;
}

#endif
