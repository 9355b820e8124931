/* Finishing a rig's strands: laying them out in rows, and pairing them with volumes. */
#include <stdlib.h>

#include "sim/secondary/rig.h"
#include "sim/secondary/triangle.h"

#define SHORTEST 1e-5F     /* A joint below this length keeps its animated direction. */
#define LEAST_SPAN 1e-3F   /* A shorter segment's mass and stiffness are reckoned from this length. */
#define LEAST_RATIO 1e-4F  /* The least ratio between two stiffnesses of a joint that floats can still solve for. */
#define STIFFEST 1e9F      /* The highest stiffness per mass. That is rigid, and cannot overflow. */
#define CONTACT_WEIGHT 100 /* A contact holds like this many times the mass of the chain. */

/* ---- Pairs */

static int by_strand(const void *left, const void *right) {
    const rig_meeting *a = left, *b = right;
    if (a->strand != b->strand) return a->strand < b->strand ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void sort_meetings(plaza_rig *rig) {
    if (rig->meetings.count) qsort(rig->meetings.at, rig->meetings.count, sizeof *rig->meetings.at, by_strand);
    for (uint32_t i = rig->meetings.count; i--;) {
        rig_span *span = &rig->strands.at[rig->meetings.at[i].strand].meetings;
        *span = (rig_span){i, span->count + 1};
    }
}

rig_span plaza_plan_pairs(plaza_rig *rig, const uint32_t *strands, uint32_t count) {
    uint32_t first = rig->pairs.count;
    for (uint32_t lane = 0; lane < count; lane++) {
        uint32_t next = first;
        FOR_SPAN(i, rig->strands.at[strands[lane]].meetings) {
            uint32_t collider = rig->meetings.at[i].collider;
            if (rig->colliders.at[collider].is.kind != PLAZA_RIG_VOLUME) continue;
            while (next < rig->pairs.count && rig->pairs.at[next].collider != collider) next++;
            if (next == rig->pairs.count) RIG_APPEND(rig, pairs, (rig_pair){collider, 0});
            if (!rig->out_of_memory) rig->pairs.at[next++].lanes |= 1U << lane;
        }
    }
    return (rig_span){first, rig->pairs.count - first};
}

/* ---- Rows */

static rig_span add_rows(plaza_rig *rig, uint32_t count) {
    rig_row unused = {0};
    for (uint32_t lane = 0; lane < ROW_LANES; lane++) {
        vec_row_set(&unused.axis, lane, vec3(0, 1, 0));
        vec_row_set(&unused.side, lane, vec3(1, 0, 0));
    }
    rig_span rows = {rig->rows.count, count};
    for (uint32_t i = 0; i < count; i++) RIG_APPEND(rig, rows, unused);
    for (uint32_t i = 0; i < count * ROW_LANES; i++) {
        RIG_APPEND(rig, particles, (rig_particle){.strand = NONE, .tether = NONE});
    }
    return rows;
}

static void assign_lane(rig_bundle *bundle, uint32_t lane, const plaza_rig *rig, uint32_t index) {
    const plaza_rig_strand *is = &rig->strands.at[index].is;
    bundle->lanes[lane] = (struct rig_lane){.strand = index, .part = (uint8_t)is->part, .layer = (uint8_t)is->layer};
    bundle->air_drag.lane[lane] = is->air_drag;
    bundle->damping.lane[lane] = is->damping;
}

static const rig_bone *bone_of(const plaza_rig *rig, uint32_t joint) {
    return &rig->bones.at[rig->joints.at[joint].is.bone];
}

/* Within the joint. */
static plaza_vec3 tail_of(const plaza_rig *rig, const rig_strand *strand, uint32_t joint) {
    return joint + 2 == strand->first + strand->point_count ? strand->is.tip : bone_of(rig, joint + 1)->rest.position;
}

static float length_of(const plaza_rig *rig, const rig_strand *strand, uint32_t joint) {
    return vec3_length(tail_of(rig, strand, joint)) * fabsf(bone_of(rig, joint)->model.scale);
}

/* Half of each segment's mass is at either end. */
static float mass_of(const plaza_rig *rig, const rig_strand *strand, uint32_t joint) {
    float mass = rig->joints.at[joint].is.load;
    for (uint32_t i = joint; i <= joint + 1 && i + 1 < strand->first + strand->point_count; i++) {
        mass += rig->joints.at[i].is.density * fmaxf(length_of(rig, strand, i), LEAST_SPAN) / 2;
    }
    return mass;
}

/* A joint stands for the bending from the middle of the segment before it, if there is one, to the middle of
 * its own. */
static plaza_vec3 stiffness_of(const plaza_rig *rig, const rig_strand *strand, uint32_t joint, float unit_mass) {
    float span = (length_of(rig, strand, joint) + (joint > strand->first ? length_of(rig, strand, joint - 1) : 0)) / 2;
    plaza_vec3 stiffness = vec3_scale(rig->joints.at[joint].is.rod_stiffness, 1 / fmaxf(span, LEAST_SPAN) / unit_mass);
    stiffness = vec3_min(stiffness, vec3_splat(STIFFEST));
    return vec3_max(stiffness, vec3_splat(LEAST_RATIO * vec3_axis(stiffness, vec3_longest_axis(stiffness))));
}

static void lay_joint(plaza_rig *rig, const rig_strand *strand, uint32_t index, float unit_mass) {
    rig_joint *joint = &rig->joints.at[index];
    const plaza_bone_pose *model = &bone_of(rig, index)->model;
    uint32_t particle = joint->particle = plaza_strand_particle(strand, index - strand->first + 1);
    rig_row *row = &rig->rows.at[particle / ROW_LANES];
    uint32_t lane = particle % ROW_LANES;
    plaza_vec3 tail = tail_of(rig, strand, index),
               side = vec3_length(strand->is.side) > 0 ? strand->is.side : vec3(1, 0, 0);
    row->length.lane[lane] = length_of(rig, strand, index);
    row->live |= 1U << lane;
    if (row->length.lane[lane] >= SHORTEST) {
        row->turning |= 1U << lane;
        vec_row_set(&row->axis, lane, vec3_scale(vec3_unit(tail), pose_handedness(model)));
    }
    side = quat_rotate(quat_inverse(model->rotation), side);
    vec_row_set(&row->side, lane, vec3_across(vec_row_get(&row->axis, lane), side));
    row->radius.lane[lane] = joint->is.radius;
    row->spring_stiffness.lane[lane] = joint->is.spring_stiffness;
    row->spring_drag.lane[lane] = joint->is.spring_drag;
    vec_row_set(&row->spring_gravity, lane, joint->is.spring_gravity);
    rig->particles.at[particle] = (rig_particle){pose_point(model, tail), 1, joint->strand, .tether = NONE};
    if (strand->kind != STRAND_ROD) return;
    rig->particles.at[particle].inverse_mass = 1 / mass_of(rig, strand, index);
    row->mass.lane[lane] = mass_of(rig, strand, index) / unit_mass;
    vec_row_set(&row->rod_stiffness, lane, stiffness_of(rig, strand, index, unit_mass));
}

static void lay_chain(plaza_rig *rig, rig_bundle *bundle, uint32_t lane, uint32_t index) {
    rig_strand *strand = &rig->strands.at[index];
    rig_span joints = {strand->first, strand->point_count - 1};
    const rig_bone *first = bone_of(rig, joints.first), *parent = &rig->bones.at[first->parent];
    strand->particle = bundle->rows.first * ROW_LANES + lane;
    strand->stride = ROW_LANES;
    strand->bundle = rig->bundles.count;
    assign_lane(bundle, lane, rig, index);
    bundle->lanes[lane].joint_count = joints.count;
    bundle->lanes[lane].bone = rig->joints.at[joints.first].is.bone;
    bundle->lanes[lane].carrier = parent->carrier;
    bundle->lanes[lane].hung_from = parent->moved_by;
    bundle->rest_scale.lane[lane] = parent->model.scale;
    bundle->contact_stiffness.lane[lane] = (float)(CONTACT_WEIGHT * joints.count);
    rig->particles.at[strand->particle] = (rig_particle){first->model.position, 0, index, .tether = NONE};
    FLOAT_OF(rig->rows.at, radius, strand->particle) = rig->joints.at[joints.first].is.radius;
    rig->longest_chain = PLAZA_MAX(rig->longest_chain, joints.count);
    float mass = 0;
    FOR_SPAN(i, joints) mass += mass_of(rig, strand, i);
    FOR_SPAN(i, joints) lay_joint(rig, strand, i, mass / (float)joints.count);
}

static void lay_sheet(plaza_rig *rig, uint32_t index) {
    rig_strand *strand = &rig->strands.at[index];
    rig_bundle bundle = {.kind = STRAND_SHEET, .lane_count = ROW_LANES, .center = NONE};
    bundle.rows = add_rows(rig, (strand->point_count + ROW_LANES - 1) / ROW_LANES);
    if (rig->out_of_memory) return;
    strand->particle = bundle.rows.first * ROW_LANES;
    strand->stride = 1;
    rig->meshes.at[strand->mesh].simulated = true;
    strand->bundle = rig->bundles.count;
    for (uint32_t lane = 0; lane < ROW_LANES; lane++) assign_lane(&bundle, lane, rig, index);
    RIG_APPEND(rig, bundles, bundle);

    rig_particle *particles = &rig->particles.at[strand->particle];
    FOR_SPAN(i, rig->meshes.at[strand->mesh].triangles) {
        const uint32_t *vertices = rig->triangles.at[i].corners;
        plaza_vec3 corners[3];
        for (int k = 0; k < 3; k++) corners[k] = rig->vertices.at[vertices[k]].position;
        /* Until the sum is complete, the field holds the particle's area. */
        float third = vec3_length(plaza_triangle_normal(corners)) / 6;
        for (int k = 0; k < 3; k++) particles[vertices[k] - strand->first].inverse_mass += third;
    }
    for (uint32_t i = 0; i < strand->point_count; i++) {
        const plaza_rig_vertex *vertex = &rig->vertices.at[strand->first + i];
        float mass = strand->is.density * fmaxf(particles[i].inverse_mass, LEAST_SPAN * LEAST_SPAN);
        particles[i] = (rig_particle){vertex->position, vertex->max_distance > 0 ? 1 / mass : 0, index, .tether = NONE};
        rig_row *row = &rig->rows.at[bundle.rows.first + i / ROW_LANES];
        row->radius.lane[i % ROW_LANES] = strand->is.radius;
        row->live |= 1U << i % ROW_LANES;
    }
}

/* ---- Bundles */

/* Chains that agree in the first three keys can share a bundle. */
typedef struct ranking {
    uint32_t keys[5]; /* Kind, chains that it hangs from, center, shortness, strand. */
} ranking;

enum { SHARED_KEYS = 3, SHORTNESS = 3, STRAND = 4 };

static int compare_keys(const ranking *a, const ranking *b, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (a->keys[i] != b->keys[i]) return a->keys[i] < b->keys[i] ? -1 : 1;
    }
    return 0;
}

