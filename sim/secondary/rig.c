#include "sim/secondary/rig.h"

#include <stdio.h>
#include <string.h>

#include "sim/base/bit_ops.h"
#include "sim/base/text.h"

/* Costs relative to a step of one spring joint, as plaza-bench measures them. */
enum { ROD_WORK = 3, SHEET_WORK = 3, LINK_WORK = 1, EDGE_ROW_WORK = 12, PROBE_WORK = 3 };
enum { USUAL_COLLIDERS = 8, COLLIDERS_PER_WORK = 16 }; /* The *_WORK costs include USUAL_COLLIDERS colliders. */

plaza_status plaza_rig_create(const plaza_allocator *allocator, plaza_rig **out, plaza_error *error) {
    *out = plaza_alloc(allocator, 1, sizeof **out);
    if (!*out) return PLAZA_OUT_OF_MEMORY(error);
    (*out)->allocator = plaza_allocator_copy(allocator);
    (*out)->references = 1;
    return PLAZA_OK;
}

void plaza_rig_release(plaza_rig *rig) {
    if (!rig || --rig->references) return;
#define RELEASE(type, name) plaza_free(&rig->allocator, rig->name.at);
    RIG_BUILDER_LISTS(RELEASE)
    RIG_PLAN_LISTS(RELEASE)
#undef RELEASE
    plaza_free(&rig->allocator, rig);
}

/* ---- Adding */

void *plaza_rig_make_room(plaza_rig *rig, void *array, uint32_t count, uint32_t *capacity, size_t size) {
    void *larger = rig->out_of_memory ? NULL : plaza_reserve(&rig->allocator, array, capacity, (size_t)count + 1, size);
    rig->out_of_memory = !larger;
    return larger ? larger : array;
}

plaza_status plaza_rig_begin_adding(const plaza_rig *rig, rig_mark *mark, plaza_error *error) {
#define NOTE(type, name) mark->name = rig->name.count;
    RIG_BUILDER_LISTS(NOTE)
#undef NOTE
    return rig->stage == RIG_OPEN ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_STATE, "the rig is finished already");
}

plaza_status plaza_rig_end_adding(plaza_rig *rig, const rig_mark *mark, plaza_status status, plaza_error *error) {
    if (rig->out_of_memory) status = PLAZA_OUT_OF_MEMORY(error);
    if (status == PLAZA_OK) return status;
    rig->out_of_memory = false;
#define RESTORE(type, name) rig->name.count = mark->name;
    RIG_BUILDER_LISTS(RESTORE)
#undef RESTORE
    return status;
}

uint32_t plaza_rig_add_name(plaza_rig *rig, const char *name) {
    char cut[PLAZA_RIG_NAME_MAX + 1];
    plaza_text_copy(cut, sizeof cut, name ? name : "");
    uint32_t offset = rig->names.count;
    for (size_t i = 0; i <= strlen(cut); i++) RIG_APPEND(rig, names, cut[i]);
    return offset;
}

plaza_status plaza_rig_prefix_error(uint32_t list, uint32_t index, const char *name, plaza_status status,
                                    plaza_error *error) {
    static const char *const nouns[] = {"bone", "mesh", "collider", "strand"};
    if (status == PLAZA_OK) return status;
    char place[PLAZA_RIG_NAME_MAX + 32];
    if (name && *name) {
        snprintf(place, sizeof place, "%s %u \"%.*s\"", nouns[list], index, PLAZA_RIG_NAME_MAX, name);
    } else {
        snprintf(place, sizeof place, "%s %u", nouns[list], index);
    }
    plaza_text_clean(place);
    plaza_error_prefix(error, place);
    return status;
}

/* ---- Finishing */

static void weigh_work(plaza_rig *rig) {
    uint32_t most_colliders = USUAL_COLLIDERS;
    for (uint32_t i = 0; i < rig->meshes.count; i++) {
        const rig_mesh *mesh = &rig->meshes.at[i];
        if (mesh->simulated) rig->frame_work += mesh->vertices.count + mesh->triangles.count;
    }
    for (uint32_t i = 0; i < rig->strands.count; i++) {
        const rig_strand *strand = &rig->strands.at[i];
        uint32_t moving = strand->point_count - (strand->kind != STRAND_SHEET);
        uint32_t collider_work =
            (PLAZA_MAX(strand->meetings.count, USUAL_COLLIDERS) - USUAL_COLLIDERS) * moving / COLLIDERS_PER_WORK;
        if (strand->kind != STRAND_SHEET) rig->fallback_work += moving + collider_work;
        if (strand->kind == STRAND_SPRING) rig->spring_work += moving + collider_work;
        if (strand->kind == STRAND_ROD) rig->substep_work += ROD_WORK * moving + collider_work;
        if (strand->kind == STRAND_SHEET) rig->substep_work += SHEET_WORK * moving + collider_work;
        most_colliders = PLAZA_MAX(most_colliders, strand->meetings.count);
    }
    rig->substep_work += LINK_WORK * rig->links.count +
                         EDGE_ROW_WORK * rig->edge_rows.count * most_colliders / USUAL_COLLIDERS +
                         PROBE_WORK * rig->probes.count;
}

