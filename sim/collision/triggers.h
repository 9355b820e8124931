/* Which triggers a capsule is in. Every enter is followed by exactly one exit, whatever ends the overlap. */
#ifndef PLAZA_TRIGGERS_H
#define PLAZA_TRIGGERS_H

#include "sim/collision/world.h"

enum {
    /* Triggers that a capsule can be in at once. It enters no more until it has left one. */
    PLAZA_MAX_OVERLAPS = 16,
    /* Events of one call. A single stretch that crosses more triggers than fit reports some and skips the rest. */
    PLAZA_MAX_TRIGGER_EVENTS = 64,
};

typedef enum plaza_trigger_reason {
    PLAZA_TRIGGER_MOVED,
    PLAZA_TRIGGER_PLACED,        /* The capsule appeared there, or was teleported. */
    PLAZA_TRIGGER_OCCUPANT_GONE, /* The capsule left the world. */
    PLAZA_TRIGGER_REMOVED,       /* The trigger did. */
} plaza_trigger_reason;

typedef struct plaza_trigger_event {
    plaza_collider_id trigger;
    uint32_t tag;
    float fraction; /* Of the stretch. */
    plaza_trigger_reason reason;
    bool entered;
} plaza_trigger_event;

/* In the order in which they happened; at the same instant, exits first and then by the triggers' ids. */
typedef struct plaza_trigger_events {
    uint32_t count;
    plaza_trigger_event list[PLAZA_MAX_TRIGGER_EVENTS];
} plaza_trigger_events;

/* Zeroed, it is in no trigger. */
typedef struct plaza_overlaps {
    uint32_t count;
    struct plaza_overlap {
        plaza_collider_id trigger;
        uint32_t tag; /* Kept for the exit of a trigger that has been removed. */
    } list[PLAZA_MAX_OVERLAPS];
} plaza_overlaps;

/* Moves in a straight line, so that no trigger is too thin to be noticed. */
void plaza_triggers_sweep(plaza_overlaps *overlaps, const plaza_world *world, plaza_capsule capsule, plaza_vec3 from,
                          plaza_vec3 to, plaza_trigger_events *events);

/* Appears at `feet` without passing anything on the way. */
void plaza_triggers_place(plaza_overlaps *overlaps, const plaza_world *world, plaza_capsule capsule, plaza_vec3 feet,
                          plaza_trigger_events *events);

/* Leaves the world. */
void plaza_triggers_clear(plaza_overlaps *overlaps, plaza_trigger_events *events);

#endif
