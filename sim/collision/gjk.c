#include "sim/collision/gjk.h"

enum { MAX_STEPS = 64 };
#define TOUCHING 1e-9 /* Metres. Nearer than this, the direction between two cores is only rounding error. */

/* The part of a simplex that is nearest to the origin. */
typedef struct nearest {
    gjk_vertex point;
    double squared;
    uint32_t corners; /* One bit for each vertex that the nearest point needs. */
} nearest;

static nearest at_vertex(const gjk_vertex *all, int i) {
    return (nearest){all[i], dvec_dot(all[i].difference, all[i].difference), 1U << i};
}

static nearest on_segment(const gjk_vertex *all, int i, int j) {
    dvec edge = dvec_sub(all[j].difference, all[i].difference);
    double along = -dvec_dot(all[i].difference, edge), length = dvec_dot(edge, edge);
    if (along <= 0) return at_vertex(all, i);
    if (along >= length) return at_vertex(all, j);
    double t = along / length;
    dvec point = dvec_add_scaled(all[i].difference, edge, t);
    return (nearest){{point, dvec_add_scaled(all[i].on_b, dvec_sub(all[j].on_b, all[i].on_b), t)},
                     dvec_dot(point, point),
                     1U << i | 1U << j};
}

static nearest nearer(nearest a, nearest b) {
    return b.squared < a.squared ? b : a;
}

/* Vertex k is the newest. It was added because it leads nearer, so the edge without it need not be tried. */
static nearest on_triangle(const gjk_vertex *all, int i, int j, int k) {
    dvec a = all[i].difference, b = all[j].difference, c = all[k].difference, normal = dvec_normal(a, b, c);
    double u = dvec_dot(dvec_cross(b, c), normal), v = dvec_dot(dvec_cross(c, a), normal);
    double w = dvec_dot(dvec_cross(a, b), normal), area = dvec_dot(normal, normal);
    if (u <= 0 || v <= 0 || w <= 0 || area < 1e-30) return nearer(on_segment(all, i, k), on_segment(all, j, k));
    /* The point is found along the normal rather than from the weights, so that its direction is exact however short it
     * is. */
    double scale = 1 / (u + v + w);
    dvec point = dvec_scale(normal, dvec_dot(normal, a) / area);
    dvec on_b = dvec_add_scaled(dvec_add_scaled(dvec_scale(all[i].on_b, u), all[j].on_b, v), all[k].on_b, w);
    return (nearest){{point, dvec_scale(on_b, scale)}, dvec_dot(point, point), 1U << i | 1U << j | 1U << k};
}

static nearest in_tetrahedron(const gjk_vertex *all) {
    nearest best = {.squared = INFINITY};
    dvec top = all[3].difference;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        dvec normal = dvec_normal(top, all[i].difference, all[j].difference);
        double origin_side = -dvec_dot(normal, top);
        double inner_side = dvec_dot(normal, dvec_sub(all[(i + 2) % 3].difference, top));
        bool flat = inner_side * inner_side <= TOUCHING * TOUCHING * dvec_dot(normal, normal);
        if (flat || origin_side * inner_side < 0) best = nearer(best, on_triangle(all, i, j, 3));
    }
    return best.corners ? best : (nearest){.corners = 15};
}

static nearest reduce(gjk_simplex *simplex) {
    gjk_vertex *all = simplex->vertices;
    nearest found = simplex->count == 2 ? on_segment(all, 0, 1)
                                        : (simplex->count == 3 ? on_triangle(all, 0, 1, 2) : in_tetrahedron(all));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < simplex->count; i++) {
        if (found.corners >> i & 1) all[kept++] = all[i];
    }
    simplex->count = kept;
    return found;
}

gjk_outcome plaza_gjk(const plaza_convex *a, const plaza_convex *b, double within, gjk_simplex *simplex,
                      plaza_touch *touch) {
    bool guessed = dvec_dot(touch->normal, touch->normal) > 0;
    simplex->vertices[0] = gjk_support(a, b, guessed ? dvec_scale(touch->normal, -1) : dvec_sub(b->center, a->center));
    simplex->count = 1;
    nearest best = at_vertex(simplex->vertices, 0);
    for (int step = 0; step < MAX_STEPS; step++) {
        if (best.squared <= TOUCHING * TOUCHING) {
            simplex->meeting = best.point.on_b;
            return GJK_CROSSED;
        }
        gjk_vertex next = gjk_support(a, b, dvec_scale(best.point.difference, -1));
        /* Divided by the current distance, this is a lower bound on the true distance. */
        double floor = dvec_dot(best.point.difference, next.difference);
        if (floor > 0 && floor * floor > within * within * best.squared) return GJK_FAR;
        if (best.squared - floor <= 1e-10 * best.squared) break;
        simplex->vertices[simplex->count++] = next;
        nearest closer = reduce(simplex);
        if (closer.squared >= best.squared) break;
        best = closer;
    }
    double distance = sqrt(best.squared);
    *touch = (plaza_touch){distance, dvec_scale(best.point.difference, 1 / distance), best.point.on_b};
    return GJK_APART;
}
