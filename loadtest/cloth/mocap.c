#include "loadtest/cloth/mocap.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "server/base/file.h"
#include "sim/base/alloc.h"
#include "sim/base/rigid.h"
#include "sim/base/status.h"
#include "sim/base/text.h"

#define SPACE " \t\r\n"
#define NONE PLAZA_RIG_NONE

enum { MAX_FILE = 500000000 };

/* ---- Reading. The first failure is kept, and after it every word is empty. */

typedef struct scanner {
    const char *text, *at;
    char word[64];
    plaza_status status;
    plaza_error *error;
} scanner;

static void fail(scanner *self, const char *wanted) {
    if (self->status != PLAZA_OK) return;
    uint32_t line = 1;
    for (const char *at = self->text; at < self->at; at++) line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    plaza_text_clean(self->word);
    self->status = PLAZA_FAIL(self->error, PLAZA_ERR_CONFIG, "line %u: expected %s, but found %s", line, wanted,
                              *self->word ? self->word : "the end of the file");
    self->at += strlen(self->at);
}

static const char *next_until(scanner *self, const char *stops) {
    self->at += strspn(self->at, SPACE);
    size_t length = strcspn(self->at, stops), kept = PLAZA_MIN(length, sizeof self->word - 1);
    while (kept && strchr(SPACE, self->at[kept - 1])) kept--;
    memcpy(self->word, self->at, kept);
    self->word[kept] = '\0';
    self->at += length;
    return self->word;
}

static void expect(scanner *self, const char *word) {
    if (strcasecmp(next_until(self, SPACE), word) != 0) fail(self, word);
}

static float next_number(scanner *self, float low, float high, const char *wanted) {
    char *end;
    float value = strtof(next_until(self, SPACE), &end);
    if (end != self->word && !*end && value >= low && value <= high) return value;
    fail(self, wanted);
    return low;
}

static plaza_vec3 next_offset(scanner *self) {
    float values[3];
    expect(self, "{");
    expect(self, "OFFSET");
    for (int i = 0; i < 3; i++) values[i] = next_number(self, -1e9F, 1e9F, "a number");
    return vec3(values[0], values[1], values[2]);
}

static void read_joint(scanner *self, plaza_mocap *mocap, uint32_t parent) {
    static const char *const channels[] = {"Xposition", "Yposition", "Zposition",
                                           "Xrotation", "Yrotation", "Zrotation"};
    if (mocap->joint_count == PLAZA_MOCAP_MAX_JOINTS) fail(self, "at most 256 joints");
    if (self->status != PLAZA_OK) return;
    uint32_t index = mocap->joint_count++;
    struct plaza_mocap_joint *joint = &mocap->joints[index];
    const char *name = next_until(self, "{\r\n"), *colon = strrchr(name, ':');
    plaza_text_copy(joint->name, sizeof joint->name, colon ? colon + 1 : name);
    joint->parent = parent;
    joint->offset = next_offset(self);
    expect(self, "CHANNELS");
    joint->first_channel = mocap->channel_count;
    joint->channel_count = (uint32_t)next_number(self, 0, PLAZA_MOCAP_MAX_CHANNELS, "a count from 0 to 6");
    mocap->channel_count += joint->channel_count;
    for (uint8_t *channel = joint->channels; channel < joint->channels + joint->channel_count; channel++) {
        next_until(self, SPACE);
        while (*channel < PLAZA_COUNT(channels) && strcasecmp(self->word, channels[*channel]) != 0) ++*channel;
        if (*channel == PLAZA_COUNT(channels)) fail(self, "a channel such as Xrotation");
    }
    while (self->status == PLAZA_OK && strcmp(next_until(self, SPACE), "}") != 0) {
        if (strcasecmp(self->word, "JOINT") == 0) {
            read_joint(self, mocap, index);
        } else if (strcasecmp(self->word, "End") == 0) {
            expect(self, "Site");
            next_offset(self);
            expect(self, "}");
        } else {
            fail(self, "JOINT, End Site or }");
        }
    }
}

static plaza_status parse(plaza_mocap *mocap, const plaza_text_file *file, plaza_error *error) {
    scanner self = {file->text, file->text, .error = error};
    expect(&self, "HIERARCHY");
    expect(&self, "ROOT");
    read_joint(&self, mocap, NONE);
    expect(&self, "MOTION");
    expect(&self, "Frames:");
    mocap->frame_count = (uint32_t)next_number(&self, 1, 1e6F, "a count from 1 to a million");
    expect(&self, "Frame");
    expect(&self, "Time:");
    mocap->frame_seconds = next_number(&self, 1e-4F, 1, "a time from 0.0001 to 1");
    /* The file's size bounds the count of values, which its header may overstate. */
    size_t count = PLAZA_MIN((size_t)mocap->frame_count * mocap->channel_count, file->size);
    mocap->values = plaza_alloc(NULL, count, sizeof *mocap->values);
    if (!mocap->values) return PLAZA_OUT_OF_MEMORY(error);
    for (size_t i = 0; self.status == PLAZA_OK && i < count; i++) {
        mocap->values[i] = next_number(&self, -1e9F, 1e9F, "a number");
    }
    if (*next_until(&self, SPACE "\x1A")) fail(&self, "the end after the last frame");
    return self.status;
}

