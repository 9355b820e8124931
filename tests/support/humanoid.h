/* A skeleton of 1.75 m in a T, facing +Z, with bones between and beyond those that a ragdoll moves. It needs no cmocka.
 */
#ifndef PLAZA_SUPPORT_HUMANOID_H
#define PLAZA_SUPPORT_HUMANOID_H

#include <plaza/rig.h>

enum { HUMANOID_BONES = 21 };

/* The rig is not finished. `rest` gets its bones' poses. */
plaza_rig *humanoid_rig(plaza_bone_pose rest[HUMANOID_BONES]);

#endif
