/* A rotation as the three smallest components of its quaternion, in `bits` each, after two bits for the largest. */
#ifndef PLAZA_PROTOCOL_ROTATION_H
#define PLAZA_PROTOCOL_ROTATION_H

#include "sim/base/rigid.h"

#define PLAZA_LARGEST_MINOR 0.70710678F /* Of a unit quaternion's components, all but the largest are below this. */

static inline uint64_t plaza_pack_rotation(plaza_quat rotation, unsigned bits) {
    double q[4] = {rotation.x, rotation.y, rotation.z, rotation.w};
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    uint32_t largest = 3;
    for (uint32_t i = 0; i < 3; i++) {
        if (fabs(q[i]) > fabs(q[largest])) largest = i;
    }
    int steps = (1 << (bits - 1)) - 1;
    double scale = length > 0 ? copysign((float)steps / PLAZA_LARGEST_MINOR / length, q[largest]) : 0;
    uint64_t packed = largest;
    for (uint32_t i = 0; i < 4; i++) {
        if (i != largest) packed = packed << bits | (uint32_t)(lround(q[i] * scale) + steps);
    }
    return packed;
}

static inline plaza_quat plaza_unpack_rotation(uint64_t packed, unsigned bits) {
    uint32_t largest = (uint32_t)(packed >> 3 * bits);
    float q[4], rest = 1, steps = (float)((1 << (bits - 1)) - 1);
    for (uint32_t i = 4; i-- > 0;) {
        if (i == largest) continue;
        q[i] = ((float)(packed % (1U << bits)) - steps) * (PLAZA_LARGEST_MINOR / steps);
        rest -= q[i] * q[i];
        packed >>= bits;
    }
    q[largest] = sqrtf(fmaxf(rest, 0));
    return quat_unit((plaza_quat){q[0], q[1], q[2], q[3]});
}

#endif
