/* A glTF's nodes, and the springs of VRM 0.x (secondaryAnimation) and 1.0 (VRMC_springBone). Where the specifications
 * are silent, this reader does as three-vrm does, so it skips a bad entry and goes on. */
#include <stdlib.h>
#include <string.h>

#include "sim/base/text.h"
#include "sim/base/transform.h"
#include "sim/gltf/nodes.h"
#include "sim/rig_file/readers.h"
#include "sim/secondary/humanoid.h"

#define VIRTUAL_TAIL 0.07F /* The length that VRM 0.x gives a bone without children. */
#define LEAST_SCALE 1e-3F  /* For a node that is hidden by a scale of zero. */

enum { LAST_PART = 31, MOST_SKIPPED = 1024 };

typedef struct reading {
    plaza_rig *rig;
    const plaza_json *nodes;
    uint32_t *parents;
    bool *taken;     /* Real files list some joints twice. The first time counts. */
    bool is_refused; /* The failure is that of the whole file, and not of an entry. */
    uint32_t first_bone;
    uint32_t human_bones[PLAZA_HUMAN_BONES];

    /* Of the spring that is being read. */
    plaza_json spring;
    plaza_rig_strand strand;
    uint32_t *colliders, collider_count;
    plaza_rig_joint joints[PLAZA_RIG_MAX_CHAIN];
    uint32_t joint_count;
} reading;

/* Their colliders touch other people. */
static const uint32_t arms[] = {PLAZA_HUMAN_LEFT_HAND, PLAZA_HUMAN_RIGHT_HAND, PLAZA_HUMAN_LEFT_LOWER_ARM,
                                PLAZA_HUMAN_RIGHT_LOWER_ARM};

/* Lists what has failed since the last call as skipped, and lets the reading go on. Returns whether nothing had
 * failed. */
static bool was_sound(reading *self) {
    plaza_json_document *document = self->nodes->document;
    if (document->status == PLAZA_OK) return true;
    self->is_refused |= document->status == PLAZA_ERR_MEMORY;
    if (self->is_refused) return false;
    document->status = PLAZA_OK;
    if (self->rig->skipped.count >= MOST_SKIPPED) return false;
    const char *prefix = "extensions.";
    char *cause = document->error->message;
    plaza_text_clean(cause);
    uint32_t name =
        plaza_rig_add_name(self->rig, cause + (strncmp(cause, prefix, strlen(prefix)) ? 0 : strlen(prefix)));
    RIG_APPEND(self->rig, skipped, name);
    return false;
}

/* A rig that is full is no fault of the entry. */
static void pass_on(reading *self, const plaza_json *place, plaza_status status, const plaza_error *cause) {
    plaza_json_pass_on(place, status, cause);
    self->is_refused |= status == PLAZA_ERR_LIMIT;
}

/* ---- Nodes */

/* An uneven scale becomes the even one that gives the same volume, which is negative for a mirror. */
static plaza_bone_pose pose_of(const plaza_transform *transform) {
    float handedness = vec3_dot(vec3_cross(transform->x, transform->y), transform->z) < 0 ? -1 : 1;
    plaza_vec3 y = vec3_scale(vec3_unit(transform->y), handedness), z = vec3_scale(vec3_unit(transform->z), handedness);
    float volume = vec3_length(transform->x) * vec3_length(transform->y) * vec3_length(transform->z);
    return (plaza_bone_pose){transform->position, quat_from_axes(vec3_cross(y, z), y, z),
                             volume == 0 ? LEAST_SCALE : handedness * cbrtf(volume)};
}

static void read_nodes(reading *self) {
    for (uint32_t i = 0; plaza_json_ok(self->nodes) && i < plaza_json_length(self->nodes); i++) {
        plaza_json node = plaza_json_element(self->nodes, i), name = plaza_json_optional(&node, "name");
        plaza_transform transform = plaza_gltf_transform(&node);
        plaza_bone_pose rest = pose_of(&transform);
        uint32_t parent = self->parents[i] == PLAZA_GLTF_NONE ? NONE : self->first_bone + self->parents[i];
        plaza_error cause;
        plaza_json_pass_on(&node, plaza_rig_add_bone(self->rig, json_string_value(name.value), parent, &rest, &cause),
                           &cause);
    }
}

static const plaza_bone_pose *rest_of(const reading *self, uint32_t node) {
    return &self->rig->bones.at[self->first_bone + node].rest;
}

