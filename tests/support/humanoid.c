#include "tests/support/humanoid.h"

#include <stdlib.h>

#define ARM(side, x, first)                                                                                            \
    {side "Shoulder", 3, {(x)*0.04F, 0.06F, 0}}, {side "UpperArm", first, {(x)*0.15F, 0, 0}},                          \
        {side "LowerArm", (first) + 1, {(x)*0.28F, 0, 0}}, {                                                           \
        side "Hand", (first) + 2, {                                                                                    \
            (x) * 0.25F, 0, 0                                                                                          \
        }                                                                                                              \
    }
#define LEG(side, x, first)                                                                                            \
    {side "UpperLeg", 0, {(x)*0.09F, -0.05F, 0}}, {side "LowerLeg", first, {0, -0.42F, 0}}, {                          \
        side "Foot", (first) + 1, {                                                                                    \
            0, -0.41F, 0                                                                                               \
        }                                                                                                              \
    }

plaza_rig *humanoid_rig(plaza_bone_pose rest[HUMANOID_BONES]) {
    static const struct {
        const char *name;
        uint32_t parent;
        plaza_vec3 position;
    } bones[HUMANOID_BONES] = {{"hips", 20, {0, 0.96F, 0}},
                               {"spine", 0, {0, 0.1F, 0}},
                               {"chest", 1, {0, 0.16F, 0}},
                               {"upperChest", 2, {0, 0.14F, 0}},
                               {"neck", 3, {0, 0.11F, 0}},
                               {"head", 4, {0, 0.09F, 0}},
                               ARM("left", 1, 6),
                               ARM("right", -1, 10),
                               LEG("left", 1, 14),
                               LEG("right", -1, 17),
                               {"root", PLAZA_RIG_NONE, {0, 0, 0}}};
    plaza_rig *rig = NULL;
    if (plaza_rig_create(NULL, &rig, NULL) != PLAZA_OK) abort();
    for (uint32_t i = 0; i < HUMANOID_BONES; i++) {
        rest[i] = (plaza_bone_pose){bones[i].position, {0, 0, 0, 1}, 1};
        if (plaza_rig_add_bone(rig, bones[i].name, bones[i].parent, &rest[i], NULL) != PLAZA_OK) abort();
    }
    return rig;
}