static int by_rank(const void *a, const void *b) {
    return compare_keys(a, b, STRAND + 1);
}

static plaza_status rank(const plaza_rig *rig, uint32_t index, ranking *ranked, plaza_error *error) {
    const rig_strand *strand = &rig->strands.at[index], *above = strand;
    *ranked = (ranking){{strand->kind, 0, strand->is.center, PLAZA_RIG_MAX_SHEET - strand->point_count, index}};
    for (; strand->kind != STRAND_SHEET; ranked->keys[1]++) {
        uint32_t joint = rig->bones.at[bone_of(rig, above->first)->parent].moved_by;
        if (joint == NONE) break;
        above = &rig->strands.at[rig->joints.at[joint].strand];
        if (above->kind == strand->kind) continue;
        return RIG_FAIL(rig, PLAZA_RIG_STRANDS, index, error, "it hangs from a chain that has another solver");
    }
    return PLAZA_OK;
}

/* Returns how many of the chains went into the bundle. */
static uint32_t lay_chains(plaza_rig *rig, const ranking *ranks, uint32_t available) {
    const rig_strand *longest = &rig->strands.at[ranks->keys[STRAND]];
    rig_bundle bundle = {.kind = longest->kind, .rows = add_rows(rig, longest->point_count)};
    bundle.center = longest->is.center ? rig->bones.at[longest->is.center - 1].carrier : NONE;
    uint32_t strands[ROW_LANES], count = 0;
    for (; !rig->out_of_memory && count < PLAZA_MIN(available, ROW_LANES); count++) {
        if (compare_keys(ranks, ranks + count, SHARED_KEYS) != 0) break;
        strands[count] = ranks[count].keys[STRAND];
        lay_chain(rig, &bundle, count, strands[count]);
    }
    bundle.lane_count = count;
    bundle.pairs = plaza_plan_pairs(rig, strands, count);
    RIG_APPEND(rig, bundles, bundle);
    return count;
}