/* VRM 0.x writes -1 for none. */
static uint32_t index_or_none(const plaza_json *reference, const plaza_json *list) {
    return json_number_value(reference->value) == -1 ? NONE : plaza_gltf_index(reference, list);
}

static uint32_t node_at(const reading *self, const plaza_json *object, const char *key) {
    plaza_json reference = plaza_json_optional(object, key);
    return index_or_none(&reference, self->nodes);
}

/* ---- Shared by both versions */

/* Returns the collider's index in the rig, or NONE if it has been skipped. */
static uint32_t add_collider(reading *self, const plaza_json *place, uint32_t node, plaza_volume volume) {
    plaza_rig_collider collider = {.bone = self->first_bone + node, .volume = volume};
    for (int i = 0; i < (int)PLAZA_COUNT(arms); i++) {
        collider.shared |=
            self->first_bone + node == self->human_bones[arms[i]] && volume.shape <= PLAZA_VOLUME_CAPSULE;
    }
    if (!was_sound(self)) return NONE;
    plaza_error cause;
    pass_on(self, place, plaza_rig_add_collider(self->rig, NULL, &collider, sizeof collider, &cause), &cause);
    return was_sound(self) ? self->rig->colliders.count - 1 : NONE;
}

static void begin_spring(reading *self, const plaza_json *spring) {
    uint32_t center = node_at(self, spring, "center");
    was_sound(self);
    self->spring = *spring;
    self->strand = (plaza_rig_strand){.part = (uint32_t)PLAZA_MIN(spring->index, LAST_PART),
                                      .center = center == NONE ? 0 : 1 + self->first_bone + center};
    self->collider_count = 0;
}

static void meet(reading *self, const plaza_json *place, uint32_t collider) {
    if (self->collider_count < PLAZA_RIG_MAX_COLLIDERS) {
        self->colliders[self->collider_count++] = collider;
    } else {
        plaza_json_fail(place, "a spring meets at most %d colliders", PLAZA_RIG_MAX_COLLIDERS);
        self->is_refused = true;
    }
}

static void end_chain(reading *self) {
    plaza_json name =
        plaza_json_optional(&self->spring, plaza_json_optional(&self->spring, "name").value ? "name" : "comment");
    uint32_t count = self->joint_count, strand = self->rig->strands.count;
    self->joint_count = 0;
    if (count == 0 || !plaza_json_ok(&self->spring)) return;
    plaza_error cause;
    plaza_status status = plaza_rig_add_chain(self->rig, json_string_value(name.value), &self->strand,
                                              sizeof self->strand, self->joints, count, sizeof *self->joints, &cause);
    if (status == PLAZA_OK) {
        status = plaza_rig_collide(self->rig, strand, self->colliders, self->collider_count, &cause);
    }
    pass_on(self, &self->spring, status, &cause);
    was_sound(self);
}

/* A chain goes on while each joint is a child of the one before. */
static void add_joint(reading *self, uint32_t node, plaza_rig_joint joint, plaza_vec3 tail) {
    if (self->taken[node]) return;
    self->taken[node] = true;
    joint.bone = self->first_bone + node;
    uint32_t count = self->joint_count;
    if (count == PLAZA_RIG_MAX_CHAIN ||
        (count && self->joints[count - 1].bone != self->rig->bones.at[joint.bone].parent)) {
        end_chain(self);
    }
    self->joints[self->joint_count++] = joint;
    self->strand.tip = tail;
}

static plaza_rig_joint read_settings(const plaza_json *object, const char *stiffness, plaza_vec3 down, float drag) {
    return (plaza_rig_joint){
        .radius = plaza_json_float_at(object, "hitRadius", 0, RIG_LARGEST, 0),
        .spring_stiffness = plaza_json_float_at(object, stiffness, 0, RIG_LARGEST, 1),
        .spring_drag = plaza_clampf(plaza_json_float_at(object, "dragForce", -RIG_LARGEST, RIG_LARGEST, drag), 0, 1),
        .spring_gravity = vec3_scale(down, plaza_json_float_at(object, "gravityPower", -RIG_LARGEST, RIG_LARGEST, 0))};
}

/* ---- VRM 0.x */

static plaza_vec3 xyz_at(const plaza_json *object, const char *key, plaza_vec3 fallback) {
    plaza_json member = plaza_json_optional(object, key);
    if (!plaza_json_is_object(&member)) return fallback;
    return vec3(plaza_json_float_at(&member, "x", -RIG_LARGEST, RIG_LARGEST, 0),
                plaza_json_float_at(&member, "y", -RIG_LARGEST, RIG_LARGEST, 0),
                plaza_json_float_at(&member, "z", -RIG_LARGEST, RIG_LARGEST, 0));
}

