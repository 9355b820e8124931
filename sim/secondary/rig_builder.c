/* The rig builder: adds bones, meshes, colliders, strands and links to a rig. Each is checked here as far as it can be
 * by itself. */
#include <assert.h>

#include "sim/secondary/rig.h"

static_assert(sizeof(plaza_rig_vertex) == 48 && sizeof(plaza_volume) == 48 && sizeof(plaza_rig_collider) == 72 &&
                  sizeof(plaza_rig_strand) == 68 && sizeof(plaza_rig_joint) == 48 && sizeof(plaza_rig_tie) == 12 &&
                  sizeof(plaza_rig_link) == 16,
              "bindings depend on these layouts");

#define REFUSE(error, ...) PLAZA_FAIL(error, PLAZA_ERR_CONFIG, __VA_ARGS__)
#define LARGEST 1e6F
#define LIGHTEST 1e-6F
#define DEFAULT_DEPTH 0.05F

enum { MAX_MEETINGS = 1 << 20, MAX_LINKS = 1 << 16, MAX_FACE_TRIANGLES = 8192, LAST_PART = 31 };

static plaza_status check_index(uint32_t index, uint32_t count, const char *noun, plaza_error *error) {
    return index < count ? PLAZA_OK : REFUSE(error, "there is no %s %u: the rig has %u", noun, index, count);
}

static plaza_status check_bone_or_none(const plaza_rig *rig, uint32_t bone, plaza_error *error) {
    return bone == NONE ? PLAZA_OK : check_index(bone, rig->bones.count, "bone", error);
}

static plaza_status check_room(uint64_t wanted, uint32_t limit, const char *plural, plaza_error *error) {
    if (wanted <= limit) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "too many %s: the limit is %u", plural, limit);
}

/* ---- The body */

plaza_status plaza_rig_add_bone(plaza_rig *rig, const char *name, uint32_t parent, const plaza_bone_pose *rest,
                                plaza_error *error) {
    rig_mark mark;
    plaza_status status = plaza_rig_begin_adding(rig, &mark, error);
    if (status == PLAZA_OK) status = check_room(mark.bones + 1, PLAZA_RIG_MAX_BONES, "bones", error);
    if (status == PLAZA_OK && !pose_is_sound(rest)) {
        status = REFUSE(error, "its pose is not finite, or the size of its scale is not from 1e-6 to 1e6");
    }
    if (status == PLAZA_OK) {
        rig_bone bone = {plaza_rig_add_name(rig, name), parent, .rest = *rest};
        bone.rest.rotation = quat_unit(rest->rotation);
        RIG_APPEND(rig, bones, bone);
    }
    return plaza_rig_prefix_error(PLAZA_RIG_BONES, mark.bones, name, plaza_rig_end_adding(rig, &mark, status, error),
                                  error);
}

static plaza_status add_vertex(plaza_rig *rig, plaza_rig_vertex vertex, uint32_t number, plaza_error *error) {
    if (!(vec3_length(vertex.position) <= LARGEST)) return REFUSE(error, "vertex %u is not finite", number);
    if (!(vertex.max_distance >= 0)) return REFUSE(error, "vertex %u: max_distance must be 0 or more", number);
    float sum = 0;
    for (int i = 0; i < 4; i++) {
        if (!(vertex.weights[i] >= 0 && vertex.weights[i] <= LARGEST)) {
            return REFUSE(error, "vertex %u has a weight of %g", number, vertex.weights[i]);
        }
        if (vertex.weights[i] == 0) vertex.bones[i] = NONE;
        if (vertex.bones[i] != NONE && vertex.bones[i] >= rig->bones.count) {
            return REFUSE(error, "vertex %u: there is no bone %u", number, vertex.bones[i]);
        }
        sum += vertex.weights[i];
    }
    if (sum < LIGHTEST) return REFUSE(error, "vertex %u has no weights", number);
    for (int i = 0; i < 4; i++) vertex.weights[i] /= sum;
    vertex.max_distance = fminf(vertex.max_distance, LARGEST);
    RIG_APPEND(rig, vertices, vertex);
    return PLAZA_OK;
}