static uint64_t fingerprint(const plaza_rig *rig) {
    uint64_t parts[] = {plaza_hash(rig->rows.at, rig->rows.count * sizeof *rig->rows.at),
                        plaza_hash(rig->particles.at, rig->particles.count * sizeof *rig->particles.at),
#define LENGTH(type, name) rig->name.count,
                        RIG_BUILDER_LISTS(LENGTH) RIG_PLAN_LISTS(LENGTH)
#undef LENGTH
    };
    uint64_t mixed = 0;
    for (size_t i = 0; i < PLAZA_COUNT(parts); i++) mixed = mixed * 1000003 + parts[i];
    return mixed;
}

plaza_status plaza_rig_finish(plaza_rig *rig, plaza_error *error) {
    static plaza_status (*const stages[])(plaza_rig *, plaza_error *) = {plaza_plan_skeleton, plaza_plan_bundles,
                                                                         plaza_plan_links, plaza_plan_surfaces};
    if (rig->stage != RIG_OPEN) return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the rig is finished already");
    rig->stage = RIG_BROKEN;
    rig->origin = rig->bones.count;
    for (size_t i = 0; i < PLAZA_COUNT(stages); i++) {
        plaza_status status = stages[i](rig, error);
        if (rig->out_of_memory) return PLAZA_OUT_OF_MEMORY(error);
        if (status != PLAZA_OK) return status;
    }
    weigh_work(rig);
    rig->fingerprint = fingerprint(rig);
    rig->stage = RIG_FINISHED;
    return PLAZA_OK;
}

/* ---- Looking things up */

uint32_t plaza_rig_count(const plaza_rig *rig, uint32_t list) {
    switch (list) {
    case PLAZA_RIG_BONES: return rig->stage == RIG_OPEN ? rig->bones.count : rig->origin;
    case PLAZA_RIG_MESHES: return rig->meshes.count;
    case PLAZA_RIG_COLLIDERS: return rig->colliders.count;
    case PLAZA_RIG_STRANDS: return rig->strands.count;
    case PLAZA_RIG_SKIPPED: return rig->skipped.count;
    default: return 0;
    }
}

const char *plaza_rig_name(const plaza_rig *rig, uint32_t list, uint32_t index) {
    if (index >= plaza_rig_count(rig, list)) return NULL;
    switch (list) {
    case PLAZA_RIG_BONES: return rig->names.at + rig->bones.at[index].name;
    case PLAZA_RIG_MESHES: return rig->names.at + rig->meshes.at[index].name;
    case PLAZA_RIG_COLLIDERS: return rig->names.at + rig->colliders.at[index].name;
    case PLAZA_RIG_SKIPPED: return rig->names.at + rig->skipped.at[index];
    default: return rig->names.at + rig->strands.at[index].name;
    }
}

uint32_t plaza_rig_find(const plaza_rig *rig, uint32_t list, const char *name) {
    char cut[PLAZA_RIG_NAME_MAX + 1];
    plaza_text_copy(cut, sizeof cut, name ? name : "");
    const char *candidate = NULL;
    for (uint32_t i = 0; *cut && (candidate = plaza_rig_name(rig, list, i)); i++) {
        if (strcmp(candidate, cut) == 0) return i;
    }
    return NONE;
}

int32_t plaza_rig_get_bone(const plaza_rig *rig, uint32_t bone, uint32_t *parent, plaza_bone_pose *rest) {
    if (bone >= plaza_rig_count(rig, PLAZA_RIG_BONES)) return 0;
    const rig_bone *found = &rig->bones.at[bone];
    if (parent) *parent = rig->stage != RIG_OPEN && found->parent == rig->origin ? NONE : found->parent;
    if (rest) *rest = found->rest;
    return 1;
}