static void read_old_colliders(reading *self, const plaza_json *group) {
    plaza_json colliders = plaza_json_optional(group, "colliders");
    uint32_t node = plaza_json_is_object(group) ? node_at(self, group, "node") : NONE;
    if (node == NONE && json_array_size(colliders.value)) plaza_json_fail(group, "its colliders have no node");
    for (size_t i = 0; node != NONE && i < plaza_json_length(&colliders); i++) {
        plaza_json collider = plaza_json_element(&colliders, i);
        plaza_volume sphere = {PLAZA_VOLUME_SPHERE, xyz_at(&collider, "offset", vec3(0, 0, 0)),
                               .radius = plaza_json_float_at(&collider, "radius", 0, RIG_LARGEST, 0)};
        sphere.position.z = -sphere.position.z; /* The position is written in Unity's axes. */
        plaza_json_is_object(&collider);
        add_collider(self, &collider, node, sphere);
    }
    was_sound(self);
}

/* Every descendant is a joint, whose tail is its first child. */
static void add_descendants(reading *self, uint32_t index, const plaza_rig_joint *settings) {
    plaza_json node = plaza_json_element(self->nodes, index), children = plaza_json_optional(&node, "children");
    size_t count = plaza_json_length(&children);
    if (self->taken[index]) return;
    if (count == 0) {
        add_joint(self, index, *settings, vec3_scale(vec3_unit(rest_of(self, index)->position), VIRTUAL_TAIL));
    }
    for (size_t i = 0; i < count; i++) {
        plaza_json reference = plaza_json_element(&children, i);
        uint32_t child = plaza_gltf_index(&reference, self->nodes);
        if (i == 0) add_joint(self, index, *settings, rest_of(self, child)->position);
        add_descendants(self, child, settings);
        end_chain(self);
    }
}

/* `starts` has the first collider of each group, and the end of the last. */
static void read_old_spring(reading *self, const plaza_json *spring, const plaza_json *groups, const uint32_t *starts) {
    plaza_json met = plaza_json_optional(spring, "colliderGroups"), roots = plaza_json_optional(spring, "bones");
    begin_spring(self, spring);
    for (size_t i = 0; i < plaza_json_length(&met); i++) {
        plaza_json reference = plaza_json_element(&met, i);
        uint32_t group = index_or_none(&reference, groups);
        was_sound(self);
        for (uint32_t k = group == NONE ? 0 : starts[group]; group != NONE && k < starts[group + 1]; k++) {
            meet(self, &reference, k);
        }
    }
    const plaza_rig_joint settings =
        read_settings(spring, "stiffiness", xyz_at(spring, "gravityDir", vec3(0, -1, 0)), 0.4F);
    plaza_json_is_object(spring);
    size_t root_count = plaza_json_length(&roots);
    was_sound(self);
    for (size_t i = 0; i < root_count; i++) {
        plaza_json reference = plaza_json_element(&roots, i);
        uint32_t root = index_or_none(&reference, self->nodes);
        if (was_sound(self) && root != NONE) add_descendants(self, root, &settings);
        end_chain(self);
    }
}

static void read_old(reading *self, const plaza_json *vrm) {
    plaza_json all = plaza_json_optional(vrm, "secondaryAnimation"), springs = plaza_json_optional(&all, "boneGroups");
    plaza_json groups = plaza_json_optional(&all, "colliderGroups");
    plaza_json_is_object(&all);
    size_t count = plaza_json_length(&groups);
    was_sound(self);
    uint32_t *starts = plaza_json_scratch(&groups, count + 1, sizeof *starts);
    for (size_t i = 0; starts && i <= count; i++) {
        plaza_json group = plaza_json_element(&groups, i);
        starts[i] = self->rig->colliders.count;
        read_old_colliders(self, &group);
    }
    for (size_t i = 0; starts && plaza_json_ok(vrm) && i < plaza_json_length(&springs); i++) {
        plaza_json spring = plaza_json_element(&springs, i);
        read_old_spring(self, &spring, &groups, starts);
    }
    free(starts);
}

/* ---- VRM 1.0 */

