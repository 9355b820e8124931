/* Where an avatar may be and go. The server and the client ask the same questions, with a capsule that is a little
 * smaller than the avatar, to allow for rounding to the centimetre and for the chord of a smooth curve. */
#ifndef PLAZA_PARK_CLEARANCE_H
#define PLAZA_PARK_CLEARANCE_H

#include "sim/park/park.h"

/* An avatar's place at one time. */
typedef struct plaza_moment {
    plaza_vec3 position; /* In the park. */
    plaza_vec3 at_rest;  /* The position with the platform at rest. This is what goes on the wire. */
    uint32_t platform;
    int64_t time_ms;
} plaza_moment;

/* How much of a changing park a client had when it moved. */
typedef struct plaza_revisions {
    uint32_t solids; /* A solid that has changed since this revision cannot be held against the avatar. */
    /* The avatar may stand wherever a solid has been since this revision, which is no later than `solids`. */
    uint32_t footings;
} plaza_revisions;

#define PLAZA_EVERY_REVISION ((plaza_revisions){UINT32_MAX, UINT32_MAX})

/* What an avatar may fit through. Where the server cannot know which of two grants a client had, there is a range. */
typedef struct plaza_gauge {
    float least_scale, most_scale;
    uint32_t sure_keys, possible_keys;
} plaza_gauge;

#define PLAZA_USUAL_GAUGE ((plaza_gauge){.least_scale = 1, .most_scale = 1})

static inline plaza_gauge plaza_gauge_loosest(plaza_gauge a, plaza_gauge b) {
    return (plaza_gauge){fminf(a.least_scale, b.least_scale), fmaxf(a.most_scale, b.most_scale),
                         a.sure_keys & b.sure_keys, a.possible_keys | b.possible_keys};
}

/* Where there have lately been bodies that someone could stand on. A client has them a little earlier or later. */
typedef struct plaza_perches {
    uint32_t count;
    plaza_aabb *boxes;
} plaza_perches;

typedef struct plaza_move_segment {
    plaza_moment from, to;
    plaza_revisions revisions;
    const plaza_perches *perches; /* May be NULL. */
} plaza_move_segment;

static inline plaza_moment plaza_park_moment(const plaza_park *park, plaza_vec3 at_rest, uint32_t platform,
                                             int64_t time_ms) {
    plaza_moment moment = {at_rest, at_rest, platform, time_ms};
    if (platform) {
        plaza_drift drift = plaza_park_drift(park, platform, time_ms * 1000);
        moment.position = plaza_drift_apply(&drift, at_rest);
    }
    return moment;
}

/* Where an avatar is at a fraction of a move segment. A segment on one platform is straight on the platform, and not in
 * the park. */
plaza_moment plaza_move_segment_at(const plaza_park *park, const plaza_move_segment *segment, float fraction);

/* Into how many pieces a move segment is cut, where a test of its ends is not enough. A segment of the usual length is
 * not cut. */
static inline int plaza_move_segment_pieces(int64_t duration_ms) {
    enum { PIECE_MS = 110, MAX_PIECES = 64 };
    return (int)plaza_clamp((duration_ms + PIECE_MS - 1) / PIECE_MS, 1, MAX_PIECES);
}

/* A pose on a platform, from the park's coordinates to those at rest, and back. */
plaza_pose plaza_park_pose_at_rest(const plaza_park *park, plaza_pose pose, int64_t time_us);
plaza_pose plaza_park_pose_in_motion(const plaza_park *park, plaza_pose pose, int64_t time_us);

/* Whether a place at rest is near enough to a platform to be given relative to it. */
bool plaza_park_is_aboard(const plaza_park *park, uint32_t platform, plaza_vec3 at_rest, float slack);

/* Whether the feet are within the boundary. */
bool plaza_park_contains(const plaza_park *park, plaza_vec3 feet);

/* Whether an avatar may be here: within the boundary, and in no solid that stays put. */
bool plaza_park_has_room(const plaza_park *park, plaza_vec3 feet);
/* As plaza_park_has_room, but among the solids that a client had at these revisions. */
bool plaza_park_had_room(const plaza_park *park, plaza_vec3 feet, plaza_revisions revisions);

/* Whether an avatar may go from one place to the other, as far as the solids that stay put are concerned. */
bool plaza_park_is_clear(const plaza_park *park, plaza_vec3 from, plaza_vec3 to);

/* Whether an avatar may make this move, among platforms as they were at its time. */
bool plaza_park_has_clearance(const plaza_park *park, const plaza_move_segment *segment, plaza_gauge gauge);

/* Whether an avatar here has so much room that its controller must have grown to the gauge's least scale. */
bool plaza_park_has_room_to_grow(const plaza_park *park, const plaza_moment *moment, plaza_gauge gauge);

/* Whether two places for feet are within this distance, with no solid that stays put between them at chest height. */
bool plaza_park_is_in_reach(const plaza_park *park, plaza_vec3 from, plaza_vec3 to, float reach);

/* Lowers the feet by at most `distance`, onto ground that stays put and has room. */
bool plaza_park_find_ground(const plaza_park *park, plaza_vec3 *feet, float distance);

#endif
