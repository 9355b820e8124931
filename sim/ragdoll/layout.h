/* The capsules and joints of a ragdoll, from where a humanoid's bones are at rest. */
#ifndef PLAZA_RAGDOLL_LAYOUT_H
#define PLAZA_RAGDOLL_LAYOUT_H

#include <plaza/ragdoll.h>

#include "sim/secondary/humanoid.h"

typedef struct plaza_limb_layout {
    uint32_t parent;
    plaza_vec3 center;
    plaza_quat rotation;
    float radius, height, mass;
    plaza_vec3 inertia;
    plaza_joint_def joint; /* With its parent, but for the bodies. Its drive is that of a limp limb. */
    float stiffness;       /* Of its drive at full strength. */
} plaza_limb_layout;

typedef struct plaza_ragdoll_layout {
    plaza_limb_layout limbs[PLAZA_LIMBS];
    plaza_vec3 up, forward;
    float size; /* 1 for a person of 1.75 m. */
} plaza_ragdoll_layout;

/* A mass of 0 goes by the size. */
plaza_status plaza_ragdoll_lay_out(const plaza_vec3 bones[PLAZA_HUMAN_BONES], float mass, plaza_ragdoll_layout *layout,
                                   plaza_error *error);

/* The drive of a limb's joint, toward no target yet. */
plaza_drive plaza_limb_drive(const plaza_limb_layout *limb, float size, float strength);

#endif
