/* Any two polytopes, by the separating axis test. */
#include <stddef.h>

#include "sim/dynamics/manifold/pairs.h"

#define SHALLOW 0.004F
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
    plaza_axis face, edges;  /* The best axis of each kind. */
    float distance;          /* Between those two edges. */
} pair;

/* Finds the best axis across two edges that are within reach of the best faces. */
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
    if (!best_a || best.gap < self->face.gap) return;
    float fractions[2];
    plaza_nearest_on_segments(best_a->start, best_a->way, best_b->start, best_b->way, fractions);
    best.at = vec3_add_scaled(best_a->start, best_a->way, fractions[0]);
    self->edges = best;
    self->distance = vec3_distance(best.at, vec3_add_scaled(best_b->start, best_b->way, fractions[1]));
}

/* The shortest way out of a thin solid may lead through it. What is deep in one goes back to the side that its centroid
 * is on, which is the side that continuous collision has kept it on. Returns whether that changes the face and the gap.
 */
static bool turn_back(const plaza_solid *thin, const plaza_solid *other, uint32_t *face, float *gap) {
    float height;
    plaza_polygon polygon;
    uint32_t near_face = plaza_solid_separate(thin, &other->centroid, 1, &height);
    if (vec3_dot(plaza_solid_normal(thin, near_face), plaza_solid_normal(thin, *face)) > -0.9F) return false;
    plaza_solid_polygon(thin, near_face, &polygon);
    if (!plaza_polygon_covers(&polygon, other->centroid)) return false;
    *face = near_face;
    *gap = plaza_solid_height(thin, near_face, plaza_solid_support(other, vec3_scale(polygon.normal, -1)));
    return true;
}

/* Completes the test that B's faces began. Returns false if the two are further apart than the margin. */
static bool try_other_axes(pair *self, float margin) {
    float gap;
    self->face_a = plaza_solid_separate(self->a, self->b->corners, self->b->count, &gap);
    if (gap > margin) return false;
    if (plaza_axis_is_beaten(&self->face, gap)) {
        bool turns_back = gap <= -SHALLOW && turn_back(self->a, self->b, &self->face_a, &gap);
        self->face =
            (plaza_axis){PLAZA_FACE_OF_A, vec3_scale(plaza_solid_normal(self->a, self->face_a), -1), .gap = gap};
        if (turns_back) return true;
    }
    /* Edges that touch are near both best faces. The other edges can only show that an overlap is not real. */
    try_edges(self, fmaxf(margin, -self->face.gap));
    if (fmaxf(self->face.gap, self->edges.gap) < -DEEP) try_edges(self, INFINITY);
    return self->edges.gap <= margin;
}

static bool clip_along(const pair *self, const plaza_axis *axis, float margin, plaza_manifold *manifold) {
    if (axis->kind == PLAZA_EDGES && self->distance > fabsf(axis->gap) + margin) return manifold->count > 0;
    plaza_polygon a, b;
    plaza_solid_polygon(
        self->a,
        axis->kind == PLAZA_FACE_OF_A ? self->face_a : plaza_solid_facing(self->a, vec3_scale(axis->normal, -1)), &a);
    plaza_solid_polygon(self->b,
                        axis->kind == PLAZA_FACE_OF_B ? self->face_b : plaza_solid_facing(self->b, axis->normal), &b);
    return plaza_clip(&a, &b, axis, margin, manifold);
}

/* No other axis can be much better if A's lowest corner is over B's face, or just under it. */
static bool is_settled_by_face(pair *self) {
    if (self->face.gap <= -SHALLOW && turn_back(self->b, self->a, &self->face_b, &self->face.gap)) {
        self->face.normal = plaza_solid_normal(self->b, self->face_b);
        return true;
    }
    plaza_polygon face;
    plaza_solid_polygon(self->b, self->face_b, &face);
    self->face.normal = face.normal;
    return self->face.gap > -SHALLOW &&
           plaza_polygon_covers(&face, plaza_solid_support(self->a, vec3_scale(face.normal, -1)));
}

bool plaza_collide_solids(const plaza_solid *a, const plaza_solid *b, float margin, plaza_manifold *manifold) {
    pair self = {a, b, .face.kind = PLAZA_FACE_OF_B, .edges.gap = -INFINITY};
    self.face_b = plaza_solid_separate(b, a->corners, a->count, &self.face.gap);
    if (self.face.gap > margin) return false;
    if (!is_settled_by_face(&self) && !try_other_axes(&self, margin)) return false;

    manifold->count = 0;
    if (!plaza_axis_is_beaten(&self.face, self.edges.gap)) {
        clip_along(&self, &self.face, margin, manifold);
        if (!plaza_axis_is_missed(&self.face, self.edges.gap, manifold)) return manifold->count > 0;
    }
    return clip_along(&self, &self.edges, margin, manifold);
}
