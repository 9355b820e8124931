/* The strands of a JSON rig, and what ties them together. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/rig_file/readers.h"

#define STRAND_KEYS "name", "part", "layer", "collides", "radius", "density", "air_drag"
#define TIE_KEYS "stretch_stiffness", "squeeze_stiffness", "strength"

enum { MAX_COPIES = 256 };

typedef char full_name[PLAZA_RIG_NAME_MAX + 32];

static plaza_rig_tie read_tie(const plaza_json *node, float squeeze) {
    return (plaza_rig_tie){plaza_json_float_at(node, "stretch_stiffness", 0, 1e12, INFINITY),
                           plaza_json_float_at(node, "squeeze_stiffness", 0, 1e12, squeeze),
                           plaza_json_float_at(node, "strength", 0, 1e12, 0)};
}

static plaza_rig_strand read_strand(const plaza_json *node) {
    return (plaza_rig_strand){plaza_json_part_at(node, "part"), plaza_json_part_at(node, "layer"),
                              .air_drag = plaza_json_float_at(node, "air_drag", 0, RIG_LARGEST, 1)};
}

/* For the strand that has just been added. Without a list, the strand collides with every collider so far. */
static void read_meetings(plaza_rig *rig, const plaza_json *node) {
    plaza_json list = plaza_json_optional(node, "collides");
    size_t count = list.value ? plaza_json_length(&list) : rig->colliders.count;
    for (uint32_t i = 0; plaza_json_ok(node) && i < count; i++) {
        plaza_json name = plaza_json_element(&list, i);
        uint32_t collider = list.value ? plaza_json_named(rig, &name, PLAZA_RIG_COLLIDERS) : i;
        plaza_error cause;
        plaza_json_pass_on(node, plaza_rig_collide(rig, rig->strands.count - 1, &collider, 1, &cause), &cause);
    }
}

/* ---- Chains */

typedef struct chain {
    plaza_rig_strand strand;
    plaza_rig_joint joints[PLAZA_RIG_MAX_CHAIN];
    uint32_t count;
} chain;

static plaza_vec3 read_stiffness(const plaza_json *node) {
    plaza_json stiffness = plaza_json_optional(node, "stiffness");
    if (json_is_array(stiffness.value)) return plaza_json_vec3(&stiffness, 0, RIG_LARGEST, vec3(0, 0, 0));
    return vec3_splat((float)plaza_json_number(&stiffness, 0, RIG_LARGEST, 1e-3));
}

static void read_joints(const plaza_json *node, chain *self) {
    plaza_json spring = plaza_json_optional(node, "spring");
    PLAZA_JSON_KEYS(&spring, "stiffness", "drag", "gravity");
    plaza_rig_joint joint = {
        .radius = plaza_json_float_at(node, "radius", 0, RIG_LARGEST, 0.01F),
        .spring_stiffness = plaza_json_float_at(&spring, "stiffness", 0, RIG_LARGEST, 1),
        .spring_drag = plaza_json_float_at(&spring, "drag", 0, 1, 0.15F),
        .spring_gravity = {0, -plaza_json_float_at(&spring, "gravity", -RIG_LARGEST, RIG_LARGEST, 0.3F), 0},
        .rod_stiffness = read_stiffness(node),
        .density = plaza_json_float_at(node, "density", 1e-6, RIG_LARGEST, 0.1F)};
    float tip_radius = plaza_json_float_at(node, "tip_radius", 0, RIG_LARGEST, joint.radius);
    for (uint32_t i = 0; i < self->count; i++) {
        self->joints[i] = joint;
        if (i > 0) self->joints[i].radius += (tip_radius - joint.radius) * (float)i / (float)(self->count - 1);
        if (i + 1 == self->count) self->joints[i].load = plaza_json_float_at(node, "tip_load", 0, RIG_LARGEST, 0);
    }
}

static void add_chain(plaza_rig *rig, const plaza_json *node, const char *name, const chain *self) {
    plaza_error cause;
    plaza_json_pass_on(node,
                       plaza_rig_add_chain(rig, name, &self->strand, sizeof self->strand, self->joints, self->count,
                                           sizeof *self->joints, &cause),
                       &cause);
    read_meetings(rig, node);
}