static plaza_status add_triangle(plaza_rig *rig, const uint32_t *indices, rig_span vertices, uint32_t number,
                                 plaza_error *error) {
    rig_triangle triangle = {.neighbours = {NONE, NONE, NONE}};
    for (int i = 0; i < 3; i++) {
        if (indices[i] >= vertices.count) {
            return REFUSE(error, "triangle %u: there is no vertex %u: it has %u", number, indices[i], vertices.count);
        }
        triangle.corners[i] = vertices.first + indices[i];
    }
    RIG_APPEND(rig, triangles, triangle);
    return PLAZA_OK;
}

plaza_status plaza_rig_add_mesh(plaza_rig *rig, const char *name, const plaza_rig_vertex *vertices,
                                uint32_t vertex_count, const uint32_t *indices, uint32_t triangle_count,
                                plaza_error *error) {
    rig_mark mark;
    plaza_status status = plaza_rig_begin_adding(rig, &mark, error);
    rig_mesh mesh = {.vertices = {mark.vertices, vertex_count}, .triangles = {mark.triangles, triangle_count}};
    if (status == PLAZA_OK && triangle_count == 0) status = REFUSE(error, "it has no triangles");
    if (status == PLAZA_OK) {
        status = check_room((uint64_t)mark.vertices + vertex_count, PLAZA_RIG_MAX_VERTICES, "vertices", error);
    }
    if (status == PLAZA_OK) {
        status = check_room((uint64_t)mark.triangles + triangle_count, PLAZA_RIG_MAX_TRIANGLES, "triangles", error);
    }
    for (uint32_t i = 0; status == PLAZA_OK && i < vertex_count; i++) status = add_vertex(rig, vertices[i], i, error);
    for (uint32_t i = 0; status == PLAZA_OK && i < triangle_count; i++) {
        status = add_triangle(rig, indices + 3 * i, mesh.vertices, i, error);
    }
    if (status == PLAZA_OK) {
        mesh.name = plaza_rig_add_name(rig, name);
        RIG_APPEND(rig, meshes, mesh);
    }
    return plaza_rig_prefix_error(PLAZA_RIG_MESHES, mark.meshes, name, plaza_rig_end_adding(rig, &mark, status, error),
                                  error);
}

plaza_status plaza_rig_attach(plaza_rig *rig, uint32_t bone, uint32_t mesh, plaza_error *error) {
    rig_mark mark;
    plaza_status status = plaza_rig_begin_adding(rig, &mark, error);
    if (status == PLAZA_OK) status = check_index(bone, mark.bones, "bone", error);
    if (status == PLAZA_OK) status = check_index(mesh, mark.meshes, "mesh", error);
    if (status == PLAZA_OK) RIG_APPEND(rig, attachments, (rig_attachment){.bone = bone, .mesh = mesh});
    return plaza_rig_end_adding(rig, &mark, status, error);
}

/* Colliders may share a mesh, and finishing takes time for each. A face takes by far the most. */
static plaza_status check_surface_room(const plaza_rig *rig, const plaza_rig_collider *added, plaza_error *error) {
    uint64_t triangles = rig->meshes.at[added->mesh].triangles.count;
    for (uint32_t i = 0; i < rig->colliders.count; i++) {
        const plaza_rig_collider *other = &rig->colliders.at[i].is;
        if (other->kind == added->kind) triangles += rig->meshes.at[other->mesh].triangles.count;
    }
    return added->kind == PLAZA_RIG_FACE
               ? check_room(triangles, MAX_FACE_TRIANGLES, "triangles in faces", error)
               : check_room(triangles, PLAZA_RIG_MAX_TRIANGLES, "triangles in colliders", error);
}

static plaza_status prepare_collider(const plaza_rig *rig, plaza_rig_collider *collider, plaza_error *error) {
    const plaza_allowed ranges[] = {{"kind", (float)collider->kind, 0, PLAZA_RIG_FACE},
                                    {"part", (float)collider->part, 0, LAST_PART},
                                    {"depth", collider->depth, 0, LARGEST}};
    plaza_status status = plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_CONFIG, error);
    if (status == PLAZA_OK) status = check_bone_or_none(rig, collider->bone, error);
    if (status != PLAZA_OK) return status;
    if (plaza_volume_prepare(&collider->volume, error) != PLAZA_OK) {
        if (error) error->status = PLAZA_ERR_CONFIG;
        return PLAZA_ERR_CONFIG;
    }
    if (collider->depth == 0) collider->depth = DEFAULT_DEPTH;
    if (collider->kind != PLAZA_RIG_VOLUME) collider->volume.shape = PLAZA_VOLUME_NONE;
    if (collider->shared && !aabb_is_finite(plaza_volume_bounds(&collider->volume))) {
        return REFUSE(error, "only a sphere, a capsule or a box can be shared");
    }
    if (collider->kind != PLAZA_RIG_VOLUME) {
        status = check_index(collider->mesh, rig->meshes.count, "mesh", error);
        return status == PLAZA_OK ? check_surface_room(rig, collider, error) : status;
    }
    return collider->volume.shape == PLAZA_VOLUME_NONE ? REFUSE(error, "its volume has no shape") : PLAZA_OK;
}

