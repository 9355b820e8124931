#ifndef PLAZA_SECONDARY_HUMANOID_H
#define PLAZA_SECONDARY_HUMANOID_H

#include <plaza/rig.h>

enum { PLAZA_HUMAN_BONES = PLAZA_HUMAN_RIGHT_FOOT + 1 };

/* VRM's name for a PLAZA_HUMAN_*. */
const char *plaza_human_bone_name(uint32_t human);

#endif