/* A chain of existing bones. Without a tip, the last bone is only a tail. */
static void read_chain_of_bones(plaza_rig *rig, const plaza_json *node, const char *name, const plaza_json *bones,
                                chain *self) {
    bool has_tip = plaza_json_optional(node, "tip").value;
    self->strand.tip = plaza_json_vec3_at(node, "tip", vec3(0, 0, 0));
    for (uint32_t i = 0; i < self->count + !has_tip; i++) {
        plaza_json reference = plaza_json_element(bones, i);
        uint32_t bone = plaza_json_named(rig, &reference, PLAZA_RIG_BONES);
        if (bone == NONE) return;
        if (i > 0 && rig->bones.at[bone].parent != self->joints[i - 1].bone) {
            plaza_json_fail(&reference, "it is not a child of the bone before it");
        }
        if (i < self->count) {
            self->joints[i].bone = bone;
        } else {
            self->strand.tip = rig->bones.at[bone].rest.position;
        }
    }
    add_chain(rig, node, name, self);
}

/* A chain of new bones, turned about the parent's Y axis. */
static void read_chain_of_points(plaza_rig *rig, const plaza_json *node, const char *name, plaza_quat turn,
                                 chain *self) {
    plaza_json points = plaza_json_optional(node, "points"), parent = plaza_json_optional(node, "parent");
    uint32_t above = plaza_json_named(rig, &parent, PLAZA_RIG_BONES);
    plaza_vec3 last = {0};
    for (uint32_t i = 0; plaza_json_ok(node) && i <= self->count; i++) {
        plaza_json element = plaza_json_element(&points, i);
        plaza_vec3 point = quat_rotate(turn, plaza_json_vec3(&element, -RIG_LARGEST, RIG_LARGEST, last));
        self->strand.tip = vec3_sub(point, last);
        last = point;
        if (i == self->count) break;
        full_name bone;
        snprintf(bone, sizeof bone, "%.*s.%u", PLAZA_RIG_NAME_MAX, name, i);
        plaza_error cause;
        plaza_json_pass_on(
            node, plaza_rig_add_bone(rig, bone, above, &(plaza_bone_pose){self->strand.tip, .scale = 1}, &cause),
            &cause);
        self->joints[i].bone = above = rig->bones.count - 1;
    }
    add_chain(rig, node, name, self);
}

static void read_copies(plaza_rig *rig, const plaza_json *node, const char *name, chain *self) {
    plaza_json copies = plaza_json_optional(node, "copies");
    uint32_t count = plaza_json_count(&copies, 1, MAX_COPIES, 1);
    const plaza_vec3 side = self->strand.side;
    for (uint32_t i = 0; plaza_json_ok(node) && i < count; i++) {
        plaza_quat turn = quat_about(vec3(0, 1, 0), 2 * PLAZA_PI * (float)i / (float)count);
        full_name numbered;
        snprintf(numbered, sizeof numbered, copies.value ? "%s.%u" : "%s", name, i);
        if (plaza_rig_find(rig, PLAZA_RIG_STRANDS, numbered) != NONE) {
            plaza_json_fail(node, "there is a chain \"%s\" already", numbered);
        }
        self->strand.side = quat_rotate(turn, side);
        read_chain_of_points(rig, node, numbered, turn, self);
    }
}

#define CHAIN_KEYS(node, ...)                                                                                          \
    PLAZA_JSON_KEYS(node, STRAND_KEYS, "solver", "tip_radius", "tip_load", "stiffness", "side", "damping", "spring",   \
                    "center", __VA_ARGS__)

void plaza_read_chain_json(plaza_rig *rig, const plaza_json *node) {
    plaza_json bones = plaza_json_optional(node, "bones"), points = plaza_json_optional(node, "points");
    plaza_json solver = plaza_json_optional(node, "solver"), center = plaza_json_optional(node, "center");
    if (bones.value) {
        CHAIN_KEYS(node, "bones", "tip");
    } else {
        CHAIN_KEYS(node, "parent", "points", "copies", "bones");
        if (!points.value) plaza_json_fail(node, "must have either \"bones\" or \"points\"");
    }
    const char *name = plaza_json_new_name(rig, node, PLAZA_RIG_STRANDS), *kind = plaza_json_string(&solver, "rod");
    if (strcmp(kind, "rod") != 0 && strcmp(kind, "spring") != 0) {
        plaza_json_fail(&solver, "must be rod or spring, not \"%s\"", kind);
    }
    const plaza_json *list = bones.value ? &bones : &points;
    size_t point_count = plaza_json_length(list) + (plaza_json_optional(node, "tip").value != NULL);
    if (point_count < 2 || point_count > PLAZA_RIG_MAX_CHAIN + 1) {
        plaza_json_fail(list, "a chain has 1 to %d joints and a tail, but this has %zu points", PLAZA_RIG_MAX_CHAIN,
                        point_count);
    }
    if (!plaza_json_ok(node)) return;
    chain self = {read_strand(node), .count = (uint32_t)point_count - 1};
    self.strand.solver = strcmp(kind, "rod") == 0 ? PLAZA_SOLVER_RODS : PLAZA_SOLVER_SPRINGS;
    self.strand.side = plaza_json_vec3_at(node, "side", vec3(1, 0, 0));
    self.strand.damping = plaza_json_float_at(node, "damping", 0, 10, 0.02F);
    self.strand.center = plaza_json_named(rig, &center, PLAZA_RIG_BONES) + 1;
    read_joints(node, &self);
    if (bones.value) {
        read_chain_of_bones(rig, node, name, &bones, &self);
    } else {
        read_copies(rig, node, name, &self);
    }
}

