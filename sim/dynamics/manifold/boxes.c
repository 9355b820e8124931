/* Two boxes, by the separating axis test on their fifteen axes. */
#include "sim/dynamics/manifold/pairs.h"

#define PARALLEL 1e-4F /* The squared sine below which two edges give no axis. */

typedef struct pair {
    const plaza_piece *a, *b;
    plaza_vec3 apart; /* From B's centre to A's. */
    float half_a[3], half_b[3];
    float along_a[3];    /* `apart` along A's axes. */
    float cosines[3][3]; /* Between each axis of A and each of B. */
    float spans[3][3];   /* Their magnitudes. */
} pair;

static float sign_of(float value) {
    return value < 0 ? -1.0F : 1.0F;
}

static plaza_axis best_face_of_b(const pair *self) {
    int best = 0;
    float widest = -INFINITY, along[3];
    for (int j = 0; j < 3; j++) {
        along[j] = vec3_dot(self->apart, self->b->axes[j]);
        float reach = self->half_a[0] * self->spans[0][j] + self->half_a[1] * self->spans[1][j] +
                      self->half_a[2] * self->spans[2][j];
        float gap = fabsf(along[j]) - self->half_b[j] - reach;
        best = gap > widest ? j : best;
        widest = PLAZA_MAX(gap, widest);
    }
    return (plaza_axis){PLAZA_FACE_OF_B, vec3_scale(self->b->axes[best], sign_of(along[best])), .gap = widest};
}

static plaza_axis best_face_of_a(const pair *self) {
    int best = 0;
    float widest = -INFINITY;
    for (int i = 0; i < 3; i++) {
        float reach = self->half_b[0] * self->spans[i][0] + self->half_b[1] * self->spans[i][1] +
                      self->half_b[2] * self->spans[i][2];
        float gap = fabsf(self->along_a[i]) - self->half_a[i] - reach;
        best = gap > widest ? i : best;
        widest = PLAZA_MAX(gap, widest);
    }
    return (plaza_axis){PLAZA_FACE_OF_A, vec3_scale(self->a->axes[best], sign_of(self->along_a[best])), .gap = widest};
}

/* The widest gap across an edge of each. `best` gets the axes that the two edges lie along. */
static float best_edges(const pair *self, int best[2]) {
    static const int next[] = {1, 2, 0}, last[] = {2, 0, 1};
    float widest = -INFINITY;
    int chosen = 0;
    for (int i = 0; i < 3; i++) {
        const float *next_row = self->cosines[next[i]], *last_row = self->cosines[last[i]];
        for (int j = 0; j < 3; j++) {
            float squared = next_row[j] * next_row[j] + last_row[j] * last_row[j];
            float along = self->along_a[last[i]] * next_row[j] - self->along_a[next[i]] * last_row[j];
            float reach_a =
                self->half_a[next[i]] * self->spans[last[i]][j] + self->half_a[last[i]] * self->spans[next[i]][j];
            float reach_b =
                self->half_b[next[j]] * self->spans[i][last[j]] + self->half_b[last[j]] * self->spans[i][next[j]];
            float gap = squared > PARALLEL ? (fabsf(along) - reach_a - reach_b) / sqrtf(squared) : -INFINITY;
            chosen = gap > widest ? 3 * i + j : chosen;
            widest = PLAZA_MAX(gap, widest);
        }
    }
    best[0] = chosen / 3;
    best[1] = chosen % 3;
    return widest;
}

/* The start of the edge along an axis that is furthest in a direction. */
static plaza_vec3 edge_start(const plaza_piece *box, const float half[3], int axis, plaza_vec3 direction) {
    plaza_vec3 start = box->center;
    for (int i = 0; i < 3; i++) {
        start = vec3_add_scaled(start, box->axes[i],
                                i == axis ? -half[i] : half[i] * sign_of(vec3_dot(box->axes[i], direction)));
    }
    return start;
}

