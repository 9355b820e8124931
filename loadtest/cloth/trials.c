#include "loadtest/cloth/trials.h"

#include <stdlib.h>

#include <plaza/query.h>

#include "loadtest/cloth/specimens.h"
#include "sim/base/histogram.h"
#include "sim/base/transform.h"
#include "sim/secondary/rig.h"

#define FRAME (1.0F / 60)
#define TOUCHING 0.001F

enum { ID = 1, MOST_POINTS = 128, MOST_BONES = 256 };

typedef struct trial {
    plaza_rig *rig;
    plaza_secondary *secondary;
    plaza_secondary_config config;
} trial;

static plaza_status begin(trial *self, plaza_specimen kind, plaza_error *error) {
    *self = (trial){0};
    plaza_secondary_config_defaults(&self->config, sizeof self->config);
    plaza_status status = plaza_specimen_make(kind, &self->rig, error);
    if (status == PLAZA_OK) status = plaza_secondary_create(NULL, NULL, &self->secondary, error);
    return status == PLAZA_OK ? plaza_secondary_dress(self->secondary, ID, self->rig, error) : status;
}

static plaza_status end(trial *self, plaza_status status) {
    plaza_secondary_destroy(self->secondary);
    plaza_rig_release(self->rig);
    return status;
}

plaza_status plaza_trial_sag(uint32_t substep_hz, float *sag, plaza_error *error) {
    trial self;
    plaza_status status = begin(&self, PLAZA_SPECIMEN_CANTILEVER, error);
    self.config.substep_hz = substep_hz;
    if (status == PLAZA_OK) status = plaza_secondary_configure(self.secondary, &self.config, error);
    for (int frame = 0; status == PLAZA_OK && frame < 300; frame++) {
        status = plaza_secondary_update(self.secondary, FRAME, error);
    }
    plaza_vec3 points[PLAZA_CANTILEVER_JOINTS + 1] = {0};
    if (status == PLAZA_OK) plaza_secondary_get_points(self.secondary, ID, 0, points, PLAZA_COUNT(points));
    *sag = -points[PLAZA_CANTILEVER_JOINTS].y;
    return end(&self, status);
}

/* ---- Layers, judged by the collision world. They are pinned in order, so they are in order unless they cross. */

enum { LENGTH = PLAZA_TANGLE_JOINTS + 1 };

typedef struct ring {
    plaza_vec3 points[MOST_POINTS];
    uint32_t count;
} ring;

static plaza_status add_ring(plaza_world *world, const ring *cloth, uint32_t layer, plaza_error *error) {
    uint32_t indices[6 * MOST_POINTS], count = 0;
    for (uint32_t a = 0; a < cloth->count; a++) {
        uint32_t b = (a + LENGTH) % cloth->count;
        const uint32_t quad[6] = {a - 1, a, b - 1, b - 1, a, b};
        for (int k = 0; a % LENGTH && k < 6; k++) indices[count++] = quad[k];
    }
    plaza_shape *shape = NULL;
    plaza_collider_id id;
    const plaza_collider collider = {transform_identity(), .layer = layer};
    plaza_status status = plaza_shape_mesh(cloth->points, cloth->count, indices, count / 3, NULL, &shape, error);
    if (status == PLAZA_OK) status = plaza_world_add(world, shape, &collider, sizeof collider, &id, error);
    plaza_shape_release(shape);
    return status;
}

static plaza_status count_crossed(const trial *self, uint32_t *crossed, plaza_error *error) {
    ring rings[PLAZA_TANGLE_LAYERS] = {0};
    plaza_world *world = NULL;
    plaza_status status = plaza_world_create(PLAZA_TANGLE_LAYERS, NULL, &world, error);
    for (uint32_t layer = 0, strand = 0; status == PLAZA_OK && layer < PLAZA_TANGLE_LAYERS; layer++) {
        ring *next = &rings[layer];
        for (uint32_t i = 0; i < plaza_tangle_chains(layer); i++) {
            next->count += plaza_secondary_get_points(self->secondary, ID, strand++, next->points + next->count,
                                                      MOST_POINTS - next->count);
        }
        status = add_ring(world, next, layer, error);
    }
    *crossed = 0;
    for (uint32_t layer = 0; status == PLAZA_OK && layer < PLAZA_TANGLE_LAYERS; layer++) {
        const plaza_filter others = {.layers = ~(1U << layer)};
        const ring *cloth = &rings[layer];
        for (uint32_t a = 0; a < cloth->count; a++) {
            const plaza_probe probe = plaza_probe_point(cloth->points[a]);
            const uint32_t ends[2] = {a - 1, (a + LENGTH) % cloth->count};
            for (int k = 0; a % LENGTH && k < 2; k++) {
                *crossed += (uint32_t)plaza_world_cast_any(world, &probe,
                                                           vec3_sub(cloth->points[ends[k]], cloth->points[a]), &others);
            }
        }
    }
    plaza_world_destroy(world);
    return status;
}

plaza_status plaza_trial_tangle(plaza_tangle_result *result, plaza_error *error) {
    trial self;
    *result = (plaza_tangle_result){0};
    plaza_status status = begin(&self, PLAZA_SPECIMEN_TANGLE, error);
    /* Enough budget for one frame. With more, the rig would settle unseen before the first frame. */
    if (status == PLAZA_OK) self.config.budget = 10 * self.rig->substep_work;
    if (status == PLAZA_OK) status = plaza_secondary_configure(self.secondary, &self.config, error);
    for (uint32_t frame = 0, crossed = 0; status == PLAZA_OK && frame < 600; frame++) {
        status = plaza_secondary_update(self.secondary, frame ? FRAME : 0, error);
        if (status == PLAZA_OK) status = count_crossed(&self, &crossed, error);
        if (frame == 0) result->crossed_at_start = crossed;
        if (crossed) result->seconds = (float)(frame + 1) * FRAME;
    }
    return end(&self, status);
}

