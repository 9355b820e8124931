/* Motion capture in Biovision's BVH format, played on a rig whose bones have the same names. */
#ifndef PLAZA_MOCAP_H
#define PLAZA_MOCAP_H

#include <plaza/rig.h>

enum { PLAZA_MOCAP_MAX_JOINTS = 256, PLAZA_MOCAP_MAX_CHANNELS = 6 };

typedef struct plaza_mocap {
    uint32_t joint_count, channel_count, frame_count;
    float frame_seconds;
    struct plaza_mocap_joint {
        char name[64];
        uint32_t parent; /* The index of an earlier joint, or PLAZA_RIG_NONE. */
        plaza_vec3 offset;
        uint32_t first_channel, channel_count;
        uint8_t channels[PLAZA_MOCAP_MAX_CHANNELS]; /* 0 to 2 move along an axis, and 3 to 5 turn about one. */
    } joints[PLAZA_MOCAP_MAX_JOINTS];
    float *values;
} plaza_mocap;

/* plaza_mocap_release must follow. */
plaza_status plaza_mocap_read(plaza_mocap *mocap, const char *path, plaza_error *error);
void plaza_mocap_release(plaza_mocap *mocap);

/* Poses the first `count` bones of a rig, which come after their parents and are not turned at rest. The first is the
 * hips, and the motion is scaled to their height. Each bone points as the captured joint of the same name does. Returns
 * how many bones have such a joint. */
uint32_t plaza_mocap_pose(const plaza_mocap *mocap, uint32_t frame, const plaza_rig *rig, plaza_bone_pose *locals,
                          uint32_t count);

#endif
