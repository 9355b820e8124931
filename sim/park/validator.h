/* The server's judgement of a move. It does not rerun the controller, so a host may move its avatar as it likes. */
#ifndef PLAZA_VALIDATOR_H
#define PLAZA_VALIDATOR_H

#include "sim/park/flight.h"

enum {
    /* How far a sample may be dated ahead of the server's clock. A fast clock gains this much time and no more. */
    PLAZA_MAX_LEAD_MS = 250,
    /* The most travel, in seconds at full speed, that is accepted at once, beyond what a silence before it explains. */
    PLAZA_BURST_SECONDS = 5,
};

/* Allowed beyond the speed limit: a share for clocks that are being adjusted, and metres for rounding. */
#define PLAZA_SPEED_TOLERANCE 1.05F
#define PLAZA_DISTANCE_SLACK 0.5F

typedef struct plaza_validator {
    plaza_limits limits; /* The avatar's own, outside any zone. Whoever grants it movement sets them. */
    plaza_limits here;   /* Those where the avatar last was. */
    float pace;          /* The park's speed limit. The budget is kept in metres at this speed. */
    float slack;         /* What is left of PLAZA_DISTANCE_SLACK. */
    float budget;        /* Metres earned by the server's own clock. */
    bool hitched;        /* The client may have been suspended just before its last upload. */
    plaza_flight flight;
    int64_t heard_ms, catch_up_until_ms;
    int64_t earliest_ms; /* Whatever the client did before this time, it has had the chance to upload. */
} plaza_validator;

/* For an avatar at this place, with the park's limits. The avatar's budget of travel grows from `now_ms` on. */
plaza_validator plaza_validator_make(const plaza_park *park, plaza_vec3 feet, int64_t now_ms);

/* Call this for every upload, with or without samples, before judging any of its samples. `backlogged` says that the
 * server has lately been paused, so that the upload may have waited for any time. */
void plaza_validator_hear(plaza_validator *validator, int64_t now_ms, bool backlogged);

/* Shifts a move segment that begins before earliest_ms up to that time, so that an old timestamp cannot reopen a door
 * or bring a platform back. Returns false for a segment that cannot be shifted, because it boards, leaves or walks on a
 * platform. */
bool plaza_validator_redate(const plaza_validator *validator, plaza_move_segment *segment);

/* A refused move segment uses up no slack and no budget. */
plaza_verdict plaza_validator_judge(plaza_validator *validator, const plaza_park *park,
                                    const plaza_move_segment *segment);

/* For an avatar that has kept still, while its limits or the zones around it may have changed. */
void plaza_validator_stay(plaza_validator *validator, const plaza_park *park, const plaza_moment *moment,
                          plaza_revisions revisions);

/* Call this after an upload, if the avatar is airborne. `height` is that of its last sample. */
bool plaza_validator_is_hovering(const plaza_validator *validator, const plaza_park *park, float height,
                                 int64_t upload_interval_ms);

#endif