/* ---- Wear */

typedef struct wear {
    trial trial;
    plaza_bone_pose bones[MOST_BONES];
    plaza_vec3 points[MOST_POINTS][MOST_POINTS]; /* Of each strand. */
    plaza_histogram all_mm, touching_mm;
    plaza_wear_result *result;
} wear;

/* The example colliders are all spheres and capsules. */
static float depth_in(const wear *self, const plaza_rig_collider *collider, plaza_vec3 point, float radius) {
    plaza_vec3 offset = vec3_sub(pose_undo(&self->bones[collider->bone], point), collider->volume.position),
               axis = collider->volume.extent;
    float along = plaza_clampf(vec3_dot(offset, axis) / (vec3_dot(axis, axis) + 1e-20F), 0, 1);
    return collider->volume.radius + radius - vec3_distance(offset, vec3_scale(axis, along));
}

/* Measures the place half way between two points, which may be the same. Returns how much further apart they are than
 * at rest. */
static double measure(wear *self, const plaza_rig_link *ends) {
    const plaza_rig *rig = self->trial.rig;
    plaza_vec3 now[2], rest[2];
    float radius = 0, yield = 0, depth = -INFINITY;
    for (int i = 0; i < 2; i++) {
        uint32_t particle = plaza_strand_particle(&rig->strands.at[ends->strands[i]], ends->points[i]);
        now[i] = self->points[ends->strands[i]][ends->points[i]];
        rest[i] = rig->particles.at[particle].rest;
        radius += FLOAT_OF(rig->rows.at, radius, particle) / 2;
        yield += rig->particles.at[particle].inverse_mass;
    }
    if (yield == 0) return 0;
    FOR_SPAN(i, rig->strands.at[ends->strands[0]].meetings) {
        depth = fmaxf(depth, depth_in(self, &rig->colliders.at[rig->meetings.at[i].collider].is,
                                      vec3_lerp(now[0], now[1], 0.5F), radius));
    }
    plaza_histogram_add(&self->all_mm, 1000 * fmaxf(depth, 0));
    if (depth > -TOUCHING) plaza_histogram_add(&self->touching_mm, 1000 * fmaxf(depth, 0));
    return vec3_equal(rest[0], rest[1]) ? 0 : vec3_distance(now[0], now[1]) / vec3_distance(rest[0], rest[1]) - 1;
}

static void measure_frame(wear *self) {
    const plaza_rig *rig = self->trial.rig;
    plaza_wear_result *result = self->result;
    plaza_secondary_get_bones(self->trial.secondary, ID, self->bones, MOST_BONES);
    for (uint32_t strand = 0; strand < rig->strands.count; strand++) {
        uint32_t count =
            plaza_secondary_get_points(self->trial.secondary, ID, strand, self->points[strand], MOST_POINTS);
        for (uint32_t i = 0; i < count; i++) {
            measure(self, &(plaza_rig_link){{strand, strand}, {i, i}});
            if (i == 0 || rig->strands.at[strand].kind == STRAND_SHEET) continue;
            result->rod_stretch =
                fmax(result->rod_stretch, measure(self, &(plaza_rig_link){{strand, strand}, {i - 1, i}}));
        }
    }
    for (uint32_t i = 0; i < rig->links.count; i++) {
        const rig_link *link = &rig->links.at[i];
        double stretch = link->is_edge ? measure(self, &link->ends) : 0;
        if (rig->strands.at[link->ends.strands[0]].kind == STRAND_SHEET) {
            result->sheet_stretch = fmax(result->sheet_stretch, stretch);
        }
    }
}

static plaza_status play(wear *self, const plaza_mocap *mocap, plaza_error *error) {
    const trial *run = &self->trial;
    uint32_t body = run->rig->joints.at->is.bone, stride = (uint32_t)fmaxf(roundf(FRAME / mocap->frame_seconds), 1);
    plaza_status status = PLAZA_OK;
    for (uint32_t frame = 0; status == PLAZA_OK && frame < mocap->frame_count; frame += stride) {
        plaza_bone_pose locals[MOST_BONES], place = pose_identity();
        uint32_t found = plaza_mocap_pose(mocap, frame, run->rig, locals, body);
        if (found < body / 2) {
            return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                              "only %u of the motion's joints are named as in client-sdk/rigs/body.json", found);
        }
        place.position = vec3_flat(locals->position);
        locals->position = vec3(0, locals->position.y, 0);
        status = plaza_secondary_place(run->secondary, ID, &place, NULL, error);
        if (status == PLAZA_OK) status = plaza_secondary_animate(run->secondary, ID, NULL, locals, body, error);
        if (status == PLAZA_OK) {
            status = plaza_secondary_update(run->secondary, (float)stride * mocap->frame_seconds, error);
        }
        measure_frame(self);
    }
    return status;
}

plaza_status plaza_trial_wear(const plaza_mocap *mocap, plaza_wear_result *result, plaza_error *error) {
    wear *self = plaza_alloc(NULL, 1, sizeof *self);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    *result = (plaza_wear_result){0};
    self->result = result;
    plaza_status status = begin(&self->trial, PLAZA_SPECIMEN_OUTFIT, error);
    if (status == PLAZA_OK) status = play(self, mocap, error);
    result->penetration_p99 = plaza_histogram_quantile(&self->all_mm, 0.99) / 1000;
    result->penetration_max = self->all_mm.max / 1000;
    result->touching_p99 = self->touching_mm.count ? plaza_histogram_quantile(&self->touching_mm, 0.99) / 1000 : 0;
    end(&self->trial, status);
    free(self);
    return status;
}