plaza_status plaza_rig_add_collider(plaza_rig *rig, const char *name, const plaza_rig_collider *collider, uint32_t size,
                                    plaza_error *error) {
    rig_mark mark;
    rig_collider added = {0};
    plaza_copy_struct(&added.is, sizeof added.is, collider, size);
    plaza_status status = plaza_rig_begin_adding(rig, &mark, error);
    if (status == PLAZA_OK) status = check_room(mark.colliders + 1, PLAZA_RIG_MAX_COLLIDERS, "colliders", error);
    if (status == PLAZA_OK) status = prepare_collider(rig, &added.is, error);
    if (status == PLAZA_OK) {
        added.name = plaza_rig_add_name(rig, name);
        RIG_APPEND(rig, colliders, added);
    }
    status = plaza_rig_end_adding(rig, &mark, status, error);
    return plaza_rig_prefix_error(PLAZA_RIG_COLLIDERS, mark.colliders, name, status, error);
}

/* ---- Strands */

static plaza_status check_strand(const plaza_rig *rig, const rig_strand *strand, plaza_error *error) {
    const plaza_rig_strand *is = &strand->is;
    const plaza_allowed ranges[] = {{"part", (float)is->part, 0, LAST_PART},
                                    {"layer", (float)is->layer, 0, LAST_PART},
                                    {"air_drag", is->air_drag, 0, LARGEST},
                                    {"solver", (float)is->solver, 0, PLAZA_SOLVER_RODS},
                                    {"the length of tip", vec3_length(is->tip), 0, LARGEST},
                                    {"the length of side", vec3_length(is->side), 0, LARGEST},
                                    {"damping", is->damping, 0, 10},
                                    {"density", is->density, strand->kind == STRAND_SHEET ? LIGHTEST : 0, LARGEST},
                                    {"radius", is->radius, 0, LARGEST},
                                    {"self_distance", is->self_distance, 0, LARGEST},
                                    {"viscosity", is->viscosity, 0, LARGEST},
                                    {"bend_stiffness", is->bend_stiffness, 0, INFINITY}};
    plaza_status status = plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_CONFIG, error);
    if (status == PLAZA_OK && is->center && strand->kind != STRAND_SPRING) {
        return REFUSE(error, "only springs have a center");
    }
    return status == PLAZA_OK ? check_bone_or_none(rig, is->center - 1, error) : status;
}

static plaza_status add_joint(plaza_rig *rig, rig_joint joint, bool of_rod, plaza_error *error) {
    const plaza_rig_joint *is = &joint.is;
    const plaza_allowed ranges[] = {{"radius", is->radius, 0, LARGEST},
                                    {"spring_stiffness", is->spring_stiffness, 0, LARGEST},
                                    {"spring_drag", is->spring_drag, 0, 1},
                                    {"the length of spring_gravity", vec3_length(is->spring_gravity), 0, LARGEST},
                                    {"rod_stiffness.x", is->rod_stiffness.x, 0, LARGEST},
                                    {"rod_stiffness.y", is->rod_stiffness.y, 0, LARGEST},
                                    {"rod_stiffness.z", is->rod_stiffness.z, 0, LARGEST},
                                    {"density", is->density, of_rod ? LIGHTEST : 0, LARGEST},
                                    {"load", is->load, 0, LARGEST}};
    plaza_status status = check_index(is->bone, rig->bones.count, "bone", error);
    if (status != PLAZA_OK) return status;
    status = plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_CONFIG, error);
    if (status == PLAZA_OK) RIG_APPEND(rig, joints, joint);
    return plaza_rig_prefix_error(PLAZA_RIG_BONES, is->bone, plaza_rig_name(rig, PLAZA_RIG_BONES, is->bone), status,
                                  error);
}

