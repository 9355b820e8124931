/* Whether an avatar could be as high as its client says. From its last footing it may rise by one jump, and must then
 * come down. Ground that is too steep slows its fall, but gives it nothing to jump from. */
#ifndef PLAZA_FLIGHT_H
#define PLAZA_FLIGHT_H

#include "sim/park/grants.h"

typedef enum plaza_verdict {
    PLAZA_MOVE_ACCEPTED,
    PLAZA_MOVE_TOO_FAST,
    PLAZA_MOVE_BLOCKED, /* By a solid or the boundary. */
    PLAZA_MOVE_FLYING,
    PLAZA_MOVE_TOO_STEEP,
} plaza_verdict;

typedef struct plaza_flight {
    float base;                /* The height that the avatar may have jumped from. */
    float seconds;             /* Time spent moving since it last touched anything underneath. */
    plaza_speeds boost;        /* What platforms may have added to its speed since it last stood. */
    plaza_speeds thrown;       /* What a launch may have added. */
    int64_t thrown_ms;         /* When it was last in the air with that speed. */
    float jump_speed, gravity; /* The highest and the lowest that it may have had since it last stood, or 0. */
    float scale;               /* The least that it may have. */
    float hang;                /* Seconds of this flight by the server's clock that no move accounts for. */
    bool standing, airborne;   /* On ground that is too steep it is neither. */
    bool landed;               /* It stands for certain. */
    bool soaring;              /* It has not landed, or has kept rising since. */
    /* The server put it in the air. It may stay there, as a client does until the ground below has arrived. */
    bool put_in_air;
    int64_t moved_ms;
} plaza_flight;

static inline plaza_flight plaza_flight_from(plaza_vec3 feet) {
    return (plaza_flight){.base = feet.y, .scale = 1, .standing = true};
}

/* What is underneath, by the lenient measure that flight is judged by. `gap` gets the distance to a footing,
 * which is negative inside it. */
plaza_support plaza_flight_support(const plaza_park *park, const plaza_moment *moment, plaza_gauge gauge, float *gap);

/* What an avatar was allowed over a whole move segment. */
typedef struct plaza_allowance {
    plaza_speeds boost; /* What platforms and launches may have added to its speed. */
    float max_speed;    /* The mean. */
    float jump_speed;
    plaza_limits limits, last; /* The loosest, and those at the end. */
} plaza_allowance;

/* Follows a move segment of an avatar whose limits are `own` outside any zone. */
plaza_verdict plaza_flight_follow(plaza_flight *flight, const plaza_park *park, const plaza_limits *own,
                                  const plaza_move_segment *segment, plaza_allowance *allowance);

/* Follows a move that cannot be judged. The avatar may go on from there as if it had just jumped. */
void plaza_flight_excuse(plaza_flight *flight, const plaza_limits *limits, const plaza_moment *moment,
                         plaza_speeds boost);

/* For an avatar that has kept still. If what it stood on has gone, it is airborne from now on. */
void plaza_flight_check_footing(plaza_flight *flight, const plaza_park *park, const plaza_move_segment *stay,
                                plaza_gauge gauge);

/* Whether an airborne avatar is too high, once its `hang` beyond `grace` seconds is counted as time in the air. */
bool plaza_flight_is_hovering(const plaza_flight *flight, const plaza_park *park, const plaza_limits *limits,
                              float height, float grace);

#endif
