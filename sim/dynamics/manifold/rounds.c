/* Spheres and capsules, by the nearest points of their cores. */
#include "sim/base/rigid.h"
#include "sim/collision/convex.h"
#include "sim/dynamics/manifold/pairs.h"

#define SIDE_BY_SIDE 0.98F /* The squared cosine within which two segments touch along a line. */
#define LEAST_DISTANCE 1e-6F

typedef struct segment {
    plaza_vec3 start, way;
} segment;

static segment core_of(const plaza_piece *round) {
    return (segment){vec3_sub(round->center, round->axes[0]), vec3_scale(round->axes[0], 2)};
}

static plaza_vec3 point_on(segment line, float fraction) {
    return vec3_add_scaled(line.start, line.way, fraction);
}

static plaza_vec3 nearest_on(segment line, plaza_vec3 point) {
    return point_on(line,
                    plaza_clampf(vec3_dot(vec3_sub(point, line.start), line.way) / vec3_dot(line.way, line.way), 0, 1));
}

/* From B's nearest point to A's, which is `on_a`. */
static plaza_vec3 between(segment a, segment b, plaza_vec3 *on_a) {
    float fractions[2];
    plaza_nearest_on_segments(a.start, a.way, b.start, b.way, fractions);
    *on_a = point_on(a, fractions[0]);
    return vec3_sub(*on_a, point_on(b, fractions[1]));
}

/* Where two segments lie side by side, adds both ends of their overlap, so that one does not rock on the other. */
static void add_ends(segment a, segment b, float radius, float radii, float margin, plaza_manifold *manifold) {
    float along = vec3_dot(a.way, b.way);
    if (along * along <= SIDE_BY_SIDE * vec3_dot(a.way, a.way) * vec3_dot(b.way, b.way)) return;
    for (int end = 0; end < 2 && manifold->count < PLAZA_MANIFOLD_POINTS; end++) {
        plaza_vec3 on_a = nearest_on(a, point_on(b, (float)end));
        float gap = vec3_distance(on_a, nearest_on(b, on_a)) - radii;
        if (gap > margin) continue;
        manifold->points[manifold->count++] =
            (plaza_manifold_point){vec3_add_scaled(on_a, manifold->normal, -radius), gap};
    }
}

bool plaza_collide_rounds(const plaza_piece *a, const plaza_piece *b, float margin, plaza_manifold *manifold) {
    segment core_a = core_of(a), core_b = core_of(b);
    plaza_vec3 on_a, apart = between(core_a, core_b, &on_a);
    float radii = a->radius + b->radius, squared = vec3_dot(apart, apart);
    if (squared > (radii + margin) * (radii + margin)) return false;
    float distance = sqrtf(squared);
    if (distance > LEAST_DISTANCE) {
        manifold->normal = vec3_scale(apart, 1 / distance);
    } else { /* Cores that cross part at right angles to both, or else as nearly upward as they can. */
        plaza_vec3 across = vec3_unit(vec3_cross(core_a.way, core_b.way));
        plaza_vec3 axis = vec3_unit(vec3_dot(core_a.way, core_a.way) > 0 ? core_a.way : core_b.way);
        if (vec3_dot(across, across) == 0) across = vec3_across(axis, vec3(0, 1, 0));
        manifold->normal = vec3_dot(across, across) > 0 ? across : vec3(0, 1, 0);
    }
    manifold->points[0] = (plaza_manifold_point){vec3_add_scaled(on_a, manifold->normal, -a->radius), distance - radii};
    manifold->count = 1;
    manifold->is_on_face = false;
    add_ends(core_a, core_b, a->radius, radii, margin, manifold);
    return true;
}

/* The edge that is nearest to a core which is outside the solid. It borders a face that the core is partly in front of.
 */
