/* The last step of making a manifold: the faces that meet are clipped against each other. */
#ifndef PLAZA_DYNAMICS_MANIFOLD_CLIP_H
#define PLAZA_DYNAMICS_MANIFOLD_CLIP_H

#include "sim/dynamics/manifold/manifold.h"

/* A face, or a segment with a radius. */
typedef struct plaza_polygon {
    plaza_vec3 normal; /* Outward. It is zero for a segment. */
    float radius;
    float depth; /* How far its solid's centroid is behind it, or 0. */
    uint32_t count;
    plaza_vec3 corners[PLAZA_HULL_MAX_POINTS]; /* Anticlockwise about the normal. */
} plaza_polygon;

typedef enum plaza_axis_kind { PLAZA_FACE_OF_B, PLAZA_FACE_OF_A, PLAZA_EDGES } plaza_axis_kind;

/* The direction in which two pieces are furthest apart, or overlap least. */
typedef struct plaza_axis {
    plaza_axis_kind kind;
    plaza_vec3 normal; /* Out of B. */
    float gap;
    plaza_vec3 at; /* For edges, the nearest point of A's. */
} plaza_axis;

/* Whether `other` is enough better than `axis` to take its place. The margin keeps a resting contact on one face. */
static inline bool plaza_axis_is_beaten(const plaza_axis *axis, float other_gap) {
    return other_gap > axis->gap + 0.0005F + 0.02F * fabsf(axis->gap);
}

/* Whether a face's manifold lacks the overlap of two edges that are as good an axis, but for that margin. */
static inline bool plaza_axis_is_missed(const plaza_axis *face, float edge_gap, const plaza_manifold *manifold) {
    return edge_gap < 0 && edge_gap >= face->gap && plaza_manifold_gap(manifold) > edge_gap + 0.001F;
}

/* `a` and `b` are the faces that point most along the axis. Returns whether any point is within the margin. */
bool plaza_clip(const plaza_polygon *a, const plaza_polygon *b, const plaza_axis *axis, float margin,
                plaza_manifold *manifold);

/* The nearest points of two segments, each from a start along a way, as the fractions of those ways. */
void plaza_nearest_on_segments(plaza_vec3 start_a, plaza_vec3 way_a, plaza_vec3 start_b, plaza_vec3 way_b,
                               float fractions[2]);

#endif