static plaza_status end_strand(plaza_rig *rig, const rig_mark *mark, const char *name, rig_strand strand,
                               plaza_status status, plaza_error *error) {
    if (status == PLAZA_OK) {
        strand.name = plaza_rig_add_name(rig, name);
        RIG_APPEND(rig, strands, strand);
    }
    status = plaza_rig_end_adding(rig, mark, status, error);
    return plaza_rig_prefix_error(PLAZA_RIG_STRANDS, mark->strands, name, status, error);
}

plaza_status plaza_rig_add_chain(plaza_rig *rig, const char *name, const plaza_rig_strand *strand, uint32_t size,
                                 const plaza_rig_joint *joints, uint32_t joint_count, uint32_t joint_size,
                                 plaza_error *error) {
    rig_mark mark;
    plaza_status status = plaza_rig_begin_adding(rig, &mark, error);
    rig_strand added = {.point_count = joint_count + 1, .first = mark.joints};
    plaza_copy_struct(&added.is, sizeof added.is, strand, size);
    added.kind = added.is.solver == PLAZA_SOLVER_RODS ? STRAND_ROD : STRAND_SPRING;
    if (status == PLAZA_OK && joint_count == 0) status = REFUSE(error, "it has no joints");
    if (status == PLAZA_OK) status = check_room(joint_count, PLAZA_RIG_MAX_CHAIN, "joints in one chain", error);
    if (status == PLAZA_OK) status = check_room(mark.joints + joint_count, PLAZA_RIG_MAX_JOINTS, "joints", error);
    if (status == PLAZA_OK) status = check_strand(rig, &added, error);
    for (size_t i = 0; status == PLAZA_OK && i < joint_count; i++) {
        rig_joint joint = {.strand = mark.strands};
        plaza_copy_struct(&joint.is, sizeof joint.is, (const char *)joints + i * joint_size, joint_size);
        status = add_joint(rig, joint, added.kind == STRAND_ROD, error);
    }
    return end_strand(rig, &mark, name, added, status, error);
}

static plaza_status read_tie(plaza_rig_tie *tie, const plaza_rig_tie *given, uint32_t size, plaza_error *error) {
    plaza_copy_struct(tie, sizeof *tie, given, size);
    const plaza_allowed ranges[] = {{"stretch_stiffness", tie->stretch_stiffness, 0, INFINITY},
                                    {"squeeze_stiffness", tie->squeeze_stiffness, 0, INFINITY},
                                    {"strength", tie->strength, 0, INFINITY}};
    return plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_CONFIG, error);
}

plaza_status plaza_rig_add_sheet(plaza_rig *rig, const char *name, const plaza_rig_strand *strand, uint32_t size,
                                 uint32_t mesh, const plaza_rig_tie *tie, uint32_t tie_size, plaza_error *error) {
    rig_mark mark;
    rig_strand added = {.kind = STRAND_SHEET, .mesh = mesh};
    plaza_copy_struct(&added.is, sizeof added.is, strand, size);
    plaza_status status = plaza_rig_begin_adding(rig, &mark, error);
    if (status == PLAZA_OK) status = check_index(mesh, mark.meshes, "mesh", error);
    if (status == PLAZA_OK) status = check_strand(rig, &added, error);
    if (status == PLAZA_OK) status = read_tie(&added.tie, tie, tie_size, error);
    if (status == PLAZA_OK) {
        added.first = rig->meshes.at[mesh].vertices.first;
        added.point_count = rig->meshes.at[mesh].vertices.count;
        uint64_t vertices = added.point_count, triangles = rig->meshes.at[mesh].triangles.count;
        for (const rig_strand *other = rig->strands.at; mark.strands && other < rig->strands.at + mark.strands;
             other++) {
            if (other->kind != STRAND_SHEET) continue;
            vertices += other->point_count;
            triangles += rig->meshes.at[other->mesh].triangles.count;
        }
        status = check_room(vertices, PLAZA_RIG_MAX_SHEET, "vertices in sheets", error);
        if (status == PLAZA_OK) status = check_room(triangles, 4 * PLAZA_RIG_MAX_SHEET, "triangles in sheets", error);
    }
    return end_strand(rig, &mark, name, added, status, error);
}