plaza_status plaza_mocap_read(plaza_mocap *mocap, const char *path, plaza_error *error) {
    *mocap = (plaza_mocap){0};
    plaza_text_file file;
    plaza_status status = plaza_read_text_file(path, MAX_FILE, &file, error);
    if (status != PLAZA_OK) return status;
    status = parse(mocap, &file, error);
    if (status != PLAZA_OK) plaza_error_prefix(error, path);
    free(file.text);
    return status;
}

void plaza_mocap_release(plaza_mocap *mocap) {
    free(mocap->values);
}

/* ---- Playing */

/* A joint's pose in model space. With no values, it is the rest pose. */
static plaza_bone_pose model_of(const plaza_mocap *mocap, const float *values, uint32_t index) {
    static const plaza_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    if (index == NONE) return pose_identity();
    const struct plaza_mocap_joint *joint = &mocap->joints[index];
    plaza_bone_pose local = {joint->offset, quat_identity(), 1}, parent = model_of(mocap, values, joint->parent);
    for (uint32_t i = 0; values && i < joint->channel_count; i++) {
        float value = values[joint->first_channel + i];
        plaza_vec3 axis = axes[joint->channels[i] % 3];
        if (joint->channels[i] < 3) {
            local.position = vec3_add_scaled(local.position, axis, value - vec3_dot(local.position, axis));
        } else {
            local.rotation = quat_mul(local.rotation, quat_about(axis, value * PLAZA_PI / 180));
        }
    }
    return pose_compose(&parent, &local);
}

static uint32_t namesake(const plaza_mocap *mocap, const plaza_rig *rig, uint32_t bone) {
    for (uint32_t i = 0; i < mocap->joint_count; i++) {
        if (strcasecmp(mocap->joints[i].name, plaza_rig_name(rig, PLAZA_RIG_BONES, bone)) == 0) return i;
    }
    return NONE;
}

/* The turn from where a bone with one child points at rest to where its namesake does. */
static plaza_quat alignment(const plaza_mocap *mocap, const plaza_rig *rig, uint32_t bone, uint32_t count) {
    uint32_t children = 0, child = NONE, parent;
    plaza_bone_pose rest;
    for (uint32_t i = bone + 1; i < count; i++) {
        plaza_rig_get_bone(rig, i, &parent, NULL);
        children += parent == bone;
        if (parent == bone) child = i;
    }
    if (children != 1 || namesake(mocap, rig, child) == NONE) return quat_identity();
    plaza_rig_get_bone(rig, child, NULL, &rest);
    plaza_vec3 way = vec3_sub(model_of(mocap, NULL, namesake(mocap, rig, child)).position,
                              model_of(mocap, NULL, namesake(mocap, rig, bone)).position);
    return vec3_length(way) > 0 ? quat_between(vec3_unit(rest.position), vec3_unit(way)) : quat_identity();
}

/* Measured along the longest way down from the hips. */
static float leg_length(const plaza_mocap *mocap) {
    float longest = 0;
    for (uint32_t i = 1; i < mocap->joint_count; i++) {
        plaza_vec3 way = vec3_sub(model_of(mocap, NULL, i).position, mocap->joints->offset);
        if (way.y < 0) longest = fmaxf(longest, vec3_length(way));
    }
    return longest > 0 ? longest : 1;
}

uint32_t plaza_mocap_pose(const plaza_mocap *mocap, uint32_t frame, const plaza_rig *rig, plaza_bone_pose *locals,
                          uint32_t count) {
    const float *values = mocap->values + (size_t)frame * mocap->channel_count;
    uint32_t found = 0;
    for (uint32_t bone = 0; bone < count; bone++) {
        uint32_t joint = namesake(mocap, rig, bone), parent;
        plaza_rig_get_bone(rig, bone, &parent, &locals[bone]);
        if (joint == NONE) continue;
        plaza_bone_pose model = model_of(mocap, values, joint);
        plaza_quat above = quat_identity();
        for (; parent != NONE; plaza_rig_get_bone(rig, parent, &parent, NULL)) {
            above = quat_mul(locals[parent].rotation, above);
        }
        locals[bone].rotation =
            quat_mul(quat_inverse(above), quat_mul(model.rotation, alignment(mocap, rig, bone, count)));
        if (bone == 0) locals->position = vec3_scale(model.position, locals->position.y / leg_length(mocap));
        found++;
    }
    return found;
}
