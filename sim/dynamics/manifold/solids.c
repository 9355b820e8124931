/* Any two polytopes, by the separating axis test. */
#include <stddef.h>

#include "sim/dynamics/manifold/pairs.h"

#define DEEP 0.02F
#define PARALLEL 1e-6F /* The squared sine below which two edges give no axis. */

/* An axis at right angles to this edge and to another edge, `way`, is an outward one for this edge if way . guards[0]
 * and way . guards[1] have one sign. */
typedef struct near_edge {
    plaza_vec3 start, way, guards[2];
} near_edge;

/* Lists the edges of `solid` that come within `reach` of a plane of `other`. */
static uint32_t list_edges(const plaza_solid *solid, const plaza_solid *other, uint32_t face, float reach,
                           near_edge *list) {
    bool is_near[PLAZA_HULL_MAX_POINTS];
    for (uint32_t i = 0; i < solid->count; i++) {
        is_near[i] = plaza_solid_height(other, face, solid->corners[i]) <= reach;
    }
    uint32_t count = 0;
    for (const plaza_edge *edge = solid->polytope->edges; edge < solid->polytope->edges + solid->polytope->edge_count;
         edge++) {
        if (!is_near[edge->ends[0]] && !is_near[edge->ends[1]]) continue;
        plaza_vec3 start = solid->corners[edge->ends[0]], way = vec3_sub(solid->corners[edge->ends[1]], start);
        list[count++] = (near_edge){start,
                                    way,
                                    {vec3_cross(vec3_sub(solid->corners[edge->wings[0]], start), way),
                                     vec3_cross(vec3_sub(solid->corners[edge->wings[1]], start), way)}};
    }
    return count;
}

typedef struct pair {
    const plaza_solid *a, *b;
    uint32_t face_a, face_b; /* The best face of each. */
    plaza_axis axis;
    float distance; /* Between the axis's two edges. */
} pair;

/* Gives the pair the best axis across two edges, if that beats the axis that it has. */
static void try_edges(pair *self, float reach) {
    near_edge edges_a[PLAZA_POLYTOPE_MAX_EDGES], edges_b[PLAZA_POLYTOPE_MAX_EDGES];
    uint32_t count_a = list_edges(self->a, self->b, self->face_b, reach, edges_a);
    uint32_t count_b = list_edges(self->b, self->a, self->face_a, reach, edges_b);
    const near_edge *best_a = NULL, *best_b = NULL;
    plaza_axis best = {.kind = PLAZA_EDGES, .gap = -INFINITY};
    for (const near_edge *a = edges_a; a < edges_a + count_a; a++) {
        for (const near_edge *b = edges_b; b < edges_b + count_b; b++) {
            float a0 = vec3_dot(b->way, a->guards[0]), a1 = vec3_dot(b->way, a->guards[1]);
            float b0 = vec3_dot(a->way, b->guards[0]), b1 = vec3_dot(a->way, b->guards[1]);
            if ((a0 * a1 < 0) | (b0 * b1 < 0) | ((a0 + a1) * (b0 + b1) <= 0)) continue;
            plaza_vec3 across = vec3_cross(a->way, b->way);
            float squared = vec3_dot(across, across);
            if (squared <= PARALLEL * vec3_dot(a->way, a->way) * vec3_dot(b->way, b->way)) continue;
            plaza_vec3 normal = vec3_scale(across, (a0 + a1 > 0 ? 1.0F : -1.0F) / sqrtf(squared));
            float gap = vec3_dot(normal, vec3_sub(a->start, b->start));
            if (gap <= best.gap) continue;
            best.normal = normal;
            best.gap = gap;
            best_a = a;
            best_b = b;
        }
    }
    if (!best_a || !plaza_axis_is_beaten(&self->axis, best.gap)) return;
    float fractions[2];
    plaza_nearest_on_segments(best_a->start, best_a->way, best_b->start, best_b->way, fractions);
    best.at = vec3_add_scaled(best_a->start, best_a->way, fractions[0]);
    self->axis = best;
    self->distance = vec3_distance(best.at, vec3_add_scaled(best_b->start, best_b->way, fractions[1]));
}

/* Completes the test that B's faces began. Returns false if the two are further apart than the margin. */
static bool try_other_axes(pair *self, float margin) {
    float gap;
    self->face_a = plaza_solid_separate(self->a, self->b->corners, self->b->count, &gap);
    if (gap > margin) return false;
    if (plaza_axis_is_beaten(&self->axis, gap)) {
        self->axis =
            (plaza_axis){PLAZA_FACE_OF_A, vec3_scale(plaza_solid_normal(self->a, self->face_a), -1), .gap = gap};
    }
    /* Edges that touch are near both best faces. The other edges can only show that an overlap is not real. */
    try_edges(self, fmaxf(margin, -self->axis.gap));
    if (self->axis.gap < -DEEP) try_edges(self, INFINITY);
    return self->axis.gap <= margin && self->distance <= fabsf(self->axis.gap) + margin;
}

bool plaza_collide_solids(const plaza_solid *a, const plaza_solid *b, float margin, plaza_manifold *manifold) {
    pair self = {a, b, .axis.kind = PLAZA_FACE_OF_B};
    self.face_b = plaza_solid_separate(b, a->corners, a->count, &self.axis.gap);
    if (self.axis.gap > margin) return false;
    plaza_polygon face_a, face_b;
    plaza_solid_polygon(b, self.face_b, &face_b);
    self.axis.normal = face_b.normal;
    /* No other axis can be better if A's lowest corner is over the face. */
    bool is_settled = plaza_polygon_covers(&face_b, plaza_solid_support(a, vec3_scale(face_b.normal, -1)));
    if (!is_settled && !try_other_axes(&self, margin)) return false;

    plaza_axis_kind kind = self.axis.kind;
    if (kind != PLAZA_FACE_OF_A) self.face_a = plaza_solid_facing(a, vec3_scale(self.axis.normal, -1));
    if (kind != PLAZA_FACE_OF_B) plaza_solid_polygon(b, plaza_solid_facing(b, self.axis.normal), &face_b);
    plaza_solid_polygon(a, self.face_a, &face_a);
    return plaza_clip(&face_a, &face_b, &self.axis, margin, manifold);
}