static void check_version(const plaza_json *extension) {
    plaza_json version = plaza_json_optional(extension, "specVersion");
    const char *text = plaza_json_string(&version, "1.0");
    if (strncmp(text, "1.", 2) != 0) plaza_json_fail(&version, "version %s is not supported, only 1.0", text);
}

static uint32_t required_node(const reading *self, const plaza_json *object) {
    plaza_json reference = plaza_json_required(object, "node");
    return plaza_gltf_index(&reference, self->nodes);
}

static uint32_t read_collider(reading *self, const plaza_json *collider) {
    plaza_json extensions = plaza_json_optional(collider, "extensions");
    plaza_json extended = plaza_json_optional(&extensions, "VRMC_springBone_extended_collider");
    check_version(&extended);
    bool is_extended = was_sound(self) && plaza_json_optional(&extended, "shape").value;
    plaza_json shape = plaza_json_required(is_extended ? &extended : collider, "shape");
    plaza_json sphere = plaza_json_optional(&shape, "sphere"), capsule = plaza_json_optional(&shape, "capsule");
    plaza_json plane = plaza_json_optional(&shape, "plane");
    const plaza_json *given = capsule.value ? &capsule : &sphere;
    if (plane.value) given = &plane;
    if (!plaza_json_is_object(given)) plaza_json_fail(&shape, "must have a sphere, a capsule or a plane");
    plaza_json inside = plaza_json_optional(given, "inside");
    bool beyond = plaza_json_bool(&inside, false);
    plaza_volume volume = {beyond ? PLAZA_VOLUME_BEYOND_SPHERE : PLAZA_VOLUME_SPHERE,
                           plaza_json_vec3_at(given, "offset", vec3(0, 0, 0)),
                           .radius = plaza_json_float_at(given, "radius", 0, RIG_LARGEST, 0)};
    if (given == &capsule) {
        volume.shape = beyond ? PLAZA_VOLUME_BEYOND_CAPSULE : PLAZA_VOLUME_CAPSULE;
        volume.extent = vec3_sub(plaza_json_vec3_at(given, "tail", vec3(0, 0, 0)), volume.position);
    } else if (given == &plane) {
        volume.shape = PLAZA_VOLUME_PLANE;
        volume.extent = plaza_json_vec3_at(given, "normal", vec3(0, 0, 1));
    }
    return add_collider(self, collider, required_node(self, collider), volume);
}

/* `added` has each of the file's colliders as the rig numbers it, or NONE. */
static void meet_groups(reading *self, const plaza_json *extension, const uint32_t *added) {
    plaza_json groups = plaza_json_optional(extension, "colliderGroups"),
               colliders = plaza_json_optional(extension, "colliders");
    plaza_json met = plaza_json_optional(&self->spring, "colliderGroups");
    for (size_t i = 0; plaza_json_ok(extension) && i < plaza_json_length(&met); i++) {
        plaza_json reference = plaza_json_element(&met, i), group = plaza_gltf_follow(&reference, &groups);
        plaza_json members = plaza_json_optional(&group, "colliders");
        for (size_t k = 0; plaza_json_ok(extension) && k < plaza_json_length(&members); k++) {
            plaza_json member = plaza_json_element(&members, k);
            uint32_t collider = plaza_gltf_index(&member, &colliders);
            if (was_sound(self) && added[collider] != NONE) meet(self, &member, added[collider]);
        }
        was_sound(self);
    }
    was_sound(self);
}

/* Where a descendant is within an ancestor. Returns false if the node is no descendant. */
static bool locate(const reading *self, uint32_t ancestor, uint32_t descendant, plaza_vec3 *place) {
    uint32_t at = self->parents[descendant];
    *place = rest_of(self, descendant)->position;
    for (; at != ancestor && at != PLAZA_GLTF_NONE; at = self->parents[at]) {
        *place = pose_point(rest_of(self, at), *place);
    }
    return at == ancestor;
}

/* Each joint's tail is the next joint, which may be any descendant. The last is only a tail. */
static void read_joints(reading *self) {
    plaza_json joints = plaza_json_required(&self->spring, "joints"), former = {0};
    uint32_t former_node = NONE;
    size_t count = plaza_json_length(&joints);
    was_sound(self);
    for (size_t i = 0; plaza_json_ok(&joints) && i < count; i++) {
        plaza_json joint = plaza_json_element(&joints, i);
        uint32_t node = required_node(self, &joint);
        if (!was_sound(self)) continue;
        plaza_vec3 tail;
        if (former_node != NONE && locate(self, former_node, node, &tail)) {
            plaza_rig_joint settings =
                read_settings(&former, "stiffness", plaza_json_vec3_at(&former, "gravityDir", vec3(0, -1, 0)), 0.5F);
            was_sound(self); /* A bad setting keeps its default. */
            add_joint(self, former_node, settings, tail);
        } else if (former_node != NONE) {
            plaza_json_fail(&former, "the next joint, nodes[%u], is not its descendant", node);
            was_sound(self);
        }
        former = joint;
        former_node = node;
    }
}

