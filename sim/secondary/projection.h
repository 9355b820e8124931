/* A probe's projection onto a surface of triangles: the nearest point, and the side that the probe is on. */
#ifndef PLAZA_SECONDARY_PROJECTION_H
#define PLAZA_SECONDARY_PROJECTION_H

#include "sim/secondary/character.h"

/* A surface at a moment of the frame. Cloth is where its goals are. */
typedef struct surface_view {
    const plaza_character *self;
    const rig_surface *surface;
    float moment;
} surface_view;

typedef struct projection {
    uint32_t triangle;
    plaza_vec3 corners[3], shares;
    plaza_vec3 offset; /* From the triangle's nearest point to the probe. */
    float squared;
} projection;

static inline void plaza_get_corners(const surface_view *of, uint32_t triangle, plaza_vec3 corners[3]) {
    const uint32_t *numbers = of->self->rig->triangles.at[triangle].corners;
    if (of->surface->kind == SURFACE_CLOTH) {
        for (int k = 0; k < 3; k++) corners[k] = VEC_OF(of->self->work, goal, numbers[k]);
    } else {
        for (int k = 0; k < 3; k++) corners[k] = plaza_skin_at(of->self, numbers[k], of->moment);
    }
}

/* Walks from a triangle over its neighbours, for as long as that leads nearer to the point. */
void plaza_projection_find(const surface_view *of, uint32_t triangle, plaza_vec3 point, projection *at);

/* Returns the distance from the surface, which is negative on the wrong side and infinite if too far there to count,
 * and the direction in which it grows. The right side is the front, or the back for a probe that belongs `inside`. */
float plaza_projection_measure(const surface_view *of, const projection *at, bool inside, plaza_vec3 *normal);

/* Whether the point is within `reach` of a border of the triangle or of a neighbour. */
bool plaza_projection_near_border(const surface_view *of, uint32_t triangle, plaza_vec3 point, float reach);

#endif
