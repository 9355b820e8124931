/* Finishes a rig: plans each of its parts in turn, and weighs the work of a step. */
#include "sim/base/bit_ops.h"
#include "sim/secondary/rig.h"

/* Costs relative to a step of one spring joint, as plaza-bench measures them. */
enum { ROD_WORK = 3, SHEET_WORK = 3, LINK_WORK = 1, EDGE_ROW_WORK = 12, PROBE_WORK = 3 };
enum { USUAL_COLLIDERS = 8, COLLIDERS_PER_WORK = 16 }; /* The *_WORK costs include USUAL_COLLIDERS colliders. */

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