plaza_status plaza_rig_collide(plaza_rig *rig, uint32_t strand, const uint32_t *colliders, uint32_t count,
                               plaza_error *error) {
    rig_mark mark;
    plaza_status status = plaza_rig_begin_adding(rig, &mark, error);
    if (status == PLAZA_OK) status = check_index(strand, mark.strands, "strand", error);
    if (status == PLAZA_OK) {
        status = check_room((uint64_t)mark.meetings + count, MAX_MEETINGS, "pairs of strand and collider", error);
    }
    for (uint32_t i = 0; status == PLAZA_OK && i < count; i++) {
        status = check_index(colliders[i], mark.colliders, "collider", error);
        RIG_APPEND(rig, meetings, (rig_meeting){strand, colliders[i], mark.meetings + i});
    }
    return plaza_rig_end_adding(rig, &mark, status, error);
}

/* ---- Links */

static plaza_status add_link(plaza_rig *rig, plaza_rig_link ends, plaza_rig_tie tie, plaza_error *error) {
    for (int end = 0; end < 2; end++) {
        uint32_t index = ends.strands[end];
        plaza_status status = check_index(index, rig->strands.count, "strand", error);
        if (status != PLAZA_OK) return status;
        const rig_strand *strand = &rig->strands.at[index];
        if (strand->kind == STRAND_SPRING) {
            return RIG_FAIL(rig, PLAZA_RIG_STRANDS, index, error, "springs cannot be linked");
        }
        if (ends.points[end] >= strand->point_count) {
            return RIG_FAIL(rig, PLAZA_RIG_STRANDS, index, error, "there is no point %u: it has %u", ends.points[end],
                            strand->point_count);
        }
    }
    if (ends.strands[0] == ends.strands[1] && ends.points[0] == ends.points[1]) {
        return RIG_FAIL(rig, PLAZA_RIG_STRANDS, ends.strands[0], error, "point %u is linked to itself", ends.points[0]);
    }
    RIG_APPEND(rig, links, (rig_link){.ends = ends, .tie = tie, .is_edge = true});
    return check_room(rig->links.count, MAX_LINKS, "links", error);
}

plaza_status plaza_rig_add_link(plaza_rig *rig, const plaza_rig_link *link, const plaza_rig_tie *tie, uint32_t tie_size,
                                plaza_error *error) {
    rig_mark mark;
    plaza_rig_tie whole;
    plaza_status status = plaza_rig_begin_adding(rig, &mark, error);
    if (status == PLAZA_OK) status = read_tie(&whole, tie, tie_size, error);
    if (status == PLAZA_OK) status = add_link(rig, *link, whole, error);
    return plaza_rig_end_adding(rig, &mark, status, error);
}

plaza_status plaza_rig_weave(plaza_rig *rig, const uint32_t *strands, uint32_t count, int32_t closed,
                             const plaza_rig_tie *tie, uint32_t tie_size, plaza_error *error) {
    rig_mark mark;
    plaza_rig_tie whole;
    uint32_t least = closed ? 3 : 2, length = count + (closed != 0);
    plaza_status status = plaza_rig_begin_adding(rig, &mark, error);
    if (status == PLAZA_OK) status = read_tie(&whole, tie, tie_size, error);
    if (status == PLAZA_OK && count < least) {
        status = REFUSE(error, "this weave needs %u rods, but has %u", least, count);
    }
    for (uint32_t i = 0; status == PLAZA_OK && i < count; i++) {
        status = check_index(strands[i], mark.strands, "strand", error);
        if (status == PLAZA_OK && rig->strands.at[strands[i]].kind != STRAND_ROD) {
            status = RIG_FAIL(rig, PLAZA_RIG_STRANDS, strands[i], error, "only rods can be woven");
        }
    }
    for (uint32_t i = 0; status == PLAZA_OK && i < length; i++) {
        uint32_t left = strands[i % count], right = strands[(i + 1) % count];
        uint32_t points = PLAZA_MIN(rig->strands.at[left].point_count, rig->strands.at[right].point_count);
        RIG_APPEND(rig, woven, left);
        for (uint32_t point = 1; status == PLAZA_OK && i + 1 < length && point < points; point++) {
            status = add_link(rig, (plaza_rig_link){{left, right}, {point, point}}, whole, error);
        }
    }
    if (status == PLAZA_OK) RIG_APPEND(rig, weaves, (rig_weave){{mark.woven, length}});
    return plaza_rig_end_adding(rig, &mark, status, error);
}
