#include "sim/secondary/step.h"

#include "sim/secondary/cloth.h"
#include "sim/secondary/inertia.h"
#include "sim/secondary/scenery.h"
#include "sim/secondary/surfaces.h"

enum { STRAIN_ROUNDS = 4 };

static void move_to_moment(plaza_character *self, float moment) {
    const plaza_rig *rig = self->rig;
    for (uint32_t i = 0; i < rig->carriers.count; i++) self->carriers_at[i] = plaza_inertia_carrier(self, i, moment);
    for (uint32_t i = 0; i < rig->colliders.count; i++) {
        const rig_collider *collider = &rig->colliders.at[i];
        self->volumes[i] = plaza_volume_move(&self->carriers_at[collider->carrier], &collider->is.volume);
        if (self->frame.resized) {
            self->volumes[i] = plaza_volume_resize(&self->volumes[i], self->collider_sizes[collider->is.part]);
        }
    }
    for (external_volume *next = self->externals; next < self->externals + self->frame.external_count; next++) {
        next->volume = plaza_volume_lerp(&next->path.then, &next->path.now, moment);
    }
}

/* ---- Anchors */

static inline void anchor(plaza_character *self, uint32_t bundle, uint32_t lane, const plaza_bone_pose *parent) {
    const rig_bundle *plan = &self->rig->bundles.at[bundle];
    work_row *row = &self->work[plan->rows.first];
    vec_row_set(&row->tail, lane, pose_point(parent, self->locals[plan->lanes[lane].bone].position));
    quat_row_set(&row->rotation, lane, parent->rotation);
    self->bundles[bundle].size.lane[lane] = parent->scale / plan->rest_scale.lane[lane];
}

static void anchor_to_carriers(plaza_character *self, uint32_t bundle) {
    const rig_bundle *plan = &self->rig->bundles.at[bundle];
    for (uint32_t lane = 0; lane < plan->lane_count; lane++) {
        if (plan->kind == STRAND_SHEET) {
            self->bundles[bundle].size.lane[lane] = 1;
        } else {
            anchor(self, bundle, lane, &self->carriers_at[plan->lanes[lane].carrier]);
        }
    }
}

/* A chain that hangs from another follows that chain as it has just been solved, and not as it was last shown. */
static void anchor_to_joints(plaza_character *self, uint32_t bundle) {
    const plaza_rig *rig = self->rig;
    const rig_bundle *plan = &rig->bundles.at[bundle];
    for (uint32_t lane = 0; lane < plan->lane_count && plan->lanes[lane].hung_from != NONE; lane++) {
        const rig_joint *joint = &rig->joints.at[plan->lanes[lane].hung_from];
        const plaza_bone_pose *model = &self->models[joint->is.bone];
        const plaza_bone_pose solved = {VEC_OF(self->work, tail, joint->particle - ROW_LANES),
                                        QUAT_OF(self->work, rotation, joint->particle), model->scale};
        plaza_bone_pose between = pose_within(model, &self->models[rig->bones.at[plan->lanes[lane].bone].parent]);
        plaza_bone_pose parent = pose_compose(&solved, &between);
        anchor(self, bundle, lane, &parent);
    }
}

/* ---- Stepping */

static void press_cloth(const plaza_kernels *kernels, plaza_character *self, const plaza_step *step) {
    if (step->commits) {
        plaza_cloth_constrain(self, step);
    } else {
        plaza_cloth_blend(self);
        /* Less than a substep of straight motion needs no more care. */
        if (!self->frame.blended) return;
        kernels->meet_edges(self, 0, step); /* A blend can be deep inside a collider, which takes two rounds. */
        plaza_surfaces_look_up(self, step->moment);
    }
    plaza_surfaces_press(self, step);
    kernels->meet_edges(self, 0, step);
}

void plaza_step_run(const plaza_kernels *kernels, plaza_character *self, rig_span bundles, const plaza_step *step) {
    const plaza_rig *rig = self->rig;
    bool of_rods = step->solver == ROD_SOLVER;
    move_to_moment(self, step->moment);
    FOR_SPAN(i, bundles) anchor_to_carriers(self, i);
    FOR_SPAN(i, bundles) kernels->predict(self, i, step);
    if (of_rods) press_cloth(kernels, self, step);
    plaza_scenery_press(self, step);
    FOR_SPAN(i, bundles) {
        const rig_bundle *bundle = &rig->bundles.at[i];
        if (bundle->kind == STRAND_SHEET) break;
        anchor_to_joints(self, i);
        (of_rods && step->commits ? kernels->solve_rods : kernels->follow)(self, i, step);
        if (step->commits && bundle->center != NONE) self->centers[i] = self->carriers_at[bundle->center];
    }
    if (of_rods) plaza_cloth_conclude(self, step);
}

