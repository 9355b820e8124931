/* The head, the hands and the face of an avatar, as headsets and face trackers give them. */
#ifndef PLAZA_TRACKING_H
#define PLAZA_TRACKING_H

#include <plaza/base.h>

enum { PLAZA_TRACKED_HEAD = 1, PLAZA_TRACKED_LEFT_HAND = 2, PLAZA_TRACKED_RIGHT_HAND = 4, PLAZA_TRACKED_FACE = 8 };
enum { PLAZA_EXPRESSION_WEIGHTS = 8 };

/* In the avatar's own space: metres from its feet, and turned with its yaw. */
typedef struct plaza_tracked_part {
    plaza_vec3 position;
    plaza_quat rotation; /* It need not be of unit length, and zero stands for none. */
} plaza_tracked_part;

typedef struct plaza_tracking {
    uint32_t parts; /* The PLAZA_TRACKED_* that are given. */
    plaza_tracked_part head, left_hand, right_hand;
    float expression[PLAZA_EXPRESSION_WEIGHTS]; /* From 0 to 1. What each means is the studio's choice. */
} plaza_tracking;

#endif