static plaza_axis nearest_edge(const plaza_polygon *core, const plaza_solid *solid, segment *nearest) {
    bool is_seen[PLAZA_POLYTOPE_MAX_FACES];
    const plaza_vec3 *ends = core->corners;
    for (uint32_t face = 0; face < solid->polytope->face_count; face++) {
        is_seen[face] =
            (plaza_solid_height(solid, face, ends[0]) > 0) || (plaza_solid_height(solid, face, ends[1]) > 0);
    }
    segment line = {ends[0], vec3_sub(ends[1], ends[0])};
    plaza_axis axis = {.kind = PLAZA_EDGES};
    float least = INFINITY;
    for (const plaza_edge *edge = solid->polytope->edges; edge < solid->polytope->edges + solid->polytope->edge_count;
         edge++) {
        if (!is_seen[edge->faces[0]] && !is_seen[edge->faces[1]]) continue;
        segment side = {solid->corners[edge->ends[0]],
                        vec3_sub(solid->corners[edge->ends[1]], solid->corners[edge->ends[0]])};
        plaza_vec3 on_core, apart = between(line, side, &on_core);
        if (vec3_dot(apart, apart) >= least) continue;
        least = vec3_dot(apart, apart);
        axis.normal = apart;
        axis.at = on_core;
        *nearest = side;
    }
    axis.normal = vec3_unit(axis.normal);
    axis.gap = sqrtf(least) - core->radius;
    axis.at = vec3_add_scaled(axis.at, axis.normal, -core->radius);
    return axis;
}

/* For a core that may be within the solid. */
static plaza_axis exact_axis(const plaza_piece *a, const plaza_piece *b, float margin) {
    plaza_convex first = plaza_piece_to_convex(a, vec3(0, 0, 0)), second = plaza_piece_to_convex(b, vec3(0, 0, 0));
    plaza_touch touch;
    if (!plaza_convex_gap(&first, &second, margin, &touch)) return (plaza_axis){.gap = INFINITY};
    return (plaza_axis){PLAZA_EDGES, dvec_round(touch.normal), (float)touch.gap,
                        dvec_round(dvec_add_scaled(touch.point, touch.normal, touch.gap))};
}

bool plaza_collide_round_solid(const plaza_piece *a, const plaza_piece *b, const plaza_solid *placed, float margin,
                               plaza_manifold *manifold) {
    plaza_polygon core, face;
    core.normal = vec3(0, 0, 0);
    core.radius = a->radius;
    core.depth = 0;
    core.count = vec3_dot(a->axes[0], a->axes[0]) > 0 ? 2 : 1;
    core.corners[0] = vec3_sub(a->center, a->axes[0]);
    core.corners[1] = vec3_add(a->center, a->axes[0]);
    float height;
    uint32_t best = plaza_solid_separate(placed, core.corners, core.count, &height);
    if (height - a->radius > margin) return false;
    plaza_solid_polygon(placed, best, &face);
    plaza_axis axis = {PLAZA_FACE_OF_B, face.normal, .gap = height - a->radius};
    /* The face settles it if the core's lowest point is over it, or if the core passes through it. */
    float rise = vec3_dot(a->axes[0], face.normal),
          share = height < 0 ? fminf(-height / (2 * fabsf(rise) + 1e-20F), 1) : 0;
    if (plaza_polygon_covers(&face, vec3_lerp(core.corners[rise < 0], core.corners[rise >= 0], share))) {
        return plaza_clip(&core, &face, &axis, margin, manifold);
    }

    segment edge = {0};
    plaza_axis nearest = height > LEAST_DISTANCE ? nearest_edge(&core, placed, &edge) : exact_axis(a, b, margin);
    if (nearest.gap > margin) return false;
    /* A capsule that lies on the face and juts out beyond it rests on the face, and not on the edge. */
    bool lies = vec3_dot(nearest.normal, face.normal) > 0.9999F && plaza_clip(&core, &face, &axis, margin, manifold);
    if (lies && plaza_manifold_gap(manifold) <= nearest.gap + 0.001F) return true;
    plaza_solid_polygon(placed, plaza_solid_facing(placed, nearest.normal), &face);
    plaza_clip(&core, &face, &nearest, margin, manifold);
    add_ends(core_of(a), edge, a->radius, a->radius, margin, manifold);
    return true;
}
