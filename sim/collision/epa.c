/* Grows a polytope inside the set of differences until its face nearest to the origin is a face of that set. */
#include "sim/collision/gjk.h"

enum { MAX_VERTICES = 96, MAX_FACES = 2 * MAX_VERTICES, MAX_EDGES = 3 * MAX_FACES };
#define THIN 1e-7 /* Metres. */

typedef struct face {
    dvec normal; /* Outward. */
    double distance;
    uint8_t corners[3]; /* Anticlockwise from outside. */
} face;

typedef struct polytope {
    gjk_vertex vertices[MAX_VERTICES];
    face faces[MAX_FACES];
    uint32_t vertex_count, face_count;
} polytope;

/* A direction in which the vertices so far have no extent. */
static dvec missing_direction(const polytope *body) {
    const gjk_vertex *all = body->vertices;
    if (body->vertex_count == 1) return (dvec){0, 1, 0};
    dvec edge = dvec_sub(all[1].difference, all[0].difference);
    dvec other = fabs(edge.y) > fabs(edge.x) ? (dvec){1, 0, 0} : (dvec){0, 1, 0};
    dvec normal = dvec_cross(edge, body->vertex_count == 3 ? dvec_sub(all[2].difference, all[0].difference) : other);
    return dvec_scale(normal, 1 / dvec_length(normal));
}

/* Fills the simplex up to a tetrahedron. If there is none, the cores only touch, and `flat` is at right angles to
 * both. */
static bool inflate(polytope *body, const plaza_convex *a, const plaza_convex *b, dvec *flat) {
    while (body->vertex_count < 4) {
        *flat = missing_direction(body);
        gjk_vertex next = gjk_support(a, b, *flat);
        if (dvec_dot(next.difference, *flat) < THIN) {
            *flat = dvec_scale(*flat, -1);
            return false;
        }
        body->vertices[body->vertex_count++] = next;
    }
    return true;
}

static bool add_face(polytope *body, uint8_t i, uint8_t j, uint8_t k) {
    dvec corner = body->vertices[i].difference;
    dvec normal = dvec_normal(corner, body->vertices[j].difference, body->vertices[k].difference);
    double length = dvec_length(normal);
    if (length < THIN * THIN || body->face_count == MAX_FACES) return false;
    normal = dvec_scale(normal, 1 / length);
    body->faces[body->face_count++] = (face){normal, dvec_dot(normal, corner), {i, j, k}};
    return true;
}

static bool add_first_faces(polytope *body) {
    gjk_vertex *all = body->vertices;
    dvec normal = dvec_normal(all[0].difference, all[1].difference, all[2].difference);
    uint8_t one = dvec_dot(normal, dvec_sub(all[3].difference, all[0].difference)) > 0 ? 2 : 1, two = 3 - one;
    return add_face(body, 0, one, two) && add_face(body, 0, 3, one) && add_face(body, one, 3, two) &&
           add_face(body, two, 3, 0);
}

typedef struct rim {
    uint8_t edges[MAX_EDGES][2];
    uint32_t count;
} rim;

/* An edge between two removed faces comes once in each direction, and is not on the rim. */
static void toggle_edge(rim *hole, uint8_t from, uint8_t to) {
    uint32_t at = 0;
    while (at < hole->count && (hole->edges[at][0] != to || hole->edges[at][1] != from)) at++;
    if (at < hole->count) {
        hole->count--;
        from = hole->edges[hole->count][0];
        to = hole->edges[hole->count][1];
    } else {
        hole->count++;
    }
    hole->edges[at][0] = from;
    hole->edges[at][1] = to;
}

/* Replaces the faces that a new vertex sees with a cone from it. */
static bool expand(polytope *body, gjk_vertex vertex) {
    if (body->vertex_count == MAX_VERTICES) return false;
    rim hole;
    hole.count = 0;
    for (uint32_t i = body->face_count; i-- > 0;) {
        const face *seen = &body->faces[i];
        if (dvec_dot(seen->normal, vertex.difference) - seen->distance <= THIN / 100) continue;
        for (int corner = 0; corner < 3; corner++) {
            toggle_edge(&hole, seen->corners[corner], seen->corners[(corner + 1) % 3]);
        }
        body->faces[i] = body->faces[--body->face_count];
    }
    uint8_t tip = (uint8_t)body->vertex_count;
    body->vertices[body->vertex_count++] = vertex;
    for (uint32_t i = 0; i < hole.count; i++) {
        if (!add_face(body, hole.edges[i][0], hole.edges[i][1], tip)) return false;
    }
    return body->face_count > 0;
}

/* The point of b that the nearest point of a face stands for. */
static dvec witness(const polytope *body, const face *nearest) {
    dvec sum = {0};
    double total = 0;
    for (int i = 0; i < 3; i++) {
        dvec next = body->vertices[nearest->corners[(i + 1) % 3]].difference;
        dvec last = body->vertices[nearest->corners[(i + 2) % 3]].difference;
        double weight = dvec_dot(dvec_cross(next, last), nearest->normal);
        sum = dvec_add_scaled(sum, body->vertices[nearest->corners[i]].on_b, weight);
        total += weight;
    }
    return dvec_scale(sum, 1 / total);
}

/* Every direction that is tried gives a true way out, so the best so far stands even if rounding stops the search. */
plaza_touch plaza_epa(const plaza_convex *a, const plaza_convex *b, const gjk_simplex *simplex) {
    polytope body;
    body.face_count = 0;
    body.vertex_count = simplex->count;
    for (uint32_t i = 0; i < simplex->count; i++) body.vertices[i] = simplex->vertices[i];
    dvec across;
    if (!inflate(&body, a, b, &across)) return (plaza_touch){0, across, simplex->meeting};
    gjk_vertex lowest = gjk_support(a, b, (dvec){0, -1, 0});
    plaza_touch best = {lowest.difference.y, {0, 1, 0}, lowest.on_b};
    for (bool growing = add_first_faces(&body); growing;) {
        const face *nearest = body.faces;
        for (const face *other = nearest + 1; other < body.faces + body.face_count; other++) {
            if (other->distance < nearest->distance) nearest = other;
        }
        gjk_vertex next = gjk_support(a, b, nearest->normal);
        double depth = dvec_dot(next.difference, nearest->normal);
        if (depth < THIN - best.gap) {
            best = (plaza_touch){-depth, dvec_scale(nearest->normal, -1), witness(&body, nearest)};
        }
        growing = depth - nearest->distance > THIN && expand(&body, next);
    }
    return best;
}