plaza_status plaza_plan_bundles(plaza_rig *rig, plaza_error *error) {
    uint32_t count = rig->strands.count, next = 0;
    ranking *ranks = plaza_alloc(&rig->allocator, count, sizeof *ranks);
    plaza_status status = ranks ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; status == PLAZA_OK && i < count; i++) status = rank(rig, i, &ranks[i], error);
    if (status == PLAZA_OK) qsort(ranks, count, sizeof *ranks, by_rank);
    sort_meetings(rig);
    rig_span *const spans[] = {&rig->springs, &rig->rods, &rig->sheets};
    for (uint32_t kind = STRAND_SPRING; status == PLAZA_OK && kind <= STRAND_SHEET; kind++) {
        spans[kind]->first = rig->bundles.count;
        rig->sheet_row = rig->rows.count;
        while (!rig->out_of_memory && next < count && ranks[next].keys[0] == kind) {
            if (kind == STRAND_SHEET) {
                lay_sheet(rig, ranks[next++].keys[STRAND]);
            } else {
                next += lay_chains(rig, ranks + next, count - next);
            }
        }
        spans[kind]->count = rig->bundles.count - spans[kind]->first;
    }
    plaza_free(&rig->allocator, ranks);
    rig->bounds = (plaza_aabb){0};
    for (uint32_t i = 0; i < rig->particles.count; i++) {
        rig->bounds = aabb_include(rig->bounds, rig->particles.at[i].rest);
    }
    return status;
}
