/* Follows colliders through the triggers of a world. docs/collision.md is the guide.
 *
 *     plaza_triggers_step(triggers, now_us);
 *     while (plaza_triggers_poll(triggers, &event, sizeof event)) handle(&event);
 *
 * The handler may add, move, disable and remove any collider. Every enter is followed by exactly one exit. */
#ifndef PLAZA_TRIGGERS_H
#define PLAZA_TRIGGERS_H

#include <plaza/world.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plaza_triggers plaza_triggers;

/* Triggers that a visitor can be in at once. It enters no more until it has left one. */
enum { PLAZA_MAX_OVERLAPS = 16 };

enum { PLAZA_TRIGGER_ENTER = 1, PLAZA_TRIGGER_STAY = 2, PLAZA_TRIGGER_EXIT = 3 };

/* Why a visitor entered or exited. */
enum {
    PLAZA_TRIGGER_MOVED = 0,
    PLAZA_TRIGGER_PLACED = 1, /* The visitor appeared, or was teleported. */
    PLAZA_TRIGGER_VISITOR_REMOVED = 2,
    PLAZA_TRIGGER_REMOVED = 3,
    PLAZA_TRIGGER_VISITOR_DISABLED = 4,
    PLAZA_TRIGGER_DISABLED = 5
};

/* Only grows at its end. */
typedef struct plaza_trigger_event {
    plaza_collider_id trigger, visitor; /* Either may be stale by now. */
    uint64_t trigger_user, visitor_user;
    uint32_t kind, reason;
    float fraction; /* Of the visitor's move since the last step. */
    uint32_t reserved;
} plaza_trigger_event;

/* The world must outlive the plaza_triggers. */
PLAZA_API plaza_status plaza_triggers_create(const plaza_world *world, uint32_t max_visitors,
                                             const plaza_allocator *allocator, plaza_triggers **out,
                                             plaza_error *error);

/* Accepts NULL. */
PLAZA_API void plaza_triggers_destroy(plaza_triggers *triggers);

/* Makes a convex collider or a body a visitor, until it is removed from the world; while a collider has another kind of
 * shape, it counts as disabled. It enters the triggers of these layers, or of all if that is 0, apart from those of its
 * own group. A removed visitor's slot is free once its exits are polled. */
PLAZA_API plaza_status plaza_triggers_watch(plaza_triggers *triggers, plaza_collider_id id, uint32_t layers,
                                            plaza_error *error);

/* Begins a round. Each visitor is swept in a straight line from where the last round found it, so that no trigger is
 * too thin to be noticed. Visitors take turns in the order in which they were watched. */
PLAZA_API void plaza_triggers_step(plaza_triggers *triggers, int64_t time_us);

/* Takes the next event. Returns 1, or 0 when the round is over. */
PLAZA_API int32_t plaza_triggers_poll(plaza_triggers *triggers, plaza_trigger_event *event, uint32_t size);

#ifdef __cplusplus
}
#endif

#endif
