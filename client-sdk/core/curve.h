/* Where another avatar was, or probably is, at any moment: a curve through its samples, and a guess beyond them. */
#ifndef PLAZA_CURVE_H
#define PLAZA_CURVE_H

#include "protocol/codec.h"
#include "sim/park/clearance.h"

typedef struct plaza_curve_point {
    plaza_pose pose; /* For a rider, the pose and the velocity are those with the platform at rest. */
    plaza_vec3 velocity;
    uint8_t teleport_count;
    bool predicted;
} plaza_curve_point;

/* Adds a snapshot's record to the curve. The record replaces all samples from its own start on. */
void plaza_curve_merge(plaza_path *curve, const plaza_path *record);

/* For a record that a newer one has overtaken. It replaces only the samples within its own time. */
void plaza_curve_merge_late(plaza_path *curve, const plaza_path *record);

/* The curve must have a sample. Past its end, the avatar keeps its velocity for `horizon_us` and then eases to rest,
 * sliding along any solid in its way. */
plaza_curve_point plaza_curve_at(const plaza_path *curve, const plaza_codec *codec, const plaza_park *park,
                                 int64_t time_us, int64_t horizon_us);

/* Where an avatar ends up when it is pushed by `delta`, among the solids as they are at that time. One that is
 * `on_ground` also goes down slopes and stairs. */
plaza_vec3 plaza_slide(const plaza_park *park, int64_t time_us, plaza_vec3 feet, plaza_vec3 delta, bool on_ground);

#endif