/* Shortening edges can draw a sheet into a collider, and pressing it out can stretch it again, so the two alternate.
 * Collision has the last word. */
void plaza_step_limit_strain(const plaza_kernels *kernels, plaza_character *self, plaza_step step, bool has_looked) {
    step.former_moment = step.moment = 1;
    step.commits = false;
    for (int round = 0; round < STRAIN_ROUNDS && plaza_cloth_limit_strain(self); round++) {
        if (round == 0 && !has_looked) plaza_surfaces_look_up(self, step.moment);
        plaza_surfaces_press_sheets(self, &step);
        kernels->meet_edges(self, self->rig->sheet_edge_row, &step);
        plaza_scenery_press(self, &step);
        plaza_cloth_conclude(self, &step);
    }
}

void plaza_step_look_around(plaza_character *self, rig_span bundles, float moment) {
    if (self->rig->surfaces.count == 0 && self->rig->sheets.count == 0) return;
    FOR_SPAN(row, plaza_rig_rows_of(self->rig, bundles)) self->work[row].goal = self->motion[row].position;
    plaza_surfaces_look_up(self, moment);
    plaza_cloth_find_neighbours(self);
}

/* ---- Starting */

static void lay_particle(plaza_character *self, uint32_t particle, plaza_vec3 position) {
    SET_VEC_OF(self->motion, position, particle, position);
    SET_VEC_OF(self->motion, velocity, particle, vec3(0, 0, 0));
    SET_QUAT_OF(self->motion, turn, particle, quat_identity());
    SET_QUAT_OF(self->motion, shown, particle, QUAT_OF(self->motion, pose, particle));
    FLOAT_OF(self->motion, grip, particle) = 1;
}

static void lay_chain(plaza_character *self, uint32_t bundle, uint32_t lane) {
    const rig_bundle *plan = &self->rig->bundles.at[bundle];
    uint32_t particle = plan->rows.first * ROW_LANES + lane;
    plaza_vec3 tail = VEC_OF(self->work, tail, particle);
    plaza_quat rotation = QUAT_OF(self->work, rotation, particle);
    for (uint32_t depth = 0; depth < plan->rows.count; depth++, particle += ROW_LANES) {
        rotation = quat_mul(rotation, QUAT_OF(self->motion, pose, particle));
        float length = FLOAT_OF(self->rig->rows.at, length, particle) * self->bundles[bundle].size.lane[lane];
        plaza_vec3 next =
            vec3_add_scaled(tail, quat_rotate(rotation, VEC_OF(self->rig->rows.at, axis, particle)), length);
        lay_particle(self, particle, next);
        SET_VEC_OF(self->work, tail, particle, next);
        if (depth > 0) SET_QUAT_OF(self->work, rotation, particle, rotation);
        tail = next;
    }
}

void plaza_step_lay_out(plaza_character *self, rig_span bundles) {
    const plaza_rig *rig = self->rig;
    for (uint32_t i = 0; i < rig->carriers.count; i++) self->carriers_at[i] = self->carriers[i].old;
    FOR_SPAN(i, bundles) {
        const rig_bundle *plan = &rig->bundles.at[i];
        const rig_strand *sheet = &rig->strands.at[plan->lanes[0].strand];
        if (plan->center != NONE) self->centers[i] = self->carriers[plan->center].old;
        anchor_to_carriers(self, i);
        if (plan->kind == STRAND_SHEET) {
            for (uint32_t k = 0; k < sheet->point_count; k++) {
                lay_particle(self, sheet->particle + k, self->skin_then[sheet->first + k]);
                self->offsets[sheet->particle + k - rig->sheet_row * ROW_LANES].shown = vec3(0, 0, 0);
            }
        } else {
            anchor_to_joints(self, i);
            for (uint32_t lane = 0; lane < plan->lane_count; lane++) lay_chain(self, i, lane);
        }
    }
}
