/* A full client: the SDK through its public API and its own transport, drawing 60 frames a second. */
#ifndef PLAZA_OBSERVER_H
#define PLAZA_OBSERVER_H

#include "loadtest/load/body_score.h"
#include "loadtest/load/target.h"

/* A zeroed observer is offline. */
typedef struct plaza_observer {
    plaza_client *client;
    plaza_transport transport; /* The client's. */
    plaza_person *person;
    plaza_scorer scorer;
    plaza_body_scorer body_scorer;
    int64_t next_frame_us, posed_us;
    int64_t crowd_scored_us;
    uint64_t crowd_bytes; /* As of then. */
    bool ready;
    int64_t server_offset_us;
} plaza_observer;

/* A traced observer waits outside until its first row, `offset_us` later than the trace says, and leaves after its
 * last. Without a trace it walks like the bots. */
void plaza_observer_join(plaza_observer *observer, plaza_population *population, const plaza_target *target,
                         const plaza_traced *traced, int64_t offset_us, int64_t now_us);
void plaza_observer_leave(plaza_observer *observer, plaza_population *population);
void plaza_observer_release(plaza_observer *observer);

/* Draws a frame if one is due. */
void plaza_observer_step(plaza_observer *observer, plaza_population *population, const plaza_body_truth *truth,
                         plaza_score *score, int64_t now_us);

#endif
