/* Which triggers one shape enters and exits on one straight move segment. */
#ifndef PLAZA_CROSSINGS_H
#define PLAZA_CROSSINGS_H

#include <plaza/triggers.h>

#include "sim/collision/search.h"

/* A move segment that crosses more triggers than fit reports some and skips the rest. */
enum { PLAZA_MAX_CROSSINGS = 64 };

typedef struct plaza_overlap {
    plaza_collider_id trigger;
    uint64_t user; /* Kept for the exit of a trigger that has been removed. */
    uint32_t disablings;
} plaza_overlap;

/* The triggers that a shape is in. Zeroed, it holds none. */
typedef struct plaza_overlaps {
    uint32_t count;
    plaza_overlap list[PLAZA_MAX_OVERLAPS];
} plaza_overlaps;

typedef struct plaza_crossing {
    plaza_overlap overlap;
    float fraction;  /* Of the move segment. */
    uint32_t reason; /* PLAZA_TRIGGER_*. */
    bool entered;
} plaza_crossing;

/* In the order in which they happened; at the same instant, exits first and then by the triggers' ids. */
typedef struct plaza_crossings {
    uint32_t count;
    plaza_crossing list[PLAZA_MAX_CROSSINGS];
} plaza_crossings;

/* For a shape that has just come by `delta` in `elapsed_us`; both are zero if it appeared there. The scope's flags are
 * ignored. A trigger that has a motion sees the move segment relative to itself. If `compound` is not NULL, the shape
 * is a box around it, and its pieces count instead. */
void plaza_find_crossings(const plaza_scope *scope, const plaza_overlaps *overlaps, const plaza_convex *shape,
                          const plaza_slot *compound, plaza_vec3 delta, int64_t elapsed_us, uint32_t reason,
                          plaza_crossings *crossings);

/* Why the trigger has forced this overlap to end (it was removed or disabled), or else PLAZA_TRIGGER_MOVED. */
uint32_t plaza_trigger_forced_exit(const plaza_world *world, const plaza_overlap *overlap);

/* Records a crossing. Returns false for one that must not be reported: an enter for which there is no room, or an exit
 * that had no enter. */
bool plaza_overlaps_apply(plaza_overlaps *overlaps, const plaza_crossing *crossing);

#endif