static void read_new(reading *self, const plaza_json *extension) {
    check_version(extension);
    if (!plaza_json_ok(extension)) {
        self->is_refused = true;
        return;
    }
    plaza_json colliders = plaza_json_optional(extension, "colliders"),
               springs = plaza_json_optional(extension, "springs");
    size_t count = plaza_json_length(&colliders);
    was_sound(self);
    uint32_t *added = plaza_json_scratch(&colliders, count, sizeof *added);
    for (size_t i = 0; added && i < count; i++) {
        plaza_json collider = plaza_json_element(&colliders, i);
        added[i] = read_collider(self, &collider);
    }
    for (size_t i = 0; added && plaza_json_ok(extension) && i < plaza_json_length(&springs); i++) {
        plaza_json spring = plaza_json_element(&springs, i);
        begin_spring(self, &spring);
        meet_groups(self, extension, added);
        read_joints(self);
        end_chain(self);
    }
    free(added);
}

static void read_human_bone(reading *self, uint32_t human, const plaza_json *bone) {
    uint32_t node = node_at(self, bone, "node");
    if (!was_sound(self) || node == NONE) return;
    self->human_bones[human] = self->first_bone + node;
    RIG_APPEND(self->rig, human_bones, (rig_human_bone){human, self->first_bone + node});
}

/* VRM 1.0 has the bones by name, and 0.x in a list. */
static void read_humanoid(reading *self, const plaza_json *extensions) {
    plaza_json vrm =
        plaza_json_optional(extensions, json_object_get(extensions->value, "VRMC_vrm") ? "VRMC_vrm" : "VRM");
    plaza_json humanoid = plaza_json_optional(&vrm, "humanoid"), bones = plaza_json_optional(&humanoid, "humanBones");
    for (uint32_t human = 0; human < PLAZA_HUMAN_BONES; human++) {
        self->human_bones[human] = NONE;
        if (json_is_array(bones.value)) continue;
        plaza_json bone = plaza_json_optional(&bones, plaza_human_bone_name(human));
        read_human_bone(self, human, &bone);
    }
    for (size_t i = 0; i < json_array_size(bones.value); i++) {
        plaza_json bone = plaza_json_element(&bones, i), name = plaza_json_optional(&bone, "bone");
        const char *text = plaza_json_string(&name, "");
        for (uint32_t human = 0; human < PLAZA_HUMAN_BONES; human++) {
            if (strcmp(text, plaza_human_bone_name(human)) == 0) read_human_bone(self, human, &bone);
        }
        was_sound(self);
    }
}

void plaza_read_vrm(plaza_rig *rig, plaza_gltf *gltf) {
    reading self = {rig, &gltf->nodes, .first_bone = rig->bones.count};
    size_t count = plaza_json_length(self.nodes);
    if (count > PLAZA_RIG_MAX_BONES) {
        plaza_json_fail(self.nodes, "too many nodes: the limit is %d", PLAZA_RIG_MAX_BONES);
    }
    self.taken = plaza_json_scratch(self.nodes, count, sizeof *self.taken);
    self.colliders = plaza_json_scratch(self.nodes, PLAZA_RIG_MAX_COLLIDERS, sizeof *self.colliders);
    if (self.taken && self.colliders) self.parents = plaza_gltf_parents(gltf);
    if (self.parents) read_nodes(&self);
    if (self.parents && plaza_gltf_ok(gltf)) {
        plaza_json extensions = plaza_json_optional(&gltf->root, "extensions"),
                   old = plaza_json_optional(&extensions, "VRM");
        plaza_json springs = plaza_json_optional(&extensions, "VRMC_springBone");
        read_humanoid(&self, &extensions);
        if (plaza_json_is_object(&springs)) {
            read_new(&self, &springs);
        } else if (plaza_json_is_object(&old)) {
            read_old(&self, &old);
        }
        was_sound(&self);
    }
    free(self.taken);
    free(self.colliders);
    free(self.parents);
}
