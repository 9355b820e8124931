/* A body's motion between and beyond the steps at which it is known. */
#ifndef PLAZA_PLAY_KEYS_H
#define PLAZA_PLAY_KEYS_H

#include "sim/play/terms.h"

/* Whether a body went from one key to a later one, and neither lay still nor was put there. */
static inline bool plaza_keys_connect(const plaza_body_key *from, const plaza_body_key *to) {
    return !from->is_asleep && from->jumps == to->jumps;
}

/* On a Hermite curve, which is exact for a throw. The result has the step of `from`. */
plaza_body_key plaza_key_between(const plaza_body_key *from, const plaza_body_key *to, int64_t time_us);

/* Goes on from a key for some seconds, which may be negative. */
plaza_body_key plaza_key_beyond(const plaza_body_key *key, float gravity, float seconds);

static inline plaza_vec3 plaza_key_point(const plaza_body_key *key, const plaza_body_extent *extent, plaza_vec3 local) {
    return vec3_add(key->center, quat_rotate(key->rotation, vec3_sub(local, extent->center)));
}

/* Where someone is who has this seat, or who lies as this body does. */
plaza_pose plaza_key_rider(const plaza_body_key *key, const plaza_body_spec *spec, const plaza_body_extent *extent,
                           uint32_t seat);

/* From the side of an avatar with these feet to the body's bounds. */
float plaza_key_gap(const plaza_body_key *key, const plaza_body_extent *extent, const plaza_park *park,
                    plaza_vec3 feet);

#endif
