/* The edges of links and sheets against volumes. They are tested several at once, and pressed out one by one. */
#ifndef PLAZA_EDGES_H
#define PLAZA_EDGES_H

#include "sim/base/bit_ops.h"
#include "sim/secondary/kernels/touch.h"
#include "sim/secondary/press.h"

typedef struct edge_goals {
    vec_row tail, back;
    float_row radius, inverse_squared;
    uint32_t whole; /* The lanes whose links are not broken. */
} edge_goals;

static inline void gather_edges(const plaza_character *self, const rig_edge_row *row, edge_goals *edges) {
    edges->whole = 0;
    for (uint32_t lane = 0; lane < ROW_LANES; lane++) {
        uint32_t used = lane < row->count ? lane : 0, a = row->ends[0][used], b = row->ends[1][used];
        plaza_vec3 tail = VEC_OF(self->work, goal, a), back = vec3_sub(VEC_OF(self->work, goal, b), tail);
        vec_row_set(&edges->tail, lane, tail);
        vec_row_set(&edges->back, lane, back);
        edges->radius.lane[lane] = (plaza_radius_of(self, a) + plaza_radius_of(self, b)) / 2;
        edges->inverse_squared.lane[lane] = 1 / (vec3_dot(back, back) + 1e-20F);
        edges->whole |= (uint32_t)(lane == used && (row->links[lane] == NONE || !self->broken[row->links[lane]]))
                        << lane;
    }
}

WIDE void meet_volume(plaza_character *self, const plaza_step *step, const rig_edge_row *row, const edge_goals *edges,
                      const plaza_volume *volume, uint32_t meeting) {
    for (uint32_t first = 0; first < row->count; first += WIDTH) {
        const wide_segment segment = {load_vec(&edges->tail, first), load_vec(&edges->back, first),
                                      load(&edges->radius, first), splat(1.0F), load(&edges->inverse_squared, first)};
        wide_touch touch;
        uint32_t touching = find_touch(volume, &segment, false, (meeting & edges->whole) >> first, &touch);
        if (!touching) continue;
        vec_row normals;
        float_row alongs, offsets;
        store_vec(&normals, first, touch.normal);
        store(&alongs, first, touch.along);
        store(&offsets, first, dot(touch.normal, add_scaled(segment.tail, segment.back, touch.along)) - touch.gap);
        for (touching <<= first; touching; touching &= touching - 1) {
            uint32_t lane = plaza_lowest_bit(touching);
            plaza_press(self, step, row->ends[0][lane], row->ends[1][lane], alongs.lane[lane],
                        vec_row_get(&normals, lane), offsets.lane[lane]);
        }
    }
}

static inline uint32_t edges_meeting_external(const plaza_character *self, const rig_edge_row *row, uint32_t index) {
    const plaza_rig *rig = self->rig;
    uint32_t meeting = 0;
    for (uint32_t lane = 0; lane < row->count; lane++) {
        uint32_t particle = row->ends[0][lane], bundle = rig->strands.at[rig->particles.at[particle].strand].bundle;
        meeting |= ((uint32_t)self->bundles[bundle].external_lanes[index] >> particle % ROW_LANES & 1) << lane;
    }
    return meeting;
}

static void meet_edges(plaza_character *self, uint32_t first_row, const plaza_step *step) {
    const plaza_rig *rig = self->rig;
    for (uint32_t index = first_row; index < rig->edge_rows.count; index++) {
        const rig_edge_row *row = &rig->edge_rows.at[index];
        if (row->pairs.count + self->frame.external_count == 0) continue;
        edge_goals edges;
        gather_edges(self, row, &edges);
        FOR_SPAN(i, row->pairs) {
            meet_volume(self, step, row, &edges, &self->volumes[rig->pairs.at[i].collider], rig->pairs.at[i].lanes);
        }
        for (uint32_t i = 0; i < self->frame.external_count; i++) {
            meet_volume(self, step, row, &edges, &self->externals[i].volume, edges_meeting_external(self, row, i));
        }
    }
}

#endif