/* ---- Sheets, weaves and links */

void plaza_read_sheet_json(plaza_rig *rig, const plaza_json *node) {
    PLAZA_JSON_KEYS(node, STRAND_KEYS, TIE_KEYS, "mesh", "bend_stiffness", "viscosity", "self_distance");
    const char *name = plaza_json_new_name(rig, node, PLAZA_RIG_STRANDS);
    plaza_json reference = plaza_json_required(node, "mesh");
    uint32_t mesh = plaza_json_named(rig, &reference, PLAZA_RIG_MESHES);
    plaza_rig_strand strand = read_strand(node);
    strand.density = plaza_json_float_at(node, "density", 1e-6, RIG_LARGEST, 0.2F);
    strand.radius = plaza_json_float_at(node, "radius", 0, RIG_LARGEST, 0.01F);
    strand.self_distance = plaza_json_float_at(node, "self_distance", 0, RIG_LARGEST, 0);
    strand.bend_stiffness = plaza_json_float_at(node, "bend_stiffness", 0, 1e12, 0.5F);
    strand.viscosity = plaza_json_float_at(node, "viscosity", 0, RIG_LARGEST, 10);
    const plaza_rig_tie tie = read_tie(node, INFINITY);
    plaza_error cause;
    plaza_json_pass_on(node, plaza_rig_add_sheet(rig, name, &strand, sizeof strand, mesh, &tie, sizeof tie, &cause),
                       &cause);
    read_meetings(rig, node);
}

/* A name stands for one chain, or for all the copies of one. Returns the new count. */
static uint32_t gather_chains(const plaza_rig *rig, const plaza_json *name, uint32_t *strands, uint32_t count) {
    const uint32_t before = count;
    for (uint32_t copy = 0; count < rig->strands.count; copy++) {
        full_name numbered;
        snprintf(numbered, sizeof numbered, "%.*s.%u", PLAZA_RIG_NAME_MAX, plaza_json_string(name, ""), copy);
        uint32_t strand = plaza_rig_find(rig, PLAZA_RIG_STRANDS, numbered);
        if (strand == NONE) break;
        strands[count++] = strand;
    }
    if (count == before) strands[count++] = plaza_json_named(rig, name, PLAZA_RIG_STRANDS);
    return count;
}

void plaza_read_weave_json(plaza_rig *rig, const plaza_json *node) {
    PLAZA_JSON_KEYS(node, "chains", "closed", TIE_KEYS);
    plaza_json names = plaza_json_required(node, "chains"), closed = plaza_json_optional(node, "closed");
    uint32_t *strands = plaza_json_scratch(node, rig->strands.count + plaza_json_length(&names), sizeof *strands),
             count = 0;
    if (!strands) return;
    for (size_t i = 0; i < plaza_json_length(&names); i++) {
        plaza_json name = plaza_json_element(&names, i);
        count = gather_chains(rig, &name, strands, count);
    }
    const plaza_rig_tie tie = read_tie(node, 0);
    plaza_error cause;
    plaza_json_pass_on(
        node, plaza_rig_weave(rig, strands, count, plaza_json_bool(&closed, false), &tie, sizeof tie, &cause), &cause);
    free(strands);
}

void plaza_read_link_json(plaza_rig *rig, const plaza_json *node) {
    PLAZA_JSON_KEYS(node, "from", "to", TIE_KEYS);
    plaza_rig_link link;
    for (int i = 0; i < 2; i++) {
        plaza_json end = plaza_json_required(node, i ? "to" : "from");
        plaza_json name = plaza_json_element(&end, 0), point = plaza_json_element(&end, 1);
        if (plaza_json_length(&end) != 2) {
            plaza_json_fail(&end, "must be the name of a chain or a sheet, and the number of a point");
        }
        link.strands[i] = plaza_json_named(rig, &name, PLAZA_RIG_STRANDS);
        link.points[i] = plaza_json_count(&point, 0, UINT32_MAX, 0);
    }
    const plaza_rig_tie tie = read_tie(node, INFINITY);
    plaza_error cause;
    plaza_json_pass_on(node, plaza_rig_add_link(rig, &link, &tie, sizeof tie, &cause), &cause);
}