/* Returns false if the two edges pass each other by. */
static bool cross_edges(const pair *self, const int edges[2], float margin, plaza_axis *axis) {
    plaza_vec3 way_a = vec3_scale(self->a->axes[edges[0]], 2 * self->half_a[edges[0]]);
    plaza_vec3 way_b = vec3_scale(self->b->axes[edges[1]], 2 * self->half_b[edges[1]]);
    plaza_vec3 across = vec3_unit(vec3_cross(way_a, way_b));
    axis->normal = vec3_scale(across, sign_of(vec3_dot(across, self->apart)));
    plaza_vec3 start_a = edge_start(self->a, self->half_a, edges[0], vec3_scale(axis->normal, -1));
    plaza_vec3 start_b = edge_start(self->b, self->half_b, edges[1], axis->normal);
    float fractions[2];
    plaza_nearest_on_segments(start_a, way_a, start_b, way_b, fractions);
    axis->at = vec3_add_scaled(start_a, way_a, fractions[0]);
    return vec3_distance(axis->at, vec3_add_scaled(start_b, way_b, fractions[1])) <= fabsf(axis->gap) + margin;
}

/* The face that points most in a direction. */
static void face_toward(const plaza_piece *box, const float half[3], plaza_vec3 direction, plaza_polygon *face) {
    plaza_vec3 along =
        vec3(vec3_dot(box->axes[0], direction), vec3_dot(box->axes[1], direction), vec3_dot(box->axes[2], direction));
    int axis = vec3_longest_axis(vec3_abs(along)), side = (axis + 1) % 3;
    face->normal = vec3_scale(box->axes[axis], sign_of(vec3_axis(along, axis)));
    plaza_vec3 middle = vec3_add_scaled(box->center, face->normal, half[axis]),
               u = vec3_scale(box->axes[side], half[side]);
    plaza_vec3 v = vec3_scale(vec3_cross(face->normal, box->axes[side]), half[3 - axis - side]);
    face->radius = 0;
    face->depth = half[axis];
    face->count = 4;
    face->corners[0] = vec3_add(vec3_add(middle, u), v);
    face->corners[1] = vec3_add(vec3_sub(middle, u), v);
    face->corners[2] = vec3_sub(vec3_sub(middle, u), v);
    face->corners[3] = vec3_sub(vec3_add(middle, u), v);
}

static void clip_along(const pair *self, const plaza_axis *axis, float margin, plaza_manifold *manifold) {
    plaza_polygon a, b;
    face_toward(self->a, self->half_a, vec3_scale(axis->normal, -1), &a);
    face_toward(self->b, self->half_b, axis->normal, &b);
    plaza_clip(&a, &b, axis, margin, manifold);
}

bool plaza_collide_boxes(const plaza_piece *a, const plaza_piece *b, float margin, plaza_manifold *manifold) {
    pair self = {a,
                 b,
                 vec3_sub(a->center, b->center),
                 {a->half.x, a->half.y, a->half.z},
                 .half_b = {b->half.x, b->half.y, b->half.z}};
    for (int i = 0; i < 3; i++) {
        self.along_a[i] = vec3_dot(self.apart, a->axes[i]);
        for (int j = 0; j < 3; j++) {
            self.cosines[i][j] = vec3_dot(a->axes[i], b->axes[j]);
            self.spans[i][j] = fabsf(self.cosines[i][j]);
        }
    }
    plaza_axis axis = best_face_of_b(&self), other = best_face_of_a(&self);
    if (axis.gap > margin || other.gap > margin) return false;
    if (plaza_axis_is_beaten(&axis, other.gap)) axis = other;
    int edges[2];
    float gap = best_edges(&self, edges);
    if (gap > margin) return false;
    manifold->count = 0;
    if (!plaza_axis_is_beaten(&axis, gap)) {
        clip_along(&self, &axis, margin, manifold);
        if (!plaza_axis_is_missed(&axis, gap, manifold)) return manifold->count > 0;
    }
    axis = (plaza_axis){PLAZA_EDGES, .gap = gap};
    if (cross_edges(&self, edges, margin, &axis)) clip_along(&self, &axis, margin, manifold);
    return manifold->count > 0;
}
