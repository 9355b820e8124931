/* Whether an avatar could be as high as its client says. From its last footing it may rise by one jump, and must then
 * come down. Ground that is too steep slows its fall, but gives it nothing to jump from. */
#ifndef PLAZA_FLIGHT_H
#define PLAZA_FLIGHT_H

#include "sim/park/clearance.h"

typedef enum plaza_verdict {
    PLAZA_MOVE_ACCEPTED,
    PLAZA_MOVE_TOO_FAST,
    PLAZA_MOVE_BLOCKED, /* By a solid or the boundary. */
    PLAZA_MOVE_FLYING,
    PLAZA_MOVE_TOO_STEEP,
} plaza_verdict;

/* The limits of one avatar. */
typedef struct plaza_limits {
    float max_speed, jump_height;
    bool can_fly;
} plaza_limits;

typedef struct plaza_flight {
    float base;              /* The height that the avatar may have jumped from. */
    float seconds;           /* Time spent moving since it last touched anything underneath. */
    plaza_speeds boost;      /* What platforms may have added to its speed since it last stood. */
    float hang;              /* Seconds of this flight by the server's clock that no move accounts for. */
    bool standing, airborne; /* On ground that is too steep it is neither. */
    /* The server put it in the air. It may stay there, as a client does until the ground below has arrived. */
    bool put_in_air;
    int64_t moved_ms;
} plaza_flight;

static inline plaza_limits plaza_park_limits(const plaza_park *park) {
    return (plaza_limits){park->info.max_speed, park->info.jump_height, park->info.can_fly != 0};
}

static inline plaza_flight plaza_flight_from(plaza_vec3 feet) {
    return (plaza_flight){.base = feet.y, .standing = true};
}

/* What is underneath, by the lenient measure that flight is judged by. `gap` gets the distance to a footing,
 * which is negative inside it. */
plaza_support plaza_flight_support(const plaza_park *park, const plaza_moment *moment, float *gap);

/* Follows a move segment. `boost` gets what platforms may have added to the avatar's speed during it. */
plaza_verdict plaza_flight_follow(plaza_flight *flight, const plaza_park *park, const plaza_limits *limits,
                                  const plaza_move_segment *segment, plaza_speeds *boost);

/* For an avatar that has kept still. If what it stood on has gone, it is airborne from now on. */
void plaza_flight_check_footing(plaza_flight *flight, const plaza_park *park, const plaza_moment *moment,
                                plaza_revisions revisions);

/* Whether an airborne avatar is too high, once its `hang` beyond `grace` seconds is counted as time in the air. */
bool plaza_flight_is_hovering(const plaza_flight *flight, const plaza_park *park, const plaza_limits *limits,
                              float height, float grace);

#endif
