/* Which of a rig's bones are a humanoid's. */
#include "sim/secondary/humanoid.h"

#include <string.h>

#include "sim/secondary/rig.h"

/* In VRM, and in the skeleton of Mixamo and of most motion capture. */
static const char *const names[PLAZA_HUMAN_BONES][2] = {{"hips", "Hips"},
                                                        {"spine", "Spine"},
                                                        {"chest", "Spine1"},
                                                        {"head", "Head"},
                                                        {"leftUpperArm", "LeftArm"},
                                                        {"leftLowerArm", "LeftForeArm"},
                                                        {"rightUpperArm", "RightArm"},
                                                        {"rightLowerArm", "RightForeArm"},
                                                        {"leftUpperLeg", "LeftUpLeg"},
                                                        {"leftLowerLeg", "LeftLeg"},
                                                        {"rightUpperLeg", "RightUpLeg"},
                                                        {"rightLowerLeg", "RightLeg"},
                                                        {"leftHand", "LeftHand"},
                                                        {"rightHand", "RightHand"},
                                                        {"leftFoot", "LeftFoot"},
                                                        {"rightFoot", "RightFoot"}};

const char *plaza_human_bone_name(uint32_t human) {
    return names[human][0];
}

plaza_status plaza_rig_set_human_bone(plaza_rig *rig, uint32_t human, uint32_t bone, plaza_error *error) {
    rig_mark mark;
    plaza_status status = plaza_rig_begin_adding(rig, &mark, error);
    if (status == PLAZA_OK && (human >= PLAZA_HUMAN_BONES || bone >= mark.bones)) {
        status = PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "bone %u, of %u, cannot be human bone %u, of %d", bone,
                            mark.bones, human, PLAZA_HUMAN_BONES);
    }
    if (status == PLAZA_OK) RIG_APPEND(rig, human_bones, (rig_human_bone){human, bone});
    return plaza_rig_end_adding(rig, &mark, status, error);
}

/* The known name has only ASCII letters and digits. */
static bool is_named(const char *name, const char *known) {
    const char *colon = strrchr(name, ':');
    for (name = colon ? colon + 1 : name; *name && (*name | ' ') == (*known | ' '); name++) {
        if (!*known++) return false;
    }
    return !*name && !*known;
}

uint32_t plaza_rig_find_human_bone(const plaza_rig *rig, uint32_t human) {
    for (uint32_t i = rig->human_bones.count; i-- > 0;) {
        if (rig->human_bones.at[i].human == human) return rig->human_bones.at[i].bone;
    }
    if (rig->human_bones.count || human >= PLAZA_HUMAN_BONES) return NONE;
    const char *name = NULL;
    for (uint32_t bone = 0; (name = plaza_rig_name(rig, PLAZA_RIG_BONES, bone)); bone++) {
        if (is_named(name, names[human][0]) || is_named(name, names[human][1])) return bone;
    }
    return NONE;
}
